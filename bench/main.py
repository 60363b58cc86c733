"""Prints one Markdown row for each benchmark. Arguments pick cases by name; the default is all."""

import sys

import auditing
import fitting
import kernels
import methods
import metrics
import more_measures
import more_methods
import plotting
import preparing
import rivals
import scoring
import shrinking
import viewer
from harness import WORK

CASES = [
    fitting.sweep,
    fitting.tsne,
    fitting.mvu,
    fitting.default_run,
    methods.spectral,
    methods.neighbours,
    methods.others,
    methods.algebraic,
    more_methods.packages,
    methods.growth,
    methods.large_comparisons,
    methods.million_rows,
    rivals.rivals,
    rivals.tsne_growth,
    metrics.dissimilarities,
    metrics.large_metrics,
    metrics.sparse_search,
    scoring.near_ranks,
    scoring.large_trustworthiness,
    scoring.pairs,
    scoring.procrustes,
    scoring.curve,
    more_measures.group_measures,
    more_measures.all_measures,
    scoring.reading,
    scoring.million,
    preparing.counts,
    preparing.million_cells,
    auditing.audit,
    auditing.large_audits,
    shrinking.shrink,
    shrinking.million_vectors,
    plotting.figure,
    kernels.kernels,
    viewer.page,
]


def main(names: list[str]) -> None:
    known = {case.__name__: case for case in CASES}
    if not set(names) <= set(known):
        sys.exit(f"the cases are: {', '.join(known)}")
    WORK.mkdir(exist_ok=True)
    print("| work | peer | peer, s | dimloss, s | dimloss, MB | ratio | target | check |")
    print("| --- " * 8 + "|")
    for name in names or known:
        for row in known[name]():
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
