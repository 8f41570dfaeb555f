"""Packages in which a file is a named plug-in, whose keyword-only parameters are its options."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from types import ModuleType

from cellgauge.errors import InputError


@cache
def plugin_names(package: str) -> tuple[str, ...]:
    """The names on offer, with hyphens where the files have underscores. Nothing but the package is imported."""
    modules = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return tuple(module.name.replace("_", "-") for module in modules if not module.name.startswith("_"))


def load_plugin(package: str, name: str) -> ModuleType:
    if name.replace("_", "-") not in plugin_names(package):
        raise InputError(f"there is no {name!r} in {package}; choose from {', '.join(plugin_names(package))}")
    return importlib.import_module(f"{package}.{name.replace('-', '_')}")


def check_options(function: Callable[..., object], given: Iterable[str], owner: str) -> None:
    require_options(options_of(function), given, owner)


def options_of(function: Callable[..., object]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]


def require_options(known: Sequence[str], given: Iterable[str], owner: str) -> None:
    for option in given:
        if option not in known:
            raise InputError(f"{owner} has no setting {option!r}; it has {', '.join(known) or 'none'}")
