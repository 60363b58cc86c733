"""Plain NumPy twins of the methods that no peer package has, run on the tables in peers.json.

Each follows its paper's formula. Where a paper leaves a schedule open, it takes the one in docs/methods.md.
"""

import itertools
import json
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, optimize, special, stats
from scipy.spatial.distance import cdist, pdist
from sklearn import manifold, mixture

from . import common
from .common import FIXTURES, Array, classical_scaling, distance_matrix, pairs
from .measures import Case, rank_penalty

NEIGHBORS, PERPLEXITY, EPOCHS, SEEDS = 8, 10, 50, 30


def geodesics(x: Array, k: int) -> Array:
    return np.asarray(manifold.Isomap(n_neighbors=k).fit(x).dist_matrix_)


def off_diagonal(matrix: Array) -> Array:
    return matrix[~np.eye(len(matrix), dtype=bool)].reshape(len(matrix), -1)


def minimised(cost: Callable[[Array], float], start: Array) -> dict[str, Any]:
    """SciPy's L-BFGS with finite differences, so that no gradient is written here either."""
    options = {"maxfun": 10**6, "ftol": 1e-8}
    end = optimize.minimize(lambda y: cost(y.reshape(start.shape)), start.ravel(), method="L-BFGS-B", options=options)
    y = end.x.reshape(start.shape).round(5)
    return {"map": y, "cost": cost(y)}


def optima(x: Array) -> dict[str, Any]:
    """For each method that minimises a cost, the map that a general optimiser ends at."""
    squares, paths = off_diagonal(distance_matrix(x) ** 2), geodesics(x, NEIGHBORS)
    start, path_pairs = classical_scaling(distance_matrix(x), 2), pairs(paths)

    def precisions(perplexity: float) -> Array:
        return np.array([[common.precision_for(row, perplexity)] for row in squares])

    def sammon(y: Array) -> float:
        return float(((path_pairs - pdist(y)) ** 2 / path_pairs).sum() / path_pairs.sum())

    beta = precisions(PERPLEXITY)
    log_p = special.log_softmax(-beta * squares, axis=1)

    def nerv(y: Array, map_precisions: Array | float, tradeoff: float) -> float:
        log_q = special.log_softmax(-map_precisions * off_diagonal(distance_matrix(y) ** 2), axis=1)
        return float(((tradeoff * np.exp(log_p) - (1 - tradeoff) * np.exp(log_q)) * (log_p - log_q)).sum() / len(y))

    averaged = np.zeros(paths.shape)
    scales = [special.softmax(-precisions(perplexity) * squares, axis=1) for perplexity in (2, 4, 8, 16)]
    averaged[~np.eye(len(x), dtype=bool)] = np.mean(scales, axis=0).ravel()
    joint = pairs(averaged + averaged.T) / len(x)

    def multi_scale(y: Array) -> float:
        kernel = 1 / (1 + pdist(y, "sqeuclidean"))
        return float(special.rel_entr(joint, kernel / kernel.sum()).sum())

    return {
        "gnlm": minimised(sammon, classical_scaling(paths, 2)),
        "sne": minimised(lambda y: nerv(y, 1, 1), start / start[:, 0].std()),
        "nerv": minimised(lambda y: nerv(y, beta, 0.3), start),
        "ms_tsne": minimised(multi_scale, start / start[:, 0].std()),
    }


def decayed(first: float, last: float, progress: float) -> float:
    return float(first * (last / first) ** progress)


def curvilinear(targets: Array, last_radii: Array, tradeoff: float, rng: np.random.Generator) -> Array:
    """CCA (Demartines & Hérault 1997), or with a `tradeoff` under 1, local MDS (Venna & Kaski 2006)."""
    y, order = classical_scaling(targets, 2), np.concatenate([rng.permutation(len(targets)) for _ in range(EPOCHS)])
    for i, progress in zip(order, np.linspace(0, 1, len(order)), strict=True):
        radius, zeta = decayed(targets.max(), last_radii[i], progress), np.linalg.norm(y - y[i], axis=1)
        weight = tradeoff * (zeta < radius) + (1 - tradeoff) * (targets[i] < radius)
        stretch = np.divide(targets[i] - zeta, zeta, out=np.zeros(len(y)), where=zeta > 0)
        y = y + (decayed(0.5, 0.02, progress) * weight * stretch)[:, None] * (y - y[i])
    return y


def isotop(x: Array, paths: Array, rng: np.random.Generator) -> Array:
    """Lee, Archambeau & Verleysen 2003, with paths measured in the winner's mean edge."""
    hops = paths / np.sort(distance_matrix(x), axis=1)[:, 1 : NEIGHBORS + 1].mean(1, keepdims=True)
    y, first_width = classical_scaling(paths, 2), max(np.median(hops.mean(1)) / 3, 0.5)
    y = y / y[:, 0].std()
    for progress in np.arange(1, EPOCHS + 1) / EPOCHS:
        rate, width = decayed(0.3, 0.02, progress), decayed(first_width, 0.5, progress)
        for i in rng.permutation(len(x)):
            drawn = rng.normal(y[i])
            winner = np.linalg.norm(y - drawn, axis=1).argmin()
            y = y + rate * np.exp(-0.5 * (hops[winner, :, None] / width) ** 2) * (drawn - y)
    return np.asarray(y)


def score_spread(x: Array, fit: Callable[[np.random.Generator], Array]) -> dict[str, Any]:
    """The mean and standard deviation over seeds of a random method's scores."""
    cases = [Case(x, fit(np.random.default_rng(seed))) for seed in range(SEEDS)]
    scores = {
        "trustworthiness": [rank_penalty(case.r, case.rho, 7).mean() for case in cases],
        "continuity": [rank_penalty(case.rho, case.r, 7).mean() for case in cases],
        "normalized_stress": [linalg.norm(case.delta - case.zeta) / linalg.norm(case.delta) for case in cases],
    }
    return {id: {"mean": np.mean(values), "deviation": np.std(values, ddof=1)} for id, values in scores.items()}


def quartets(x: Array, rng: np.random.Generator, steps: int = 1000) -> Array:
    """SQuadMDS, with Nesterov's step in its textbook form."""
    signs = np.array([np.eye(4)[a] - np.eye(4)[b] for a, b in itertools.combinations(range(4), 2)])
    y = classical_scaling(distance_matrix(x), 2)
    y /= np.median([pdist(y[rows]).sum() for rows in rng.permutation(len(x)).reshape(-1, 4)])
    velocity = np.zeros(y.shape)
    for step in range(steps):
        fours = rng.permutation(len(x)).reshape(-1, 4)
        moves = signs @ (y + 0.99 * velocity)[fours]
        given, drawn = np.linalg.norm(signs @ x[fours], axis=2), np.linalg.norm(moves, axis=2)
        total = drawn.sum(1, keepdims=True)
        errors = drawn / total - given / given.sum(1, keepdims=True)
        slopes = 2 * (errors - (errors * drawn / total).sum(1, keepdims=True)) / np.maximum(total, 1 / 3)
        velocity *= 0.99
        velocity[fours] -= decayed(5e-4, 3e-5, step / steps) * (signs.T @ (moves * (slopes / drawn)[..., None]))
        y += velocity
    return np.asarray(y * (pdist(x) @ pdist(y)) / (pdist(y) @ pdist(y)))


def random_fits(x: Array) -> dict[str, Any]:
    delta, paths = distance_matrix(x), geodesics(x, NEIGHBORS)
    own_radii = np.sort(delta, axis=1)[:, 12]
    radii = np.full(len(x), np.median(own_radii))
    return {
        "cca": score_spread(x, lambda rng: curvilinear(delta, radii, 1, rng)),
        f"cda:n_neighbors={NEIGHBORS}": score_spread(x, lambda rng: curvilinear(paths, radii, 1, rng)),
        "local_mds:tradeoff=0.3": score_spread(x, lambda rng: curvilinear(delta, own_radii, 0.3, rng)),
        f"isotop:n_neighbors={NEIGHBORS}": score_spread(x, lambda rng: isotop(x, paths, rng)),
        "squad_mds": score_spread(x, lambda rng: quartets(x, rng)),
    }


def coordinated(x: Array, models: int, dims: int, k: int) -> Array:
    """Teh & Roweis 2003, on the components of scikit-learn's Gaussian mixture."""
    gaussians = mixture.GaussianMixture(models, random_state=0).fit(x)
    features = []
    for share, mean, covariance in zip(
        gaussians.predict_proba(x).T, gaussians.means_, gaussians.covariances_, strict=True
    ):
        local = (x - mean) @ linalg.eigh(covariance)[1][:, -dims:]
        features.append(share[:, None] * np.c_[local, np.ones(len(x))])
    u = np.hstack(features)
    residuals = u - manifold._locally_linear.barycenter_kneighbors_graph(x, k) @ u
    return np.asarray(u @ linalg.eigh(residuals.T @ residuals, u.T @ u)[1][:, 1 : dims + 1])


def square_grid(sides: list[int]) -> Array:
    return np.array(list(itertools.product(*(np.linspace(-1, 1, side) for side in sides))))


def gtm(x: Array, units: int, iterations: int) -> Array:
    """Bishop, Svensén & Williams 1998, in three dimensions: EM from a grid on the principal axes."""
    x = (x - x.mean(0)) / np.sqrt(x.var(0).sum())
    variances, axes = (found[..., ::-1] for found in linalg.eigh(x.T @ x / len(x)))
    shape = np.maximum(np.sqrt(variances[:3] / variances[0]), 1 / 3)
    sides = [round(side) for side in shape * (units / shape.prod()) ** (1 / 3)]
    grid, basis_sides = square_grid(sides), [max(2, round(side / 3)) for side in sides]
    bumps = np.exp(-0.5 * (cdist(grid, square_grid(basis_sides)) * (np.mean(basis_sides) - 1) / 2) ** 2)
    phi = np.c_[bumps, grid, np.ones(len(grid))]

    def centres_for(masses: Array, sums: Array, noise: float) -> Array:
        return np.asarray(phi @ linalg.solve(phi.T * masses @ phi + 0.1 * noise * np.eye(phi.shape[1]), phi.T @ sums))

    def posterior(centres: Array, noise: float) -> Array:
        return np.asarray(special.softmax(-cdist(x, centres, "sqeuclidean") / (2 * noise), axis=1))

    noise = max(variances[3], 12 * variances[0] / sides[0] ** 2)
    centres = centres_for(np.ones(len(grid)), grid * np.sqrt(3 * variances[:3]) @ axes[:, :3].T, noise)
    for _ in range(iterations):
        shares = posterior(centres, noise)
        centres = centres_for(shares.sum(0), shares.T @ x, noise)
        noise = (shares * cdist(x, centres, "sqeuclidean")).sum() / x.size
    return np.asarray(posterior(centres, noise) @ grid)


def principal_curve(x: Array) -> dict[str, Any]:
    """Hastie & Stuetzle 1989, with lowess as the smoother and a vertex for every row."""
    lengths = classical_scaling(distance_matrix(x), 1)[:, 0]
    for span in np.repeat([0.6, 0.5, 0.4, 0.3, 0.2], 5):
        vertices = []
        for at in np.sort(lengths):
            gaps = abs(lengths - at)
            weights = np.clip(1 - (gaps / np.quantile(gaps, span)) ** 3, 0, None) ** 3
            vertices.append(np.polyfit(lengths - at, x, 1, w=np.sqrt(weights))[1])
        starts, steps = np.array(vertices[:-1]), np.diff(vertices, axis=0)
        sizes = np.linalg.norm(steps, axis=1)
        along = np.clip(((x[:, None] - starts) * steps).sum(2) / np.maximum(sizes**2, 1e-30), 0, 1)
        errors = ((x[:, None] - starts - along[..., None] * steps) ** 2).sum(2)
        nearest = errors.argmin(1)
        lengths = (np.cumsum(sizes) - sizes)[nearest] + along[np.arange(len(x)), nearest] * sizes[nearest]
    return {"x": x, "lengths": lengths.round(5), "reconstruction_error": errors.min(1).mean() / x.var(0).sum()}


def rank_climb(x: Array, start: Array, rng: np.random.Generator) -> float:
    """The `auc_r_nx` reached by moving one row at random, and keeping each move that does not lower it."""
    n, y, rho = len(x), start.copy(), common.rank_matrix(distance_matrix(x))
    sizes = np.arange(1, n - 1)
    # A pair counts in q_nx at every size from the larger of its two ranks on.
    worth = np.r_[0, np.cumsum((1 / ((n - 1 - sizes) * sizes**2))[::-1])[::-1], 0]
    best = 0.0
    for progress in np.linspace(0, 1, 20_000):
        moved = y.copy()
        moved[rng.integers(n)] += rng.normal(size=2) * start.std() * decayed(0.3, 0.02, progress)
        if (score := worth[np.maximum(rho, common.rank_matrix(distance_matrix(moved)))].sum()) >= best:
            y, best = moved, score
    return Case(x, y).auc_r_nx()


def files() -> dict[str, Any]:
    peers, rng = json.loads((FIXTURES / "peers.json").read_text()), np.random.default_rng(0)
    x, sheet = np.array(peers["x"]), np.array(peers["sheet"]["x"])
    turns = rng.uniform(0, 4.5, 200)
    arc = np.round(np.c_[1.5 * np.cos(turns), np.sin(turns)] + 0.05 * rng.normal(size=(200, 2)), 4)
    ends = optima(x)
    twins = {
        "maps": {
            "truncate": x[:, :3],
            "gtm:units=120:max_iter=6": gtm(x, 120, 6).round(10),
            # With one local model, the mixture is the same whatever the seed.
            f"llc:n_models=1:n_neighbors={NEIGHBORS}": coordinated(x, 1, 3, NEIGHBORS).round(10),
        },
        "optima": ends,
        "random_fits": random_fits(x),
        "llc_plane": coordinated(sheet, 12, 2, 12).round(5),
        "principal_curve": principal_curve(arc),
        "climbed_auc_r_nx": rank_climb(x, ends["ms_tsne"]["map"], rng),
        # On three normal axes of variance 1/3, a unit vector's squared length is χ²(3)/3.
        "projected_square_deciles": stats.chi2(3).ppf(np.arange(1, 10) / 10) / 3,
    }
    return {"twins.json": twins}
