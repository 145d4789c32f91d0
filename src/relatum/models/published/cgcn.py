"""C-GCN (Zhang et al. 2018): a BiLSTM, then graph convolutions over the pruned dependency tree."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from relatum.models.published.detector import Classifier
from relatum.models.published.features import POS_TAGS, Batch, Example, Features
from relatum.models.published.layers import BiLSTM, dropout, max_pool
from relatum.models.published.pairs import Pair
from relatum.models.published.training import Output, Recipe
from relatum.models.published.trees import ROOT, pruned_tree

UNITS = 200
POOLING_PENALTY = 0.003


class CGCN(Classifier):
    recipe = Recipe(epochs=10, batch_size=32, rate=3e-3, fewest_steps=100)

    def __init__(self, features: Features, relations: int) -> None:
        super().__init__()
        self.features = features
        self.pos = nn.Embedding(len(POS_TAGS), 30)
        self.role = nn.Embedding(1 + 2 * features.type_count, 30)
        self.lstm = BiLSTM(features.vectors.size + 60, UNITS)
        self.convolutions = nn.ModuleList([nn.Linear(2 * UNITS, UNITS), nn.Linear(UNITS, UNITS)])
        self.output = nn.Sequential(
            nn.Linear(3 * UNITS, UNITS), nn.ReLU(), nn.Linear(UNITS, UNITS), nn.ReLU(), nn.Linear(UNITS, relations)
        )

    def encode(self, pair: Pair) -> Example:
        heads = np.array(pair.parse.heads)
        kept, in_head, in_tail = np.zeros((3, len(heads)), bool)
        kept[pruned_tree(pair.parse.heads, pair.head, pair.tail)] = in_head[pair.head] = in_tail[pair.tail] = True
        roles = np.zeros(len(heads), np.int64)
        roles[pair.head] = 1 + 2 * self.features.type_number(pair.head_type)
        roles[pair.tail] = 2 + 2 * self.features.type_number(pair.tail_type)
        return {
            "role": roles,
            "kept": kept,
            "parent": np.where(kept & (heads != ROOT) & kept[heads], heads + 1, 0),  # 0 is no edge, as padding is
            "in_head": in_head,
            "in_tail": in_tail,
        }

    def forward(self, batch: Batch) -> Output:
        inputs = torch.cat([self.features.embed(batch["word"]), self.pos(batch["pos"]), self.role(batch["role"])], -1)
        states = torch.cat(self.lstm(dropout(inputs, 0.5, self.training), batch["length"]), -1)
        neighbours = mean_of_neighbours(batch["parent"])
        for convolution in self.convolutions:
            states = (neighbours @ convolution(dropout(states, 0.5, self.training))).relu()
        pooled = [max_pool(states, batch[part]) for part in ("kept", "in_head", "in_tail")]
        penalty = POOLING_PENALTY * pooled[0].float().square().sum(1).mean()
        return Output(self.output(torch.cat(pooled, -1)).float().log_softmax(-1), penalty)


def mean_of_neighbours(parents: Tensor) -> Tensor:
    """The matrix that averages each word with its head and its dependents. Parents count from 1."""
    edges = one_hot(parents, parents.shape[1] + 1)[..., 1:]
    adjacent = edges + edges.mT + torch.eye(parents.shape[1])
    return adjacent / adjacent.sum(-1, keepdim=True)
