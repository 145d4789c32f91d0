"""Progress bars and messages, on standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("relatum")  # the command line shows INFO and above


def has_bars() -> bool:
    """Whether standard error is a terminal or a notebook, where a bar can be redrawn."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a progress bar where one can be shown."""
    if not has_bars():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=description)
