"""What the annotation server refuses. None of it needs a model."""

import json

import pytest
from desk import new_project, pair_reply
from fastapi.testclient import TestClient
from helpers import run

from relatum.project.records import Labels
from relatum.project.workbench import Workbench
from relatum.schema import Schema
from relatum.web.annotation import LARGEST_REQUEST, LARGEST_UPLOAD, annotation_app

TEXT = "Claire Morel dirige Aquitel."


@pytest.fixture
def project(tmp_path):
    with new_project(tmp_path / "desk", [TEXT], start_from=tmp_path / "no such model") as project:
        yield project


@pytest.fixture
def client(project):
    with Workbench(project) as bench:
        yield TestClient(annotation_app(bench), base_url="http://127.0.0.1")


@pytest.fixture
def reply(project):
    return pair_reply(project, TEXT, ("Claire Morel", "PER"), ("Aquitel", "ORG"), "dirige").model_dump(mode="json")


@pytest.mark.parametrize(
    ("headers", "status"),
    [({"origin": "http://other.example"}, 403), ({"host": "other.example"}, 403), ({"project": "another"}, 409)],
)
def test_other_sites_and_other_projects_pages_store_nothing(client, project, reply, headers, status):
    assert client.post("/api/answers", json=reply, headers=headers).status_code == status
    assert project.log.count() == 0


def test_answers_are_stored_even_when_the_learners_cannot_start(client, project, reply):
    assert client.post("/api/questions", json={"count": 1}).json() == {"cards": [], "state": "preparing"}
    assert client.post("/api/answers", json=reply, headers={"annotator": "In%C3%A9s"}).status_code == 200
    assert "no such model" in client.get("/api/report").json()["detail"]
    assert "no such model" in client.get("/api/state").json()["problem"]
    assert [entry.annotator for entry in project.log.entries()] == ["Inés"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sentence": [0, 10]}, "inside the sentence"),
        ({"sentence": [0, 99]}, "not inside its document"),
        ({"document": 9}, "was removed"),
        ({"relation_types": ["nothing"]}, "no type with the id 'nothing'"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused_with_the_reason(client, project, reply, change, message):
    response = client.post("/api/answers", json=reply | {"asked": reply["asked"] | change})
    assert (response.status_code, project.log.count()) == (422, 0)
    assert message in response.json()["detail"]


def test_dropped_files_keep_their_folders_and_a_bad_one_is_named(client, project):
    files = {"/news/a.txt": b"Il pleut.", "../b.TXT": "Inés".encode("cp1252"), "scan.pdf": b"%PDF"}
    outcome = client.post("/api/documents", files=[("files", item) for item in files.items()]).json()
    assert outcome["added"]["new"] == 2
    assert [message.split(":")[0] for message in outcome["unreadable"]] == ["scan.pdf"]
    assert {d.text for _, d in project.documents.all()} == {TEXT, "Il pleut.", "Inés"}
    client.post("/api/removal", json={"name": client.get("/api/documents?containing=news/").json()[0]})
    assert len(project.documents) == 2


def test_a_schema_edit_that_is_stale_or_wrong_changes_nothing(client, project):
    form = {key: value for key, value in client.get("/api/schema").json().items() if key not in ("names", "shortcuts")}
    before = project.types().schema
    twice = form | {"relations": form["relations"] * 2}
    assert "a name of its own" in client.post("/api/schema", json=twice).json()["detail"]
    assert "changed elsewhere" in client.post("/api/schema", json=form | {"version": "old"}).json()["detail"]
    assert project.types().schema == before
    assert client.post("/api/schema", json=form | {"relations": []}).status_code == 200
    assert project.types().schema == Schema(before.entities)


@pytest.mark.parametrize(
    ("method", "path"),
    [("POST", "removal"), ("POST", "documents"), ("POST", "schema"), ("GET", "export?content=labels&format=jsonl")],
)
def test_only_a_managers_link_changes_or_exports_the_project(project, reply, method, path):
    with Workbench(project) as bench:
        client = TestClient(annotation_app(bench, {"Ana": "a", "Bo": "b"}, managers=["Ana"]))
        ana, bo = ({"authorization": f"Bearer {secret}", "annotator": "Ana"} for secret in "ab")
        form = {key: client.get("/api/schema", headers=bo).json()[key] for key in ("version", "entities")}
        body = {"removal": {"name": project.documents.names()[0]}, "schema": form | {"relations": []}}.get(path)
        assert client.post("/api/answers", json=reply, headers=bo).status_code == 200
        assert client.request(method, f"/api/{path}", json=body, headers=bo).status_code == 403
        assert (len(project.documents), len(project.types().schema.relations)) == (1, 3)
        assert client.request(method, f"/api/{path}", json=body, headers=ana).status_code == 200


def test_only_dropped_files_may_be_large(client, project, reply):
    padded = json.dumps(reply).encode() + b" " * LARGEST_REQUEST
    for content in (padded, iter([padded])):  # with and without its length announced
        response = client.post("/api/answers", content=content, headers={"content-type": "application/json"})
        assert (response.status_code, project.log.count()) == (413, 0)
    large = b'{"text": "Il pleut."}' + b" " * LARGEST_REQUEST
    assert client.post("/api/documents", files={"files": ("a.jsonl", large)}).json()["added"]["new"] == 1
    assert client.post("/api/documents", headers={"content-length": str(LARGEST_UPLOAD + 1)}).status_code == 413


def test_the_kept_graph_follows_answers_extractions_and_corrections(client, project, reply):
    def graph():
        return client.get("/api/graph").text

    assert "Aquitel" not in graph()
    client.post("/api/answers", json=reply)
    assert "Aquitel" in graph()
    client.post("/api/undo", json={"token": reply["token"]})
    assert "Aquitel" not in graph()
    project.cache.store_predictions([(1, Labels(entities=reply["asked"]["pair"], relations=reply["relations"]))])
    assert "Aquitel" in graph()
    (project.path / "graph.corrections.toml").write_text("[oops", encoding="utf-8")
    assert "graph.corrections.toml" in graph()


def test_links_stay_the_same_until_they_are_renewed(project):
    first = project.secrets(["Ana", "Bo"])
    assert project.secrets(["Bo"]) == {"Bo": first["Bo"]} != project.secrets(["Bo"], renew=True)
    assert first["Ana"] != first["Bo"]


def test_another_address_needs_links(project):
    result = run("annotate", project.path, "--host", "0.0.0.0", "--no-browser")
    assert result.returncode == 1
    assert "--annotator" in result.stderr
