"""`relatum graph`."""

from pathlib import Path

import typer


def graph(
    inputs: list[Path] = typer.Argument(help="What `extract` wrote, labelled data, or a project."),
    out: Path = typer.Option(help="Its ending chooses the format: .html .json .csv .graphml .ttl .neo4j .ftm"),
    to: str | None = typer.Option(None, help="html, json, csv, graphml, turtle, neo4j or followthemoney."),
    corrections: Path | None = typer.Option(
        None, help="Merges and splits of names. For graph.html, the default is graph.corrections.toml beside it."
    ),
    min_score: float = typer.Option(0, help="Leave out relations that score less."),
) -> None:
    """Merge names across documents into a graph in which each edge keeps its sentences."""
    from relatum.api import graphs
    from relatum.progress import log

    result = graphs.graph(inputs, out, format=to, corrections=corrections, min_score=min_score)
    log.info(f"Wrote {out}: {len(result.nodes):,} nodes, {len(result.edges):,} edges.")
    if namesakes := sum(node.possible_namesake for node in result.nodes):
        rules = corrections or graphs.corrections_beside(out)
        log.info(f"Possible namesakes: {namesakes:,}. You can split or confirm them in {rules}.")


COMMANDS = [graph]
