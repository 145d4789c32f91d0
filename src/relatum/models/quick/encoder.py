"""The frozen encoder: exported once into the user's cache, then run without torch."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np
from filelock import FileLock

from relatum.files import cache_folder, replacing
from relatum.models.base import DEFAULT_ENCODER
from relatum.models.encoder.runtime import open_graph
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.passages.cutting import Passage, Reading
from relatum.progress import log

GRAPH = "frozen.int8.onnx"
EXPORT_VERSION = 1
READING = Reading(window=192, overlap=64, across_sentences=False)


@dataclass(frozen=True, slots=True)
class WordStates:
    """What the encoder makes of a passage, word by word. Each vector has a length of about 1."""

    static: np.ndarray  # the word alone
    middle: np.ndarray  # half way up
    upper: np.ndarray  # two thirds of the way up
    last: np.ndarray
    attention: np.ndarray  # [head of any layer, from, to]
    shapes: np.ndarray


class Encoder:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary.load(folder)
        self.graph = (folder / GRAPH).read_bytes()
        self.session = open_graph(self.graph)
        self.fingerprint = sha256(self.graph).hexdigest()

    def write(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        (folder / GRAPH).write_bytes(self.graph)

    def read(self, passage: Passage) -> WordStates:
        encoded = passage.encoded
        vectors = self.vocabulary.vectors(encoded.ids)
        positions = np.arange(len(vectors))
        members = ((encoded.first[:, None] <= positions) & (positions <= encoded.last[:, None])).astype(np.float32)
        means = members / members.sum(1, keepdims=True)
        states, attention = self.session.run(None, {"vectors": vectors[None]})
        middle, upper, last = means @ states / np.float32(np.sqrt(states.shape[-1]))
        return WordStates(unit(means @ vectors), middle, upper, last, means @ attention @ members.T, passage.shapes)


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
                    (new / GRAPH).write_bytes(export_encoder(name, new))
    return Encoder(folder)
