"""Handing out a machine's GPUs. Snakemake counts them, but does not say which one a job has."""

import itertools
import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

TURNS = Path(".snakemake", "gpus")
VISIBLE = "CUDA_VISIBLE_DEVICES"


@contextmanager
def own_gpu(granted: int) -> Iterator[None]:
    """Hide all GPUs but a free one, before CUDA has started. More jobs than GPUs share them in turn."""
    with ExitStack() as held:
        if granted and len(names := _visible()) > 1:
            for turn in itertools.count():
                with suppress(Timeout):
                    held.enter_context(FileLock(TURNS / f"{platform.node()}.{turn}", blocking=False))
                    break
            os.environ[VISIBLE] = names[turn % len(names)]
        yield


def _visible() -> list[str]:
    import torch

    count = torch.cuda.device_count()  # This does not start CUDA.
    return os.environ[VISIBLE].split(",")[:count] if VISIBLE in os.environ else list(map(str, range(count)))
