"""Precision and recall from a sample drawn with unequal chances, and when to stop answering."""

from collections.abc import Sequence

import numpy as np

from relatum.active.questions import Draw
from relatum.active.reports import Interval

FEWEST_CASES, WIDEST_INTERVAL = 5, 0.7  # beyond these, there are too few audits to tell
RESAMPLES = 4000
PAPER_ROUND, PAPER_ROUNDS, PAPER_CHANGE = 20, 60, 0.001


def audit_weights(draws: Sequence[Draw]) -> np.ndarray:
    """How much of the pool each audit stands for, in the order drawn.

    Des Raj's estimator: a draw stands for those left when it was made, and for itself in each later one.
    """
    return np.array([(1 / d.chance + len(draws) - 1 - number) / d.population for number, d in enumerate(draws)])


def proportion(
    hits: np.ndarray, cases: np.ndarray, weights: np.ndarray, sentences: np.ndarray, unseen: float
) -> Interval | None:
    """The weighted share of hits among cases, or `None` if the audits are too few to tell.

    The interval comes from a Bayesian bootstrap over the audits' `sentences`, numbered from 0, since the pairs
    of one sentence tend to fail together. Each bound allows for one more case against it, of weight `unseen`,
    which makes it the Clopper-Pearson interval for equal weights and one audit a sentence.
    """
    if np.count_nonzero(cases) < FEWEST_CASES:
        return None
    rng = np.random.default_rng(0)
    resampled = rng.exponential(size=(RESAMPLES, sentences.max() + 1))[:, sentences] * weights
    found, total, extra = resampled @ hits, resampled @ cases, rng.exponential(unseen, RESAMPLES)
    low, high = np.quantile(found / (total + extra), 0.025), np.quantile((found + extra) / (total + extra), 0.975)
    value = weights @ hits / (weights @ cases)
    return Interval(float(value), float(low), float(high)) if high - low <= WIDEST_INTERVAL else None


def paper_rule(f1_by_round: Sequence[float]) -> bool:
    """Mallart et al. stop once a round of 20 answers moves F1 by less than 0.001, or after 60 rounds.

    The first value is the F1 before any round.
    """
    has_settled = len(f1_by_round) > 1 and abs(f1_by_round[-1] - f1_by_round[-2]) < PAPER_CHANGE
    return has_settled or len(f1_by_round) > PAPER_ROUNDS
