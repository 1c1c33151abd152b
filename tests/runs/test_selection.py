"""Selection never sees a test action or a name, and is judged as scipy would judge it."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import spearmanr
from torch import nn

from compgen_utils.analysis.regret import judge, pick
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.grammar import hold_out
from compgen_utils.display.explorers import explore_selection
from compgen_utils.errors import InputError
from compgen_utils.runs import criteria, store
from compgen_utils.runs.criteria import CRITERIA, AnswerEvidence
from compgen_utils.runs.run import Run
from compgen_utils.runs.selection import measure, select
from compgen_utils.runs.sweeps import sweep
from tests.browser.synthetic_pools import pool_of, synthetic_pool

FROM_ANSWERS = [name for name, each in CRITERIA.items() if each.source == "answers"]
SETTINGS = {"preset": "smoke", "jobs": 1, "progress": False, "device": "cpu"}


@pytest.fixture(scope="module")
def new_verb():
    """Commands without a conjunction, of which `jump` is never seen before `twice` or `left`."""
    split = hold_out("jump twice|left")
    parts = (
        [e for e in p if not {"and", "after"} & {*e.command}] for p in (split.train, split.test)
    )
    return Split("new verb", *map(tuple, parts))


def train(split, seeds=range(3), model="ptr-luong", **settings):
    return sweep(split, model, seeds, **SETTINGS | {"steps": 240, "checkpoints": 4} | settings)


@pytest.fixture(scope="module")
def run(new_verb):
    return train(new_verb)


def scrambled(split):
    answers = [("a", "OTHER") * (1 + row % 9) for row in range(len(split.test))]
    return replace(split, test=tuple(map(Example, (e.command for e in split.test), answers)))


@pytest.mark.parametrize("settings", [{}, {"learning_rate": 0, "embedding_rate": 0, "steps": 4}])
def test_scrambled_test_actions_change_no_choice(new_verb, settings):
    honest, blind = train(new_verb, **settings), train(scrambled(new_verb), **settings)
    held_out, choices = new_verb.train[::9], []
    for name in (None, *CRITERIA):
        choices.append(select(honest, name, validation=held_out))
        assert select(blind, name, validation=held_out) == choices[-1]
    assert not blind.accuracy.any()
    if settings:  # nothing is learned, so each seed's checkpoints tie
        assert all(choice.tied >= 4 and choice.step == 4 for choice in choices)
    else:
        assert honest.accuracy.any()
        assert len({choice[:2] for choice in choices}) > 2


def test_pseudo_labels_are_the_test_labels_of_a_new_verb(run):
    assert measure(run, "pseudo_accuracy") == pytest.approx(run.accuracy)
    choice = select(run)
    assert (choice.criterion, choice.builds_labels) == ("pseudo_accuracy", True)
    assert run.accuracy[choice.seed, run.steps.index(choice.step)] == run.accuracy.max()


def test_the_explorer_takes_a_run_and_picks_as_select_does(run):
    shown = repr(explore_selection(run))
    for name in ("attention_entropy", *FROM_ANSWERS):
        seed, step = select(run, name)[:2]
        assert f" {name} {run.accuracy[seed, run.steps.index(step)]:.1%}" in shown


def test_less_is_better_for_a_norm(run):
    norms = {
        (seed, step): np.linalg.norm(
            np.concatenate([*map(np.ravel, run.weights(seed, step).values())])
        )
        for seed in run.seeds
        for step in run.steps
    }
    choice = select(run, "weight_norm")
    assert choice[:2] == min(norms, key=norms.get)
    assert choice.value == pytest.approx(min(norms.values()), rel=1e-5)


def from_answers(name, pool, train):
    return CRITERIA[name].compute(AnswerEvidence(pool, train))


@pytest.mark.parametrize("name", FROM_ANSWERS)
def test_renaming_every_token_changes_no_score(run, name):
    pool = run.pool()
    tokens = {t for text in (*pool.commands, *pool.answers) for t in text.split()}
    tokens = sorted(tokens.union(*(part for example in run.split.train for part in example)))
    new = dict(zip(tokens, (f"t{i:02}" for i in reversed(range(len(tokens)))), strict=True))
    say = np.vectorize(lambda text: " ".join(new[token] for token in text.split()), [object])
    given = say(np.array(pool.answers, object))[pool.predictions]
    renamed = pool_of(say(pool.commands), ["?"] * len(pool.commands), given)
    examples = [Example(*(tuple(map(new.get, part)) for part in e)) for e in run.split.train]
    expected = from_answers(name, pool, run.split.train)
    assert from_answers(name, renamed, examples) == pytest.approx(expected)


def test_agreement_is_a_plain_count():
    pool = synthetic_pool(5, 3, 40, variety=4)
    voting = np.random.default_rng(0).random(pool.predictions.shape) < 0.3
    expected = np.zeros((5, 3))
    for seed, at, row in np.argwhere(voting):
        votes = Counter(pool.predictions[:, :, row][voting[:, :, row]].tolist())
        winners = [answer for answer, count in votes.items() if count == max(votes.values())]
        expected[seed, at] += (pool.predictions[seed, at, row] in winners) / len(winners) / 40
    assert criteria.agreement_among(pool, voting) == pytest.approx(expected)


def test_the_check_lets_a_right_minority_win(new_verb):
    given = [[["I_WALK I_WALK"]], [["I_WALK I_WALK"]], [["I_JUMP I_WALK"]], [["I_JUMP I_JUMP"]]]
    pool = pool_of(["jump twice"], ["I_JUMP I_JUMP"], given)
    scores = {n: from_answers(n, pool, new_verb.train).ravel().tolist() for n in FROM_ANSWERS[1:]}
    assert scores["agreement"] == scores["cumulative_agreement"] == [1, 1, 0, 0]
    assert scores["coverage"] == scores["checked_agreement"] == [0, 0, 0, 1]


def test_one_seed_on_data_without_swaps():
    examples = tuple(
        Example(("a",) * n + ("b",) * m, ("X",) * (n % 2) + ("Y",) * (m % 2) + ("Z",))
        for n in range(3)
        for m in range(1, 4)
    )
    run = train(Split("parity", examples[1:], examples[:1]), [7], "lstm", steps=8)
    choice = select(run)
    assert (choice.seed, choice.builds_labels) == (7, False)
    assert "0 of the 1 test commands" in choice.passed_over["pseudo_accuracy"]
    for name in (
        "agreement",
        "attention_entropy",
        "consistency",
        "validation_loss",
        "pseudo_accuracy",
    ):
        with pytest.raises(InputError, match=f"{name} does not apply"):
            select(run, name)


def test_a_diverged_seed_neither_votes_nor_wins(new_verb):
    run = train(new_verb, steps=40)
    for seed, step in ((0, 1), (1, 20)):
        curves, notes = store.read_arrays(path := store.result_file(run.folder, seed))
        store.write_arrays(path, curves, **notes | {"diverged": step})
    for name in ("log_probability", "cumulative_agreement", "train_loss"):
        assert np.isfinite(measure(run, name)).sum(axis=1).tolist() == [0, 1, 4]
    assert measure(run, "agreement")[2, 1:].tolist() == [1, 1, 1]  # it votes alone
    with pytest.raises(InputError, match="diverged"):
        select(train(new_verb, [0], steps=8, learning_rate=1e38, clip=1e38))


class Bag(nn.Module):
    def __init__(self, words, actions):
        super().__init__()
        self.word = nn.Embedding(words, actions, padding_idx=0)
        self.action = nn.Embedding(actions, actions)
        self.register_buffer("mask", self.word.weight.new_full((1,), -np.inf))

    def forward(self, source, previous):
        return self.word(source).sum(dim=1, keepdim=True) + self.action(previous)


def test_a_readers_module_needs_its_class_only_to_be_run(new_verb):
    run = train(new_verb, range(2), Bag, steps=4, checkpoints=2)
    stored = Run(run.folder)
    assert select(stored) == select(run)
    assert np.isfinite([measure(stored, "weight_norm"), measure(run, "sharpness")]).all()
    with pytest.raises(InputError, match="module"):
        select(stored, "sharpness")


tables = arrays(float, (4, 3), elements=st.sampled_from([0.0, 0.25, 0.5, 1.0]), fill=st.nothing())


@pytest.mark.filterwarnings("ignore:An input array is constant")
@given(tables, tables)
def test_judgement_against_scipy_and_a_loop(scores, accuracy):
    chosen = max(np.ndindex(4, 3), key=lambda at: (scores[at], at[1], -at[0]))
    found = judge(scores, accuracy, 20)
    assert pick(scores) == chosen
    assert found.regret == accuracy.max() - accuracy[chosen]
    expected = spearmanr(scores.ravel(), accuracy.ravel()).statistic
    assert found.correlation == pytest.approx(expected, nan_ok=True)
    assert judge(accuracy, accuracy, 20).regret_interval == (0, 0)


def test_the_bootstrap_draws_whole_seeds_and_gives_each_draw_its_own_oracle():
    # The wrong seed is chosen, at a cost, only in the half of the draws that hold both seeds.
    found = judge([[0, 1], [0, 2]], [[0, 0.9], [0, 0.1]], 4000)
    assert found.regret_interval == pytest.approx((0, 0.8))
    assert found.mean_regret == pytest.approx(0.4, abs=0.03)
    assert np.isnan(judge([[np.nan, 1]], [[1, 0]]).regret_interval).all()
