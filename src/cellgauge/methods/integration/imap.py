"""iMAP, through its package: an autoencoder finds batch-free codes, then a GAN maps each batch onto an anchor."""

import re
from contextlib import ExitStack
from typing import Literal
from unittest import mock

import numpy as np

from cellgauge.matrices import dense
from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.integration._annotated import annotated
from cellgauge.methods.integration._groups import group_members
from cellgauge.methods.integration._packages import fast_kernels, on_cuda, only_given_device, quiet, require_positive

METHOD = Method(
    task="integration",
    origin="package",
    takes="log",
    gives="log",
    gpu=True,
    slow=True,
    packages=("imap",),
    citation="Wang et al. 2021, Genome Biology, doi:10.1186/s13059-021-02280-8",
)

SAMPLED_CELLS = 3000
PRINTED_LOSSES = {"reconstruction": "Reconstruction", "content": "Cotent", "critic": "D", "generator": "G"}


def run(
    problem: Problem,
    context: Context,
    *,
    autoencoder_epochs: int = 150,
    gan_epochs: int = 150,
    epoch_draws: int = 10_240,
    precision: Literal["auto", "bfloat16", "float32"] = "auto",
) -> Output:
    """An epoch is `epoch_draws` random cells of each batch, however many it has.

    `precision` is that of the autoencoder's training, which serves only to pair cells. The GAN is always float32.
    """
    require_positive(autoencoder_epochs=autoencoder_epochs, gan_epochs=gan_epochs, epoch_draws=epoch_draws)
    with quiet() as printed, fast_kernels(context), ExitStack() as shims:
        import torch
        from imap import stage1, stage2

        from cellgauge.methods.integration._imap_repeats import without_repeats
        from cellgauge.models.training import choose_precision

        precision = choose_precision(precision, torch.device(context.device))
        tensors = torch.cuda if on_cuda(context) else torch
        shims.enter_context(without_repeats(precision))
        shims.enter_context(only_given_device(context))
        shims.enter_context(mock.patch.multiple(stage1, cuda=on_cuda(context), FloatTensor=tensors.FloatTensor))
        shims.enter_context(mock.patch.object(np, "bool8", np.bool_, create=True))
        for stage in (stage1, stage2):
            shims.enter_context(mock.patch.object(stage.ScDataset, "__len__", lambda _: epoch_draws))

        cells = annotated(dense(problem.matrix), batch=problem.batches)
        order = stage1.extract_data(cells, "batch", list(cells.obs["batch"].cat.categories))[1]
        batches = group_members(problem.batches)
        # The package's own rule, but for its zero neighbours in batches of under 100 cells.
        within = max(min(SAMPLED_CELLS, *(len(batches[place]) for place in order[:2])) // 100, 1)

        _, codes = stage1.iMAP_fast(cells, n_epochs=autoencoder_epochs, seed=context.seed)
        corrected = stage2.integrate_data(
            cells, codes, n_epochs=gan_epochs, k1=max(within // 2, 1), k2=within, seed=context.seed
        )

    return Output(
        expression=dense(corrected),
        losses={
            name: [float(value) for value in re.findall(rf"\[{label} loss: (\S+)\]", printed.getvalue())]
            for name, label in PRINTED_LOSSES.items()
        },
        notes={"anchor": problem.batch_names[problem.batches[batches[order[0]][0]]], "precision": precision},
    )
