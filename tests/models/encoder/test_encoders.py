"""Encoders of other families, and what the vocabulary makes of awkward words."""

import numpy as np
import pytest
from helpers import facts, marked

import relatum
from relatum.errors import ModelError
from relatum.models.base import DEFAULT_ENCODER
from relatum.models.encoder.pretrained import load_pretrained
from relatum.models.encoder.vocabulary import Vocabulary

TEXT = "Orla Fenwyck founded Dravix."


@pytest.mark.parametrize("name", ["sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"])
def test_other_encoders_train_and_export(name, tmp_path):
    gold = marked("[Orla Fenwyck|PER] founded [Dravix|ORG].", [(0, "founded", 1)])
    relatum.train([gold], tmp_path / "model", encoder=name, epochs=30, settings={"layers": 1})
    model = relatum.load(tmp_path / "model")
    assert facts(model.extract(TEXT)) == facts(gold)
    assert model.extract("and " * 600).text == "and " * 600


def test_no_word_is_lost_or_made_special(model):
    vocabulary = model.vocabulary
    encoded = vocabulary.encode([vocabulary.subwords(word) for word in [*"<s>\ufffd\u0301\ud800", "Morel"]])
    assert (encoded.last >= encoded.first).all()
    assert encoded.ids.tolist().count(vocabulary.opening[0]) == 1


def test_leaving_out_other_scripts_changes_no_vector_of_the_scripts_kept():
    encoder, whole = load_pretrained(DEFAULT_ENCODER, layers=1)
    weights = encoder.get_input_embeddings().weight.detach().numpy()
    vocabulary = Vocabulary.from_weights(whole, weights, ["Αθήνα"])
    assert len(vocabulary.table) < 0.6 * len(weights)
    for word in ["Maëlle", "año", "œuvre", "Łódź", "2026", "Ελλάδα"]:
        expected = weights[whole.encode(word, add_special_tokens=False).ids]
        np.testing.assert_allclose(vocabulary.vectors(np.array(vocabulary.subwords(word))), expected, atol=0.01)
    np.testing.assert_allclose(vocabulary.vectors(np.array(vocabulary.mask_id)), weights[250001], atol=0.01)
    assert vocabulary.tokenizer.decode(vocabulary.subwords("Москва")) == "Москва"


def test_a_folder_that_is_no_encoder_gets_a_message(tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded"):
        relatum.train([marked("[Ana|PER] llegó.")], encoder=tmp_path)
