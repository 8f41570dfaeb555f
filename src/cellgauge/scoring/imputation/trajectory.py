"""Pseudotime along a principal tree, against the hour at which each cell was taken."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import principal_components
from cellgauge.metrics.correlation import pearson
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Detail, Evidence, Score
from cellgauge.scoring.imputation._cells import expression_table, log_output

COMPONENTS = 3


def score(evidence: Evidence, *, genes: Sequence[str] = ()) -> Iterator[Score | Detail]:
    """The expression of `genes` is stored for the figure."""
    import pandas as pd
    from scipy.stats import rankdata

    from cellgauge.metrics.trajectory import principal_tree, pseudotime

    if "hour" not in evidence.truth.obs or evidence.truth.obs["hour"].nunique() < 2:
        raise SkipError("the dataset is not a time course: it needs two values of `hour`")
    if min(evidence.problem.shape) <= COMPONENTS:
        raise SkipError(f"a trajectory needs more than {COMPONENTS} cells and genes")
    hours = evidence.truth.obs["hour"].to_numpy(dtype=np.float64)
    timed = ~np.isnan(hours)
    points = principal_components(log_output(evidence), COMPONENTS)
    tree = principal_tree(points, evidence.seed)
    times = pseudotime(points, tree, hours == hours[timed].min())
    yield Score("pseudotime_pearson", **attempt(pearson, times[timed], hours[timed]))
    yield Score("pseudotime_spearman", **attempt(pearson, rankdata(times[timed]), rankdata(hours[timed])))

    cells = {"cell": evidence.problem.obs_names, "hour": hours, "pseudotime": times}
    yield Detail("pseudotime", pd.DataFrame(cells).assign(x=points[:, 0], y=points[:, 1]))
    segments = tree.nodes[tree.edges, :2].reshape(-1, 4)
    yield Detail("principal_graph", pd.DataFrame(segments, columns=["x0", "y0", "x1", "y1"]))
    yield Detail("expression", expression_table(evidence, genes))
