"""A run's checkpoints, kept apart from its output, which Snakemake deletes before each attempt."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from cellgauge.models.checkpoints import Checkpoints, checkpoints


class Progress(NamedTuple):
    """Where a job saves its progress, how often, and the files that the progress rests on."""

    folder: Path
    seconds_between: float
    inputs: Sequence[str]


@contextmanager
def resumable(progress: Progress, settings: Any) -> Iterator[Checkpoints]:
    """Only a checkpoint from the same `settings` and unchanged inputs is used. A run that ends well leaves none."""
    folder, seconds_between, inputs = progress
    facts = json.dumps([settings, {path: Path(path).stat().st_mtime_ns for path in inputs}], sort_keys=True)
    kept = Checkpoints(folder / hashlib.sha256(facts.encode()).hexdigest()[:16], seconds_between)
    for stale in set(folder.glob("*")) - {kept.folder}:
        shutil.rmtree(stale)
    token = checkpoints.set(kept)
    try:
        yield kept
    finally:
        checkpoints.reset(token)
    shutil.rmtree(folder, ignore_errors=True)
