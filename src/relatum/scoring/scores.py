"""What every metric returns: counts by document and type, and the figures that follow from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple


class Mark(NamedTuple):
    """What one entity or relation adds to the counts."""

    document: int
    label: str
    correct: float
    predicted: int
    gold: int


@dataclass(frozen=True)
class Counts:
    correct: float = 0
    predicted: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


@dataclass(frozen=True)
class Score:
    """Precision, recall and F1 of entities or of relations: micro averages, unless the metric says macro."""

    marks: list[Mark] = field(repr=False)
    is_macro: bool = False

    @cached_property
    def micro(self) -> Counts:
        return _total(self.marks)

    @cached_property
    def types(self) -> dict[str, Counts]:
        by_label = defaultdict(list)
        for mark in self.marks:
            by_label[mark.label].append(mark)
        return {label: _total(by_label[label]) for label in sorted(by_label)}

    @property
    def precision(self) -> float:
        return self._macro("precision") if self.is_macro else self.micro.precision

    @property
    def recall(self) -> float:
        return self._macro("recall") if self.is_macro else self.micro.recall

    @property
    def f1(self) -> float:
        return self.macro_f1 if self.is_macro else self.micro.f1

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the types that the gold data has."""
        return self._macro("f1")

    def _macro(self, figure: str) -> float:
        return fmean([getattr(counts, figure) for counts in self.types.values() if counts.gold] or [0])

    def __repr__(self) -> str:
        return f"Score(precision={self.precision:.4f}, recall={self.recall:.4f}, f1={self.f1:.4f})"


@dataclass(frozen=True)
class Scores:
    entities: Score
    relations: Score
    documents: int  # scored; marks number them from 0
    skipped: int  # gold documents that nobody judged

    @cached_property
    def overall(self) -> Score:
        """Entities and relations pooled."""
        return Score(self.entities.marks + self.relations.marks)


def compare(document: int, gold: Collection[tuple], predicted: Collection[tuple]) -> list[Mark]:
    """The marks for two sets of items, each a tuple that begins with its label."""
    found = [Mark(document, item[0], item in gold, 1, 0) for item in predicted]
    return found + [Mark(document, item[0], 0, 0, 1) for item in gold]


def _total(marks: Iterable[Mark]) -> Counts:
    _, _, *columns = zip(Mark(0, "", 0, 0, 0), *marks, strict=True)
    return Counts(*map(sum, columns))
