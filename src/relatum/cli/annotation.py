"""The `annotate` command."""

from pathlib import Path

import typer


def annotate(
    project: Path = typer.Argument(metavar="PROJECT", help="The project's folder."),
    port: int = typer.Option(8470, min=0, max=65535, help="0 takes any free port."),
    browser: bool = typer.Option(True, help="Open the page."),
    host: str = typer.Option("127.0.0.1", help="Any other address needs --annotator."),
    annotator: list[str] = typer.Option([], metavar="NAME", help="Print a secret link for this person. Repeat it."),
    manager: list[str] = typer.Option([], metavar="NAME", help="The same, with the right to use the Set up view."),
    new_links: bool = typer.Option(False, "--new-links", help="End these people's earlier links."),
) -> None:
    """Open the annotation page: one question, one key, while the model learns.

    Example: relatum annotate desk
    """
    from relatum.web import annotation

    annotation.annotate(
        project, port, host=host, annotators=annotator, managers=manager, new_links=new_links, browser=browser
    )


COMMANDS = [annotate]
