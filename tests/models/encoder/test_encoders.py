"""Encoders of other families, and what the vocabulary makes of awkward words."""

import pytest
from helpers import facts, marked

import relatum
from relatum.errors import ModelError

TEXT = "Orla Fenwyck founded Dravix."


@pytest.mark.parametrize("name", ["distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"])
def test_other_encoders_train_and_export(name, tmp_path):
    gold = marked("[Orla Fenwyck|PER] founded [Dravix|ORG].", [(0, "founded", 1)])
    relatum.train([gold], tmp_path / "model", encoder=name, epochs=30, settings={"layers": 1})
    model = relatum.load(tmp_path / "model")
    assert facts(model.extract(TEXT)) == facts(gold)
    assert model.extract("and " * 600).text == "and " * 600


def test_no_word_is_lost_or_made_special(model):
    vocabulary = model.vocabulary
    encoded = vocabulary.encode_words(["<", "s", ">", "\ufffd", "\u0301", "\ud800", "Morel"])
    assert (encoded.last >= encoded.first).all()
    assert encoded.ids.tolist().count(vocabulary.opening[0]) == 1


def test_a_folder_that_is_no_encoder_gets_a_message(tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded"):
        relatum.train([marked("[Ana|PER] llegó.")], encoder=tmp_path)
