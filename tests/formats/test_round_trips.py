"""Documents go out through each format and come back with all that the format can hold."""

import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import facts, marked
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from relatum.document import STATUSES, Document, Entity, JudgedMention, JudgedPair, JudgedStretch, Relation
from relatum.formats import read_documents, write_documents
from relatum.formats.catalogue import FORMATS

WITH_ENTITIES = [name for name, format in FORMATS.items() if "entities" in format.holds]
WITH_RELATIONS = [name for name, format in FORMATS.items() if "relations" in format.holds]
KEEP_THE_TEXT = {*WITH_ENTITIES} - {"spert", "dygie", "tacred", "iob2", "semeval", "ehealth-kd"}

WORDS = [
    "Maëlle",
    "e\u0301te\u0301",
    "d’Orvanel",
    "🎉",
    "👩🏽‍🔬",
    "año",
    "=1+1",
    "x;=1",
    "'=",
    '"a,b;c"',
    "<b>&amp;",
    "#",
    "Fin.",
    "'",
]
GAPS = [" ", " ", " ", "\r\n", "\n\n", "\u00a0", "\t", "\u2028", ", "]
ENTITY_TYPES = ["PER", "lieu-dit", "employé", "org:x_x41_"]
RELATION_TYPES = ["dirige", "org:founded_by", "né à", "same-as"]

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None, phases=[Phase.generate])


@st.composite
def documents(draw):
    """Accents, emoji, CRLF, nesting, gaps, statuses, a symmetric type and several labels on a pair."""
    text, words = "", []
    for word in draw(st.lists(st.sampled_from(WORDS), min_size=4, max_size=10)):
        words.append((len(text), len(text) + len(word)))
        text += word + draw(st.sampled_from(GAPS))
    positions = st.integers(0, len(words) - 1)
    extents = draw(
        st.lists(st.tuples(positions, positions).map(sorted).map(tuple), min_size=2, max_size=5, unique=True)
    )
    entities = []
    for first, last in extents:
        has_gap = last - first > 1 and draw(st.booleans())
        spans = (words[first], words[last]) if has_gap else ((words[first][0], words[last][1]),)
        entities.append(Entity(draw(st.sampled_from(ENTITY_TYPES)), spans))
    ends = st.integers(0, len(entities) - 1)
    links = st.tuples(st.sampled_from(RELATION_TYPES), ends, ends).filter(lambda link: link[1] != link[2])
    relations = [
        Relation(*link, status=draw(st.sampled_from(STATUSES)), symmetric=link[0] == "same-as")
        for link in draw(st.lists(links, min_size=1, max_size=5, unique=True))
    ]
    return Document(text, meta={"source": "Écho 🎉"}, entities=entities, relations=relations)


def through(format, sent, recognise=True):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out")
        losses = write_documents(sent, path, format)
        return list(read_documents([path], None if recognise and format != "doccano-code-points" else format)), losses


def what_fits(document, format):
    """The entities and relations as this format can tell them apart."""
    holds = FORMATS[format].holds.split()

    def mention(entity):
        spans = entity.spans if "gaps" in holds else ((entity.start, entity.end),)
        if format not in KEEP_THE_TEXT and format not in ("semeval", "ehealth-kd"):  # count what is not spacing
            spans = tuple(len("".join(document.text[:edge].split())) for edge in spans[0])
        return spans, "ENTITY" if format == "semeval" else entity.label

    entities, relations = document.entities, document.relations or []
    if format == "semeval":
        relations = [r for r in relations if not overlap(entities[r.head], entities[r.tail])]
    if format in ("semeval", "tacred"):
        entities = []
    links = [
        (mention(document.entities[r.head]), r.label, r.status, "symmetry" in holds and r.symmetric)
        + mention(document.entities[r.tail])
        for r in relations
    ]
    return sorted(map(mention, entities or [])), sorted(links)


def overlap(first, second):
    return first.start < second.end and second.start < first.end


@pytest.mark.parametrize("format", WITH_RELATIONS)
@seeded
@given(st.lists(documents(), min_size=1, max_size=2, unique_by=lambda document: "".join(document.text.split())))
def test_all_that_a_format_can_hold_is_unchanged(format, sent):
    sent = [replace(document, id=f"n{number}") for number, document in enumerate(sent)]
    back, _ = through(format, sent)
    if format == "semeval":  # a document whose mentions all overlap has no pair to write
        assert [r for d in back for r in what_fits(d, format)[1]] == [r for d in sent for r in what_fits(d, format)[1]]
        return
    holds = FORMATS[format].holds.split()
    for before, after in zip(sent, back, strict=True):
        assert what_fits(after, format) == what_fits(before, format)
        assert "".join(after.text.split()) == "".join(before.text.split())
        assert after.text == before.text or format not in KEEP_THE_TEXT
        assert after.id == before.id or "id" not in holds
        assert after.meta == before.meta or "meta" not in holds


@seeded
@given(documents())
def test_iob2_keeps_or_names_every_mention(document):
    [back], losses = through("iob2", [document])
    kept, sent = what_fits(back, "iob2")[0], what_fits(document, "iob2")[0]
    assert kept and set(kept) <= set(sent)
    assert len(kept) == len(sent) or any(f"left out {len(sent) - len(kept)} mention" in loss for loss in losses)


def test_jsonl_keeps_everything():
    document = Document(
        "Ana\u2028y Luis",
        "a1",
        {"date": "2026-03-02", "tags": ["é"]},
        [Entity("PER", ((0, 3),), 0.5), Entity("PER", ((6, 10),))],
        [Relation("knows", 0, 1, 0.25, "denied", symmetric=True)],
        [JudgedStretch((0, 10), ("PER",), ()), JudgedMention(((0, 1), (2, 3))), JudgedPair(1, 0, ("knows",))],
    )
    sent = [document, Document(""), Document("x", entities=[]), Document("x", entities=[], relations=[], judged=[])]
    assert through("jsonl", sent) == (sent, [])


@pytest.mark.parametrize("format", WITH_RELATIONS)
def test_three_relations_on_one_pair_keep_their_direction(format):
    links = [(0, "founded", 1), (0, "runs", 1), (1, "employs", 0)]
    document = marked("[Orla Fenwyck|PER] founded and runs [Dravix|ORG].", links)
    [back], _ = through(format, [document])
    assert facts(back) == facts(document)


def test_iob2_says_that_it_left_out_the_relations():
    document = marked(
        "[Orla|PER] founded and runs [Dravix|ORG].", [(0, "founded", 1), (0, "runs", 1), (1, "employs", 0)]
    )
    assert "iob2 holds no relations: left out 3 relations." in through("iob2", [document])[1]


def test_nested_spans_survive_brat_and_iob2_names_the_one_it_drops():
    entities = [Entity("PER", ((0, 13),)), Entity("ORG", ((27, 51),)), Entity("LOC", ((42, 51),))]
    text = "Noa Belcastre enseña en la Universidad de Tormaleda."
    document = Document(text, "noa", {}, entities, [Relation("located_in", 1, 2)])
    assert through("brat", [document]) == ([document], [])
    assert any("'Tormaleda' (LOC 42-51)" in loss for loss in through("iob2", [document])[1])


@pytest.mark.parametrize("format", sorted(KEEP_THE_TEXT))
def test_windows_line_ends_and_emoji_move_nothing(format):
    document = marked("🎉🎉 Acta 1\r\n\r\n[Iria Valdomar|PER] preside [Quenzia|ORG].\r\n", [(0, "preside", 1)])
    [back], _ = through(format, [document])
    assert (back.text, back.entities) == (document.text, document.entities)


@pytest.mark.parametrize("format", sorted(KEEP_THE_TEXT | {"dygie", "ehealth-kd"}))
def test_unlabelled_text_does_not_come_back_as_labelled(format):
    [back], _ = through(format, [Document("Il pleut sur Brelanor.")])
    assert back.judgements() == []


@pytest.mark.parametrize("format", ["prodigy", "label-studio"])
def test_predictions_do_not_come_back_as_gold(format):
    predicted = Document("Orla left.", entities=[Entity("PER", ((0, 4),), 0.9)], relations=[])
    [back], losses = through(format, [predicted])
    assert back.entities is None
    assert "predictions" in losses[0]


@pytest.mark.parametrize("format", ["tacred", "csv", "semeval"])
def test_a_long_document_is_cut_where_no_relation_crosses(format):
    markup = "Il pleut sur le port. " * 40 + "[Maëlle|PER] arrive. Elle dirige [Brelanor|ORG]. Il pleut."
    back, losses = through(format, [marked(markup, [(0, "dirige", 1)])])
    [labelled] = [document for document in back if document.relations]
    assert facts(labelled) == [("Maëlle", "dirige", "Brelanor")]
    assert len(labelled.text) < 50
    assert any("cut 1 long document into sentences" in loss for loss in losses)


def test_an_endless_sentence_is_not_repeated_for_each_pair():
    markup = "".join(f"[Maëlle|PER] dirige [Brelanor {number}|ORG], " for number in range(200))
    document = marked(markup, [(n, "dirige", n + 1) for n in range(0, 400, 2)])
    back, _ = through("csv", [document])
    assert sum(len(passage.relations) for passage in back) == 200
    assert max(len(passage.text) for passage in back) < len(document.text) / 2


def test_partial_labels_are_reported_where_they_cannot_be_marked():
    document = marked("[Ana|PER] y [Luis|PER]", judged=[JudgedPair(0, 1)])
    assert any("1 partly labelled document" in loss for loss in through("brat", [document])[1])


def test_a_stray_byte_order_mark_is_no_iob2_token():
    [back], _ = through("iob2", [marked("[Orla|PER] \ufeff rit")])
    assert (back.text, back.entities[0].text) == ("Orla rit", "Orla")


def test_a_blank_text_comes_back_from_a_spreadsheet():
    assert [document.text for document in through("csv", [Document(" ")])[0]] == [" "]


@pytest.mark.parametrize("format", ["brat", "csv", "ehealth-kd", "iob2"])
def test_a_nul_becomes_a_space_in_plain_text(format):
    [back], losses = through(format, [marked("[Orla\0Fenwyck|PER] rit")])
    assert back.entities[0].text == "Orla Fenwyck"
    assert any("NUL" in loss for loss in losses)
