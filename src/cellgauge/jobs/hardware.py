"""What a job runs on."""

import platform
import re
from pathlib import Path


def choose_device(gpus: int) -> tuple[str, str]:
    """The torch device of a job that was granted `gpus`, and the GPU's name if it has one. It must also be visible."""
    if gpus:
        import torch

        if torch.cuda.is_available():
            return "cuda", torch.cuda.get_device_name()
    return "cpu", ""


def processor() -> str:
    description = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", description.read_text()) if description.exists() else None
    return named[1] if named else platform.machine()
