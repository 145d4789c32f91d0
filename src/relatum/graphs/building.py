"""One pass over a stream of documents, which keeps their evidence and drops their text."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

from relatum.document import Document, Entity, Relation, Span
from relatum.graphs.corrections import Corrections
from relatum.graphs.evidence import Evidence, Source, quote, source_of
from relatum.graphs.merging import Identity, identify
from relatum.graphs.model import Edge, Graph, Node
from relatum.graphs.names import Kind, kind_of, parse_name, tidy
from relatum.graphs.namesakes import Namesakes
from relatum.graphs.reprints import Articles, wording
from relatum.schema import label_key
from relatum.text.sentences import split_sentences

IsChecked = Callable[[Document, Relation], bool]
_label_key = lru_cache(maxsize=1 << 10)(label_key)


def build_graph(
    documents: Iterable[Document],
    corrections: Path | None = None,
    checked: IsChecked | None = None,
    min_score: float = 0,
) -> Graph:
    """Merge the documents' mentions into nodes and their relations into edges.

    `checked` says whether a person confirmed a relation. Those, and relations with no score, pass any `min_score`.
    """
    builder = _Builder(Corrections(corrections), checked, min_score)
    for number, document in enumerate(documents, 1):
        if document.entities:
            builder.add(document, document.entities, number)
    return builder.finish()


class _Builder:
    def __init__(self, corrections: Corrections, checked: IsChecked | None, min_score: float) -> None:
        self.corrections, self.checked, self.min_score = corrections, checked, min_score
        self.nodes: dict[Identity, Node] = {}
        self.spellings: dict[Node, Counter[str]] = {}  # only for the nodes that have several
        self.entity_labels: dict[str, str] = {}  # each as it was first spelled
        self.relation_labels: dict[str, str] = {}
        self.edges: dict[tuple[Node, str, Node, str], Edge] = {}
        self.articles = Articles()
        self.namesakes = Namesakes()

    def add(self, document: Document, entities: list[Entity], number: int) -> None:
        name = document.id or f"#{number}"
        sentences = split_sentences(document.text) if document.relations else []
        article = self.articles.add([document.text[start:end] for start, end in sentences] or [document.text])
        # Scoped by article, a reprint's lone surnames are the original's.
        scope = f"{article:x}"
        identities = self.corrections.apply(name, entities, identify(document, scope))
        nodes = list(map(self._node, identities, entities))
        named = [node for node, identity in zip(nodes, identities, strict=True) if identity.scope != scope]
        self.namesakes.add_document(article, named, [node for node in named if kind_of(node.label) is Kind.PERSON])
        if document.relations:
            self._add_relations(document, sentences, source_of(document, name, article), nodes)

    def _node(self, identity: Identity, entity: Entity) -> Node:
        label = self.entity_labels.setdefault(_label_key(entity.label), entity.label)
        node = self.nodes.get(identity)
        spelling = node.name if node and node.name == entity.text else tidy(entity.text)
        if node is None:
            node = self.nodes[identity] = Node(_node_id(identity), spelling, label)
        elif node in self.spellings:
            self.spellings[node][spelling] += 1
        elif spelling != node.name:
            self.spellings[node] = Counter({node.name: node.mentions, spelling: 1})
        node.mentions += 1
        return node

    def _add_relations(self, document: Document, sentences: list[Span], source: Source, nodes: list[Node]) -> None:
        entities = document.entities or []
        quoted: dict[str, str] = {}  # one copy of a sentence for all its relations
        for relation in document.relations or []:
            is_checked = self.checked is not None and self.checked(document, relation)
            if relation.score is not None and relation.score < self.min_score and not is_checked:
                continue
            head, tail = relation.head, relation.tail
            label = self.relation_labels.setdefault(_label_key(relation.label), relation.label)
            edge = self.edges.get((nodes[head], label, nodes[tail], relation.status))
            if edge is None:
                mirror = self.edges.get((nodes[tail], label, nodes[head], relation.status))
                if mirror is not None and (relation.symmetric or mirror.symmetric):
                    edge, head, tail = mirror, tail, head
                else:
                    edge = Edge(nodes[head], nodes[tail], label, relation.status)
                    self.edges[edge.source, label, edge.target, edge.status] = edge
            edge.symmetric |= relation.symmetric
            evidence = quote(document, sentences, source, entities[head], entities[tail])
            evidence.sentence = quoted.setdefault(evidence.sentence, evidence.sentence)
            evidence.score, evidence.checked = relation.score, is_checked
            edge.evidence.append(evidence)

    def finish(self) -> Graph:
        self.corrections.warn_of_unused()
        for node in self.namesakes.doubtful():
            node.possible_namesake = True
        for identity in self.corrections.confirmed & self.nodes.keys():
            self.nodes[identity].possible_namesake = False
        for identity, node in self.nodes.items():
            node.label = self.entity_labels.get(identity.label, node.label)
            if node in self.spellings or identity in self.corrections.shown:
                _choose_name(node, self.spellings.get(node), self.corrections.shown.get(identity))
        for edge in self.edges.values():
            if len(edge.evidence) > 1:
                edge.evidence = _without_repeats(edge.evidence)
        return Graph(list(self.nodes.values()), list(self.edges.values()))


def _node_id(identity: Identity) -> str:
    return "n" + blake2b("\0".join(identity).encode(), digest_size=8).hexdigest()


def _choose_name(node: Node, counts: Counter[str] | None, chosen: str | None) -> None:
    """The commonest spelling among the fullest: no short form, title or headline capitals if there is a choice."""
    spellings = [spelling for spelling, _ in counts.most_common()] if counts else [node.name]
    kind = kind_of(node.label)

    def flaws(spelling: str) -> tuple:
        name = parse_name(kind, spelling)
        is_miscased = spelling.isupper() or (spelling[:1].islower() and kind is not Kind.TERM)
        return name.is_short, -name.key.count(" "), bool(name.title), is_miscased

    node.name = chosen or min(spellings, key=flaws)
    node.aliases = tuple(spelling for spelling in spellings if spelling != node.name)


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
