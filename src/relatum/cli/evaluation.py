"""`relatum evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from rich.table import Table

    from relatum.api.evaluation import Evaluation
    from relatum.scoring.scores import Counts, Score


def evaluate(
    gold: Path = typer.Argument(help="Labelled data: a file, a folder or a project."),
    predicted: Path = typer.Argument(help="Predictions for the same texts."),
    metric: str = typer.Option("strict", help="strict, ehealth-kd or semeval."),
    against: Path | None = typer.Option(None, help="A second system's predictions, for a paired bootstrap."),
    seed: int = typer.Option(0, min=0, help="Seed of the bootstrap."),
    as_json: bool = typer.Option(False, "--json", help="Print the figures as JSON."),
) -> None:
    """Score predictions against gold labels, by type and with a 95% interval."""
    from relatum.api import evaluation
    from relatum.progress import log

    result = evaluation.evaluate(gold, predicted, metric, against, seed)
    log.info(f"Documents: {result.documents:,} scored, {result.skipped:,} skipped as unjudged.")
    if as_json:
        print(json.dumps(result.to_json(), ensure_ascii=False, indent=2))
    else:
        _print_report(result)


def _print_report(result: "Evaluation") -> None:
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    for name, score in result.parts.items():
        if not score.marks:
            console.print(f"{name.capitalize()}: none to score.\n")
            continue
        console.print(_table(name, score))
        low, high = result.intervals[name]
        average = "Macro" if score.is_macro else "Micro"
        console.print(f"{average} F1 {score.f1:.4f}, 95% interval {low:.4f} to {high:.4f}")
        if gap := result.against.get(name):
            low, high = gap.interval
            verdict = "better" if low > 0 else "worse" if high < 0 else "no clear difference"
            console.print(
                f"Against the other's {gap.other_f1:.4f}: {gap.difference:+.4f}, "
                f"95% interval {low:+.4f} to {high:+.4f}, p = {gap.p_value:.3f} ({verdict})"
            )
        console.print()


def _table(name: str, score: "Score") -> "Table":
    from rich.box import HORIZONTALS
    from rich.table import Column, Table

    def cells(n: "Counts") -> list[str]:
        return [f"{n.precision:.4f}", f"{n.recall:.4f}", f"{n.f1:.4f}", f"{n.gold:,}", f"{n.predicted:,}"]

    figures = [Column(title, justify="right") for title in ("Precision", "Recall", "F1", "Gold", "Predicted")]
    table = Table(Column(name.capitalize(), overflow="fold"), *figures, box=HORIZONTALS, show_edge=False)
    if name != "overall":
        for label, counts in score.types.items():
            table.add_row(label, *cells(counts))
        table.add_section()
    table.add_row("micro", *cells(score.micro))
    if name != "overall":
        table.add_row("macro", "", "", f"{score.macro_f1:.4f}")
    return table


COMMANDS = [evaluate]
