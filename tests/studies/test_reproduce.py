"""Recording a study, on a few seeds at `smoke`."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from compgen_utils.data.grammar import interpret
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError
from compgen_utils.runs.run import Run
from compgen_utils.seq2seq.settings import PRESETS
from compgen_utils.studies import records
from compgen_utils.studies.scan import conditions, tasks, votes
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.scan.training import experiments
from compgen_utils.studies.study import Request, record


def make(request, *chosen):
    record(experiments(request, chosen), request)


def test_parts_merge_without_their_runs_and_equal_the_whole(tmp_path):
    whole, parts = (Request.into("table1", "smoke", tmp_path / name) for name in "ab")
    condition = conditions.plain("length", "luong", 3)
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
        conditions.with_composites(1, "lstm")[:2],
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
    smaller, held = tasks.hold_back(split)
    assert len(held) == round(0.02 * len(set(split.train)))
    assert Counter(smaller.train) + Counter(held) == Counter(split.train)
    assert tasks.hold_back(replace(split, train=split.train[::-1]))[1] == held


def test_self_training_adds_votes_without_their_labels_and_tests_on_the_rest():
    split, counted = load_split("addprim_jump"), votes.read("addprim_jump")
    nothing, voted, truth = (
        tasks.self_training(split, counted, each) for each in conditions.ADDITIONS
    )
    assert nothing.train == split.train
    assert nothing.test == voted.test == truth.test
    added = voted.train[len(split.train) :]
    assert len(added) == len(split.test) - len(voted.test) == 771
    assert not dict(added).keys() & dict(voted.test).keys()
    right = [interpret(" ".join(command)) == actions for command, actions in added]
    assert right == counted.right[counted.most_voted(0.1)].tolist()


@pytest.mark.parametrize("preset", PRESETS)
def test_conditions_that_share_a_name_share_their_settings(preset):
    named = {}
    for study in conditions.STUDIES.values():
        for condition in study:
            assert named.setdefault(condition.name, condition.config(preset)) == condition.config(
                preset
            )


def test_the_long_pool_begins_with_the_usual_schedule():
    long, usual = (
        c.config("book") for c in (conditions.pool("addprim_jump"), conditions.ALL_SOURCES)
    )
    assert long.steps == 3 * usual.steps
    assert all(long.rate_factor(step) == usual.rate_factor(step) for step in range(usual.steps))


def test_a_newer_or_damaged_record_is_named(tmp_path):
    (tmp_path / "new.json").write_text(json.dumps({"format": 99}))
    (tmp_path / "cut.json").write_text('{"form')
    for name, message in (("new", "upgrade compgen"), ("cut", "cut.json is damaged")):
        with pytest.raises(InputError, match=message):
            records.read(name, tmp_path)
