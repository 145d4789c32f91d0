"""The command line: arguments in, one API call, result out."""

import atexit
import errno
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from typing import Any

import typer
from typer.core import TyperGroup

from relatum import __version__
from relatum.cli import annotation, conversion, demonstration, evaluation, graphs, models, projects, serving, simulation
from relatum.errors import RelatumError
from relatum.progress import log

_FREE_SPACE = "Free some space, or write to another disk, and run the command again."
_NO_MEMORY = "There is not enough memory. Close other programs, or split the largest document."
_FIXES = {
    errno.ENOSPC: _FREE_SPACE,
    errno.EDQUOT: _FREE_SPACE,
    errno.EFBIG: "Write to a disk that allows larger files.",
    errno.EPIPE: "The program that was reading the output stopped before its end.",
}


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> None:
        """Give the system's faults one message. Here, since Typer would end on a closed pipe without any."""
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except OSError as error:
            place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes | os.PathLike) else ""
            fix = _FIXES.get(error.errno or 0, "Check the path, its permissions and the free space.")
            raise RelatumError(f"{place}{error.strerror or error}. {fix}") from error


app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
for module in (demonstration, projects, annotation, models, graphs, evaluation, conversion, simulation, serving):
    for command in module.COMMANDS:
        app.command()(command)


@app.callback(invoke_without_command=True)
def overview(version: bool = typer.Option(False, "--version", help="Show the version and exit.")) -> None:
    """Entities, typed relations and a graph with evidence, from very few labels."""
    if version:
        print(f"relatum {__version__}")
        raise typer.Exit


def main() -> None:
    """Run a command; a user's mistake ends in one message, not a traceback."""
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    atexit.register(gc.freeze)  # taking a model apart piece by piece would only delay the exit
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BytesIO())  # a scheduler may start us without one
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="relatum")
    except (RelatumError, MemoryError) as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try a broken output again at exit, and complain
        sys.exit(f"Error: {error if isinstance(error, RelatumError) else _NO_MEMORY}")
