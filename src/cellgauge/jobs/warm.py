"""A local job's script continues in a fork of a process that has already imported the libraries.

Most jobs take less time than their imports. Each still gets a new process, and imports the package's own code afresh.
"""

import os
import sys
from multiprocessing.connection import Client
from typing import Any

ADDRESS = "CELLGAUGE_WARM_SERVER"
SERVED = "CELLGAUGE_WARM_JOB"
DECLINED = None


def continue_warm(job: Any) -> None:
    """Have the server run this script, and exit as it did. Where there is none for the job, just return."""
    # Libraries fix their threads when they are imported, and the server's have one.
    if ADDRESS not in os.environ or job.threads > 1 or job.resources.get("timed"):
        return
    try:
        server = Client(os.environ.pop(ADDRESS))
    except OSError:  # It is still importing.
        return
    with server:
        server.send((sys.argv[0], dict(os.environ), bool(job.resources.get("gpu"))))
        if (status := server.recv()) is not DECLINED:
            sys.exit(status)
