from dataclasses import replace

import pytest
from helpers import facts, marked
from hypothesis import given
from hypothesis import strategies as st

from relatum import Relation
from relatum.active.answers import agreement, disagreements, standing, to_documents
from relatum.active.questions import Answer, PairQuestion, Sentence, SentenceQuestion, Statement
from relatum.active.repeats import Repeats
from relatum.document import JudgedMention, JudgedPair

GOLD = marked("[Inés Roca|PER] fundó [Solmar|ORG] en [Vigo|LOC].")
PERSON, FIRM, PLACE = GOLD.entities
SENTENCE = Sentence("s", GOLD.text)
PAIR = PairQuestion(SENTENCE, FIRM, PERSON, ("founded", "dirige"))
WHOLE = SentenceQuestion(SENTENCE, ("PER", "ORG", "LOC"), ("founded", "dirige"))
FOUNDED, HEADS = (Statement("founded", reverse=True),), (Statement("dirige", True, "former"),)


def test_an_answer_judges_its_pair_both_ways_and_nothing_else():
    (document,) = to_documents([Answer("1", PAIR, statements=HEADS)])
    assert facts(document) == [("Inés Roca", "dirige", "Solmar")] and document.relations[0].status == "former"
    assert set(document.judged) == {JudgedPair(0, 1, PAIR.relation_types), JudgedPair(1, 0, PAIR.relation_types)}


def test_a_skip_says_nothing_and_a_wrong_entity_judges_no_pair():
    assert to_documents([Answer("1", PAIR, skipped=True)]) == []
    (document,) = to_documents([Answer("1", PAIR, wrong_entities=(FIRM,))])
    assert document.judged == [JudgedMention(FIRM.spans, ("ORG",))] and not document.entities


def test_the_later_of_a_pair_and_its_sentence_is_believed():
    pair = Answer("1", PAIR, statements=HEADS)
    whole = Answer("2", WHOLE, entities=(PERSON, FIRM, PLACE), relations=(Relation("founded", 0, 1),))
    assert facts(to_documents([pair, whole])[0]) == [("Inés Roca", "founded", "Solmar")]
    assert facts(to_documents([whole, pair])[0]) == [("Inés Roca", "dirige", "Solmar")]
    assert len(facts(to_documents([pair, replace(whole, complete=False)])[0])) == 2


def test_the_majority_stands_until_somebody_settles():
    turned = replace(PAIR, head=PERSON, tail=FIRM)
    answers = [
        Answer("1", PAIR, "ana", statements=FOUNDED),
        Answer("2", turned, "bo", statements=(Statement("founded"),)),
        Answer("3", PAIR, "cy", statements=HEADS),
    ]
    assert standing(answers) == [answers[1]] and disagreements(answers) == [answers]
    assert agreement(answers) == {("ana", "bo"): (1.0, 1), ("ana", "cy"): (0.0, 1), ("bo", "cy"): (0.0, 1)}
    answers.append(Answer("4", PAIR, "ana", settles=True))
    assert standing(answers) == [answers[3]] and not disagreements(answers)


@given(
    st.lists(st.tuples(st.permutations(GOLD.entities), st.sampled_from(["ana", "bo"]), st.integers(0, 4)), max_size=8)
)
def test_any_log_gives_a_document_whose_labels_point_at_its_entities(log):
    answers = []
    for number, (entities, annotator, kind) in enumerate(log):
        fields = [{}, {"statements": FOUNDED}, {"wrong_entities": (entities[0],)}, {"skipped": True}]
        if kind < len(fields):
            question = replace(PAIR, head=entities[0], tail=entities[1])
            answers.append(Answer(str(number), question, annotator, **fields[kind]))
        else:
            answers.append(Answer(str(number), WHOLE, annotator, entities=tuple(entities[:2])))
    for document in to_documents(answers):
        links = [*document.relations, *(j for j in document.judged if isinstance(j, JudgedPair))]
        assert all(link.head != link.tail and max(link.head, link.tail) < len(document.entities) for link in links)
        assert not {j.spans for j in document.judged if isinstance(j, JudgedMention)} & {
            e.spans for e in document.entities
        }


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("CLAIRE MOREL DIRIGE DEPUIS TROIS ANS LA SOCIÉTÉ AQUITEL, SELON LE JOURNAL DE LA VILLE", True),
        ("Claire Morel dirige depuis trois ans la société Aquitel selon un journal de la ville !", True),
        ("Claire Morin dirige depuis trois ans la société Aquitel, selon le journal de la ville.", False),
        ("Claire Morel a quitté il y a trois ans la société Aquitel, selon le journal de la ville.", False),
    ],
)
def test_a_reprint_repeats_and_another_name_or_verb_does_not(text, repeats):
    index = Repeats()
    first = Sentence("1", "Claire Morel dirige depuis trois ans la société Aquitel, selon le journal de la ville.")
    index.add(first)
    assert index.repeats_another(Sentence("2", text)) == repeats
    index.remove(first)
    assert not index.repeats_another(Sentence("2", text))
