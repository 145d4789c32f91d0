import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from desk import SCHEMA, articles, new_project, pair_reply
from helpers import facts, marked
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text, update

from relatum import Document, Entity, Relation
from relatum.document import JudgedPair
from relatum.errors import InputError, ProjectError
from relatum.project import Project, tables
from relatum.project.database import FORMAT
from relatum.project.documents import LONGEST_SENTENCE
from relatum.project.records import Labels
from relatum.schema import Schema

TEXT = "🎉🎉 Il pleut.\r\nMaëlle Torvic dirige Brelanor."
PAIR = ("Maëlle Torvic", "PER"), ("Brelanor", "ORG")


@pytest.fixture
def project(tmp_path):
    with new_project(tmp_path / "mon bureau é", [Document(TEXT, "a")]) as project:
        yield project


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_migrations_make_the_tables_that_the_code_uses(project):
    assert project.database.value(text("SELECT version_num FROM alembic_version")) == str(FORMAT)
    with project.database.writing() as connection:
        differences = compare_metadata(MigrationContext.configure(connection), tables.metadata)
    assert [d for d in differences if not (d[0] == "remove_table" and d[1].name.startswith("sentence_words"))] == []


def test_a_project_of_the_first_format_still_opens(tmp_path):
    """Never make `format_1/` again: it stands for the projects that people have."""
    with Project.open(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "desk")) as project:
        answered, imported = project.labelled_documents()
        assert facts(answered) == [("Inés Roca", "lives_in", "Vigo"), ("Maëlle Torvic", "heads", "Brelanor")]
        assert [relation.status for relation in answered.relations] == ["asserted", "former"]
        assert facts(imported) == [("Orla Fenwyck", "founded", "Dravix")]
        assert project.log.entries()[0].reply.asked.audit.chance == 0.25
        assert len(project.documents.search("ines", 5)) == 1


def test_a_damaged_database_gets_a_plain_message(project):
    project.close()
    (project.path / "project.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(ProjectError, match="damaged"):
        Project.open(project.path)


def test_adding_again_adds_nothing(project):
    documents = [*articles(3), marked("[Orla Fenwyck|PER] founded [Dravix|ORG].", [(0, "founded", 1)]), Document(" \n")]
    first, second = project.add(documents * 2), project.add(documents)
    assert (first.new, first.known, first.labelled, first.empty) == (4, 4, 1, 2)
    assert (second.new, second.known, second.labelled) == (0, 4, 0)


def test_another_text_under_a_known_id_is_kept_too(project):
    project.add([Document("Il neige.", "a")])
    assert [name[:2] for name in project.documents.names()] == ["a~", "a"]


def test_a_models_output_is_not_taken_for_labels(project):
    added = project.add([Document("Dravix.", entities=[Entity("ORG", ((0, 6),), 0.9)], relations=[])])
    assert (added.new, added.predicted, list(project.labelled_documents())) == (1, 1, [])


def test_a_labelled_file_says_nothing_about_the_types_that_it_never_uses(project):
    added = project.add([marked("[Orla Fenwyck|per] sued [Dravix|ORG].", [(0, "sued", 1)])])
    (document,) = project.labelled_documents()
    assert added.new_types == ("sued",)
    assert [entity.label for entity in document.entities] == ["PER", "ORG"]
    assert [(set(j.entity_types), j.relation_types) for j in document.judged] == [({"PER", "ORG"}, ("sued",))]


def test_labels_on_single_pairs_of_one_text_add_up(project):
    sentence = "[Ana Roca|PER] dirige [Solmar|ORG] et a fondé [Dravix|ORG]."
    project.add(
        marked(sentence, [(0, label, tail)], judged=[JudgedPair(0, tail)])
        for label, tail in [("dirige", 1), ("founded", 2)]
    )
    assert facts(next(project.labelled_documents())) == [
        ("Ana Roca", "dirige", "Solmar"),
        ("Ana Roca", "founded", "Dravix"),
    ]


@st.composite
def labelled(draw):
    content = draw(st.text(st.sampled_from("ab é\u0301🎉\r\n\0.A"), min_size=4, max_size=30).filter(str.strip))
    edges = st.lists(st.integers(0, len(content)), min_size=2, max_size=4, unique=True).map(sorted)
    spans = edges.map(lambda e: tuple(zip(e[::2], e[1::2], strict=False)))
    entities = draw(st.lists(st.builds(Entity, st.sampled_from("AB"), spans), min_size=1, max_size=4, unique=True))
    ends = st.integers(0, len(entities) - 1)
    links = st.builds(Relation, st.sampled_from("rs"), ends, ends, status=st.sampled_from(["asserted", "former"]))
    relations = draw(st.lists(links, max_size=1))
    return Document(content, "d", {"date": "2026-03-02", "n": [1]}, entities, relations)


@settings(max_examples=20)
@given(labelled())
def test_labels_come_back_as_they_went_in(tmp_path_factory, document):
    with new_project(tmp_path_factory.mktemp("desk"), [document], Schema()) as project:
        (stored,) = project.labelled_documents()
    assert replace(stored, relations=[replace(r, symmetric=False) for r in stored.relations]) == document


def test_an_answer_is_stored_by_offsets_into_its_document_and_only_once(project):
    reply = pair_reply(project, TEXT, *PAIR, "dirige")
    project.log.append(reply, "ana")
    project.log.append(reply, "ana")
    ((entry,), (document,)) = project.log.entries(), project.labelled_documents()
    assert (entry.annotator, entry.reply, entry.at[-6:]) == ("ana", reply, "+00:00")
    assert [entity.spans for entity in document.entities] == [((14, 27),), ((35, 43),)]
    assert (document.text, facts(document)) == (TEXT, [("Maëlle Torvic", "dirige", "Brelanor")])


def test_undo_adds_a_row_and_brings_back_the_answer_before(project):
    first, second = pair_reply(project, TEXT, *PAIR, "dirige"), pair_reply(project, TEXT, *PAIR, "founded")
    for reply in (first, second):
        project.log.append(reply, "ana")
    project.log.undo(second.token, "ana")
    project.log.undo(second.token, "ana")
    project.log.append(second, "ana")  # a late repeat of the undone answer
    assert (len(project.log.entries()), project.log.count()) == (3, 1)
    assert next(project.labelled_documents()).relations[0].label == "dirige"
    with pytest.raises(Exception, match="append-only"), project.database.writing() as connection:
        connection.execute(update(tables.answers).values(annotator="bo"))


def test_an_answer_overrides_an_imported_label(project):
    entities = [Entity("PER", ((14, 27),)), Entity("ORG", ((35, 43),))]
    project.add([Document(TEXT, entities=entities, relations=[Relation("founded", 0, 1)])])
    project.log.append(pair_reply(project, TEXT, *PAIR, "dirige"), "ana")
    assert facts(next(project.labelled_documents())) == [("Maëlle Torvic", "dirige", "Brelanor")]


def test_removal_leaves_no_trace_in_any_file(project):
    secret = "Zorglub Xanthippe dirige Wyvernia."
    project.add([Document(secret, "leak"), *articles(5)])
    reply = pair_reply(project, secret, ("Zorglub Xanthippe", "PER"), ("Wyvernia", "ORG"), "dirige")
    project.log.append(reply, "ana")
    project.log.append(pair_reply(project, TEXT, *PAIR, "dirige"), "ana")
    number = project.documents.number("leak")
    project.cache[f"{number}:0:34"] = b"xanthippe's features"
    project.cache.store_predictions([(number, Labels())])
    project.remove([number])
    assert [name for name, data in contents(project.path).items() if b"anthippe" in data or b"yvernia" in data] == []
    assert ([d.id for d in project.labelled_documents()], len(project.cache), project.cache.predicted()) == (
        ["a"],
        0,
        0,
    )
    assert len(project.documents.search("dirige", 50)) == 6
    with pytest.raises(InputError, match="was removed"):
        project.log.append(reply, "ana")


@pytest.mark.parametrize(
    ("query", "hits"),
    [("MAELLE", 1), ("brela*", 1), ("brela", 0), ('"torvic dirige"', 1), ("« dirige torvic »", 0), ('NEAR( " -*', 0)],
)
def test_search_ignores_case_and_accents_and_takes_any_query(project, query, hits):
    found = project.documents.passages(project.documents.search(query, 10))
    assert [passage.text for passage in found] == ["Maëlle Torvic dirige Brelanor."] * hits


def test_a_huge_sentence_is_stored_in_pieces_that_lose_nothing(tmp_path):
    content = "Il pleut sur le port, " * 300 + "x" * 4000 + " fin."
    with new_project(tmp_path, [content], SCHEMA) as project:
        pieces = [passage.text for passage in project.documents.passages(range(1, 100))]
    assert max(map(len, pieces)) <= LONGEST_SENTENCE
    assert "".join(pieces).replace(" ", "") == content.replace(" ", "")
