"""A table of 2,000 names with no full stop is one "sentence". No command hangs on it or loses a name."""

import pytest
from desk import SCHEMA
from helpers import facts, marked

import relatum

ROWS = 1000


def name(number):
    return "".join(["ba", "lo", "mi", "ra", "ne", "to", "vi", "su", "da", "ke"][int(digit)] for digit in f"{number:03}")


@pytest.fixture(scope="module")
def table():
    cells = [f"[Claire {name(n).title()}|PER] dirige [{name(n).title()}tel|ORG]" for n in range(ROWS)]
    return marked(", ".join(cells), [(2 * n, "dirige", 2 * n + 1) for n in range(ROWS)], id="table")


def test_relations_are_found_from_its_start_to_its_end(model, table):
    given = model.extract(table, keep_entities=True)
    assert given.entities == table.entities
    assert {20 * relation.head // len(table.entities) for relation in given.relations} == set(range(20))


def test_training_finishes(table, small_encoder):
    model = relatum.train([table], encoder=small_encoder, epochs=1, dev=[marked("[Ana|PER] rit.")])
    assert model.schema.relation_names == ["dirige"]


def test_a_project_gives_back_every_label(table, tmp_path):
    relatum.add(relatum.init(tmp_path / "desk", SCHEMA, start_from=""), [table])
    [stored] = relatum.read(tmp_path / "desk")
    assert (stored.text, stored.entities, facts(stored)) == (table.text, table.entities, facts(table))


def test_the_graph_has_every_edge_and_does_not_quote_the_table_for_each(table, tmp_path):
    graph = relatum.graph([table], tmp_path / "graph.json")
    assert (len(graph.nodes), len(graph.edges)) == (2 * ROWS, ROWS)
    assert (tmp_path / "graph.json").stat().st_size < 3000 * ROWS
