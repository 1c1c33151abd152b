"""Chapter 11's models and settings in a sweep."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.grammar import all_examples, contains
from compgen_utils.errors import InputError
from compgen_utils.runs import trainer
from compgen_utils.runs.run import Run
from compgen_utils.runs.summary import summarise
from compgen_utils.runs.sweeps import sweep
from compgen_utils.seq2seq.corpus import END, Vocabulary
from compgen_utils.seq2seq.settings import PRESETS
from compgen_utils.studies.scan.oracles import right_given_length

OPTIONS = {"device": "cpu", "jobs": 1}
NEW = ("systematic", "recursive")


def renamed(examples):
    return tuple(Example(*(tuple(x[::-1] for x in side) for side in each)) for each in examples)


@pytest.fixture(scope="module")
def new_verb():
    """Single clauses with `look` withheld, but for once on its own, and every token renamed."""
    clauses = [each for each in all_examples() if not contains("and|after")(each)]
    test = [each for each in clauses if "look" in each.command and len(each.command) > 1]
    return Split("look", renamed(each for each in clauses if each not in test), renamed(test))


@pytest.mark.parametrize("model", NEW)
def test_a_renamed_new_verb_is_learned_and_the_test_actions_play_no_part(model, new_verb):
    options = OPTIONS | {"steps": 150, "checkpoints": 1, "batch": 16}
    run = sweep(new_verb, model, **options)
    assert run.accuracy[0, -1] >= 0.9
    answers = [actions * 2 for _, actions in new_verb.test][::-1]
    scrambled = tuple(Example(x.command, y) for x, y in zip(new_verb.test, answers, strict=True))
    splits = new_verb, replace(new_verb, test=scrambled)
    one, other = (sweep(split, model, preset="smoke", **OPTIONS) for split in splits)
    np.testing.assert_equal(one.weights(), other.weights())
    assert one.predictions() == other.predictions()
    command, actions = run.predictions()[3]
    translation = Run(run.folder).translate(command)
    assert translation.actions == actions
    assert translation.attention.shape == (len(actions) + 1, len(command))


@pytest.mark.parametrize("model", NEW)
def test_data_without_any_structure_gives_a_whole_run(model):
    rng = random.Random(0)
    data = [
        Example(tuple(rng.choices("abcdefgh", k=rng.randint(2, 6))), tuple(rng.choices("XYZ", k=4)))
        for _ in range(60)
    ]
    split = Split("noise", tuple(data[:50]), (*data[50:], Example(("new",), ("NEW",))))
    summary = summarise(sweep(split, model, preset="smoke", **OPTIONS))
    assert summary["mean"] < 0.3
    assert not summary["diverged"]
    json.dumps(summary, allow_nan=False)


def test_systematic_can_say_actions_that_no_word_stands_for():
    data = tuple(Example((a, b), (a + b, "DONE", b + a)) for a in "xy" for b in "xy")
    run = sweep(Split("pairs", data, data), "systematic", steps=100, batch=8, **OPTIONS)
    assert run.accuracy[0, -1] == 1


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("model", NEW)
def test_every_preset_starts(model, preset, small):
    assert np.isfinite(sweep(small, model, preset=preset, steps=2, **OPTIONS).losses).all()


def test_the_seed_decides_what_the_grammar_studies(small):
    run = sweep(small, "recursive", "0-3", preset="smoke", steps=1, **OPTIONS)
    assert len(set(run.accuracy[:, -1])) > 1


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("systematic", {"noise": 0.5, "role_cost": 0.1}),
        ("systematic", {"averaging": 0.9}),
        ("recursive", {}),
        ("luong", {"weight_decay": 1.0, "averaging": 0.9, "augment": True}),
    ],
)
def test_a_stopped_seed_ends_as_if_it_had_gone_on(
    model, settings, small, tmp_path, monkeypatch, assert_same
):
    options, save = OPTIONS | settings | {"preset": "smoke", "steps": 30}, trainer.Trainer._save

    def save_and_stop(trainer, seed, state, history):
        save(trainer, seed, state, history)
        if history.step > 10:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "SAVE_EVERY", 0)
        patch.setattr(trainer.Trainer, "_save", save_and_stop)
        sweep(small, model, out=tmp_path, **options)
    assert_same(sweep(small, model, out=tmp_path, **options), sweep(small, model, **options))


def test_decay_shrinks_by_the_summed_rates_and_an_average_is_the_mean_of_checkpoints(small):
    options = OPTIONS | {"preset": "smoke", "steps": 40, "checkpoints": 4, "final_rate": 1}
    plain = sweep(small, "luong", **options)
    decayed = sweep(small, "luong", weight_decay=0.5, **options).weights(step=10)
    averaged = sweep(small, "luong", averaging=0.75, **options).weights()
    for name, weight in plain.weights(step=10).items():
        np.testing.assert_allclose(decayed[name], weight * (1 - 0.5 * 0.02) ** 10, rtol=1e-3)
        mean = np.mean([plain.weights(step=step)[name] for step in (20, 30, 40)], axis=0)
        np.testing.assert_allclose(averaged[name], mean, atol=1e-6)


def test_augmentation_alone_teaches_ptr_luong_the_new_verb(new_verb):
    plain, augmented = (
        sweep(new_verb, "ptr-luong", steps=400, checkpoints=1, augment=on, **OPTIONS).accuracy[0, 0]
        for on in (False, True)
    )
    assert augmented > plain + 0.4


def test_told_the_length_is_a_decoder_that_may_not_stop(small):
    run = sweep(small, "ptr-luong", steps=120, checkpoints=1, **OPTIONS)
    vocabulary, expected = Vocabulary.of(small.train), []
    with run.engine(engine="torch").reading(run.weights()) as model:
        for command, actions in run.split.test:
            encoded, progress = model.encode(torch.tensor(vocabulary.source([command])).long())
            said = [END]
            for _ in actions:
                scores, progress = model.step(torch.tensor(said[-1:]), progress, encoded)
                said.append(int(scores[0, 1:].argmax()) + 1)
            expected.append(vocabulary.answer(said) == actions)
    assert right_given_length(run).tolist() == expected
    assert run.accuracy[0, -1] < np.mean(expected) < 1


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("systematic", {"engine": "fused"}, "cannot run systematic"),
        ("systematic", {"dropout": 0.3}, "dropout has no effect on systematic"),
        ("recursive", {"learning_rate": 1}, "no effect on recursive"),
        ("recursive", {"score": max}, "score and values replace"),
        ("luong", {"noise": 1}, "noise has no effect on luong"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(model, options, message, small):
    with pytest.raises(InputError, match=message):
        sweep(small, model, **options)
