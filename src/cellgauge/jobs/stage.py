"""The frame around every job that may fail without stopping the workflow."""

import logging
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cellgauge.jobs.child import Work, run_in_child
from cellgauge.jobs.records import read_record, write_record

# The child's limits sit below the job's, so that it is stopped here and not by the cluster's scheduler.
HEADROOM = 0.9
FULL_DISK_BYTES = 2**20

log = logging.getLogger(__name__)


def log_to(path: str) -> None:
    """Send all that this process and its children print to the job's log."""
    with Path(path).open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("cellgauge").setLevel(logging.INFO)


def run_stage(job: Any, work: Work, needs: Iterable[str | None] = ()) -> None:
    """Let `work` fill a Snakemake job's output folders, and leave a record in each. If it fails, they hold only that.

    It is skipped if a stage that it `needs` did not succeed. If it runs out of time or memory while Snakemake has
    `retries_left`, the job fails instead, and is started again with more.
    """
    log_to(job.log[0])
    resources, paths = job.resources, [Path(folder) for folder in job.output]
    for path in paths:
        path.mkdir(parents=True, exist_ok=True)
    unmet = [record for record in map(read_record, filter(None, needs)) if record["status"] != "ok"]
    if unmet:
        record = {"status": "skipped", "reason": unmet[0]["reason"]}
    else:
        record = run_in_child(work, HEADROOM * 60 * resources["runtime"], HEADROOM * resources["mem_mb"])
        # HDF5 crashes on a full disk, and leaves no word of the cause.
        if record["status"] == "failed" and shutil.disk_usage(paths[0]).free < FULL_DISK_BYTES:
            record = {"status": "failed", "reason": f"the disk is full ({record['reason']})"}
    log.info("%s %s", record["status"], record["reason"])

    if record.pop("exhausted", False) and resources["retries_left"]:
        raise SystemExit(f"{record['reason']}; to be tried again with higher limits")
    for path in paths:
        if record["status"] != "ok":
            shutil.rmtree(path)
            path.mkdir()
        write_record(path, record)
