"""Find a method by name: a file of `integration/` or `imputation/`, a variant of one, or one from outside."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from cellgauge.errors import InputError
from cellgauge.matrices import Matrix
from cellgauge.methods.contract import Method, Output
from cellgauge.methods.outside.environment import run_in_environment
from cellgauge.methods.outside.exchange import declared_output, read_output
from cellgauge.methods.outside.file import declaration, run_file
from cellgauge.plugins import load_plugin, options_of, plugin_names, require_options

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


class _Found(NamedTuple):
    declared: Method
    run: Callable[..., Output | Matrix]
    options: Sequence[str] = ()
    module: str = __name__


def find_method(name: str, variants: Mapping[str, Mapping[str, Any]]) -> Configured:
    """`variants` maps a name to its config entry, which has `method`, `file` or `output`."""
    variant = variants.get(name, {})
    found = _outside(variant) or _shipped(variant.get("method", name), variants)
    settings = variant.get("settings", {})
    require_options(found.options, settings, f"method {name!r}")
    departures = [f"{key}={value}" for key, value in sorted(settings.items())]
    if found.declared.settings != "published" or not departures:
        departures.insert(0, found.declared.settings)
    return Configured(
        name=name,
        module=found.module,
        declared=found.declared,
        run=found.run,
        settings=settings,
        departures=variant.get("departures", "; ".join(departures)),
        slow=variant.get("slow", found.declared.slow),
    )


def _shipped(name: str, variants: Mapping[str, Any]) -> _Found:
    packages = {method: package for package in _packages() for method in plugin_names(package)}
    if name not in packages:
        raise InputError(f"there is no method {name!r}; choose from {', '.join(sorted({*packages, *variants}))}")
    module = load_plugin(packages[name], name)
    return _Found(module.METHOD, module.run, options_of(module.run), module.__name__)


def _outside(variant: Mapping[str, Any]) -> _Found | None:
    if "output" in variant:
        declared = declared_output(variant)
        return _Found(declared, partial(read_output, variant["output"], declared))
    if "file" not in variant:
        return None
    declared, options = declaration(variant["file"])
    if "conda" not in variant:
        return _Found(declared, partial(run_file, variant["file"]), options)
    # Its packages are in the other environment, and must not be looked for in this one.
    run = partial(run_in_environment, variant["conda"], variant["file"])
    return _Found(replace(declared, packages=()), run, options)


def _packages() -> list[str]:
    return [f"cellgauge.methods.{task}" for task in TASKS]
