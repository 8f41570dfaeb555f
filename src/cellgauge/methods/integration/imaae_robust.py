"""IMAAE for partial, partly wrong or no labels, with the structure within each type put back."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import Matrix, principal_components
from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.integration import harmony
from cellgauge.methods.integration._communities import find_communities, in_label_gaps, in_unlabelled_communities
from cellgauge.methods.integration._groups import group_means
from cellgauge.methods.integration._residuals import component_loadings, matched_residuals
from cellgauge.methods.integration._restore import Decoder, balanced_centres, decoded_centres, restore, well_represented
from cellgauge.methods.integration._trust import Verdict, judge_labels

METHOD = Method(
    task="integration",
    origin="ours",
    takes="log",
    gives="log",
    output="both",
    labels="optional",
    gpu=True,
    settings="IMAAE's short schedule on revised labels, with the structure within types put back",
    packages=("torch", "harmonypy"),
)

DISTRUSTED_FILE = "distrusted_labels.tsv"
FEWEST_CELLS = 16  # With fewer, Harmony makes no cluster.


def run(
    problem: Problem,
    context: Context,
    *,
    revise: bool = True,
    discover: bool = True,
    scaled_view: bool = True,
    drop_strays: bool = True,
    network: bool = True,
    recentre: bool = True,
    residuals: bool = True,
    match: bool = True,
    spread: float = 0.15,
    cluster_spread: float = 0.7,
) -> Output:
    _require_switches(
        revise=revise,
        discover=discover,
        scaled_view=scaled_view,
        drop_strays=drop_strays,
        network=network,
        recentre=recentre,
        residuals=residuals,
        match=match,
    )
    _require_shares(spread=spread, cluster_spread=cluster_spread)
    if len(np.unique(problem.batches)) < 2 or len(problem.batches) < FEWEST_CELLS:
        raise SkipError(f"imaae-robust needs two or more batches, and {FEWEST_CELLS} or more cells.")
    rng = np.random.default_rng(context.seed)

    components, aligned = principal_components(problem.matrix), _aligned(problem, context)
    views = [aligned, _aligned(replace(problem, matrix=_evened(problem.matrix)), context)] if scaled_view else [aligned]
    points = _directions(np.hstack([_directions(view) for view in views]))
    verdict = judge_labels(points, problem.labels, rng, revise=revise)
    labels, discovered = verdict.labels, verdict.labels == UNLABELLED
    if discover:
        labels, discovered = _with_communities(problem, labels, points, _directions(components), rng)
    groups = np.unique(labels, return_inverse=True)[1]
    taught = np.where(well_represented(groups, problem.batches), groups, UNLABELLED) if drop_strays else groups

    decode, trained = _imaae(problem, context, groups, taught) if network else _means(problem.matrix, groups)
    loadings = component_loadings(problem.matrix, components)
    offsets = matched_residuals(aligned, groups, problem.batches, match=match)
    kept = slice(None if residuals else 0)
    spreads = np.where(discovered, cluster_spread, spread).astype(np.float32)
    decoded = decoded_centres(decode, taught, rng)
    centres = balanced_centres(problem.matrix, taught, problem.batches) if recentre else decoded

    _write_distrusted(context.folder / DISTRUSTED_FILE, problem, verdict)
    notes = {
        "distrusted_labels": int(verdict.distrusted.sum()),
        "discovered_groups": len(np.unique(groups[discovered])),
        "discovered_cells": int(discovered.sum()),
    }
    expression = restore(decode, groups, centres, decoded, spreads, offsets[:, kept], loadings[kept])
    return replace(trained, expression=expression, notes={**trained.notes, **notes})


def _require_switches(**settings: object) -> None:
    for name, value in settings.items():
        if not isinstance(value, bool):
            raise InputError(f"imaae-robust's {name} must be true or false, not {value!r}.")


def _require_shares(**settings: float) -> None:
    for name, value in settings.items():
        if type(value) not in (int, float) or not 0 <= value <= 1:
            raise InputError(f"imaae-robust's {name} must be a number from 0 to 1, not {value!r}.")


def _aligned(problem: Problem, context: Context) -> np.ndarray:
    embedding = harmony.run(problem, context).embedding
    assert embedding is not None
    return embedding


def _evened(matrix: Matrix) -> Matrix:
    """Each gene over the root of its standard deviation, so that faint markers count for more."""
    from sklearn.preprocessing import StandardScaler

    deviations = np.sqrt(StandardScaler(with_mean=False).fit(matrix).var_)
    return matrix @ sparse.diags((deviations + 0.01) ** -0.5, dtype=np.float32)


def _directions(points: np.ndarray) -> np.ndarray:
    from sklearn.preprocessing import normalize

    return normalize(points)


def _with_communities(
    problem: Problem, labels: np.ndarray, aligned: np.ndarray, uncorrected: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """`labels`, with a new one for each community of the cells that no label reaches; and a mark on those cells."""
    discovered = labels == UNLABELLED
    if not (discovered | (problem.labels == UNLABELLED)).any():
        return labels, discovered
    communities = find_communities(aligned, rng)
    discovered |= in_unlabelled_communities(communities, problem.labels)
    discovered |= in_label_gaps(uncorrected, problem.batches, problem.labels, rng)
    return np.where(discovered, labels.max() + 1 + communities, labels), discovered


def _imaae(problem: Problem, context: Context, groups: np.ndarray, taught: np.ndarray) -> tuple[Decoder, Output]:
    from cellgauge.models.imaae.model import fit

    fitted = fit(problem.matrix, problem.batches, taught, device=context.device, seed=context.seed)
    model = fitted.model
    codes, unchanged = model.encode(problem.matrix), model.unshared(problem.batches, groups)

    def decode(cells: np.ndarray) -> np.ndarray:
        return np.vstack(list(model.correct(problem.matrix[cells], codes[cells], unchanged[cells])))

    return decode, Output(
        embedding=codes,
        losses=fitted.losses,
        notes={"precision": model.precision, "steps": fitted.schedule.steps, "prior_distance": fitted.prior_distance},
    )


def _means(matrix: Matrix, groups: np.ndarray) -> tuple[Decoder, Output]:
    """What stands in for the network when it is switched off: every cell decodes to its group's mean."""
    means = group_means(matrix, groups)
    return lambda cells: means[groups[cells]], Output()


def _write_distrusted(path: Path, problem: Problem, verdict: Verdict) -> None:
    batches = [_inert(name) for name in problem.batch_names]
    types = [*map(_inert, problem.label_names), ""]  # UNLABELLED indexes the last.
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(["row", "batch", "given", "suggested", "trust"])
        for row in np.flatnonzero(verdict.distrusted):
            names = batches[problem.batches[row]], types[problem.labels[row]], types[verdict.labels[row]]
            table.writerow([row, *names, f"{verdict.trust[row]:.3f}"])


def _inert(name: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return re.sub(r"^(?=\s*[=+@-])", "'", str(name))
