"""`relatum graph`."""

import sys
from pathlib import Path

import typer


def graph(
    inputs: list[Path] = typer.Argument(help="What `extract` wrote, labelled data, or a project."),
    out: Path | None = typer.Option(
        None, help="Its ending chooses the format: .html .json .csv .graphml .ttl .neo4j .ftm. Without it, a list."
    ),
    to: str | None = typer.Option(None, help="html, json, csv, graphml, turtle, neo4j or followthemoney."),
    corrections: Path | None = typer.Option(
        None, help="Merges and splits of names. By default NAME.corrections.toml, beside the output or the input."
    ),
    around: list[str] | None = typer.Option(None, metavar="NAME", help="Only the ties of this name. Repeatable."),
    relation: list[str] | None = typer.Option(None, metavar="LABEL", help="Only this relation. Repeatable."),
    since: str | None = typer.Option(None, metavar="DATE", help="Only documents from this day, month or year on."),
    min_score: float = typer.Option(0, help="Leave out relations that score less."),
    index: Path | None = typer.Option(None, help="A folder for the index of large results. Beside them unless given."),
) -> None:
    """Merge names across documents into a graph in which each edge keeps its sentences.

    Example: relatum graph facts.jsonl --around "Claire Morel" --since 2024 --out morel.html
    """
    from relatum.api import graphs
    from relatum.graphs.exports.tables import fact_lines
    from relatum.progress import log

    result = graphs.graph(
        inputs,
        out,
        format=to,
        corrections=corrections,
        around=around,
        relation=relation,
        since=since,
        min_score=min_score,
        index=index,
    )
    size = f"{len(result.nodes):,} nodes, {len(result.edges):,} edges"
    if out is None:
        sys.stdout.writelines(fact_lines(result))
        log.info(f"{size}. For the page or an export, add --out graph.html.")
        return
    log.info(f"Wrote {out}: {size}.")
    if namesakes := sum(node.possible_namesake for node in result.nodes):
        usual = graphs.usual_corrections(inputs if around or relation or since else [], out)
        rules = corrections or next(filter(Path.exists, usual), usual[-1])
        log.info(f"Possible namesakes: {namesakes:,}. You can split or confirm them in {rules}.")


COMMANDS = [graph]
