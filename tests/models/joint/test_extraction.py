"""Extraction with a small trained model."""

import random
import subprocess
import sys
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from helpers import facts, marked
from hypothesis import given, settings
from hypothesis import strategies as st

import relatum
from relatum import Document, Entity
from relatum.errors import InputError
from relatum.models.joint.decoding import decode_links


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_reloaded_model_gives_back_its_training_data(model_folder, training_documents, precision):
    model = relatum.load(model_folder, precision=precision)
    for gold, found in zip(training_documents, model.extract_many(d.text for d in training_documents), strict=True):
        assert [(e.label, e.spans) for e in found.entities] == [(e.label, e.spans) for e in gold.entities]
        assert [(r.label, r.head, r.tail, r.status) for r in found.relations] == [
            (r.label, r.head, r.tail, r.status) for r in gold.relations
        ]


def test_offsets_count_both_characters_of_a_windows_line_end(model):
    found = model.extract("Il pleut\r\n\r\nIria Valdomar preside Quenzia.\r\n")
    assert [entity.spans for entity in found.entities] == [((12, 25),), ((34, 41),)]


def test_names_come_without_their_elided_article(model):
    found = model.extract("La directrice du groupe d’Orvanel salue l'Institut Kervaz.")
    assert [entity.spans for entity in found.entities] == [((26, 33),), ((42, 57),)]


def test_decomposed_accents_and_corpus_spacing_change_no_score(model):
    texts = ["Maëlle Torvic dirige Brelanor.", "Mae\u0308lle  Torvic dirige Brelanor ."]
    composed, decomposed = model.extract_many(texts)
    assert decomposed.entities[0].text == "Mae\u0308lle  Torvic"
    assert composed.relations == decomposed.relations != []


@pytest.mark.parametrize("filler", ["Il pleut sur le port. ", "Il pleut sur le port, "])
@pytest.mark.parametrize("keep_entities", [False, True])
def test_the_end_of_a_long_text_is_found_exactly_once(model, filler, keep_entities):
    found = model.extract(marked(filler * 2000 + "[Maëlle Torvic|PER] dirige [Brelanor|ORG]."), keep_entities)
    assert [entity.spans for entity in found.entities] == [((44000, 44013),), ((44021, 44029),)]
    assert facts(found) == [("Maëlle Torvic", "dirige", "Brelanor")]


def test_texts_with_nothing_to_find_keep_their_place(model):
    texts = ["", " \n\t", "Il pleut.", "Dravix.", "Orla Fenwyck founded Dravix."]
    results = list(model.extract_many(texts))
    assert [result.text for result in results] == texts
    assert [(result.entities, result.relations) for result in results[:2]] == [([], [])] * 2
    assert facts(results[4]) == [("Orla Fenwyck", "founded", "Dravix")]


def test_a_result_depends_on_neither_its_batch_nor_the_workers(model, model_folder, training_documents):
    rng = random.Random(0)
    words = " ".join(document.text for document in training_documents).split()
    texts = [" ".join(rng.choices(words, k=rng.randint(1, 12))) for _ in range(200)]
    together = list(model.extract_many(texts))
    assert len({entity.score for document in together for entity in document.entities}) > 20
    assert together == [model.extract(text) for text in texts]
    assert together == list(relatum.load(model_folder, workers=3).extract_many(texts[::-1]))[::-1]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(["Claire Morel", "dirige", "Aquitel", "<s>", "<pad>", " ", "\r\n"]) | st.text()))
def test_offsets_point_into_the_untouched_text(model, parts):
    text = " ".join(parts)
    found = model.extract(text)
    assert found.text == text
    assert len({(entity.label, entity.spans) for entity in found.entities}) == len(found.entities)
    assert all(entity.text == text[entity.start : entity.end] == entity.text.strip() for entity in found.entities)


@pytest.mark.parametrize(
    "text",
    [
        '<p><strong>Ma&euml;lle Torvic</strong> dirige&nbsp;<a href="https://example.org">Brelanor</a>.</p>',
        "- Maëlle Torvic¹ dirige Brelanor[12].",
    ],
)
def test_markup_changes_no_score_and_no_name_in_the_graph(model, text):
    found, plain = model.extract_many([text, "Maëlle Torvic dirige Brelanor."])
    assert found.text == text and found.relations == plain.relations != []
    assert [node.name for node in relatum.graph([found]).nodes] == ["Maëlle Torvic", "Brelanor"]


@pytest.mark.parametrize("texts", [["Il pleut.", float("nan")], [{"text": "x"}], {"text": ["x"]}, "x"])
def test_what_is_no_list_of_texts_gets_a_message(model, texts):
    with pytest.raises(InputError, match="Give|Use"):
        list(model.extract_many(texts))


def test_extraction_streams(model):
    endless = (f"Claire Morel dirige Aquitel. {number}" for number in count())
    assert len(list(islice(model.extract_many(endless), 3))) == 3


def test_given_entities_stay_as_they_are(model):
    text = "Claire Morel dirige Aquitel."
    entities = [Entity("org", ((19, 26),)), Entity("DATE", ((13, 19),)), Entity("PER", ((0, 12),))]
    found = model.extract(Document(text, "a1", {"page": 2}, entities), keep_entities=True)
    assert (found.id, found.meta, found.entities) == ("a1", {"page": 2}, entities)
    assert [(r.head, r.label, r.tail) for r in found.relations] == [(2, "dirige", 0)]


def test_given_pairs_are_scored_in_the_order_asked(model):
    documents = [marked("[Orla Fenwyck|PER] founded [Dravix|ORG]."), marked("[Claire Morel|PER] dirige [Aquitel|ORG].")]
    scores = model.score_pairs(documents, [(1, 0, 1), (0, 1, 0), (0, 0, 1)])
    assert model.schema.relation_names == ["dirige", "founded", "lives_in"]
    assert (scores > 0.5).tolist() == [[True, False, False], [False, False, False], [False, True, False]]


def test_a_table_of_two_thousand_names_is_read_to_its_end(model):
    table = marked(" ; ".join(["[Claire Morel|PER] dirige [Aquitel|ORG]"] * 1000))
    found = model.extract(table, keep_entities=True)
    assert len({(r.head, r.tail, r.label) for r in found.relations}) == len(found.relations)
    assert max(relation.tail for relation in found.relations) >= 1990


def test_a_passage_with_absurdly_many_entities_is_refused(model):
    entities = [Entity("PER", ((2 * first, 2 * last + 1),)) for last in range(30) for first in range(last + 1)]
    with pytest.raises(InputError, match="466 entities, and the limit is 400"):
        model.extract(Document("a " * 30, entities=[*entities, Entity("ORG", ((0, 1),))]), keep_entities=True)


def test_extraction_leaves_torch_and_the_hub_unloaded(model_folder):
    code = (
        "import sys, relatum; relatum.extract(sys.argv[1], [{'text': 'Ana vive en Lima.'}]);"
        "assert not {'torch', 'transformers', 'huggingface_hub', 'sqlalchemy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, model_folder], check=True)


@pytest.mark.parametrize(("plain", "statuses"), [(0.99, [0]), (0.8, []), (0.3, [1])])
def test_a_doubtful_plain_fact_is_left_out_rather_than_denied(model, plain, statuses):
    settings = replace(model.settings, thresholds=replace(model.settings.thresholds, plain_fact=0.95))
    scores = np.zeros((2, 2, 3))
    scores[0, 1, 0] = 0.9
    logits = np.broadcast_to(np.log([plain, 1 - plain]), (2, 2, 3, 2))
    assert [link.status for link in decode_links(scores, logits, 0.5, model.labels, settings)] == statuses
