"""The ledger's rule, and its rows worked out again from the recorded arrays."""

import math
import shutil

import numpy as np
import pytest

import compgen_utils as cg
from compgen_utils.studies.ledger import verdict
from compgen_utils.studies.scan import conditions
from tools.evidence import evidence
from tools.ledger_page import HEADLINES

RECORDED, JUMP = cg.Recorded(), "addprim_jump"


@pytest.fixture(scope="module")
def rows():
    found = cg.ledger()
    by_id = {row["id"]: row for row in found}
    assert len(by_id) == len(found)
    return by_id


@pytest.mark.parametrize(
    ("interval", "expected"),
    [
        ((0.2, 0.3), "holds"),
        ((0.0, 0.09), "differs"),
        ((0.05, 0.2), "unclear"),
        ((0, 1), "unclear"),
    ],
)
def test_the_verdict_rule(interval, expected):
    assert verdict(interval, (0.1, 0.5)) == expected
    assert verdict((math.nan, math.nan), (0.1, 0.5)) == "unclear"


def test_no_row_lies_outside_its_own_interval(rows):
    outside = [
        name
        for name, row in rows.items()
        if not row["interval"][0] - 1e-9 <= row["ours"] <= row["interval"][1] + 1e-9
    ]
    assert not outside


def test_a_paper_s_own_figure_lies_in_its_band(rows):
    for name, row in rows.items():
        # The paper says "around 20 points" of a gain that its figure gives as 31.6.
        if row["paper"] is not None and name != "vote/addprim_turn_left/size":
            low, high = row["band"]
            assert low is None or low <= row["paper"], name
            assert high is None or row["paper"] <= high, name


def test_each_row_has_its_evidence_and_each_headline_its_verdict(rows):
    assert not [name for name in rows if not evidence(name)]
    explained = {name: verdict for name, (verdict, _) in HEADLINES.items()}
    assert {name: rows[name]["verdict"] for name in HEADLINES} == explained


def test_differences_ours_and_published(rows):
    luong, pointer = (RECORDED.free_running(JUMP, model) for model in ("luong", "ptr-luong"))
    assert rows["pointer/jump"]["ours"] == pytest.approx(pointer.mean() - luong.mean())
    assert rows["pointer/jump"]["paper"] == pytest.approx(0.140 - 0.066)
    fall = np.subtract(*(cg.NliResults().scores("dam", x) for x in ("contradictions", "reversed")))
    assert rows["snli/dam-falls"]["interval"] == pytest.approx(cg.mean_interval(fall))
    assert rows["snli/dam-falls"]["paper"] == pytest.approx(0.0781)
    assert rows["snli/size-of-fall"]["verdict"] == "differs"  # at half the published size


def test_the_pool_s_rows(rows):
    votes, pool = RECORDED.votes(JUMP), conditions.pool(JUMP)
    accuracy, held_out = RECORDED.curves(pool), RECORDED.curves(pool, "validation_accuracy")
    means = accuracy.mean(axis=0)
    assert rows["jump/peak"]["ours"] == pytest.approx((1 + means.argmax()) / len(means))
    assert rows["jump/decline"]["ours"] == pytest.approx(means.max() - means[-1], abs=1e-5)
    gain = votes.right.mean() - votes.ensemble[-1]
    assert rows["jump/cumulative-gain"]["ours"] == pytest.approx(gain)
    row = votes.commands.index("jump and jump twice")
    assert rows["jump/unanimous"]["ours"] == pytest.approx(votes.counts[row] / accuracy.size)
    regrets = accuracy.max() - accuracy[held_out == held_out.max()]
    assert np.isclose(regrets, rows[f"selection/validation/{JUMP}"]["ours"], atol=1e-5).any()


def test_a_folder_with_our_recipe_alone_is_judged_on_that_and_says_so(rows, tmp_path):
    shutil.copy(RECORDED.folder / f"{JUMP}.luong.json", tmp_path)
    name = f"table1/{JUMP}/luong"
    (theirs,) = [row for row in cg.ledger(cg.Recorded(tmp_path)) if row["id"] == name]
    assert theirs["ours"] == pytest.approx(RECORDED.scores(JUMP, "luong").mean())
    assert theirs["data"].endswith("falling rate, teacher forcing")
    assert rows[name]["data"].endswith("no teacher forcing")


def test_an_empty_folder_supports_no_claim_that_needs_training(tmp_path):
    decided = [row["id"] for row in cg.ledger(cg.Recorded(tmp_path)) if row["verdict"] != "unclear"]
    assert decided == ["length/pattern"]
