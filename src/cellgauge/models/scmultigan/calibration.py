"""The settings of the calibrated model."""

from dataclasses import dataclass
from typing import Literal, NoReturn, get_args

from cellgauge.errors import InputError
from cellgauge.models.scmultigan.recipe import COMPACT

Zeros = Literal["auto", "counts", "dropouts"]

LARGEST_SETTING = 1000


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """The parts added to scMultiGAN, each of which can be switched off: see docs/scmultigan-calibrated.md."""

    zeros: Zeros = "auto"
    shared_levels: bool = True
    evidence: float = 5.0
    network_weight: float = 0.65
    least_clusters: int = 10
    own_counts: bool = True
    dispersion: float | None = None
    steps: int | None = None
    adversarial_steps: int = 0
    max_cells: int = COMPACT.max_cells

    def __post_init__(self) -> None:
        if self.zeros not in get_args(Zeros):
            _refuse("zeros", f"one of {', '.join(get_args(Zeros))}", self.zeros)
        for name in ("shared_levels", "own_counts"):
            if not isinstance(getattr(self, name), bool):
                _refuse(name, "true or false", getattr(self, name))
        _check_number("evidence", self.evidence, LARGEST_SETTING)
        _check_number("network_weight", self.network_weight, 1)
        if self.dispersion is not None:
            _check_number("dispersion", self.dispersion, LARGEST_SETTING)
        if self.steps is not None:
            check_whole("steps", self.steps, 1)
        check_whole("least_clusters", self.least_clusters, 1)
        check_whole("adversarial_steps", self.adversarial_steps, 0)
        check_whole("max_cells", self.max_cells, 1)


def check_whole(name: str, value: int, least: int) -> None:
    if type(value) is not int or value < least:
        _refuse(name, f"a whole number of at least {least}", value)


def _check_number(name: str, value: float, most: float) -> None:
    if not (isinstance(value, int | float) and 0 <= value <= most):
        _refuse(name, f"a number from 0 to {most}", value)


def _refuse(name: str, wanted: str, value: object) -> NoReturn:
    raise InputError(f"the setting {name} of scmultigan-calibrated must be {wanted}, not {value!r}")
