"""`relatum demo`."""

from pathlib import Path

import typer


def demo(out: Path = typer.Option(Path("relatum-demo"), help="The folder for the graph page.")) -> None:
    """Find the facts in four invented articles, and draw their graph. There is nothing to prepare."""
    from relatum.api import demonstration
    from relatum.progress import log

    edges = sorted(demonstration.demo(out).edges, key=lambda edge: (edge.source.name, edge.label, edge.target.name))
    rows = [(edge.source.name, edge.wording, edge.target.name, edge.evidence[0].source.id) for edge in edges]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    log.info(f"\n{len(rows)} facts from the articles in {demonstration.ARTICLES}.")
    log.info(f"Open {out / demonstration.PAGE} and click an edge to read its sentence. For your own files:")
    log.info("  relatum extract starter FOLDER --out facts.jsonl\n  relatum graph facts.jsonl --out graph.html")


COMMANDS = [demo]
