"""What the joint model can learn, on a real encoder."""

import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import facts, marked

import relatum
from relatum import Document, Entity, Relation
from relatum.document import JudgedMention, JudgedPair, JudgedStretch
from relatum.errors import InputError, ModelError
from relatum.models.base import TrainOptions
from relatum.models.encoder.export import graph_weights
from relatum.models.joint.calibration import clearly_worse
from relatum.models.joint.examples import make_example
from relatum.models.joint.plan import plan_reading
from relatum.models.joint.settings import Labels
from relatum.models.passages.cutting import JOINED_STOP, split_passages
from relatum.models.passages.excerpts import split_excerpts
from relatum.models.systems import fit_model
from relatum.schema import infer_schema
from relatum.scoring.strict import strict_scores

NESTED = Document(
    "Noa Belcastre enseña en la Universidad de Tormaleda.",
    entities=[Entity("PER", ((0, 13),)), Entity("ORG", ((27, 51),)), Entity("LOC", ((42, 51),))],
    relations=[Relation("located_in", 1, 2)],
)
GAPPED = Document(
    "Fumar causa cáncer de pulmón y garganta.",
    entities=[Entity("ACT", ((0, 5),)), Entity("ILL", ((12, 21), (31, 39))), Entity("ILL", ((12, 28),))],
    relations=[Relation("causes", 0, 1), Relation("causes", 0, 2)],
)
TWO_TYPES = Document("Vigo ganó ayer.", entities=[Entity("LOC", ((0, 4),)), Entity("ORG", ((0, 4),))], relations=[])
TWO_RELATIONS = marked(
    "[Orla Fenwyck|PER] founded and runs [Dravix|ORG].", [(0, "founded", 1), (0, "runs", 1), (1, "employs", 0)]
)
MARRIED = replace(marked("[Ana|PER] a épousé [Luis|PER]."), relations=[Relation("married", 0, 1, symmetric=True)])
DENIED = marked("[Inés Roca|PER] never ran [Solmar|ORG].", [(0, "runs", 1, "denied")])
LOOP = marked("Madame [Kervaz|PER] est là.", [(0, "female", 0)])
HARD_CASES = [NESTED, GAPPED, TWO_TYPES, TWO_RELATIONS, MARRIED, DENIED, LOOP]


def content(document):
    entities = [(entity.label, entity.spans) for entity in document.entities]
    links = [(entities[r.head], r.label, entities[r.tail], r.status, r.symmetric) for r in document.relations]
    return sorted(entities), sorted(links)


@pytest.fixture(scope="module")
def versatile(small_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("versatile") / "model"
    nothing = [marked(text) for text in ["", " \n\t", "Il pleut.", "Dravix."]]
    relatum.train(HARD_CASES + nothing, folder, encoder=small_encoder, epochs=70)
    return relatum.load(folder)


@pytest.mark.parametrize("gold", HARD_CASES, ids=lambda document: document.text)
def test_it_learns_nesting_gaps_several_labels_symmetry_and_status(versatile, gold):
    assert content(versatile.extract(gold.text)) == content(gold)
    assert content(versatile.extract(gold, keep_entities=True)) == content(gold)


def test_relations_across_sentences_are_learned_where_the_data_has_them(small_encoder, versatile):
    story = "[{}|PER] est arrivée hier. Il pleut. Elle dirige [{}|ORG]."
    names = [("Claire Morel", "Aquitel"), ("Inés Roca", "Solmar"), ("Orla Fenwyck", "Dravix")]
    documents = [marked(story.format(*pair), [(0, "dirige", 1)]) for pair in names]
    model = relatum.train(documents, encoder=small_encoder, epochs=50)
    assert facts(model.extract(documents[0].text)) == [("Claire Morel", "dirige", "Aquitel")]
    assert not versatile.settings.reading.across_sentences


def test_what_nobody_judged_is_masked(model):
    labels = Labels(model.schema, model.settings)
    document = marked("[Claire Morel|PER] dirige [Aquitel|ORG] et [Solmar|ORG] à Rennes.", [(0, "dirige", 1)])

    def example(**changes):
        (excerpt,) = split_excerpts(replace(document, **changes), model.vocabulary, model.settings.reading)
        return make_example(excerpt, labels, model.settings)

    assert example(relations=None).pairs == []
    partial = example(judged=[JudgedPair(0, 2, ("founded",)), JudgedStretch((30, 47), ("PER",), ())])
    assert np.argwhere(partial.pairs[0].known).tolist() == [[0, 1, 0], [0, 2, 1]]
    assert model.settings.span_classes == [[], [0], [1], [2]] and labels.kinds[:3] == ["LOC", "ORG", "PER"]
    assert partial.ruled_out[7, 0].tolist() == [False, False, False, True]  # Rennes may yet be a place
    assert not partial.ruled_out[2, 0].any()  # nobody looked at "dirige"
    assert example(judged=[JudgedMention(((13, 19),))]).ruled_out[2, 0].tolist() == [False, True, True, True]


def test_single_pairs_teach_relations_but_not_entities(small_encoder):
    judged = [JudgedPair(0, 1), JudgedPair(1, 0)]
    documents = [
        marked("The [storm|THING] caused a [flood|THING].", [(0, "cause", 1)], judged=judged),
        marked("The [fire|THING] came from a [spark|THING].", [(1, "cause", 0)], judged=judged),
    ]
    model = relatum.train(documents, encoder=small_encoder, epochs=40)
    assert [facts(d) for d in model.extract_many(documents, keep_entities=True)] == [facts(d) for d in documents]
    typed = marked("The [storm|EVENT] caused a [flood|EVENT].")
    assert facts(model.extract(typed, keep_entities=True)) == [("storm", "cause", "flood")]
    with pytest.raises(ModelError, match="--keep-entities"):
        model.extract("The storm caused a flood.")


def test_entities_alone_can_be_learned(small_encoder):
    model = relatum.train([replace(NESTED, relations=None)], encoder=small_encoder, epochs=40)
    assert content(model.extract(NESTED.text)) == (content(NESTED)[0], [])


def test_the_same_seed_gives_the_same_model(small_encoder, training_documents):
    first, again, other = (
        relatum.train(training_documents * 2, encoder=small_encoder, epochs=1, seed=seed) for seed in (1, 1, 2)
    )
    assert (first.graphs, first.settings) == (again.graphs, again.settings)
    assert first.graphs != other.graphs


def test_training_can_go_on_from_a_model_with_other_types(model_folder, tmp_path):
    parent = shutil.copytree(model_folder, tmp_path / "parent")
    documents = [marked("[Orla Fenwyck|PER] founded [Dravix|ORG] on [Monday|DAY].", [(0, "founded", 1), (1, "at", 2)])]
    options = TrainOptions(start_from=parent, epochs=1, settings={"encoder_rate": 0, "head_rate": 0})
    model = fit_model(documents, infer_schema(documents), options)
    assert facts(model.extract("Paul Renard founded Solmar.")) == [("Paul Renard", "founded", "Solmar")]


def test_training_can_go_on_from_a_narrowed_model(small_encoder, training_documents, tmp_path):
    parent = relatum.train(
        training_documents * 5, tmp_path / "parent", encoder=small_encoder, epochs=3, settings={"kept_share": 0.25}
    )
    options = TrainOptions(start_from=tmp_path / "parent", epochs=1, settings={"encoder_rate": 0, "head_rate": 0})
    child = fit_model(training_documents, parent.schema, options)
    for model in parent, child:
        weights = graph_weights(model.graph("spans.fp32.onnx"))
        assert weights["encoder.encoder.layer.1.intermediate.dense.weight"].shape == (384, 384)
        assert facts(model.extract("Paul Renard founded Solmar.")) == [("Paul Renard", "founded", "Solmar")]


def test_the_default_encoder_begins_from_the_starter_without_its_types():
    document = marked("[Fumar|ACT] causa [cáncer|ILL].", [(0, "causes", 1)])
    model = relatum.train([document], epochs=1, settings={"encoder_rate": 0, "head_rate": 0})
    own, starters = (graph_weights(each.graph("pairs.int8.onnx")) for each in (model, relatum.load("starter")))
    assert own["position.gap.weight"].equal(starters["position.gap.weight"])
    assert not own["any_link.weight"].equal(starters["any_link.weight"])


def test_a_few_relations_across_sentences_are_named_and_left_out(model, caplog):
    within = marked("[Ana|PER] dirige [Solmar|ORG].", [(0, "dirige", 1)])
    across = marked("[Ana|PER] est là. Elle dirige [Solmar|ORG].", [(0, "dirige", 1)])
    with caplog.at_level("INFO", "relatum"):
        assert not plan_reading([across, *[within] * 19], model.vocabulary, 512).across_sentences
    assert "1 of 20 relations run across sentences" in caplog.text
    assert plan_reading([across, *[within] * 4], model.vocabulary, 512).across_sentences


def test_only_a_clear_loss_counts_against_int8(training_documents):
    def scores(lost):
        predicted = [replace(d, relations=[]) if n < lost else d for n, d in enumerate(training_documents)]
        return strict_scores(training_documents, predicted)

    assert clearly_worse(scores(lost=30), scores(lost=0))
    assert not clearly_worse(scores(lost=1), scores(lost=0))


def test_a_model_runs_at_full_precision_when_int8_loses(small_encoder, training_documents, monkeypatch, tmp_path):
    monkeypatch.setattr("relatum.models.encoder.export.LARGEST_WEIGHT", 0.4)  # every weight rounds to zero
    relatum.train(training_documents, tmp_path / "model", dev=training_documents, encoder=small_encoder, epochs=5)
    assert relatum.load(tmp_path / "model").precision == "fp32"


@pytest.mark.parametrize("documents", [[], [Document("Il pleut.")], [marked("Il pleut."), marked("")]])
def test_no_labels_at_all_is_a_plain_message(documents):
    with pytest.raises(InputError, match="no labelled entity"):
        relatum.train(documents)


@pytest.mark.parametrize(("epochs", "pair_epochs"), [(14, 1), (6, 24)])
def test_the_one_word_that_tells_relations_apart_is_learned(small_encoder, epochs, pair_epochs):
    # Six epochs are too few, unless the pair network replays its batches.
    points, places = ["NNW", "SSE", "WSW", "ENE", "Nord", "Sud"], ["Rennes", "Lima", "Vigo", "Bristol", "Brest"]

    def sentence(point, head, tail):
        return marked(f"[{head}|LOC] se situe à 2 M au {point} de [{tail}|LOC].", [(0, point, 1)])

    documents = [sentence(point, *two) for point in points for two in pairwise(places)]
    model = relatum.train(documents, encoder=small_encoder, epochs=epochs, settings={"pair_epochs": pair_epochs})
    found = model.extract_many([sentence(point, "Brest", "Lima") for point in points], keep_entities=True)
    assert [facts(document) for document in found] == [[("Brest", point, "Lima")] for point in points]


def test_development_data_of_other_types_is_refused_before_training(training_documents):
    with pytest.raises(InputError, match="development data has the types Person, and the training data LOC, ORG, PER"):
        relatum.train(training_documents, dev=[marked("[Ana|Person] rit.")])


def test_only_tokenised_text_shows_which_full_stops_end_a_word(model):
    def stops(text, tokenised):
        (passage,) = split_passages(text, model.vocabulary, replace(model.settings.reading, tokenised=tokenised))
        return (passage.shapes == JOINED_STOP).nonzero()[0].tolist()

    assert stops("He left Reno , for Boise.", True) == [6]
    assert stops("He left Reno , for Boise .", True) == []
    assert stops("He left Reno, for Boise.", True) == stops("He left Reno , for Boise.", False) == []


def test_an_absent_gpu_is_a_plain_message(model_folder, small_encoder, training_documents, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(InputError, match="needs a GPU"):
        relatum.train(training_documents, encoder=small_encoder, device="cuda")
    with pytest.raises(InputError, match="needs an NVIDIA GPU"):
        relatum.load(model_folder, device="cuda")
