"""A recorded failure looks finished to Snakemake. To have it run again, its record is removed."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from cellgauge.datasets.catalog import remote_files
from cellgauge.jobs.records import RECORD_FILE, has_failed
from cellgauge.plan.preset import Preset


def forget_failures(preset: Preset, stages: Iterable[str]) -> None:
    """Forget every failure under `retry`, and always a download that the mirror can now serve."""
    failed = filter(has_failed, stages) if preset.config["retry"] else ()
    for folder in {*failed, *_now_mirrored(preset)}:
        shutil.rmtree(folder)
        # Snakemake rebuilds a missing result only for a job that has to run anyway.
        Path(preset.results, "tables", "gaps.tsv").unlink(missing_ok=True)


def _now_mirrored(preset: Preset) -> Iterator[str]:
    if not (mirror := preset.config["mirror"]):
        return
    for name, entry in preset.datasets.items():
        folder, files = preset.path("downloads", dataset=name), [file["name"] for file in remote_files(entry)]
        lacking = Path(folder, RECORD_FILE).exists() and not all(Path(folder, file).exists() for file in files)
        if lacking and all(Path(mirror, file).exists() for file in files):
            yield folder
