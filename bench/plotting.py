"""One map as a figure, in each format."""

from collections.abc import Iterator

from harness import WORK, Row, clusters, dimloss, saved


def figure(rows: int = 100_000) -> Iterator[Row]:
    x, y = clusters(rows)
    data, points = saved("x", x), saved("y", y)
    for name in ["figure.svg", "figure.pdf", "figure.png"]:
        ours = dimloss("plot", data, points, "-o", name, "--color", 1, "--arrows", 5)
        yield Row(f"`plot` to {name}, {rows:,} × 50", ours, check=f"{(WORK / name).stat().st_size / 1e6:.1f} MB")
