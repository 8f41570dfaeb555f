"""Declining a run that would take too long, since a comparator is never shortened."""

from cellgauge.errors import SkipError
from cellgauge.methods.contract import Context


def skip_if_too_long(name: str, core_seconds: float, cpu_hours: float, context: Context) -> None:
    hours = core_seconds / context.threads / 3600
    if context.device == "cpu" and hours > cpu_hours:
        raise SkipError(
            f"{name}'s full schedule would take about {hours:.1f} hours on {context.threads} CPU thread(s), "
            f"over the limit of {cpu_hours:g}; use a GPU or raise the setting cpu_hours"
        )
