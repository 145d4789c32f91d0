"""Finding people who may be two people with one name."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from relatum.graphs.model import Node

Cast = Collection[Node | int]  # the nodes that one document names, and its article, which its reprints share
SMALL = 32


class Namesakes:
    def __init__(self) -> None:
        self._casts: dict[Node, list[Cast]] = defaultdict(list)

    def add_document(self, article: int, nodes: Iterable[Node], people: list[Node]) -> None:
        if not people:
            return
        distinct: Cast = frozenset([article, *nodes])
        cast = tuple(distinct) if len(distinct) <= SMALL else distinct  # a tuple is a third of the size
        for person in set(people):
            self._casts[person].append(cast)

    def doubtful(self) -> list[Node]:
        """The people whose documents fall into groups that have no other name in common."""
        return [person for person, casts in self._casts.items() if len(casts) > 1 and not _linked(person, casts)]


def _linked(person: Node, casts: list[Cast]) -> bool:
    """Union-find over the documents. The largest is only searched, so one huge document costs little."""
    largest, *others = sorted(casts, key=len, reverse=True)
    parents = list(range(len(casts)))
    groups = len(casts)
    first_seen: dict[Node | int, int] = {}

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    for number, cast in enumerate(others, 1):
        for node in cast:
            other = number if node is person else 0 if node in largest else first_seen.setdefault(node, number)
            if other != number and root(other) != root(number):
                parents[root(number)] = root(other)
                groups -= 1
                if groups == 1:
                    return True
    return False
