"""What chapters 2 to 5 say in words about the recorded studies is true of them."""

import numpy as np
import pytest

from compgen_utils.analysis.statistics import difference_interval, mean_interval, spread_within
from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.studies.scan import conditions, paper
from compgen_utils.studies.scan.results import Recorded

JUMP, recorded = "addprim_jump", Recorded()


def mean(task, model):
    return recorded.scores(task, model).mean()


def shortfall(task, model):
    return paper.TABLE_1[task, model][0] / 100 - mean(task, model)


def beats(a, b):
    return difference_interval(a, b)[0] > 0


def alike(a, b):
    return not beats(a, b) and not beats(b, a)


def test_attention():
    assert mean("simple_p1", "lstm") < 0.05
    assert shortfall("simple_p2", "lstm") > 0.2
    for model in ("bahdanau", "luong"):
        assert mean("simple_p1", model) > 0.5
        assert mean(JUMP, "lstm") + 0.05 < mean(JUMP, model) < 0.15
        assert mean("length", model) < mean("length", "lstm")
        for task in ("simple_p1", "simplified_length"):
            assert 0.05 < shortfall(task, model) < shortfall("addprim_turn_left", model)
    for model in MODELS:
        assert mean("simplified_length", model) > mean("length", model) + 0.4
        assert shortfall("addprim_turn_left", model) > 0.2
        assert min(recorded.fit(task, model).mean() for task in conditions.TASKS) > 0.98
    assert alike(*recorded.switch("plain_luong"))
    assert alike(*recorded.switch("normed_bahdanau"))


def test_width_does_not_close_the_gap():
    for task in conditions.DEPARTURE_TASKS:
        for width in conditions.WIDTHS:
            wide = conditions.widened(task, width)
            assert not beats(recorded.of(wide, task=task), recorded.free_running(task, "luong"))
            assert recorded.of(wide, key="train_accuracy").min() > 0.98


def test_the_wide_table_closes_the_gap_on_simple_p2_and_not_the_two_large_ones():
    def distance(task):
        cells = {x: recorded.of(conditions.wide(task, x), task=task) for x in MODELS[1:]}
        return np.mean([abs(100 * x.mean() - paper.TABLE_1[task, m][0]) for m, x in cells.items()])

    assert distance("simple_p2") < 1
    assert min(map(distance, conditions.DEPARTURE_TASKS)) > 10
    for cell in conditions.STUDIES["table1-wide"]:
        assert recorded.of(cell, key="train_accuracy").mean() > 0.98
    fits = recorded.of(*conditions.STUDIES["table1-wide"], key="train_accuracy")
    assert sorted(fits[fits <= 0.98].round(3)) == [0.938, 0.969, 0.977, 0.979]
    overshoot = recorded.of(conditions.wide(JUMP, "ptr-luong"))
    assert mean_interval(overshoot)[0] > paper.TABLE_1[JUMP, "ptr-luong"][0] / 100


def test_the_papers_sizes_close_part_of_the_gap():
    for condition in conditions.STUDIES["full-size"]:
        assert recorded.of(condition, key="train_accuracy").min() > 0.97
        assert (
            recorded.of(condition).max() < paper.TABLE_1[condition.split, condition.model][0] / 100
        )
    (luong,) = recorded.curves(conditions.FULL_SIZE_LUONG)
    assert luong[-2:].round(2).tolist() == [0.41, 0.69]
    assert luong[-1] > recorded.free_running("simplified_length", "luong").mean()
    scarce = recorded.of(conditions.full_size_lstm("simple_p2"))
    assert scarce.mean() / mean("simple_p2", "lstm") == pytest.approx(2, abs=0.1)
    assert scarce.max() > 0.5
    left = conditions.full_size_lstm("addprim_turn_left"), conditions.FREE_FULL_SIZE_LSTM
    assert recorded.of(*left).max() < 0.5
    assert not beats(recorded.of(left[0]), recorded.scores("addprim_turn_left", "lstm"))


def test_without_teacher_forcing():
    def gain(task, model):
        return recorded.free_running(task, model).mean() - mean(task, model)

    for model in MODELS[1:]:
        assert 0.1 < gain("addprim_turn_left", model) < shortfall("addprim_turn_left", model)
        assert abs(gain("simplified_length", model)) < 0.05
    assert gain("simplified_length", "lstm") < -0.1
    for task in conditions.DEPARTURE_TASKS:
        for name in conditions.DEPARTURES:
            scores = recorded.free_running(task, "luong", name)
            assert scores.mean() < recorded.free_running(task, "luong").mean()
            fit = recorded.of(conditions.free_running(task, "luong", name), key="train_accuracy")
            assert (fit.mean() < 0.7) == name.endswith("rate")


def test_pointers():
    assert mean(JUMP, "ptr-luong") > 2 * mean(JUMP, "luong")
    assert mean(JUMP, "ptr-bahdanau") < mean(JUMP, "bahdanau")
    assert mean("simplified_length", "ptr-luong") < mean("simplified_length", "bahdanau")
    for model in ("luong", "bahdanau"):
        assert beats(*(recorded.scores("simple_p1", m) for m in (model, f"ptr-{model}")))
    entropy = {
        model: recorded.of(conditions.plain(JUMP, model), key="attention_entropy").mean()
        for model in MODELS[1:]
    }
    assert (min(entropy, key=entropy.get), max(entropy, key=entropy.get)) == ("luong", "ptr-luong")


def test_data_efficiency():
    def lead(read, amount):
        return read(amount, "ptr-luong").mean() - read(amount, "luong").mean()

    assert lead(recorded.with_percent, 1) < 0
    assert all(
        recorded.with_percent(percent, model).mean() > 0.97
        for percent in (8, 16, 32, 64)
        for model in conditions.FIGURE_MODELS
    )
    assert [n for n in conditions.COMPOSITES if lead(recorded.with_composites, n) > 0] == [1, 2]


def test_switches():
    assert beats(*recorded.switch("one_way_encoder"))
    assert alike(*recorded.switch("pass_hidden_state"))
    assert alike(*recorded.switch("bottom_layer_attends"))
    forced, free = recorded.switch("no_teacher_forcing")
    assert 0.4 < free.mean() / forced.mean() < 0.6


def test_only_a_constant_rate_declines():
    falling = recorded.votes(JUMP).sample.accuracy.mean(axis=0)
    assert falling.max() - falling[-1] < 0.01
    constant = recorded.curves(conditions.CONSTANT_RATE)
    assert np.sum(constant[:, -1] < constant[:, :4].max(axis=1) / 2) >= 3
    fit = recorded.curves(conditions.CONSTANT_RATE, "train_accuracy").mean(axis=0)
    assert fit[-1] > fit[:4].max()


def test_the_vote_on_jump():
    votes = recorded.votes(JUMP)
    last = votes.sample.accuracy[:, -1]
    assert 2.7 < votes.ensemble[-1] / last.mean() < 3
    assert abs(votes.ensemble[-1] - last.max()) < 0.01
    assert votes.cumulative[-1] <= votes.ensemble[-1]
    assert votes.right[votes.most_voted(0.1)].mean() > votes.right.mean()
    assert {votes.winners[row] for row in votes.most_voted()[:6]} == {"I_JUMP"}
    assert votes.counts[votes.right].min() < 20


def test_the_vote_at_a_constant_rate():
    votes = recorded.votes("constant_rate")
    np.testing.assert_allclose(
        votes.sample.accuracy, recorded.curves(conditions.CONSTANT_RATE), atol=1e-6
    )
    lead = votes.ensemble - votes.sample.accuracy.mean(axis=0)
    assert lead[-1] < lead.max() / 2
    assert votes.cumulative[-1] > 2 * votes.ensemble[-1]


def test_the_constant_rate_pool_on_jump():
    votes = recorded.votes(f"{JUMP}.constant")
    accuracy = votes.sample.accuracy
    assert accuracy.mean(axis=0).max() - accuracy[:, -1].mean() < 0.02
    assert accuracy[:, -1].mean() == pytest.approx(paper.POOLS[JUMP][0] / 100, abs=0.03)
    assert votes.ensemble[-1] > accuracy.max()
    assert np.diff(votes.by_size.mean(axis=1))[-1] > 0.05


def test_the_constant_rate_pools():
    gain, oracle = {}, {}
    for task in conditions.TASKS:
        votes = recorded.votes(f"{task}.constant")
        accuracy, by_size = votes.sample.accuracy, votes.by_size.mean(axis=1)
        gain[task] = votes.ensemble[-1] - accuracy[:, -1].mean()
        oracle[task] = accuracy.max() - votes.ensemble[-1]
        assert by_size[votes.sizes.index(20)] - accuracy[:, -1].mean() > gain[task] / 2 > 0
    assert min(gain["simple_p1"], gain["addprim_turn_left"]) > 0.2
    assert gain["length"] < 0.03 < 0.15 < oracle["length"]
    one, two = recorded.votes("length.constant").by_size.mean(axis=1)[:2]
    assert two < one


def test_student_s_interval_covers_the_mean_of_the_pool_with_three_seeds():
    truth = recorded.votes(JUMP).sample.accuracy[:, -1]
    low, high = np.transpose(
        [mean_interval(study) for study in np.random.default_rng(0).choice(truth, (1000, 3))]
    )
    assert np.mean((low <= truth.mean()) & (truth.mean() <= high)) > 0.9


def test_self_training():
    nothing, voted, truth = (recorded.self_training(name).mean() for name in conditions.ADDITIONS)
    assert 1.9 < voted / nothing < 2.2
    assert 1.7 < truth / voted < 2
    votes = recorded.votes(JUMP)
    assert np.delete(votes.right, votes.most_voted(0.1)).mean() > voted + 0.15


def test_any_one_source_of_chance_gives_the_whole_spread():
    whole, _, _ = spread_within(recorded.varying("all"))
    for source in conditions.SOURCES:
        spread, low, high = spread_within(recorded.varying(source))
        assert low < whole < high
        assert 0.8 < spread / whole < 1.2
