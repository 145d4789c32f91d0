"""Reading capitals as the encoder knows the words: `Claire MOREL`, and whole headlines or reports.

The tokenizer's vocabulary is in order of frequency, so it tells which spelling of a word is the usual one.
"""

from itertools import pairwise
from math import log

from relatum.models.encoder.vocabulary import Vocabulary

CAPITALS_SHARE = 0.8  # of the words of a sentence that is all in capitals
LONGEST_ACRONYM = 3  # among lower-case words, one this short is always left as it is
# What counts against a spelling, besides the logarithm of each subword's rank. Set on development data.
SUBWORD, NOT_AN_ACRONYM, RARE_BUT_NO_NAME = 2, 4, 3
LONGEST_USUAL_NAME = 6  # each further letter speaks for a common word


def recased(words: list[str], vocabulary: Vocabulary) -> list[str]:
    """The words of one sentence, with those in capitals spelled as they most likely are elsewhere."""
    capitals = [place for place, word in enumerate(words) if word.isupper()]
    if not capitals:
        return words
    lettered = sum(word[0].isalpha() for word in words)
    side_by_side = sum(second == first + 1 for first, second in pairwise(capitals))  # unlike a list of acronyms
    throughout = len(capitals) >= CAPITALS_SHARE * lettered and side_by_side >= max(2, len(capitals) / 3)
    result = list(words)
    for place in capitals:
        word = words[place]
        if any(map(str.isdigit, word)):
            continue
        if throughout and len(word) == 1:
            is_initial = words[place + 1 : place + 2] == ["."]
            result[place] = word if is_initial or place == capitals[0] else word.lower()
        elif throughout:
            costs = {word: 0, word.capitalize(): 0}
            if place != capitals[0]:
                is_rare = len(vocabulary.subwords(word.lower())) > 1
                costs[word.lower()] = RARE_BUT_NO_NAME * is_rare - max(len(word) - LONGEST_USUAL_NAME, 0)
            result[place] = _likeliest(costs, vocabulary)
        elif len(word) > LONGEST_ACRONYM and not _is_common_word_alone(words, place, vocabulary):
            result[place] = _likeliest({word: 0, word.capitalize(): NOT_AN_ACRONYM}, vocabulary)
    return result


def _is_common_word_alone(words: list[str], place: int, vocabulary: Vocabulary) -> bool:
    """Only its capitals show that `ONCE` or `SEAT` is a name. `Jean PETIT` needs none."""
    word, reach = words[place], 2 if words[place - 1] == "." else 1  # as in `M. PETIT`
    beside = [*words[max(place - reach, 0) : place], *words[place + 1 : place + 2]]
    is_common = _likeliest({word.capitalize(): 0, word.lower(): 0}, vocabulary).islower()
    return is_common and len(vocabulary.subwords(word.lower())) == 1 and not any(w[0].isupper() for w in beside)


def _likeliest(costs: dict[str, int], vocabulary: Vocabulary) -> str:
    return min(costs, key=lambda word: costs[word] + sum(SUBWORD + log(1 + n) for n in vocabulary.subwords(word)))
