"""What the trainer asks of a set of networks."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import nn

# A mask is a sigmoid of the logits at this temperature, stretched this far past 0 and 1, and clipped.
MASK_TEMPERATURE = 0.66
MASK_STRETCH = 0.1


@dataclass(frozen=True, kw_only=True)
class Networks:
    """Builders of new networks. Every tensor has a row a cell, and `label` is one-hot.

    Attributes
    ----------
    data_generator, mask_generator
        (noise, label) → a logit a gene.
    imputer
        (values, mask, label) → a logit a gene. It reads only the values where the mask is 1.
    critic
        (values, label) → a score.
    """

    data_generator: Callable[[], nn.Module]
    mask_generator: Callable[[], nn.Module]
    imputer: Callable[[], nn.Module]
    critic: Callable[[], nn.Module]
