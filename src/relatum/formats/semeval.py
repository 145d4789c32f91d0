"""SemEval-2010 task 8: a sentence with one pair marked `<e1>` and `<e2>`, then the pair's label."""

import re
from collections.abc import Iterable, Iterator

from relatum.document import UNTYPED, Document, Entity, JudgedPair, Relation
from relatum.errors import Invalid
from relatum.formats.checks import at, checked, shown
from relatum.formats.export import Export
from relatum.formats.lines import on_one_line
from relatum.formats.pairs import gather, paired_passages
from relatum.formats.source import Source

NO_RELATION = "Other"

_SENTENCE = re.compile(r'(\S+)\s+"(.*)"\s*')
_LABEL = re.compile(r"(.+?) ?\((e1, ?e2|e2, ?e1)\)")
_TAG = re.compile(r"(</?e[12]>)")


def read(source: Source) -> Iterator[Document]:
    return gather(_records(source))


def _records(source: Source) -> Iterator[Document]:
    document = None
    for number, line in source.lines():
        with at(f"{source.name}:{number}", "semeval"):
            if not line.strip() or line.startswith("Comment"):
                continue
            if sentence := _SENTENCE.fullmatch(line):
                if document:
                    yield document
                document = checked(_marked_pair(sentence[2], sentence[1]))
                continue
            label = _LABEL.fullmatch(line.strip())
            if document is None or not (label or line.strip().capitalize() == NO_RELATION):
                raise Invalid(
                    f"{shown(line)} is neither a quoted sentence nor a label like Cause-Effect(e1,e2). Correct it."
                )
            head = int(label is not None and label[2].startswith("e2"))
            document.relations = document.relations or []
            document.relations += [Relation(label[1], head, 1 - head)] if label else []
            document.judged = [JudgedPair(0, 1), JudgedPair(1, 0)]
    if document:
        yield document


def _marked_pair(markup: str, id: str) -> Document:
    words, tags, offset = [], {}, 0
    for piece in _TAG.split(markup):
        if _TAG.fullmatch(piece):
            tags[piece] = offset
        else:
            words.append(piece)
            offset += len(piece)
    entities = [Entity(UNTYPED, ((tags[f"<{name}>"], tags[f"</{name}>"]),)) for name in ("e1", "e2")]
    return Document("".join(words), id, entities=entities, judged=[])


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    number = 0
    for document in documents:
        if _TAG.search(document.text):
            export.lose("cannot escape its own tags: left out {} document(s) whose text has one")
            continue
        for passage, labels in paired_passages(document, export):
            text, entities = on_one_line(passage.text, export), passage.entities or []
            export.lose("holds no entity types: left out {}", sum(entity.label != UNTYPED for entity in entities))
            for first, second in sorted({tuple(sorted(pair, key=lambda p: (entities[p].spans, p))) for pair in labels}):
                names = [f"{r.label}(e1,e2)" for r in labels.get((first, second), [])]
                names += [f"{r.label}(e2,e1)" for r in labels.get((second, first), []) if first != second]
                e1, e2 = entities[first], entities[second]
                if e1.end > e2.start:
                    export.lose("holds no nesting: left out {} relation(s) between overlapping mentions", len(names))
                    continue
                if not names and not {(first, second), (second, first)} <= labels.keys():
                    export.lose("judges a pair both ways: left out {} unrelated pair(s) checked one way only")
                    continue
                markup = (
                    f"{text[: e1.start]}<e1>{text[e1.start : e1.end]}</e1>{text[e1.end : e2.start]}"
                    f"<e2>{text[e2.start : e2.end]}</e2>{text[e2.end :]}"
                )
                for name in names or [NO_RELATION]:
                    number += 1
                    yield f'{number}\t"{markup}"\n{name}\nComment:\n\n'
