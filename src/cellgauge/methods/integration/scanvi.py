"""scANVI, through scvi-tools: scVI's model trained further with the labels, as in its authors' integration tutorial."""

from itertools import count
from typing import Any

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.integration import _scvi_tools
from cellgauge.methods.integration._annotated import annotated, code_names
from cellgauge.methods.integration._packages import quiet, require_positive

METHOD = Method(
    task="integration",
    origin="package",
    takes="counts",
    gives="own",
    output="embedding",
    labels="needed",
    gpu=True,
    packages=("scvi",),
    builds_on="scvi",
    citation="Xu et al. 2021, Molecular Systems Biology, doi:10.15252/msb.20209620",
)

STEP_CELLS = 128
TRAINING_SHARE = 0.9


def run(problem: Problem, context: Context, *, epochs: int = 20, cells_per_label: int = 100) -> Output:
    require_positive(epochs=epochs, cells_per_label=cells_per_label)
    with quiet():
        from scvi.model import SCANVI, SCVI

        _scvi_tools.seed(context)
        cells = annotated(problem.matrix, batch=problem.batches, label=problem.labels)
        SCVI.setup_anndata(cells, batch_key="batch")
        model = SCANVI.from_scvi_model(
            _scvi_tools.restore(SCVI, cells, context),
            labels_key="label",
            unlabeled_category=code_names(np.array([UNLABELLED])).item(),
        )
        split = {"train_size": TRAINING_SHARE, "n_samples_per_label": cells_per_label}
        step_cells = _step_cells(model, split)
        losses = _scvi_tools.train(model, context, max_epochs=epochs, batch_size=step_cells, **split)
        return Output(embedding=model.get_latent_representation(), losses=losses, notes={"step_cells": step_cells})


def _step_cells(model: Any, split: dict[str, float]) -> int:
    """The package's 128, or the next size that leaves no step with one cell, on which batch normalisation fails."""
    from scvi.dataloaders import SemiSupervisedDataSplitter

    splitter = SemiSupervisedDataSplitter(model.adata_manager, **split)
    splitter.setup()
    drawn = [len(loader.indices) for loader in splitter.train_dataloader().dataloaders]
    if min(drawn) < 2:
        raise SkipError("scANVI needs at least two labelled cells to train on")
    return next(size for size in count(STEP_CELLS) if all(cells % size != 1 for cells in drawn))
