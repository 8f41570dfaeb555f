"""Training, saving and restoring the models that are built on scvi-tools: scVI, scANVI and scGen."""

from typing import Any

import numpy as np

from cellgauge.errors import InputError
from cellgauge.methods.contract import Context
from cellgauge.methods.integration._packages import fast_kernels, on_cuda
from cellgauge.methods.integration._scvi_likelihood import sparse_likelihood

MODEL_FILE = "model.pt"


def seed(context: Context) -> None:
    import scvi

    scvi.settings.seed = context.seed


def train(model: Any, context: Context, **schedule: Any) -> dict[str, np.ndarray]:
    """Train in this process, on the context's device. Gives the loss curves, with a value an epoch."""
    import scvi
    from lightning.pytorch.plugins.environments import LightningEnvironment

    scvi.settings.logging_dir = context.folder
    with fast_kernels(context), sparse_likelihood(context):
        model.train(
            accelerator="gpu" if on_cuda(context) else "cpu",
            devices=1,
            enable_progress_bar=False,
            plugins=[LightningEnvironment()],  # Otherwise Lightning takes a Slurm job for distributed training.
            **schedule,
        )
    curves = {"training": "elbo_train", "validation": "elbo_validation"}
    return {name: model.history[key].to_numpy(float).ravel() for name, key in curves.items() if key in model.history}


def save(model: Any, context: Context, **architecture: int | str) -> None:
    """Tensors and plain values only: the package's own format is a pickle."""
    import torch

    torch.save({"architecture": architecture, "weights": model.module.state_dict()}, context.folder / MODEL_FILE)


def restore(model_class: Any, cells: Any, context: Context) -> Any:
    """The model that was saved in `context.base`, on `cells`."""
    import torch

    if context.base is None or not (context.base / MODEL_FILE).is_file():
        raise InputError(f"there is no saved {model_class.__name__} model to continue from: run its base method first")
    saved = torch.load(context.base / MODEL_FILE, map_location="cpu", weights_only=True)
    model = model_class(cells, **saved["architecture"])
    model.module.load_state_dict(saved["weights"])
    model.module.eval()
    model.to_device(context.device)
    model.is_trained = True
    return model
