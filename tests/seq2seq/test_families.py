"""What every family of models must do, and what the manual says of adding one."""

import re
import sys
import types
import warnings
from functools import partial

import numpy as np
import pytest

import compgen_utils as cg
from compgen_utils.errors import InputWarning
from compgen_utils.seq2seq import families
from compgen_utils.seq2seq.corpus import matches
from compgen_utils.seq2seq.engines import Network, decode_all, fits
from compgen_utils.seq2seq.settings import PRESETS, GradientSettings


def from_the_manual(repository, page, name):
    blocks = re.findall(r"```python\n(.*?)```", (repository / page).read_text("utf-8"), re.S)
    (code,) = [block for block in blocks if f"class {name}" in block]
    names = {"__name__": "manual"}
    exec(code.split("\n\n\nrun = ")[0], names)
    return names[name]


@pytest.fixture(params=[*families.ALL_MODELS, "a module", "a new family"])
def model(request, repository, monkeypatch):
    tiny = from_the_manual(repository, "book/models.md", "Tiny")
    if request.param != "a new family":
        return tiny if request.param == "a module" else request.param
    mine = from_the_manual(repository, "book/contributing.md", "Mine")()
    monkeypatch.setitem(sys.modules, "compgen_utils.seq2seq.tiny", types.SimpleNamespace(Tiny=tiny))
    monkeypatch.setattr(families, "FAMILIES", (*families.FAMILIES, mine))
    monkeypatch.setattr("compgen_utils.runs.sweeps.ALL_MODELS", ("mine",))
    return "mine"


def test_it_trains_repeatably_and_answers_as_it_was_scored(model, small, tmp_path, assert_same):
    split = cg.Split("small", small.train, small.test, dev=small.train[:20])
    train = partial(cg.sweep, split, model, preset="smoke", steps=40, jobs=1, device="cpu")
    run = train([0, 1], out=tmp_path)
    assert_same(train([1]), run)
    name, engine, weights = run.config.model, run.engine(), run.weights(1)
    for preset in PRESETS:
        config = cg.configure(name, preset)
        assert families.restore(config.stored()) == config
    assert isinstance(engine, Network) == isinstance(run.config, GradientSettings)
    asked = run.predict([" ".join(example.command) for example in run.split.test])
    assert [x.answers[1] for x in asked] == [" ".join(x.actions) for x in run.predictions(1)]
    dev = run.vocabulary.pairs(split.dev)
    right = matches(engine.decode(weights, dev.source).actions, dev.target)
    assert (fits(engine, weights, dev) == right).all()
    assert run.curve("dev_accuracy")[1, -1] == right.mean()
    assert np.isfinite(engine.loss(weights, dev))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("luong", {"normed": True}),
        ("bahdanau", {"scaled": False}),
        ("systematic", {"augment": True}),
    ],
)
def test_a_setting_without_effect_warns(name, change):
    with pytest.warns(InputWarning, match=f"{next(iter(change))}=.* has no effect on {name}"):
        cg.configure(name, **change)


def test_a_setting_with_an_effect_does_not_warn_and_another_family_s_is_refused():
    with warnings.catch_warnings(action="error"):
        cg.configure("bahdanau", normed=True)
        cg.configure("systematic", augment=True, symmetry=False)
    with pytest.raises(cg.InputError, match="learning_rate has no effect on recursive"):
        cg.configure("recursive", learning_rate=0.5)


def test_the_initial_scale_follows_the_width_unless_it_is_set():
    scale = cg.configure("luong", "book").init_scale
    assert cg.configure("luong", "book", units=256).init_scale == pytest.approx(scale / 2)
    assert cg.configure("luong", "book", units=256, init_scale=0.3).init_scale == 0.3


def test_the_engines_agree_on_hundreds_of_actions_and_decoding_in_parts_changes_nothing():
    examples = tuple(
        cg.Example((f"w{i % 9}",) * (1 + i % 4), (f"A{i % 150}",)) for i in range(2000)
    )
    run = cg.sweep(cg.Split("wide", examples, examples[:5]), "luong", preset="smoke", max_actions=4)
    source, weights = run.vocabulary.pairs(examples).source, run.weights()
    fused = decode_all(run.engine(engine="fused"), weights, source)
    plain = run.engine(engine="torch").decode(weights, source)
    assert (fused.actions == plain.actions).all()
    np.testing.assert_allclose(fused.log_probability, plain.log_probability, atol=1e-3)
