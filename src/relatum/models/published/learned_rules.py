"""Correction rules learned from the tagger's errors on sentences that it was not trained on.

One half of those sentences proposes rules. A rule is kept only if it raises entity F1 on both halves.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from relatum.models.published.bilou import repair, to_chunks
from relatum.models.published.rules import Word
from relatum.scoring.scores import Counts

FEWEST_FIXES = 3  # beyond the tags that the rule breaks
MOST_TRIED = 100

Context = tuple[str, str]  # what is looked at, and its value


class Rule(NamedTuple):
    """Change the tag `old` to `new` where `feature` has this value."""

    old: str
    new: str
    feature: str
    value: str


@dataclass(frozen=True)
class Attempt:
    """The tagger's well-formed tags for one sentence, beside the right ones."""

    words: Sequence[Word]
    tags: list[str]
    gold: list[str]


def contexts(tags: Sequence[str], words: Sequence[Word], position: int) -> Iterator[Context]:
    word = words[position]
    yield from [("word", word.form), ("ending", word.form[-3:]), ("pos", word.pos), ("shape", word.shape)]
    for side, other in (("previous", position - 1), ("next", position + 1)):
        if 0 <= other < len(words):
            yield f"{side} word", words[other].form
            yield f"pos, {side} pos", f"{word.pos} {words[other].pos}"
            yield f"pos, {side} tag", f"{word.pos} {tags[other]}"


def apply_rules(rules: Sequence[Rule], tags: list[str], words: Sequence[Word]) -> list[str]:
    for old, new, feature, value in rules:
        hits = {n for n, tag in enumerate(tags) if tag == old and (feature, value) in contexts(tags, words, n)}
        if hits:
            tags = repair([new if n in hits else tag for n, tag in enumerate(tags)])
    return tags


def learn_rules(attempts: Sequence[Attempt]) -> list[Rule]:
    halves = [list(attempts[0::2]), list(attempts[1::2])]
    scores = [_f1(half) for half in halves]
    kept = []
    for rule in _proposals(halves[0]):
        corrected = [[replace(a, tags=apply_rules([rule], a.tags, a.words)) for a in half] for half in halves]
        new_scores = [_f1(half) for half in corrected]
        if all(new > old for new, old in zip(new_scores, scores, strict=True)):
            kept.append(rule)
            halves, scores = corrected, new_scores
    return kept


def _proposals(attempts: Sequence[Attempt]) -> list[Rule]:
    """The rules that fix more tags than they break, the best first."""
    seen = Counter(
        Rule(tag, right, *context)
        for attempt in attempts
        for position, (tag, right) in enumerate(zip(attempt.tags, attempt.gold, strict=True))
        for context in contexts(attempt.tags, attempt.words, position)
    )
    gains = Counter({rule: fixes - seen[rule._replace(new=rule.old)] for rule, fixes in seen.items()})
    return [rule for rule, gain in gains.most_common(MOST_TRIED) if gain >= FEWEST_FIXES]


def _f1(attempts: Sequence[Attempt]) -> float:
    found = {(number, chunk) for number, attempt in enumerate(attempts) for chunk in to_chunks(attempt.tags)}
    gold = {(number, chunk) for number, attempt in enumerate(attempts) for chunk in to_chunks(attempt.gold)}
    return Counts(len(found & gold), len(found), len(gold)).f1
