"""Start the packaged workflow."""

import logging
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from cellgauge.errors import InputError
from cellgauge.plan.sources import workflow_folder

STEPS_DONE = re.compile(r"(\d+) of (\d+) steps")
JOBS_A_LOG_LINE = 10

log = logging.getLogger(__name__)


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    # -P keeps the current folder off the import path, where a user's magic.py would stand in for the package.
    start = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(workflow_folder() / "Snakefile")]
    return [*start, *map(_located, arguments)]


def _located(argument: str) -> str:
    """A shipped file such as `config/subsets.yaml` is found from any folder that has none of its own."""
    shipped = workflow_folder() / argument
    is_shipped = argument.startswith("config/") and shipped.exists() and not Path(argument).exists()
    return str(shipped) if is_shipped else argument


def run_quietly(arguments: Sequence[str], folder: Path, log_file: Path) -> None:
    """Run the workflow in `folder`, with what it prints kept in `log_file`, and only its progress shown."""
    with (
        log_file.open("w", buffering=1) as kept,
        subprocess.Popen(
            snakemake_command(arguments),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout
        try:
            _show_progress(process.stdout, kept)
        except BaseException:
            # Snakemake would wait for its running jobs, so they are stopped with it.
            os.killpg(process.pid, signal.SIGTERM)
            kept.writelines(process.stdout)
            raise
    if process.returncode:
        raise InputError(f"the workflow stopped early; {log_file} says why")


def _show_progress(lines: Iterable[str], kept: TextIO) -> None:
    from tqdm import tqdm

    with tqdm(desc="Benchmark", unit="job", disable=None) as bar:
        for line in lines:
            kept.write(line)
            if found := STEPS_DONE.match(line):
                done, bar.total = int(found[1]), int(found[2])
                bar.update(done - bar.n)
                if bar.disable and (done % JOBS_A_LOG_LINE == 0 or done == bar.total):
                    log.info("Finished %d of %d jobs", done, bar.total)
