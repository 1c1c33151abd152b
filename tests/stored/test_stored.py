"""What earlier releases stored still opens, whole, and goes on. `make.py` wrote the files."""

import json
import lzma
import re
import shutil

import pytest

import compgen_utils as cg
from compgen_utils.seq2seq import module_trial

from . import programs

CONTENTS = {
    number: json.loads(lzma.decompress((programs.STORED / f"format_{number}.json.xz").read_bytes()))
    for number in (1, 2)
}
RUNS = [(number, name) for number in CONTENTS for name in programs.RUNS if name in CONTENTS[number]]
either_format = pytest.mark.parametrize("number", CONTENTS)


@pytest.fixture
def stored(number, tmp_path):
    """A fresh copy of the files that a release wrote."""
    shutil.unpack_archive(programs.STORED / f"format_{number}.tar.xz", tmp_path, filter="data")
    return tmp_path


def assert_holds(now, then, place=""):
    """Everything of `then` is in `now`. Processors differ in the last digits."""
    if isinstance(then, dict):
        for key in then:
            assert_holds(now[key], then[key], f"{place}/{key}")
    elif isinstance(then, list):
        for row, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}/{row}")
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=2e-3, abs=1e-5, nan_ok=True), place
    else:
        assert now == then, place


def contents(number, name):
    """What the release found in its run, less the settings of other families."""
    then = CONTENTS[number][name]
    own = cg.configure(then["config"]["model"]).stored()
    return then | {"config": {key: value for key, value in then["config"].items() if key in own}}


@pytest.mark.parametrize(("number", "name"), RUNS)
def test_a_stored_run_opens_with_the_same_contents_and_goes_on(number, name, stored):
    assert_holds(programs.describe(name, stored / name), contents(number, name))
    assert programs.train(name, stored / name, [0, 1]).seeds == (0, 1)


@pytest.mark.parametrize(("number", "name"), RUNS)
def test_the_same_settings_and_seed_give_the_same_predictions(number, name, tmp_path, monkeypatch):
    then, old = contents(number, name), {}
    if name == "own-module":  # which reads its padding, so that a new run of it is refused
        monkeypatch.setattr(module_trial._Trial, "check_padding", lambda *_: None)
    if number == 1:  # these defaults were wrong, and have been corrected
        corrected = {"init_scale", "teacher_forcing"} & then["config"].keys()
        old = {key: then["config"][key] for key in corrected} | {"partial_batches": False}
    programs.train(name, tmp_path, **old)
    found = programs.describe(name, tmp_path)
    if number == 1:  # whose labels did not list the settings that were changed
        found["summary"]["label"] = re.sub(r"\w+=[^,]+, ", "", found["summary"]["label"])
    assert_holds(found, then)


@either_format
def test_an_interrupted_run_ends_as_it_would_have(number, stored):
    folder = stored / "interrupted"
    assert (folder / "seed-0/resume.safetensors").exists()
    programs.train("bahdanau", folder)
    assert_holds(programs.describe("bahdanau", folder), contents(number, "bahdanau"))


@either_format
def test_a_classifier_opens_with_the_same_contents(number, stored):
    found = programs.describe_classifier(stored / "classifier.safetensors")
    assert_holds(found, CONTENTS[number]["classifier"])


@pytest.mark.parametrize("number", [1])
def test_a_cbow_checkpoint_opens_with_the_same_contents(number, stored):
    assert programs.cbow(stored / "cbow.npz") == CONTENTS[number]["cbow"]
    assert_holds(programs.cbow(None), CONTENTS[number]["cbow"])


@either_format
def test_study_records_open_with_the_same_contents_and_count_as_done(number, stored, reproduce):
    then = CONTENTS[number]["results"]
    assert programs.describe_results(stored / "results") == then
    for study in ("snli", "table3", "local-global"):
        reproduce(study, "smoke", stored, device="cpu")
    assert not list(stored.glob("runs/*/*"))
    assert_holds(programs.describe_results(stored / "results"), then)


@pytest.mark.parametrize("number", [2])
def test_votes_open_with_the_same_contents(number, stored):
    found = programs.describe_votes(stored / "results", "simplified_length.constant")
    assert found == CONTENTS[number]["votes"]


def test_votes_of_format_1_open_whole(tmp_path):
    shutil.copy(programs.STORED / "format_1.votes.npz.xz", tmp_path / "old.votes.npz.xz")
    votes = cg.Recorded(tmp_path).votes("old")
    assert votes.sample.predictions.shape == (30, 10, 300)
    pairs = zip(votes.commands, votes.winners, strict=True)
    right = [" ".join(cg.interpret(command)) == winner for command, winner in pairs]
    assert right == votes.right.tolist()
    assert votes.cumulative[-1] == pytest.approx(sum(right) / 776)


@pytest.mark.parametrize("number", [2])
def test_the_records_of_a_study_that_is_gone_open_by_name(number, stored):
    recorded = cg.Recorded(stored / "results")
    rows = json.loads((stored / "results/length.luong.wider.json").read_bytes())["seeds"].values()
    assert recorded.curves("length.luong.wider").tolist() == [row["accuracy"] for row in rows]
    assert "128 units" in recorded.describe("length.luong.wider")
    assert recorded.scores("simple_p1", "ptr-luong").shape == (10,)
    assert len(cg.studies.notebooks.results("noisy-streams/jump", stored / "results")) == 1
