"""One input file as tables of documents, mentions and relations: all that needs no other file and no corrections."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from relatum.document import Document
from relatum.files import replacing
from relatum.graphs.index.statements import LINES, to_line
from relatum.graphs.index.tables import COUNT, NUMBER, TEXT, table
from relatum.graphs.merging import Identity
from relatum.graphs.notes import notes_on
from relatum.graphs.reprints import longest_of

# `document` counts from 1 within the piece. `article` and `node` hold unless linking finds a reprint or a correction.
DOCUMENTS = {
    "document": COUNT,
    "id": TEXT,
    "article": NUMBER,
    "wordings": pa.list_(NUMBER),
    "longest": pa.list_(NUMBER),
}
MENTIONS = {"document": COUNT, "position": COUNT, "node": NUMBER, "label": TEXT, "spelling": TEXT, "own_key": TEXT}
MENTIONS |= {"type": TEXT, "key": TEXT, "scope": TEXT}  # its identity
RELATIONS = {"document": COUNT, "head_position": COUNT, "tail_position": COUNT, "head": NUMBER, "tail": NUMBER}
RELATIONS |= {"label": TEXT, "score": pa.float64(), "day": TEXT, "line": NUMBER}  # where it starts in LINES


def write_piece(documents: Iterable[Document], piece: Path) -> None:
    with replacing(piece) as folder:
        folder.mkdir()
        _write_tables(documents, folder)


def _write_tables(documents: Iterable[Document], folder: Path) -> None:
    number_of, offset = lru_cache(maxsize=1 << 16)(Identity.number), 0
    with (
        table(folder, "documents", **DOCUMENTS) as add_documents,
        table(folder, "mentions", **MENTIONS) as add_mentions,
        table(folder, "relations", **RELATIONS) as add_relations,
        (folder / LINES).open("wb") as lines,
    ):
        for number, notes in enumerate(map(notes_on, documents), 1):
            if not notes:
                add_documents([(number, None, None, None, None)])  # it counts for the names of those with no id
                continue
            source, identities = notes.source, notes.identities
            add_documents([(number, source.id, source.article, list(notes.wordings), longest_of(notes.wordings))])

            nodes = list(map(number_of, identities))
            add_mentions(
                [
                    (number, position, nodes[position], label, spelling, name.key, *identities[position])
                    for position, (label, spelling, name, _) in enumerate(notes.namings)
                ]
            )

            day, rows = source.day, []
            for relation, item in notes.statements:
                head, tail = relation.head, relation.tail
                score = None if relation.score is None else float(relation.score)
                rows.append((number, head, tail, nodes[head], nodes[tail], relation.label, score, day, offset))
                offset += lines.write(to_line(relation, item))
            add_relations(rows)
