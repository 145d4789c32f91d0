"""Labels as people type them into a project, correct them, and take them out again."""

import shutil
from dataclasses import replace

import pytest
from desk import SCHEMA
from helpers import facts, marked

import relatum
from relatum.document import JudgedPair, Relation
from relatum.errors import InputError, ModelError
from relatum.project import Project
from relatum.project.checked import corrected
from relatum.schema import EntityType, RelationType, Schema

CLAIRE = "Claire Morel dirige Aquitel.,Claire Morel,Aquitel"
ORLA = "Orla Fenwyck founded Dravix.,Orla Fenwyck,Dravix"


@pytest.fixture
def sheet(tmp_path):
    def sheet(*rows, types=",PER,ORG"):
        header = "sentence,head,tail,relation" + ",head_type,tail_type" * bool(types)
        (tmp_path / "s.csv").write_text("\n".join([header, *(row + types for row in rows)]), "utf-8")
        return tmp_path / "s.csv"

    return sheet


@pytest.fixture
def desk(tmp_path, model_folder, small_encoder):
    return relatum.init(tmp_path / "desk", SCHEMA, start_from=str(model_folder), encoder=str(small_encoder))


def labels(project):
    return [label for document in relatum.read(project) for _, label, _ in facts(document)]


def test_names_without_types_get_those_that_the_model_sees(desk, sheet):
    rows = [f"{CLAIRE},sues", f"{ORLA},none", "Inés Roca vive en Vigo.,Inés Roca,Vigo,lives_in"]
    rows.append("Il pleut sur le port.,pleut,port,sues")
    assert relatum.add(desk, sheet(*rows, types="")).new_types == ("sues",)
    found = [[entity.label for entity in document.entities] for document in relatum.read(desk)]
    assert found == [["PER", "ORG"], ["PER", "ORG"], ["PER", "LOC"], ["PER", "ORG"]]
    assert facts(relatum.load(desk).extract("Paul Renard dirige Aquitel."))[-1] == ("Paul Renard", "sues", "Aquitel")
    assert relatum.add(desk, sheet(*rows, types="")).labelled == 0


def test_names_whose_types_nothing_tells_are_left_out_and_counted(tmp_path, sheet, small_encoder, caplog):
    desk = relatum.init(tmp_path / "desk", SCHEMA, start_from="", encoder=str(small_encoder))
    added = relatum.add(desk, sheet(f"{CLAIRE},dirige", f"{ORLA},sues", "Ana visite Lyon.,Ana,Lyon,none", types=""))
    assert (added.untyped, added.new_types) == (4, ())
    assert "such as 'Orla Fenwyck'. Give each one of PER, ORG, LOC" in caplog.text
    assert [[entity.label for entity in document.entities] for document in relatum.read(desk)] == [["PER", "ORG"]]


def test_a_quick_model_of_untyped_pairs_relates_entities_of_any_type(sheet, small_encoder):
    model = relatum.train(sheet(f"{CLAIRE},dirige", f"{ORLA},none", types=""), system="quick", encoder=small_encoder)
    found = model.extract(marked("[Claire Morel|PER] dirige [Aquitel|ORG]."), keep_entities=True)
    assert facts(found) == [("Claire Morel", "dirige", "Aquitel")]


def test_labels_may_be_typed_as_the_page_shows_them(tmp_path, sheet):
    desk = relatum.init(tmp_path / "desk", "newsroom")
    rows = [f"{CLAIRE},Travaille pour", f"{ORLA},a_cree", "Ana salue Solmar.,Ana,Solmar,pas de relation"]
    added = relatum.add(desk, sheet(*rows, "Eva ran Quenzia.,Eva,Quenzia,heads", types=",Personne,organización"))
    assert added.new_types == () and ("a_cree", "a_créé") in added.respelled
    assert labels(desk) == ["travaille_pour", "a_créé", "dirige"]


def test_a_sign_still_tells_two_labels_apart(tmp_path, sheet):
    desk = relatum.init(tmp_path / "desk", Schema((EntityType("PER"), EntityType("ORG")), (RelationType("note A"),)))
    assert relatum.add(desk, sheet(f"{CLAIRE},note A-", f"{ORLA},note-a")).new_types == ("note A-",)


def test_the_latest_row_wins_even_if_it_returns_to_an_earlier_one(desk, sheet):
    for label, expected in [("dirige", 2), ("none", 1), ("dirige", 2)]:
        assert relatum.add(desk, sheet(f"{CLAIRE},{label}", f"{ORLA},dirige")).labelled
        assert labels(desk) == ["dirige"] * expected
    assert relatum.add(desk, sheet(f"{CLAIRE},dirige", f"{ORLA},dirige")).labelled == 0


def test_a_correction_that_drops_a_type_is_pointed_out_and_can_replace_it(desk, sheet, caplog):
    relatum.add(desk, sheet(f"{CLAIRE},dirige"))
    assert relatum.add(desk, sheet(f"{CLAIRE},founded")).contradicted == 1 and "--replace-labels" in caplog.text
    assert relatum.add(desk, sheet(f"{CLAIRE},founded"), replace_labels=True).contradicted == 0
    assert labels(desk) == ["founded"]


def test_removing_an_edited_file_names_its_earlier_versions(desk, sheet, tmp_path, caplog):
    (folder := tmp_path / "articles").mkdir()
    (folder / "bad.pdf").write_text("%PDF")
    (folder / "a.txt").write_text("Jean Dupont travaille pour Norvex.")
    relatum.add(desk, [folder / "a.txt"]), relatum.add(desk, sheet(f"{CLAIRE},dirige", f"{ORLA},founded"))
    (folder / "a.txt").write_text("Une source travaille pour Norvex.")
    assert relatum.add(desk, folder / "a.txt").same_id == 1
    with pytest.raises(InputError, match="the rest was processed.*\n.*bad.pdf"):
        relatum.remove(desk, [folder, sheet(f"{CLAIRE},dirige")])
    assert "another text: 2." in caplog.text and "'a.txt': 'Jean Dupont" in caplog.text and "'s.csv:3'" in caplog.text
    with Project.open(desk) as project:
        assert project.documents.names() == ["s.csv:3", "a.txt"]


def test_a_projects_graph_includes_the_documents_that_no_extraction_has_read(desk, sheet):
    relatum.add(desk, [relatum.Document("Inés Roca vive en Vigo."), sheet(f"{CLAIRE},none", f"{ORLA},dirige")])
    edges = {(edge.source.name, edge.label, edge.checked) for edge in relatum.graph(desk).edges}
    assert edges >= {("Inés Roca", "lives_in", False), ("Orla Fenwyck", "dirige", True)}
    assert "Claire Morel" not in {name for name, *_ in edges}


def test_training_types_a_sheets_names_like_the_labels_beside_it(sheet, small_encoder):
    pairs = sheet("Anne Roy poursuit Aquitel.,Anne Roy,Aquitel,sues", types="")
    typed = marked("[Orla Fenwyck|Person] founded [Dravix|Company].", [(0, "founded", 1)])
    model = relatum.train([typed, pairs], system="quick", encoder=small_encoder)
    assert model.schema.entity_names == ["Company", "Person"]
    assert (model.schema.relations[-1].head, model.schema.relations[-1].tail) == (("Person",), ("Company",))


@pytest.mark.parametrize("name", ["found.jsonl", "found.parquet"])
def test_a_result_with_no_score_is_no_more_a_label_than_the_rest_of_its_file(desk, model, tmp_path, name):
    relatum.convert(
        model.extract_many(["Il pleut.", "Claire Morel dirige Aquitel.", "Il pleut sur le port."]), tmp_path / name
    )
    relatum.convert([marked("Il neige à [Vigo|LOC].")], tmp_path / "gold.jsonl")
    added = relatum.add(desk, [tmp_path / name, tmp_path / "gold.jsonl"])
    assert (added.predicted, added.labelled) == (3, 1)
    relatum.convert(tmp_path / name, tmp_path / "tasks.jsonl", to_format="prodigy")
    assert "accept" not in (tmp_path / "tasks.jsonl").read_text()


def test_a_project_keeps_its_starting_model_wherever_it_goes(desk, tmp_path):
    moved = desk.rename(tmp_path / "moved")
    assert facts(relatum.load(moved).extract("Claire Morel dirige Aquitel."))
    shutil.rmtree(moved / "starting-model")
    with pytest.raises(ModelError, match="change start_from in .*settings.toml"):
        relatum.load(moved)
    with pytest.raises(ModelError, match="not a model"):
        relatum.init(tmp_path / "other", SCHEMA, start_from=str(tmp_path / "nowhere"))
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    ("header", "cells"),
    [("statut de la relation", "dirige;Démentie"), ("état", "dirige;denied"), ("note", "dirige--denied;vu")],
)
def test_a_denial_in_a_sheet_is_never_a_fact(tmp_path, header, cells):
    rows = [f"phrase;sujet;objet;document;relation;{header}", "Ana nie diriger Acme et Vigo.;Ana;Vigo;a;non;"]
    (tmp_path / "s.csv").write_text("\n".join([*rows, f";Ana;Acme;a;{cells}"]), "utf-8")
    assert [(r.label, r.status) for r in next(relatum.read(tmp_path / "s.csv")).relations] == [("dirige", "denied")]


def test_a_column_of_relations_that_is_not_read_is_named(tmp_path, caplog):
    (tmp_path / "s.csv").write_text("phrase;personne;organisation;relation\nAna dirige Acme.;Ana;Acme;dirige")
    assert [d.entities for d in relatum.read(tmp_path / "s.csv")] == [None]
    assert "'relation' is not read as labels" in caplog.text


def test_a_column_of_tenses_is_no_status(tmp_path):
    (tmp_path / "s.csv").write_text(f"sentence,head,tail,relation,tense\n{ORLA},founded,past")
    assert next(relatum.read(tmp_path / "s.csv")).relations[0].status == "asserted"


def test_a_persons_negative_among_results_is_a_label(desk, model, tmp_path):
    mixed = [model.extract("Claire Morel dirige Aquitel."), marked("[Ana|PER] salue [Solmar|ORG].")]
    relatum.convert(mixed, tmp_path / "mixed.jsonl")
    assert relatum.add(desk, tmp_path / "mixed.jsonl").labelled == 1


@pytest.mark.parametrize("options", [{"text_column": "evolucion"}, {"format": "lines"}])
def test_a_file_is_removed_with_the_options_that_added_it(desk, tmp_path, options):
    (path := tmp_path / "n.csv").write_text("motivo;evolucion\nDolor de cabeza fuerte;Mejora con el reposo")
    count = relatum.add(desk, path, **options).new
    with pytest.raises(InputError, match="--text-column"):
        relatum.remove(desk, path)
    assert relatum.remove(desk, path, **options) == count and relatum.status(desk).documents == 0


def test_a_date_that_could_not_be_read_is_replaced_and_no_other(desk):
    def add(**meta):
        return relatum.add(desk, {"text": "Ana Gil dirige Dravix.", "meta": meta}).dated

    assert [add(date="02/03/26", page=1), add(date="2026-03-02"), add(date="2027-01-01", page=2)] == [0, 1, 0]
    with Project.open(desk) as project:
        assert [d.meta for _, d in project.documents.all()] == [{"date": "2026-03-02", "page": 1}]


def test_a_pair_that_was_left_out_checks_no_name(desk, sheet):
    relatum.add(desk, sheet("Claire Morel a reçu le prix à Vigo.,Claire Morel,prix,a_reçu", types=""))
    assert all(document.judged == [] for document in relatum.read(desk)) and labels(desk) == []


@pytest.mark.parametrize("description", ["", "A person funds a firm."])
def test_new_argument_types_widen_an_inferred_relation_and_are_named_for_a_described_one(tmp_path, caplog, description):
    funds = RelationType("funds", description, ("PER",), ("ORG",))
    desk = relatum.init(tmp_path / "desk", Schema(SCHEMA.entities, (funds,)))
    relatum.add(desk, marked("[Dravix|ORG] funds [Solmar|ORG].", [(0, "funds", 1)]))
    with Project.open(desk) as project:
        assert project.types().schema.relations[0].allows("ORG", "ORG") != bool(description)
    assert ("funds from ORG to ORG (1)" if description else "funds now runs from ORG, PER to ORG") in caplog.text


def test_a_new_label_in_two_spellings_is_one_type(desk, sheet):
    assert relatum.add(desk, sheet(f"{CLAIRE},a créé", f"{ORLA},a_cree")).new_types == ("a créé",)
    assert labels(desk) == ["a créé"] * 2


def test_a_sheet_of_rejections_alone_counts(desk, sheet):
    relatum.add(desk, sheet(f"{CLAIRE},dirige"))
    relatum.add(desk, sheet(f"{CLAIRE},none"))
    assert labels(desk) == [] and relatum.graph(desk).edges == []


def test_a_verdict_on_a_symmetric_relation_holds_either_way():
    text = "[Claire|PER] et [Paul|PER]"
    found = replace(
        marked(text), relations=[Relation("famille", 0, 1, 0.9, symmetric=True), Relation("aide", 0, 1, 0.9)]
    )
    assert facts(corrected(found, marked(text, judged=[JudgedPair(1, 0)]))) == [("Claire", "aide", "Paul")]


def test_a_project_with_a_starting_model_and_no_types_has_no_model_yet(tmp_path, model_folder, small_encoder):
    desk = relatum.init(tmp_path / "desk", start_from=str(model_folder), encoder=str(small_encoder))
    with pytest.raises(ModelError, match="no model yet"):
        relatum.load(desk)


def test_a_projects_labels_are_not_scored_as_predictions(desk, sheet, model_folder):
    relatum.add(desk, gold := sheet(f"{CLAIRE},dirige"))
    for model in desk, model_folder:
        with pytest.raises(InputError, match="relatum extract"):
            relatum.evaluate(gold, model)


def test_a_projects_model_names_an_entity_type_that_it_does_not_know(desk, caplog):
    relatum.load(desk).extract(marked("[Claire Morel|Person] dirige [Aquitel|ORG]."), keep_entities=True)
    assert caplog.text.count("type 'Person' are kept without relations") == 1
