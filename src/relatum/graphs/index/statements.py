"""A statement as one line of a file, so that an answer reads only its own sentences."""

from pydantic_core import from_json, to_json

from relatum.document import Relation
from relatum.graphs.evidence import Evidence, Mention, Source, document_name
from relatum.graphs.model import Edge, Node

LINES = "statements.lines"


def to_line(relation: Relation, item: Evidence) -> bytes:
    source = item.source
    origin = source.id, source.date, source.title, source.url
    mentions = *item.head, *item.tail, item.head_shift, item.tail_shift
    return (
        to_json((*origin, relation.status, relation.symmetric, item.sentence, *mentions, item.score, item.page)) + b"\n"
    )


class Reader:
    """Takes lines in their documents' order, and gives the statements of one document one source."""

    def __init__(self) -> None:
        self.document, self.source = 0, Source("", 0)

    def statement(self, line: bytes, document: int, article: int, head: Node, label: str, tail: Node) -> Edge:
        id, date, title, url, status, symmetric, sentence, head_label, head_spans, tail_label, tail_spans, *rest = (
            from_json(line)
        )
        if document != self.document:
            self.document, self.source = document, Source(document_name(id, document), article, date, title, url)
        first = Mention(head_label, tuple(map(tuple, head_spans)))
        second = Mention(tail_label, tuple(map(tuple, tail_spans)))
        return Edge(head, tail, label, status, symmetric, [Evidence(self.source, sentence, first, second, *rest)])
