import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import facts, marked
from threadpoolctl import threadpool_info, threadpool_limits

import relatum
from relatum import Document
from relatum.document import JudgedPair
from relatum.errors import InputError, ModelError
from relatum.models.base import RunOptions, TrainOptions
from relatum.models.encoder.pretrained import load_encoder
from relatum.models.quick.blend import Blend, Member
from relatum.models.quick.encoder import unit
from relatum.models.quick.pairs import Links
from relatum.models.quick.ridge import Targets, similarity, solve, thin_out
from relatum.models.quick.threads import one_blas_thread
from relatum.models.systems import fit_model, load_model
from relatum.schema import EntityType, RelationType, Schema, infer_schema


@pytest.fixture(scope="module")
def fit(small_encoder):
    def fit(documents, schema=None):
        options = TrainOptions("quick", encoder=str(small_encoder))
        return fit_model(documents, schema or infer_schema(documents), options)

    return fit


@pytest.fixture(scope="module")
def quick(fit, training_documents):
    return fit(training_documents)


def test_it_learns_its_sentences_and_is_the_same_after_reloading(quick, training_documents, tmp_path):
    quick.save(tmp_path / "model")
    texts = [document.text for document in training_documents[:22]]
    found = list(relatum.load(tmp_path / "model").extract_many(texts))
    assert found == list(quick.extract_many(texts))
    for document, gold in zip(found, training_documents, strict=False):
        assert [(e.label, e.spans) for e in document.entities] == [(e.label, e.spans) for e in gold.entities]
        assert facts(document) == facts(gold)
        assert [r.status for r in document.relations] == [r.status for r in gold.relations]
    code = (
        "import sys, relatum; relatum.load(sys.argv[1]).extract('Ana vive en Lima.'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "model"], check=True)


def test_empty_texts_give_empty_results_in_order(quick):
    found = list(quick.extract_many(["", " \n\t", "Il pleut sur le port.", "Orla Fenwyck founded Dravix."]))
    assert [facts(document) for document in found] == [[], [], [], [("Orla Fenwyck", "founded", "Dravix")]]


@pytest.mark.parametrize("stop", [".", ","])
def test_a_relation_at_the_end_of_a_long_text_comes_once(quick, stop):
    gold = marked(f"Il pleut sur le port{stop} " * 100 + "[Maëlle Torvic|PER] dirige [Brelanor|ORG].")
    assert facts(quick.extract(gold, keep_entities=True)) == [("Maëlle Torvic", "dirige", "Brelanor")]


def test_scores_follow_the_direction_and_the_schema(quick):
    document = marked("[Solmar|ORG] was founded by [Inés Roca|PER] in [Vigo|LOC].")
    scores = quick.score_pairs([document], [(0, 1, 0), (0, 0, 1), (0, 0, 2)])
    assert scores[0, quick.schema.relation_names.index("founded")] > 0.5
    assert not scores[1:].any()


def test_a_type_that_was_not_on_offer_gets_no_negatives(fit):
    sentence = "[Inés Roca|PER] founded [Solmar|ORG]."
    earlier = [marked(sentence, judged=[JudgedPair(0, 1, ("dirige",))]) for _ in range(8)]
    later = marked(sentence, [(0, "founded", 1)], judged=[JudgedPair(0, 1)])
    schema = Schema((EntityType("PER"), EntityType("ORG")), (RelationType("dirige"), RelationType("founded")))
    model = fit([*earlier, later], schema)
    assert facts(model.extract(later, keep_entities=True)) == [("Inés Roca", "founded", "Solmar")]
    with pytest.raises(ModelError, match="--keep-entities"):
        model.extract(later.text)
    with pytest.raises(InputError, match="nothing to learn"):
        fit(earlier, schema)


def test_an_example_counts_against_its_reverse_and_an_ordered_none_does_not():
    links = Links(Schema((EntityType("ORG"),), (RelationType("sues"),)))
    sued = marked("[Dravix|ORG] sued [Solmar|ORG].", [(0, "sues", 1)], judged=[JudgedPair(0, 1)])
    related, unrelated = (links.targets(d, np.array([[0, 1]])) for d in (sued, replace(sued, relations=[])))
    assert related.values[0, :2].tolist() == [True, False] and related.known[0, :2].all()
    assert unrelated.known[0, :2].tolist() == [True, False]


def test_a_symmetric_relation_is_learnt_from_either_order_and_given_once(fit):
    gold = marked("[Inés Roca|PER] works with [Paul Renard|PER].", [(1, "colleague", 0)])
    model = fit([gold], Schema((EntityType("PER"),), (RelationType("colleague", symmetric=True),)))
    (relation,) = model.extract(gold, keep_entities=True).relations
    forward, backward = model.score_pairs([gold], [(0, 0, 1), (0, 1, 0)])
    assert relation.symmetric and forward == backward


def test_a_blend_leaves_each_type_to_its_model_and_survives_renaming(quick, fit, tmp_path):
    visit = marked("[Inés Roca|PER] a visité [Solmar|ORG] à [Vigo|LOC].", [(0, "visited", 1)])
    schema = replace(quick.schema, relations=(*quick.schema.relations, RelationType("visited", "", ("PER",), ("ORG",))))
    other = fit([visit, marked("[Paul Renard|PER] ne dirige plus [Dravix|ORG].")], schema)
    newcomer = replace(Member.of("quick", other, schema), finds=[False] * 3, shares=[0, 0, 0, 1])
    Blend(schema, [Member.of("starter", quick, schema), newcomer]).save(tmp_path / "blend")

    def rename(schema):
        return replace(schema, relations=tuple(replace(r, name=r.name.upper()) for r in schema.relations))

    found = load_model(tmp_path / "blend", rename=rename).extract(f"{visit.text} Paul Renard ne dirige plus Dravix.")
    assert facts(found) == [("Inés Roca", "VISITED", "Solmar"), ("Paul Renard", "DIRIGE", "Dravix")]
    assert [relation.status for relation in found.relations] == ["asserted", "former"]


def test_the_mean_of_two_models_is_never_a_plain_fact_if_one_doubts_it(quick, fit):
    plain = marked("[Paul Renard|PER] ne dirige plus [Dravix|ORG].", [(0, "dirige", 1)])
    members = [
        replace(Member.of(name, model, quick.schema), finds=[name == "joint"] * 3, shares=[0.5] * 3)
        for name, model in (("quick", fit([plain], quick.schema)), ("joint", quick))
    ]
    (relation,) = Blend(quick.schema, members).extract(Document(plain.text)).relations
    assert (relation.label, relation.status) == ("dirige", "former")


def test_a_blend_gives_its_first_result_before_it_has_read_many_long_documents(quick):
    long_documents = iter([Document("Orla Fenwyck founded Dravix." + " " * 20_000)] * 40)
    first = next(Blend(quick.schema, [Member.of("quick", quick, quick.schema)]).predict(long_documents))
    assert facts(first) == [("Orla Fenwyck", "founded", "Dravix")] and len(list(long_documents)) > 30


def test_the_encoder_in_two_parts_gives_what_it_gives_whole(quick, small_encoder):
    encoder, (passage,) = quick.reader.encoder, quick.reader.passages("Paul est dans la ville.")
    vectors = torch.from_numpy(encoder.vocabulary.vectors(passage.encoded.ids))
    assert len(vectors) == len(passage.words) + 2  # so that each word is one subword
    whole = load_encoder(str(small_encoder))[0](inputs_embeds=vectors[None], output_hidden_states=True).hidden_states
    states = encoder.read(passage)
    for ours, layer in (states.upper, 1), (encoder.meanings(passage, states), 2):
        assert (unit(ours) * unit(whole[layer][0, 1:-1].numpy(force=True))).sum(1).min() > 0.995
    assert len(states.attention) == 12  # the heads of the first layer alone


def test_numpy_gets_its_threads_back_whichever_holder_leaves_last():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == {1}
        assert threads() == {2}


def test_a_setting_is_refused_rather_than_ignored(training_documents):
    with pytest.raises(InputError, match="no setting 'layers'"):
        relatum.train(training_documents, system="quick", settings={"layers": 2})


def test_a_gpu_is_refused_rather_than_left_idle(quick, training_documents, tmp_path):
    quick.save(tmp_path / "model")
    with pytest.raises(InputError, match="CPU only"):
        load_model(tmp_path / "model", RunOptions(device="cuda"))
    for system in "quick", "deepner-are", "detector-bert":
        with pytest.raises(InputError, match=f"the {system} system runs on the CPU only"):
            fit_model(training_documents, quick.schema, TrainOptions(system, device="cuda"))


def test_each_output_is_solved_on_its_own_judged_examples():
    rng = np.random.default_rng(0)
    examples = rng.random((30, 4), np.float32)
    gram, targets = similarity(examples, examples), Targets(rng.random((30, 3)) < 0.4, rng.random((30, 3)) < 0.7)
    weights = solve(gram, targets, 0.1)
    for output, known in enumerate(targets.known.T):
        expected = np.linalg.solve(gram[known][:, known] + 0.1 * np.eye(known.sum()), targets.values[known, output])
        assert weights[known, output] == pytest.approx(expected, abs=1e-3)
    assert not weights[~targets.known].any()


def test_thinning_out_spares_a_rare_class():
    values = np.zeros((10_000, 2), bool)
    values[:5, 0] = values[5:3000, 1] = True
    kept = thin_out(values, np.random.default_rng(0).random(len(values)), 500)
    assert len(kept) == 500 and values[kept, 0].sum() == 5 and 100 < values[kept, 1].sum() < 300
