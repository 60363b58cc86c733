"""An audit beside one fit of the map that it audits."""

from collections.abc import Iterator

import openTSNE
from harness import Row, clusters, dimloss, saved, timed


def audit(rows: int = 10_000) -> Iterator[Row]:
    x, _ = clusters(rows)
    seconds, y = timed(lambda: openTSNE.TSNE(n_jobs=-1, random_state=0).fit(x))
    ours = dimloss("audit", saved("x", x), saved("y", y))
    (found,) = ours.result["maps"]
    check = f"{len(found['islands'])} islands and {found['groups']} groups, of 10 clusters"
    yield Row(f"`audit`, with the default scores; n = {rows:,}", ours, "one openTSNE fit", seconds, "2×", check)


def large_audits(sizes: tuple[int, ...] = (100_000, 1_000_000)) -> Iterator[Row]:
    for rows in sizes:
        x, y = clusters(rows)
        ours = dimloss("audit", saved("x", x), saved("y", y), runs=1)
        check = f"{ours.result['maps'][0]['groups']} groups, of 10 clusters"
        yield Row(f"`audit`, with the default scores; n = {rows:,}", ours, target="2 GB", check=check)
