import numpy as np
import torch

from relatum.models.published.bert import around_entities
from relatum.models.published.cgcn import mean_of_neighbours
from relatum.models.published.detector import through_detector
from relatum.models.published.layers import BiLSTM, ReluBiLSTM, dropout
from relatum.models.published.training import seeded

LENGTHS = torch.tensor([5, 3])


def test_the_bilstm_equals_torchs_own_on_an_unpadded_sentence():
    with seeded(0):
        ours, theirs, values = BiLSTM(4, 3), torch.nn.LSTM(4, 3, bidirectional=True), torch.randn(2, 5, 4)
    backwards = {f"{name}_reverse": weights for name, weights in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    torch.testing.assert_close(torch.cat(ours(values, LENGTHS), -1)[1, :3], theirs(values[1, :3])[0])


def test_the_relu_bilstm_follows_the_lstm_equations():
    with seeded(0):
        layer, values = ReluBiLSTM(4, 3, 0.3).eval(), torch.randn(2, 5, 4)
    result = layer(values, LENGTHS)[1].view(5, 2, 3)
    for direction, order in enumerate([(0, 1, 2), (2, 1, 0)]):
        state = cell = torch.zeros(3)
        for word in order:
            sums = layer.project(values[1, word]).chunk(2)[direction] + state @ layer.recur[direction]
            write, keep, show, candidate = sums.chunk(4)
            cell = keep.sigmoid() * cell + write.sigmoid() * candidate.relu()
            state = show.sigmoid() * cell.relu()
            torch.testing.assert_close(result[word, direction], state)


def test_dropout_drops_its_share_at_every_position_and_keeps_the_mean():
    with seeded(0):
        values = dropout(torch.ones(20_000, 8), 0.3, training=True)
    assert ((values == 0).float().mean(0) - 0.3).abs().max() < 0.02
    assert abs(values.mean() - 1) < 0.01


def test_graph_convolutions_average_a_word_with_its_head_and_dependents():
    expected = [[1 / 2, 1 / 2, 0, 0], [1 / 3, 1 / 3, 1 / 3, 0], [0, 1 / 2, 1 / 2, 0], [0, 0, 0, 1]]
    torch.testing.assert_close(mean_of_neighbours(torch.tensor([[2, 0, 2, 0]]))[0], torch.tensor(expected))


def test_the_detector_alone_decides_whether_there_is_a_relation():
    assert through_detector(np.array([[0.4, 0.25, 0.35], [0.55, 0.45, 0]])).tolist() == [2, 0]


def test_an_overlong_input_keeps_both_entities():
    assert around_entities(np.array([1, 2, -1, 3, 4, 5, 6, -2, 7, 8]), 6).tolist() == [2, -1, 3, 6, -2, 7]
