"""The committed results are whole, and are what today's code and the official data define."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest

from compgen_utils.compute.machine import hardware
from compgen_utils.data.grammar import interpret
from compgen_utils.seq2seq.corpus import Pairs
from compgen_utils.studies import records
from compgen_utils.studies.benchmarks.scan import benchmark, operations
from compgen_utils.studies.claims import ledger
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.scan.training import experiments
from compgen_utils.studies.selection.results import rehearsal_pool
from compgen_utils.studies.study import Request, record
from tools.evidence import evidence
from tools.ledger_page import HEADLINES

CONDITIONS = {each.name: each for study in conditions.STUDIES.values() for each in study}


@pytest.mark.parametrize("study", conditions.STUDIES)
def test_a_study_is_whole_and_has_today_s_settings(study):
    for condition in conditions.conditions(study):
        found = records.whole(condition.name, condition.seeds)
        config = found["config"]
        if condition.split not in (conditions.NOISY, "cogs"):  # both ways find the same classes
            config = config | {"word_classes": "estimated"}
        assert config == condition.config("book").stored()
        made = condition.split in (*conditions.WITHHELD, conditions.LIMITS[26])
        assert found["data"]["source"] == ("grammar" if made else "official")


def test_nothing_else_is_stored_and_it_is_small():
    assert {path.stem for path in records.RESULTS.glob("*.json")} == {
        *CONDITIONS,
        rehearsal_pool().name,
    }
    assert sum(path.stat().st_size for path in records.RESULTS.iterdir()) < 30e6


def test_a_recorded_seed_is_made_again_on_the_same_kind_of_machine(tmp_path):
    condition = conditions.plain("addprim_jump", "ptr-luong", 1)
    stored = records.whole(condition.name, condition.seeds)
    machine = stored["machines"][stored["seeds"]["0"]["machine"]]
    if machine["hardware"] != hardware():
        pytest.skip("another processor rounds differently")
    job = Request.into("table1", "book", tmp_path, device="cpu")
    record(experiments(job, [condition]), job)
    again = records.whole(condition.name, condition.seeds, job.results)
    assert again["data"]["checksum"] == stored["data"]["checksum"]
    if any(
        again["machines"][0]["versions"][name] != machine["versions"][name]
        for name in ("numba", "numpy")
    ):
        pytest.skip("other library versions may round differently")
    assert again["seeds"]["0"]["accuracy"] == stored["seeds"]["0"]["accuracy"]


@pytest.mark.parametrize("name", conditions.POOLS)
def test_a_pool_s_votes_agree_with_its_record_and_the_grammar(name):
    votes, task = Recorded().votes(name), name.removesuffix(conditions.CONSTANT)
    sample = votes.sample
    np.testing.assert_allclose(
        sample.accuracy[:, -1], Recorded().of(conditions.POOLS[name], task=task), atol=1e-6
    )
    assert votes.cumulative[-1] == pytest.approx(votes.right.mean())
    answers = zip(votes.commands, votes.winners, strict=True)
    assert [
        " ".join(interpret(command)) == winner for command, winner in answers
    ] == votes.right.tolist()
    assert abs((sample.predictions == sample.truth).mean() - sample.accuracy.mean()) < 0.05


def test_the_jump_pool_has_every_criterion_and_trains_three_times_as_long_as_its_fit():
    pool = conditions.pool("addprim_jump")
    names = "train_loss validation_loss validation_accuracy log_probability weight_norm sharpness"
    for name in (*names.split(), "attention_entropy", "consistency", "pseudo_accuracy"):
        values = Recorded().curves(pool, name)
        assert values.shape == (100, 10)
        assert np.isfinite(values).all()
    assert Recorded().votes("addprim_jump").agreement.shape == (100, 10)
    assert Recorded().fit("addprim_jump", "ptr-luong").mean() > 0.98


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
    assert ledger.verdict(interval, (0.1, 0.5)) == expected
    assert ledger.verdict((math.nan, math.nan), (0.1, 0.5)) == "unclear"


def test_the_ledger():
    command = [sys.executable, "-m", "compgen_utils", "claims", "--json"]
    rows = {row["id"]: row for row in json.loads(subprocess.check_output(command))}
    for row in rows.values():
        assert row.keys() >= {"id", "paper", "ours", "seeds", "data", "verdict"}
        assert row["ours"] is not None
    luong, pointer = (Recorded().free_running("addprim_jump", m) for m in ("luong", "ptr-luong"))
    assert rows["pointer/jump"]["ours"] == pytest.approx(pointer.mean() - luong.mean())
    assert rows["pointer/jump"]["paper"] == pytest.approx(0.140 - 0.066)
    assert rows["figure2/addprim_jump/best"]["paper"] == 0.823
    assert rows["cbow/gap/100"]["verdict"] == "untested"  # its stick is straight
    assert rows["snli/size-of-fall"]["verdict"] == "differs"  # at half the published size
    assert {name: rows[name]["verdict"] for name in HEADLINES} == {
        name: verdict for name, (verdict, _) in HEADLINES.items()
    }
    assert not [name for name in rows if not evidence(name)]


def test_an_empty_folder_supports_no_claim_that_needs_training(tmp_path):
    decided = [
        row["id"] for row in ledger.ledger(Recorded(tmp_path)) if row["verdict"] != "unclear"
    ]
    assert decided == ["length/pattern"]


def test_the_benchmark_compares_equal_work():
    result = benchmark(["smoke"], steps=2, rounds=1, compiled=False)
    fused, peer = result["rows"][:2]
    assert (fused["name"], peer["peer"]) == ("fused engine", True)
    assert result["speedup"] == fused["seed_steps_per_second"] / peer["seed_steps_per_second"]
    assert all(row["same_answers"] > 0.99 for row in result["rows"])
    weights = {
        "encoder.0.weight": np.ones((2, 5)),
        "output": np.ones((3, 1)),
        "source_embedding": np.ones((9, 9)),
    }
    assert operations(weights, Pairs(np.array([[2, 2, 0]]), np.array([[1, 1, 1, 0]]))) == 6 * (
        10 * 2 + 3 * 4
    )
