"""DeepNER's first set of rules, which correct an entity's scope and type from word shapes and POS tags.

The paper gives one example and no list. That example is `first_type_wins`; the others follow its description.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from relatum.models.published.bilou import OUTSIDE, runs
from relatum.models.published.features import shape_of
from relatum.models.published.parsing import Parse

LINKING = frozenset(["ADP", "CCONJ", "DET", "PUNCT", "SCONJ"])


@dataclass(frozen=True, slots=True)
class Word:
    """What rules may look at."""

    form: str
    pos: str
    shape: str


def describe(parse: Parse) -> list[Word]:
    return [Word(parse.forms[n].lower(), token.pos, shape_of(parse, n)) for n, token in enumerate(parse.tokens)]


def first_type_wins(tags: list[str], words: Sequence[Word]) -> None:
    """`B-Action L-Concept` becomes `B-Action L-Action`."""
    for run in runs(tags):
        for position in run:
            tags[position] = tags[position][0] + tags[run.start][1:]


def stop_at_comma(tags: list[str], words: Sequence[Word]) -> None:
    """An entity does not go on after a word that ends in a comma."""
    for run in runs(tags):
        for position in run[:-1]:
            if words[position].shape == "comma":
                tags[position] = "L" + tags[position][1:]


def take_in_adjective(tags: list[str], words: Sequence[Word]) -> None:
    """An entity left open takes in the untagged adjective or name that follows it."""
    for run in runs(tags):
        last = run[-1]
        is_open = tags[last][0] in "BI" and words[last].shape not in ("comma", "dot")
        if is_open and tags[run.stop : run.stop + 1] == [OUTSIDE] and words[run.stop].pos in ("ADJ", "PROPN"):
            tags[run.stop] = "L" + tags[last][1:]


def drop_linking_end(tags: list[str], words: Sequence[Word]) -> None:
    """An entity of several words does not end on a preposition, a conjunction or an article."""
    for run in runs(tags):
        for position in reversed(run[1:]):
            if words[position].pos not in LINKING:
                break
            tags[position] = OUTSIDE


RULES = (first_type_wins, stop_at_comma, take_in_adjective, drop_linking_end)


def correct_scope_and_type(tags: Sequence[str], words: Sequence[Word]) -> list[str]:
    corrected = list(tags)
    for rule in RULES:
        rule(corrected, words)
    return corrected
