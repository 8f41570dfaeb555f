"""Keeping third-party packages quiet, quick, and off a GPU that they were not given."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stderr, redirect_stdout
from functools import partialmethod
from unittest import mock

from cellgauge.errors import InputError
from cellgauge.methods.contract import Context


@contextmanager
def quiet() -> Iterator[io.StringIO]:
    """Hold back prints, progress bars, log records and warnings. Gives what was printed."""
    printed, level = io.StringIO(), logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with redirect_stdout(printed), redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield printed
    finally:
        logging.disable(level)


@contextmanager
def fast_kernels(context: Context) -> Iterator[None]:
    """The same float32 arithmetic through torch's faster routes: oneDNN's products, and Adam in one pass."""
    import torch

    from cellgauge.models.arithmetic import fast_float32

    fused = partialmethod(torch.optim.Adam.__init__, fused=True)
    with fast_float32(torch.device(context.device)), mock.patch.object(torch.optim.Adam, "__init__", fused):
        yield


def on_cuda(context: Context) -> bool:
    return context.device.startswith("cuda")


def only_given_device(context: Context) -> AbstractContextManager:
    """For packages with no device argument, which take CUDA whenever torch reports it."""
    return mock.patch("torch.cuda.is_available", lambda: on_cuda(context))


def require_positive(**settings: int | None) -> None:
    """Refuse an empty schedule, on which the packages fail obscurely or return an untrained model."""
    for name, value in settings.items():
        if value is not None and value < 1:
            raise InputError(f"the setting {name} must be at least 1, not {value}")
