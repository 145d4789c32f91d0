"""What the quick learner sees of a pair of entities, and of a word.

A block's weight is how much a difference in it counts in the distance between two examples. The
weights were set on development data, and are the same for every corpus.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from relatum.models.passages.cutting import SHAPES, Mention, mention_arrays
from relatum.models.quick.encoder import WordStates, unit

GAP_STEPS = np.array([0, 1, 2, 3, 5, 7, 10, 14, 20, 30])
RANK_STEPS = np.array([1, 2, 3, 4, 6])
SUFFIX_BUCKETS = 128


def pair_features(
    states: WordStates, mentions: Sequence[Mention], kind_count: int, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """For pairs of mentions in text order."""
    heads, length, _ = states.attention.shape
    arrays = mention_arrays(mentions, length)
    members, starts, ends = arrays["members"].astype(np.float32), arrays["starts"], arrays["ends"]
    means = members / members.sum(1, keepdims=True)
    kinds = np.eye(kind_count, dtype=np.float32)[arrays["kinds"]]
    words, order = np.arange(length), np.arange(len(mentions))
    plain = 1 - members.max(0)
    gap = (ends[first, None] < words) & (words < starts[second, None])
    gap_words = gap * plain
    between = (first[:, None] < order) & (order < second[:, None])

    looks = means @ states.attention  # [head, mention, word]
    mutual = looks @ members.T
    rivalry = mutual * (1 - np.eye(len(mentions), dtype=np.float32)) + 1e-5
    rivalry /= rivalry.sum(2, keepdims=True)
    by_word = looks.transpose(2, 1, 0)
    context = (by_word @ by_word.transpose(0, 2, 1))[:, first, second].T  # the words that both attend to
    context = context * (1 - np.maximum(members[first], members[second])) + 1e-9
    looks_before = np.cumsum(by_word * plain[:, None, None], 0)

    def looks_at_gap(mention: np.ndarray) -> np.ndarray:
        last = np.maximum(starts[second] - 1, ends[first])
        return np.sqrt((looks_before[last, mention] - looks_before[ends[first], mention]).clip(0))

    upper, contrast = means @ states.upper, unit(means @ (states.middle - states.middle.mean(0)))
    static = np.vstack([states.static, np.zeros_like(states.static[:1])])
    return _join(
        (0.06, kinds[first]),
        (0.09, kinds[second]),
        (0.055, (between @ kinds) > 0),
        (0.022, np.c_[first == 0, second == order[-1], (kinds[first] == kinds[second]).all(1)]),
        (0.003, gap.sum(1, keepdims=True) > GAP_STEPS),
        (0.0035, (second - first)[:, None] > RANK_STEPS),
        (0.018, upper[first] + upper[second]),
        (0.02, contrast[first] - contrast[second]),
        (0.13, unit(gap_words @ states.middle)),
        (0.02, static[ends[first] + 1]),
        (0.014, static[starts[second] - 1]),
        (0.12, context / context.sum(1, keepdims=True) @ states.upper),
        (0.012 / heads, np.log(mutual[:, first, second].T + 1e-4)),
        (0.02 / heads, np.log(mutual[:, second, first].T + 1e-4)),
        (0.24 / heads, np.sqrt(rivalry[:, first, second].T)),
        (0.12 / heads, np.sqrt(rivalry[:, second, first].T)),
        (1 / heads, looks_at_gap(first)),
        (1 / heads, looks_at_gap(second)),
    )


def word_features(states: WordStates, words: Sequence[str]) -> np.ndarray:
    heads, length, _ = states.attention.shape
    here = np.arange(length)
    before, after = np.maximum(here - 1, 0), np.minimum(here + 1, length - 1)
    middle, shapes = unit(states.middle), np.eye(SHAPES, dtype=np.float32)[np.pad(states.shapes, 1)]
    suffixes = np.zeros((length, SUFFIX_BUCKETS), np.float32)
    for row, word in zip(suffixes, words, strict=True):
        row[[crc32(word.lower()[-size:].encode(errors="replace")) % SUFFIX_BUCKETS for size in (1, 2, 3, 4)]] = 0.5
    neighbours = states.attention[:, np.c_[here, before, here], np.c_[before, here, after]]
    return _join(
        (0.3, middle),
        (0.06, middle[before] * (here > 0)[:, None]),
        (0.05, shapes[1:-1]),
        (0.04, shapes[:-2]),
        (0.02, shapes[2:]),
        (0.04, suffixes),
        (1 / heads, np.sqrt(neighbours).transpose(1, 0, 2).reshape(length, -1)),
    )


def _join(*blocks: tuple[float, np.ndarray]) -> np.ndarray:
    """Half precision, so that features are the same whether they were just computed or come from a cache."""
    return np.concatenate([np.float32(weight**0.5) * block for weight, block in blocks], 1).astype(np.float16)
