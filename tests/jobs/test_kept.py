import json

import pytest
from pandas.testing import assert_frame_equal

from cellgauge.jobs.records import write_record
from cellgauge.jobs.tables import write_tables
from cellgauge.reporting.results import KEPT, Results

FILES = {"scores": "scores.tsv", "runs": "runs.tsv", "gaps": "gaps.tsv", "provenance": "provenance.json"}
RAN = {
    "seconds": 900.5,
    "peak_mb": 7,
    "device": "cpu",
    "version": "imap 1",
    "hardware": "X",
    "threads": 1,
    "losses": {},
}


@pytest.fixture
def gather(tmp_path):
    """The tables of one run with each of two label modes, which are skipped if there are tables to keep from."""

    def tables(name, kept=None, slow=True, checksum="a", step="", **recipe):
        def stage(title, **facts):
            folder = tmp_path / f"{name}-{title}"
            folder.mkdir()
            write_record(folder, {"status": "ok", "reason": "", **facts})
            return str(folder)

        runs = []
        for labels, value in (("all", 0.25), ("none", 0.75)):
            run = {"experiment": "e", "method": "m", "labels": labels, "seed": 0, "protocols": [labels]}
            score = {"protocol": labels, "group": "", "metric": "mse", "value": value, "status": "ok", "reason": ""}
            stages = {"folder": stage(labels, **RAN), "scores": stage(f"{labels}-scores", scores=[score])}
            runs.append(run | ({"skipped": "slow"} if kept else {"skipped": "", **stages}))
        experiment = {"task": "imputation", "dataset": "d", "bulk": None, "group": step, "seeds": [0]}
        manifest = {
            "config": {"kept": str(kept.folder)} if kept else {},
            "datasets": {"d": {"folder": stage("data", checksums={"file": checksum})}},
            "experiments": {"e": experiment | {"recipe": recipe, "scorers": {"mse": {}}, "folder": stage("problem")}},
            "methods": {"m": {"origin": "port", "settings": "published", "slow": slow}},
            "runs": runs,
        }
        (tmp_path / name).mkdir()
        paths = {key: str(tmp_path / name / file) for key, file in (FILES | {"details": "details"}).items()}
        write_tables(json.loads(json.dumps(manifest)), paths)
        return Results(tmp_path / name)

    return tables


@pytest.mark.parametrize("step", ["", "0.1"])
def test_a_slow_method_keeps_its_scores_and_its_version_through_later_runs(gather, step):
    first = gather("first", step=step)
    third = gather("third", kept=gather("second", kept=first, step=step), step=step)
    assert_frame_equal(third.scores, first.scores)
    assert_frame_equal(third.runs, first.runs.assign(reason=KEPT))
    assert (third.provenance["runs"], len(third.gaps)) == (first.provenance["runs"], 0)


@pytest.mark.parametrize("change", [{"checksum": "b"}, {"cells": 5}, {"slow": False}])
def test_nothing_is_kept_for_another_problem_or_a_quick_method(gather, change):
    later = gather("later", kept=gather("first"), **change)
    assert set(later.runs["status"]) == set(later.scores["status"]) == {"skipped"}
    assert later.runs["reason"].str.contains("another problem").all() == ("slow" not in change)
