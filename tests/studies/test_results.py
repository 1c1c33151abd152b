"""The committed results are whole, and are what today's code and the official data define."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from compgen_utils.compute.machine import hardware
from compgen_utils.data.grammar import interpret
from compgen_utils.seq2seq.corpus import Pairs
from compgen_utils.seq2seq.families import configure
from compgen_utils.studies import records
from compgen_utils.studies.benchmarks.scan import benchmark, operations
from compgen_utils.studies.runner import Request, record
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.experiment import experiments
from compgen_utils.studies.scan.results import Recorded


@pytest.mark.parametrize("study", conditions.STUDIES)
def test_a_study_is_whole_and_has_today_s_settings(study):
    for condition in conditions.STUDIES[study]:
        found = records.whole(condition.name, condition.seeds)
        config = found["config"]
        if condition.split not in ("noisy_jump", "cogs"):  # both ways find the same classes
            config = config | {"word_classes": "estimated"}
        preset, changes = condition.recipe("book")
        assert config == configure(condition.model, preset, **changes).stored()
        made = condition.split.startswith(("without_", "length_26"))
        assert found["data"]["source"] == ("grammar" if made else "official")


def test_nothing_else_is_stored_and_it_is_small():
    assert {path.stem for path in records.RESULTS.glob("*.json")} == conditions.BY_NAME.keys()
    votes = {path.name.removesuffix(".votes.npz.xz") for path in records.RESULTS.glob("*.xz")}
    assert votes == conditions.POOLS.keys()
    assert sum(path.stat().st_size for path in records.RESULTS.rglob("*")) < 40e6


def test_a_pool_at_long_does_not_pass_for_a_cell_of_table_1(tmp_path):
    shutil.copy(records.RESULTS / "simple_p1.ptr-luong.pool.json", tmp_path)
    with pytest.raises(records.NotRecordedError, match=r"simple_p1\.ptr-luong lacks 10"):
        Recorded(tmp_path).scores("simple_p1", "ptr-luong")


def test_a_recorded_seed_is_made_again_on_the_same_kind_of_machine(tmp_path):
    condition = replace(conditions.plain("addprim_jump", "ptr-luong"), seeds=range(1))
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
    votes, task = Recorded().votes(name), name.removesuffix(".short")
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
