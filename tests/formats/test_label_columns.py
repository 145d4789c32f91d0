"""Sheets of labels whose columns are not the documented ones."""

import pytest
from helpers import marked

import relatum
from relatum.document import JudgedPair
from relatum.errors import InputError

NO, YES = "Aspirin does not cause asthma.,Aspirin,asthma", "Smoking causes cancer.,Smoking,cancer"


@pytest.fixture
def sheet(tmp_path):
    def sheet(columns, first, second):
        (tmp_path / "s.csv").write_text(f"sentence,head,tail,{columns}\n{NO},{first}\n{YES},{second}\n", "utf-8")
        return list(relatum.read(tmp_path / "s.csv"))

    return sheet


def statuses(documents):
    return [[relation.status for relation in document.relations or []] for document in documents]


@pytest.mark.parametrize(
    ("column", "no", "yes"),
    [
        ("label", "0", "1"),
        ("Correct ?", "non", "oui"),
        ("gold", "0.0", "1.0"),
        ("label", "-1", "1"),
        ("valide", "N", "O"),
    ],
)
def test_a_row_marked_false_counts_against_its_relation_alone(sheet, column, no, yes):
    documents = sheet(f"relation,{column}", f"causes,{no}", f"causes,{yes}")
    assert statuses(documents) == [[], ["asserted"]]
    assert documents[0].judged == [JudgedPair(0, 1, ("causes",))]


@pytest.mark.parametrize("mark", ["", "?"])
def test_a_row_that_is_not_marked_yet_is_unknown(sheet, mark):
    unmarked, _, refused = sheet("relation,label", f"causes,{mark}", "causes,1\nAna fears flu.,Ana,flu,causes,0")
    assert (unmarked.relations, refused.relations) == (None, [])


def test_a_number_for_each_relation_is_no_answer(sheet):
    documents = sheet("relation,label", f"\n{NO},".join(["prevents,0"] * 3), f"\n{YES},".join(["causes,1"] * 3))
    assert statuses(documents) == [["asserted"]] * 2


def test_a_total_changes_no_answer_and_a_stray_number_is_named(sheet):
    assert statuses(sheet("relation,label", 'causes,"0,00"', "causes,1\n,,,,7")) == [[], ["asserted"]]
    with pytest.raises(InputError, match="'label' has '2' among its yes and no"):
        sheet("relation,label", "causes,0", f"causes,1\n{YES},causes,2")


def test_a_sheet_of_rejections_of_several_relations_has_no_fact(sheet):
    documents = sheet("relation,label", f"\n{NO},".join(["prevents,0"] * 3), f"\n{YES},".join(["causes,0"] * 3))
    assert statuses(documents) == [[], []]


def test_an_export_says_that_it_widens_a_no(sheet, tmp_path):
    (loss,) = relatum.convert(sheet("relation,label", "causes,0", "causes,1"), tmp_path / "out.csv")
    assert "1 pair checked for only one" in loss


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("FALSE", "TRUE"), ("NO_REL", "causes")])
def test_false_is_no_relation_type(sheet, no, yes):
    documents = sheet("relation", no, yes)
    assert statuses(documents) == [[], ["asserted"]] and documents[0].judged == [JudgedPair(0, 1), JudgedPair(1, 0)]


def test_zero_is_a_type_among_numbered_ones(sheet):
    assert statuses(sheet("relation", "0", "2")) == [["asserted"]] * 2


def test_a_column_of_negations_gives_denials(sheet):
    assert statuses(sheet("relation,negado", "causes,sí", "causes,no")) == [["denied"], ["asserted"]]


@pytest.mark.parametrize(("column", "first", "second"), [("checked", "no", "yes"), ("identidad", "NIE", "DNI")])
def test_other_columns_change_no_label(sheet, column, first, second):
    assert statuses(sheet(f"relation,{column}", f"causes,{first}", f"causes,{second}")) == [["asserted"]] * 2


def test_a_denial_among_comments_is_named_until_it_has_its_column(sheet):
    with pytest.raises(InputError, match="'commentaire' has 'démenti' among other words"):
        sheet("relation,commentaire", "causes,démenti", "causes,à vérifier")
    documents = sheet("relation,commentaire,status", "causes,démenti,denied", "causes,à vérifier,")
    assert statuses(documents) == [["denied"], ["asserted"]]


@pytest.mark.parametrize("link", ["https://example.org/a", "page 3"])
def test_a_press_review_is_no_sheet_of_labels(tmp_path, link):
    (tmp_path / "a.csv").write_text(f"Source;Objet;Lien;Texte\nL'Écho;Nomination;{link};Ana dirige Acme.", "utf-8")
    (document,) = relatum.read(tmp_path / "a.csv")
    assert (document.text, document.entities, document.meta["Lien"]) == ("Ana dirige Acme.", None, link)


def test_an_export_replaces_an_earlier_one_and_no_other_sheet(tmp_path):
    document, own = marked("[Ana|PER] dirige [Acme|ORG].", [(0, "dirige", 1)]), "sentence,head,tail,relation,comment"
    for _ in range(2):
        relatum.convert(document, tmp_path / "export.csv")
    (tmp_path / "a.csv").write_text(own)
    with pytest.raises(InputError, match="is not an export"):
        relatum.convert(document, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == own
