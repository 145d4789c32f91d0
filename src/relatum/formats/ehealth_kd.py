"""eHealth-KD: `input_X.txt` has a sentence a line, `output_a_X.txt` entities and `output_b_X.txt` relations."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path

from relatum.document import Document, Entity, Relation, joined_spans, surface
from relatum.errors import InputError, Invalid
from relatum.formats.brat import parse_spans
from relatum.formats.checks import STATUS_MARK, at, check_spans, entity_named, shown
from relatum.formats.export import Export
from relatum.formats.lines import on_one_line
from relatum.formats.source import Source, with_suffix

SYMMETRIC = "same-as"

_FILE = re.compile(r"(?:input|output_[ab])_(.+)\.(?:txt|TXT)")


def is_part(path: Path) -> bool:
    match = _FILE.fullmatch(path.name)
    return match is not None and with_suffix(path.with_name(f"output_a_{match[1]}.txt"), ".txt").exists()


def read(source: Source) -> Iterator[Document]:
    match = _FILE.fullmatch(source.path.name)
    name = match[1] if match else source.path.stem
    parts = (source.path.with_name(f"{part}_{name}.txt") for part in ("input", "output_a", "output_b"))
    text_file, entity_file, relation_file = (source.beside(with_suffix(part, ".txt").name) for part in parts)
    text_file = text_file if match else source
    is_submission = not text_file.path.exists()
    sentences = _gold_sentences(source, name) if is_submission else list(_sentences(text_file, name))
    entities: list[list[Entity]] = [[] for _ in sentences]
    relations: list[list[Relation]] = [[] for _ in sentences]
    if entity_file.path.exists():
        places = _read_entities(entity_file, sentences, entities)
        if relation_file.path.exists():
            _read_relations(relation_file, places, relations)
    has_relations = is_submission or relation_file.path.exists()
    for sentence, found, links in zip(sentences, entities, relations, strict=True):
        # Gold is hidden among unlabelled lines. A system that is silent on a line found nothing there.
        if found or is_submission:
            yield Document(sentence.text, sentence.id, sentence.meta, found, links if has_relations else None)
        else:
            yield sentence


def _sentences(source: Source, name: str) -> Iterator[Document]:
    offset = 0
    for number, line in source.lines(ends=True):
        source.check_held(number)
        text = line.rstrip("\r\n")
        if text.strip():
            yield Document(text, f"{name}:{number}", {"offset": offset})
        offset += len(text) + 1  # the task's own tools read CRLF as one character


def _gold_sentences(source: Source, name: str) -> list[Document]:
    sentences = [d for d in source.reading.gold if (d.id or "").startswith(f"{name}:") and "offset" in d.meta]
    if not sentences:
        raise InputError(
            f"{source.name}: its text input_{name}.txt is missing. Copy it into that folder, "
            "or evaluate this folder against the gold folder of the same scenario."
        )
    return sentences


def _read_entities(
    source: Source, sentences: list[Document], entities: list[list[Entity]]
) -> dict[str, tuple[int, int] | None]:
    """Fill in each sentence's entities, and return the sentence and position of each id."""
    starts = [sentence.meta["offset"] for sentence in sentences]
    places: dict[str, tuple[int, int] | None] = {}
    for number, line in source.held_lines():
        with at(f"{source.name}:{number}", "ehealth-kd"):
            if line.count("\t") < 2:
                raise Invalid(f"{shown(line)} is not an entity. Write it as in '1<tab>0 4<tab>Concept<tab>asma'.")
            id, offsets, label, *_ = (column.strip() for column in line.split("\t"))
            spans = sorted((start, end) for start, end in parse_spans(offsets) if start != end)
            places[id] = None
            if not spans:
                source.note("eHealth-KD entities of no length, left out")
                continue
            row = max(bisect_right(starts, spans[0][0]) - 1, 0)
            text = sentences[row].text
            inside = joined_spans(text, ((start - starts[row], end - starts[row]) for start, end in spans))
            if inside[-1][1] > len(text):
                raise Invalid(f"the span {offsets} is not inside one line of the text. Correct its offsets.")
            check_spans(inside, len(text))
            places[id] = row, len(entities[row])
            entities[row].append(Entity(label, inside))
    return places


def _read_relations(source: Source, places: dict[str, tuple[int, int] | None], relations: list[list[Relation]]) -> None:
    seen = set()
    for number, line in source.held_lines():
        with at(f"{source.name}:{number}", "ehealth-kd"):
            label, *ends = line.strip().rsplit(None, 2)
            if len(ends) < 2:
                raise Invalid(f"{shown(line)} is not a relation. Write it as in 'causes<tab>1<tab>2'.")
            head, tail = (entity_named(places, end) for end in ends)
            if head and tail and head[0] != tail[0]:
                source.note("eHealth-KD relations between two lines, left out")
            elif head and tail and (label, head, tail) not in seen:
                seen.add((label, head, tail))
                relations[head[0]].append(Relation(label, head[1], tail[1], symmetric=_is_symmetric(label)))


def _is_symmetric(label: str) -> bool:
    return label.partition(STATUS_MARK)[0] == SYMMETRIC


def write(documents: Iterable[Document], folder: Path, export: Export) -> None:
    entities: list[str] = []
    texts, relations, offset, name = [], [], 0, None
    for document in documents:
        if name is None:
            match = re.fullmatch(r"(\w{1,50}):\d+", document.id or "")
            name = match[1] if match else "corpus"
        text, first = on_one_line(document.text, export), len(entities) + 1
        export.lose("cannot say that a line has no entity: {} will look unlabelled", document.entities == [])
        for number, entity in enumerate(document.entities or [], first):
            words = [word.span() for span in entity.spans for word in re.compile(r"\S+").finditer(text, *span)]
            offsets = ";".join(f"{offset + start} {offset + end}" for start, end in words or entity.spans)
            entities.append(f"{number}\t{offsets}\t{entity.label}\t{surface(text, tuple(words))}\n")
        for relation in document.relations or []:
            one_way = relation.symmetric and not _is_symmetric(relation.label)
            export.lose(f"has one symmetric type, {SYMMETRIC}: gave {{}} other relation(s) a direction", one_way)
            relations.append(f"{relation.label}\t{first + relation.head}\t{first + relation.tail}\n")
        texts.append(text + "\n")
        offset += len(text) + 1
    for prefix, lines in [("input", texts), ("output_a", entities), ("output_b", relations)]:
        (folder / f"{prefix}_{name or 'corpus'}.txt").write_bytes("".join(lines).encode())
