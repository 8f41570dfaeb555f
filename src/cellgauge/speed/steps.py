"""What the scale benchmark does with a case. Each step imports what it needs, since imports are part of its time."""

from pathlib import Path

from cellgauge.errors import InputError
from cellgauge.speed.scale import Case

RECIPES = {"integration": {}, "imputation": {"hold_out_molecules": 0.1}}
SCORERS = {"integration": ("paper", "within_type", "scib"), "imputation": ("molecules", "sc3")}
PROTOCOLS = {"integration": "hidden", "imputation": "none"}


def write_input(case: Case, source: Path, scratch: Path) -> None:
    if not source.exists():
        from cellgauge.speed.inputs import simulate

        simulate(case.cells, case.genes).write_h5ad(scratch / source.name)
        (scratch / source.name).replace(source)


def command(case: Case, source: Path, scratch: Path) -> None:
    from cellgauge.cli.main import app

    words = ["integrate", "--batch-key=batch", "--label-key=celltype"] if case.task == "integration" else ["impute"]
    try:
        app([*words, str(source), f"--output={scratch / 'out.h5ad'}", f"--method={case.method}"], standalone_mode=False)
    except SystemExit as refusal:
        raise InputError(str(refusal)) from None


def write_run(case: Case, source: Path, scratch: Path) -> None:
    """The problem, the truth and the method's output, as the workflow's jobs leave them."""
    import joblib
    from anndata import read_h5ad

    from cellgauge.jobs.files import DATASET_FILE, OUTPUT_FILE, PROBLEM_FILE, TRUTH_FILE
    from cellgauge.jobs.problem import write_problem
    from cellgauge.methods.contract import Context
    from cellgauge.methods.registry import find_method
    from cellgauge.methods.runner import run_method
    from cellgauge.problems.labels import labelling

    (scratch / DATASET_FILE).symlink_to(source.absolute())
    write_problem({"task": case.task, **RECIPES[case.task]}, str(scratch), None, str(scratch), str(scratch))
    labels = labelling(read_h5ad(scratch / TRUTH_FILE).obs, PROTOCOLS[case.task], 0).given.tolist()
    context = Context(seed=0, folder=scratch, threads=joblib.cpu_count())
    run_method(find_method(case.method, {}), read_h5ad(scratch / PROBLEM_FILE), labels, context, scratch / OUTPUT_FILE)


def score(case: Case, source: Path, scratch: Path) -> None:
    from cellgauge.jobs import score as job

    inputs, scorers = dict.fromkeys(("problem", "truth", "run"), str(scratch)), SCORERS[case.task]
    record = job.score(case.task, {name: {} for name in scorers}, [PROTOCOLS[case.task]], 0, inputs, str(scratch))
    if reasons := [row["reason"] for row in record["scores"] if row["status"] != "ok"]:
        raise InputError(f"a score is missing: {reasons[0]}")
