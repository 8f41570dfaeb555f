"""How a command behaves towards its user: plain logs, short errors, and a clean exit when it is stopped."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from cellgauge.errors import InputError

STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def command_manners() -> Iterator[None]:
    log, handler = logging.getLogger("cellgauge"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    # A signal that the caller ignores, as nohup does SIGHUP, stays ignored.
    heeded = [number for number in STOPPING_SIGNALS if signal.getsignal(number) is not signal.SIG_IGN]
    before = {number: signal.signal(number, _stop) for number in heeded}
    try:
        from cellgauge.methods.writer import OutputError

        try:
            yield
        except (InputError, OutputError, OSError, FloatingPointError) as error:
            sys.exit(f"Error: {error}")
        except MemoryError:
            sys.exit("Error: out of memory. Use fewer cells or genes, another method, or a larger machine.")
    finally:
        log.removeHandler(handler)
        for number, previous in before.items():
            signal.signal(number, previous)


def _stop(number: int, frame: FrameType | None) -> None:
    """Leave by an exception, so that temporary folders are removed on the way out."""
    sys.exit(128 + number)
