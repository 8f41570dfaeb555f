"""A fitted model as nested dictionaries of arrays and JSON values. Its keys are part of the saved format."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import nn

from cellgauge.models.training import seeded

State = dict[str, Any]
Network = TypeVar("Network", bound=nn.Module)


def weights_of(network: nn.Module) -> State:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def with_weights(build: Callable[[], Network], weights: State, device: str) -> Network:
    """A new network, ready to apply. Building it leaves the caller's random numbers alone."""
    with seeded(0, torch.device("cpu")):
        network = build()
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return network.to(device).eval()
