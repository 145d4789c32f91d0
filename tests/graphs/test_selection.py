"""Each selection, answered from memory and from an index."""

from dataclasses import replace
from datetime import date

import pytest
from helpers import marked, run

import relatum
from relatum.document import Relation
from relatum.errors import InputError

DOCUMENTS = [
    marked(
        "[Inés Roca|PER] dirige [Solmar S.A.|ORG] à [Vigo|LOC]. [Roca|PER] vit à [Lima|LOC].",
        [(0, "dirige", 1), (3, "vit_à", 4)],
        id="a1",
        meta={"date": "2024-05-01"},
    ),
    marked("[Paul Renard|PER] mène [Solmar|ORG].", [(0, "Dirige", 1)], id="a2", meta={"date": "2026-03-02"}),
    replace(marked("[Paul Renard|PER] loge à [Vire|LOC].", id="a3"), relations=[Relation("vit_à", 0, 1, 0.4)]),
]


@pytest.fixture(params=["memory", "index"])
def select(request, tmp_path):
    relatum.convert(DOCUMENTS, tmp_path / "facts.jsonl")
    index = tmp_path / "index" if request.param == "index" else None
    return lambda **selection: relatum.graph(tmp_path / "facts.jsonl", index=index, **selection)


@pytest.mark.parametrize(
    ("selection", "documents", "names"),
    [
        ({"around": "INES ROCA"}, "a1 a1", "Inés Roca, Solmar S.A., Lima"),
        ({"around": "Roca", "relation": "VIT_À"}, "a1", "Inés Roca, Lima"),
        ({"around": "solmar"}, "a1 a2", "Inés Roca, Solmar S.A., Paul Renard"),
        ({"around": ["Vigo", "Vire"]}, "a3", "Vigo, Paul Renard, Vire"),
        ({"relation": ["dirige"], "since": "2026"}, "a2", "Solmar S.A., Paul Renard"),
        ({"since": date(2026, 3, 2)}, "a2", "Solmar S.A., Paul Renard"),
        ({"since": "3 mars 2026"}, "", ""),
        ({"min_score": 0.5}, "a1 a1 a2", "Inés Roca, Solmar S.A., Vigo, Lima, Paul Renard, Vire"),
    ],
)
def test_a_selection_gives_its_edges_and_their_nodes(select, selection, documents, names):
    graph = select(**selection)
    assert " ".join(row["document"] for row in graph.rows()) == documents
    assert ", ".join(node.name for node in graph.nodes) == names


@pytest.mark.parametrize("written", ["2026", "2026-03", 2026])
def test_a_year_or_a_month_is_a_date(written):
    dated = [replace(DOCUMENTS[1], meta={"date": written})]
    assert [len(relatum.graph(dated, since=since).edges) for since in ("2026", "2027")] == [1, 0]


def test_relations_with_no_date_are_counted_when_left_out(select, caplog):
    assert len(select(around="Paul Renard", since="2020-01").edges) == 1
    assert "have no date like 2026-03-02: 1." in caplog.text


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"around": "Paul Renart"}, "do not name 'Paul Renart'. The closest names are 'Paul Renard'"),
        ({"around": "x' OR true; --"}, "Check its spelling"),
        ({"relation": "dirigeant"}, "no relation 'dirigeant'. Choose among: dirige, vit_à"),
        ({"since": "01/02/2026"}, "no single reading"),
        ({"since": "2026-13"}, "no single reading"),
    ],
)
def test_a_mistaken_selection_is_named(select, selection, message):
    with pytest.raises(InputError, match=message):
        select(**selection)


def test_without_an_output_the_command_lists_the_facts(tmp_path):
    relatum.convert(DOCUMENTS, tmp_path / "facts.jsonl")
    result = run("graph", tmp_path / "facts.jsonl", "--around", "Solmar", "--since", "2026", "--relation", "dirige")
    assert result.stdout == "Paul Renard\tdirige\tSolmar S.A.\t1\ta2\tPaul Renard mène Solmar.\n"
    assert [path.name for path in tmp_path.iterdir()] == ["facts.jsonl"]
