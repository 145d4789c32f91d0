import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import facts, marked, run

from relatum import Document
from relatum.document import JudgedPair
from relatum.errors import InputError, ModelError
from relatum.formats import write_documents
from relatum.models.base import TrainOptions
from relatum.models.published import deepner
from relatum.models.published.learned_rules import Rule
from relatum.models.systems import fit_model, load_model
from relatum.schema import infer_schema

SYSTEMS = ["deepner-are", "detector-base", "detector-cgcn", "detector-bert"]
GOLD = [
    marked("[Claire Morel|PER] dirige [Renault|ORG].", [(0, "dirige", 1)]),
    marked("[Paul Martin|PER] vit à [Rennes|LOC] depuis longtemps.", [(0, "vit_à", 1)]),
    marked("[Anne Petit|PER] a quitté la tête d’[Airbus|ORG].", [(0, "dirige", 1, "former")]),
    marked("Hier, [Marc Durand|PER] a critiqué [Michelin|ORG] devant [Julie Roux|PER]."),
    marked("Il pleut sur le port."),
]


def fit(system, documents=GOLD, dev=(), **options):
    return fit_model(documents, infer_schema(documents), TrainOptions(system, language="fr", **options), dev)


@pytest.fixture(scope="module", params=SYSTEMS)
def model(request, parsers):
    encoder = str(request.getfixturevalue("small_encoder")) if request.param == "detector-bert" else None
    return fit(request.param, encoder=encoder)


def test_it_overfits_saves_reloads_and_predicts_the_same(model, tmp_path):
    predicted = list(model.predict(GOLD, keep_entities=True))
    assert [[replace(r, score=None) for r in d.relations] for d in predicted] == [d.relations for d in GOLD]
    model.save(tmp_path / "model")
    reloaded = load_model(tmp_path / "model")
    assert list(reloaded.predict(GOLD, keep_entities=True)) == predicted
    assert list(reloaded.predict(GOLD)) == list(model.predict(GOLD))


def test_it_reads_raw_text(model):
    # The tagger has learned every sentence; the pipeline's own names are only trusted on the plainest.
    for gold in GOLD if model.system == "deepner-are" else GOLD[:2]:
        found = model.extract(gold.text)
        assert [replace(entity, score=None) for entity in found.entities] == gold.entities
        assert facts(found) == facts(gold)


def test_a_pairs_scores_do_not_depend_on_its_batch(model):
    together = model.score_pairs(GOLD, [(3, 0, 1), (0, 0, 1), (1, 0, 1), (0, 1, 0)])
    assert together.round().tolist() == [[0, 0], [1, 0], [0, 1], [0, 0]]
    np.testing.assert_allclose(model.score_pairs(GOLD, [(0, 0, 1)])[0], together[1], atol=1e-5)
    assert model.score_pairs(GOLD, []).shape == (0, 2)


def test_nothing_to_find(model):
    texts = ["", " \n\t", "\u200b", "\ud83c", "Dravix.", GOLD[0].text]
    results = list(model.extract_many(texts))
    assert [result.text for result in results] == texts
    assert all(result.entities == result.relations == [] for result in results[:3])
    assert facts(results[-1]) == facts(GOLD[0])
    assert model.extract(Document("Il pleut."), keep_entities=True).entities == []


def test_the_end_of_a_long_text_is_read(model):
    found = model.extract("Il pleut sur le port. " * 2000 + GOLD[0].text)
    assert facts(found) == facts(GOLD[0])
    assert found.entities[found.relations[0].head].spans == ((44000, 44012),)


def test_the_end_of_one_huge_sentence_is_read(model):
    huge = marked("Il pleut sur le port, " * 2000 + "[Claire Morel|PER] dirige [Renault|ORG].")
    assert model.score_pairs([huge], [(0, 0, 1)]).sum() > 0


@pytest.mark.usefixtures("parsers")
class TestTraining:
    def test_switches_own_vectors_and_learned_rules_survive_saving(self, tmp_path):
        (tmp_path / "v.txt").write_text("2 3\ndirige 1 0 2\nvit 0 1 1\n")
        settings = {"attention": "false", "dependencies": False, "vectors": str(tmp_path / "v.txt")}
        model = fit("deepner-are", epochs=2, settings=settings)
        model.entities.learned_rules = [Rule(tag, "U-LOC", "word", "port") for tag in deepner.tag_set(["PER", "ORG"])]
        model.save(tmp_path / "model")
        (tmp_path / "v.txt").unlink()
        reloaded = load_model(tmp_path / "model")
        assert reloaded.relations.network.attention is None
        assert reloaded.relations.network.lstm.forwards.input_size == 3 + 25 + 8 + 25
        assert reloaded.entities.learned_rules == model.entities.learned_rules
        assert list(reloaded.predict(GOLD)) == list(model.predict(GOLD))

    def test_rules_come_from_sentences_that_the_tagger_left_out(self, monkeypatch):
        seen = []
        monkeypatch.setattr(deepner, "learn_rules", lambda attempts: seen.extend(attempts) or [])
        fit("deepner-are", GOLD * 12, dev=GOLD, epochs=1)
        assert len(seen) == 60

    def test_the_seed_fixes_the_model_and_leaves_torchs_own_alone(self):
        state = torch.get_rng_state()
        first, again, other = (fit("detector-cgcn", epochs=2, seed=s).score_pairs(GOLD, [(0, 0, 1)]) for s in (1, 1, 2))
        assert first.tolist() == again.tolist() != other.tolist()
        assert torch.equal(state, torch.get_rng_state())

    def test_judged_pairs_alone_train_no_tagger(self):
        model = fit("deepner-are", [replace(d, judged=[JudgedPair(0, 1)]) for d in GOLD[:4]], epochs=30)
        assert facts(model.extract(GOLD[0], keep_entities=True)) == facts(GOLD[0])
        with pytest.raises(ModelError, match="--keep-entities"):
            model.extract(GOLD[0].text)

    def test_entities_alone_train_only_the_tagger(self):
        model = fit("deepner-are", [replace(d, relations=None) for d in GOLD], epochs=40)
        found = model.extract(GOLD[0].text)
        assert ([entity.text for entity in found.entities], found.relations) == (["Claire Morel", "Renault"], [])

    def test_the_pipelines_types_take_the_schemas_names(self):
        renamed = [replace(d, entities=[replace(e, label=e.label[0]) for e in d.entities]) for d in GOLD]
        found = fit("detector-base", renamed, epochs=1).extract(GOLD[1].text)
        assert [entity.label for entity in found.entities] == ["P", "L"]

    def test_the_command_line_trains_and_extracts(self, tmp_path):
        write_documents(GOLD, tmp_path / "gold.jsonl")
        trained = run("train", tmp_path / "gold.jsonl", "--out", tmp_path / "model", "--system", "detector-base")
        assert trained.returncode == 0, trained.stderr
        assert "fr_core_news_md" in trained.stderr
        extracted = run("extract", tmp_path / "model", tmp_path / "gold.jsonl", "--keep-entities")
        assert json.loads(extracted.stdout.splitlines()[0])["relations"][0]["label"] == "dirige"


@pytest.mark.parametrize(
    ("system", "documents", "settings", "message"),
    [
        ("detector-base", GOLD[3:], {}, "no labelled relation"),
        ("deepner-are", GOLD[4:], {}, "no labelled relation"),
        ("detector-base", GOLD, {"attention": False}, "no setting 'attention'.*vectors"),
        ("deepner-are", GOLD, {"attention": "maybe"}, "attention=maybe"),
        ("detector-bert", GOLD, {"layers": 0}, "layers=0"),
    ],
)
def test_mistakes_get_a_plain_message(system, documents, settings, message):
    with pytest.raises(InputError, match=message):
        fit(system, documents, settings=settings)
