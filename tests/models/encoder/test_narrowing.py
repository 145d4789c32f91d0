import json
from copy import deepcopy
from pathlib import Path

import pytest
import torch

from relatum.models.encoder.narrowing import narrow
from relatum.models.encoder.pretrained import load_encoder
from relatum.text.words import WORD

NEWS = Path(__file__).parents[3] / "examples" / "news.jsonl"


@pytest.fixture(scope="module")
def whole(small_encoder):
    encoder, vocabulary = load_encoder(str(small_encoder))
    texts = [json.loads(line)["text"] for line in NEWS.read_text(encoding="utf-8").splitlines()]
    passages = [vocabulary.encode([vocabulary.subwords(word) for word in WORD.findall(text)]).ids for text in texts]
    return encoder.eval(), vocabulary, passages


def widths(encoder):
    return [layer.intermediate.dense.weight.shape[0] for layer in encoder.encoder.layer]


def test_half_of_the_units_give_nearly_the_same_states_on_unseen_text(whole):
    encoder, vocabulary, passages = whole
    narrowed = deepcopy(encoder)
    narrow(narrowed, vocabulary, passages[5:] * 2, 0.5)
    assert (widths(encoder), widths(narrowed)) == ([1536, 1536], [768, 768])
    for ids in passages[:5]:
        vectors = torch.from_numpy(vocabulary.vectors(ids))[None]
        before, after = (each(inputs_embeds=vectors).last_hidden_state[0] for each in (encoder, narrowed))
        assert (after - before).square().mean() < 0.1 * before.var(0).mean()


def test_a_few_sentences_leave_the_encoder_whole(whole):
    encoder, vocabulary, passages = whole
    narrow(encoder := deepcopy(encoder), vocabulary, passages[:20], 0.5)
    assert widths(encoder) == [1536, 1536]
