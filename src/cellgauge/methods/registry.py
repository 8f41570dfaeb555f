"""Find a method by name: a file of `integration/` or `imputation/`, or a variant of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from cellgauge.errors import InputError
from cellgauge.matrices import Matrix
from cellgauge.methods.contract import Method, Output
from cellgauge.plugins import check_options, load_plugin, plugin_names

TASKS = ("integration", "imputation")


@dataclass(frozen=True)
class Configured:
    """A method with its settings. `departures` is `published`, or says what differs."""

    name: str
    module: str
    declared: Method
    run: Callable[..., Output | Matrix]
    settings: Mapping[str, Any]
    departures: str
    slow: bool


def find_method(name: str, variants: Mapping[str, Mapping[str, Any]]) -> Configured:
    """`variants` maps a name to `method` and `settings`, and optionally to `departures` and `slow`."""
    variant = variants.get(name, {})
    base = variant.get("method", name)
    packages = {method: package for package in _packages() for method in plugin_names(package)}
    if base not in packages:
        raise InputError(f"there is no method {base!r}; choose from {', '.join(sorted({*packages, *variants}))}")

    module = load_plugin(packages[base], base)
    settings = variant.get("settings", {})
    check_options(module.run, settings, f"method {name!r}")
    departures = [f"{key}={value}" for key, value in sorted(settings.items())]
    if module.METHOD.settings != "published" or not departures:
        departures.insert(0, module.METHOD.settings)
    return Configured(
        name=name,
        module=module.__name__,
        declared=module.METHOD,
        run=module.run,
        settings=settings,
        departures=variant.get("departures", "; ".join(departures)),
        slow=variant.get("slow", module.METHOD.slow),
    )


def _packages() -> list[str]:
    return [f"cellgauge.methods.{task}" for task in TASKS]
