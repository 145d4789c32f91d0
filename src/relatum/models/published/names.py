"""Entities from the spaCy pipeline, for the systems that only classify pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from relatum.document import Document, Entity
from relatum.models.published.parsing import Parse, Parser
from relatum.models.published.passages import parse_pieces
from relatum.schema import Schema, label_key

_SHORT_NAMES = {"PERSON": "PER", "GPE": "LOC"}  # the English pipeline's names for the other pipelines' types


@dataclass
class NameFinder:
    types: dict[str, str]  # from the pipeline's types to the schema's; names of other types are dropped

    def find(self, parses: Sequence[Parse]) -> list[list[Entity]]:
        return [[replace(n, label=self.types[n.label]) for n in p.names if n.label in self.types] for p in parses]


def match_types(documents: Sequence[Document], schema: Schema, parser: Parser) -> dict[str, str]:
    """Each of the pipeline's types stands for the schema's type of the same name, or else the one it meets most."""
    meetings: Counter[tuple[str, str]] = Counter()
    for document, pieces in zip(documents, parse_pieces(documents, parser), strict=True):
        gold = {(e.start, e.end): e.label for e in document.entities or [] if e.label in schema.entity_names}
        for offset, parse in pieces:
            for name in parse.names:
                if label := gold.get((name.start + offset, name.end + offset)):
                    meetings[name.label, label] += 1
    types = dict(pair for pair, _ in reversed(meetings.most_common()))
    own = {label_key(name): name for name in schema.entity_names}
    for label in parser.pipeline.get_pipe("ner").labels:
        if namesake := own.get(label_key(label)) or own.get(label_key(_SHORT_NAMES.get(label, label))):
            types[label] = namesake
    return types
