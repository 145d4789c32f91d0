"""Long benchmarks as many small runs, each on one core and each kept on disk, so that they can stop and go on."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from relatum.files import replacing


class OutOfTime(Exception):
    pass


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, required=True, help="keeps finished runs; empty it after a code change")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start no training after this long")
    parser.add_argument("--workers", type=int, default=2)


class Cache:
    def __init__(self, options: argparse.Namespace) -> None:
        self.folder: Path = options.cache
        self.deadline: float = time.time() + 60 * options.minutes

    def get(self, name: str, compute: Callable[[], Any]) -> Any:
        path = self.folder / f"{name}.json"
        if not path.exists():
            if time.time() > self.deadline:
                raise OutOfTime
            with replacing(path) as new:
                new.write_text(json.dumps(compute()))
        return json.loads(path.read_text())


def run_all(run: Callable[..., Any], jobs: list[tuple], workers: int) -> dict[tuple, Any]:
    """The result of `run(*job)` for each job. If time ran out, say so and exit."""
    with ProcessPoolExecutor(workers, get_context("spawn"), initializer=_use_one_core) as pool:
        results = list(pool.map(partial(_unless_out_of_time, run), jobs))
    if left := results.count(None):
        sys.exit(f"{left} of {len(jobs)} runs are left. Run the same command again to go on.")
    return dict(zip(jobs, results, strict=True))


def _use_one_core() -> None:
    import torch
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(1)
    threadpool_limits(1)


def _unless_out_of_time(run: Callable[..., Any], job: tuple) -> Any:
    try:
        return run(*job)
    except OutOfTime:
        return None
