import pytest

from relatum.models.published import rules
from relatum.models.published.learned_rules import Attempt, Rule, apply_rules, learn_rules
from relatum.models.published.rules import Word


def words(text):
    """From `tos,/NOUN seca/ADJ`."""
    pairs = [word.split("/") for word in text.split()]
    return [Word(form.rstrip(","), pos, "comma" if form.endswith(",") else "lower") for form, pos in pairs]


@pytest.mark.parametrize(
    ("rule", "sentence", "before", "after"),
    [
        (rules.first_type_wins, "al/ADP hacer/VERB dieta/NOUN", "O B-Action L-Concept", "O B-Action L-Action"),
        (rules.first_type_wins, "causa/VERB tos/NOUN", "U-Action U-Concept", "U-Action U-Concept"),
        (rules.stop_at_comma, "tos/NOUN seca,/ADJ fiebre/NOUN", "B-C I-C L-C", "B-C L-C L-C"),
        (rules.stop_at_comma, "tos/NOUN seca,/ADJ", "B-C L-C", "B-C L-C"),
        (rules.take_in_adjective, "médula/NOUN ósea/ADJ", "B-C O", "B-C L-C"),
        (rules.take_in_adjective, "médula/NOUN sana/ADJ", "U-C O", "U-C O"),
        (rules.take_in_adjective, "médula,/NOUN sana/ADJ", "B-C O", "B-C O"),
        (rules.drop_linking_end, "dolor/NOUN de/ADP la/DET mano/NOUN", "B-C I-C I-C O", "B-C O O O"),
        (rules.drop_linking_end, "dolor/NOUN de/ADP cabeza/NOUN", "B-C I-C L-C", "B-C I-C L-C"),
    ],
)
def test_each_rule(rule, sentence, before, after):
    tags = before.split()
    rule(tags, words(sentence))
    assert tags == after.split()
    assert rules.correct_scope_and_type(before.split(), words(sentence)) == after.split()


MISTAKE = Attempt(words("esto/PRON duele/VERB"), ["O", "U-Action"], ["U-Reference", "U-Action"])
RIGHT = Attempt(MISTAKE.words, MISTAKE.tags, MISTAKE.tags)


def test_a_repeated_error_becomes_a_rule():
    learned = learn_rules([MISTAKE] * 8)
    assert learned == [Rule("O", "U-Reference", "word", "esto")]
    assert apply_rules(learned, ["O", "O"], words("con/ADP esto/PRON")) == ["O", "U-Reference"]


def test_a_rule_that_harms_the_other_half_is_dropped():
    assert learn_rules([MISTAKE, RIGHT] * 4) == []


def test_a_rare_error_makes_no_rule():
    assert learn_rules([MISTAKE] * 4) == []


def test_tags_stay_well_formed_after_a_learned_rule():
    rule = Rule("L-C", "O", "pos", "ADJ")
    assert apply_rules([rule], ["B-C", "L-C"], words("tos/NOUN fuerte/ADJ")) == ["U-C", "O"]
