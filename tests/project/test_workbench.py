"""The question loop on a stored project, with the real learners."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from desk import FIRMS, PEOPLE, PLACES, SCHEMA, articles, eventually, new_project, reply_to
from helpers import facts

import relatum
from relatum import Document
from relatum.errors import ProjectError
from relatum.models.base import TrainOptions
from relatum.models.folder import read_manifest
from relatum.models.quick.encoder import Encoder
from relatum.project import Project
from relatum.project.workbench import Workbench
from relatum.schema import RelationType


@pytest.fixture
def make(tmp_path, model_folder, small_encoder):
    projects = []

    def make(documents, schema=SCHEMA, **settings):
        settings = {"start_from": model_folder, "encoder": small_encoder} | settings
        projects.append(new_project(tmp_path / "desk", documents, schema, **settings))
        return projects[-1]

    yield make
    for project in projects:
        project.close()


def no_training(job, folder):
    raise RuntimeError("This test trains nothing.")


def answer(bench, count, annotator="ana", **options):
    """Answer up to `count` questions, and return their cards."""
    answered = []
    while len(answered) < count and (cards := bench.ask(annotator, annotator, wait=300)[0]):
        bench.answer(reply_to(cards[0], bench.project.types(), **options), annotator, annotator)
        answered += cards
    return answered


@pytest.mark.parametrize("capacity", [2000, 50], ids=["whole", "rotating"])
def test_no_question_returns_after_a_restart_and_every_document_is_reached(make, model_folder, capacity):
    project = make(articles(30))

    def copy_starter(job, folder):
        shutil.copytree(model_folder, folder)

    with Workbench(project, copy_starter, capacity) as bench:
        first = answer(bench, 20)
        bench.retraining.request()
    with Project.open(project.path) as reopened, Workbench(reopened, copy_starter, capacity) as bench:
        rest = answer(bench, 1000)
        assert bench.ask("ana") == ([], "done")
        assert len(bench.learning.loop) <= capacity
    keys = [card.key for card in first + rest]
    assert (len(first), len(keys)) == (20, len(set(keys)))
    assert len({card.asked.document for card in first + rest}) == 30


def test_answers_go_on_while_the_trainer_is_blocked_and_its_failure_is_shown(make, training_documents):
    project = make([*articles(10), *training_documents])
    entered, release = threading.Event(), threading.Event()

    def trainer(job, folder):
        entered.set()
        release.wait()
        raise MemoryError("out of memory")

    with Workbench(project, trainer) as bench:
        assert entered.wait(300)
        assert len(answer(bench, 10)) == project.log.count() == 10
        assert bench.retraining.describe(bench.learning)["running"]
        release.set()
        assert eventually(lambda: bench.retraining.describe(bench.learning)["failure"]) == "out of memory"
        assert project.log.count() == 10
        assert bench.ask("ana")[1] == "ready"


def test_a_project_that_starts_from_no_model_takes_nothing_from_the_starter(make, training_documents):
    jobs = []
    with Workbench(make(training_documents, start_from=""), lambda job, _: jobs.append(job.options)):
        assert eventually(lambda: jobs)[0] == TrainOptions(encoder=jobs[0].encoder, settings={"starter_share": 0})


def test_a_rare_relation_is_found_by_its_cue_words(make):
    names = [(person, firm, place) for person in PEOPLE for firm in FIRMS for place in PLACES]
    common = [f"{person} a visité {firm} à {place}." for person, firm, place in names] * 10
    rare = [f"{person} a poursuivi {firm} en justice." for person, firm in zip(PEOPLE, FIRMS, strict=False)]
    sued = RelationType("poursuit", "Une personne a poursuivi une entreprise en justice.", ("PER",), ("ORG",))
    documents = [Document(f"{text} Article {n}.") for n, text in enumerate(common + rare)]
    project = make(documents, replace(SCHEMA, relations=(*SCHEMA.relations, sued)))
    with Workbench(project, no_training, capacity=200) as bench:
        asked = answer(bench, 25, cues=[("poursuivi", "poursuit")])
    assert len({card.text for card in asked} & set(rare)) >= 4


def test_a_repeated_sentence_is_asked_once(make):
    sentence = "Il pleut sur le port, il pleut sur le port, Claire Morel dirige Aquitel."
    project = make([sentence, f"Il pleut. {sentence}", sentence.replace("port, C", "port : C")])
    with Workbench(project, no_training) as bench:
        assert len([card for card in answer(bench, 10) if "Aquitel" in card.text]) == 1


def test_people_at_once_get_different_questions_and_a_page_that_leaves_gives_its_own_back(make):
    project = make(articles(10), doubled_share=0)
    with Workbench(project, no_training) as bench:
        held, _ = bench.ask("gone", "gone", count=3, wait=300)
        with ThreadPoolExecutor(3) as pool:
            keys = [card.key for cards in pool.map(lambda name: answer(bench, 100, name), "abc") for card in cards]
        assert len(keys) == len(set(keys)) == project.log.count()
        assert not {card.key for card in held} & set(keys)
        bench.release("gone")
        assert {card.key for card in answer(bench, 100)} >= {card.key for card in held}
        with pytest.raises(ProjectError, match="being annotated already"):
            Workbench(project)


def test_changes_by_another_process_are_noticed_and_a_broken_schema_stops_nothing(make):
    project = make(articles(1))
    with Workbench(project, no_training) as bench:
        answer(bench, 100)
        relatum.add(project.path, articles(3))
        relatum.remove(project.path, "a1")
        schema = (project.path / "schema.toml").read_text(encoding="utf-8")
        types = project.types()
        eventually(lambda: bench.learning and bench.learning.stamp == project.stamp())
        (project.path / "schema.toml").write_text(schema + "[oops", encoding="utf-8")
        assert "schema.toml" in eventually(lambda: bench.problem)
        (card,), _ = bench.ask("ana")
        bench.answer(reply_to(card, types), "ana")
        assert card.asked.document == project.documents.number("a2")
        (project.path / "schema.toml").write_text(schema, encoding="utf-8")
        eventually(lambda: not bench.problem)


def test_a_renamed_type_keeps_what_the_starting_model_knew(make, tmp_path):
    project = make(articles(2))
    path = project.path / "schema.toml"
    path.write_text(path.read_text("utf-8").replace(".dirige]", ".heads]").replace(".PER]", ".Person]"), "utf-8")
    project.model().save(tmp_path / "model")
    document = relatum.load(tmp_path / "model").extract("Claire Morel dirige Aquitel.")
    assert (facts(document), document.entities[0].label) == ([("Claire Morel", "heads", "Aquitel")], "Person")


def test_imported_labels_are_encoded_once_and_erased_with_their_document(make, training_documents, monkeypatch):
    project, read, encode = make(training_documents[:6], start_from=""), [], Encoder.read
    monkeypatch.setattr(Encoder, "read", lambda self, passage: read.append(passage) or encode(self, passage))
    with Workbench(project, no_training) as bench:
        bench.ready(wait=300)
    at_first = len(read)
    project.model()
    types = len(SCHEMA.entities) + len(SCHEMA.relations)
    assert len(read) - at_first <= 2 * types < at_first  # only their names and descriptions are read again
    project.remove([number for number, _ in project.documents.all()])
    assert len(project.cache) == 0


def test_a_background_process_trains_the_projects_own_system(make, training_documents):
    project = make([*articles(3), *training_documents], system="quick")
    with Workbench(project) as bench:
        answer(bench, 3)
        eventually(lambda: (state := bench.retraining.describe(bench.learning))["contest"] or state["failure"])
        assert bench.retraining.describe(bench.learning)["failure"] is None
    assert read_manifest(project.trained.newest().folder).system == "quick"


def test_train_saves_the_model_that_status_describes_and_removal_erases_it(make, training_documents, tmp_path):
    project = make(training_documents)
    relatum.train(project.path, tmp_path / "model", epochs=1)
    trained = project.trained.newest()
    project.train(TrainOptions(epochs=1))
    assert project.trained.newest() == trained
    status = str(relatum.status(project.path))
    assert "held-out answers" in status and "dirige" in status and "too few to tell" in status
    saved, described = (
        relatum.load(path).extract("Inés Roca dirige Solmar.") for path in (tmp_path / "model", project.path)
    )
    assert facts(saved) == facts(described) == [("Inés Roca", "dirige", "Solmar")]
    relatum.remove(project.path, next(project.labelled_documents()).id)
    assert not trained.folder.exists()
