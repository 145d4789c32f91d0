"""Kernel ridge regression. With far fewer answers than features, it is solved exactly in one step."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky

MOST_EXAMPLES = 4000  # solving takes the cube of this, and predicting is proportional to it


@dataclass(frozen=True)
class Targets:
    """For each example and output, the wanted value, and whether anybody judged it."""

    values: np.ndarray
    known: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Targets":
        return Targets(self.values[rows], self.known[rows])

    @staticmethod
    def join(parts: list["Targets"], outputs: int) -> "Targets":
        nothing = np.zeros((0, outputs), bool)
        return Targets(
            np.concatenate([nothing, *(part.values for part in parts)]),
            np.concatenate([nothing, *(part.known for part in parts)]),
        )


class Ridge:
    """The examples, and each one's weight for each output."""

    def __init__(self, examples: np.ndarray, weights: np.ndarray) -> None:
        self.examples, self.weights = examples.astype(np.float32, copy=False), weights
        self._lengths = squared_lengths(self.examples)

    @classmethod
    def fit(cls, examples: np.ndarray, targets: Targets, noise: float) -> "Ridge":
        examples = examples.astype(np.float32)
        return cls(examples, solve(similarity(examples, examples), targets, noise))

    def score(self, features: np.ndarray) -> np.ndarray:
        return similarity(features.astype(np.float32), self.examples, self._lengths) @ self.weights


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", vectors, vectors)


def similarity(rows: np.ndarray, columns: np.ndarray, column_lengths: np.ndarray | None = None) -> np.ndarray:
    """The Gaussian kernel: 1 for equal features, falling towards 0 with their distance."""
    result = (2 * rows) @ columns.T
    result -= squared_lengths(rows)[:, None]
    result -= squared_lengths(columns) if column_lengths is None else column_lengths
    return np.exp(result, out=result)


def factorise(gram: np.ndarray, noise: float) -> np.ndarray:
    noisy = gram.copy()
    noisy.flat[:: len(gram) + 1] += noise
    return cholesky(noisy.T, lower=True, overwrite_a=True, check_finite=False)


def solve(gram: np.ndarray, targets: Targets, noise: float) -> np.ndarray:
    """The weights. Each output learns only from the examples in which it was judged."""
    weights = np.zeros(targets.values.shape, np.float32)
    alike = defaultdict(list)  # outputs that were judged in the same examples share one system of equations
    for output in np.flatnonzero((targets.values & targets.known).any(0)):
        alike[targets.known[:, output].tobytes()].append(output)
    for outputs in alike.values():
        rows = np.flatnonzero(targets.known[:, outputs[0]])
        factor = factorise(gram if len(rows) == len(gram) else gram[rows][:, rows], noise)
        cells = np.ix_(rows, outputs)
        weights[cells] = cho_solve((factor, True), targets.values[cells].astype(np.float32), check_finite=False)
    return weights


def thin_out(values: np.ndarray, lots: np.ndarray, room: int = MOST_EXAMPLES) -> np.ndarray:
    """The positions of at most `room` examples. Common classes lose the most; within one, the highest lots go."""
    classes = np.where(values.any(1), values.argmax(1), values.shape[1])
    return np.sort(np.argsort(lots * np.sqrt(np.bincount(classes)[classes]), kind="stable")[:room])
