"""Tables whose groups are known, for measuring how often the audit is right."""

from collections.abc import Callable
from typing import Any

import numpy as np
from harness import Array
from numpy.random import Generator
from numpy.typing import NDArray

Groups = NDArray[np.int64]
Continuous = Callable[[Generator, int], Array]
Separated = Callable[[Generator, int], tuple[Array, Groups]]
TURN = 2 * np.pi


def noisy(rng: Generator, columns: list[NDArray[Any]], noise: float, width: int = 0) -> Array:
    """The columns, padded to `width`, with Gaussian noise in all of them."""
    x = np.column_stack(columns)
    x = np.pad(x, ((0, 0), (0, max(0, width - x.shape[1]))))
    return np.asarray(x + noise * rng.normal(size=x.shape))


def helix(rng: Generator, n: int) -> Array:
    t = TURN * rng.random(n)
    return noisy(rng, [(2 + np.cos(8 * t)) * np.cos(t), (2 + np.cos(8 * t)) * np.sin(t), np.sin(8 * t)], 0.05)


def spring(rng: Generator, n: int) -> Array:
    t = 4 * TURN * rng.random(n)
    return noisy(rng, [np.cos(t), np.sin(t), t / TURN], 0.02)


def swiss_roll(rng: Generator, n: int) -> Array:
    t = 1.5 * np.pi * (1 + 2 * rng.random(n))
    return noisy(rng, [t * np.cos(t), 21 * rng.random(n), t * np.sin(t)], 0.05)


def branches(rng: Generator, n: int) -> Array:
    arm, t = rng.integers(3, size=n), 12 * rng.random(n)
    return noisy(rng, [t * (arm == at) for at in range(3)], 1, 20)


def s_curve(rng: Generator, n: int) -> Array:
    t = 3 * np.pi * (rng.random(n) - 0.5)
    return noisy(rng, [np.sin(t), 2 * rng.random(n), np.sign(t) * (np.cos(t) - 1)], 0.03, 6)


def sphere(rng: Generator, n: int, width: int = 3) -> Array:
    x = rng.normal(size=(n, width))
    return np.asarray(x / np.linalg.norm(x, axis=1, keepdims=True))


def torus(rng: Generator, n: int) -> Array:
    s, t = TURN * rng.random((2, n))
    return noisy(rng, [(3 + np.cos(s)) * np.cos(t), (3 + np.cos(s)) * np.sin(t), np.sin(s)], 0.02)


def trefoil(rng: Generator, n: int) -> Array:
    t = TURN * rng.random(n)
    return noisy(rng, [np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), np.sin(3 * t)], 0.06, 10)


def spiral(rng: Generator, n: int) -> Array:
    t = 1 + 2.5 * TURN * rng.random(n)
    return noisy(rng, [t * np.cos(t), t * np.sin(t)], 0.2, 3)


def tall_helix(rng: Generator, n: int) -> Array:
    t = 6 * TURN * rng.random(n)
    return noisy(rng, [np.cos(t), np.sin(t), 1.5 * t / TURN], 0.04, 5)


def cone(rng: Generator, n: int) -> Array:
    height, t = rng.random(n), TURN * rng.random(n)
    return noisy(rng, [height * np.cos(t), height * np.sin(t), 2 * height], 0.02)


def horseshoe(rng: Generator, n: int) -> Array:
    """The abundances of 25 species along one gradient."""
    t = rng.random(n)
    return noisy(rng, [np.exp(-(((t - best) / 0.15) ** 2)) for best in np.linspace(0, 1, 25)], 0.15)


def species(rng: Generator, n: int, niche: float, abundance: float) -> Array:
    """The counts of 60 species, each with its best place along one gradient."""
    offsets = rng.random((n, 1)) - rng.uniform(-0.1, 1.1, 60)
    return rng.poisson(abundance * np.exp(-((offsets / niche) ** 2) / 2)).astype(np.float64)


def moebius(rng: Generator, n: int) -> Array:
    t, w = TURN * rng.random(n), rng.uniform(-0.4, 0.4, n)
    radius = 1 + w * np.cos(t / 2)
    return noisy(rng, [radius * np.cos(t), radius * np.sin(t), w * np.sin(t / 2)], 0.02, 5)


def figure_eight(rng: Generator, n: int) -> Array:
    t = TURN * rng.random(n)
    return noisy(rng, [np.sin(t), np.sin(2 * t) / 2, np.cos(t) / 3], 0.03, 6)


def harmonics(rng: Generator, n: int) -> Array:
    """A closed curve that winds through 12 dimensions."""
    t = TURN * rng.random(n)
    return noisy(rng, [wave(k * t) / k for k in range(1, 7) for wave in (np.sin, np.cos)], 0.02)


def moving_spot(rng: Generator, n: int) -> Array:
    """Images of 8 x 8 pixels, each with one soft spot."""
    offsets = rng.uniform(1, 6, (n, 1, 2)) - np.indices((8, 8)).reshape(2, -1).T
    return noisy(rng, list(np.exp(-(offsets**2).sum(2) / 4).T), 0.03)


def trajectory(rng: Generator, n: int) -> Array:
    """The logged counts of 80 genes, which switch on or off as cells mature."""
    ramps = (rng.random((n, 1)) - rng.random(80)) * rng.choice([-10, 10], 80)
    return np.asarray(np.log1p(rng.poisson(1 + 10 / (1 + np.exp(ramps)))))


def saddle(rng: Generator, n: int) -> Array:
    a, b = rng.normal(size=(2, n))
    return noisy(rng, [a, b, a * b, a**2 / 2], 0.1, 15)


def blobs(rng: Generator, n: int, apart: float, count: int = 5, width: int = 30) -> tuple[Array, Groups]:
    """Gaussian groups of unequal counts, each pair `apart` deviations from centre to centre."""
    shares = np.linspace(3, 1, count)
    group = rng.choice(count, n, p=shares / shares.sum())
    return rng.normal(size=(n, width)) + apart / np.sqrt(2) * np.eye(width)[group], group


def lines(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(3, size=n)
    return noisy(rng, [10 * rng.random(n), 1.0 * group], 0.05, 3), group


def rings(rng: Generator, n: int) -> tuple[Array, Groups]:
    group, t = rng.integers(2, size=n), TURN * rng.random(n)
    return noisy(rng, [(1 + group) * np.cos(t), (1 + group) * np.sin(t)], 0.06, 3), group


def moons(rng: Generator, n: int) -> tuple[Array, Groups]:
    group, t = rng.integers(2, size=n), np.pi * rng.random(n)
    side = 1 - 2 * group
    return noisy(rng, [side * np.cos(t) + group, side * np.sin(t) + group / 2], 0.05, 4), group


def chain_links(rng: Generator, n: int) -> tuple[Array, Groups]:
    group, t = rng.integers(2, size=n), TURN * rng.random(n)
    return noisy(rng, [np.cos(t) + group, np.sin(t) * group, np.sin(t) * (1 - group)], 0.08), group


def sheets(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(2, size=n)
    return noisy(rng, [4 * rng.random(n), 4 * rng.random(n), 1.0 * group], 0.08, 8), group


def shells(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(2, size=n)
    return noisy(rng, list((sphere(rng, n) * (1 + 1.5 * group[:, None])).T), 0.05), group


def unequal_spreads(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(3, size=n)
    return rng.normal(size=(n, 10)) * np.array([0.3, 1, 2])[group, None] + 10 * np.eye(10)[group], group


def few_columns(rng: Generator, n: int) -> tuple[Array, Groups]:
    """Eight groups at the corners of a cube, in 3 of 30 columns."""
    group = rng.integers(8, size=n)
    return noisy(rng, [8.0 * (group >> bit & 1) for bit in range(3)], 1, 30), group


def cigars(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(3, size=n)
    return noisy(rng, [5 * rng.normal(size=n), 8.0 * group], 1, 12), group


def heavy_blobs(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(4, size=n)
    return rng.standard_t(5, size=(n, 15)) + 7 * np.eye(15)[group], group


def two_spirals(rng: Generator, n: int) -> tuple[Array, Groups]:
    group, t = rng.integers(2, size=n), TURN * np.sqrt(rng.uniform(0.1, 1, n))
    return noisy(rng, [t * np.cos(t + np.pi * group), t * np.sin(t + np.pi * group)], 0.15, 4), group


def ring_and_core(rng: Generator, n: int) -> tuple[Array, Groups]:
    group, t = (rng.random(n) < 0.7).astype(np.int64), TURN * rng.random(n)
    return noisy(rng, [4 * group * np.cos(t), 4 * group * np.sin(t)], 0.35, 6), group


def lattice(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(12, size=n)
    return noisy(rng, [8.0 * (group % 4), 8.0 * (group // 4)], 1), group


def rare_group(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.choice(3, n, p=[0.6, 0.34, 0.06])
    return rng.normal(size=(n, 20)) + 6 * np.eye(20)[group], group


def tilted_blobs(rng: Generator, n: int) -> tuple[Array, Groups]:
    """Four Gaussian groups, each with a covariance of its own."""
    group, shapes = rng.integers(4, size=n), rng.normal(size=(4, 10, 10)) / 3
    return np.einsum("ni,nij->nj", rng.normal(size=(n, 10)), shapes[group]) + 7 * np.eye(10)[group], group


def cell_types(rng: Generator, n: int) -> tuple[Array, Groups]:
    """The logged counts of 120 genes in six types of cell."""
    group = rng.integers(6, size=n)
    return np.log1p(rng.poisson(rng.lognormal(1, 0.7, (6, 120))[group])), group


def skew_rods(rng: Generator, n: int) -> tuple[Array, Groups]:
    group, t = rng.integers(2, size=n), rng.uniform(-1, 1, n)
    return noisy(rng, [t * group, t * (1 - group), 0.5 * group], 0.05, 7), group


def boxes(rng: Generator, n: int) -> tuple[Array, Groups]:
    group = rng.integers(3, size=n)
    return rng.random((n, 4)) + 1.5 * np.eye(4)[group], group


# The audit's thresholds were chosen on these shapes.
DEVELOPMENT_CONTINUOUS: dict[str, Continuous] = {
    "noise-3": lambda rng, n: rng.normal(size=(n, 3)),
    "noise-30": lambda rng, n: rng.normal(size=(n, 30)),
    "square": lambda rng, n: noisy(rng, list(rng.random((2, n))), 0, 3),
    "line": lambda rng, n: noisy(rng, [rng.random(n)], 0.001, 3),
    "cigar": lambda rng, n: rng.normal(size=(n, 10)) * np.r_[10, np.ones(9)],
    "log-normal": lambda rng, n: rng.lognormal(size=(n, 10)),
    "swiss-roll": swiss_roll,
    "helix": helix,
    "spring": spring,
    "branches": branches,
    "s-curve": s_curve,
    "sphere": sphere,
    "torus": torus,
    "trefoil": trefoil,
    "spiral": spiral,
    "tall-helix": tall_helix,
    "cone": cone,
    "horseshoe": horseshoe,
    "cube-5": lambda rng, n: rng.random((n, 5)),
    "heavy-tails": lambda rng, n: rng.standard_t(3, size=(n, 8)),
    "mixed-units": lambda rng, n: rng.normal(size=(n, 100)) * rng.lognormal(size=100),
    "counts": lambda rng, n: rng.poisson(2, size=(n, 12)).astype(np.float64),
    "narrow-niches": lambda rng, n: species(rng, n, 0.05, 20),
    "wide-niches": lambda rng, n: species(rng, n, 0.15, 20),
}
DEVELOPMENT_SEPARATED: dict[str, Separated] = {
    "blobs-6": lambda rng, n: blobs(rng, n, 6),
    "blobs-9": lambda rng, n: blobs(rng, n, 9),
    "lines": lines,
    "rings": rings,
    "moons": moons,
    "chain-links": chain_links,
    "sheets": sheets,
    "shells": shells,
    "unequal-spreads": unequal_spreads,
    "few-columns": few_columns,
    "cigars": cigars,
    "heavy-blobs": heavy_blobs,
    "two-blobs-7": lambda rng, n: blobs(rng, n, 7, count=2, width=100),
    "seven-blobs-7": lambda rng, n: blobs(rng, n, 7, count=7, width=12),
}

# These shapes were first run after the thresholds were fixed.
UNSEEN_CONTINUOUS: dict[str, Continuous] = {
    "moebius": moebius,
    "figure-eight": figure_eight,
    "harmonics": harmonics,
    "moving-spot": moving_spot,
    "trajectory": trajectory,
    "saddle": saddle,
    "simplex": lambda rng, n: rng.dirichlet(np.ones(8), n),
    "exponential": lambda rng, n: rng.exponential(size=(n, 4)),
    "random-walks": lambda rng, n: rng.normal(size=(n, 60)).cumsum(1),
    "ratings": lambda rng, n: np.clip(np.round(3 + rng.normal(size=(n, 1)) + rng.normal(size=(n, 20))), 1, 5),
}
UNSEEN_SEPARATED: dict[str, Separated] = {
    "two-spirals": two_spirals,
    "ring-and-core": ring_and_core,
    "lattice": lattice,
    "rare-group": rare_group,
    "tilted-blobs": tilted_blobs,
    "cell-types": cell_types,
    "skew-rods": skew_rods,
    "boxes": boxes,
}
