import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cellgauge.errors import InputError, SkipError
from cellgauge.methods.outside.exchange import cell_ids
from cellgauge.methods.registry import find_method

DECLARED = "METHOD = Method(task='imputation', origin='ours', takes='counts', gives='counts')\n"
HEAD = "from cellgauge.errors import SkipError\nfrom cellgauge.methods.contract import Method, Output\n" + DECLARED


@pytest.fixture
def own(tmp_path):
    def find(text, **entry):
        (tmp_path / "own.py").write_text(text)
        return find_method("own", {"own": {"file": str(tmp_path / "own.py"), **entry}})

    return find


@pytest.fixture
def problem(make_problem):
    return make_problem(cells=12, genes=5)[0]


def test_planning_does_not_run_the_file(own):
    method = own(f"import not_installed\n{HEAD}def run(problem, context, *, k=1): ...", settings={"k": 2})
    assert (method.declared.task, method.departures) == ("imputation", "as in its file; k=2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def run(:", "cannot be read"),
        (DECLARED, "def run"),
        (DECLARED.replace("'ours'", "ORIGIN") + "def run(p, c): ...", "in full"),
        (DECLARED.replace("takes", "tkes") + "def run(p, c): ...", "tkes"),
        (DECLARED.replace("'imputation'", "'impute'") + "def run(p, c): ...", "task must be one of"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name(own, text, message):
    with pytest.raises(InputError, match=rf"own\.py.*{message}"):
        own(text)


def test_blocks_and_notes_cross_from_another_python(own, problem, context):
    body = "Output(expression=iter([p.matrix[:5], p.matrix[5:]]), notes={'n': p.labels.sum()}, losses={'l': p.batches})"
    output = own(f"{HEAD}def run(p, c): return {body}", conda=sys.prefix).run(problem, context)
    np.testing.assert_array_equal(np.vstack(list(output.expression)), problem.matrix.toarray())
    assert (output.notes, output.losses) == ({"n": problem.labels.sum()}, {"l": [0] * 12})


@pytest.mark.parametrize(("raised", "seen"), [("SkipError", SkipError), ("KeyError", InputError)])
def test_reasons_cross_from_another_python(own, problem, context, raised, seen):
    with pytest.raises(seen, match="too few"):
        own(f"{HEAD}def run(p, c): raise {raised}('too few')", conda=sys.prefix).run(problem, context)


def test_a_table_must_be_of_this_problem_in_its_order(problem, context, tmp_path):
    path = tmp_path / "out.tsv.gz"
    method = find_method("r", {"r": {"output": str(path), "task": "imputation", "holds": "counts"}})
    with pytest.raises(SkipError, match="does not exist yet"):
        method.run(problem, context)
    table = pd.DataFrame(problem.matrix.toarray(), cell_ids(problem), problem.genes)
    table.to_csv(path, sep="\t", index_label=False)  # As R writes it, with a header one field short.
    np.testing.assert_array_equal(method.run(problem, context).expression, table)

    faults = {
        "rows .* another order": table[::-1],
        "columns .* another order": table.iloc[:, ::-1],
        "11 in place of 12": table[1:],
        "another experiment, labels or seed": table.set_axis(cell_ids(replace(problem, labels=problem.labels * 0))),
        "not numeric": table.assign(gene0="x"),
    }
    for message, faulty in faults.items():
        faulty.to_csv(path, sep="\t")
        with pytest.raises(InputError, match=message):
            method.run(problem, context)
