"""Running the real command line, and measuring what it costs."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run_relatum(*arguments: object) -> Cost:
    """Time one whole command, start-up included. Linux counts the caller's memory too, so call it while small."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "relatum", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"relatum {arguments[0]} failed.")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
