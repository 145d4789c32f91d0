import csv
import json
import re

import networkx as nx
import pandas
import pytest
import rdflib
from helpers import marked, run
from rdflib.namespace import RDF, RDFS

import relatum
from relatum.errors import InputError

FORMULA, MARKUP = '=HYPERLINK("x");+1', '</data><b>"A" & \\n.</b>'
SENTENCE = f"{FORMULA} dirige\r\n\x02{MARKUP} 🎉"
DOCUMENTS = [
    marked(f"[{FORMULA}|PER] dirige\r\n\x02[{MARKUP}|<ORG>] 🎉", [(0, "@dirige <x>", 1)], id="-1+1"),
    marked(
        "[Inés Roca|PER] quitte [Solmar|ORG] et dirige [Dravix|ORG], filiale de [Quenzia|ORG].",
        [(0, "dirige", 1, "former"), (0, "dirige", 2), (2, "filiale_de", 3)],
        id="a2",
        meta={"date": "2026-03-02"},
    ),
]


@pytest.fixture
def export(tmp_path):
    def write(name):
        relatum.graph(DOCUMENTS, tmp_path / name)
        return tmp_path / name

    return write


def table(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


def test_json(export):
    graph = json.loads(export("g.json").read_bytes())
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    edges = [(names[edge["source"]], edge["status"], names[edge["target"]]) for edge in graph["edges"]]
    assert edges[:2] == [(FORMULA, "asserted", MARKUP), ("Inés Roca", "former", "Solmar")]
    assert (graph["edges"][0]["evidence"][0]["sentence"], graph["nodes"][0]["aliases"]) == (SENTENCE, [])


def test_graphml(export):
    graph = nx.read_graphml(export("g.graphml"))
    source, target, edge = next(iter(graph.edges(data=True)))
    assert (graph.nodes[source]["name"], graph.nodes[target]["name"]) == (FORMULA, MARKUP)
    assert (json.loads(edge["evidence"])[0]["sentence"], edge["articles"], edge["checked"]) == (SENTENCE, 1, False)
    assert graph.number_of_edges() == 4


def test_turtle_states_only_asserted_facts_as_plain_triples(export):
    graph = rdflib.Graph().parse(export("g.ttl"))
    assert {FORMULA, MARKUP, SENTENCE} <= set(map(str, graph.objects()))
    runs = rdflib.URIRef("urn:relatum:relation:dirige")
    assert [str(graph.value(firm, RDFS.label)) for firm in graph.objects(None, runs)] == ["Dravix"]
    assert len(list(graph.subjects(RDF.predicate, runs))) == 2


def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_takes(export):
    for path in export("g.csv"), *export("g.neo4j").iterdir():
        for separator in ",;":
            assert not [cell for row in table(path, delimiter=separator) for cell in row if re.match("[-=+@]", cell)]
    header, first, *others = table(export("g.csv"))
    assert (header[:3], len(others)) == (["source", "relation", "target"], 3)
    assert first[:3] == ["'=HYPERLINK(\"x\");'+1", "'@dirige <x>", MARKUP]


def test_neo4j_files_link_up_and_keep_the_status_in_the_type(export):
    folder = export("g.neo4j")
    (_, *nodes), (_, *edges) = table(folder / "nodes.csv"), table(folder / "relationships.csv")
    assert {end for edge in edges for end in edge[:2]} == {node[0] for node in nodes}
    assert [edge[2] for edge in edges] == ["DIRIGE_X", "DIRIGE_FORMER", "DIRIGE", "FILIALE_DE"]
    assert json.loads(edges[0][-1])[0]["sentence"] == SENTENCE
    assert len((folder / "relationships.csv").read_bytes().splitlines()) == 5


def test_followthemoney_has_no_directorship_for_a_former_director(export):
    entities = [json.loads(line) for line in export("g.ftm.json").read_bytes().splitlines()]
    things, (_, former, director, ownership) = {e["id"]: e for e in entities[:-4]}, entities[-4:]
    assert (former["schema"], former["properties"]["role"]) == ("UnknownLink", ["dirige (former)"])
    assert director["schema"] == "Directorship"
    asset = things[ownership["properties"]["asset"][0]]
    assert (asset["schema"], asset["properties"]["name"]) == ("Company", ["Dravix"])
    assert all(re.fullmatch("[a-z0-9]+", entity["id"]) for entity in entities)


@pytest.mark.parametrize("ending", ["html", "json", "csv", "graphml", "ttl", "neo4j", "ftm"])
def test_an_empty_graph_is_written_too(tmp_path, ending):
    assert relatum.graph([marked("Il pleut.")], tmp_path / f"g.{ending}").edges == []
    assert (tmp_path / f"g.{ending}").exists()


def test_networkx_and_pandas():
    graph = relatum.graph(DOCUMENTS[1:])
    network = graph.to_networkx()
    path = nx.shortest_path(network, graph.nodes[0].id, graph.nodes[-1].id)
    assert [network.nodes[node]["name"] for node in path] == ["Inés Roca", "Dravix", "Quenzia"]
    assert pandas.DataFrame(graph.rows())["target"].tolist() == ["Solmar", "Dravix", "Quenzia"]
    first = pandas.DataFrame(relatum.rows(DOCUMENTS[1:])).iloc[0]
    assert first[["head", "status", "tail_start", "meta_date"]].tolist() == ["Inés Roca", "former", 17, "2026-03-02"]
    assert pandas.DataFrame(relatum.rows(DOCUMENTS[1:], of="entities"))["label"].tolist() == [
        "PER",
        "ORG",
        "ORG",
        "ORG",
    ]


def test_nothing_of_the_users_is_overwritten(tmp_path):
    facts = tmp_path / "facts.json"
    relatum.convert(DOCUMENTS, facts, to_format="jsonl")
    for out, format, message in [
        (facts, None, "is not a graph"),
        (tmp_path, "neo4j", "not a folder of Neo4j import files"),
        (tmp_path / "g.png", None, "names no graph format"),
    ]:
        with pytest.raises(InputError, match=message):
            relatum.graph(facts, out, format=format)
    assert len(list(relatum.read(facts))) == 2


def test_the_command_finds_the_corrections_beside_its_output(tmp_path):
    relatum.convert(DOCUMENTS, tmp_path / "facts.jsonl")
    (tmp_path / "g.corrections.toml").write_text('[[merge]]\nnames = ["Solmar", "Dravix"]')
    result = run("graph", tmp_path / "facts.jsonl", "--out", tmp_path / "g.json")
    assert (result.returncode, result.stdout) == (0, "")
    assert ["Dravix"] in [node["aliases"] for node in json.loads((tmp_path / "g.json").read_bytes())["nodes"]]


def test_a_project_gives_its_labels_as_checked_edges(tmp_path):
    relatum.init(tmp_path / "desk", schema="newsroom")
    relatum.add(tmp_path / "desk", DOCUMENTS[1:])
    graph = relatum.graph([tmp_path / "desk"])
    assert [edge.wording for edge in graph.edges if edge.checked][:2] == ["dirige (former)", "dirige"]
    assert "dirige" in graph.schema.relation_names
