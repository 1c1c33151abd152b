"""Recording a study, on a few seeds at `smoke`."""

import json
import shutil
from collections import Counter
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from compgen_utils.data.derived import hold_back, is_short, repeat_short
from compgen_utils.data.grammar import interpret
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError
from compgen_utils.runs.run import Run
from compgen_utils.runs.sweeps import sweep
from compgen_utils.seq2seq.families import configure
from compgen_utils.seq2seq.settings import PRESETS
from compgen_utils.studies import records
from compgen_utils.studies.runner import Request, record
from compgen_utils.studies.scan import conditions, oracles, tasks, votes
from compgen_utils.studies.scan.experiment import experiments
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.tables import read_table


def make(request, *chosen):
    record(experiments(request, chosen), request)


def test_parts_merge_without_their_runs_and_equal_the_whole(tmp_path):
    whole, parts = (Request.into("table1", "smoke", tmp_path / name) for name in "ab")
    condition = replace(conditions.plain("length", "luong"), seeds=range(3))
    make(whole, condition)
    make(parts, replace(condition, seeds=range(2, 3)))
    with pytest.raises(records.NotRecordedError, match="lacks 2 of its 3 seeds"):
        Recorded(parts.results).of(condition)
    shutil.rmtree(parts.runs)
    make(parts, condition)
    assert Run(parts.runs / condition.name).seeds == (0, 1)
    name = f"{condition.name}.json"
    assert (parts.results / name).read_text() == (whole.results / name).read_text()
    with pytest.raises(InputError, match="units is 16 there and 32 here"):
        make(replace(parts, preset="quick"), condition)


def test_a_study_with_a_pool_and_conditions_of_one_seed(tmp_path):
    pool, singles = (
        replace(conditions.pool("length"), seeds=range(3)),
        [conditions.named(f"addprim_complex_jump_num1_rep{draw}.lstm") for draw in (1, 2)],
    )
    job = Request.into("small", "smoke", tmp_path, regenerate=True, jobs=2)
    make(job, pool, *singles)
    recorded, run = Recorded(job.results), Run(tmp_path / "runs" / pool.name)
    assert recorded.of(*singles).shape == (2,)
    norm = np.linalg.norm(np.concatenate([w.ravel() for w in run.weights(1).values()]))
    assert recorded.of(pool, key="weight_norm")[1] == pytest.approx(norm, rel=1e-4)

    counted = recorded.votes("simplified_length")
    assert counted.sample.test_size == len(counted.commands) == 776
    ballots = [dict(run.predictions(seed, step)) for seed in run.seeds for step in run.steps]
    for command, winner, count in list(
        zip(counted.commands, counted.winners, counted.counts, strict=True)
    )[::40]:
        tally = Counter(" ".join(ballot[tuple(command.split())]) for ballot in ballots)
        assert tally[winner] == count == max(tally.values())
    sample = counted.sample
    given = ballots[-1][tuple(sample.commands[7].split())]
    assert sample.answers[sample.predictions[-1, -1, 7]] == " ".join(given)


@pytest.mark.parametrize("name", ["addprim_jump", "addprim_turn_left", "length"])
def test_validation_is_two_percent_and_never_the_primitive(name):
    split = load_split(name)
    smaller, held = hold_back(split)
    assert len(held) == round(0.02 * len(set(split.train)))
    assert Counter(smaller.train) + Counter(held) == Counter(split.train)
    assert hold_back(replace(split, train=split.train[::-1]))[1] == held


def test_self_training_adds_votes_without_their_labels_and_tests_on_the_rest():
    split, counted = load_split("addprim_jump"), votes.read("addprim_jump")
    nothing, voted, truth = (
        tasks.self_training(split, counted, each) for each in ("nothing", "votes", "truth")
    )
    assert nothing.train == split.train
    assert nothing.test == voted.test == truth.test
    added = voted.train[len(split.train) :]
    assert len(added) == len(split.test) - len(voted.test) == 771
    assert not dict(added).keys() & dict(voted.test).keys()
    right = [interpret(" ".join(command)) == actions for command, actions in added]
    assert right == counted.right[counted.most_voted(0.1)].tolist()


def config(condition, size):
    preset, changes = condition.recipe(size)
    return configure(condition.model, preset, **changes)


@pytest.mark.filterwarnings("ignore:.*has no effect")
@pytest.mark.parametrize("size", PRESETS)
def test_conditions_that_share_a_name_share_their_settings(size):
    for study in conditions.STUDIES.values():
        for each in study:
            assert config(each, size) == config(conditions.named(each.name), size)


def test_at_paper_every_contrast_that_is_trained_means_what_its_name_says():
    for study in conditions.STUDIES.values():
        trained = [each for each in study if each.at_paper]
        distinct = {(x.split, x.addition, x.seeds, config(x, "paper")) for x in trained}
        assert len(distinct) == len(trained)
        for each in trained:
            changed, usual = vars(config(each, "paper")), vars(configure(each.model, "paper"))
            if each.tag.startswith(("wider", "more_", "long")) or each.tag.endswith("units"):
                assert all(changed[name] >= usual[name] for name in each.settings), each.name
                assert any(changed[name] > usual[name] for name in each.settings), each.name


def test_at_paper_a_change_to_our_recipe_is_left_out_or_refused(tmp_path, capsys):
    names = [each.name for each in experiments(Request.into("switches", "paper", tmp_path))]
    assert "addprim_jump.ptr-luong.no_teacher_forcing is left out" in capsys.readouterr().err
    assert not [name for name in names if name.endswith("no_teacher_forcing")]
    with pytest.raises(InputError, match="table1-wide changes our own recipe"):
        experiments(Request.into("table1-wide", "paper", tmp_path))


def test_a_stretched_condition_begins_with_the_usual_schedule():
    stretched = config(conditions.pool("withheld_run"), "book")
    usual = configure("ptr-luong", "book")
    assert stretched.steps == 3 * usual.steps
    assert all(stretched.rate_factor(x) == usual.rate_factor(x) for x in range(usual.steps))


def test_an_entry_of_a_table_stands_for_every_combination(tmp_path):
    (tmp_path / "table.toml").write_text("""
        [[study]]
        width = [1, 2]
        settings = { units = "{width}", clip = 5 }
        each = [{ tag = "plain_{width}" }, { tag = "clipped", width = 3, settings = { clip = 1 } }]
    """)
    assert read_table(tmp_path / "table.toml")["study"] == [
        {"width": 1, "tag": "plain_1", "settings": {"units": 1, "clip": 5}},
        {"width": 2, "tag": "plain_2", "settings": {"units": 2, "clip": 5}},
        {"width": 3, "tag": "clipped", "settings": {"units": 3, "clip": 1}},
    ]


def test_a_newer_or_damaged_record_is_named(tmp_path):
    (tmp_path / "new.json").write_text(json.dumps({"format": 99}))
    (tmp_path / "cut.json").write_text('{"form')
    for name, message in (("new", "upgrade compgen"), ("cut", "cut.json is damaged")):
        with pytest.raises(InputError, match=message):
            records.read(name, tmp_path)


def test_a_boost_changes_answers_as_a_larger_logit_for_jump_would(small):
    run = sweep(small, "ptr-luong", preset="smoke", steps=300, checkpoints=1)
    found = oracles.with_jump_boosted(run, 0, 300)
    assert 0 < found["boost:0"] == run.accuracy[0, -1] <= found["given_jump"]
    # No answer that lacks JUMP survives a boost that is larger than every logit.
    with mock.patch.object(oracles, "BOOSTS", [1000]):
        assert oracles.with_jump_boosted(run, 0, 300)["boost:1000"] == 0


def test_the_splits_that_test_the_decline_change_only_what_they_name():
    jump = load_split("addprim_jump")
    few, long_only = load_split("jump_15_copies"), load_split("jump_without_short")
    assert few.test == long_only.test == jump.test
    assert Counter(jump.train) - Counter(few.train) == {(("jump",), ("I_JUMP",)): 1467 - 15}
    removed = Counter(jump.train) - Counter(long_only.train)
    assert removed == Counter(x for x in jump.train if is_short(x) and x.command != ("jump",))
    assert len(removed) == 81
    added = Counter(repeat_short(jump).train) - Counter(jump.train)
    assert added == dict.fromkeys(removed, 9)
