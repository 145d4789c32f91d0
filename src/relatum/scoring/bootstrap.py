"""How much an F1 owes to the choice of test documents, found by drawing them again with replacement."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from relatum.scoring.scores import Score

RESAMPLES = 1000
PERCENTILES = (2.5, 97.5)


@dataclass(frozen=True)
class Difference:
    """One system's F1 minus another's, on the same documents."""

    other_f1: float
    difference: float
    interval: tuple[float, float]
    p_value: float  # two-sided


def f1_interval(score: Score, documents: int, seed: int = 0) -> tuple[float, float]:
    """The 95% percentile interval."""
    return _interval(_resampled_f1(score, documents, seed))


def paired_difference(score: Score, other: Score, documents: int, seed: int = 0) -> Difference:
    """Both systems are scored on each draw, so that what makes a document hard cancels out."""
    gaps = _resampled_f1(score, documents, seed) - _resampled_f1(other, documents, seed)
    rarer_sign = min(int((gaps <= 0).sum()), int((gaps >= 0).sum()))
    p_value = min(1.0, 2 * (rarer_sign + 1) / (RESAMPLES + 1))
    return Difference(other.f1, score.f1 - other.f1, _interval(gaps), p_value)


def _interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, PERCENTILES)
    return float(low), float(high)


def _resampled_f1(score: Score, documents: int, seed: int) -> np.ndarray:
    """F1 on each draw. Equal seeds and numbers of documents give equal draws."""
    if not score.marks:
        return np.zeros(RESAMPLES)
    numbers, labels, *counts = zip(*score.marks, strict=True)
    kinds = np.unique(labels, return_inverse=True)[1] if score.is_macro else np.zeros(len(labels), int)
    width = kinds.max() + 1
    rows = np.concatenate([kinds + column * width for column in range(3)])
    table = coo_array((np.array(counts, float).ravel(), (rows, np.tile(numbers, 3))), (3 * width, documents)).tocsr()
    random = np.random.default_rng(seed)
    draws = (np.bincount(random.integers(documents, size=documents), minlength=documents) for _ in range(RESAMPLES))
    correct, predicted, gold = np.stack([table @ draw for draw in draws], axis=1).reshape(3, width, RESAMPLES)
    f1 = 2 * correct / np.maximum(predicted + gold, 1)
    return f1.sum(axis=0) / np.maximum((gold > 0).sum(axis=0), 1)
