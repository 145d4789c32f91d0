"""IOB2 columns: a token and its tag a line. IOB1, BIOES and BILOU tags are read too."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from relatum.document import Document, Entity
from relatum.errors import Invalid
from relatum.formats import limits
from relatum.formats.checks import at, shown
from relatum.formats.export import Export
from relatum.formats.source import Source
from relatum.formats.tokens import Tokens, safe_cuts

NEW_DOCUMENT = "-DOCSTART-"

_TAG = re.compile(r"O|([BIESLU])-(\S+)")
_SEPARATOR = re.compile(r"[ \t]+")  # not U+00A0, which French puts inside numbers


def looks_like(opening: str) -> bool:
    rows = [_SEPARATOR.split(line.strip()) for line in opening.split("\n", 200)[:-1] if line.strip() and line[0] != "#"]
    tagged = all(2 <= len(row) <= 6 and _TAG.fullmatch(row[-1]) for row in rows)
    return opening.startswith(NEW_DOCUMENT) or (len(rows) > 1 and tagged)


def read(source: Source) -> Iterator[Document]:
    """A sentence is a document, unless -DOCSTART- lines say where documents begin."""
    sentences: list[list[tuple[str, str]]] = [[]]
    in_document, first_line = False, 1
    for number, line in source.lines():
        columns = _SEPARATOR.split(line.strip(" \t"))
        if columns[0] == NEW_DOCUMENT or (not line.strip() and not in_document):
            if any(sentences) or in_document:
                yield _document(sentences, f"{source.id}:{first_line}")
            sentences, first_line, in_document = [[]], number + 1, columns[0] == NEW_DOCUMENT
        elif number - first_line >= limits.HELD_LINES:
            raise limits.exceeded(limits.HELD_LINES, f"{source.name}:{first_line}: this document", "lines")
        elif not line.strip():
            sentences.append([])
        elif len(columns) > 1 and _TAG.fullmatch(columns[-1]):
            sentences[-1].append((columns[0], columns[-1]))
        elif not line.startswith("#"):
            with at(f"{source.name}:{number}"):
                raise Invalid(f"{shown(line)} is not a token and its tag. End it with O, B-TYPE or I-TYPE.")
    if any(sentences) or in_document:
        yield _document(sentences, f"{source.id}:{first_line}")


def _document(sentences: list[list[tuple[str, str]]], id: str) -> Document:
    lines, entities, offset = [], [], 0
    for sentence in filter(None, sentences):
        open_label = None
        for word, tag in sentence:
            prefix, _, label = tag.partition("-")
            if label == open_label and prefix in "IEL":
                entities[-1] = Entity(label, ((entities[-1].start, offset + len(word)),))
            elif label:
                entities.append(Entity(label, ((offset, offset + len(word)),)))
            open_label = label if prefix in "BI" else None
            offset += len(word) + 1
        lines.append(" ".join(word for word, _ in sentence))
    return Document("\n".join(lines), id, entities=entities)


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    for document in documents:
        tokens = Tokens.of(document)
        tokens.report_spacing(export)
        export.lose_unknown(document)
        tags = ["O"] * len(tokens.spans)
        for entity in sorted(document.entities or [], key=lambda entity: (entity.start - entity.end, entity.start)):
            first, last = tokens.covering(entity)
            label = "_".join(entity.label.split())
            if set(tags[first : last + 1]) != {"O"}:
                export.lose_entity("holds no nesting: left out {} mention(s) that overlap a longer one", entity)
                continue
            export.lose("allows no space in a type: wrote `_` in {} mention(s)", label != entity.label)
            tags[first : last + 1] = [f"B-{label}"] + [f"I-{label}"] * (last - first)
        starts = {bisect_left(tokens.spans, (cut,)) for cut in safe_cuts(document)}
        yield f"{NEW_DOCUMENT}\tO\n\n"
        for number, (word, tag) in enumerate(zip(tokens.words, tags, strict=True)):
            yield ("\n" if number in starts else "") + (f"{word}\t{tag}\n" if word.strip("\ufeff").strip() else "")
        yield "\n"
