"""French CrossRE, cut into samples of the kind, number and mix that Mallart et al. 2022 had."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from relatum.document import Document, JudgedPair, Relation
from relatum.formats import read_documents
from relatum.schema import RelationType, Schema, infer_schema

SEED_SIZE, POOL_SIZE, TEST_SIZE = 588, 1271, 261
NONE_IN_TRAINING, NONE_IN_TEST = 0.60, 0.23
POOL, TEST = np.split(np.arange(SEED_SIZE, SEED_SIZE + POOL_SIZE + TEST_SIZE), [POOL_SIZE])


@dataclass(frozen=True)
class Samples:
    """The seed set, then the pool, then the test set. Each is a sentence with two marked entities."""

    schema: Schema
    documents: list[Document]
    classes: np.ndarray  # 0 is "none"


@cache
def draw_samples(corpora: Path, seed: int) -> Samples:
    def read(*splits: str) -> list[Document]:
        folder = corpora / "crossre/multi-crossre_data/translation/french"
        return list(read_documents(folder / f"{topic}-{s}.json" for topic in ("news", "politics") for s in splits))

    training, random = read("train", "dev"), np.random.default_rng(seed)
    seen = {document.text for document in training}
    test = [document for document in read("test") if document.text not in seen]
    documents = draw(training, [SEED_SIZE, POOL_SIZE], NONE_IN_TRAINING, random)
    documents += draw(test, [TEST_SIZE], NONE_IN_TEST, random)
    # As in the paper, a relation may join entities of any types.
    inferred = infer_schema(documents)
    schema = Schema(inferred.entities, tuple(RelationType(name) for name in inferred.relation_names))
    classes = [schema.relation_names.index(d.relations[0].label) + 1 if d.relations else 0 for d in documents]
    return Samples(schema, documents, np.array(classes))


def draw(documents: list[Document], sizes: list[int], none_share: float, random: np.random.Generator) -> list[Document]:
    """Consecutive sets of samples. A pair with several labels is left out: the paper's samples have one."""
    related, unrelated = [], []
    for document in documents:
        for head, tail in np.ndindex(len(document.entities), len(document.entities)):
            labels = {r.label for r in document.relations if (r.head, r.tail) == (head, tail)}
            if document.entities[head].spans != document.entities[tail].spans and len(labels) <= 1:
                entities = [document.entities[head], document.entities[tail]]
                relations = [Relation(label, 0, 1) for label in labels]
                sample = Document(document.text, entities=entities, relations=relations, judged=[JudgedPair(0, 1)])
                (related if labels else unrelated).append(sample)
    random.shuffle(related)
    random.shuffle(unrelated)
    drawn = []
    for size in sizes:
        own = [(unrelated if n < round(none_share * size) else related).pop() for n in range(size)]
        random.shuffle(own)
        drawn += own
    return drawn
