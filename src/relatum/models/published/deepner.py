"""DeepNER (Fabregat et al. 2019): a BILOU tagger followed by correction rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from relatum.document import Document, Entity, JudgedStretch, Span, joined_spans
from relatum.models.published.bilou import OUTSIDE, PLACES, Chunk, repair, tag_set, to_chunks, to_tags
from relatum.models.published.features import POS_TAGS, SHAPES, Batch, Features
from relatum.models.published.layers import ReluBiLSTM, dropout
from relatum.models.published.learned_rules import Attempt, Rule, apply_rules, learn_rules
from relatum.models.published.parsing import Parse, Parser
from relatum.models.published.passages import parse_pieces
from relatum.models.published.rules import correct_scope_and_type, describe
from relatum.models.published.training import Output, Recipe, probabilities, seeded, train
from relatum.scoring.items import Coverage
from relatum.text.words import words_touching

RECIPE = Recipe(epochs=30, batch_size=32, rate=5e-3, fewest_steps=100)
FOLDS = 3
FEWEST_FOR_RULES = 60  # sentences; fewer show no error often enough


class WordInput(nn.Module):
    """A word's vector, POS embedding and shape: the input of DeepNER, and part of ARE's."""

    def __init__(self, features: Features) -> None:
        super().__init__()
        self.features = features
        self.pos = nn.Embedding(len(POS_TAGS), 25)
        self.size = features.vectors.size + 25 + len(SHAPES)

    def forward(self, batch: Batch) -> Tensor:
        vectors = self.features.embed(batch["word"])
        return torch.cat([vectors, self.pos(batch["pos"]), one_hot(batch["shape"], len(SHAPES))], -1)


class DeepNER(nn.Module):
    def __init__(self, features: Features) -> None:
        super().__init__()
        self.words = WordInput(features)
        self.lstm = ReluBiLSTM(self.words.size, 150, recurrent_dropout=0.3)
        self.dense = nn.Sequential(nn.Linear(300, 100), nn.ReLU(), nn.Linear(100, len(tag_set(features.entity_types))))

    def forward(self, batch: Batch) -> Output:
        states = self.lstm(dropout(self.words(batch), 0.5, self.training), batch["length"])
        return Output(self.dense(states).float().log_softmax(-1))


@dataclass
class Tagger:
    """Finds entities with the network, the paper's two sets of rules, and the learned ones."""

    network: DeepNER
    scope_rules: bool = True
    learned_rules: list[Rule] = field(default_factory=list)

    def network_tags(self, parses: Sequence[Parse]) -> list[tuple[list[str], np.ndarray]]:
        """For each sentence, the likeliest tags and each word's probability for each type."""
        features = self.network.words.features
        names = tag_set(features.entity_types)
        outputs = probabilities(self.network, [features.words(parse) for parse in parses])
        trimmed = [output[: len(parse.tokens)] for parse, output in zip(parses, outputs, strict=True)]
        return [([names[n] for n in p.argmax(1)], p[:, 1:].reshape(len(p), -1, len(PLACES)).sum(2)) for p in trimmed]

    def correct(self, tags: list[str], parse: Parse) -> list[str]:
        words = describe(parse)
        tags = repair(correct_scope_and_type(tags, words) if self.scope_rules else tags)
        return apply_rules(self.learned_rules, tags, words)

    def find(self, parses: Sequence[Parse]) -> list[list[Entity]]:
        parses = [parse.by_blanks for parse in parses]
        types = self.network.words.features.entity_types
        return [
            [
                Entity(
                    kind,
                    ((parse.tokens[start].start, parse.tokens[stop - 1].end),),
                    round(float(by_type[start:stop, types.index(kind)].mean()), 3),
                )
                for start, stop, kind in to_chunks(self.correct(tags, parse))
            ]
            for parse, (tags, by_type) in zip(parses, self.network_tags(parses), strict=True)
        ]


@dataclass(frozen=True)
class Tagged:
    """A training sentence. An untagged word may still have any tag that `excluded` leaves open."""

    parse: Parse
    tags: list[str]
    excluded: np.ndarray

    @property
    def shows_outside(self) -> bool:
        return bool(self.excluded[~self.excluded[:, 0]].any())

    @property
    def is_complete(self) -> bool:
        return bool(((~self.excluded).sum(1) == 1).all())


def tagged_sentences(documents: Sequence[Document], parser: Parser, types: list[str]) -> list[Tagged]:
    """The sentences in which something was judged."""
    names = tag_set(types)
    used = {entity.label for document in documents for entity in document.entities or []}
    unused = np.repeat([kind not in used for kind in types], len(PLACES))
    sentences = []
    for document, pieces in zip(documents, parse_pieces(documents, parser), strict=True):
        # A rejected mention says nothing of its words, which may belong to a longer one: only stretches count.
        stretches = Coverage(Document("", judged=[j for j in document.judgements() if isinstance(j, JudgedStretch)]))
        words = [(start + offset, end + offset) for offset, parse in pieces for start, end in parse.by_blanks.spans]
        tags = to_tags(_chunks(document, words, types), len(words))
        excluded = np.zeros((len(words), len(names)), bool)
        for row, word, tag in zip(excluded, words, tags, strict=True):
            if tag != OUTSIDE:
                row[:] = np.arange(len(names)) != names.index(tag)
            elif any(judged := [stretches.has_entity(kind, (word,)) for kind in types]):
                row[1:] = np.repeat(judged, len(PLACES)) | unused  # or a type with no example could be found anywhere
        start = 0
        for _, parse in pieces:
            own = slice(start, start := start + len(parse.by_blanks.tokens))
            if excluded[own].any():
                sentences.append(Tagged(parse.by_blanks, tags[own], excluded[own]))
    return sentences


def _chunks(document: Document, words: Sequence[Span], types: list[str]) -> Iterator[Chunk]:
    """The words of each entity. Of a discontinuous one, only the longest part is learned."""
    for entity in document.entities or []:
        longest = max(joined_spans(document.text, entity.spans), key=lambda span: span[1] - span[0])
        if entity.label in types and (own := words_touching(words, longest)):
            yield own.start, own.stop, entity.label


def train_tagger(
    sentences: Sequence[Tagged], features: Features, recipe: Recipe, seed: int, dev: Sequence[Tagged] = ()
) -> Tagger:
    def accuracy() -> float:
        outputs = probabilities(network, [features.words(sentence.parse) for sentence in dev])
        choices = [output.argmax(1)[: len(s.tags)] for s, output in zip(dev, outputs, strict=True)]
        excluded = np.concatenate([sentence.excluded for sentence in dev])
        return 1 - float(excluded[np.arange(len(excluded)), np.concatenate(choices)].mean())

    examples = [features.words(sentence.parse) | {"excluded": sentence.excluded} for sentence in sentences]
    with seeded(seed):
        network = DeepNER(features)
        train(network, examples, recipe, seed, validate=accuracy if dev else None)
    return Tagger(network)


def cross_validated_rules(
    sentences: Sequence[Tagged], features: Features, recipe: Recipe, seed: int, scope_rules: bool
) -> list[Rule]:
    """Learn rules from the errors of taggers that each left out a part of the sentences."""
    if sum(sentence.is_complete for sentence in sentences) < FEWEST_FOR_RULES:
        return []
    attempts = []
    for fold in range(FOLDS):
        tagger = train_tagger([s for n, s in enumerate(sentences) if n % FOLDS != fold], features, recipe, seed)
        tagger.scope_rules = scope_rules
        held_out = [sentence for sentence in sentences[fold::FOLDS] if sentence.is_complete]
        for sentence, (tags, _) in zip(held_out, tagger.network_tags([s.parse for s in held_out]), strict=True):
            attempts.append(Attempt(describe(sentence.parse), tagger.correct(tags, sentence.parse), sentence.tags))
    return learn_rules(attempts)
