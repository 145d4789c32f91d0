"""Training and running a network that classifies pairs of entities, whichever paper it is from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import nn

from relatum.document import Document, Relation
from relatum.errors import ModelError
from relatum.models.published.features import Batch, Example
from relatum.models.published.pairs import NONE, Classes, Pair, PairKey, parse_pairs
from relatum.models.published.parsing import Parser
from relatum.models.published.training import Output, Recipe, probabilities, train
from relatum.progress import log
from relatum.scoring.scores import Counts

PAIRS_AT_ONCE = 20_000


class PairNetwork(nn.Module, ABC):
    """Gives the log probability of each class, "none" first."""

    recipe: Recipe
    by_blanks = False  # whether it reads words split at blanks, rather than the parser's tokens

    @abstractmethod
    def encode(self, pair: Pair) -> Example: ...

    @abstractmethod
    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """The class of each pair."""

    def enough_to_decide(self, batch: Batch) -> Output:
        """As `forward`, but it may leave the relations of a pair that `decide` will reject as equally likely."""
        return self.forward(batch)

    def save_extras(self, folder: Path) -> None:
        """Write what loading needs besides the weights."""


@dataclass
class RelationFinder:
    network: PairNetwork
    classes: Classes
    parser: Parser

    def fit(self, documents: Sequence[Document], dev: Sequence[Document], recipe: Recipe, seed: int) -> None:
        examples, held_out = self._examples(documents), self._examples(dev)
        negative = np.array([not example["excluded"][NONE] for example in examples.values()], bool)
        if negative.all():
            raise ModelError(
                "No labelled relation joins two entities of one sentence, and this system reads one sentence at a "
                "time. Label some that do, or use the default system."
            )
        listed = [(number, r.head, r.tail) for number, d in enumerate(documents) for r in d.relations or []]
        if unread := sum(key not in examples for key in listed):
            log.warning(
                "%d of %d relations are left out of training: they reach across sentences, join an entity to "
                "itself, or do not fit the schema.",
                unread,
                len(listed),
            )
        validate = (lambda: self._f1(list(held_out.values()))) if held_out else None
        train(self.network, list(examples.values()), recipe, seed, negative, validate)

    def probabilities(
        self, documents: Sequence[Document], keys: Sequence[PairKey], to_decide: bool = False
    ) -> np.ndarray:
        """Each pair's probability for each class. What the schema forbids, or no passage holds, goes to "none"."""
        table = np.zeros((len(keys), len(self.classes)), np.float32)
        run = self.network.enough_to_decide if to_decide else self.network
        for start in range(0, len(keys), PAIRS_AT_ONCE):
            some = keys[start : start + PAIRS_AT_ONCE]
            pairs = parse_pairs(documents, some, self.parser, self.network.by_blanks)
            outputs = probabilities(run, [self.network.encode(pair) for pair in pairs.values()])
            by_key = dict(zip(pairs, outputs, strict=True))
            for row, key in enumerate(some, start):
                if pair := pairs.get(key):
                    table[row] = by_key[key] * ~self.classes.ruled_out(pair.head_type, pair.tail_type)
        table[:, NONE] = 1 - table[:, 1:].sum(1)
        return table.clip(0, 1)

    def find(self, documents: Sequence[Document]) -> list[list[Relation]]:
        """The relations between each document's entities."""
        keys = [(number, *pair) for number, d in enumerate(documents) for pair in self.classes.possible(d)]
        table = self.probabilities(documents, keys, to_decide=True)
        found: list[list[tuple[int, int, int, float]]] = [[] for _ in documents]
        for (number, head, tail), choice, row in zip(keys, self.network.decide(table), table, strict=True):
            if choice != NONE:
                found[number].append((head, tail, choice, round(float(row[choice]), 3)))
        return [self.classes.relations(own) for own in found]

    def _examples(self, documents: Sequence[Document]) -> dict[PairKey, Example]:
        targets = {
            (number, head, tail): excluded
            for number, document in enumerate(documents)
            for (head, tail), excluded in self.classes.excluded(document).items()
        }
        pairs = parse_pairs(documents, targets, self.parser, self.network.by_blanks)
        return {key: self.network.encode(pair) | {"excluded": targets[key]} for key, pair in pairs.items()}

    def _f1(self, examples: list[Example]) -> float:
        choices = self.network.decide(np.array(probabilities(self.network.enough_to_decide, examples)))
        excluded = np.array([example["excluded"] for example in examples])
        correct = excluded[:, NONE] & ~excluded[np.arange(len(choices)), choices]
        return float(Counts(correct.sum(), (choices != NONE).sum(), excluded[:, NONE].sum()).f1)
