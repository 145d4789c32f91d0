"""Running the exported networks over a group of passages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relatum.errors import InputError
from relatum.models.encoder.runtime import open_graph, same_shape_batches
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.passages.cutting import Mention, Passage, mention_arrays, padded
from relatum.models.recent import Recent

GRAPHS = ("spans", "pairs")
BATCH_PAIRS = 640
MOST_ENTITIES = 400  # in one passage: memory grows with their square


@dataclass(frozen=True)
class PairScores:
    links: np.ndarray  # probabilities by [head, tail, link]
    statuses: np.ndarray  # logits by [head, tail, link, status]


class Runner:
    """Both graphs at one precision. Threads may share it."""

    def __init__(self, graphs: dict[str, bytes], vocabulary: Vocabulary, device: str | None) -> None:
        self.spans, self.pairs = (open_graph(graphs[name], device) for name in GRAPHS)
        self.vocabulary = vocabulary
        self.recent: Recent | None = None

    def read(self, passages: Sequence[Passage]) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Each passage's word states and span logits."""
        keys = [(p.encoded.ids.tobytes(), p.encoded.first.tobytes(), p.shapes.tobytes()) for p in passages]
        known = {key: found for key in keys if self.recent and (found := self.recent.get(key))}
        unread = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in known}
        for key, found in zip(unread, self._encode(list(unread.values())), strict=True):
            known[key] = found
            if self.recent:
                self.recent.keep(key, found)
        return [known[key][0] for key in keys], [known[key][1] for key in keys]

    def _encode(self, passages: Sequence[Passage]) -> list[tuple[np.ndarray, np.ndarray]]:
        results = {}
        for batch in same_shape_batches([passage.encoded.ids.shape for passage in passages]):
            chosen = [passages[number] for number in batch]
            inputs = {
                "vectors": self.vocabulary.vectors(np.stack([passage.encoded.ids for passage in chosen])),
                "first": padded([passage.encoded.first for passage in chosen]),
                "last": padded([passage.encoded.last for passage in chosen]),
                "shapes": padded([passage.shapes for passage in chosen]),
            }
            for number, words, spans in zip(batch, *self.spans.run(None, inputs), strict=True):
                count = len(passages[number].words)
                results[number] = words[:count], spans[:count]
        return [results[number] for number in range(len(passages))]

    def score_pairs(self, passages: Sequence[tuple[np.ndarray, Sequence[Mention]]]) -> list[PairScores]:
        """For each passage's word states and its mentions, which are in text order: the scores of every pair."""
        results: dict[int, PairScores] = {}
        # The work grows with the pairs as well as the words, and so does the memory that a batch takes.
        shapes = [(len(words) + len(mentions) ** 2, len(mentions)) for words, mentions in passages]
        for batch in same_shape_batches(shapes, BATCH_PAIRS):
            chosen = [_pair_inputs(*passages[number]) for number in batch]
            inputs = {name: np.array([each[name] for each in chosen]) for name in chosen[0]}
            links, statuses = self.pairs.run(None, inputs)
            results.update(zip(batch, map(PairScores, 1 / (1 + np.exp(-links.clip(-30))), statuses), strict=True))
        return [results[number] for number in range(len(passages))]


def _pair_inputs(words: np.ndarray, mentions: Sequence[Mention]) -> dict[str, np.ndarray]:
    if len(mentions) > MOST_ENTITIES:
        raise InputError(
            f"A passage of {len(words)} words has {len(mentions)} entities, and the limit is {MOST_ENTITIES}. "
            "Check the input for entities that repeat or overlap by mistake."
        )
    return {"words": words, **mention_arrays(mentions, len(words))}
