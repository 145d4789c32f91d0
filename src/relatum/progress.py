"""Progress bars and messages, on standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

log = logging.getLogger("relatum")  # the command line shows INFO and above

REPORT_SECONDS = 60  # between two lines of progress in a log


def has_bars() -> bool:
    """Whether standard error is a terminal or a notebook, where a bar can be redrawn."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a progress bar where one can be shown."""
    if not has_bars():
        yield from items
        return
    with _bar(counted=True) as bar:
        yield from bar.track(items, total=total, description=description)


@contextmanager
def meter(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Give a function that takes each amount done. The time left, or the count, shows in a bar or else in the log."""
    if has_bars():
        with _bar(counted=total is None) as bar:
            task = bar.add_task(description, total=total)
            yield lambda amount: bar.advance(task, amount)
        return
    began = reported = 0.0
    done = 0

    def advance(amount: int) -> None:
        nonlocal began, done, reported
        now = time.monotonic()
        if not done:
            began = reported = now  # the wait for the first result, as a cluster starts, says nothing of the pace
        done += amount
        if done and now - reported >= REPORT_SECONDS:
            reported = now
            if total:
                left = timedelta(seconds=round((now - began) * (total - done) / done))
                log.info(f"{description}: {done / total:.1%} done, {left} left.")
            else:
                log.info(f"{description}: {done:,} so far.")

    yield advance


def _bar(counted: bool) -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), *([MofNCompleteColumn()] if counted else [])
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
