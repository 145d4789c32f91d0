"""The command line: arguments in, one API call, result out."""

import atexit
import gc
import logging
import os
import sys

import typer

from relatum import __version__
from relatum.cli import annotation, conversion, demonstration, evaluation, graphs, models, projects, serving, simulation
from relatum.errors import RelatumError
from relatum.progress import log

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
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
    try:
        app(prog_name="relatum")
    except RelatumError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}. Check the path, its permissions and the free space.")
