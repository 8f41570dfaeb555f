"""Settle a method, its settings and its device, and refuse what would only fail after training has begun."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import yaml

from cellgauge.api.defaults import METHODS, SAVABLE
from cellgauge.errors import InputError
from cellgauge.jobs.hardware import choose_device
from cellgauge.methods.registry import Configured, find_method
from cellgauge.plan.runs import INSTALL_COMPARATORS, missing_packages
from cellgauge.plan.sources import workflow_folder
from cellgauge.plugins import plugin_names

DEVICES = ("auto", "cpu", "cuda")


@cache
def shipped_variants() -> dict[str, dict[str, Any]]:
    return yaml.safe_load((workflow_folder() / "config" / "config.yaml").read_text())["variants"]


def variant_of(name: str) -> dict[str, Any]:
    """The config entry for a method's name, or for the path of a method file."""
    return {"file": str(Path(name).absolute())} if name.endswith(".py") else shipped_variants().get(name, {})


def choose_method(task: str, name: str | None, settings: Mapping[str, Any], *, labelled: bool) -> Configured:
    name = name or METHODS[task]
    if not name.endswith(".py") and name not in (names := method_names(task)):
        raise InputError(f"there is no {task} method {name!r}; choose from {', '.join(names)}")
    variant = dict(variant_of(name))
    if settings:
        variant["settings"] = {**variant.get("settings", {}), **settings}
        variant.pop("departures", None)
    method = find_method(name, {name: variant})

    if method.declared.task != task:
        raise InputError(f"{name} is a method for {method.declared.task}, not for {task}")
    if method.declared.oracle:
        raise InputError(f"{name} is a control that needs the true counts, which only a simulation has")
    if method.declared.labels == "needed" and not labelled:
        raise InputError(f"{name} needs cell types: give a label key, or choose {METHODS[task]}")
    if missing := missing_packages(method):
        raise InputError(f"{name} needs {', '.join(missing)}, which is not installed. {INSTALL_COMPARATORS}")
    return replace(method, settings={key: _typed(method, key, value) for key, value in method.settings.items()})


def method_names(task: str) -> list[str]:
    files = plugin_names(f"cellgauge.methods.{task}")
    return sorted([*files, *(name for name, variant in shipped_variants().items() if variant.get("method") in files)])


def saved_kind(method: Configured) -> str:
    """The shipped method that applies the model of this one, which may be a variant."""
    kind, savable = variant_of(method.name).get("method", method.name), SAVABLE[method.declared.task]
    if kind not in savable:
        choices = " or ".join(f"--method {name}" for name in savable)
        raise InputError(f"{method.name} has no model that can be applied to new cells; to save one, use {choices}")
    return kind


def device_for(method: Configured, wanted: str) -> str:
    if wanted not in DEVICES:
        raise InputError(f"there is no device {wanted!r}; choose from {', '.join(DEVICES)}")
    device, _ = choose_device(wanted == "cuda" or (wanted == "auto" and method.declared.gpu))
    if wanted == "cuda" and device != "cuda":
        raise InputError("torch sees no CUDA device; choose the device cpu or auto")
    return device if method.declared.gpu else "cpu"


def _typed(method: Configured, key: str, value: Any) -> Any:
    """A setting must be of its default's kind. Text takes anything, since a batch may be called 1."""
    parameter = inspect.signature(method.run).parameters.get(key)
    default = parameter.default if parameter else None
    if isinstance(default, str):
        return str(value)
    for kind, accepted, words in (
        (bool, bool, "true or false"),
        (int, int, "a whole number"),
        (float, Real, "a number"),
    ):
        if type(default) is kind and not isinstance(value, accepted):
            raise InputError(f"{method.name}'s setting {key} must be {words}, not {value!r}")
    return value
