from pathlib import Path
from random import Random

import pytest
from helpers import facts

from relatum.project.schema_file import bundled_schema


@pytest.fixture
def markup(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "starter")
    import markup

    return markup


def test_a_line_gives_its_text_entities_and_relations(markup):
    line = "[Ana Roca|PER], ex-{chief_f} de [Radio Lande|ORG]. => 1 dirige 2 former"
    sentence = markup.parse(line, "fr", Random(0))
    assert facts(sentence) == [("Ana Roca", "dirige", "Radio Lande")]
    assert sentence.relations[0].status == "former"
    assert not set("[]{}|") & set(sentence.text)


def test_a_phrase_keeps_its_relations_and_counts_as_its_main_entity(markup, monkeypatch):
    phrase = "le maire de [Brest|LOC], *[Ana Roca|PER], => 2 dirige 1"
    monkeypatch.setattr(markup, "_lines", lambda folder, language: [phrase])
    sentence = markup.parse("[Solmar|ORG] emploie <person>. => 2 travaille_pour 1", "fr", Random(0))
    assert sentence.text == "Solmar emploie le maire de Brest, Ana Roca."
    assert set(facts(sentence)) == {("Ana Roca", "dirige", "Brest"), ("Ana Roca", "travaille_pour", "Solmar")}


@pytest.mark.parametrize("folder", ["written", "frames", "person", "body", "place"])
@pytest.mark.parametrize("language", ["fr", "es", "en"])
def test_every_written_relation_fits_the_schema(markup, folder, language):
    kinds = {kind.name: kind for kind in bundled_schema("newsroom").relations}
    for sentence in markup.read_sentences(folder, language, Random(0)):
        for r in sentence.relations:
            assert kinds[r.label].allows(sentence.entities[r.head].label, sentence.entities[r.tail].label), (
                sentence.text
            )


@pytest.mark.parametrize("language", ["fr", "es", "en"])
def test_the_evaluation_ties_are_not_trained_on(markup, language):
    written, unseen = (
        set((markup.DATA / folder / f"{language}.txt").read_text(encoding="utf-8").splitlines())
        for folder in ("written", "unseen_ties")
    )
    assert unseen and not unseen & written
