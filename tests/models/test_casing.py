import pytest
from helpers import facts

import relatum
from relatum.models.passages.casing import recased


@pytest.fixture(scope="module")
def vocabulary():
    return relatum.load("starter").vocabulary


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Claire MOREL vit à RENNES .", "Claire Morel vit à Rennes ."),
        ("LA VILLE DE PARIS ÉCRIT À RENNES .", "La ville de Paris écrit à Rennes ."),
        ("JOHN F . SMITH LIVES IN LONDON", "John F . Smith lives in London"),
        ("Fuentes : INE , ONU , OMS , FAO .", "Fuentes : INE , ONU , OMS , FAO ."),
        ("Jean PETIT trabaja en la ONCE .", "Jean Petit trabaja en la ONCE ."),
        ("Selon M . BLANC , il part .", "Selon M . Blanc , il part ."),
        ("La NASA , la CGT et le COVID19", "La NASA , la CGT et le COVID19"),
    ],
)
def test_capitals_are_read_in_their_usual_spelling(vocabulary, written, read):
    assert recased(written.split(), vocabulary) == read.split()


def test_a_saved_model_goes_on_reading_capitals(small_encoder, training_documents, tmp_path):
    relatum.train(training_documents, out=tmp_path / "model", system="quick", encoder=str(small_encoder))
    found = relatum.load(tmp_path / "model").extract("Paul RENARD dirige BRELANOR.")
    assert facts(found) == [("Paul RENARD", "dirige", "BRELANOR")]
