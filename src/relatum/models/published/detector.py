"""The learner of Mallart et al. 2022: a detector on the dependency path, then a classifier. BASE is the simplest."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from relatum.models.published.features import POS_TAGS, Batch, Example, Features
from relatum.models.published.layers import dropout, present
from relatum.models.published.pairs import NONE, Pair
from relatum.models.published.relations import PairNetwork
from relatum.models.published.training import Output, Recipe
from relatum.models.published.trees import shortest_path

UNITS = 64


class Detector(nn.Module):
    """The logit that a pair has any relation."""

    def __init__(self, features: Features) -> None:
        super().__init__()
        self.features = features
        self.pos = nn.Embedding(len(POS_TAGS), 25)
        self.dependency = nn.Embedding(len(features.dependencies), 25)
        self.lstm = nn.LSTM(features.vectors.size + 50, UNITS, batch_first=True)
        self.types = nn.Linear(2 * features.type_count, UNITS)
        self.output = nn.Linear(1, 1)
        nn.init.ones_(self.output.weight)  # a random weight near zero would stall all that is below it

    def encode(self, pair: Pair) -> Example:
        path = shortest_path(pair.parse.heads, pair.head, pair.tail)
        types = [self.features.type_number(pair.head_type), self.features.type_number(pair.tail_type)]
        return {"path": np.array(path), "path_length": np.array(len(path)), "types": np.array(types)}

    def forward(self, batch: Batch) -> Tensor:
        word, pos, dependency = (batch[name].gather(1, batch["path"]) for name in ("word", "pos", "dependency"))
        inputs = torch.cat([self.features.embed(word), self.pos(pos), self.dependency(dependency)], -1)
        states, _ = self.lstm(dropout(inputs, 0.3, self.training))
        path = states[torch.arange(len(states)), batch["path_length"] - 1]
        types = self.types(nn.functional.one_hot(batch["types"], self.features.type_count).flatten(1).float())
        return self.output((path * types).sum(1, keepdim=True)).float()


class Classifier(nn.Module, ABC):
    """Gives the log probability of each relation, for a pair that has one."""

    recipe: Recipe

    @abstractmethod
    def encode(self, pair: Pair) -> Example:
        """What it needs besides the features of each word."""

    def save_extras(self, folder: Path) -> None:
        """Write what loading needs besides the weights."""


class MeanVector(Classifier):
    """BASE: one dense layer on the sentence's mean word vector. It does not see which entities are meant."""

    recipe = Recipe(epochs=10, batch_size=32, rate=3e-3, fewest_steps=100, own_rates={"classifier": 2e-2})

    def __init__(self, features: Features, relations: int) -> None:
        super().__init__()
        self.features = features
        self.output = nn.Linear(features.vectors.size, relations)

    def encode(self, pair: Pair) -> Example:
        return {}

    def forward(self, batch: Batch) -> Output:
        shares = present(batch["length"], batch["word"]) / batch["length"][:, None]
        mean = (shares[:, None] @ self.features.embed(batch["word"]))[:, 0]
        return Output(self.output(mean).float().log_softmax(-1))


class Cascade(PairNetwork):
    """Both parts under one loss: the detector learns from every pair, the classifier from those with a relation."""

    def __init__(self, features: Features, classifier: Classifier, classes: int) -> None:
        super().__init__()
        self.features, self.classes, self.recipe = features, classes, classifier.recipe
        self.detector, self.classifier = Detector(features), classifier

    def encode(self, pair: Pair) -> Example:
        return self.features.words(pair.parse) | self.detector.encode(pair) | self.classifier.encode(pair)

    def forward(self, batch: Batch) -> Output:
        # The loss ignores the classifier for a pair known to have no relation, so training skips that work.
        needed = ~batch["excluded"][:, 1:].all(1) if self.training else torch.ones_like(batch["length"]).bool()
        return self._classify(batch, self.detector(batch), needed)

    def enough_to_decide(self, batch: Batch) -> Output:
        logit = self.detector(batch)
        return self._classify(batch, logit, logit[:, 0] > 0)

    def _classify(self, batch: Batch, logit: Tensor, needed: Tensor) -> Output:
        relations = torch.full((len(logit), self.classes - 1), 1 / (self.classes - 1)).log()
        penalty = 0.0
        if needed.any():
            relations[needed], penalty = self.classifier({name: values[needed] for name, values in batch.items()})
        return Output(torch.cat([logsigmoid(-logit), logsigmoid(logit) + relations], 1), penalty)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        return through_detector(probabilities)

    def save_extras(self, folder: Path) -> None:
        self.classifier.save_extras(folder)


def through_detector(probabilities: np.ndarray) -> np.ndarray:
    """The likeliest relation for the pairs that the detector lets through, and "none" for the others."""
    return np.where(probabilities[:, NONE] < 0.5, probabilities[:, 1:].argmax(1) + 1, NONE)
