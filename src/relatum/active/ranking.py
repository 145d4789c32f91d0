"""Putting the pool's open questions in order, after a refit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.special import expit

from relatum.active.choice import Fitted, mixed
from relatum.active.entries import Entry
from relatum.active.ledger import Closed
from relatum.active.lessons import Lesson
from relatum.active.similarities import Similarities
from relatum.active.strategies import STRATEGIES, Candidates, doubts, with_sought
from relatum.models.quick.pairs import NOISE, Links
from relatum.models.quick.ridge import factorise, similarity

BATCH = 20  # questions that the strategy chooses; the rest follow by doubt, in case the next refit is late
ENOUGH_EXAMPLES = 10  # below this, a type's likeliest candidates are sought out
SOUGHT_SHARE, PATIENCE = 0.5, 50  # the share shrinks after so many answers without a new example
WORTH_SEEKING = 0.4  # the promise that a candidate needs, once its relation has an example
TRUSTED_SCORE = 0.7  # of an entity that a model found; with less, the answer is too often "wrong entity"
LIST_PAIRS = 66  # those of 12 names
FEWEST_TO_BLEND = 5  # examples, before the quick learner has a say in ranking a relation that the starter knows


@dataclass(frozen=True)
class PoolPairs:
    """The pairs of the pool's entries, one after the other."""

    entries: list[Entry]

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *(len(entry.ends) for entry in self.entries)])

    @cached_property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.entries)), np.diff(self.starts))

    @cached_property
    def weights(self) -> np.ndarray:
        """1 for each pair, but less in a list of names, whose hundreds of pairs would otherwise take every question."""
        return (LIST_PAIRS / np.diff(self.starts)[self.owners]).clip(max=1)

    def column(self, name: str, width: int) -> np.ndarray:
        return np.concatenate([np.zeros((0, width), bool), *(getattr(entry, name) for entry in self.entries)])

    @property
    def is_unsound(self) -> np.ndarray:
        """Which pairs rest on a doubtful entity. A new type has only low scores, so its better half is spared."""
        ends = [end for entry in self.entries for end in entry.weaker_ends]
        scores, labels = np.array([score for score, _ in ends]), np.array([label for _, label in ends])
        is_unsound = scores < TRUSTED_SCORE
        for label in set(labels[is_unsound]):
            is_unsound &= (labels != label) | (scores < np.median(scores[labels == label])) | (scores == 0)
        return is_unsound

    def still_open(self, closed: Closed) -> np.ndarray:
        """Which pairs have not been asked, alone or with their sentence."""
        is_open = np.ones(self.starts[-1], bool)
        for start, entry in zip(self.starts.tolist(), self.entries, strict=False):
            for key in closed.get(entry.sentence.key, ()):
                for row in range(len(entry.ends)) if len(key) == 1 else entry.rows.get(key, ()):
                    is_open[start + row] = False
        return is_open


def with_starter(fitted: Fitted, scores: np.ndarray, starter_scores: np.ndarray) -> np.ndarray:
    """The scores that questions are ranked and filled in by."""
    if fitted.starter:
        shares = np.array(fitted.starter.shares, np.float32) / np.float32(1 + (fitted.positives >= FEWEST_TO_BLEND))
        links = slice(fitted.quick.links.count)
        scores[:, links] = mixed(starter_scores, scores[:, links], shares)
    return scores


def with_none(scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The table that strategies take."""
    links = scores[:, : allowed.shape[1]]
    return np.c_[1 - links.sum(1), np.where(allowed, links, np.float32(-1))]


class PairRanker:
    def __init__(self, fitted: Fitted, pairs: PoolPairs, similarities: Similarities, scores: np.ndarray) -> None:
        self.fitted, self.pairs, self.similarities, self.links = fitted, pairs, similarities, fitted.quick.links
        self.allowed = pairs.column("allowed", self.links.count)
        self.table = with_none(scores, self.allowed)
        self.doubt = doubts(self.table) * pairs.weights if self.links.count else np.zeros(0)

    def order(self, strategy: str, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """All the candidates, the best first."""
        candidates = rng.permutation(candidates)  # so that ties do not follow the documents' order
        if strategy == "random" or not len(candidates):
            return candidates
        view = Candidates(
            self.table[candidates],
            self.doubt[candidates],
            lambda positions: self.similarities.candidate_features(candidates[positions]),
            lambda positions: self._among(candidates[positions]),
            lambda positions: self.similarities.cross(candidates[positions]),
            lambda positions: self._covariance(candidates[positions]),
            rng,
        )
        first = STRATEGIES[strategy](view, BATCH)
        if strategy == "default":
            first = with_sought(first, *self._sought(candidates), rng)
        rest = np.delete(candidates, first)
        return np.r_[candidates[first], rest[np.argsort(-self.doubt[rest])]]

    @cached_property
    def promise(self) -> np.ndarray:
        """[pair, relation that lacks examples]: how likely the pair is to be one.

        The schema's words give a first guess, which the answers correct wherever they come near.
        """
        examples, wanted, links = self.fitted.examples, self._wanted, self.links
        if not (len(wanted) and len(self.allowed)):
            return np.zeros((len(self.allowed), len(wanted)))
        likeness = self.pairs.column("likeness", len(links.names))[:, wanted]
        centre, spread = likeness.mean(0), likeness.std(0) + 1e-6

        def guess(likeness: np.ndarray) -> np.ndarray:
            return 0.5 * expit(1.5 * ((likeness - centre) / spread - 2.5))

        promise = guess(likeness) + links.by_relation(self.table[:, 1:])[:, wanted]
        if examples.sources:
            tried = guess(examples.column("likeness")[:, wanted]) * links.by_relation(examples.targets.known)[:, wanted]
            promise -= self.similarities.scores(cho_solve((self._factor, True), tried, check_finite=False))
        return np.where(links.by_relation(self.allowed)[:, wanted], promise, -np.inf)

    @cached_property
    def _wanted(self) -> np.ndarray:
        """The relations to seek out. A bare name is a poor guide, followed only until the first example."""
        enough = [ENOUGH_EXAMPLES if kind.description or kind.examples else 1 for kind in self.links.schema.relations]
        suggested = np.array(self.fitted.starter.shares if self.fitted.starter else 0) > 0
        return np.flatnonzero((self.fitted.positives < enough) & ~suggested)

    def _sought(self, candidates: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        targets = self.fitted.examples.targets
        found, offered = self.links.by_relation(targets.values), self.links.by_relation(targets.known)
        queues, shares = [], []
        for relation, promise in zip(self._wanted, self.promise[candidates].T, strict=True):
            hits = np.flatnonzero(found[:, relation])
            best = np.argsort(-promise)[:BATCH]
            if len(best := best[promise[best] > (WORTH_SEEKING if len(hits) else -np.inf)]):
                in_vain = offered[hits[-1] if len(hits) else 0 :, relation].sum()
                queues.append(best)
                shares.append(SOUGHT_SHARE * PATIENCE / max(in_vain, PATIENCE))
        has_nothing_else = not self.fitted.positives.any() and len(self._wanted) == len(self.links.names)
        return queues, np.array(shares) / (SOUGHT_SHARE if has_nothing_else else 1)

    @cached_property
    def _factor(self) -> np.ndarray:
        return factorise(self.fitted.gram, NOISE)

    def _among(self, positions: np.ndarray) -> np.ndarray:
        features = self.similarities.candidate_features(positions)
        return similarity(features, features)

    def _covariance(self, positions: np.ndarray) -> np.ndarray:
        explained = solve_triangular(self._factor, self.similarities.cross(positions), lower=True, check_finite=False)
        return self._among(positions) - explained.T @ explained


def entity_counts(lessons: Sequence[Lesson], links: Links) -> tuple[np.ndarray, np.ndarray]:
    """For each entity type that the tagger learns: its mentions so far, and the sentences that were read for it."""
    mentions, sentences = np.zeros((2, len(links.schema.entities)), int)
    for lesson in lessons:
        for _, targets in lesson.words:
            mentions += (targets.values[:, :-1] & ~targets.values[:, -1:]).sum(0)
            sentences += targets.known[:, :-1].any(0)
    return mentions, sentences


def sentence_worth(entries: Sequence[Entry], wanted: np.ndarray, tagged_after: int) -> np.ndarray:
    """How much correcting each sentence would teach: it is doubtful, or resembles a type that lacks examples."""
    if not entries:
        return np.zeros(0)
    is_fresh = np.array([entry.tagged_after == tagged_after for entry in entries])
    doubt = np.array([entry.doubt for entry in entries]) * is_fresh
    worth = doubt / (doubt.max() + 1e-6) + is_fresh
    if len(wanted):
        likeness = np.array([entry.entity_likeness[wanted] for entry in entries])
        worth += ((likeness - likeness.mean(0)) / (likeness.std(0) + 1e-6)).max(1) / 2
    return worth
