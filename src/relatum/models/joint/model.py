"""A trained joint model: documents in, documents out, with neither torch nor transformers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from relatum.batches import batches
from relatum.document import Document, Entity, Relation, Span, surface
from relatum.errors import InputError, ModelError
from relatum.models.base import Model, RunOptions, kind_finder
from relatum.models.encoder.runtime import usable_cores
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.folder import Manifest
from relatum.models.joint.decoding import Link, decode_links, decode_pieces, decode_spans
from relatum.models.joint.inference import GRAPHS, PairScores, Runner
from relatum.models.joint.settings import Labels, Settings
from relatum.models.passages.assembly import Findings, assemble, with_results
from relatum.models.passages.cutting import Mention, Passage, SpanIndex, in_text_order, split_passages
from relatum.models.passages.excerpts import extent, given_spans, rows_by_pair
from relatum.models.passages.streaming import map_parts
from relatum.models.recent import Recent
from relatum.schema import Schema

PRECISIONS = ("int8", "fp32")
MEMBER_BYTES = 16 << 20  # of word states: about a thousand sentences
PAIRS_AT_ONCE = 50_000  # whose scores are held: a table of names has thousands in each passage

Graphs = dict[str, bytes | Path]  # by file name: in memory after training, on disk after loading


class Given(NamedTuple):
    """A passage, and the position in its document of each entity given in it."""

    passage: Passage
    entities: dict[Mention, int]


def graph_file(name: str, precision: str) -> str:
    return f"{name}.{precision}.onnx"


def load(folder: Path, manifest: Manifest, options: RunOptions) -> "JointModel":
    graphs: Graphs = {path.name: path for path in sorted(folder.glob("*.onnx"))}
    return JointModel(manifest.schema, Settings.from_json(manifest.settings), Vocabulary.load(folder), graphs, options)


class JointModel(Model):
    system = "joint"

    def __init__(
        self, schema: Schema, settings: Settings, vocabulary: Vocabulary, graphs: Graphs, options: RunOptions
    ) -> None:
        self.schema, self.settings, self.vocabulary, self.graphs = schema, settings, vocabulary, graphs
        self.labels = Labels(schema, settings)
        self.reads_sentences_apart = not settings.reading.across_sentences
        self.workers = options.workers or usable_cores()
        stored = [precision for precision in PRECISIONS if graph_file(GRAPHS[0], precision) in graphs]
        # Our int8 products run on the CPU only.
        self.precision = options.precision or (stored[-1] if options.device == "cuda" else settings.precision)
        if self.precision not in stored:
            raise InputError(f"This model has no precision {self.precision!r}. Choose {' or '.join(stored)}.")
        chosen = {name: self.graph(graph_file(name, self.precision)) for name in GRAPHS}
        self.runner = Runner(chosen, vocabulary, options.device)
        takes_any = len(schema.entities) == 1 and not settings.finds_entities  # it learned from pairs without types
        self._kind_of = (lambda label: 0) if takes_any else kind_finder(schema)

    def graph(self, file: str) -> bytes:
        graph = self.graphs[file]
        return graph.read_bytes() if isinstance(graph, Path) else graph

    def write(self, folder: Path) -> dict[str, Any]:
        self.vocabulary.save(folder)
        for file in self.graphs:
            (folder / file).write_bytes(self.graph(file))
        return self.settings.to_json()

    def as_member(self, relations: Collection[str]) -> "JointModel":
        if self.runner.recent:
            return self
        member = copy(self)
        member.runner = copy(self.runner)
        member.runner.recent = Recent(MEMBER_BYTES)
        return member

    def predict(self, documents: Iterable[Document], keep_entities: bool = False) -> Iterator[Document]:
        if keep_entities:
            given = ((document, self._given(document, given_spans(document))) for document in documents)
            return (
                with_results(document, list(document.entities or []), [r for part in found for r in part])
                for document, found in map_parts(self._relate_given, given, self.workers)
            )
        if not self.settings.finds_entities:
            raise ModelError(
                "This model cannot find entities: its training data marks single pairs, and never says which words "
                "are not entities. Add fully labelled sentences, or give it entities, as in: "
                "relatum extract starter INPUT | relatum extract MODEL - --keep-entities"
            )
        passages = ((d, ((d.text, p) for p in self._passages(d))) for d in documents)
        return (assemble(document, found) for document, found in map_parts(self._find, passages, self.workers))

    def score_pairs(self, documents: Sequence[Document], pairs: Sequence[tuple[int, int, int]]) -> np.ndarray:
        wanted = rows_by_pair(pairs)

        def holding(number: int) -> Iterator[Given]:
            passages = self._given(documents[number], [extent(documents[number], *pair) for pair in wanted[number]])
            heads = {head for head, _ in wanted[number]}
            return (given for given in passages if not heads.isdisjoint(given.entities.values()))

        given = ((number, holding(number)) for number in wanted)
        result = np.zeros((len(pairs), len(self.labels.relations)), np.float32)
        for number, scored in map_parts(lambda group: list(self._score_given(group)), given, self.workers):
            for (passage, entities), scores in scored:
                place = {entity: position for position, entity in enumerate(entities.values())}
                for (head, tail), rows in wanted[number].items():
                    if head in place and tail in place and passage.owns(*extent(documents[number], head, tail)):
                        result[rows] = scores.links[place[head], place[tail], : result.shape[1]]
        return result

    def _passages(self, document: Document, whole: Iterable[Span] = ()) -> Iterator[Passage]:
        return split_passages(document.text, self.vocabulary, self.settings.reading, whole)

    def _find(self, group: list[tuple[str, Passage]]) -> list[Findings]:
        words, logits = self.runner.read([passage for _, passage in group])
        found = [self._mentions(*read) for read in zip(words, logits, strict=True)]
        related = [[mention for mention in own if self.labels.takes_part[mention.kind]] for own in found]
        return [
            self._findings(*group[number], found[number], related[number], scores)
            for number, scores in enumerate(self._score(words, related))
        ]

    def _mentions(self, words: np.ndarray, span_logits: np.ndarray) -> dict[Mention, float]:
        """A passage's entities in text order, with their scores."""
        found = decode_spans(span_logits, self.labels, self.settings)
        pieces = in_text_order(mention for mention in found if mention.kind == self.labels.piece)
        if len(pieces) > 1:
            found |= decode_pieces(pieces, next(self._score([words], [pieces])).links, self.labels, self.settings)
        return {mention: found[mention] for mention in in_text_order(found) if mention.kind != self.labels.piece}

    def _findings(
        self, text: str, passage: Passage, found: dict[Mention, float], related: list[Mention], scores: PairScores
    ) -> Findings:
        entities = []
        for mention, score in found.items():
            spans = passage.offsets(mention.pieces)
            entities.append(Entity(self.labels.kinds[mention.kind], spans, round(score, 3), surface(text, spans)))
        # A relation is right only if both of its ends are.
        sureness = np.sqrt([found[mention] for mention in related])
        scores = PairScores(scores.links * (sureness[:, None] * sureness)[..., None], scores.statuses)
        places = {mention: number for number, mention in enumerate(found)}
        given = Given(passage, {mention: places[mention] for mention in related})
        relations = self._relations(given, scores, self.settings.thresholds.relation)
        return Findings(entities, [passage.owns(entity.start, entity.end) for entity in entities], relations)

    def _given(self, document: Document, whole: list[Span]) -> Iterator[Given]:
        entities = document.entities or []
        index = SpanIndex(document.text, [entity.spans for entity in entities])
        for passage in self._passages(document, whole) if entities else ():
            held: dict[Mention, int] = {}
            for number, pieces in index.inside(passage).items():
                if (kind := self._kind_of(entities[number].label)) is not None and self.labels.takes_part[kind]:
                    held.setdefault(Mention(pieces, kind), number)
            if held:
                yield Given(passage, {mention: held[mention] for mention in in_text_order(held)})

    def _score_given(self, group: list[Given]) -> Iterator[tuple[Given, PairScores]]:
        words, _ = self.runner.read([given.passage for given in group])
        return zip(group, self._score(words, [list(given.entities) for given in group]), strict=True)

    def _relate_given(self, group: list[Given]) -> list[list[Relation]]:
        threshold = self.settings.thresholds.relation_given_entities
        return [self._relations(given, scores, threshold) for given, scores in self._score_given(group)]

    def _score(self, words: list[np.ndarray], mentions: list[list[Mention]]) -> Iterator[PairScores]:
        """For each passage, the scores of all pairs: zero where the schema rules a link out."""
        for batch in batches(range(len(words)), lambda number: len(mentions[number]) ** 2, PAIRS_AT_ONCE):
            possible = {n: self.labels.possible_links(np.array([m.kind for m in mentions[n]], int)) for n in batch}
            scores = iter(self.runner.score_pairs([(words[n], mentions[n]) for n in batch if possible[n].any()]))
            for links in possible.values():
                own = next(scores) if links.any() else PairScores(np.zeros(links.shape), np.zeros((*links.shape, 1)))
                yield PairScores(own.links * links, own.statuses)

    def _relations(self, given: Given, scores: PairScores, threshold: float) -> list[Relation]:
        """The relations that this passage answers for."""
        spans = [given.passage.offsets(mention.pieces) for mention in given.entities]
        numbers = list(given.entities.values())

        def is_owned(link: Link) -> bool:
            head, tail = spans[link.head], spans[link.tail]
            return given.passage.owns(min(head[0][0], tail[0][0]), max(head[-1][1], tail[-1][1]))

        return [
            Relation(
                self.labels.relations[link.relation],
                numbers[link.head],
                numbers[link.tail],
                round(link.score, 3),
                self.settings.statuses[link.status],
                bool(self.labels.symmetric[link.relation]),
            )
            for link in decode_links(scores.links, scores.statuses, threshold, self.labels, self.settings)
            if is_owned(link)
        ]
