"""A run never mixes seeds of different models, and its label says what it holds."""

import shutil
from dataclasses import replace
from functools import partial

import pytest
import torch
from torch import nn

import compgen_utils as cg

WIDTH, GAIN = 8, 1.0


def scaled(query, keys, factor):
    return factor * torch.einsum("bu,bsu->bs", query, keys)


def closure(factor):
    return lambda query, keys: scaled(query, keys, factor)


class Bag(nn.Module):
    def __init__(self, words, actions, width=None):
        super().__init__()
        self.word = nn.Embedding(words, width or WIDTH)
        self.action, self.out = (
            nn.Embedding(actions, width or WIDTH),
            nn.Linear(width or WIDTH, actions),
        )

    def forward(self, source, previous):
        return GAIN * self.out(self.word(source[:, :1]) + self.action(previous))


@pytest.fixture
def train(small, tmp_path):
    return partial(cg.sweep, small, preset="smoke", out=tmp_path, jobs=1)


@pytest.mark.parametrize("make", [closure, lambda factor: partial(scaled, factor=factor)])
def test_a_score_with_another_value_is_refused(make, train):
    train("luong", [0], score=make(1.0))
    assert train("luong", [1], score=make(1.0)).seeds == (0, 1)
    with pytest.raises(cg.InputError, match=r"factor is '1\.0' there and '2\.0' here"):
        train("luong", [2], score=make(2.0))


@pytest.mark.parametrize(("name", "cause"), [("WIDTH", "the shape of"), ("GAIN", "other numbers")])
def test_a_module_whose_global_changed_is_refused(name, cause, train, monkeypatch):
    train(Bag, [0])
    monkeypatch.setitem(globals(), name, 16)
    with pytest.raises(cg.InputError, match=cause):
        train(Bag, [1])


def test_a_module_s_arguments_are_recorded(train, tmp_path):
    assert "width=5" in train(Bag, [0], width=5).label
    assert train(partial(Bag, width=5), [1]).seeds == (0, 1)
    assert cg.Run(tmp_path, module=Bag).engine().initial(0)["word.weight"].shape[1] == 5
    with pytest.raises(cg.InputError, match="'width': 5"):
        train(Bag, [2], width=6)


def test_a_split_with_added_examples_is_not_called_official():
    split = cg.load_split("colours")
    assert cg.sweep(split, "recursive", preset="smoke").label.startswith("colours (official)")
    more = replace(split, train=split.train + split.test[:1])
    assert "(changed from official)" in cg.sweep(more, "recursive", preset="smoke").label


def test_whatever_runs_the_model_notices_edited_code(train, monkeypatch):
    run = train(Bag, [0])
    run.predict("walk")
    monkeypatch.setitem(globals(), "GAIN", 2.0)
    for use in (partial(run.predict, "walk"), partial(cg.select, run, "train_loss")):
        with pytest.raises(cg.InputError, match="other numbers"):
            use()


@pytest.mark.parametrize(
    ("settings", "seed", "cause"),
    [({"dropout": 0.4}, 1, "dropout is 0.4 there"), ({}, 2, "it holds seed 2")],
)
def test_a_seed_of_another_run_is_refused(settings, seed, cause, train, tmp_path):
    run, other = train("luong", [0]), train("luong", [seed], out=None, **settings)
    shutil.copytree(other.folder / f"seed-{seed}", tmp_path / "seed-1")
    for use in (
        partial(cg.summarise, run),
        partial(run.predictions, 1),
        partial(train, "luong", [3]),
    ):
        with pytest.raises(cg.InputError, match=f"seed-1 does not belong to this run: {cause}"):
            use()
    assert run.seeds == (0, 1)


def test_a_seed_of_the_same_command_may_be_copied_in(train, tmp_path):
    run, other = train(Bag, [0]), train(Bag, [1], out=None)
    shutil.copytree(other.folder / "seed-1", tmp_path / "seed-1")
    assert list(cg.summarise(run)["accuracy"]) == [0, 1]
