"""SCALEX, through its package: a variational autoencoder whose decoder alone knows the batch."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import dense
from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.integration._annotated import annotated, code_names
from cellgauge.methods.integration._packages import fast_kernels, only_given_device, quiet, require_positive

METHOD = Method(
    task="integration",
    origin="package",
    takes="log",
    gives="own",
    output="both",
    gpu=True,
    packages=("scalex",),
    citation="Xiong et al. 2022, Nature Communications, doi:10.1038/s41467-022-33758-z",
)

STEP_CELLS = 64


def run(problem: Problem, context: Context, *, steps: int = 30_000) -> Output:
    """Training stops before `steps` when the loss has not fallen for ten epochs."""
    require_positive(steps=steps)
    if len(problem.batches) < STEP_CELLS:
        raise SkipError(f"SCALEX trains on {STEP_CELLS} cells at a time, and there are only {len(problem.batches)}")

    largest = np.bincount(problem.batches).argmax(axis=0, keepdims=True)
    with (
        quiet(),
        fast_kernels(context),
        only_given_device(context),
        tempfile.TemporaryDirectory(dir=context.folder) as checkpoints,
        _shims() as losses,
    ):
        from scalex import SCALEX

        result = SCALEX(
            annotated(dense(problem.matrix), batch=problem.batches),  # Its loader is much slower on sparse rows.
            processed=True,
            batch_size=STEP_CELLS,
            max_iteration=steps,
            seed=context.seed,
            impute=code_names(largest).item(),
            outdir=checkpoints,
            ignore_umap=True,
            num_workers=0,
        )
    return Output(
        expression=dense(result.layers["impute"]),
        embedding=dense(result.obsm["latent"]),
        losses={"training": losses},
        notes={"decoded_as": problem.batch_names[largest.item()]},
    )


@contextmanager
def _shims() -> Iterator[list[float]]:
    """Make the package run on NumPy 2, and write no log or copy of the data. Gives each epoch's loss as it comes."""
    from scalex.net.utils import EarlyStopping

    losses: list[float] = []

    class Recording(EarlyStopping):
        def __call__(self, loss: float, model: Any) -> None:
            losses.append(loss)
            super().__call__(loss, model)

    with (
        mock.patch.object(np, "Inf", np.inf, create=True),
        mock.patch("scalex.net.utils.EarlyStopping", Recording),
        mock.patch("scalex.logger.create_logger", return_value=logging.getLogger("scalex")),
        mock.patch("anndata.AnnData.write"),
    ):
        yield losses
