import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

import relatum
from relatum.models.folder import read_manifest
from relatum.models.starter import WEIGHTS, starter_folder
from relatum.project.schema_file import bundled_schema

EXTRACT = """
import sys, relatum
document = relatum.load("starter").extract("Claire Morel dirige Aquitel.")
assert not {"torch", "transformers"} & set(sys.modules)
print(*(relation.label for relation in document.relations))
"""


@pytest.fixture(scope="module")
def starter():
    return relatum.load("starter")


def test_the_package_holds_at_most_15_mb_of_weights():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 15_000_000


def test_the_weights_are_for_the_bundled_schema():
    assert read_manifest(WEIGHTS).schema == bundled_schema("newsroom")


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Maëlle Torvic dirige Brelanor.", ("Maëlle Torvic", "dirige", "Brelanor", "asserted")),
        ("Maëlle Torvic ne dirige plus Brelanor.", ("Maëlle Torvic", "dirige", "Brelanor", "former")),
        ("Orvanel pourrait racheter Brelanor.", ("Orvanel", "possède", "Brelanor", "planned")),
        ("Iria Valdomar vive en Lugo.", ("Iria Valdomar", "vit_à", "Lugo", "asserted")),
        ("Orla Fenwyck allegedly owns Dravix.", ("Orla Fenwyck", "possède", "Dravix", "alleged")),
        ("Iria Valdomar nació en Lugo.", ("Iria Valdomar", "né_à", "Lugo", "asserted")),
        ("Iria Valdomar, ex-directora de Quenzia, habló ayer.", ("Iria Valdomar", "dirige", "Quenzia", "former")),
        ("Iria Valdomar niega haber fundado Quenzia.", ("Iria Valdomar", "a_créé", "Quenzia", "denied")),
        ("CLAIRE MOREL DIRIGE AQUITEL.", ("CLAIRE MOREL", "dirige", "AQUITEL", "asserted")),
        ("ORLA FENWYCK FOUNDED DRAVIX IN BRISTOL", ("ORLA FENWYCK", "a_créé", "DRAVIX", "asserted")),
        ("Orla Fenwyck founded Dravix.", ("Orla Fenwyck", "a_créé", "Dravix", "asserted")),
    ],
)
def test_a_tie_comes_out_with_its_status(starter, text, fact):
    found = starter.extract(text)
    names = [entity.text for entity in found.entities]
    assert [(names[r.head], r.label, names[r.tail], r.status) for r in found.relations] == [fact]


def test_an_alleged_tie_is_no_plain_fact(starter):
    (relation,) = starter.extract("Maëlle Torvic serait la véritable dirigeante de Brelanor.").relations
    assert relation.status != "asserted"


def test_names_that_only_meet_have_no_relation(starter):
    found = starter.extract("Maëlle Torvic a critiqué Brelanor à Vannes.")
    assert ([entity.label for entity in found.entities], found.relations) == (["PER", "ORG", "LOC"], [])


def test_two_first_runs_join_it_once_without_torch_and_mend_a_damaged_copy(tmp_path, monkeypatch):
    folder = tmp_path / "relatum" / starter_folder().name
    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    left_by_a_kill = folder.with_name(f".{folder.name}.x1")
    for remains in (folder, left_by_a_kill):
        remains.mkdir(parents=True)
        (remains / "embeddings.npy").write_bytes(b"cut short")

    command = [sys.executable, "-c", f"import logging; logging.basicConfig(level='INFO'){EXTRACT}"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    outputs, messages = zip(*(run.communicate() for run in runs), strict=True)

    assert outputs == ("dirige\n", "dirige\n"), messages
    assert "".join(messages).count("Preparing the starter") == 1
    assert [path for path in folder.parent.iterdir() if path.is_dir()] == [folder]
