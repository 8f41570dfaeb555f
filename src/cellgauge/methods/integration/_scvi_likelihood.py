"""scvi-tools' negative binomial likelihood, without the terms that cancel wherever a count is zero."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any
from unittest import mock

from cellgauge.methods.contract import Context
from cellgauge.methods.integration._packages import on_cuda

if TYPE_CHECKING:
    from torch import Tensor


@contextmanager
def sparse_likelihood(context: Context) -> Iterator[None]:
    """On a CPU, the gamma functions of the zeros are a third of scVI's time. A GPU is faster with them."""
    target = "scvi.distributions._negative_binomial.log_nb_positive"
    with nullcontext() if on_cuda(context) else mock.patch(target, log_likelihood):
        yield


def log_likelihood(counts: Tensor, mu: Tensor, theta: Tensor, eps: float, **_: Any) -> Tensor:
    """Of each count, with its mean `mu` and inverse dispersion `theta`. All three have one shape."""
    log_total = (theta + mu + eps).log()
    at_zero = theta * ((theta + eps).log() - log_total)
    seen = counts.bool().ravel().nonzero()[:, 0]
    x, mean, shape, total = (each.ravel().index_select(0, seen) for each in (counts, mu, theta, log_total))
    rest = x * ((mean + eps).log() - total) + (x + shape).lgamma() - shape.lgamma() - (x + 1).lgamma()
    return at_zero.ravel().index_add(0, seen, rest).view_as(at_zero)
