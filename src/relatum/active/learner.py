"""The slow half of the loop: learning from the answers, and planning the next questions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from relatum.active.choice import Fitted
from relatum.active.entries import Entry, Preparer, Tagger, link_scores
from relatum.active.ledger import Closed
from relatum.active.lessons import Examples, Lesson, Lessons, fit_tagger
from relatum.active.plan import Plan
from relatum.active.questions import Answer
from relatum.active.ranking import ENOUGH_EXAMPLES, PairRanker, PoolPairs, entity_counts, sentence_worth, with_starter
from relatum.active.similarities import Similarities
from relatum.document import Document
from relatum.models.base import Model
from relatum.models.quick.model import QuickModel
from relatum.models.quick.pairs import NOISE
from relatum.models.quick.ridge import Ridge, solve

RETAGGED = 32  # sentences at each refit, while the tagger has learnt much since they were last read
KNOWN_AFTER_MENTIONS, KNOWN_AFTER_SENTENCES = 20, 30  # an entity type is known after either
LATER_SENTENCE_SHARE = 0.2  # once every entity type is known, so that the tagger goes on learning


class Learner:
    """Not safe for several threads: the loop guards it."""

    def __init__(self, preparer: Preparer, labelled: Sequence[Document], rng: np.random.Generator) -> None:
        self.preparer, self.links, self.rng = preparer, preparer.links, rng
        self.lessons = Lessons(preparer, labelled)
        self.similarities: Similarities[Any] = Similarities()
        self.tagger = Tagger()
        self._tagger_lessons: list[Lesson] = []
        self._known: dict[str, Document] = {}

    def fit(self, answers: list[Answer], pool: dict[str, Entry], closed: Closed) -> Fitted:
        """Learn from the answers. The pool's entries are brought up to date in place."""
        lessons = self.lessons.update(answers, pool, self.tagger)
        tagger_lessons = [lesson for lesson in lessons if lesson.words]
        if has_changed := tagger_lessons != self._tagger_lessons:
            self.tagger, self._tagger_lessons = fit_tagger(tagger_lessons), tagger_lessons
        known = {lesson.entry.sentence.key: lesson.known for lesson in lessons[len(self.lessons.imported) :]}
        for key, entry in pool.items():
            if known.get(key) is not self._known.get(key):
                pool[key] = self.preparer.prepare(entry.sentence, self.tagger, known.get(key), entry)
        self._known = known
        self._retag(pool, closed, lessons, has_changed)

        examples = Examples.of(lessons, self.links.outputs)
        self.similarities.update(examples.sources, [entry for entry in pool.values() if len(entry.ends)], _features)
        gram = self.similarities.gram()
        weights = solve(gram, examples.targets, NOISE)
        head = Ridge(self.similarities.example_features(), weights) if weights.any() else None
        quick = QuickModel(self.preparer.reader, head, self.tagger.head)
        return Fitted(quick, self.tagger, self.preparer.starter, lessons, examples, gram)

    def plan(
        self, fitted: Fitted, entries: list[Entry], closed: Closed, strategy: str, whole: bool, other: Model | None
    ) -> Plan:
        """Rank the entries that `fit` was just given: by the quick learner's scores, or by the `other` model's."""
        pairs = PoolPairs(entries)
        head, outputs = fitted.quick.pairs, self.links.outputs
        scores = self.similarities.scores(head.weights) if head else np.zeros((pairs.starts[-1], outputs), np.float32)
        scores = with_starter(fitted, scores, pairs.column("starter_scores", self.links.count))
        if other:
            documents, ends = [entry.document for entry in entries], [entry.ends for entry in entries]
            scores[:, : self.links.count] = link_scores(other, self.links, documents, ends)

        # What is kept for audits, was tagged long ago or has unsound entities is asked only when nothing else is left.
        is_audited = np.array([entry.is_for_audits for entry in entries], bool)
        is_last = is_audited | np.array([self._is_stale(entry) for entry in entries], bool)
        is_last = is_last[pairs.owners] | pairs.is_unsound
        is_open, ranker = pairs.still_open(closed), PairRanker(fitted, pairs, self.similarities, scores)
        first, last = (np.flatnonzero(is_open & (is_last == side)) for side in (False, True))
        pair_order = np.r_[ranker.order("random" if whole else strategy, first, self.rng), self.rng.permutation(last)]

        # An entry is worth as much as its best question. Audits need a random sample, so theirs is drawn by lot.
        promise = np.maximum(ranker.doubt, ranker.promise.max(1, initial=0))
        if len(first):
            promise[last] = self.rng.choice(promise[first], len(last))
        is_unasked = np.array([(e.sentence.key,) not in closed.get(e.sentence.key, ()) for e in entries], bool)
        to_correct = is_unasked & np.array([whole or self._is_tagged(entry) for entry in entries], bool)
        share = 1.0 if whole or self._has_unknown_types(fitted.lessons) else LATER_SENTENCE_SHARE
        worth = sentence_worth(entries, self._wanted_entities(fitted.lessons), self.tagger.sentences)
        luck = self.rng.random(len(entries))
        keeping = to_correct * np.where(is_audited, luck, expit(worth)) * share
        np.maximum.at(keeping, pairs.owners[is_open], promise[is_open] + 1e-9)
        if not to_correct.any():
            return Plan(self.links, pairs, scores, pair_order, [], 0, keeping, is_open)
        order = np.lexsort((luck if strategy == "random" else -worth - luck / 1000, is_audited))
        return Plan(
            self.links, pairs, scores, pair_order, order[to_correct[order]].tolist(), share, keeping, is_unasked
        )

    def _retag(self, pool: dict[str, Entry], closed: Closed, lessons: list[Lesson], has_changed: bool) -> None:
        """Find the entities of some sentences anew: the likeliest to hold a wanted type, and the longest unread."""
        if not self.tagger.head:
            return
        entries = [
            entry
            for key, entry in pool.items()
            if key not in closed and (self._is_stale(entry) or has_changed and self._is_tagged(entry))
        ]
        wanted = self._wanted_entities(lessons)
        likeliest = np.argsort(-sentence_worth(entries, wanted, -1))[: RETAGGED // 4 if len(wanted) else 0]
        oldest = np.lexsort((self.rng.random(len(entries)), np.array([entry.tagged_after for entry in entries])))
        for number in list(dict.fromkeys([*likeliest, *oldest]))[:RETAGGED]:
            sentence = entries[number].sentence
            pool[sentence.key] = self.preparer.renew(sentence, self.tagger, None)

    def _is_tagged(self, entry: Entry) -> bool:
        return entry.sentence.entities is None and bool(self.preparer.learnt)

    def _is_stale(self, entry: Entry) -> bool:
        return self._is_tagged(entry) and 2 * entry.tagged_after < self.tagger.sentences

    def _learnt_counts(self, lessons: list[Lesson]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.isin(self.links.schema.entity_names, self.preparer.learnt), *entity_counts(lessons, self.links)

    def _wanted_entities(self, lessons: list[Lesson]) -> np.ndarray:
        is_learnt, mentions, _ = self._learnt_counts(lessons)
        return np.flatnonzero(is_learnt & (mentions < ENOUGH_EXAMPLES))

    def _has_unknown_types(self, lessons: list[Lesson]) -> bool:
        is_learnt, mentions, sentences = self._learnt_counts(lessons)
        is_known = (mentions >= KNOWN_AFTER_MENTIONS) | (sentences >= KNOWN_AFTER_SENTENCES)
        return bool((is_learnt & ~is_known).any())


def _features(source: Entry | tuple[Lesson, int]) -> np.ndarray:
    return source.features if isinstance(source, Entry) else source[0].entry.features[source[1], None]
