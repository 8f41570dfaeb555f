"""Pseudotime along a principal tree, against the hour at which each cell was taken."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import principal_components
from cellgauge.metrics.correlation import pearson, row_pearson
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Detail, Evidence, Score
from cellgauge.scoring.imputation._cells import expression_table, log_output

COMPONENTS = 3
LAYOUTS = 9


def score(evidence: Evidence, *, genes: Sequence[str] = ()) -> Iterator[Score | Detail]:
    """One layout in a few joins the ends of a path, so the median one counts. `genes` are stored for the figure."""
    import pandas as pd
    from scipy.stats import rankdata

    from cellgauge.metrics.trajectory import Tree, monocle_layouts, principal_tree, pseudotime

    if "hour" not in evidence.truth.obs or evidence.truth.obs["hour"].nunique() < 2:
        raise SkipError("the dataset is not a time course: it needs two values of `hour`")
    if min(evidence.problem.shape) <= COMPONENTS:
        raise SkipError(f"a trajectory needs more than {COMPONENTS} cells and genes")
    hours = evidence.truth.obs["hour"].to_numpy(dtype=np.float64)
    timed = ~np.isnan(hours)
    logs = log_output(evidence)

    def walk(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, Tree]:
        tree = principal_tree(points, evidence.seed)
        return pseudotime(points, tree, hours == hours[timed].min()), points, tree

    linear = walk(principal_components(logs, COMPONENTS))[0]
    yield Score("pseudotime_pearson_components", **attempt(pearson, linear[timed], hours[timed]))
    tries = [walk(points) for points in monocle_layouts(logs, LAYOUTS, evidence.seed)]
    agreements = row_pearson(np.stack([times[timed] for times, *_ in tries]), hours[timed])
    times, points, tree = tries[np.argsort(agreements)[LAYOUTS // 2]]
    yield Score("pseudotime_pearson", **attempt(pearson, times[timed], hours[timed]))
    yield Score("pseudotime_spearman", **attempt(pearson, rankdata(times[timed]), rankdata(hours[timed])))

    cells = {"cell": evidence.problem.obs_names, "hour": hours, "pseudotime": times}
    yield Detail("pseudotime", pd.DataFrame(cells).assign(x=points[:, 0], y=points[:, 1]))
    segments = tree.nodes[tree.edges].reshape(-1, 4)
    yield Detail("principal_graph", pd.DataFrame(segments, columns=["x0", "y0", "x1", "y1"]))
    yield Detail("expression", expression_table(evidence, genes))
