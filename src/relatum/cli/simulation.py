"""`relatum simulate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from relatum.active.curves import Simulation

LEARNERS = "default (a project's: quick, then joint if it does better), quick, joint, or a published system."
STRATEGIES = "default, random, least-likely, mixture, margin, cluster-based or representative. May be repeated."


def simulate(
    pool: list[Path] = typer.Argument(metavar="POOL...", help="Labelled data, whose labels play the expert."),
    test: list[Path] = typer.Option(metavar="INPUT", help="Labelled data to score the model on."),
    learner: str = typer.Option("default", metavar="NAME", help=LEARNERS),
    strategy: list[str] = typer.Option(["default"], metavar="NAME", help=STRATEGIES),
    budget: int = typer.Option(600, help="The number of answers, first examples and audits included."),
    seeds: int = typer.Option(3, help="The number of runs of each strategy."),
    out: Path | None = typer.Option(None, metavar="DIR", help="A folder for the curves, questions and predictions."),
    raw: bool = typer.Option(False, "--raw", help="Start from text without entities, and score end to end."),
    whole_sentences: bool = typer.Option(False, "--whole-sentences", help="Ask only for sentences to correct."),
    metric: str = typer.Option("strict", help="strict, ehealth-kd or semeval."),
    encoder: str | None = typer.Option(None, metavar="NAME", help="A Hugging Face encoder or a local folder."),
    language: str | None = typer.Option(None, help="fr, es or en. Only the published systems need it."),
    as_json: bool = typer.Option(False, "--json", help="Print the results as JSON."),
) -> None:
    """Replay a labelled corpus through the question loop, and draw learning curves.

    Example: relatum simulate train.jsonl --test test.jsonl --learner quick --strategy default --strategy random
    """
    from relatum.api import simulation

    result = simulation.simulate(
        pool,
        test,
        learner=learner,
        strategies=strategy,
        budget=budget,
        seeds=seeds,
        out=out,
        raw=raw,
        whole_sentences=whole_sentences,
        metric=metric,
        encoder=encoder,
        language=language,
    )
    if as_json:
        print(json.dumps(result.to_json(), ensure_ascii=False, indent=2))
    else:
        _print_tables(result)


def _print_tables(result: "Simulation") -> None:
    from rich.box import HORIZONTALS
    from rich.console import Console
    from rich.table import Column, Table

    curves = Table("Strategy", "Answers", "Minutes", "F1", "Range of the seeds", box=HORIZONTALS, show_edge=False)
    for name, curve in result.curves.items():
        for p in curve:
            spread = f"{p['low']:.3f} to {p['high']:.3f}"
            curves.add_row(name, str(p["answers"]), f"{p['minutes']:.0f}", f"{p['f1']:.3f}", spread)
        curves.add_section()
    by_relation = result.by_relation
    titles = (Column(title, overflow="fold") for title in ("F1 at the end", *by_relation))
    classes = Table(*titles, box=HORIZONTALS, show_edge=False)
    for label in next(iter(by_relation.values())):
        classes.add_row(label, *(f"{f1[label]:.3f}" for f1 in by_relation.values()))
    classes.add_section()
    classes.add_row("Answered “none”", *(f"{share:.0%}" for share in result.none_share.values()))
    Console(markup=False, emoji=False, highlight=False).print(curves, "", classes)


COMMANDS = [simulate]
