"""scGen 2.1.0 on today's scvi-tools, which has renamed three things that it uses."""

import functools
import sys
import typing
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np

from cellgauge.matrices import row_blocks

CITATION = "Lotfollahi, Wolf and Theis 2019, Nature Methods, doi:10.1038/s41592-019-0494-8"


@functools.cache
def model_class() -> Any:
    """`scgen.SCGEN`, made to run."""
    from scvi.module import base

    sys.modules["scvi._compat"] = typing  # It wants only Literal.
    with mock.patch.object(base, "LossRecorder", base.LossOutput, create=True):
        import scgen

    inference = scgen.SCGENVAE.inference

    def with_new_names(module: Any, x: Any) -> dict[str, Any]:
        outputs = inference(module, x)
        return {**outputs, "qzm": outputs["qz_m"], "qzv": outputs["qz_v"]}

    scgen.SCGENVAE.inference = with_new_names
    return scgen.SCGEN


def decoded(model: Any, codes: np.ndarray) -> Iterator[np.ndarray]:
    """Log expression for the codes, in blocks of cells."""
    import torch

    for rows in row_blocks(len(codes), model.adata.n_vars):
        yield model.module.generative(torch.from_numpy(codes[rows]))["px"].numpy(force=True)
