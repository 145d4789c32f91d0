"""What a person said about an edge holds against every later model."""

from dataclasses import replace

import pytest
from desk import new_project, pair_reply
from helpers import facts, marked

import relatum
from relatum import Document
from relatum.project.extraction import extracted_documents, is_checked
from relatum.project.records import to_labels
from relatum.project.verdicts import Verdict, to_reply

TEXT = "Il pleut. Mme Claire Morel dirige Aquitel."


@pytest.fixture
def project(tmp_path):
    with new_project(tmp_path, [Document(TEXT, "a")]) as project:
        yield project


def judge(project, label, accepted):
    ends = {"head": [(14, 26)], "head_label": "PER", "tail": [(34, 41)], "tail_label": "ORG"}
    verdict = Verdict(token=f"{label} {accepted}", document="a", label=label, accepted=accepted, **ends)
    project.log.append(to_reply(verdict, project), "ana")


def extracted(project, markup, labels):
    found = marked(markup, [(0, label, 1) for label in labels])
    scored = [[replace(item, score=0.9) for item in items] for items in (found.entities, found.relations)]
    prediction = to_labels(Document(TEXT, None, {}, *scored), project.types())
    project.cache.store_predictions([(project.documents.number("a"), prediction)])
    ((_, document),) = extracted_documents(project, project.types())
    return document


@pytest.mark.parametrize(
    "markup",
    [
        "Il pleut. Mme [Claire Morel|PER] dirige [Aquitel|ORG].",
        "Il pleut. [Mme Claire Morel|PER] dirige [Aquitel|ORG].",
        "Il pleut. Mme [Claire Morel|PER] dirige [Aquitel|LOC].",
    ],
)
def test_a_rejected_edge_stays_out_and_the_pairs_other_edges_stay_in(project, markup):
    judge(project, "founded", accepted=False)
    document = extracted(project, markup, ["founded", "dirige"])
    assert facts(document) == [("Claire Morel", "dirige", "Aquitel")]
    assert not is_checked(document.relations[0])


def test_a_confirmed_edge_stays_in_and_shows_as_checked(project):
    judge(project, "dirige", accepted=True)
    document = extracted(project, TEXT, [])
    assert facts(document) == [("Claire Morel", "dirige", "Aquitel")]
    assert is_checked(document.relations[0])


def test_a_verdict_keeps_what_was_said_about_the_pair_before(project):
    project.log.append(pair_reply(project, TEXT, ("Claire Morel", "PER"), ("Aquitel", "ORG"), "dirige"), "bo")
    judge(project, "founded", accepted=True)
    assert [label for _, label, _ in facts(next(project.labelled_documents()))] == ["dirige", "founded"]
    judge(project, "dirige", accepted=False)
    assert [label for _, label, _ in facts(next(project.labelled_documents()))] == ["founded"]


def test_verdicts_override_the_model_wherever_the_project_is_used_as_one(tmp_path, model_folder, small_encoder):
    other = "Claire Morel dirige Aquitel."
    with new_project(
        tmp_path / "desk", [Document(TEXT, "a")], start_from=model_folder, encoder=small_encoder
    ) as project:
        before = project.fingerprint()
        project.add([Document(other)])
        assert project.fingerprint() == before
        judge(project, "dirige", accepted=False)
        judge(project, "founded", accepted=True)
        assert project.fingerprint() != before
    relatum.extract(project.path, [Document(TEXT, "copy"), Document(other)], tmp_path / "facts.jsonl")
    judged, unjudged = relatum.read(tmp_path / "facts.jsonl")
    assert (judged.id, facts(judged), judged.judged) == ("copy", [("Claire Morel", "founded", "Aquitel")], None)
    assert facts(unjudged) == [("Claire Morel", "dirige", "Aquitel")]

    model, given = relatum.load(project.path), marked("Il [pleut|RAIN]. Mme [Claire Morel|PER] dirige [Aquitel|ORG].")
    kept = model.extract(given, keep_entities=True)
    assert (kept.entities, facts(kept)) == (given.entities, facts(judged))
    model.save(tmp_path / "model")
    assert facts(relatum.load(tmp_path / "model").extract(other)) == facts(unjudged)
