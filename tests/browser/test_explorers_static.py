"""The explorers as plain HTML, opened from a file with no kernel and no network."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from compgen_utils.analysis.ensembles import ensemble_accuracy, vote, voters
from compgen_utils.display.explorers import explore_ensemble, explore_lottery, explore_seeds
from tests.browser import explorer_checks as checks
from tests.browser.explorer_checks import control, find, stat
from tests.browser.synthetic_pools import pool_of, synthetic_pool, synthetic_scores


@pytest.fixture(scope="module")
def pool():
    return synthetic_pool()


def test_seeds(page, show, pool):
    show(explore_seeds(pool))
    checks.check_seeds(find(page, "seeds"), pool)


def test_lottery(page, show):
    show(explore_lottery(synthetic_scores()))
    checks.check_lottery(find(page, "lottery"), synthetic_scores())


def test_a_pool_of_the_recorded_size_fits_a_notebook_and_unpacks_exactly(page, show):
    large = replace(synthetic_pool(100, 10, 300, variety=300), test_size=7706)
    assert len(large.answers) > 30_000
    explorer = explore_ensemble(large)
    assert len(explorer.html()) < 1_000_000
    show(explorer)
    checks.check_ensemble(find(page, "ensemble"), large)


def test_the_vote_is_drawn_where_python_puts_it(page, show, pool):
    show(explore_ensemble(pool))
    page.get_by_label("Cumulative").check()
    sample = pool.sample(300)
    ballots = (voters(sample, -1, size, True) for size in range(1, len(pool.seeds) + 1))
    by_size = [np.mean(vote(cast)[0] == sample.truth) for cast in ballots]
    read = """svg => [
        [...svg.querySelectorAll(".grid")].map(line =>
            [line.y1.baseVal.value, line.nextSibling.textContent / 100]),
        [...svg.querySelector(".chosen").points].map(point => point.y),
    ]"""
    for name, expected in [("training step", ensemble_accuracy(sample, True)), ("seeds", by_size)]:
        ticks, heights = page.get_by_role("img", name=name).evaluate(read)
        scale = np.polyfit(*np.transpose(ticks), 1)
        assert np.polyval(scale, heights) == pytest.approx(expected, abs=1e-4)


def test_a_click_picks_a_seed_and_arrow_keys_scrub(page, show, pool):
    show(explore_seeds(pool))
    explorer, seed = find(page, "seeds"), int(pool.accuracy[:, 1].argmax())
    checks.press(explorer, "Worst")
    curve = explorer.locator("polyline.other").nth(seed)
    point = curve.evaluate("curve => ({x: curve.points[1].x, y: curve.points[1].y})")
    explorer.get_by_role("application").click(position=point)
    expect(control(explorer, "Seed")).to_have_value(str(seed))
    checks.assert_shows(explorer, "accuracy", pool.accuracy[seed, 1])
    page.keyboard.press("ArrowRight")
    checks.assert_shows(explorer, "accuracy", pool.accuracy[seed, 2])


def test_one_seed_at_one_checkpoint_with_markup_for_words(page, show):
    markup = "</script><img/src=x><!--"
    commands = [markup, 'sauté 跳 "twice"', "constructor __proto__"]
    own = pool_of(commands, ["<b> é", "跳 跳", "x"], [[["<b> é é", "", "x"]]], markup, markup)
    own = replace(own, train_accuracy=None, seeds=(2**63 + 1,))
    scores = {markup: own, "level": [1 / 3]}
    show(explore_seeds(own), explore_ensemble(own), explore_lottery(scores))
    checks.check_seeds(find(page, "seeds"), own)
    checks.check_ensemble(find(page, "ensemble"), own)
    checks.check_lottery(find(page, "lottery"), scores)
    expect(page.locator("img")).to_have_count(0)


def test_the_lookup_finds_the_surest_mistake_and_offers_near_commands(page, show):
    commands = ["jump and jump twice", "jump twice", "walk twice"]
    given = [[["A", "B", "C"], ["A", "B", "B"]], [["A", "A", "B"], ["C", "B", "B"]]]
    show(explore_ensemble(pool_of(commands, ["A A", "B", "C"], given)))
    expect(stat(page, "command")).to_have_text("jump and jump twice")
    control(page, "Every seed, at").select_option(index=1)
    checks.press(page, "Most confident mistake")
    expect(stat(page, "command")).to_have_text("walk twice")
    control(page, "Test command").fill("twice ju")
    expect(stat(page, "absent")).to_have_text("“twice ju” is not one of the 3 test commands.")
    expect(page.get_by_role("button", name="jump")).to_have_text(commands[1::-1])
    checks.press(page, "jump twice")
    expect(stat(page, "votes")).to_have_text(["2"])


def test_two_copies_on_a_page_keep_their_own_state(page, show, pool):
    show(explore_seeds(pool), explore_seeds(pool))
    checks.press(find(page, "seeds").first, "Worst")
    checks.assert_shows(page, "accuracy", pool.accuracy[:, -1].min(), pool.accuracy[:, -1].max())


def test_nothing_spills_over_on_a_phone(page, show, pool):
    page.set_viewport_size({"width": 340, "height": 700})
    show(explore_seeds(pool), explore_ensemble(pool), explore_lottery(synthetic_scores()))
    expect(stat(page, "flip-rate")).to_be_visible()
    spills = "all => all.map(box => box.scrollWidth > box.clientWidth)"
    assert page.locator("html, .explorer").evaluate_all(spills) == [False] * 4
