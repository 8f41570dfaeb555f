"""Check the data, run the workflow on it, and apply each task's best method to all of it."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from cellgauge.api.request import Request, require_batches
from cellgauge.api.saving import check_output, check_parent, save_result
from cellgauge.cli.benchmark.study import PRESET, Study
from cellgauge.cli.benchmark.verdict import Verdict, gap_lines
from cellgauge.cli.workflow import run_quietly
from cellgauge.datasets.user.checking import checked_dataset
from cellgauge.datasets.user.reading import read
from cellgauge.errors import InputError

CONFIG_FILE = "benchmark.yaml"
HEADER = "# Written anew by each `cellgauge benchmark`. Edit a copy, for `cellgauge run --configfile COPY`.\n"
OUTPUTS = {"integration": "integrated.h5ad", "imputation": "imputed.h5ad"}
LIMITS = "By default only fast methods run, with few seeds and cells; --method, --seeds and --cells add more."

log = logging.getLogger(__name__)


def benchmark(
    inputs: Sequence[Path],
    folder: Path,
    reading: Mapping[str, Any],
    checking: Mapping[str, Any],
    *,
    methods: Sequence[str],
    cells: int | None,
    seeds: int,
    cores: str,
    force: bool,
) -> None:
    """`reading` and `checking` are the arguments of `read` and of `checked_dataset`."""
    tasks = list(OUTPUTS) if checking["batch_key"] else ["imputation"]
    _check_folder(folder, [OUTPUTS[task] for task in tasks], [*inputs, *filter(None, [reading["metadata"]])], force)
    source, adata = ", ".join(map(str, inputs)), read(inputs, **reading)
    study = Study(checked_dataset(adata, **checking, source=source).obs, seeds, cells)
    study.add_methods(methods)
    if "integration" in tasks:
        require_batches(study.cells, checking["batch_key"], source)
        study.add_integration()
    else:
        study.remarks.append("Integration is skipped: it needs --batch-key.")
    study.add_imputation()

    for remark in study.remarks:
        log.info(remark)
    _run_workflow(folder, study.config(_dataset_entry(inputs, {**reading, **checking}, adata.shape)), cores)
    results = folder / "results" / PRESET
    verdicts = [Verdict(results / "tables", task, *study.ranked_by(task)) for task in tasks]
    endings = [f"Report: {results / 'report.html'}"]
    for verdict in verdicts:
        # After --force, an earlier winner's output would pass for this ranking's. A failed run replaces nothing.
        if not (verdict.best or verdict.ranked.empty):
            (folder / OUTPUTS[verdict.task]).unlink(missing_ok=True)
    try:
        for verdict in filter(lambda verdict: verdict.best, verdicts):
            path = folder / OUTPUTS[verdict.task]
            log.info("Applying %s to all %s cells", verdict.best, f"{adata.n_obs:,}")
            save_result(_request(verdict, study, checking), adata, source, path)
            endings.append(f"Best {verdict.task} ({verdict.best}), on all your cells: {path}")
    finally:  # The ranking stands even if its winner fails on all the cells.
        notes = [*study.remarks, *gap_lines(results / "tables"), LIMITS]
        for block in (*(verdict.lines() for verdict in verdicts), notes, endings):
            print("", *block, sep="\n")
    if lacking := [verdict.task for verdict in verdicts if verdict.ranked.empty]:
        raise InputError(f"no method of {' or '.join(lacking)} got a score; the reasons are above and in the report")


def _check_folder(folder: Path, outputs: Sequence[str], inputs: Sequence[Path], force: bool) -> None:
    if not folder.exists():
        check_parent(folder)
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and the output must be a folder")
    for name in outputs:
        check_output(folder / name, inputs, force=force)
    config = folder / CONFIG_FILE
    if config.exists() and not config.read_bytes().startswith(HEADER.encode()):
        raise InputError(f"{config} was not written by this command, and would be replaced; choose another folder")


def _dataset_entry(inputs: Sequence[Path], options: Mapping[str, Any], shape: tuple[int, int]) -> dict[str, Any]:
    given = {key: str(value.absolute()) if isinstance(value, Path) else value for key, value in options.items()}
    return {
        "title": ", ".join(path.absolute().name for path in inputs),
        "path": [str(path.absolute()) for path in inputs],
        "size": list(shape),
        **{key: value for key, value in given.items() if value is not None},
    }


def _run_workflow(folder: Path, config: Mapping[str, Any], cores: str) -> None:
    folder.mkdir(exist_ok=True)
    (folder / CONFIG_FILE).write_text(HEADER + yaml.safe_dump(config, sort_keys=False, default_flow_style=None))
    arguments = ["--cores", cores, "--resources", "gpu=1", "--rerun-incomplete", "--configfile", CONFIG_FILE]
    # A job that an interruption killed has been recorded as failed.
    run_quietly([*arguments, "--config", "retry=true"], folder, folder / "benchmark.log")


def _request(verdict: Verdict, study: Study, checking: Mapping[str, Any]) -> Request:
    """The winner gets labels only if it was ranked with them, and then gets all."""
    assert verdict.best
    return Request(
        task=verdict.task,
        method=study.given.get(verdict.best, verdict.best),
        batch_key=checking["batch_key"] or ("batch" if study.cells["batch"].nunique() > 1 else None),
        condition_key=checking["condition_key"] if verdict.task == "imputation" else None,
        label_key=checking["label_key"] if verdict.ranked.loc[verdict.best, "protocol"] == "hidden" else None,
        types=study.cells["celltype"].nunique() or None,
        scale=checking["scale"],
        check_labels=checking["check_labels"],
    )
