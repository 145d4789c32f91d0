"""The `init`, `add`, `remove` and `status` commands."""

import json
from pathlib import Path

import typer

from relatum.progress import log

PROJECT = typer.Argument(metavar="PROJECT", help="The project's folder.")


def init(
    project: Path = PROJECT,
    schema: str | None = typer.Option(
        None, help="newsroom, health, a .toml file, another project, or labelled files to infer the types from."
    ),
    system: str | None = typer.Option(None, help="What is trained in the background. [default: joint]"),
    language: str | None = typer.Option(None, help="fr, es or en. Only the published systems need it."),
    start_from: str | None = typer.Option(None, metavar="MODEL", help="The model to begin from. [default: starter]"),
) -> None:
    """Make a project: one folder for documents, types, answers and models.

    Example: relatum init desk --schema newsroom
    """
    from relatum.api import projects

    projects.init(project, schema, system=system, language=language, start_from=start_from)
    log.info(f"Made {project}. Its types are in {project / 'schema.toml'}. Next: relatum add {project} FILES")


def add(
    project: Path = PROJECT,
    inputs: list[Path] = typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input."),
    from_format: str | None = typer.Option(None, "--from", metavar="FORMAT", help="Recognised unless named."),
    text_column: str | None = typer.Option(None, metavar="NAME", help="The column or JSON key that holds the text."),
    replace_labels: bool = typer.Option(
        False, "--replace-labels", help="Drop the labels that these documents came with before. Answers stay."
    ),
) -> None:
    """Add documents to a project, with any labels that they have.

    Example: relatum add desk articles/
    """
    from relatum.api import projects

    projects.add(project, inputs, format=from_format, text_column=text_column, replace_labels=replace_labels)


def remove(
    project: Path = PROJECT,
    documents: list[str] = typer.Argument(metavar="DOCUMENT...", help="Ids, or the files that they came from."),
    from_format: str | None = typer.Option(None, "--from", metavar="FORMAT", help="As given to `add`."),
    text_column: str | None = typer.Option(None, metavar="NAME", help="As given to `add`."),
) -> None:
    """Erase documents, with their answers and all that was worked out from them.

    Example: relatum remove desk articles/retracted.pdf
    """
    from relatum.api import projects

    count = projects.remove(project, documents, format=from_format, text_column=text_column)
    log.info(f"Erased {count:,} document{'' if count == 1 else 's'}.")


def status(project: Path = PROJECT, as_json: bool = typer.Option(False, "--json", help="Print JSON.")) -> None:
    """Show how good the model is for each relation, and whether more answers would help.

    Example: relatum status desk
    """
    from relatum.api import projects

    result = projects.status(project)
    print(json.dumps(result.to_json(), ensure_ascii=False, indent=1) if as_json else result)


COMMANDS = [init, add, remove, status]
