"""The settings of the calibrated model."""

from dataclasses import dataclass
from typing import Literal, get_args

from cellgauge.models.scmultigan.recipe import COMPACT
from cellgauge.models.settings import Checks, given

Zeros = Literal["auto", "counts", "dropouts"]

LARGEST_SETTING = 1000
CHECK = Checks("scmultigan-calibrated")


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
        CHECK.one_of(get_args(Zeros), zeros=self.zeros)
        CHECK.switch(shared_levels=self.shared_levels, own_counts=self.own_counts)
        CHECK.number(LARGEST_SETTING, evidence=self.evidence, **given(dispersion=self.dispersion))
        CHECK.number(1, network_weight=self.network_weight)
        CHECK.whole(1, least_clusters=self.least_clusters, max_cells=self.max_cells, **given(steps=self.steps))
        CHECK.whole(0, adversarial_steps=self.adversarial_steps)
