"""What a node shows once all its mentions are known."""

from collections import Counter

from relatum.graphs.corrections import Corrections
from relatum.graphs.merging import naming_of
from relatum.graphs.model import Node
from relatum.graphs.names import Kind
from relatum.schema import label_key


def node_id(number: int) -> str:
    return f"n{number:016x}"


class Describer:
    def __init__(self, corrections: Corrections, labels: dict[str, str]) -> None:
        """`labels` gives each entity type's key its first spelling."""
        self.labels = labels
        self.shown = {node_id(number): name for number, name in corrections.shown.items()}
        self.confirmed = set(map(node_id, corrections.confirmed))

    def complete(self, node: Node, type_key: str, spellings: Counter[str] | None, is_doubtful: bool) -> None:
        """The node comes with the name and label of its first mention. `spellings` is needed if it has others."""
        node.label = self.labels.get(type_key) or self.labels[label_key(node.label)]
        node.possible_namesake = is_doubtful and node.id not in self.confirmed
        chosen = self.shown.get(node.id)
        if spellings or chosen:
            ranked = [spelling for spelling, _ in spellings.most_common()] if spellings else [node.name]
            node.name = chosen or min(ranked, key=lambda spelling: _flaws(node.label, spelling))
            node.aliases = tuple([spelling for spelling in ranked if spelling != node.name])


def _flaws(label: str, spelling: str) -> tuple:
    """The fullest spelling is best: no short form, title or headline capitals if there is a choice."""
    name = naming_of(label, spelling).name
    is_miscased = spelling.isupper() or (spelling[:1].islower() and name.kind is not Kind.TERM)
    return name.is_short, -name.key.count(" "), bool(name.title), is_miscased
