"""The quick learner as a model: documents in, documents out, without torch."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from relatum.document import Document, Relation
from relatum.errors import InputError, ModelError
from relatum.models.base import Model, RunOptions
from relatum.models.encoder.runtime import usable_cores
from relatum.models.folder import Manifest
from relatum.models.passages.assembly import Findings, assemble, with_results
from relatum.models.passages.cutting import Passage, SpanIndex
from relatum.models.passages.excerpts import extent, given_spans, rows_by_pair
from relatum.models.passages.streaming import map_parts
from relatum.models.quick.encoder import Encoder, WordStates
from relatum.models.quick.pairs import PairReader, Pairs
from relatum.models.quick.ridge import Ridge
from relatum.models.quick.tagger import decode_entities, describe_words
from relatum.models.quick.threads import one_blas_thread
from relatum.models.recent import Recent


class QuickModel(Model):
    """A frozen encoder with a head for pairs and one for words. A head is `None` until it has an example."""

    system = "quick"
    reads_sentences_apart = True

    def __init__(
        self, reader: PairReader, pairs: Ridge | None, words: Ridge | None, workers: int | None = None
    ) -> None:
        self.reader, self.links, self.schema = reader, reader.links, reader.links.schema
        self.pairs, self.words = pairs, words
        self.workers = workers or usable_cores()

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, options: RunOptions) -> "QuickModel":
        if options.precision not in (None, "int8"):
            raise InputError(f"The quick learner has no precision {options.precision!r}. Choose int8.")
        heads = {name: Ridge(**load_file(folder / f"{name}.safetensors")) for name in manifest.settings["heads"]}
        reader = PairReader(Encoder(folder, manifest.settings.get("recased", False)), manifest.schema)
        return cls(reader, heads.get("pairs"), heads.get("words"), options.workers)

    def write(self, folder: Path) -> dict[str, Any]:
        self.reader.encoder.write(folder)
        heads = {name: head for name, head in (("pairs", self.pairs), ("words", self.words)) if head}
        for name, head in heads.items():
            arrays = {"examples": head.examples.astype(np.float16), "weights": head.weights}
            (folder / f"{name}.safetensors").write_bytes(save(arrays))
        return {"heads": list(heads), "recased": self.reader.encoder.reading.recased}

    def as_member(self, relations: Collection[str]) -> "QuickModel":
        reader = PairReader(self.reader.encoder, self.schema, self.reader.memo or Recent(), tuple(relations))
        return QuickModel(reader, self.pairs, self.words, self.workers)

    def predict(self, documents: Iterable[Document], keep_entities: bool = False) -> Iterator[Document]:
        if keep_entities:
            given = ((d, self.reader.pairs(d.text, d.entities or [], given_spans(d))) for d in documents)
            return (
                with_results(document, list(document.entities or []), [r for part in found for r in part])
                for document, found in map_parts(lambda group: list(map(self._relate, group)), given, self.workers)
            )
        if not self.words:
            raise ModelError(
                "This model cannot find entities: none of its training sentences had all its entities marked. "
                "Give the entities with --keep-entities, or correct some whole sentences."
            )
        passages = ((d, ((d.text, passage) for passage in self.reader.passages(d.text))) for d in documents)
        findings = map_parts(partial(self._find, self.words), passages, self.workers)
        return (assemble(document, found) for document, found in findings)

    @one_blas_thread()
    def score_pairs(self, documents: Sequence[Document], pairs: Sequence[tuple[int, int, int]]) -> np.ndarray:
        result = np.zeros((len(pairs), len(self.links.names)), np.float32)
        for number, asked in rows_by_pair(pairs).items():
            document = documents[number]
            whole = [extent(document, *pair) for pair in asked]
            for found in self.reader.pairs(document.text, document.entities or [], whole):
                if not any((a, b) in asked or (b, a) in asked for a, b in found.ends.tolist()):
                    continue
                probabilities = self.links.probabilities(self._score(found), found.allowed)
                for (first, second), by_link in zip(found.ends.tolist(), probabilities, strict=True):
                    for backward, pair in (False, (first, second)), (True, (second, first)):
                        if pair in asked:
                            result[asked[pair]] = self.links.directed(by_link, backward)
        return result

    @one_blas_thread()
    def _find(self, words: Ridge, group: list[tuple[str, Passage]]) -> list[Findings]:
        findings = []
        for text, passage in group:
            states = self.reader.encoder.read(passage)
            scores = words.score(describe_words(text, passage, states))
            entities = decode_entities(text, passage, scores, self.schema.entity_names)
            pairs = self.reader.pairs_in(passage, entities, SpanIndex(text, [entity.spans for entity in entities]))
            owned = [passage.owns(entity.start, entity.end) for entity in entities]
            findings.append(Findings(entities, owned, self._relate(pairs, states)))
        return findings

    @one_blas_thread()
    def _relate(self, pairs: Pairs, states: WordStates | None = None) -> list[Relation]:
        scores = self._score(pairs, states)
        return list(self.links.relations(pairs.ends, self.links.probabilities(scores, pairs.allowed), scores))

    def _score(self, pairs: Pairs, states: WordStates | None = None) -> np.ndarray:
        if not self.pairs or not len(pairs.ends):
            return np.zeros((len(pairs.ends), self.links.outputs), np.float32)
        return self.pairs.score(self.reader.describe(pairs, states))
