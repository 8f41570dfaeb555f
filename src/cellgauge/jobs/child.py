"""Run a function in a child process within limits, so that even a kill leaves somebody to record it."""

import contextlib
import multiprocessing
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from typing import Any

import psutil

from cellgauge.errors import InputError, SkipError

Work = Callable[[], Mapping[str, Any]]

POLL_SECONDS = 0.2
MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def run_in_child(work: Work, seconds: float, memory_mb: float) -> dict[str, Any]:
    """A record of `work`: what it returned, with `status` and `reason`. `exhausted` says that more room might help."""
    # Forking is safe here because nothing has started threads or CUDA yet, and it saves importing twice.
    processes = multiprocessing.get_context("fork")
    receiver, sender = processes.Pipe(duplex=False)
    child = processes.Process(target=_report, args=(work, sender))
    child.start()
    sender.close()
    watched, deadline = psutil.Process(child.pid), time.monotonic() + seconds
    try:
        while not receiver.poll(POLL_SECONDS):
            if time.monotonic() > deadline:
                return {"status": "timeout", "reason": f"ran past {seconds / 60:.3g} minutes", "exhausted": True}
            if _resident_mb(watched) > memory_mb:
                return {"status": "failed", "reason": f"out of memory: over {memory_mb:.0f} MB", "exhausted": True}
        return receiver.recv()
    except EOFError:
        child.join()
        return _death(child.exitcode or 0)
    finally:
        kill_family(watched)
        child.join()


def describe(error: BaseException) -> dict[str, Any]:
    """An exception as a status and a reason of one line."""
    message = " ".join(str(error).split())
    if isinstance(error, SkipError):
        return {"status": "skipped", "reason": message}
    traceback.print_exception(error)
    if isinstance(error, InputError):
        return {"status": "failed", "reason": message}
    exhausted = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
    return {"status": "failed", "reason": f"{type(error).__name__}: {message}", "exhausted": exhausted}


def end_with_parent() -> None:
    """A child that outlived its job would write into the folder of the job's next attempt."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        kill_family(psutil.Process())

    threading.Thread(target=watch, daemon=True).start()


def _report(work: Work, sender: Connection) -> None:
    end_with_parent()
    try:
        record = {"status": "ok", "reason": "", **work()}
    except Exception as error:  # noqa: BLE001 - whatever went wrong is this stage's result
        record = describe(error)
    sys.stdout.flush()
    sys.stderr.flush()
    sender.send({**record, "peak_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MAXRSS_PER_MB)})


def _death(code: int) -> dict[str, Any]:
    if code >= 0:
        return {"status": "failed", "reason": f"exited with status {code}"}
    # The kernel and cluster schedulers end a process that is out of memory with SIGKILL.
    killed = signal.Signals(-code)
    return {"status": "failed", "reason": f"killed by {killed.name}", "exhausted": killed is signal.SIGKILL}


def kill_family(head: psutil.Process) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in (*head.children(recursive=True), head):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def _resident_mb(process: psutil.Process) -> float:
    try:
        return process.memory_info().rss / 2**20
    except psutil.NoSuchProcess:
        return 0.0
