"""WiNER-fr (Dupont 2019, CC BY), and our own relation labels on some of its sentences.

None of the corpus is in this repository. `data/winer/` holds only references to it, one sentence a line:

    2016_01_04-002 310-498 => 312-325 dirige 341-347 former, 312-325 vit_à 402-408

Offsets are into the article. A line with nothing after the sentence says that it states no relation.
"""

import re
import tarfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from markup import DATA

from relatum.document import Document, Entity, Relation, Span
from relatum.text.sentences import split_sentences

TYPES = {"Person": "PER", "Organization": "ORG", "Location": "LOC", "Event": "MISC", "Product": "MISC"}
TEST = re.compile(r"2018_")
DEVELOPMENT = re.compile(r"2017_\d\d_\d5")  # the 5th, 15th and 25th of each month


def read_articles(corpora: Path) -> dict[str, Document]:
    """Every article by name, with its outermost entities."""
    with tarfile.open(corpora / "winer_fr" / "winer_fr.tar.gz") as archive:
        files = {Path(m.name).name: archive.extractfile(m).read().decode() for m in archive if m.isfile()}
    names = sorted(name.removesuffix(".ann") for name in files if name.endswith(".ann"))
    return {name: Document(files[f"{name}.txt"], name, entities=_entities(files[f"{name}.ann"])) for name in names}


def part_of(name: str) -> str:
    """Whether an article, or a sentence of it, is for "training", "development" or "test"."""
    if TEST.match(name):
        return "test"
    return "development" if DEVELOPMENT.match(name) else "training"


def sentences_of(article: Document) -> list[Document]:
    """The article's sentences, with their entities and unknown relations."""
    return [cut(article, span) for span in split_sentences(article.text)]


def cut(article: Document, span: Span) -> Document:
    start, end = span
    inside = [e for e in article.entities if start <= e.start and e.end <= end]
    entities = [replace(e, spans=((e.start - start, e.end - start),)) for e in inside]
    return Document(article.text[start:end], f"{article.id} {start}-{end}", {"start": start}, entities)


def read_labelled(name: str, articles: dict[str, Document]) -> list[Document]:
    """The sentences that a file of `data/winer/` refers to, with its relations."""
    lines = (DATA / "winer" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [_labelled(line, articles) for line in lines]


def _labelled(line: str, articles: dict[str, Document]) -> Document:
    reference, _, links = line.partition(" => ")
    name, span = reference.split()
    sentence = cut(articles[name], _span(span))
    shift = sentence.meta["start"]
    positions = {(e.start + shift, e.end + shift): position for position, e in enumerate(sentence.entities)}

    def relation(head: str, label: str, tail: str, status: str = "asserted") -> Relation:
        return Relation(label, positions[_span(head)], positions[_span(tail)], status=status)

    return replace(sentence, relations=[relation(*link.split()) for link in links.split(", ") if link])


def _span(text: str) -> Span:
    start, end = text.split("-")
    return int(start), int(end)


def _entities(annotations: str) -> list[Entity]:
    rows = [line.split("\t")[1].split() for line in annotations.splitlines() if line.startswith("T")]
    return outermost(Entity(TYPES[kind], ((int(start), int(end)),)) for kind, start, end in rows if kind in TYPES)


def outermost(entities: Iterable[Entity]) -> list[Entity]:
    """In text order, the entities that lie in no other."""
    kept: list[Entity] = []
    for entity in sorted(entities, key=lambda e: (e.start, -e.end)):
        if not kept or entity.start >= kept[-1].end:
            kept.append(entity)
    return kept
