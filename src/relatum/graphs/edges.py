"""Joining the statements of one fact into an edge."""

from collections.abc import Iterable

from relatum.graphs.evidence import Evidence
from relatum.graphs.model import Edge, Node
from relatum.graphs.reprints import wording


def joined(statements: Iterable[Edge]) -> list[Edge]:
    """A statement is an edge with one piece of evidence. The first of each fact takes in the others."""
    edges: dict[tuple[Node, str, Node, str], Edge] = {}
    for statement in statements:
        key = (statement.source, statement.label, statement.target, statement.status)
        edge = edges.get(key)
        if edge is None:
            edge = edges.get((statement.target, statement.label, statement.source, statement.status))
            if edge is None or not (statement.symmetric or edge.symmetric):
                edges[key] = statement
                continue
            statement.evidence[0].turn_round()
        edge.symmetric |= statement.symmetric
        edge.evidence += statement.evidence
    for edge in edges.values():
        if len(edge.evidence) > 1:
            edge.evidence = _without_repeats(edge.evidence)
    return list(edges.values())


def _without_repeats(evidence: list[Evidence]) -> list[Evidence]:
    """Oldest first, with each reprinted sentence folded into its first printing."""
    evidence.sort(key=lambda item: item.source.day or "unknown")
    if len({item.source.article for item in evidence}) == len(evidence):
        return evidence
    kept: list[Evidence] = []
    first_printings: dict[tuple[int, int], Evidence] = {}
    places = set()
    for item in evidence:
        place = (item.source.article, item.source.id, item.head, item.tail, item.head_shift, item.sentence)
        first = first_printings.setdefault((item.source.article, wording(item.sentence)), item)
        if place in places:  # the same document given twice, or a symmetric relation listed both ways
            continue
        places.add(place)
        if first.source is item.source:
            kept.append(item)
            continue
        first.checked |= item.checked
        if first.reprints is None:
            first.reprints = [item.source]
        elif first.reprints[-1] is not item.source:
            first.reprints.append(item.source)
    return kept
