"""Whether two methods can be told apart, from their paired scores."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

CONFIDENCE = 0.95
# Methods without randomness have no spread, and would otherwise be told apart by their last digit.
SMALLEST_DIFFERENCE = 0.005


def told_apart(first: Mapping[Any, float], second: Mapping[Any, float]) -> bool | None:
    """Whether the t interval of the paired differences leaves out zero. With under two pairs it is not known."""
    differences = [value - second[key] for key, value in first.items() if key in second]
    if len(differences) < 2:
        return None
    return bool(abs(fmean(differences)) > max(margin(differences), SMALLEST_DIFFERENCE))


def margin(differences: Sequence[float]) -> float:
    """Half the width of the t interval of their mean; NaN for one."""
    if len(differences) < 2:
        return math.nan
    return float(stdtrit(len(differences) - 1, (1 + CONFIDENCE) / 2) * stdev(differences) / len(differences) ** 0.5)
