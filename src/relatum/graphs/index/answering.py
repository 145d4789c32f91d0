"""Reading from the index the nodes and statements that a selection may want."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from relatum.graphs.corrections import Corrections
from relatum.graphs.index.database import Database, connect
from relatum.graphs.index.statements import LINES, Reader
from relatum.graphs.model import Edge, Graph, Node
from relatum.graphs.names import keys_of
from relatum.graphs.nodes import node_id
from relatum.graphs.selection import Selection

SUMMARY = "summary.table"
LIKELY = 200  # names offered to the search for a misspelled one


def answer(links: Path, pieces: list[Path], corrections: Corrections, selection: Selection) -> Graph:
    summary = json.loads((links / SUMMARY).read_bytes())
    corrections.warn_of(summary["unused"])
    selection.check_relations(summary["relations"])
    with connect(links.parent) as database:
        database.view("nodes", [links])
        database.view("statements", [links])
        centres = _centres(database, selection)
        _find(database, selection, centres, [summary["relations"][key] for key in selection.relation_keys])
        touched = "node IN (SELECT head FROM found UNION SELECT tail FROM found UNION FROM centres)"
        nodes = _nodes(database, "true" if selection.keeps_lone_nodes else touched)
        statements = list(filter(selection.may_keep, _statements(database, pieces, nodes)))
    return selection.graph(list(nodes.values()), statements, {nodes[number] for number in centres})


def _nodes(database: Database, condition: str, *parameters: object) -> dict[int, Node]:
    columns = "node, name, label, aliases, mentions, possible_namesake"
    rows = database.rows(f"SELECT {columns} FROM nodes WHERE {condition} ORDER BY first", *parameters)
    return {
        number: Node(node_id(number), name, label, tuple(aliases), mentions, is_namesake)
        for number, name, label, aliases, mentions, is_namesake in rows
    }


def _centres(database: Database, selection: Selection) -> list[int]:
    def likely(name: str) -> list[str]:
        closeness = "jaro_winkler_similarity(lower(name), lower(?))"
        query = f"SELECT name FROM nodes ORDER BY {closeness} DESC, mentions DESC LIMIT {LIKELY}"
        return [found for (found,) in database.rows(query, name)]

    keys = [key for name in selection.around for key in keys_of(name)]
    has_key = "node IN (SELECT node FROM (SELECT node, unnest(keys) AS key FROM nodes) WHERE key IN ?)"
    nodes = _nodes(database, has_key, keys) if keys else {}
    centres = selection.centres(list(nodes.values()), likely)
    return [number for number, node in nodes.items() if node in centres]


def _find(database: Database, selection: Selection, centres: list[int], labels: list[str]) -> None:
    database.run("CREATE TABLE centres AS SELECT unnest(?::UBIGINT[]) AS node", [centres])
    conditions = {
        "(score IS NULL OR score >= ?)": selection.min_score,
        "(day IS NULL OR day >= ?)": selection.since,
        "label IN ?": labels,
    }
    given = {condition: value for condition, value in conditions.items() if value}
    numbers = ", ".join(f"{number}::UBIGINT" for number in centres)  # written out, they filter during the scan
    near = f"(head IN ({numbers}) OR tail IN ({numbers}))" if centres else "true"
    database.run(f"CREATE TABLE found AS FROM statements WHERE {' AND '.join([near, *given])}", list(given.values()))


def _statements(database: Database, pieces: list[Path], nodes: dict[int, Node]) -> Iterator[Edge]:
    rows = database.rows("SELECT in_piece, line, document, article, head, label, tail FROM found ORDER BY 1, 2")
    reader = Reader()
    for piece, group in groupby(rows, itemgetter(0)):
        with (pieces[piece] / LINES).open("rb", buffering=1024) as lines:
            for _, line, document, article, head, label, tail in group:
                lines.seek(line)
                yield reader.statement(lines.readline(), document, article, nodes[head], label, nodes[tail])
