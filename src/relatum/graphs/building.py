"""A graph built in memory, in one pass over a stream of documents that keeps their evidence and drops their text."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from sys import intern

import numpy as np

from relatum.graphs.corrections import Corrections
from relatum.graphs.evidence import Source, document_name
from relatum.graphs.merging import Identity, Naming
from relatum.graphs.model import Edge, Graph, Node
from relatum.graphs.names import names_people
from relatum.graphs.namesakes import possible_namesakes
from relatum.graphs.nodes import Describer, node_id
from relatum.graphs.notes import Notes
from relatum.graphs.reprints import Articles
from relatum.graphs.selection import EVERYTHING, Selection
from relatum.schema import label_key, loose_key


def build_graph(
    documents: Iterable[Notes | None], corrections: Path | None = None, selection: Selection = EVERYTHING
) -> Graph:
    """Merge the documents' mentions into nodes and their relations into edges."""
    builder = _Builder(Corrections(corrections), selection)
    for number, notes in enumerate(documents, 1):
        if notes:
            builder.add(notes, number)
    nodes, statements = builder.finish()
    del builder  # its tables make room for the edges
    return selection.graph(nodes, statements, selection.centres(nodes, lambda _: [node.name for node in nodes]))


class _Labels(dict[str, str]):
    """Gives any spelling of a label the one that came first."""

    def __init__(self, key: Callable[[str], str]) -> None:
        self.key = key
        self.by_key: dict[str, str] = {}

    def __missing__(self, label: str) -> str:
        self[label] = self.by_key.setdefault(self.key(label), label)
        return self[label]


class _Builder:
    def __init__(self, corrections: Corrections, selection: Selection) -> None:
        self.corrections, self.selection = corrections, selection
        self.nodes: dict[Identity, Node] = {}
        self.spellings: dict[Node, Counter[str]] = {}  # only for the nodes that have several
        self.entity_labels, self.relation_labels = _Labels(label_key), _Labels(loose_key)
        self.statements: list[Edge] = []
        self.articles = Articles()
        self.casts = array("I"), array("Q"), array("B")  # the columns that `possible_namesakes` takes

    def add(self, notes: Notes, number: int) -> None:
        own, namings, identities = notes.source, notes.namings, notes.identities
        name, article = document_name(own.id, number), self.articles.add(set(notes.wordings))
        if article != own.article:
            identities = [identity.in_article(article) for identity in identities]
        if self.corrections.rules:
            pairs = zip(namings, identities, strict=True)
            identities = [self.corrections.apply(name, naming.spelling, identity) for naming, identity in pairs]
        nodes = list(map(self._node, identities, namings))
        self._add_cast(number, article, nodes, identities)
        source = Source(name, article, own.date, own.title, own.url)
        for relation, item in notes.statements:
            head, tail, label = nodes[relation.head], nodes[relation.tail], self.relation_labels[relation.label]
            statement = Edge(head, tail, label, intern(relation.status), relation.symmetric, [item.copy_in(source)])
            if self.selection.may_keep(statement):
                self.statements.append(statement)

    def _node(self, identity: Identity, naming: Naming) -> Node:
        label, spelling = self.entity_labels[naming.label], naming.spelling
        node = self.nodes.get(identity)
        if node is None:
            node = self.nodes[identity] = Node(node_id(identity.number()), spelling, label)
        elif node in self.spellings:
            self.spellings[node][spelling] += 1
        elif spelling != node.name:
            self.spellings[node] = Counter({node.name: node.mentions, spelling: 1})
        node.mentions += 1
        return node

    def _add_cast(self, number: int, article: int, nodes: list[Node], identities: list[Identity]) -> None:
        documents, names, is_person = self.casts
        documents.extend([number] * (len(nodes) + 1))
        names.extend([article, *map(id, nodes)])
        is_person.extend([False, *[names_people(identity.label) for identity in identities]])

    def finish(self) -> tuple[list[Node], list[Edge]]:
        self.corrections.warn_of(self.corrections.unused())
        self.selection.check_relations(self.relation_labels.by_key)
        doubtful = possible_namesakes(*map(np.asarray, self.casts))
        describer = Describer(self.corrections, self.entity_labels.by_key)
        for identity, node in self.nodes.items():
            describer.complete(node, identity.label, self.spellings.get(node), id(node) in doubtful)
        return list(self.nodes.values()), self.statements
