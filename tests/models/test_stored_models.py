"""Model folders of each released format, which every later version must open.

Never remake an archive: add another beside it. Each holds the kinds of model whose files changed, trained on a random
encoder of one layer and a few dozen words. The joint models' weights were rounded so that they compress.
"""

import json
import tarfile
from pathlib import Path

import pytest
from helpers import facts, marked, run

import relatum
from relatum.errors import ModelError
from relatum.models.base import TrainOptions
from relatum.models.folder import FORMAT_VERSION
from relatum.models.systems import fit_model
from relatum.schema import infer_schema

SENTENCE = "Solmar was founded by Orla Fenwyck in Vigo."


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for version in range(1, FORMAT_VERSION + 1):
        with tarfile.open(Path(__file__).with_name(f"format_{version}.tar.xz")) as archive:
            archive.extractall(folder / str(version), filter="data")
    return folder


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "precision", "score"),
    [
        ("1/joint", "int8", 0.942),
        ("1/joint", "fp32", 0.942),
        ("1/quick", None, 0.989),
        ("1/blend", None, 0.966),
        ("2/joint", "int8", 0.991),
        ("2/joint", "fp32", 0.991),
        ("3/quick", None, 0.993),
    ],
)
def test_a_stored_model_gives_its_first_results_and_is_left_as_it_is(stored, tmp_path, name, precision, score):
    before = contents(stored)
    model = relatum.load(stored / name, precision=precision)
    found = model.extract(SENTENCE)
    assert [(e.text, e.label) for e in found.entities] == [("Solmar", "ORG"), ("Orla Fenwyck", "PER"), ("Vigo", "LOC")]
    assert facts(found) == [("Orla Fenwyck", "founded", "Solmar")]
    assert found.relations[0].score == pytest.approx(score, abs=0.02)
    assert contents(stored) == before
    model.save(tmp_path / "again")
    assert relatum.load(tmp_path / "again", precision=precision).extract(SENTENCE) == found


@pytest.mark.parametrize("name", ["1/joint", "2/joint"])
def test_a_stored_model_keeps_its_statuses(stored, name):
    [relation] = relatum.load(stored / name).extract("Paul Renard ne dirige plus Dravix.").relations
    assert (relation.label, relation.status) == ("dirige", "former")


@pytest.mark.parametrize(("version", "keeps_relations"), [("1", False), ("2", True)])
def test_training_goes_on_from_a_stored_model(stored, monkeypatch, caplog, version, keeps_relations):
    monkeypatch.chdir(stored / version)  # where its encoder is
    documents = [
        marked("[Dravix|ORG] was founded by [Paul Renard|PER] in [Lima|LOC].", [(1, "founded", 0)]),
        marked("[Claire Morel|PER] a visité [Aquitel|ORG] à [Rennes|LOC].", [(0, "visited", 1)]),
    ]
    # One step teaches nothing, so whatever the new model finds is inherited.
    model = fit_model(documents, infer_schema(documents), TrainOptions(epochs=1, start_from=Path("joint")))
    assert model.schema.relation_names == ["founded", "visited"]
    assert [entity.text for entity in model.extract(SENTENCE).entities] == ["Solmar", "Orla Fenwyck", "Vigo"]
    assert ("relations are learned anew" in caplog.text) != keeps_relations
    assert (("Orla Fenwyck", "founded", "Solmar") in facts(model.extract(SENTENCE))) == keeps_relations


def test_a_model_from_a_later_version_is_refused_untouched(stored, tmp_path):
    later, model = tmp_path / "later", relatum.load(stored / "1/quick")
    model.save(later)
    manifest = json.loads((later / "model.json").read_bytes())
    (later / "model.json").write_text(json.dumps(manifest | {"format_version": FORMAT_VERSION + 1}))
    before = contents(later)
    result = run("extract", later, "-", stdin=SENTENCE)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "Upgrade relatum" in result.stderr
    with pytest.raises(ModelError, match="Upgrade relatum"):
        model.save(later)
    assert contents(later) == before
