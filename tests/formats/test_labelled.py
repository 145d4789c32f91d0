"""Labels as other tools save them."""

import json

import pytest
from helpers import facts, marked

from relatum.api.conversion import convert, read
from relatum.document import JudgedPair
from relatum.errors import InputError

PARTY = "🎉🎉 Maëlle Torvic dirige Brelanor."
ORLA = "Orla Fenwyck founded Dravix."


@pytest.fixture
def load(tmp_path):
    """Save files, given as text or as JSON, and read the folder."""

    def load(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return list(read(tmp_path, **options))

    return load


def names(document):
    return [entity.text for entity in document.entities]


def region(id, start, end, label, **value):
    return {"id": id, "type": "labels", "value": {"start": start, "end": end, "labels": [label], **value}}


@pytest.mark.parametrize(
    ("format", "offsets"),
    [
        ("doccano", '"start_offset": 5, "end_offset": 18'),
        ("inception", 'begin="26" end="34"'),
        ("inception-json", '"begin": 5'),
        ("brat", "PER 3 16\tMaëlle Torvic"),
        ("label-studio", '"start": 24, "end": 32'),
    ],
)
def test_each_tool_counts_emoji_in_its_own_unit(tmp_path, format, offsets):
    out = tmp_path / "out"
    convert(marked("🎉🎉 [Maëlle Torvic|PER] dirige [Brelanor|ORG]."), out, to_format=format)
    assert offsets in "".join(path.read_text("utf-8") for path in tmp_path.rglob("*") if path.is_file())
    assert names(next(read(out))) == ["Maëlle Torvic", "Brelanor"]


@pytest.mark.parametrize(
    ("text", "first", "second", "expected"),
    [
        ("Acta 1\r\n\r\nIria Valdomar preside Quenzia.\r\n", "10 23", "32 39", ["Iria Valdomar", "Quenzia"]),
        ("Acta 1\r\n\r\nIria Valdomar preside Quenzia.\r\n", "8 21", "30 37", ["Iria Valdomar", "Quenzia"]),
        (PARTY, "5 18", "26 34", ["Maëlle Torvic", "Brelanor"]),
    ],
)
def test_brat_finds_the_unit_from_the_text_column(load, text, first, second, expected):
    [document] = load(
        {"a.txt": text, "a.ann": f"T1\tPER {first}\t{expected[0]}\r\nT2\tORG {second}\t{expected[1]}\r\n"}
    )
    assert (document.text, names(document)) == (text, expected)
    assert document.relations is None  # nobody labelled a relation in this folder


def test_a_byte_order_mark_spoils_nothing(load):
    labels = "\ufeffT1\tPER 0 12\tOrla Fenwyck\nT2\tORG 21 27\tDravix\nR1\tfounded Arg1:T1 Arg2:T2\n"
    brat, record = load({"a.txt": ORLA, "a.ann": labels, "b.jsonl": '\ufeff{"id": "b", "text": "x"}\n'})
    assert facts(brat) == [("Orla Fenwyck", "founded", "Dravix")]
    assert (record.id, record.text) == ("b", "x")


def test_brat_with_old_line_ends_and_suffixes_in_capitals(load):
    labels = "T1\tPER 0 4\tOrla\rT2\tORG 21 27\tDravix\rR1\tfounded Arg1:T1 Arg2:T2\r"
    first, second = load({"a.txt": ORLA, "a.ANN": labels, "b.TXT": ORLA, "b.ann": ""})
    assert (facts(first), second.relations) == ([("Orla", "founded", "Dravix")], [])


def test_brat_sets_are_symmetric_and_triggers_are_not_entities(load):
    labels = (
        "*\tAlias T1 T2\nT1\tPER 0 4\tOrla\nT2\tPER 5 12\tFenwyck\nT3\tFound 13 20\tfounded\nE1\tFound:T3 Agent:T1\n"
    )
    [document] = load({"a.txt": ORLA, "a.ann": labels + "#1\tAnnotatorNotes T1\tsure\nA1\tNegated E1\n"})
    assert names(document) == ["Orla", "Fenwyck"]
    assert [(r.label, r.symmetric) for r in document.relations] == [("Alias", True)]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("T1\tPER 0 4\tOrla\nR1\tx Arg1:T1 Arg2:T9\n", r"a\.ann:2: .*'T9', which is missing"),
        ("T1\tPER 0 400\tOrla\n", r"a\.ann:1: the span \[0, 400\] is outside"),
        ("T1\tPER 1 5\tOrla\n", r"a\.ann:1: .*should read 'Orla'.* 'rla '"),
        ("T1\tPER zero 4\tOrla\n", r"a\.ann:1: .*is not a span"),
    ],
)
def test_brat_faults_name_the_line(load, labels, message):
    with pytest.raises(InputError, match=message):
        load({"a.txt": ORLA, "a.ann": labels})


def test_ehealth_lines_without_labels_are_unknown_and_a_submission_borrows_the_text(load, tmp_path):
    entities = "1\t13 15;16 20\tConcept\tEl asma\n2\t24 27\tConcept\ttos\n"
    gold = load(
        {
            "input_s.txt": "Sin marcar.\n\nEl asma da tos.\n",
            "output_a_s.txt": entities,
            "output_b_s.txt": "same-as\t1\t2\n" * 2,
        }
    )
    assert [(d.id, d.entities and names(d)) for d in gold] == [("s:1", None), ("s:3", ["El asma", "tos"])]
    assert gold[1].entities[0].spans == ((0, 7),)
    assert [relation.symmetric for relation in gold[1].relations] == [True]
    (tmp_path / "input_s.txt").unlink()
    assert [(d.text, len(d.entities)) for d in read(tmp_path, gold=gold)] == [
        ("Sin marcar.", 0),
        ("El asma da tos.", 2),
    ]
    with pytest.raises(InputError, match="input_s.txt is missing"):
        list(read(tmp_path))


def test_semeval_judges_its_pair_both_ways(load):
    records = '1\t"The "<e1>fire</e1>" came from a <e2>spark</e2>."\r\nCause-Effect(e2,e1)\r\nComment:\r\n\r\n'
    labelled, unlabelled = load({"train.TXT": records + '2\t"A <e1>b</e1> <e2>c</e2>"\r\n'})
    assert (labelled.text, facts(labelled)) == ('The "fire" came from a spark.', [("spark", "Cause-Effect", "fire")])
    assert labelled.judged == [JudgedPair(0, 1), JudgedPair(1, 0)]
    assert (names(unlabelled), unlabelled.relations, unlabelled.judged) == (["b", "c"], None, [])


def test_tacred_records_of_one_sentence_are_one_partly_judged_document(load):
    words = ["Orla", "-LRB-", "Dravix", "-RRB-", "Lima"]
    orla = {"token": words, "subj_start": 0, "subj_end": 0, "subj_type": "PER", "obj_type": "ORG"}
    pairs = [(2, "per:employee_of"), (4, "no_relation")]
    [document] = load({"t.json": [orla | {"obj_start": n, "obj_end": n, "relation": label} for n, label in pairs]})
    assert (document.text, facts(document)) == ("Orla ( Dravix ) Lima", [("Orla", "per:employee_of", "Dravix")])
    assert document.judged == [JudgedPair(0, 1), JudgedPair(0, 2)]


def test_dygie_gives_a_relation_the_type_that_is_linked_elsewhere(load):
    ner = [[[0, 0, "place"], [0, 0, "name"], [2, 2, "place"]]]
    record = {"doc_key": "d", "sentences": [["Brest", "en", "mer"]], "ner": ner, "relations": [[[0, 0, 2, 2, "in"]]]}
    [document] = load({"d.jsonl": record})
    assert document.entities[document.relations[0].head].label == "place"


def test_popcorn_links_the_closest_mentions_and_leaves_the_others_unknown(load):
    ana = {"id": 0, "type": "CIVILIAN", "mentions": [{"start": 0, "end": 3}, {"start": 10, "end": 13}]}
    lima = {"id": 1, "type": "PLACE", "mentions": [{"start": 20, "end": 24}]}
    content = {"text": "Ana dort. Ana vit à Lima.", "entities": [ana, lima], "relations": [[0, "RESIDES_IN", 1]]}
    [document] = load({"p.json": {"7": content}})
    assert (document.id, [(r.head, r.tail) for r in document.relations]) == ("7", [(1, 2)])
    assert JudgedPair(0, 2) not in document.judged
    assert JudgedPair(2, 0) in document.judged


@pytest.mark.parametrize(
    ("direction", "expected"),
    [("right", [(0, 1)]), ("left", [(1, 0)]), ("bi", [(0, 1), (1, 0)])],
)
def test_label_studio_directions(load, direction, expected):
    link = {"type": "relation", "from_id": "a", "to_id": "b", "direction": direction, "labels": ["founded"]}
    result = [link, region("a", 0, 12, "PER"), region("b", 21, 27, "ORG")]
    [document] = load({"e.json": [{"data": {"article": ORLA}, "annotations": [{"result": result}]}]})
    assert [(relation.head, relation.tail) for relation in document.relations] == expected


def test_label_studio_skips_and_predictions_are_not_gold_and_ground_truth_wins(load):
    orla, dravix = {"result": [region("a", 0, 12, "PER")]}, {"result": [region("b", 21, 27, "ORG")]}
    tasks = [
        {"annotations": [orla | {"was_cancelled": True}]},
        {"predictions": [orla], "drafts": [orla]},
        {"annotations": [orla | {"ground_truth": True}, dravix]},
    ]
    documents = load({"e.json": [{"data": {"text": ORLA}} | task for task in tasks]})
    assert [d.entities and names(d) for d in documents] == [None, None, ["Orla Fenwyck"]]


def test_label_studio_finds_a_short_text_under_any_key(load):
    tasks = [{"data": {"$undefined$": "Oui."}}, {"data": {"$undefined$": "Non.", "note": "à relire avant demain"}}]
    assert [document.text for document in load({"e.json": tasks})] == ["Oui.", "Non."]


def test_a_correction_made_in_label_studio_outranks_what_was_imported(load, tmp_path):
    convert(marked("[Orla Fenwyck|PER] founded Dravix."), tmp_path / "e.json", to_format="label-studio")
    [task] = json.loads((tmp_path / "e.json").read_text())
    task["annotations"][0].setdefault("ground_truth", True)  # as the server does on import
    task["annotations"].append({"result": [region("b", 21, 27, "ORG")]})
    assert names(load({"e.json": [task]})[0]) == ["Dravix"]


def test_old_label_studio_exports_count_in_utf16(load):
    result = [region("a", 5, 18, "PER", text="Maëlle Torvic")]
    [document] = load({"e.json": [{"data": {"text": PARTY}, "completions": [{"result": result}]}]})
    assert names(document) == ["Maëlle Torvic"]


@pytest.mark.parametrize(
    "files",
    [
        {"e.json": [{"text": ORLA, "annotator": 1, "annotation_id": 1}]},
        {"e.csv": "text,annotator,annotation_id\nA b c,1,1\n"},
    ],
)
def test_label_studio_exports_without_relations_are_named(load, files):
    with pytest.raises(InputError, match="holds no relations. Export the project as JSON"):
        load(files)


def test_only_accepted_prodigy_tasks_are_gold(load):
    words = [("Orla", 0, 4), ("Fenwyck", 5, 12), ("founded", 13, 20), ("Dravix", 21, 27)]
    task = {
        "text": ORLA,
        "tokens": [{"text": word, "start": start, "end": end} for word, start, end in words],
        "spans": [{"start": 0, "end": 12, "token_start": 0, "token_end": 1, "label": "PER"}],
        "relations": [{"head": 1, "child": 3, "label": "founded"}],
    }
    answers = [{"answer": "accept"}, {"answer": "reject"}, {"answer": "ignore"}, {}]
    accepted, *others = load({"p.jsonl": "\n".join(json.dumps(task | answer) for answer in answers)})
    assert facts(accepted) == [("Orla Fenwyck", "founded", "Dravix")]
    assert [document.judgements() for document in others] == [[], [], []]


def test_doccano_offsets_in_code_points_are_not_misread(load):
    files = {"d.jsonl": {"text": PARTY, "label": [[3, 16, "PER"]], "Comments": []}}
    with pytest.raises(InputError, match="--from doccano-code-points"):
        load(files)
    assert names(load(files, format="doccano-code-points")[0]) == ["Maëlle Torvic"]


def test_a_zero_is_not_an_empty_list(load):
    with pytest.raises(InputError, match="0 stands for a list of labels"):
        load({"p.jsonl": {"text": ORLA, "answer": "accept", "relations": 0}})


def test_an_ambiguous_record_names_the_candidates(load):
    record = {"text": ORLA, "answer": "accept", "entities": [{"start_offset": 0, "end_offset": 4, "label": "PER"}]}
    with pytest.raises(InputError, match="could be prodigy or doccano"):
        load({"x.jsonl": record})


def test_xmi_is_read_without_its_type_system(tmp_path):
    document = marked("🎉 [Orla|PER] founded [Dravix|ORG].", [(0, "founded", 1)], id="orla")
    convert(document, tmp_path / "cas", to_format="inception")
    (tmp_path / "cas" / "TypeSystem.xml").unlink()
    assert list(read(tmp_path / "cas")) == [document]


@pytest.mark.parametrize(
    "tags", ["B-PER I-PER B-PER O", "I-PER I-PER B-PER O", "B-PER E-PER S-PER O", "B-PER L-PER U-PER O"]
)
def test_tagging_schemes(load, tags):
    lines = [f"{word} NNP {tag}\n" for word, tag in zip(["Orla", "1\u00a0000", "Ana", "#"], tags.split(), strict=True)]
    [document] = load({"train.txt": "".join(lines)})
    assert (document.text, names(document)) == ("Orla 1\u00a0000 Ana #", ["Orla 1\u00a0000", "Ana"])


def test_a_typed_spreadsheet(load):
    rows = [
        "Relations repérées;;;",
        "Phrase;Sujet;Relation;Objet",
        "Analía et Ana dirigent l’Institut Kervaz.; ana ;dirige;l'Institut  Kervaz",
        ";Analía;aucune;Ana",
        ";;;",
        "Analía et Ana dirigent l’Institut Kervaz. ;Analía;;Kervaz",
    ]
    [document] = load({"labels.csv": "\r\n".join(rows)})
    assert facts(document) == [("Ana", "dirige", "l’Institut Kervaz")]
    assert document.entities[0].spans == ((10, 13),)
    # A row answers for both directions, and an empty relation is no answer.
    assert document.judged == [JudgedPair(0, 1), JudgedPair(1, 0), JudgedPair(2, 0), JudgedPair(0, 2)]


def test_a_type_in_another_case_or_left_out_makes_no_second_mention(load):
    rows = [f"{ORLA},Orla Fenwyck,Dravix,{label},{kind}" for label, kind in [("a", ""), ("b", "PER"), ("c", "per")]]
    [document] = load({"x.csv": "\n".join(["sentence,head,tail,relation,head_type", *rows, rows[0]])})
    assert ([entity.label for entity in document.entities], len(document.relations)) == (["PER", "ENTITY"], 3)


def test_ehealth_with_suffixes_in_capitals(load):
    [document] = load({"input_s.TXT": "Da tos.", "output_a_s.TXT": "1\t3 6\tConcept\ttos", "output_b_s.TXT": ""})
    assert (names(document), document.relations) == (["tos"], [])


def test_a_name_that_is_not_in_its_sentence_names_the_row(load):
    with pytest.raises(InputError, match=r"x\.csv:2: 'Orly' is not in the sentence"):
        load({"x.csv": f"sentence,head,tail,relation\n{ORLA},Orly,Dravix,founded\n"})


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    convert(marked("[=cmd()|PER] paie [@Dravix|ORG]", [(0, "+paie", 1)]), tmp_path / "x.csv")
    assert (
        (tmp_path / "x.csv")
        .read_text("utf-8")
        .splitlines()[1]
        .startswith("'=cmd() paie @Dravix,'=cmd(),'@Dravix,'+paie")
    )
