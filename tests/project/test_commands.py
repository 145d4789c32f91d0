import json

import pytest
from helpers import facts, marked, run

import relatum
from relatum.errors import InputError, ProjectError, SchemaError
from relatum.project import Project


def test_a_project_from_init_to_remove(tmp_path):
    desk, files = tmp_path / "desk", tmp_path / "articles"
    files.mkdir()
    for name, content in [("one.txt", "Claire Morel dirige Aquitel."), ("two.txt", "Il pleut."), ("bad.pdf", "%PDF")]:
        (files / name).write_text(content)
    assert run("init", desk, "--schema", "newsroom").returncode == 0
    added = run("add", desk, files)
    assert added.returncode == 1
    assert "Added 2 documents" in added.stderr and "bad.pdf" in added.stderr and "Traceback" not in added.stderr
    assert "Erased 1 document." in run("remove", desk, files / "two.txt").stderr
    status = json.loads(run("status", desk, "--json").stdout)
    assert (status["documents"], status["answers"], len(status["schema"]["relations"])) == (1, 0, 13)
    assert "too few to tell" in str(relatum.status(desk))


def test_a_schema_is_inferred_and_labels_are_exported(tmp_path):
    gold = [marked("[Orla Fenwyck|PER] founded [Dravix|ORG].", [(0, "founded", 1)], id="a")]
    relatum.convert(gold, tmp_path / "gold.jsonl")
    desk = relatum.init(tmp_path / "desk", tmp_path / "gold.jsonl")
    with Project.open(desk) as project:
        assert [(kind.name, kind.head, kind.tail) for kind in project.types().schema.relations] == [
            ("founded", ("PER",), ("ORG",))
        ]
    relatum.add(desk, tmp_path / "gold.jsonl")
    relatum.convert(desk, tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == (tmp_path / "gold.jsonl").read_bytes()
    assert facts(next(relatum.read(desk))) == facts(gold[0])


def test_mistakes_change_nothing(tmp_path):
    desk = relatum.init(tmp_path / "desk", "Health")
    relatum.add(desk, relatum.Document("Il pleut.", "rain"))
    with pytest.raises(ProjectError, match="is a project already"):
        relatum.init(desk, "newsroom")
    with pytest.raises(InputError, match="no document 'snow'.*'rain'"):
        relatum.remove(desk, ["rain", "snow"])
    assert relatum.status(desk).documents == 1
    with pytest.raises(SchemaError, match="no schema 'news'. Give health, newsroom"):
        relatum.init(tmp_path / "other", "news")
    with pytest.raises(ProjectError, match="system cannot be 'gpt'.*joint"):
        relatum.init(tmp_path / "other", system="gpt")
    (tmp_path / "bad.toml").write_text('[relations.owns]\nhead = ["PER"]')
    with pytest.raises(SchemaError, match="bad.toml.*'PER' is not an entity type"):
        relatum.init(tmp_path / "other", tmp_path / "bad.toml")
    with pytest.raises(ProjectError, match="not a project.*relatum init"):
        relatum.status(tmp_path / "other")
    assert not (tmp_path / "other").exists()
