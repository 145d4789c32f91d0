"""The `train` and `extract` commands."""

import json
from pathlib import Path
from typing import Any

import typer


def train(
    inputs: list[Path] = typer.Argument(metavar="INPUT...", help="Labelled files or folders, or a project."),
    out: Path = typer.Option(metavar="DIR", help="The model folder to write."),
    dev: list[Path] = typer.Option([], metavar="INPUT", help="Labelled data for checks; else some is held out."),
    system: str = typer.Option("joint", help="joint, deepner-are, detector-base, detector-cgcn or detector-bert."),
    preset: str = typer.Option("fast", help="fast, or best: a larger encoder, slower to train and to run."),
    language: str | None = typer.Option(None, help="fr, es or en. Only the published systems need it."),
    seed: int = typer.Option(0, help="The same seed gives the same model."),
    encoder: str | None = typer.Option(None, metavar="NAME", help="A Hugging Face encoder or a local folder."),
    epochs: int | None = typer.Option(None, help="Follows from the data unless given."),
    device: str | None = typer.Option(None, help="cpu or cuda; a GPU if there is one, unless given."),
    settings: list[str] = typer.Option([], "--set", metavar="KEY=VALUE", help="A setting particular to the system."),
) -> None:
    """Learn entities and relations from labelled text.

    Example: relatum train examples/news.jsonl --out model
    """
    from relatum.api import models

    models.train(
        inputs,
        out,
        dev=dev or None,
        system=system,
        preset=preset,
        language=language,
        seed=seed,
        encoder=encoder,
        epochs=epochs,
        device=device,
        settings=dict(map(_setting, settings)),
    )


def extract(
    model: str = typer.Argument(metavar="MODEL", help="A model folder, a project, or starter."),
    inputs: list[Path] = typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input."),
    out: str | None = typer.Option(
        None, metavar="FILE", help=".jsonl, .jsonl.gz, .parquet, or FOLDER/ for shards; standard output unless given."
    ),
    overwrite: bool = typer.Option(
        False, "--overwrite", help="Replace an output that was edited, or that another model or program wrote."
    ),
    keep_entities: bool = typer.Option(
        False, "--keep-entities", help="Predict relations between the input's entities."
    ),
    precision: str | None = typer.Option(None, help="int8 or fp32; what training chose unless given."),
    workers: int | None = typer.Option(None, help="Every available core unless given."),
    device: str | None = typer.Option(None, help="cpu, or cuda for a GPU."),
    ray: str | None = typer.Option(None, metavar="ADDRESS", help="Run on this Ray cluster; local starts one."),
    from_format: str | None = typer.Option(None, "--from", metavar="FORMAT", help="Recognised unless named."),
    text_column: str | None = typer.Option(None, metavar="NAME", help="The column or JSON key that holds the text."),
) -> None:
    """Find entities and relations: one record out for each document in.

    With --out, the same command goes on after an interruption, and reads only new and changed files.

    Example: relatum extract model articles/ --out facts.jsonl
    """
    from relatum.api import extraction

    extraction.extract(
        model,
        inputs,
        out,
        keep_entities=keep_entities,
        precision=precision,
        workers=workers,
        device=device,
        ray=ray,
        overwrite=overwrite,
        from_format=from_format,
        text_column=text_column,
    )


def _setting(pair: str) -> tuple[str, Any]:
    key, equals, value = pair.partition("=")
    if not equals:
        raise typer.BadParameter(f"{pair!r} has no value. Write KEY=VALUE.", param_hint="--set")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


COMMANDS = [train, extract]
