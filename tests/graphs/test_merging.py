import pytest
from helpers import marked

import relatum
from relatum.errors import InputError


def groups(*markups, **options):
    """Each node's spellings, with its name first. Documents are d1, d2 and so on."""
    documents = [marked(markup, id=f"d{number}") for number, markup in enumerate(markups, 1)]
    return [[node.name, *node.aliases] for node in relatum.graph(documents, **options).nodes]


@pytest.mark.parametrize(
    ("label", "names"),
    [
        (
            "PER",
            ["Inés Roca", "INES ROCA", "Sra. Inés Roca", "doña Inés Roca", "Roca, Inés", "ROCA Inés", "Inés <b>Roca"],
        ),
        ("Person", ["Jean-Paul Morel", "M. Jean‑Paul Morel", "le docteur Jean Paul Mo\u00adrel"]),
        ("PER", ["Don Harlow", "DON HARLOW", "Mr. Don Harlow"]),
        ("ORG", ["Aquitel", "AQUITEL", "Aquitel S.A.", "aquitel SA", "l’Aquitel"]),
        ("ORG", ["SNCF", "S.N.C.F."]),
        ("LOC", ["EEUU", "EE. UU.", "EE.UU."]),
        ("LOC", ["Saint-Étienne", "St Etienne"]),
        ("Concept", ["ﬁebre amarilla", "FIEBRE AMARILLA"]),
    ],
)
def test_spellings_of_a_full_name_merge_across_documents(label, names):
    (found,) = groups(*(f"[{name}|{label}]" for name in reversed(names)), f"[{names[0]}|{label.lower()}]")
    assert sorted(found) == sorted(names)


def test_the_name_shown_is_the_plainest_full_one():
    assert groups("[MME INÉS ROCA|PER], [Roca|PER], [Roca|PER]", "[Ine\u0301s\n Roca|PER]")[0][0] == "Inés Roca"


@pytest.mark.parametrize(
    "markup",
    [
        "[año|Concept] [ano|Concept]",
        "[papá|MISC] [papa|MISC]",
        "[hepatitis A|Concept] [hepatitis B|Concept] [hepatitis|Concept]",
        "[Ana Peña|PER] [Ana Pena|PER]",
        "[Canal+|ORG] [Canal|ORG]",
        "[El Salvador|LOC] [Salvador|LOC]",
        "[Orange|ORG] [Orange|LOC]",
        "[Jean-Paul Morel|PER] [Paul Morel|PER]",
        "[Morel|PER] [Claire Morel|PER]",
        "[Claire Morel|PER] [Paul Morel|PER] [Morel|PER]",
        "[Claire Morel|PER] [P. Morel|PER]",
        "[Martin Dupont|PER] [M. Martin|PER]",
        "M. [Paul Morel|PER] et Mme [Morel|PER]",
        "[Paul Renard|PER] dirige Dravix. Mme [Renard|PER] vit à Lille.",
        "[Claire Morel|PER] et [M. Morel|PER]",
        "[Pedro Gil|PER] y la señora [Gil|PER]",
        "[Kofi Mensah|PER] et son épouse, Mme [Mensah|PER]",
        "[Tom Ashby Jr.|PER] and [Tom Ashby|PER]",
        "[Juan Pérez García|PER] y su padre, [Juan Pérez|PER], ríen",
        "[El País|ORG] y el [EP|ORG]",
        "[Pedro Gil|PER] y su hijo, el señor [Gil|PER]",
        "[Dominique Morel|PER] : M. [Morel|PER] et Mme [Morel|PER]",
        "[Banque Centrale de Vigo|ORG] [Bureau du Commerce de Vire|ORG] [BCV|ORG]",
    ],
)
def test_different_or_doubtful_names_stay_apart(markup):
    assert len(groups(markup)) == markup.count("[")


@pytest.mark.parametrize(
    ("label", "full", "short"),
    [
        ("PER", "Claire Morel", "Morel"),
        ("PER", "Claire Morel", "Mme Morel"),
        ("PER", "Claire Morel", "C. Morel"),
        ("PER", "Jean-Paul Morel", "J.-P. Morel"),
        ("PER", "Jean-Paul Morel", "JPM"),
        ("PER", "Anne Le Goff", "Le Goff"),
        ("PER", "Iria Valdomar Quiroga", "Valdomar"),
        ("PER", "Iria Valdomar Quiroga", "Valdomar Quiroga"),
        ("ORG", "La République en marche", "LREM"),
        ("LOC", "Estados Unidos", "EE. UU."),
        ("ORG", "Société d’Études de l'Ouest", "S.E.O."),
        ("Concept", "enfermedad pulmonar obstructiva crónica", "EPOC"),
    ],
)
def test_a_short_form_joins_its_full_name_only_in_its_own_document(label, full, short):
    first = f"[{full}|{label}], [Orla Fenwyck|{label}], [{short}|{label}]"
    assert groups(first, f"Hier, [{short}|{label}]") == [[full, short], ["Orla Fenwyck"], [short]]


def test_titles_tell_two_people_with_one_surname_apart():
    markup = "M. [Paul Morel|PER] et Mme [Claire Morel|PER]. [Mme Morel|PER] parle."
    assert groups(markup) == [["Paul Morel"], ["Claire Morel", "Mme Morel"]]


def test_first_names_tell_them_apart_too():
    markup = "[Paul Morel|PER] et [Inés Morel|PER]. [Mme Morel|PER] salue [M. Morel|PER] et sa femme [Inés|PER]."
    assert groups(markup) == [["Paul Morel", "M. Morel"], ["Inés Morel", "Mme Morel", "Inés"]]


def test_a_relative_in_an_opening_phrase_is_not_the_name_that_follows():
    assert groups("[Paul Morel|PER] se tait. Selon son épouse, [Morel|PER] est las.") == [["Paul Morel", "Morel"]]


def test_a_firm_is_not_its_own_subsidiary():
    document = marked("[Aquitel Inc.|ORG], filiale d’[Aquitel SA|ORG]", [(0, "filiale_de", 1)])
    other = marked("[Aquitel SA|ORG] possède [Aquitel Inc.|ORG]", [(0, "possède", 1)])
    one, two = relatum.graph([document, other]).edges
    assert one.source is two.target is not one.target is two.source


def test_a_name_with_a_second_surname_joins_the_one_without():
    first = "[Pedro Salas Romero|PER] llega. [Pedro Salas|PER] habla. [Salas|PER] se va."
    assert groups(first, "[Pedro Salas Romero|PER]") == [["Pedro Salas Romero", "Pedro Salas", "Salas"]]


@pytest.mark.parametrize("short", ["José Luis", "Pedro Salas"])
def test_two_people_who_go_by_one_shorter_name_stay_apart(short):
    articles = (f"[{short} {surname}|PER] llega. [{short}|PER] habla." for surname in ("Romero", "Gil"))
    assert sorted(groups(*articles)) == [[f"{short} Gil", short], [f"{short} Romero", short]]


def test_a_lone_surname_holds_only_in_its_document():
    assert groups("[Morel|PER] puis [Morel|PER]", "Selon [Morel|PER]") == [["Morel"], ["Morel"]]


def test_nobody_is_their_own_relative():
    (edge,) = relatum.graph([marked("[Claire Morel|PER], fille de [Morel|PER]", [(0, "famille", 1)])]).edges
    assert edge.source is not edge.target


def namesakes(*markups, **options):
    documents = [marked(markup, id=f"d{number}") for number, markup in enumerate(markups, 1)]
    return [node.name for node in relatum.graph(documents, **options).nodes if node.possible_namesake]


BAKER, MAYOR = "[Jean Martin|PER] cuit à [Vire|LOC].", "[Jean Martin|PER] dirige [Lima|LOC]. [Martin|PER] parle."


def test_a_person_is_a_possible_namesake_until_other_names_link_the_documents():
    assert namesakes(BAKER, MAYOR) == ["Jean Martin"]
    assert namesakes(BAKER, MAYOR, "[Jean Martin|PER] va de [Vire|LOC] à [Lima|LOC].") == []
    assert namesakes("[Jean Martin|PER] cuit.", "[Jean Martin|PER] cuit.") == []  # one article, printed twice
    assert namesakes("[Vire|LOC] dort.", "Il pleut à [Vire|LOC].") == []


@pytest.fixture
def rules(tmp_path):
    def write(text):
        (tmp_path / "rules.toml").write_text(text, encoding="utf-8-sig")
        return tmp_path / "rules.toml"

    return write


def test_a_split_takes_the_short_forms_with_it(rules):
    split = '[[split]]\nname = "jean martin"\ndocuments = ["d2"]\n'
    assert groups(BAKER, MAYOR, corrections=rules(split))[::2] == [["Jean Martin"], ["Jean Martin", "Martin"]]
    assert groups(BAKER, MAYOR, corrections=rules(split + 'as = "Le maire"'))[2] == [
        "Le maire",
        "Jean Martin",
        "Martin",
    ]


def test_corrections_may_come_from_a_word_processor(rules):
    path = rules("[[merge]]\r\nnames = [“Solmar”,\u00a0“Dravix”]\r\n")
    assert groups("[Dravix|ORG] [Solmar|ORG]", corrections=path) == [["Solmar", "Dravix"]]


def test_a_split_without_documents_sets_a_spelling_apart(rules):
    assert groups("[Mâcon|LOC] [Macon|LOC]", corrections=rules('[[split]]\nname = "Macon"')) == [["Mâcon"], ["Macon"]]
    assert ["Martin"] in groups(MAYOR, corrections=rules('[[split]]\nname = "Martin"'))


def test_merges_chain_and_the_first_name_is_shown(rules):
    path = rules('[[merge]]\nnames = ["Orvanel", "Dravix"]\n[[merge]]\nnames = ["Solmar", "DRAVIX"]')
    found = groups("[Solmar|ORG] [Dravix|ORG] [Dravix|LOC]", corrections=path)
    assert found[0] == ["Orvanel", "Solmar", "Dravix"]


@pytest.mark.parametrize("second", ['["Nordex", "Pollia S.A."]', '["Nordex", "Pollia"]\nlabels = ["ORG"]'])
def test_merges_chain_through_any_spelling_of_a_name(rules, caplog, second):
    path = rules(f'[[merge]]\nnames = ["Aquitel", "Pollia"]\n[[merge]]\nnames = {second}')
    (found,) = groups("[Nordex|ORG] [Pollia|ORG] [Aquitel|ORG]", corrections=path)
    assert found[0] == "Aquitel" and "matches no mention" not in caplog.text


def test_merges_do_not_chain_through_a_surname_with_two_titles(rules):
    path = rules('[[merge]]\nnames = ["Paul Roy", "M. Roy"]\n[[merge]]\nnames = ["Claire Roy", "Mme Roy"]')
    assert groups("[Paul Roy|PER] [Claire Roy|PER]", corrections=path) == [["Paul Roy"], ["Claire Roy"]]


def test_a_relation_is_one_whatever_its_accents():
    documents = [
        marked(f"[{name}|PER] à [Vigo|LOC]", [(0, label, 1)])
        for name, label in [("Ana Gil", "né_à"), ("Luc Roy", "ne a")]
    ]
    assert [edge.label for edge in relatum.graph(documents, relation="NE_A").edges] == ["né_à"] * 2


def test_a_merge_may_be_limited_to_documents_or_join_types(rules):
    path = rules('[[merge]]\nnames = ["Jean Martin", "Martin"]\ndocuments = ["d2"]')
    assert groups(BAKER, "Selon [Martin|PER]", "Pour [Martin|PER]", corrections=path)[::2] == [
        ["Jean Martin", "Martin"],
        ["Martin"],
    ]
    path = rules('[[merge]]\nnames = ["Dravix"]\nlabels = ["org", "LOC"]')
    (node,) = relatum.graph([marked("[Dravix|LOC] [Dravix|ORG]")], corrections=path).nodes
    assert node.label == "ORG"


def test_a_merge_confirms_a_namesake_and_an_unused_rule_is_reported(rules, caplog):
    path = rules('[[merge]]\nnames = ["Jean Martin"]\n[[split]]\nname = "Jean Marten"')
    assert namesakes(BAKER, MAYOR, corrections=path) == []
    assert "split 1 matches no mention of 'Jean Marten'" in caplog.text


def test_each_misspelt_name_of_a_merge_is_reported(rules, caplog):
    groups(BAKER, corrections=rules('[[merge]]\nnames = ["Jean Martin (Vire)", "JEAN MARTIN", "J. Marten"]'))
    assert [record.message.split("'")[1] for record in caplog.records if record.levelname == "WARNING"] == ["J. Marten"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[merge]]\nnames = [A]", "line 2"),
        ("[merge]\nnames = ['A']", r"Begin each with \[\[merge\]\]"),
        ("[[merge]]\nname = 'A'", "merge 1: unknown key 'name'"),
        ("[[split]]\ndocuments = ['d1']", "split 1 needs name"),
        pytest.param("merge = " + "[" * 5000, "rules.toml: ", id="nested"),
        ("[[merge]]\nnames = [['A']]", "Give text in quotes"),
    ],
)
def test_a_faulty_correction_is_named(rules, text, message):
    with pytest.raises(InputError, match=message):
        groups(BAKER, corrections=rules(text))
