"""Studies that are a chapter's own cells."""

import pytest

import compgen_utils as cg
from compgen_utils.studies import notebooks, records, runner


@pytest.mark.parametrize("name", notebooks.CALLS)
def test_each_is_recorded_whole_from_today_s_call(name):
    call = notebooks.CALLS[name]
    found = records.whole(f"notebooks/{name}", range(call.seeds))
    wanted = {"chapter": call.chapter, "call": call.code, "size": "book"}
    assert found["config"].items() >= wanted.items()


def test_one_is_recorded_once_with_its_weights_and_not_mixed_with_another(reproduce, tmp_path):
    summary = reproduce("meta-learning", "smoke", tmp_path, jobs=1)
    name, folder = "meta-learning/learner", tmp_path / "results"
    assert summary["learner, colours"] == notebooks.results(name, folder)["colours"].tolist() == [0]
    assert notebooks.weights(name, folder).keys() == notebooks.weights(name).keys()
    written = (folder / f"notebooks/{name}.json").stat().st_mtime_ns
    assert reproduce("meta-learning", "smoke", tmp_path, jobs=1) == summary
    assert (folder / f"notebooks/{name}.json").stat().st_mtime_ns == written
    with pytest.raises(cg.InputError, match="smoke"):
        reproduce("meta-learning", "quick", tmp_path, jobs=1)


def test_seeds_from_edited_cells_are_refused_and_a_comment_is_no_edit(tmp_path, monkeypatch):
    def header(source):
        cells = [{"source": [source], "metadata": {"tags": ["study"]}}]
        monkeypatch.setattr(notebooks, "_cells", lambda chapter: ({}, cells))
        return experiment.header()

    request = runner.Request.into("noisy-streams", "smoke", tmp_path, jobs=1)
    (experiment,) = notebooks.STUDY.experiments(request)
    records.merge(experiment.name, request.results, header("rate = 1"), {0: {"machine": {}}})
    header("rate  =  1  # a comment")
    runner.record([experiment], request)
    header("rate = 2")
    with pytest.raises(cg.InputError, match="holds another jump: cells is"):
        runner.record([experiment], request)


def test_a_missing_library_or_model_is_named(reproduce, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    with pytest.raises(cg.InputError, match="fine-tuning/english stopped in chapter 16: OSError"):
        reproduce("fine-tuning", "smoke", tmp_path, jobs=1)
    monkeypatch.setattr(notebooks, "find_spec", lambda name: name != "transformers")
    with pytest.raises(cg.InputError, match="pip install transformers"):
        reproduce("prompting", "smoke", tmp_path)
