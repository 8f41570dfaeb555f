import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from cellgauge import matrices
from cellgauge.models.imaae import trainer
from cellgauge.models.imaae.model import fit
from cellgauge.models.imaae.networks import Autoencoder
from cellgauge.models.imaae.schedules import Schedule

BRIEF = Schedule(steps=4, cells_a_step=16, rate=1e-3, cooling=0.5, revive=True)


def test_a_fitted_model_treats_new_cells_alike_whatever_the_blocks(make_problem, monkeypatch):
    problem, new = make_problem("log", batches=2)[0], make_problem("log", cells=51, seed=1)[0].matrix
    model = fit(problem.matrix, problem.batches, problem.labels, schedule=BRIEF, precision="float32").model
    unchanged = np.arange(51) % 7 == 0
    (whole,) = model.correct(new.toarray(), model.encode(new.toarray()), unchanged)
    monkeypatch.setattr(matrices, "BLOCK_ENTRIES", 80 * new.shape[1])  # A small block is an eighth of it.
    blocks = list(model.correct(new, model.encode(new), unchanged))
    assert [len(block) for block in blocks] == [10, 10, 10, 10, 10, 1]
    np.testing.assert_allclose(np.vstack(blocks), whole, atol=1e-5)
    np.testing.assert_array_equal(whole[unchanged], new[unchanged].toarray())


def test_the_gan_alone_pulls_a_batch_towards_the_anchor(make_problem):
    problem, _, _ = make_problem("log", batches=2)
    settings = {"schedule": Schedule(steps=300, cells_a_step=64, rate=1e-3, cooling=0.5), "code_size": 20}
    model = fit(problem.matrix, problem.batches, problem.labels, anchor=0, adversary="alone", **settings).model
    anchor, other = (problem.matrix[problem.batches == batch].toarray() for batch in range(2))
    (moved,) = model.correct(other, model.encode(other))
    before, after = (np.linalg.norm(cells.mean(axis=0) - anchor.mean(axis=0)) for cells in (other, moved))
    assert after < 0.7 * before


@pytest.mark.parametrize(("cooling", "expected"), [(0, [4, 4, 4, 4]), (0.5, [4, 4, 4, 2]), (1, [4, 3, 2, 1])])
def test_the_optimiser_follows_the_cooling(cooling, expected):
    schedule = Schedule(steps=4, cells_a_step=4, rate=4e-3, cooling=cooling)
    cells, pairs = torch.ones(1, 3), torch.zeros(1, 2, dtype=torch.int64)
    training, rates = trainer.Trainer(Autoencoder(3, 2), cells, cells, pairs, schedule, "off", "float32"), []
    training.optimiser.register_step_pre_hook(lambda adam, *_: rates.append(float(adam.param_groups[0]["lr"])))
    training.train()
    assert rates == pytest.approx(np.array(expected) / 1000)


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        plain = [x.shape if torch.is_tensor(x) else x for x in arguments if isinstance(x, torch.Tensor | int | float)]
        self.calls.append((str(operation), plain))
        return operation(*arguments, **(keywords or {}))


@pytest.mark.parametrize("adversary", ["code", "off", "alone"])
def test_every_step_is_the_same_work_and_reads_nothing_back_as_a_cuda_graph_needs(make_problem, monkeypatch, adversary):
    recorders = [Recorder() for _ in range(BRIEF.steps)]

    def record(step, count, device, parts):
        losses = []
        for recorder in recorders:
            with recorder:
                losses.append(step())
        return torch.stack(losses).numpy()

    monkeypatch.setattr(trainer, "repeat", record)
    problem, _, _ = make_problem("log", batches=2)
    fit(problem.matrix, problem.batches, problem.labels, schedule=BRIEF, adversary=adversary)
    assert recorders[1].calls == recorders[-1].calls
    names = " ".join(name for name, _ in recorders[-1].calls)
    assert "fused_adam" in names
    assert not any(read in names for read in ("_local_scalar_dense", "nonzero", "lift_fresh"))
