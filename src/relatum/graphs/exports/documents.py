"""JSON, GraphML and Turtle."""

import re
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import escape

from relatum.document import ASSERTED
from relatum.graphs.model import Edge, Graph, Node
from relatum.graphs.writing import open_text, to_json

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
GRAPHML_KEYS = {
    "node": {
        "name": "string",
        "label": "string",
        "aliases": "string",
        "mentions": "int",
        "possible_namesake": "boolean",
    },
    "edge": {
        "label": "string",
        "status": "string",
        "symmetric": "boolean",
        "score": "double",
        "articles": "int",
        "checked": "boolean",
        "evidence": "string",
    },
}
TURTLE_PREFIXES = """\
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix node: <urn:relatum:node:> .
@prefix : <urn:relatum:term:> .
"""


def write_json(graph: Graph, path: Path) -> None:
    with open_text(path) as file:
        file.write('{"nodes": [')
        file.writelines(f"{',' if n else ''}\n{to_json(node.to_json())}" for n, node in enumerate(graph.nodes))
        file.write('\n], "edges": [')
        file.writelines(f"{',' if n else ''}\n{to_json(edge.to_json())}" for n, edge in enumerate(graph.edges))
        file.write("\n]}\n")


def write_graphml(graph: Graph, path: Path) -> None:
    """GraphML has no lists, so aliases and evidence are JSON text."""
    with open_text(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for owner, keys in GRAPHML_KEYS.items():
            for key, kind in keys.items():
                file.write(f'<key id="{owner[0]}_{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        for node in graph.nodes:
            file.write(f'<node id="{node.id}">{_graphml_data("node", node)}</node>\n')
        for number, edge in enumerate(graph.edges):
            ends = f'source="{edge.source.id}" target="{edge.target.id}"'
            file.write(f'<edge id="e{number}" {ends}>{_graphml_data("edge", edge)}</edge>\n')
        file.write("</graph>\n</graphml>\n")


def _graphml_data(owner: str, item: Node | Edge) -> str:
    record, parts = item.to_json(), []
    for key in GRAPHML_KEYS[owner]:
        if (value := record[key]) is not None:
            text = escape(to_json(value)) if isinstance(value, list) else escape(str(value))
            parts.append(f'<data key="{owner[0]}_{key}">{text.lower() if isinstance(value, bool) else text}</data>')
    return _NOT_XML.sub("\ufffd", "".join(parts))


def write_turtle(graph: Graph, path: Path) -> None:
    """Every edge is a reified statement with its evidence. Only an asserted one is also a plain triple."""
    # A JSON string, number or boolean is a Turtle literal too.
    with open_text(path) as file:
        file.write(TURTLE_PREFIXES)
        for node in graph.nodes:
            parts = [f"a {_iri('type', node.label)}", f"rdfs:label {to_json(node.name)}"]
            parts += [f"skos:altLabel {to_json(alias)}" for alias in node.aliases]
            if node.possible_namesake:
                parts.append(":possibleNamesake true")
            file.write(f"node:{node.id} {' ; '.join(parts)} .\n")
        predicates = {label: _iri("relation", label) for label in dict.fromkeys(edge.label for edge in graph.edges)}
        file.writelines(f"{iri} rdfs:label {to_json(label)} .\n" for label, iri in predicates.items())
        file.writelines(_turtle_edge(edge, predicates[edge.label]) for edge in graph.edges)


def _iri(kind: str, label: str) -> str:
    return f"<urn:relatum:{kind}:{quote(label, safe='')}>"


def _turtle_edge(edge: Edge, predicate: str) -> str:
    source, target = f"node:{edge.source.id}", f"node:{edge.target.id}"
    parts = [
        f"[] a rdf:Statement ; rdf:subject {source} ; rdf:predicate {predicate} ; rdf:object {target} ; "
        f':status "{edge.status}" ; :articles {edge.articles}'
    ]
    for item in edge.evidence:
        record = item.to_json()
        reprints = [f":reprint {to_json(document)}" for document in record.pop("reprints", [])]
        del record["head_in_sentence"], record["tail_in_sentence"]
        for end in ("head", "tail"):
            record[end] = ";".join([f"{start} {stop}" for start, stop in record[end]])
        fields = [f":{key} {to_json(value)}" for key, value in record.items() if value is not None]
        parts.append(f":evidence [ {' ; '.join(fields + reprints)} ]")
    statement = " ;\n  ".join(parts) + " .\n"
    if edge.status != ASSERTED:
        return statement
    mirror = f"{target} {predicate} {source} .\n" if edge.symmetric else ""
    return f"{source} {predicate} {target} .\n{mirror}{statement}"
