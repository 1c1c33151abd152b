"""What can be known about the explorers without a browser."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from compgen_utils.display.explorers import explore_ensemble, explore_lottery, explore_seeds
from compgen_utils.errors import InputError
from tests.browser.synthetic_pools import pool_of, synthetic_pool


@pytest.fixture(scope="module")
def pool():
    given = [[["A", "B", "C"]], [["A", "A", "A"]], [["B", "B", "A"]]]
    return pool_of(["a", "b", "c"], ["A", "B", "C"], given, label="synthetic <i>")


@pytest.mark.parametrize(
    "explore", [explore_seeds, explore_ensemble, lambda run: explore_lottery({"a": run, "b": [1]})]
)
def test_a_run_and_an_equal_pool_give_the_same_bytes(explore):
    run = SimpleNamespace(pool=lambda: synthetic_pool(commands=20))
    assert explore(run).html() == explore(run.pool()).html()
    assert explore(run).html() != explore(synthetic_pool(commands=20, seed=1)).html()


def test_the_text_that_stands_in_for_a_figure_gives_its_result(pool):
    assert "from 33.3% to 100.0% over 3 seeds, with a mean of 55.6%" in repr(explore_seeds(pool))
    assert "scores 66.7%. The members' mean is 55.6%" in repr(explore_ensemble(pool))
    lottery = repr(explore_lottery({"luong": [0.1, 0.2], "mine": pool}))
    assert "Luong 15.0% (2 seeds), mine 55.6% (3 seeds)" in lottery
    assert pool.label in lottery
    assert "from a paper" in repr(explore_lottery({"a": [0.1], "b": pool}, label="from a paper"))
    assert "synthetic &lt;i&gt;" in explore_seeds(pool).html()


def test_a_large_test_set_costs_no_more_than_its_sample():
    large = synthetic_pool(3, 2, 900, variety=3)
    assert len(explore_seeds(large).html()) < 1.05 * len(explore_seeds(large.sample(300)).html())


def test_the_widget_holds_its_data_and_can_be_sent(pool):
    explorer = explore_seeds(pool)
    packed = explorer.html().split('start(host, "')[1].split('"')[0]
    assert packed in json.dumps(explorer.widget().get_state())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda pool: explore_seeds("runs/jump"), "a Pool or a run.*not str"),
        (lambda pool: explore_ensemble(pool.sample(0)), "no commands"),
        (lambda pool: explore_seeds(replace(pool, accuracy=pool.accuracy * np.nan)), "seed 3"),
        (lambda pool: explore_lottery({"luong": pool}), "at least two"),
        (lambda pool: explore_lottery([[0.1], [0.2]]), "must map"),
        (lambda pool: explore_lottery({"a": pool, "b": []}), "'b' needs one accuracy"),
        (lambda pool: explore_lottery({"a": pool, "b": "high"}), "'b' must be numbers"),
        (lambda pool: explore_lottery({"a": pool, "b": [14.0]}), "fractions.*14.0"),
        (lambda pool: explore_lottery({"a": pool, "b": [np.nan]}), "fractions.*nan"),
    ],
)
def test_bad_input_is_named(pool, call, cause):
    with pytest.raises(InputError, match=cause):
        call(pool)
