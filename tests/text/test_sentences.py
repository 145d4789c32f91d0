import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.text.sentences import split_sentences

WRAPPED = (
    "The committee met on Tuesday to discuss the budget proposed by Senator\n"
    "Orla Fenwyck, who said that the figures for the coming year were not yet\n"
    "final."
)


@pytest.mark.parametrize(
    "sentences",
    [
        ["M. Dupont dirige Aquitel. ", "Il vit à Rennes."],
        ["El Sr. Ruiz y Dña. Iria hablaron. ", "¿Quién preside? ", "¡Ella!"],
        ["J.-P. Morel salue le Dr. Kervaz et Mme. Roca."],
        ["EL DR. RUIZ SALUDA A LA SRA. ROCA. ", "VIVE EN VIGO."],
        ["Acme hired DR. JOHN SMITH in ST. LOUIS last year."],
        ["Paul travaille pour ING. ", "BNP Paribas emploie Claire."],
        ["Ruiz preside Solmar S.A. desde 2020."],
        ["Ruiz preside Solmar S.A. ", "La empresa crece."],
        ["The U.S. Senate heard John F. Dravix of Quenzia Inc. on Jan. 5. ", "It adjourned."],
        ["Mr . Fenwyck of the U.S . Army left . ", "He came back ."],
        ["« Nous partons. ", "Tout est dit. » ", "Le maire a souri."],
        ["« Pourquoi ? » demande-t-il."],
        ["Aquitel rachète Brelanor\n", "Claire Morel l'a annoncé mardi."],
        ["Acta 1\r\n\r\n", "Iria Valdomar preside Quenzia.\r\n", "Vive en Vigo.\r\n"],
        ["Présents :\n", "- claire Morel\n", "- paul Renard\n", "1. Ouverture de la séance"],
        ["Elle a rencontré le directeur de\r\nBrelanor hier."],
        [WRAPPED],
        [
            "> Selon le communiqué publié lundi soir par la direction, Hélène\n> Griffon dirige depuis le printemps "
            "dernier la très discrète société\n> Sofitec. ",
            "Le groupe de télécommunications Aquitel est une filiale de\n> Norvalis.",
        ],
        ["Il est né à Brest.³ ", "Paul vit à Lyon.[1][2] ", "Fin."],
        ["<p>Claire Morel</p>", "<p>Elle part.&nbsp;", "<b>Paul</b> dirige<br>la société de<br>Brest<br>", "Fin</p>"],
        ["Membres :<br>", "- le maire de Brest, Paul Renard<br>", "- la directrice, Claire Morel"],
        ["Claire Morel prend la tête du groupe Aquitel après trois ans de crise sociale<br><br>", "Paul Renard part"],
        ["Tome vitamina D.\n", "Consulte a su médico."],
        ["It costs 3.5 million, see dravix.example.org for more."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == [sentence.strip() for sentence in sentences]


@given(st.lists(st.sampled_from([*" \n\r\t\f.!?«»\"'-A1aé🎉\u2028\u200b\x85", "\r\n", "M.", "Le "])).map("".join))
def test_sentences_hold_all_the_text_once(text):
    spans = split_sentences(text)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
