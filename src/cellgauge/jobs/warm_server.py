"""The process that `continue_warm` calls on. It lives as long as the workflow, and only its user can reach it."""

import atexit
import gc
import importlib
import multiprocessing
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

import psutil

from cellgauge.jobs.child import end_with_parent, kill_family
from cellgauge.jobs.versions import providers
from cellgauge.jobs.warm import ADDRESS, DECLINED, SERVED

# None may start a thread when it is imported, since threads do not survive a fork.
ALWAYS = ("snakemake.iocontainers", "scanpy", "sklearn.cluster", "sklearn.linear_model", "sklearn.neighbors")
WHEN_USED = {"torch": "torch._dynamo", "magic": "magic", "scvi": "scvi", "scib": "scib_metrics"}
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "GOTO")}


def start_server(used: Iterable[str]) -> None:
    """For the jobs that this process starts from now on. `used` names their packages and scorers."""
    folder = tempfile.mkdtemp(prefix="cellgauge-")
    os.environ[ADDRESS] = str(Path(folder, "socket"))
    wanted = {WHEN_USED[name] for name in used if name in WHEN_USED}
    modules = sorted(module for module in wanted if find_spec(module.partition(".")[0]))
    command = [sys.executable, "-P", "-m", __name__, *ALWAYS, *modules]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | ONE_THREAD)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(server.kill)


def serve(address: str) -> None:
    """Until standard input closes, as it does when the workflow is killed."""
    running: dict[Connection, BaseProcess] = {}
    with socket.create_server(address, family=socket.AF_UNIX) as door:
        while True:
            ready = wait([sys.stdin.fileno(), door, *running, *(process.sentinel for process in running.values())])
            closing = sys.stdin.fileno() in ready
            for caller, process in list(running.items()):
                if closing or caller in ready or process.sentinel in ready:
                    _finish(caller, running.pop(caller), abandoned=process.sentinel not in ready)
            if closing:
                return
            if door in ready:
                with suppress(EOFError, ConnectionError):
                    running |= _begin(Connection(door.accept()[0].detach()))


def _begin(caller: Connection) -> dict[Connection, BaseProcess]:
    script, environment, wants_gpu = caller.recv()
    # CUDA cannot be relied on in a fork. Counting the devices does not start it.
    if wants_gpu and ("torch" not in sys.modules or sys.modules["torch"].cuda.device_count()):
        caller.send(DECLINED)
        return {}
    process = multiprocessing.get_context("fork").Process(target=_run, args=(script, environment))
    process.start()
    return {caller: process}


def _run(script: str, environment: Mapping[str, str]) -> None:
    end_with_parent()
    os.environ.clear()
    os.environ.update({**environment, SERVED: "1"})
    runpy.run_path(script, run_name="__main__")


def _finish(caller: Connection, process: BaseProcess, *, abandoned: bool) -> None:
    if abandoned:
        kill_family(psutil.Process(process.pid))
    process.join()
    with caller, suppress(ConnectionError):
        caller.send(process.exitcode)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for name in sys.argv[1:]:
        importlib.import_module(name)
    providers()
    gc.freeze()  # A collection would otherwise copy every page of the libraries into each fork.
    serve(os.environ[ADDRESS])
