"""What depends on all the pieces and on the corrections: reprints, nodes, and the nodes at each relation's ends."""

import json
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.files import replacing
from relatum.graphs.corrections import Corrections
from relatum.graphs.evidence import document_name
from relatum.graphs.index.answering import SUMMARY
from relatum.graphs.index.database import Database, connect, literal, table_path
from relatum.graphs.index.tables import COUNT, NUMBER, TEXT, table
from relatum.graphs.merging import Identity
from relatum.graphs.model import Node
from relatum.graphs.names import names_people
from relatum.graphs.namesakes import possible_namesakes
from relatum.graphs.nodes import Describer, node_id
from relatum.graphs.reprints import Articles
from relatum.graphs.selection import search_keys
from relatum.schema import label_key, loose_key

NODES = {"node": NUMBER, "first": NUMBER, "name": TEXT, "label": TEXT, "aliases": pa.list_(TEXT), "mentions": NUMBER}
NODES |= {"possible_namesake": pa.bool_(), "keys": pa.list_(TEXT)}


def write_links(pieces: list[Path], corrections: Corrections, links: Path) -> None:
    with replacing(links) as folder, connect(links.parent) as database:
        folder.mkdir()
        _open_pieces(database, pieces)
        _find_reprints(database, folder)
        _move_mentions(database, folder, corrections)
        entity_labels = _first_spellings(
            database, "SELECT label FROM every_mention GROUP BY 1 ORDER BY min(mention)", label_key
        )
        relation_labels = _first_spellings(
            database,
            "SELECT label FROM every_relation GROUP BY 1 ORDER BY min((piece::UBIGINT << 48) + line)",
            loose_key,
        )
        _write_nodes(database, folder, Describer(corrections, entity_labels), _namesakes(database))
        _write_statements(database, folder, relation_labels)
        summary = {"relations": relation_labels, "unused": corrections.unused()}
        (folder / SUMMARY).write_text(json.dumps(summary), encoding="utf-8")


def _open_pieces(database: Database, pieces: list[Path]) -> None:
    """Views in which documents and mentions are numbered through all the pieces."""
    counts = [pq.read_metadata(table_path(piece, "documents")).num_rows for piece in pieces]
    befores = [0, *accumulate(counts[:-1])]
    database.run("CREATE TABLE pieces AS SELECT unnest(range(?)) AS piece, unnest(?) AS before", [len(pieces), befores])
    database.run("CREATE MACRO mention_at(document, position) AS (document::UBIGINT << 32) + position")
    for name in "document", "mention", "relation":
        database.view(f"{name}s", pieces)
        numbered = (
            f"SELECT * REPLACE ((before + document)::UINTEGER AS document) FROM {name}s JOIN pieces USING (piece)"
        )
        extra = ", mention_at(document, position) AS mention" if name == "mention" else ""
        database.run(f"CREATE VIEW every_{name} AS SELECT *{extra} FROM ({numbered})")


def _find_reprints(database: Database, folder: Path) -> None:
    """A document that shares no long sentence can neither be a reprint nor have one, so it is left out."""
    candidates = database.rows("""
        WITH long AS NOT MATERIALIZED (SELECT document, unnest(longest) AS wording FROM every_document)
        SELECT document, article, wordings FROM every_document WHERE document IN (
            SELECT document FROM long WHERE wording IN (SELECT wording FROM long GROUP BY 1 HAVING count(*) > 1)
        ) ORDER BY document
    """)
    articles = Articles()
    with table(folder, "reprints", document=COUNT, original=NUMBER) as add:
        for document, own, wordings in candidates:
            if (original := articles.add(set(wordings))) != own:
                add([(document, original)])
    database.view("reprints", [folder])
    database.run("""
        CREATE VIEW articles AS SELECT document, id, coalesce(original, article) AS article
        FROM every_document LEFT JOIN reprints USING (document)
    """)


def _move_mentions(database: Database, folder: Path, corrections: Corrections) -> None:
    """The few mentions whose node a reprint or a correction changes."""
    database.run("CREATE TABLE corrected AS SELECT unnest(?::VARCHAR[]) AS key", [list(corrections.keys())])
    doubtful = database.rows("""
        SELECT mention, node, document, id, article, spelling, type, key, scope
        FROM articles JOIN (
            FROM every_mention
            WHERE (scope <> '' AND document IN (SELECT document FROM reprints))
                OR key IN (FROM corrected) OR own_key IN (FROM corrected)
        ) USING (document) ORDER BY mention
    """)
    with table(folder, "moves", mention=NUMBER, new_node=NUMBER, new_type=TEXT) as add:
        for mention, node, document, id, article, spelling, *first in doubtful:
            identity = corrections.apply(document_name(id, document), spelling, Identity(*first).in_article(article))
            if (new_node := identity.number()) != node:
                add([(mention, new_node, identity.label)])
    database.view("moves", [folder])
    database.run("""
        CREATE VIEW settled AS
        SELECT document, mention, coalesce(new_node, node) AS node, coalesce(new_type, type) AS type, label, spelling
        FROM every_mention LEFT JOIN moves USING (mention)
    """)


def _first_spellings(database: Database, query: str, key: Callable[[str], str]) -> dict[str, str]:
    return {key(label): label for (label,) in reversed(list(database.rows(query)))}


def _namesakes(database: Database) -> set[int]:
    types = database.rows("SELECT DISTINCT type FROM settled")
    columns = database.run(
        """
        SELECT DISTINCT document, node, list_contains(?::VARCHAR[], type) AS is_person FROM settled
        UNION ALL SELECT document, article, false FROM articles WHERE article IS NOT NULL
        ORDER BY document
        """,
        [[key for (key,) in types if names_people(key)]],
    ).fetchnumpy()
    return possible_namesakes(*columns.values())


def _write_nodes(database: Database, folder: Path, describer: Describer, doubtful: set[int]) -> None:
    tallies = database.rows("""
        SELECT node, min(mention) AS first, type, label, spelling, count(*) FROM settled
        GROUP BY ALL ORDER BY node, first
    """)
    with table(folder, "nodes", **NODES) as add:
        for number, group in groupby(tallies, itemgetter(0)):
            (_, first, type_key, label, spelling, count), *others = group
            node, spellings = Node(node_id(number), spelling, label, mentions=count), None
            if others:
                spellings = Counter({spelling: count})
                for *_, spelling, count in others:
                    spellings[spelling] += count
                    node.mentions += count
            describer.complete(node, type_key, spellings, number in doubtful)
            shown = node.name, node.label, node.aliases, node.mentions, node.possible_namesake
            add([(number, first, *shown, search_keys(node))])


def _write_statements(database: Database, folder: Path, labels: dict[str, str]) -> None:
    written = [label for (label,) in database.rows("SELECT DISTINCT label FROM relations")]
    database.run(
        "CREATE TABLE labels AS SELECT unnest(?::VARCHAR[]) AS label, unnest(?::VARCHAR[]) AS shown",
        [written, [labels[loose_key(label)] for label in written]],
    )
    database.run(f"""
        COPY (
            SELECT r.piece AS in_piece, line, document, article, shown AS label, score, day,
                coalesce(h.new_node, head) AS head, coalesce(t.new_node, tail) AS tail
            FROM every_relation r JOIN articles USING (document) JOIN labels USING (label)
            LEFT JOIN moves h ON h.mention = mention_at(document, head_position)
            LEFT JOIN moves t ON t.mention = mention_at(document, tail_position)
        ) TO {literal(str(table_path(folder, "statements")))} (FORMAT parquet)
    """)
