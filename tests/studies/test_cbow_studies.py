"""The CBOW studies: that they run, that they are whole, and how their settings were chosen."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from typer.testing import CliRunner

from compgen_utils.cli import app
from compgen_utils.errors import InputError
from compgen_utils.studies import records, runner
from compgen_utils.studies.cbow import conditions as studies
from compgen_utils.studies.cbow import experiment
from compgen_utils.studies.cbow.results import CbowResults
from compgen_utils.word2vec import cbow
from compgen_utils.word2vec.config import Config, load_task
from compgen_utils.word2vec.vectors import evaluate

RESULTS = CbowResults()


def test_at_paper_the_table_has_word2vec_s_recipe_and_is_named_for_it(tmp_path, monkeypatch):
    condition = replace(studies.table("linear", 100), seeds=range(1))
    monkeypatch.setitem(studies.STUDIES, "table3", [condition])
    monkeypatch.setattr(experiment, "load_task", lambda *_: load_task("smoke"))
    monkeypatch.setitem(studies.PASSES, "paper", studies.PASSES["smoke"])
    runner.reproduce(runner.Request.into("table3", "paper", tmp_path))
    (path,) = tmp_path.glob("results/cbow/*.json")
    config = json.loads(path.read_bytes())["config"]
    assert (path.stem, config["rate"], config["shared"]) == ("table.linear.d100.rate-0.05", 0.05, 1)
    assert CbowResults(tmp_path / "results").scores(condition).shape == (1,)


CONDITIONS = [each for study in studies.STUDIES.values() for each in study]


def test_every_condition_is_whole_with_its_settings_and_nothing_else_is_stored():
    folder = records.RESULTS / "cbow"
    assert {path.stem for path in folder.glob("*.json")} == {each.name for each in CONDITIONS}
    for each in CONDITIONS:
        record = records.read(each.name, folder)
        assert record["config"] == asdict(Config(**each.settings("book")))
        assert "(not text8)" in record["data"]["name"]
        assert ("less 1 passage" in record["data"]["name"]) == (each.length != "table")
        right = RESULTS.sections(each).eval("accuracy * answerable / answerable.sum()").sum()
        assert RESULTS.scores(each).mean() == pytest.approx(right, abs=1e-5)


def test_the_chosen_settings_have_the_lowest_held_out_loss():
    def best(study, model):
        tried = [each for each in studies.STUDIES[study] if each.model == model]
        return min(tried, key=lambda each: RESULTS.scores(each, "loss")[0])

    for tuning, study in (("cbow-tuning", "table3"), ("cbow-literal", "cbow-literal-sizes")):
        for chosen in studies.STUDIES[study]:
            tuned = best(tuning, chosen.model)
            for name in ("rate", "start", "offset_rate"):
                assert getattr(chosen, name) == getattr(tuned, name)


def test_a_study_records_what_a_direct_run_gives_and_then_trains_nothing(
    tmp_path, monkeypatch, reproduce
):
    condition = studies.table("broken-stick", 100)
    wild = studies.Condition("linear", rate=10, seeds=range(1))
    monkeypatch.setitem(studies.STUDIES, "table3", [condition, wild])
    arguments = ["reproduce", "table3", "--preset", "smoke", "--out", str(tmp_path), "--json"]
    printed = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    (corpus, questions), mine = load_task("smoke"), CbowResults(tmp_path / "results")
    direct = [
        cbow.train(corpus, seed=seed, threads=1, **condition.settings("smoke")).vectors
        for seed in condition.seeds
    ]
    wanted = [evaluate(vectors, questions).accuracy for vectors in direct]
    assert printed["accuracy"][condition.name] == pytest.approx(wanted, abs=1e-6)
    everything = slice(None)
    np.testing.assert_allclose(
        mine.excerpt(condition).unit(everything), direct[0].unit(everything), atol=0.005
    )
    assert np.isnan(mine.scores(wild)).all()
    assert "synthetic" in mine.describe(condition)
    monkeypatch.delattr(cbow.kernel, "descend")
    assert reproduce("table3", "smoke", tmp_path) == printed["accuracy"]
    with pytest.raises(InputError, match=r"holds another table.broken-stick.d100"):
        reproduce("table3", "quick", tmp_path, data="synthetic")


def test_the_benchmark_gives_gensim_our_settings(monkeypatch):
    from gensim.models import Word2Vec

    train, peers = Word2Vec.train, []
    monkeypatch.setattr(Word2Vec, "train", lambda m, **k: (peers.append(m), train(m, **k)))
    arguments = ["bench", "cbow", "--preset", "smoke", "--threads", "1", "--json"]
    result = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    theirs, ours, _, from_file = (row["words_per_second"] for row in result["rows"])
    assert result["speedup"] == ours / max(theirs, from_file)
    assert [len(row["accuracies"]) for row in result["rows"]] == [3] * 4
    names = {"dimensions": "vector_size", "passes": "epochs", "negatives": "negative"}
    names |= {"rate": "alpha", "window": "window", "sample": "sample"}
    for name, their_name in names.items():
        assert {getattr(peer, their_name) for peer in peers} == {result["config"][name]}
    assert {(peer.sg, peer.cbow_mean, peer.workers) for peer in peers} == {(0, 1, 1)}
