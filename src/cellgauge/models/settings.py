"""Checks of a model's settings, each of which refuses in the same words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cellgauge.errors import InputError


@dataclass(frozen=True)
class Checks:
    """Each check takes the settings of the method `owner` as keywords."""

    owner: str

    def one_of(self, choices: Sequence[str], /, **settings: object) -> None:
        for name, value in settings.items():
            advice = '. In YAML, write "off" in quotes' if value is False and "off" in choices else ""
            self._require(value in choices, name, f"one of {', '.join(map(repr, choices))}", value, advice)

    def switch(self, **settings: object) -> None:
        for name, value in settings.items():
            self._require(isinstance(value, bool), name, "true or false", value)

    def whole(self, least: int, /, **settings: object) -> None:
        for name, value in settings.items():
            self._require(type(value) is int and value >= least, name, f"a whole number of at least {least}", value)

    def number(self, most: float, /, **settings: object) -> None:
        wanted = "a number of at least 0" if most == math.inf else f"a number from 0 to {most}"
        for name, value in settings.items():
            fits = isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= most
            self._require(fits, name, wanted, value)

    def _require(self, met: bool, name: str, wanted: str, value: object, advice: str = "") -> None:
        if not met:
            raise InputError(f"{self.owner}'s setting {name} must be {wanted}, not {value!r}{advice}")


def given(**settings: object) -> dict[str, object]:
    """The settings that are not left at None."""
    return {name: value for name, value in settings.items() if value is not None}
