"""BERT+FC (Mallart et al. 2022): `[CLS] sentence [SEP] entity 1 [SEP] entity 2 [SEP]`, then two dense layers."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import AutoConfig, AutoModel

from relatum.models.encoder.pretrained import load_encoder
from relatum.models.encoder.vocabulary import Subwords, Vocabulary
from relatum.models.published.detector import Classifier
from relatum.models.published.features import Batch, Example, Features
from relatum.models.published.layers import present
from relatum.models.published.pairs import Pair
from relatum.models.published.training import Output, Recipe
from relatum.text.words import WORD

SPARE_POSITIONS = 2  # RoBERTa's positions start at 2


class BertClassifier(Classifier):
    def __init__(self, features: Features, relations: int, encoder: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.features, self.encoder, self.vocabulary = features, encoder, vocabulary
        encoder.set_input_embeddings(None)  # it is given vectors, and its pooler is not used
        encoder.pooler = None
        encoder_rate = min(8e-4 / encoder.config.num_hidden_layers, 4e-4)  # a deeper encoder needs smaller steps
        own_rates = {"classifier.encoder": encoder_rate, "classifier": 2e-3}
        self.recipe = Recipe(epochs=5, batch_size=32, rate=3e-3, fewest_steps=40, own_rates=own_rates)
        size = encoder.config.hidden_size
        # A type's token starts as the mean of its name's subwords.
        names = [vocabulary.subwords(name.lower()) for name in [*features.entity_types, "?"]]
        self.type_tokens = nn.Parameter(
            torch.tensor(np.array([vocabulary.vectors(np.array(n)).mean(0) for n in names]))
        )
        self.output = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, relations))

    @classmethod
    def pretrained(cls, features: Features, relations: int, name: str, layers: int | None) -> "BertClassifier":
        return cls(features, relations, *load_encoder(name, layers))

    @classmethod
    def untrained(cls, features: Features, relations: int, folder: Path) -> "BertClassifier":
        """The shape that `save_extras` described, ready to take its weights."""
        config = AutoConfig.from_pretrained(folder)
        config.vocab_size = (config.pad_token_id or 0) + 1  # the real table is the vocabulary's
        return cls(features, relations, AutoModel.from_config(config), Vocabulary.load(folder))

    def save_extras(self, folder: Path) -> None:
        self.encoder.config.save_pretrained(folder)
        self.vocabulary.save(folder)

    def encode(self, pair: Pair) -> Example:
        """Subword ids, where -1 - n stands for the token of type n."""
        words = [self._subwords(form) for form in pair.parse.forms]
        room = self.encoder.config.max_position_embeddings - SPARE_POSITIONS
        names = [[*chain(*(words[n] for n in own))][: room // 8] for own in (pair.head, pair.tail)]
        for position in pair.head + pair.tail:
            words[position] = ()
        words[pair.head[0]] += (-1 - self.features.type_number(pair.head_type),)
        words[pair.tail[0]] += (-1 - self.features.type_number(pair.tail_type),)
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        ending = [*closing, *names[0], *closing, *names[1], *closing]
        sentence = around_entities(np.array([*chain(*words)]), room - len(opening) - len(ending))
        ids = np.array([*opening, *sentence, *ending])
        return {"subword": ids, "subword_count": np.array(len(ids))}

    def _subwords(self, form: str) -> Subwords:
        return tuple(chain(*map(self.vocabulary.subwords, WORD.findall(form))))

    def forward(self, batch: Batch) -> Output:
        ids = batch["subword"][:, : int(batch["subword_count"].max())]
        words = torch.from_numpy(self.vocabulary.vectors(ids.clamp(min=0).numpy()))
        inputs = torch.where(ids[..., None] < 0, self.type_tokens[(-1 - ids).clamp(min=0)], words)
        states = self.encoder(inputs_embeds=inputs, attention_mask=present(batch["subword_count"], ids))
        return Output(self.output(states.last_hidden_state[:, 0]).float().log_softmax(-1))


def around_entities(ids: np.ndarray, room: int) -> np.ndarray:
    """Where a sentence has more subwords than the encoder has positions, those nearest to the two entities."""
    distances = np.abs(np.arange(len(ids))[:, None] - np.flatnonzero(ids < 0)).min(1)
    return ids[np.sort(np.argsort(distances, kind="stable")[:room])]
