"""The similarities between answered pairs and the pool, kept so that a new answer adds one row and no more."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from relatum.models.quick.ridge import similarity, squared_lengths

Key = TypeVar("Key", bound=Hashable)
GROWTH = 1.3


class Shelf(Generic[Key]):
    """Blocks of features in one array. The places of blocks that have left are used again."""

    def __init__(self) -> None:
        self.features, self.lengths = np.zeros((0, 0), np.float32), np.zeros(0, np.float32)
        self.used = 0
        self._places: dict[Key, np.ndarray] = {}
        self._free: list[int] = []

    def hold(self, keys: Sequence[Key], features: Callable[[Key], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Hold just these blocks. Return the places of all their rows, and of those that are new."""
        for key in self._places.keys() - set(keys):
            self._free += self._places.pop(key).tolist()
        self._free.sort(reverse=True)
        arrived = {key: features(key) for key in keys if key not in self._places}
        for key, block in arrived.items():
            self._places[key] = np.array([self._free.pop() if self._free else self._extend() for _ in block], int)
        if arrived:
            self.features = grown(self.features, self.used, max(block.shape[1] for block in arrived.values()), 1)
            self.lengths = grown(self.lengths[:, None], self.used, 1, 1)[:, 0]
        for key, block in arrived.items():
            self.features[self._places[key]] = rows = block.astype(np.float32)
            self.lengths[self._places[key]] = squared_lengths(rows)
        nowhere = np.zeros(0, int)
        everywhere, new = (np.concatenate([nowhere, *(self._places[key] for key in part)]) for part in (keys, arrived))
        return everywhere, new

    def similarity_to(self, features: np.ndarray) -> np.ndarray:
        return similarity(features, self.features[: self.used], self.lengths[: self.used])

    def _extend(self) -> int:
        self.used += 1
        return self.used - 1


class Similarities(Generic[Key]):
    """After `update`, every position follows the order in which the examples and the candidates were given."""

    def __init__(self) -> None:
        self.examples: Shelf[Key] = Shelf()
        self.candidates: Shelf[Key] = Shelf()
        self._gram = self._cross = np.zeros((0, 0), np.float32)
        self._example_places = self._candidate_places = np.zeros(0, int)

    def update(self, examples: Sequence[Key], candidates: Sequence[Key], features: Callable[[Key], np.ndarray]) -> None:
        had_examples = self.examples.used
        self._candidate_places, new_candidates = self.candidates.hold(candidates, features)
        self._cross = grown(self._cross, had_examples, self.candidates.used)
        for places in np.array_split(new_candidates, len(new_candidates) // 2048 + 1):
            if had_examples and len(places):
                self._cross[:had_examples, places] = self.examples.similarity_to(self.candidates.features[places]).T
        self._example_places, new = self.examples.hold(examples, features)
        rows, columns = self.examples.used, self.candidates.used
        self._gram, self._cross = grown(self._gram, rows, rows), grown(self._cross, rows, columns)
        if len(new):
            self._gram[new, :rows] = among = self.examples.similarity_to(self.examples.features[new])
            self._gram[:rows, new] = among.T
            if columns:
                self._cross[new, :columns] = self.candidates.similarity_to(self.examples.features[new])

    def gram(self) -> np.ndarray:
        return self._gram[self._example_places].take(self._example_places, 1)

    def example_features(self) -> np.ndarray:
        return self.examples.features[self._example_places]

    def candidate_features(self, positions: np.ndarray) -> np.ndarray:
        return self.candidates.features[self._candidate_places[positions]]

    def cross(self, positions: np.ndarray) -> np.ndarray:
        """[example, candidate], for some candidates."""
        return self._cross[: self.examples.used, self._candidate_places[positions]][self._example_places]

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """[candidate, output], from the examples' weights."""
        taught = np.flatnonzero(weights.any(0))
        placed = np.zeros((len(taught), self.examples.used), np.float32)
        placed[:, self._example_places] = weights[:, taught].T
        scores = np.zeros((weights.shape[1], self.candidates.used), np.float32)
        scores[taught] = placed @ self._cross[: self.examples.used, : self.candidates.used]
        return scores.T[self._candidate_places]


def grown(array: np.ndarray, rows: int, columns: int, spare_columns: float = GROWTH) -> np.ndarray:
    """The array if it is large enough, or else a copy with room to spare."""
    height, width = array.shape
    if rows <= height and columns <= width:
        return array
    shape = int(rows * GROWTH) if rows > height else height, int(columns * spare_columns) if columns > width else width
    larger = np.zeros(shape, array.dtype)
    larger[:height, :width] = array
    return larger
