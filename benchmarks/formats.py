"""Check that published samples and corpora load with their known counts, and time reading and writing.

Usage: python benchmarks/formats.py CORPORA SAMPLES
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import print_table

import relatum
from relatum.formats import write_documents
from relatum.formats.catalogue import FORMATS

# Documents, entities and relations, counted in the files without relatum; None where there is no figure to compare.
SAMPLES = {
    "brat": (1, 9, 4),  # 3 relations and a set of two
    "prodigy/annotations-first7.jsonl": (7, 28, 21),
    "label-studio/relation-template-task.json": (1, 4, 3),
    "doccano/example.jsonl": (1, 4, 3),
    "inception/entity-relation.xmi": (1, 2, 1),
    "inception/token-relation.xmi": (1, 2, 1),
    "inception/emoji-cas.json": (1, 0, 0),
    "semeval2010/train-first10.txt": (10, 20, None),
}
CORPORA = {
    "ehealthkd2019/data/training": (600, 3818, None),
    "atlantis/our_split_jsonl": (297, 16777, 3051),
    "atlantis/atlantis_dataset_brat": (297, 16799, 3049),
    "popcorn/data/manual_corpus": (800, 23938, 31469),
    "crossre/crossre_data": (2614, 13266, 10328),
    "crossre/multi-crossre_data/translation/french": (2614, 13206, 10254),
    "crossre/multi-crossre_data/translation/spanish": (2614, 13145, 10090),
    "crossre/crossre_extension": (4590, 7357, 3427),
    "semeval2010": (10717, 21434, None),
    "conll04": (1441, 5349, 2048),
    "winer_fr/winer_fr.tar.gz": (1191, 24182, 0),
}


def counted(path: Path) -> tuple[tuple[int, int, int], float]:
    """The documents, entities and relations in a file or folder, and the CPU seconds taken to read them."""
    start, documents, entities, relations = time.process_time(), 0, 0, 0
    for document in relatum.read(path):
        documents += 1
        entities += len(document.entities or [])
        relations += len(document.relations or [])
    return (documents, entities, relations), time.process_time() - start


def checked_counts(folder: Path, expected: dict[str, tuple[int | None, ...]]) -> Iterator[tuple[object, ...]]:
    for name, known in expected.items():
        counts, seconds = counted(folder / name)
        is_right = all(wanted in (None, found) for wanted, found in zip(known, counts, strict=True))
        yield name, *counts, seconds, "yes" if is_right else f"NO: {known}"


def timed_formats(corpus: Path) -> Iterator[tuple[object, ...]]:
    documents = list(relatum.read(corpus))
    for name, format in FORMATS.items():
        if "entities" in format.holds:
            with tempfile.TemporaryDirectory() as scratch:
                start = time.process_time()
                write_documents(documents, Path(scratch, "out"), name)
                writing = time.process_time() - start
                counts, reading = counted(Path(scratch, "out"))
            yield name, f"{len(documents) / writing:,.0f}", f"{len(documents) / reading:,.0f}", counts[2]


def main(corpora: Path, samples: Path) -> None:
    rows = [*checked_counts(samples, SAMPLES), *checked_counts(corpora, CORPORA)]
    print_table(["Input", "Documents", "Entities", "Relations", "CPU seconds", "As expected"], rows)
    print_table(["Format", "Written a second", "Read a second", "Relations back"], timed_formats(corpora / "conll04"))
    sys.exit(any(row[-1] != "yes" for row in rows))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
