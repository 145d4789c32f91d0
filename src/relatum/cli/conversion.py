"""The `convert` command."""

from pathlib import Path

import typer

from relatum.progress import log


def convert(
    inputs: list[Path] = typer.Argument(metavar="INPUT...", help="Files, folders, a project, or - for standard input."),
    out: Path = typer.Option(help="The file or folder to write, or - for standard output."),
    from_format: str | None = typer.Option(None, "--from", metavar="FORMAT", help="Recognised unless named."),
    to_format: str | None = typer.Option(
        None, "--to", metavar="FORMAT", help="Taken from the suffix of --out unless named."
    ),
    text_column: str | None = typer.Option(None, metavar="NAME", help="The column or JSON key that holds the text."),
) -> None:
    """Write documents and their labels in another format.

    Formats: jsonl, parquet, text, lines, csv, brat, prodigy, label-studio, doccano, doccano-code-points, inception,
    inception-json, iob2, tacred, semeval, spert, dygie, crossre, ehealth-kd. Also read: markdown, html, pdf,
    docx, popcorn.

    Example: relatum convert export.json --out labels --to brat
    """
    from relatum.api import conversion

    for loss in conversion.convert(inputs, out, from_format=from_format, to_format=to_format, text_column=text_column):
        log.warning(loss)


COMMANDS = [convert]
