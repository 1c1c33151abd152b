"""Classes by counting: as the exact ones on clean data, and unmoved by wrong labels."""

import json
import random
import shutil
from dataclasses import replace

import pytest

import compgen_utils as cg
from compgen_utils.seq2seq.word_classes import exchanged, one_of_each
from compgen_utils.studies.scan.tasks import corrupt
from tests.seq2seq.test_symmetry import SIDES, VERBS, examples


@pytest.fixture(scope="module")
def jump():
    whole = cg.load_split("addprim_jump")
    return replace(whole, train=tuple(random.Random(0).sample(sorted(whole.train), 4000)))


@pytest.mark.parametrize(
    "name", ["addprim_jump", "addprim_turn_left", "length", "simple", "colours"]
)
def test_on_clean_data_they_are_the_exact_classes(name):
    train = cg.load_split(name).train
    assert cg.estimate_classes(train) == cg.find_classes(train)


@pytest.mark.parametrize("kind", ["replaced", "cut", "longer", "another's"])
def test_wrong_labels_of_any_kind_hide_nothing_under_any_names(jump, kind):
    draw, train = random.Random(1), list(jump.train)
    for row in draw.sample(range(len(train)), 120):
        (command, actions), other = train[row], draw.choice(jump.train).actions
        wrong = {"replaced": (*actions[:-1], other[-1]), "cut": actions[1:] or other}
        train[row] = command, (wrong | {"longer": actions + other[:1], "another's": other})[kind]
    assert cg.find_classes(train) == []
    renamed = [tuple(tuple(x[::-1] for x in side) for side in example) for example in train]
    found = [{w[::-1]: a[::-1] for w, a in x.items()} for x in cg.estimate_classes(renamed)]
    assert sorted(found, key=len) == [SIDES, VERBS]


def test_what_is_trained_on_has_fewer_wrong_labels_than_the_data():
    noisy = corrupt(cg.load_split("addprim_jump"), 0.02).train
    truth = dict(cg.all_examples())

    def wrong(pairs):
        return sum(truth[command] != actions for command, actions in pairs) / len(pairs)

    assert wrong(noisy) == pytest.approx(0.02, abs=1e-4)
    assert wrong(exchanged(noisy, [VERBS, SIDES])) < 0.015
    assert wrong(one_of_each(noisy, [VERBS, SIDES])) < 0.015


def test_a_synonym_joins_its_class_and_is_exchanged_truly(jump):
    def walk(word, row):
        return "stroll" if word == "walk" and row % 2 else word

    train = [(tuple(walk(x, row) for x in c), a) for row, (c, a) in enumerate(jump.train)]
    train += examples("walk and stroll: I_WALK I_WALK")
    classes = cg.estimate_classes(train)
    assert classes == [VERBS | {"stroll": "I_WALK"}, SIDES]
    for command, actions in exchanged(train, classes):
        assert cg.interpret(" ".join(command).replace("stroll", "walk")) == actions


def test_verbs_that_follow_different_rules_are_not_exchanged():
    nouns, kinds = [f"n{i}" for i in range(12)], {"a": "DOES", "b": "DOES", "c": "HAS", "d": "HAS"}
    kinds |= {verb + "2": role for verb, role in kinds.items()} | {"e": "DOES", "f": "HAS"}
    lines = [f"{n} {v}: {v.upper()} {role} {n.upper()}" for n in nouns for v, role in kinds.items()]
    lines += [f"{n} {v} it: {v.upper()} {n.upper()} IT" for n in nouns for v in kinds]
    found = [sorted(members) for members in cg.estimate_classes(examples(*lines))]
    assert found == [["a", "a2", "b", "b2", "e"], ["c", "c2", "d", "d2", "f"], sorted(nouns)]


def test_a_run_from_before_the_setting_goes_on_with_exact_classes(small, tmp_path):
    options = {"preset": "smoke", "out": tmp_path, "progress": False}
    assert cg.sweep(small, "systematic", **options).config.word_classes == "estimated"
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["config"]["word_classes"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    shutil.rmtree(tmp_path / "seed-0")  # which names the settings that it really had
    assert cg.sweep(small, "systematic", [1], **options).config.word_classes == "exact"
    with pytest.raises(cg.InputError, match="word_classes"):
        cg.sweep(small, "systematic", [2], word_classes="estimated", **options)
