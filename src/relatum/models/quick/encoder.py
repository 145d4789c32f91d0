"""The frozen encoder: exported once into the user's cache, then run without torch."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np
from filelock import FileLock
from onnxruntime import InferenceSession

from relatum.files import cache_folder, replacing
from relatum.models.base import DEFAULT_ENCODER
from relatum.models.encoder.runtime import open_graph
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.passages.cutting import Passage, Reading
from relatum.progress import log

GRAPH = "frozen.int8.onnx"  # the lower two thirds, which is all that a model needs: the rest adds no F1
TOP = "top.int8.onnx"
EXPORT_VERSION = 2
WINDOW, OVERLAP = 192, 64


@dataclass(frozen=True, slots=True)
class WordStates:
    """What the encoder makes of a passage, word by word. Each vector has a length of about 1."""

    static: np.ndarray  # the word alone
    middle: np.ndarray  # half way up
    upper: np.ndarray  # two thirds of the way up
    attention: np.ndarray  # [head of any layer up to there, from, to]
    shapes: np.ndarray
    subwords: np.ndarray  # `upper` as the next layer takes it


class Encoder:
    def __init__(self, folder: Path, recased: bool) -> None:
        self.reading = Reading(WINDOW, OVERLAP, across_sentences=False, recased=recased)
        self.folder, self.vocabulary = folder, Vocabulary.load(folder)
        self.graph = (folder / GRAPH).read_bytes()
        self.session = open_graph(self.graph)
        self.fingerprint = sha256(self.graph).hexdigest()

    def write(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        (folder / GRAPH).write_bytes(self.graph)

    def read(self, passage: Passage) -> WordStates:
        vectors, members = self.vocabulary.vectors(passage.encoded.ids), _members(passage)
        means = members / members.sum(1, keepdims=True)
        states, by_subword = self.session.run(None, {"vectors": vectors[None]})
        middle, upper = _by_word(means, states[:2])  # a model of format 1 or 2 has a third
        attention = means @ by_subword @ members.T
        return WordStates(unit(means @ vectors), middle, upper, attention, passage.shapes, states[1])

    def meanings(self, passage: Passage, states: WordStates) -> np.ndarray:
        """Each word at the encoder's top, where like meanings lie close. Only questions and search need them."""
        vectors, members = self.vocabulary.vectors(passage.encoded.ids), _members(passage)
        (last,) = self._top.run(None, {"vectors": vectors[None], "upper": states.subwords[None]})
        return _by_word(members / members.sum(1, keepdims=True), last[0])

    @cached_property
    def _top(self) -> InferenceSession:
        return open_graph(self.folder / TOP)


def _members(passage: Passage) -> np.ndarray:
    """[word, subword]: 1 where the subword is part of the word."""
    encoded = passage.encoded
    positions = np.arange(len(encoded.ids))
    return ((encoded.first[:, None] <= positions) & (positions <= encoded.last[:, None])).astype(np.float32)


def _by_word(means: np.ndarray, states: np.ndarray) -> np.ndarray:
    return means @ states / np.float32(np.sqrt(states.shape[-1]))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1; a row of zeros stays one."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-6))


@lru_cache(2)
def open_encoder(name: str | None = None) -> Encoder:
    """The encoder of that Hugging Face name or folder. Only its first use on a machine needs torch."""
    name = name or DEFAULT_ENCODER
    source = Path(name)
    files = sorted((str(p.resolve()), p.stat().st_mtime_ns) for p in source.iterdir()) if source.is_dir() else name
    folder = cache_folder() / "quick" / sha256(repr((EXPORT_VERSION, files)).encode()).hexdigest()[:16]
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                from relatum.models.quick.export import export_encoder

                log.info("Preparing the encoder %s. This is needed only once.", name)
                with replacing(folder) as new:
                    new.mkdir()
                    for file, graph in zip((GRAPH, TOP), export_encoder(name, new), strict=True):
                        (new / file).write_bytes(graph)
    return Encoder(folder, recased=True)
