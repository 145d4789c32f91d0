"""ARE (Fabregat et al. 2019): a BiLSTM with attention that reads the sentence once for each pair."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import one_hot

from relatum.models.published.bilou import PLACES, places
from relatum.models.published.deepner import WordInput
from relatum.models.published.features import HEAD_POSITIONS, Batch, Example, Features
from relatum.models.published.layers import BiLSTM, dropout, present
from relatum.models.published.pairs import Pair
from relatum.models.published.relations import PairNetwork
from relatum.models.published.training import Output, Recipe

UNITS = 100


class ARE(PairNetwork):
    recipe = Recipe(epochs=16, batch_size=64, rate=4e-3, fewest_steps=100)
    by_blanks = True

    def __init__(self, features: Features, classes: int, dependencies: bool, attention: bool) -> None:
        super().__init__()
        self.features, self.dependencies = features, dependencies
        self.words = WordInput(features)
        self.role = nn.Embedding(1 + 2 * len(PLACES) * features.type_count, 25)
        syntax = HEAD_POSITIONS + len(features.dependencies) if dependencies else 0
        self.lstm = BiLSTM(self.words.size + 25 + syntax, UNITS)
        self.attention = nn.Linear(UNITS, 1, bias=False) if attention else None
        self.output = nn.Linear(UNITS, classes)

    def encode(self, pair: Pair) -> Example:
        """Each word of the pair has a role: source or target, its entity's type, and its BILOU tag."""
        roles = np.zeros(len(pair.parse.tokens), np.int64)
        sides = [(0, pair.head, pair.head_type), (1, pair.tail, pair.tail_type)]
        for side, words, kind in sorted(sides, key=lambda side: -len(side[1])):  # a nested entity stays visible
            first = 1 + len(PLACES) * (2 * self.features.type_number(kind) + side)
            roles[words] = [first + PLACES.index(place) for place in places(len(words))]
        return self.features.words(pair.parse) | {"role": roles}

    def forward(self, batch: Batch) -> Output:
        lengths = batch["length"]
        inputs = [dropout(self.words(batch), 0.3, self.training), self.role(batch["role"])]
        if self.dependencies:
            inputs += [
                one_hot(batch["head"], HEAD_POSITIONS),
                one_hot(batch["dependency"], len(self.features.dependencies)),
            ]
        forwards, backwards = self.lstm(torch.cat(inputs, -1), lengths)
        if self.attention:
            states = dropout(forwards + backwards, 0.3, self.training)
            weights = (
                self.attention(states.tanh()).masked_fill(~present(lengths, states)[..., None], -torch.inf).softmax(1)
            )
            summary = (weights * states).sum(1).tanh()
        else:
            summary = forwards[torch.arange(len(lengths)), lengths - 1] + backwards[:, 0]
        return Output(self.output(dropout(summary, 0.5, self.training)).float().log_softmax(-1))

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities.argmax(1)
