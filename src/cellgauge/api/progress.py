"""Show how far training has come: a bar on a terminal, and a few lines of log elsewhere."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from cellgauge.models.progress import watcher

LOGGED_PARTS = 4

log = logging.getLogger(__name__)


@contextmanager
def showing_progress() -> Iterator[None]:
    token = watcher.set(_bar if sys.stderr.isatty() else _logged)
    try:
        yield
    finally:
        watcher.reset(token)


def _bar(steps: range) -> Iterable[int]:
    return tqdm(steps, desc="Training", unit="step")


def _logged(steps: range) -> Iterator[int]:
    marks = {len(steps) * part // LOGGED_PARTS for part in range(1, LOGGED_PARTS + 1)}
    for step in steps:
        yield step
        if step in marks:
            log.info("Trained %d of %d steps", step, len(steps))
