"""Which part of a graph the user asks for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from relatum.errors import InputError
from relatum.graphs.edges import joined
from relatum.graphs.merging import naming_of
from relatum.graphs.model import Edge, Graph, Node
from relatum.graphs.names import fold, unaccented
from relatum.progress import log
from relatum.schema import loose_key


@dataclass(frozen=True)
class Selection:
    """A statement must meet every condition that is given, and any one of its names or relations."""

    around: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    since: str | None = None  # an ISO day
    min_score: float = 0

    @cached_property
    def relation_keys(self) -> set[str]:
        return set(map(loose_key, self.relations))

    @property
    def keeps_lone_nodes(self) -> bool:
        return not (self.around or self.relations or self.since)

    def may_keep(self, statement: Edge) -> bool:
        """What can be told before the names are merged. A checked or unscored statement passes any lowest score."""
        item = statement.evidence[0]
        if item.score is not None and item.score < self.min_score and not item.checked:
            return False
        if self.since and (day := item.source.day) and day < self.since:
            return False
        return not self.relations or loose_key(statement.label) in self.relation_keys

    def check_relations(self, known: dict[str, str]) -> None:
        """`known` has the label of each key."""
        for relation in self.relations:
            if loose_key(relation) not in known:
                fix = f"Choose among: {', '.join(sorted(known.values()))}." if known else "They have none."
                raise InputError(f"These documents have no relation {relation!r}. {fix}")

    def centres(self, nodes: list[Node], candidates: Callable[[str], Iterable[str]]) -> set[Node]:
        """The nodes with a spelling that would merge with a name in `around`. `candidates` are for a misspelled one."""
        centres: set[Node] = set()
        for name in self.around:
            found = [node for node in nodes if naming_of(node.label, name).name.key in search_keys(node)]
            if not found:
                raise InputError(f"These documents do not name {name!r}. {_advice(name, candidates(name))}")
            centres.update(found)
        return centres

    def graph(self, nodes: list[Node], statements: list[Edge], centres: set[Node]) -> Graph:
        """The graph of statements that passed `may_keep`."""
        if self.around:
            statements = [edge for edge in statements if edge.source in centres or edge.target in centres]
        if self.since:
            dated = [edge for edge in statements if edge.evidence[0].source.day]
            if undated := len(statements) - len(dated):
                log.warning(f"Relations left out, since their documents have no date like 2026-03-02: {undated:,}.")
            statements = dated
        edges = joined(statements)
        if self.keeps_lone_nodes:
            return Graph(nodes, edges)
        kept = centres.union([edge.source for edge in edges], [edge.target for edge in edges])
        return Graph([node for node in nodes if node in kept], edges)


EVERYTHING = Selection()


def search_keys(node: Node) -> list[str]:
    return [naming_of(node.label, spelling).name.key for spelling in (node.name, *node.aliases)]


def _advice(name: str, names: Iterable[str]) -> str:
    from rapidfuzz import fuzz, process

    close = process.extract(name, names, scorer=fuzz.WRatio, processor=_plain, limit=5, score_cutoff=75)
    spellings = ", ".join(dict.fromkeys(repr(spelling) for spelling, _, _ in close))
    return f"The closest names are {spellings}." if close else "Check its spelling."


def _plain(name: str) -> str:
    return unaccented(fold(name))
