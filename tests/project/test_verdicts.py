"""What a person said about an edge holds against every later model."""

from dataclasses import replace

import pytest
from desk import new_project, pair_reply
from helpers import facts, marked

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
    (document,) = extracted_documents(project, project.types())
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
    assert not is_checked(document, document.relations[0])


def test_a_confirmed_edge_stays_in_and_shows_as_checked(project):
    judge(project, "dirige", accepted=True)
    document = extracted(project, TEXT, [])
    assert facts(document) == [("Claire Morel", "dirige", "Aquitel")]
    assert is_checked(document, document.relations[0])


def test_a_verdict_keeps_what_was_said_about_the_pair_before(project):
    project.log.append(pair_reply(project, TEXT, ("Claire Morel", "PER"), ("Aquitel", "ORG"), "dirige"), "bo")
    judge(project, "founded", accepted=True)
    assert [label for _, label, _ in facts(next(project.labelled_documents()))] == ["dirige", "founded"]
    judge(project, "dirige", accepted=False)
    assert [label for _, label, _ in facts(next(project.labelled_documents()))] == ["founded"]
