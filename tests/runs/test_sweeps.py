"""What a sweep computes and stores."""

import gc
import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from compgen_utils.data.examples import Example, Split
from compgen_utils.errors import InputError
from compgen_utils.runs.run import Run
from compgen_utils.runs.summary import summarise
from compgen_utils.runs.sweeps import parse_seeds, sweep
from compgen_utils.runs.trainer import Trainer
from compgen_utils.seq2seq.attention import model as attention
from compgen_utils.seq2seq.backends import Backend
from compgen_utils.seq2seq.families import configure


@pytest.fixture(scope="module")
def run(small):
    return sweep(small, "ptr-luong", range(5), steps=240, checkpoints=3, jobs=1)


def test_the_report_is_what_the_predictions_show(run, small):
    truth = dict(small.test)
    scores = {
        (seed, step): np.mean([truth[c] == actions for c, actions in run.predictions(seed, step)])
        for seed in range(5)
        for step in (80, 160, 240)
    }
    final, summary = [scores[seed, 240] for seed in range(5)], summarise(run)
    assert len(set(final)) > 1
    assert summary["accuracy"] == pytest.approx(dict(enumerate(final)))
    assert summary["mean"] == pytest.approx(np.mean(final))
    assert summary["sem"] == pytest.approx(np.std(final, ddof=1) / 5**0.5)
    assert summary["best"] == pytest.approx(max(scores.values()))
    assert scores[summary["best_seed"], summary["best_step"]] == summary["best"]
    won = []
    for ballots in zip(*(run.predictions(seed) for seed in range(5)), strict=True):
        votes = Counter(ballots)
        winner = min(votes, key=lambda e: (-votes[e], len(e.actions), e.actions))
        won.append(winner.actions == truth[winner.command])
    assert summary["ensemble"] == pytest.approx(np.mean(won))
    pool = run.pool()
    np.testing.assert_allclose((pool.predictions == pool.truth).mean(axis=2), run.accuracy)


def test_the_torch_model_repeats_the_stored_answers_and_the_fit(run, small):
    for command, actions in run.predictions(2, 160)[:8]:
        translation = run.translate(" ".join(command).upper(), 2, 160)
        assert translation.actions == actions
        steps = min(run.config.max_actions, len(actions) + 1)
        assert translation.attention.shape == (steps, len(command))
    fit = [run.translate(command, 1).actions == actions for command, actions in set(small.train)]
    assert run.train_accuracy[1, -1] == pytest.approx(np.mean(fit))


@pytest.mark.parametrize("model", ["bahdanau", "luong", "ptr-bahdanau", "ptr-luong"])
def test_quick_really_learns(model):
    assert sweep("addprim_jump", model, checkpoints=1).train_accuracy[0, -1] >= 0.85


@pytest.mark.parametrize("engine", ["fused", "torch"])
def test_a_seed_is_the_same_alone_in_parallel_and_on_shuffled_files(engine, small, assert_same):
    options = {"preset": "smoke", "engine": engine, "device": "cpu"}
    parallel = sweep(small, "luong", "0-2", jobs=2, **options)
    backwards = replace(small, train=small.train[::-1], test=small.test[::-1])
    assert_same(sweep(backwards, "luong", [2, 1], jobs=1, **options), parallel)
    assert not np.array_equal(*parallel.losses[:2])


class Noisy(torch.nn.Module):
    def __init__(self, units):
        super().__init__()
        self.map, self.dropout = torch.nn.Linear(units, units), torch.nn.Dropout(0.5)

    def forward(self, query, keys):
        return (keys * self.dropout(self.map(query))[:, None]).sum(-1)


def test_a_reader_s_module_is_repeatable_and_leaves_global_state_alone(small, assert_same):
    def state():
        numpy = np.random.get_state()[1].tolist()  # noqa: NPY002
        return random.getstate(), numpy, torch.get_rng_state().tolist(), torch.get_num_threads()

    runs = []
    for ambient in (1, 2):
        torch.manual_seed(ambient)
        before = state()
        runs.append(sweep(small, "luong", "0-1", preset="smoke", score=Noisy, jobs=1, device="cpu"))
        assert state() == before
    assert_same(*runs)
    first, last = (runs[0].weights(0, step)["score.map.weight"] for step in runs[0].steps)
    assert not np.array_equal(first, last)
    with pytest.raises(InputError, match="trained with score"):
        Run(runs[0].folder).translate("walk")
    assert Run(runs[0].folder, score=Noisy).translate("walk").command == ("walk",)


def test_a_reader_s_functions_are_the_ones_trained(small, assert_same):
    def dot(query, keys):
        return (keys * query[:, None, :]).sum(dim=-1)

    options = {"preset": "smoke", "device": "cpu"}
    own = sweep(small, "bahdanau", score=dot, values=attention.read_embeddings, **options)
    assert_same(own, sweep(small, "ptr-luong", scaled=False, engine="torch", **options))
    with pytest.raises(InputError, match=r"score is 'dot \w+' there and 'Noisy \w+' here"):
        sweep(small, "bahdanau", score=Noisy, out=own.folder, **options)


def test_only_missing_seeds_are_trained_and_another_run_is_refused(small, tmp_path):
    sweep(small, "luong", [0], preset="smoke", out=tmp_path)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.safetensors")}
    assert sweep(small, "luong", [0, 3], preset="smoke", out=tmp_path).seeds == (0, 3)
    with pytest.raises(InputError, match="steps is 10 there and 12 here"):
        sweep(small, "luong", preset="smoke", out=tmp_path, steps=12)
    with pytest.raises(InputError, match="the data is small"):
        sweep(replace(small, test=small.test[1:]), "luong", preset="smoke", out=tmp_path)
    assert written == {path: path.stat().st_mtime_ns for path in written}


def test_a_folder_of_other_files_is_left_alone(small, tmp_path):
    (tmp_path / "train.txt").write_text("mine")
    with pytest.raises(InputError, match="holds files but no run"):
        sweep(small, "luong", preset="smoke", out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_run_without_a_folder_is_removed_with_its_object(small):
    folder = sweep(small, "lstm", preset="smoke").folder
    gc.collect()
    assert not folder.exists()


def test_any_vocabulary_and_length_with_test_tokens_never_seen():
    long = Example(("é", "<b>"), ("x",) * 70)
    run = sweep(Split("own", (long,), (long, Example(("new",), ("y",)))), "luong", preset="smoke")
    assert run.config.max_actions == 150
    assert "y" in run.pool().answers


@pytest.mark.parametrize("engine", ["fused", "torch"])
def test_a_diverged_seed_is_reported_and_counts_as_zero(engine, small, capsys):
    run = sweep(small, "luong", preset="smoke", engine=engine, learning_rate=1e30)
    assert f"seed 0 diverged at step {run.diverged[0]}" in capsys.readouterr().err
    assert summarise(run)["accuracy"] == {0: 0}
    assert summarise(run)["diverged"].keys() == {0}
    json.dumps(summarise(run), allow_nan=False)


def test_stacked_seeds_are_stored_like_serial_ones(small, tmp_path):
    serial = sweep(small, "luong", "0-2", preset="smoke", engine="torch", device="cpu", jobs=1)
    stacked = sweep(small, "luong", [1], preset="smoke", out=tmp_path)
    trainer = Trainer(tmp_path, stacked.split, configure("luong", "smoke"), Backend("torch", "cpu"))
    trainer.train([0, 1, 2], False, lambda steps: None)
    np.testing.assert_allclose(stacked.losses, serial.losses, rtol=2e-3)
    assert stacked.backends == ("fused engine on cpu", "torch engine on cpu")


def test_a_run_stored_in_format_1_opens_whole():
    run = Run(Path(__file__).parent / "format_1")
    assert (run.seeds, run.steps, run.config.model) == ((0, 1), (20, 40), "ptr-luong")
    assert run.losses.shape == (2, 40)
    for seed in run.seeds:
        answers = run.predictions(seed)
        assert [run.translate(command, seed).actions for command, _ in answers] == [
            a for _, a in answers
        ]
        right = len(set(answers) & set(run.split.test)) / len(answers)
        assert 0 < right == summarise(run)["accuracy"][seed]


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade compgen"):
        Run(tmp_path)


def test_seeds_as_people_write_them():
    assert parse_seeds("3") == [3]
    assert parse_seeds(" 10 - 12, 1,1,3") == [1, 3, 10, 11, 12]
    assert parse_seeds(np.arange(2)) == [0, 1]


@pytest.mark.parametrize(
    "seeds", ["", "9-0", "-1", "a", "0-9999999999", "9999999999", 8, [], [0.5]]
)
def test_bad_seeds_are_refused(seeds):
    with pytest.raises(InputError, match="seed"):
        parse_seeds(seeds)


def test_a_clip_of_zero_is_refused(small):
    with pytest.raises(InputError, match="clip=0"):
        sweep(small, "luong", preset="smoke", clip=0)


def test_a_long_sweep_without_a_folder_is_kept(small, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("compgen_utils.runs.sweeps._WORTH_KEEPING", 0)
    folder = sweep(small, "luong", preset="smoke").folder
    assert f"kept in {folder}" in capsys.readouterr().err
    assert sweep(small, "luong", [1], preset="smoke", out=folder).seeds == (0, 1)
