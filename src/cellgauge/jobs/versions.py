"""The versions that a run records."""

import importlib.metadata
from functools import cache

providers = cache(importlib.metadata.packages_distributions)


def versions(packages: tuple[str, ...]) -> str:
    """Of cellgauge, and of the distributions that provide these import names."""
    names = ["cellgauge", *(providers()[package][0] for package in packages)]
    return ", ".join(f"{name} {importlib.metadata.version(name)}" for name in names)
