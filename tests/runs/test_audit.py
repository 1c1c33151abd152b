"""What is said about the data before training, and kept with the run."""

import json
import warnings
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import pytest

import compgen_utils as cg
from compgen_utils.errors import InputWarning
from compgen_utils.runs.audit import audit

pytestmark = pytest.mark.filterwarnings("ignore::compgen_utils.errors.InputWarning")
sweep = partial(cg.sweep, model="luong", preset="smoke", device="cpu", jobs=1, progress=False)


def examples(*lines):
    return tuple(cg.Example(*(tuple(x.split()) for x in line.split(":"))) for line in lines)


def findings(split, model="luong", **settings):
    return " ".join(audit(split, cg.configure(model, **settings)).findings)


def forget_audit(folder):
    path = folder / "manifest.json"
    manifest = json.loads(path.read_bytes())
    del manifest["findings"], manifest["word_classes"]
    path.write_text(json.dumps(manifest))


@pytest.mark.parametrize("name", ["addprim_jump", "length", "simple_p1", "colours"])
def test_the_book_s_splits_are_clean(name):
    assert not findings(cg.load_split(name))


def test_a_leak_is_said_once_stored_and_shown(small, tmp_path):
    leaky = replace(small, test=small.test + small.train[:3])
    with warnings.catch_warnings(record=True, action="always") as said:
        run = sweep(leaky, out=tmp_path / "run")
    (finding,) = run.findings
    assert finding.startswith("3 of 35 test examples are also in the training set")
    assert [str(x.message) for x in said if x.category is InputWarning] == [finding]
    assert cg.summarise(cg.Run(run.folder))["findings"] == [finding]
    cg.write_report(run, tmp_path / "page.html")
    assert "also in the training set" in (tmp_path / "page.html").read_text("utf-8")
    forget_audit(run.folder)
    assert cg.Run(run.folder).findings == (finding,)


def test_other_overlaps(small):
    other = cg.Example(small.train[0].command, ("I_WALK",) * 11)
    assert "with another answer" in findings(replace(small, test=(other,)))
    assert "2 of 2 dev examples are also in" in findings(replace(small, dev=small.train[:2]))


def test_nothing_is_chosen_on_test_commands(small, tmp_path):
    relabelled = cg.Example(small.test[4].command, ("I_WALK",))
    split = replace(small, dev=(*small.train[:5], relabelled))
    with pytest.raises(cg.InputError, match="dev set overlaps the test set, in 1 of its 6"):
        sweep(split, out=tmp_path)
    assert not list(tmp_path.iterdir())
    with patch("compgen_utils.runs.sweeps.check_held_out"):
        sweep(split, out=tmp_path)
    forget_audit(tmp_path)
    run = sweep(split, seeds="0-1", out=tmp_path)  # a run of an earlier release goes on
    assert "dev commands are also in the test set" in " ".join(cg.summarise(run)["findings"])
    for choose in (cg.select, partial(cg.measure, criterion="validation_loss")):
        with pytest.raises(cg.InputError, match=r"dev set of .* overlaps"):
            choose(run)
        with pytest.raises(cg.InputError, match="validation set overlaps"):
            choose(run, validation=small.test[:1])
    assert cg.select(run, validation=small.train[:5]).criterion == "validation_accuracy"
    assert cg.select(run, "agreement").criterion == "agreement"


def test_punctuation_gets_a_hint():
    train = examples("size of ohio:size(ohio)", "name of iowa:name(iowa)")
    found = findings(cg.Split("own", train, examples("size of iowa:size(iowa)")))
    assert "no model can write them" in found
    assert "'size ( iowa )' for 'size(iowa)'" in found
    assert "punctuation" not in findings(cg.Split("own", train, examples("size of iowa:AREA")))


@pytest.mark.parametrize(("model", "settings"), [("luong", {"augment": True}), ("systematic", {})])
def test_the_classes_the_words_left_out_and_the_examples_rebuilt(model, settings):
    verbs = ("hop", "skip", "spin")
    train = examples(*(f"{x} {n}:{f'{x.upper()} ' * n}" for x in verbs for n in (2, 3)), "dax:DAX")
    split = cg.Split("own", train, examples("dax 2:DAX DAX", "dax 3:DAX DAX DAX"))
    found = audit(split, cg.configure(model, **settings))
    assert found.word_classes == {
        "classes": [list(verbs)],
        "left_out": ["dax", "2", "3"],
        "rebuilt": 0,
    }
    assert "left out of every class, and is never exchanged: dax." in found.findings[0]
    joined = findings(replace(split, train=train + examples("hop:HOP")), model, **settings)
    assert "rebuilds 2 of 2 test examples" in joined
    assert "left out" not in joined


def test_a_seed_that_never_fitted_is_named(small, capsys):
    run = sweep(small, seeds="0-1")
    assert (run.unfitted, run.findings) == ((0, 1), ())
    assert "seeds 0, 1 never fitted the training set" in capsys.readouterr().err
    assert not sweep(small, model="recursive", preset="quick").unfitted
    assert "never fitted" not in capsys.readouterr().err


def test_what_needs_a_run_refuses_a_pool(small):
    pool = sweep(small).pool()
    measure = partial(cg.measure, criterion="agreement")
    explorers = (cg.explore_attention, cg.explore_paths, cg.explore_selection)
    for needs_run in (cg.select, measure, cg.plot_learning, *explorers):
        with pytest.raises(cg.InputError, match=r"(?i)a run|more runs"):
            needs_run(pool)
