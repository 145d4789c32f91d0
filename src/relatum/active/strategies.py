"""Which questions to ask next. Each strategy is a pure function that gives positions, the best first.

`scores` has a row for each candidate: its estimated probability of no relation, then of each relation.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from relatum.errors import InputError
from relatum.models.quick.pairs import NOISE

SHORTLIST = 400
NONE_HANDICAP = 0.15  # the best F1 is had by giving a relation a little before it is the likeliest answer
DOUBT_WIDTH = 0.1


def at_random(total: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(total)[:count]


def least_likely(scores: np.ndarray, count: int) -> np.ndarray:
    """The candidates whose predicted class has the lowest probability."""
    return _lowest(scores.max(1), count)


def mixture(scores: np.ndarray, count: int) -> np.ndarray:
    """The least confident candidate of each predicted class, then the most confident of all (Mallart et al. 2022)."""
    order = np.argsort(scores.max(1), kind="stable")
    _, firsts = np.unique(scores.argmax(1)[order], return_index=True)
    return np.r_[order[np.sort(firsts)], np.delete(order, firsts)[::-1]][:count]


def margin(scores: np.ndarray, count: int) -> np.ndarray:
    """The candidates whose two likeliest classes are nearest to a tie."""
    return _lowest(_margins(scores), count)


def cluster_based(features: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The candidate nearest to the centre of each of `count` clusters, the largest cluster first."""
    from sklearn.cluster import KMeans

    _, distinct = np.unique(features.sum(1), return_index=True)
    clusters = KMeans(min(count, len(distinct)), max_iter=10, random_state=int(rng.integers(2**31)))
    central = clusters.fit_transform(features[distinct]).argmin(0)
    return distinct[central[np.argsort(-np.bincount(clusters.labels_), kind="stable")]]


def representative(among: np.ndarray, to_answered: np.ndarray, count: int) -> np.ndarray:
    """The candidates that resemble the pool more than what was answered, or chosen just before.

    `among` holds the candidates' similarities to each other, and `to_answered` [answer, candidate] the others.
    """
    typical, covered, chosen = among.mean(0), to_answered.sum(0), list[int]()
    for answered in range(len(to_answered), len(to_answered) + min(count, len(among))):
        gain = typical - covered / max(answered, 1)
        gain[chosen] = -np.inf
        chosen.append(int(gain.argmax()))
        covered = covered + among[chosen[-1]]
    return np.array(chosen, int)


def doubts(scores: np.ndarray) -> np.ndarray:
    """1 for a candidate on the boundary between two answers, falling to 0 away from it."""
    return np.exp(
        -_margins(scores - NONE_HANDICAP * (np.arange(scores.shape[1]) == 0).astype(scores.dtype)) / DOUBT_WIDTH
    )


def most_telling(doubt: np.ndarray, covariance: np.ndarray, count: int) -> np.ndarray:
    """The doubtful candidates whose answers would settle the most about the other doubtful ones. Our default.

    A doubtful pair unlike any other teaches little. `covariance` is what the learner has yet to learn about
    the candidates; an answer shrinks it whatever it says, which keeps a batch from repeating itself.
    """
    chosen: list[int] = []
    for _ in range(min(count, len(doubt))):
        variance = covariance.diagonal() + NOISE
        gain = doubt * (doubt @ covariance**2) / variance
        gain[chosen] = -np.inf
        chosen.append(best := int(gain.argmax()))
        covariance = covariance - np.outer(covariance[best], covariance[best] / variance[best])
    return np.array(chosen, int)


def with_sought(
    usual: np.ndarray, sought: list[np.ndarray], shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Give some turns to the likeliest candidates of relations that lack examples.

    Together they get the largest of their shares, and divide it in proportion.
    """
    if not sought:
        return usual
    queues = [candidates.tolist() for candidates in (usual, *sought)]
    chosen: list[int] = []
    for turn in rng.choice(len(queues), len(usual), p=np.r_[1 - shares.max(), shares.max() * shares / shares.sum()]):
        chosen.append(next(n for n in queues[turn] + queues[0] if n not in chosen))
    return np.array(chosen, int)


@dataclass(frozen=True)
class Candidates:
    """What a strategy may look at. The costly parts are computed only for the positions that it asks for."""

    scores: np.ndarray
    doubt: np.ndarray
    features: Callable[[np.ndarray], np.ndarray]
    among: Callable[[np.ndarray], np.ndarray]
    to_answered: Callable[[np.ndarray], np.ndarray]
    covariance: Callable[[np.ndarray], np.ndarray]
    rng: np.random.Generator


def _default(candidates: Candidates, count: int) -> np.ndarray:
    shortlist = _lowest(-candidates.doubt, SHORTLIST)
    return shortlist[most_telling(candidates.doubt[shortlist], candidates.covariance(shortlist), count)]


def _cluster_based(candidates: Candidates, count: int) -> np.ndarray:
    sample = at_random(len(candidates.scores), SHORTLIST, candidates.rng)
    return sample[cluster_based(candidates.features(sample), count, candidates.rng)]


def _representative(candidates: Candidates, count: int) -> np.ndarray:
    sample = at_random(len(candidates.scores), SHORTLIST, candidates.rng)
    return sample[representative(candidates.among(sample), candidates.to_answered(sample), count)]


STRATEGIES: dict[str, Callable[[Candidates, int], np.ndarray]] = {
    "default": _default,
    "random": lambda candidates, count: at_random(len(candidates.scores), count, candidates.rng),
    "least-likely": lambda candidates, count: least_likely(candidates.scores, count),
    "mixture": lambda candidates, count: mixture(candidates.scores, count),
    "margin": lambda candidates, count: margin(candidates.scores, count),
    "cluster-based": _cluster_based,
    "representative": _representative,
}


def strategy_name(typed: str) -> str:
    name = "-".join(typed.lower().replace("_", " ").split())
    if name not in STRATEGIES:
        raise InputError(f"There is no strategy {typed!r}. Choose one of: {', '.join(STRATEGIES)}.")
    return name


def _margins(scores: np.ndarray) -> np.ndarray:
    ranked = np.sort(scores, 1)
    return ranked[:, -1] - ranked[:, -2]


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(values, kind="stable")[:count]
