"""Training one step at a time, for ports whose originals decide when to stop from the losses."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from cellgauge.models.training import stepping


def losses_by_step(step: Callable[[], torch.Tensor], device: torch.device) -> Iterator[np.ndarray]:
    """Run `step` each time a value is asked for, and give its losses. `step` must keep to the rules of `repeat`."""
    for done, losses in enumerate(stepping(step, device), start=1):
        values = losses.detach().cpu().numpy()
        if not np.isfinite(values).all():
            raise FloatingPointError(f"the training loss was not finite at step {done}")
        yield values
