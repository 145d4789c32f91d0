"""The explorer's data, and `graph.html`: the explorer and its data in one file that needs no network."""

from base64 import b64encode
from pathlib import Path
from string import Template
from typing import Any

from relatum.graphs.model import Edge, Graph
from relatum.graphs.names import kind_of
from relatum.graphs.writing import open_text, to_json
from relatum.progress import log
from relatum.schema import Schema, label_key, loose_key

STATIC = Path(__file__).with_name("static")
CHUNK = 500  # edges whose evidence the page parses at once, when one of them is opened
HEAVY = 300_000


def page_data(graph: Graph, schema: Schema | None = None) -> dict[str, Any]:
    """What `mountExplorer` takes, as `GraphData` in static/types.d.ts describes it."""
    return _outline(graph, schema or graph.schema) | {"evidence": [_evidence(edge) for edge in graph.edges]}


def write_page(graph: Graph, path: Path) -> None:
    if len(graph.edges) > HEAVY:
        log.warning(f"With {len(graph.edges):,} edges the page is slow to open. Select a part, as with --around.")
    sources = sorted(set(STATIC.glob("*.js")) - set(STATIC.glob("*.min.js")))
    modules = {f"explorer/{file.name}": _module_url(file) for file in sources}
    page = Template(_static("graph.html")).substitute(
        style=_static("explorer.css"),
        cytoscape=_static("cytoscape.min.js"),
        imports=to_json({"imports": modules}),
        chunk=CHUNK,
    )
    top, _, bottom = page.rpartition("<!-- data -->")
    with open_text(path) as file:
        file.write(top)
        file.write(_script("outline", _outline(graph, graph.schema)))
        for start in range(0, len(graph.edges), CHUNK):
            file.write(_script(f"evidence-{start // CHUNK}", list(map(_evidence, graph.edges[start : start + CHUNK]))))
        file.write(bottom)


def _outline(graph: Graph, schema: Schema) -> dict[str, Any]:
    entity_types = {label: n for n, label in enumerate(dict.fromkeys(node.label for node in graph.nodes))}
    relation_types = {label: n for n, label in enumerate(dict.fromkeys(edge.label for edge in graph.edges))}
    entity_names = {label_key(kind.name): kind.display for kind in schema.entities}
    relation_names = {loose_key(kind.name): kind.display for kind in schema.relations}
    positions = {node: position for position, node in enumerate(graph.nodes)}
    return {
        "entityTypes": [
            {"label": label, "display": entity_names.get(label_key(label), {}), "kind": kind_of(label).name.lower()}
            for label in entity_types
        ],
        "relationTypes": [
            {"label": label, "display": relation_names.get(loose_key(label), {})} for label in relation_types
        ],
        "nodes": [
            (node.name, entity_types[node.label], node.aliases, node.mentions, int(node.possible_namesake))
            for node in graph.nodes
        ],
        "edges": [
            (
                positions[edge.source],
                positions[edge.target],
                relation_types[edge.label],
                edge.status,
                int(edge.symmetric),
                edge.score,
                edge.articles,
                int(edge.checked),
            )
            for edge in graph.edges
        ],
    }


def _evidence(edge: Edge) -> list[dict[str, Any]]:
    return [item.to_json() | {"head_label": item.head.label, "tail_label": item.tail.label} for item in edge.evidence]


def _script(name: str, data: Any) -> str:
    """With no `<` in it, nothing in the users' text can close the element."""
    text = to_json(data).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>\n'


def _module_url(file: Path) -> str:
    """A module in a data URL has no folder, so its imports go by the names in the page's import map."""
    code = _static(file.name).replace(' from "./', ' from "explorer/')
    return f"data:text/javascript;base64,{b64encode(code.encode()).decode()}"


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
