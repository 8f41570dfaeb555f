import inspect
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy import sparse

from cellgauge.datasets.simulators.cidr import simulate_cidr
from cellgauge.errors import InputError
from cellgauge.matrices import size_factors, to_log
from cellgauge.methods.imputation import diffusion, scmultigan
from cellgauge.methods.imputation.scmultigan_calibrated import run
from cellgauge.metrics.differential import share_called
from cellgauge.metrics.molecules import likelihood_gain
from cellgauge.models.scmultigan.calibration import Calibration


def imputed(problem, context, method=run, **settings):
    return np.vstack(list(method(problem, context, **settings).expression))


def with_counts(problem, counts):
    return replace(problem, matrix=sparse.csr_matrix(counts, dtype=np.float32), size_factors=size_factors(counts))


def test_unseen_molecules_are_predicted_nearly_as_well_as_by_the_true_rates(make_problem, context):
    problem, _, rates = make_problem(depth=0.5, cells=300)
    unseen = sparse.csr_matrix(np.random.default_rng(1).poisson(rates))
    ours, best = (likelihood_gain(each, problem.matrix, unseen) for each in (imputed(problem, context), rates))
    assert ours > 0.85 * best


def test_a_gene_that_a_type_lacks_stays_near_zero_there(make_problem, context):
    problem, types, _ = make_problem()
    counts = problem.matrix.toarray()
    counts[types == 0, :10] = 0
    assert imputed(with_counts(problem, counts), context)[types == 0, :10].mean() < 0.05


def test_shared_levels_keep_equal_genes_from_being_called(make_problem, context):
    problem, types, _ = make_problem(cells=300)
    counts = problem.matrix.toarray()
    null = np.random.default_rng(1).poisson(0.4 * problem.size_factors[:, None], (300, 200))
    problem = with_counts(problem, np.hstack([counts, null]))

    def called(**settings):
        logged = to_log(imputed(problem, context, **settings), problem.size_factors)[:, -200:]
        return share_called(logged[types == 0], logged[types == 1])

    assert called() <= 0.01
    assert called(shared_levels=False) > 0.1
    assert called(method=diffusion.run) > 0.1


def test_dropouts_are_recognised_and_filled_as_scmultigan_fills_them(make_problem, context):
    problem = with_counts(make_problem(labelled=0)[0], simulate_cidr(180, 600, seed=1).X)
    output = run(problem, context)
    assert output.notes["zeros"] == "dropouts"
    assert np.array_equal(np.vstack(list(output.expression)), imputed(problem, context, scmultigan.run))
    assert run(problem, context, zeros="counts", steps=1).notes["zeros"] == "counts"


def test_the_seed_decides_the_output_and_labels_do_not(make_problem, context):
    problem, unlabelled = make_problem()[0], make_problem()[0]
    unlabelled.labels[:] = -1
    first = imputed(problem, context, steps=10)
    assert np.array_equal(first, imputed(unlabelled, context, steps=10))
    assert not np.array_equal(first, imputed(problem, replace(context, seed=1), steps=10))


def test_cells_outside_the_training_set_do_not_shape_the_model(make_problem, context):
    problem = replace(make_problem()[0], training=np.arange(180) < 90)
    changed = with_counts(problem, sparse.vstack([problem.matrix[:90], 3 * make_problem(seed=1)[0].matrix[90:]]))
    assert np.array_equal(imputed(problem, context, steps=10)[:90], imputed(changed, context, steps=10)[:90])


@pytest.mark.parametrize(
    "setting",
    [
        {"shared_levels": False},
        {"evidence": 0},
        {"network_weight": 0},
        {"least_clusters": 1},
        {"own_counts": False},
        {"dispersion": 0.3},
        {"adversarial_steps": 3},
        {"max_cells": 50},
        {"clusters": 15},
    ],
    ids=str,
)
def test_each_setting_changes_the_output(make_problem, context, setting):
    problem, _, _ = make_problem()
    changed = imputed(problem, context, steps=10, **setting)
    assert np.isfinite(changed).all()
    assert not np.array_equal(changed, imputed(problem, context, steps=10))


def test_the_method_and_the_model_have_the_same_defaults():
    parameters = inspect.signature(run).parameters
    assert {name: parameters[name].default for name in asdict(Calibration())} == asdict(Calibration())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("zeros", "some"),
        ("own_counts", "no"),
        ("evidence", float("nan")),
        ("network_weight", 2),
        ("dispersion", -1),
        ("steps", 0),
        ("adversarial_steps", 1.5),
        ("clusters", 0),
    ],
)
def test_a_bad_setting_is_named(make_problem, context, name, value):
    with pytest.raises(InputError, match=f"setting {name} "):
        run(make_problem()[0], context, **{name: value})


def test_having_no_training_cells_is_refused(make_problem, context):
    with pytest.raises(InputError, match="no cells"):
        run(replace(make_problem()[0], training=np.zeros(180, dtype=bool)), context)
