"""The answers and imported labels as training examples, prepared once for each sentence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relatum.active.answers import by_sentence
from relatum.active.entries import Entry, Preparer, Tagger
from relatum.active.known import in_context, to_document
from relatum.active.questions import Answer, Sentence
from relatum.active.repeats import lot
from relatum.document import Document, JudgedStretch
from relatum.models.quick import tagger
from relatum.models.quick.fitting import excerpts_of, fit_head
from relatum.models.quick.ridge import Targets, thin_out
from relatum.progress import log

FOLDS = 6  # the first is held out from the joint model
MOST_IMPORTED = 1500  # passages; the joint model learns from all


@dataclass(frozen=True, eq=False)
class Lesson:
    """What one sentence teaches. `targets` has a row for each of the entry's pairs that was judged."""

    entry: Entry
    known: Document  # what the answers say
    document: Document  # the same, with the entry's other entities
    fold: int
    rows: np.ndarray
    targets: Targets
    lots: np.ndarray  # who gives way when there are too many examples: never a pair that was asked for itself
    words: list[tuple[np.ndarray, Targets]]  # for the tagger: each passage's features and targets


@dataclass(frozen=True)
class Examples:
    """The judged pairs that the quick learner is fitted on, oldest first."""

    sources: list[tuple[Lesson, int]]  # with the row in the lesson's entry
    targets: Targets

    @classmethod
    def of(cls, lessons: Sequence[Lesson], outputs: int) -> "Examples":
        targets = Targets.join([lesson.targets for lesson in lessons], outputs)
        kept = thin_out(targets.values, np.concatenate([[], *(lesson.lots for lesson in lessons)]))
        sources = [(lesson, row) for lesson in lessons for row in lesson.rows.tolist()]
        return cls([sources[number] for number in kept.tolist()], targets[kept])

    @cached_property
    def folds(self) -> np.ndarray:
        return np.array([lesson.fold for lesson, _ in self.sources], int)

    def column(self, name: str) -> np.ndarray:
        """One of the entries' arrays, such as `allowed`, for these pairs."""
        return np.array([getattr(lesson.entry, name)[row] for lesson, row in self.sources])


class Lessons:
    """Keeps each lesson for as long as its sentence's answers stay the same."""

    def __init__(self, preparer: Preparer, labelled: Sequence[Document]) -> None:
        self.preparer, self.labelled = preparer, labelled
        self._kept: dict[tuple[str, ...], Lesson] = {}

    def update(self, answers: Iterable[Answer], pool: dict[str, Entry], tagging: Tagger) -> list[Lesson]:
        """The lessons of the imported documents, then those of these standing answers."""
        kept = {}
        for key, group in by_sentence(answers).items():
            ids = tuple(answer.id for answer in group)
            if not (lesson := self._kept.get(ids)):
                sentence, known = group[0].question.sentence, to_document(group, self.preparer.schema)
                entry = self.preparer.prepare(sentence, tagging, known, pool.get(key))
                lesson = self.lesson(entry, known, fold_of(sentence.text))
            kept[ids] = lesson
        self._kept = kept
        return [*self.imported, *kept.values()]

    @cached_property
    def imported(self) -> list[Lesson]:
        encoder = self.preparer.reader.encoder
        parts = [
            (excerpt.document, fold, f"{document.id}/{number}")
            for document in self.labelled
            for fold in [fold_of(document.text)]
            for number, excerpt in enumerate(excerpts_of([document], encoder))
        ]
        if len(parts) > MOST_IMPORTED:
            log.info(
                "The quick learner reads %d of %d imported passages. The joint model uses all.",
                MOST_IMPORTED,
                len(parts),
            )
            counts = Counter(relation.label for part, *_ in parts for relation in part.relations or [])

            def turn(part: Document) -> float:
                return lot(part.text, "import") * min(
                    (counts[r.label] for r in part.relations or []), default=len(parts)
                )

            parts = sorted(parts, key=lambda part: turn(part[0]))[:MOST_IMPORTED]
        return [
            self.lesson(
                self.preparer.prepare(Sentence(key, part.text, tuple(part.entities or ())), Tagger(), part), part, fold
            )
            for part, fold, key in parts
        ]

    def lesson(self, entry: Entry, known: Document, fold: int) -> Lesson:
        preparer, document = self.preparer, in_context(known, entry.entities)
        targets = preparer.links.targets(document, entry.ends)
        rows = np.flatnonzero(targets.known.any(1))
        is_whole = any(isinstance(judged, JudgedStretch) for judged in document.judgements())
        lots = np.random.default_rng(int(lot(document.text, "thin") * 2**32)).random(len(rows)) * is_whole
        words = [
            (preparer.word_features(entry.sentence, excerpt), word_targets)
            for excerpt in (excerpts_of([document], preparer.reader.encoder) if is_whole and preparer.learnt else ())
            if (word_targets := tagger.word_targets(excerpt, preparer.schema.entity_names, preparer.learnt)).known.any()
        ]
        return Lesson(entry, known, document, fold, rows, targets[rows], lots, words)


def fold_of(text: str) -> int:
    return int(lot(text, "fold") * FOLDS)


def fit_tagger(lessons: Sequence[Lesson]) -> Tagger:
    words = [passage for lesson in lessons for passage in lesson.words]
    return Tagger(
        fit_head([targets for _, targets in words], lambda number: words[number][0], tagger.NOISE, 0), len(words)
    )
