"""The graph: a node for each thing named, and an edge for each fact, with all its evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from relatum.document import ASSERTED
from relatum.graphs.evidence import Evidence
from relatum.schema import Schema

if TYPE_CHECKING:
    import networkx as nx


@dataclass(slots=True, eq=False)
class Node:
    id: str  # the same from one run to the next
    name: str
    label: str
    aliases: tuple[str, ...] = ()  # its other spellings, commonest first
    mentions: int = 0
    possible_namesake: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "label": self.label,
            "aliases": list(self.aliases),
            "mentions": self.mentions,
            "possible_namesake": self.possible_namesake,
        }


@dataclass(slots=True, eq=False)
class Edge:
    source: Node
    target: Node
    label: str
    status: str = ASSERTED
    symmetric: bool = False
    evidence: list[Evidence] = field(default_factory=list, repr=False)

    @property
    def score(self) -> float | None:
        """The best score of its evidence."""
        if len(self.evidence) == 1:  # as most edges have
            return self.evidence[0].score
        return max([item.score for item in self.evidence if item.score is not None], default=None)

    @property
    def articles(self) -> int:
        """How many articles state it. Reprints count once."""
        return 1 if len(self.evidence) == 1 else len({item.source.article for item in self.evidence})

    @property
    def checked(self) -> bool:
        return self.evidence[0].checked if len(self.evidence) == 1 else any(item.checked for item in self.evidence)

    @property
    def wording(self) -> str:
        """The label with any status, for exports whose readers would not look for a status elsewhere."""
        return self.label if self.status == ASSERTED else f"{self.label} ({self.status})"

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source.id,
            "target": self.target.id,
            "label": self.label,
            "status": self.status,
            "symmetric": self.symmetric,
            "score": self.score,
            "articles": self.articles,
            "checked": self.checked,
            "evidence": [item.to_json() for item in self.evidence],
        }


@dataclass(repr=False)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    schema: Schema = Schema()  # for the names that the page gives to types

    def __repr__(self) -> str:
        return f"<Graph of {len(self.nodes):,} nodes and {len(self.edges):,} edges>"

    def rows(self) -> Iterator[dict[str, Any]]:
        """One flat row for each piece of evidence, as `pandas.DataFrame` takes them."""
        for edge in self.edges:
            articles = edge.articles
            for item in edge.evidence:
                yield {
                    "source": edge.source.name,
                    "relation": edge.label,
                    "target": edge.target.name,
                    "status": edge.status,
                    "score": item.score,
                    "sentence": item.sentence,
                    "document": item.source.id,
                    "date": item.source.date,
                    "page": item.page,
                    "checked": item.checked,
                    "articles": articles,
                    "reprints": ", ".join([source.id for source in item.reprints or []]),
                    "source_label": edge.source.label,
                    "target_label": edge.target.label,
                    "source_id": edge.source.id,
                    "target_id": edge.target.id,
                    "source_start": item.head.spans[0][0] + item.head_shift,
                    "source_end": item.head.spans[-1][1] + item.head_shift,
                    "target_start": item.tail.spans[0][0] + item.tail_shift,
                    "target_end": item.tail.spans[-1][1] + item.tail_shift,
                }

    def to_networkx(self) -> "nx.MultiDiGraph":
        """Nodes are keyed by id, and nodes and edges have the attributes of the JSON export."""
        import networkx as nx

        graph = nx.MultiDiGraph()
        for node in map(Node.to_json, self.nodes):
            graph.add_node(node.pop("id"), **node)
        for edge in map(Edge.to_json, self.edges):
            graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
        return graph
