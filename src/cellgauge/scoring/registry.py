"""Find a scorer by name."""

from collections.abc import Iterable
from types import ModuleType

from cellgauge.plugins import check_options, load_plugin


def find_scorer(task: str, name: str, options: Iterable[str] = ()) -> ModuleType:
    module = load_plugin(f"cellgauge.scoring.{task}", name)
    check_options(module.score, options, f"scorer {name!r}")
    return module
