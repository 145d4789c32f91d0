"""One table of labels, saved in the ways that people save it, gives each command the clean file's result."""

import codecs
import gzip
from itertools import count

import pytest
from desk import SCHEMA
from helpers import facts

import relatum

HEADER = "sentence,head,tail,relation,head_type,tail_type\n"
ROWS = """Maëlle Torvic dirige l’Orvanel.,Maëlle Torvic,Orvanel,dirige,PER,ORG
Inés Roca preside Solmar en Lima.,Inés Roca,Solmar,dirige,PER,ORG
Inés Roca preside Solmar en Lima.,Inés Roca,Lima,none,PER,LOC
Paul Renard vive en Vigo.,Paul Renard,Vigo,lives_in,PER,LOC
Paul Renard a visité Dravix.,Paul Renard,Dravix,none,PER,ORG
"""
CLEAN = HEADER + ROWS
SAVED = {
    "Windows-1252": ("a.csv", CLEAN.encode("cp1252")),
    "Unicode text from Excel": ("a.tsv", CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16")),
    "BOM, CRLF and semicolons": ("a.csv", codecs.BOM_UTF8 + CLEAN.replace(",", ";").replace("\n", "\r\n").encode()),
    "title and empty rows": ("a.csv", ("Enquête de mars,,,,,\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n")).encode()),
    "capitals, spaces and accents in the path": ("Pièces jointes/Enquête (2).CSV.GZ", gzip.compress(CLEAN.encode())),
    "labels in another case": ("a.csv", CLEAN.replace("Solmar,dirige,PER", "Solmar,Dirige ,per").encode()),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory, model, small_encoder):
    folder, numbers = tmp_path_factory.mktemp("saved"), count()
    (clean := folder / "clean.csv").write_text(CLEAN, "utf-8")

    def labels(documents):
        return [(d.text, [(e.label, e.text) for e in d.entities], facts(d)) for d in documents]

    def results(name, content):
        work = folder / f"dossier n° {next(numbers)}"
        (path := work / name).parent.mkdir(parents=True)
        path.write_bytes(content)
        relatum.convert(path, work / "converted.jsonl")
        relatum.extract(model, path, work / "facts.jsonl", keep_entities=True, workers=1)
        relatum.add(relatum.init(work / "desk", SCHEMA, start_from=""), path)
        trained = relatum.train(path, system="quick", encoder=small_encoder)
        graph = relatum.graph(path)
        return {
            "convert": repr(labels(relatum.read(work / "converted.jsonl"))).lower(),
            "extract": [facts(document) for document in relatum.read(work / "facts.jsonl")],
            "add": labels(relatum.read(work / "desk")),
            "train": (trained.schema, labels(trained.extract_many(relatum.read(clean), keep_entities=True))),
            "evaluate": [relatum.evaluate(*pair).relations.f1 for pair in [(clean, path), (path, clean)]],
            "graph": (sorted((n.name, n.label) for n in graph.nodes), sorted(edge.label for edge in graph.edges)),
        }

    return results


@pytest.fixture(scope="module")
def expected(results):
    expected = results("a.csv", CLEAN.encode())
    assert expected["add"][0][2] == expected["train"][1][0][2] == [("Maëlle Torvic", "dirige", "Orvanel")]
    assert (expected["evaluate"], expected["graph"][1]) == ([1, 1], ["dirige", "dirige", "lives_in"])
    return expected


@pytest.mark.parametrize("way", SAVED)
def test_each_command_gives_the_clean_files_result(results, expected, way):
    assert results(*SAVED[way]) == expected
