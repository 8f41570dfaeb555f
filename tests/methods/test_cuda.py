"""The GPU check: every method that trains there must do about as well as on the CPU."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import silhouette_score

from cellgauge.matrices import dense, principal_components
from cellgauge.methods.contract import Output
from cellgauge.methods.registry import find_method

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def on_both_devices(name, problem, context, **settings):
    for device in ("cpu", "cuda"):
        given = find_method(name, {}).run(problem, replace(context, device=device), **settings)
        expression = given.expression if isinstance(given, Output) else given
        yield dense(expression) if hasattr(expression, "shape") else np.vstack(list(map(dense, expression)))


@pytest.mark.parametrize("settings", [{}, {"schedule": "published"}, {"adversary": "off"}])
def test_imaae_separates_types_and_mixes_batches_as_on_the_cpu(make_problem, context, settings):
    problem, types, _ = make_problem("log", cells=600, batches=2)
    cpu, gpu = map(principal_components, on_both_devices("imaae", problem, context, **settings))
    assert silhouette_score(gpu, types) == pytest.approx(silhouette_score(cpu, types), abs=0.05)
    assert silhouette_score(gpu, problem.batches) == pytest.approx(silhouette_score(cpu, problem.batches), abs=0.02)


@pytest.mark.parametrize("name", ["scmultigan", "deepimpute"])
def test_imputers_fill_zeros_as_on_the_cpu(make_problem, context, name):
    problem, _, _ = make_problem(cells=300)
    zeros = dense(problem.matrix) == 0
    cpu, gpu = (np.log1p(output[zeros]) for output in on_both_devices(name, problem, context))
    assert np.corrcoef(cpu, gpu)[0, 1] > 0.8
    assert gpu.mean() == pytest.approx(cpu.mean(), rel=0.1)
