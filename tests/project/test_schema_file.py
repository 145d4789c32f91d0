import re

import pytest
from desk import SCHEMA, new_project, pair_reply
from helpers import facts

import relatum
from relatum.errors import SchemaError
from relatum.project import Project
from relatum.project.schema_file import bundled_names, bundled_schema, read_schema

TEXT = "Claire Morel dirige Aquitel."


@pytest.fixture
def project(tmp_path):
    with new_project(tmp_path / "desk", [TEXT]) as project:
        project.log.append(pair_reply(project, TEXT, ("Claire Morel", "PER"), ("Aquitel", "ORG"), "dirige"), "ana")
        yield project


def edit(project, change, encoding="utf-8", newline="\n"):
    path = project.path / "schema.toml"
    path.write_text(change(path.read_text(encoding="utf-8")), encoding=encoding, newline=newline)


def without(section, name):
    return lambda text: re.sub(rf"\[{section}\.{name}\][^[]*(\[\"[^[]*)*", "", text)


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_schema_survives_being_written_and_has_three_languages(name, tmp_path):
    schema = bundled_schema(name)
    assert (len(schema.entities), len(schema.relations)) == (4, 13)
    assert all(set(kind.display) == {"en", "fr", "es"} and kind.description for kind in schema.relations)
    with new_project(tmp_path, schema=schema) as project:
        assert project.types().schema == schema


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_renaming_in_any_editor_keeps_the_answers(project, encoding):
    def rename(text):
        return text.replace("[relations.dirige]", '[relations."préside"]').replace("[entities.PER]", "[entities.Human]")

    edit(project, rename, encoding, "\r\n")
    (document,) = project.labelled_documents()
    assert facts(document) == [("Claire Morel", "préside", "Aquitel")]
    assert document.entities[0].label == "Human"
    assert read_schema(project.path / "schema.toml").schema.relations[0].head == ("Human",)


CLEAN = """[entities.PER]
[relations."s'oppose à"]
description = "Il dit « non » à l’autre, pour 5 €."
head = ["PER"]
symmetric = true
examples = ["Inés, seule, s’oppose à Yann.", "Non."]
display = { en = "opposes" }"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "typed",
    [
        CLEAN,
        CLEAN.replace('"s\'oppose à"', "s'oppose à").replace("true", "True"),
        CLEAN.replace(" = ", "\xa0=\xa0").replace("\n", "\t\n\n"),
        re.sub('"(.*?)"', r"“\1”", CLEAN),
        re.sub('"(.*?)"', "«\xa0\\1\xa0»", CLEAN),
    ],
    ids=["clean", "unquoted", "spaces", "curly", "french"],
)
def test_a_schema_typed_in_notepad_gives_the_clean_files_types(tmp_path, typed, encoding):
    (tmp_path / "clean.toml").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "schema.toml").write_text(typed, encoding=encoding, newline="\r\n")
    with Project.create(tmp_path) as project:
        assert project.types().schema == read_schema(tmp_path / "clean.toml").schema


def test_the_ending_that_notepad_adds_is_named(project, tmp_path):
    saved = (project.path / "schema.toml").rename(project.path / "schema.toml.txt")
    with pytest.raises(SchemaError, match="Rename schema.toml.txt to schema.toml"):
        project.types()
    assert relatum.status(relatum.init(tmp_path / "other", saved)).schema == SCHEMA


def test_two_types_may_swap_names(project):
    edit(
        project,
        lambda text: text.replace(".dirige]", ".X]").replace(".founded]", ".dirige]").replace(".X]", ".founded]"),
    )
    assert facts(next(project.labelled_documents())) == [("Claire Morel", "founded", "Aquitel")]


def test_a_type_added_later_is_unknown_to_earlier_answers(project):
    edit(project, lambda text: text + '\n[relations.owns]\n# to be refined\nHead = "per"\n')
    (document,) = project.labelled_documents()
    assert {judgement.relation_types for judgement in document.judged} == {("dirige", "founded", "lives_in")}
    assert project.types().schema.relations[-1].head == ("PER",)
    written = (project.path / "schema.toml").read_text(encoding="utf-8")
    assert "# to be refined" in written
    assert project.types().id("relations", "owns") in written


def test_a_removed_type_keeps_its_answers_and_finds_them_when_it_returns(project):
    before = project.types()
    edit(project, without("relations", "dirige"))
    assert project.types().schema.relation_names == ["founded", "lives_in"]
    assert facts(next(project.labelled_documents())) == [("Claire Morel", "dirige", "Aquitel")]
    edit(project, lambda text: text + "\n[relations.Dirige]\n")
    assert project.types().stored.ids["relations"]["Dirige"] == before.id("relations", "dirige")
    assert project.types().shortcuts == before.shortcuts


def test_a_type_that_takes_a_removed_name_does_not_take_its_answers(project):
    edit(project, lambda text: without("relations", "dirige")(text).replace(".founded]", ".dirige]"))
    (document,) = project.labelled_documents()
    assert re.fullmatch(r"dirige \(\w+\)", document.relations[0].label)


def test_a_table_copied_with_its_id_is_a_new_type(project):
    original = project.types().id("relations", "dirige")
    edit(
        project,
        lambda text: text.replace("[relations.dirige]", f'[relations.owns]\nid = "{original}"\n[relations.dirige]'),
    )
    ids = project.types().stored.ids["relations"]
    assert ids["dirige"] == original != ids["owns"]
    assert project.types().shortcuts[original] == 0


def test_another_projects_schema_file_is_matched_by_name(project, tmp_path):
    new_project(tmp_path / "other").close()
    edit(project, lambda _: (tmp_path / "other" / "schema.toml").read_text(encoding="utf-8"))
    assert project.types().schema.relation_names[0] == next(project.labelled_documents()).relations[0].label


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("[relations.owns]\ndescription = Il la possède", r"line \d+.*possède.*straight quotes"),
        ("[relations.dirige]", r"line \d+.*each name once"),
        ("[relations.owns]\nsymetric = true", r"\[relations.owns\]: 'symetric'.*Use: symmetric"),
        ('[relations.owns]\nsymmetric = "yes"', "true or false"),
        ('[relations.owns]\nhead = ["FIRM"]', "'FIRM' is not an entity type.*PER, ORG, LOC"),
        ("[relations.DIRIGE]", "another type has this name"),
        ("[relation.owns]", "Use: relations"),
    ],
)
def test_a_mistake_is_named_and_the_file_is_left_alone(project, addition, message):
    edit(project, lambda text: f"{text}\n{addition}\n")
    before = (project.path / "schema.toml").read_bytes()
    with pytest.raises(SchemaError, match=message):
        project.types()
    assert (project.path / "schema.toml").read_bytes() == before
