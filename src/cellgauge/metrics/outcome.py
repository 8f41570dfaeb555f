"""A metric's value, or the reason why it has none."""

from collections.abc import Callable
from math import nan
from typing import Any, TypedDict

from cellgauge.errors import SkipError


class Outcome(TypedDict):
    value: float
    reason: str


def undefined(reason: str) -> Outcome:
    return {"value": nan, "reason": reason}


def attempt(metric: Callable[..., float], *arguments: Any) -> Outcome:
    """Call `metric`. Where it is undefined, the value is NaN and the reason says why."""
    try:
        return {"value": float(metric(*arguments)), "reason": ""}
    except SkipError as error:
        return undefined(str(error))
