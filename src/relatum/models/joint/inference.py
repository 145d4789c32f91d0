"""Running the exported networks over a group of passages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relatum.errors import InputError
from relatum.models.encoder.runtime import open_graph, same_shape_batches
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.passages.cutting import Mention, Passage, mention_arrays, padded

GRAPHS = ("spans", "pairs")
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

    def read(self, passages: Sequence[Passage]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each passage's word states and span logits."""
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

    def score_pairs(self, words: np.ndarray, mentions: Sequence[Mention]) -> PairScores:
        """Score every pair of one passage's mentions, which are in text order."""
        if len(mentions) > MOST_ENTITIES:
            raise InputError(
                f"A passage of {len(words)} words has {len(mentions)} entities, and the limit is {MOST_ENTITIES}. "
                "Check the input for entities that repeat or overlap by mistake."
            )
        inputs = {"words": words, **mention_arrays(mentions, len(words))}
        links, statuses = self.pairs.run(None, {name: array[None] for name, array in inputs.items()})
        return PairScores(1 / (1 + np.exp(-links[0].clip(-30))), statuses[0])
