"""The ledger's claims about the pool on `jump`, worked out again from the recorded arrays."""

import shutil

import numpy as np
import pytest

from compgen_utils.studies.claims import kliegl_xu
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.results import Recorded

RECORDED, POOL = Recorded(), conditions.constant_pool("addprim_jump")
CLAIMS = {claim.id: claim for claim in kliegl_xu.claims(RECORDED)}


def ours(name):
    value, (low, high), seeds = CLAIMS[name].estimate()
    assert low <= value <= high
    assert seeds == len(POOL.seeds)
    return value


def test_the_peak_is_a_share_of_training():
    means = RECORDED.curves(POOL).mean(axis=0)
    assert ours("jump/peak") == pytest.approx((1 + means.argmax()) / len(means))


def test_the_votes():
    votes = RECORDED.votes("addprim_jump.constant")
    assert ours("jump/cumulative-gain") == pytest.approx(votes.right.mean() - votes.ensemble[-1])
    row = votes.commands.index("jump and jump twice")
    assert votes.winners[row] == "I_JUMP"
    assert ours("jump/unanimous") == pytest.approx(votes.counts[row] / 1000)


def test_validation_s_regret_is_that_of_a_checkpoint_that_it_ranks_first():
    accuracy, held_out = RECORDED.curves(POOL), RECORDED.curves(POOL, "validation_accuracy")
    regrets = accuracy.max() - accuracy[held_out == held_out.max()]
    assert np.isclose(regrets, ours("selection/validation/addprim_jump"), atol=1e-5).any()


def test_a_folder_with_our_recipe_alone_is_judged_on_that_and_says_so(tmp_path):
    for name in ("luong.json", "ptr-luong.json", "ptr-luong.pool.json", "votes.npz.xz"):
        shutil.copy(RECORDED.folder / f"addprim_jump.{name}", tmp_path)
    theirs = {claim.id: claim for claim in kliegl_xu.claims(Recorded(tmp_path))}
    expected = {
        "table1/addprim_jump/luong": RECORDED.scores("addprim_jump", "luong").mean(),
        "figure2/addprim_jump/ensemble": RECORDED.votes("addprim_jump").ensemble[-1],
    }
    for name, value in expected.items():
        assert theirs[name].estimate().value == pytest.approx(value)
        assert theirs[name].data().endswith("falling rate, teacher forcing")
        assert CLAIMS[name].data().endswith("no teacher forcing")
