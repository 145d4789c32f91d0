"""Running the real command line, measuring what it costs, and printing the figures."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import chain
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


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known. Floats get three decimals."""
    for cells in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)
    print()
