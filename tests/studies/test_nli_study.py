"""Making the SNLI study, and what the committed one holds."""

import re
import shutil
from dataclasses import asdict

import numpy as np
import pytest
import torch

from compgen_utils.errors import InputError
from compgen_utils.nli import classifier
from compgen_utils.nli.config import MODELS, configure
from compgen_utils.nli.corpora import load_corpus
from compgen_utils.nli.measures import Answers
from compgen_utils.nli.model import DAM
from compgen_utils.studies import nli, runner
from compgen_utils.studies.nli import NliResults
from compgen_utils.studies.runner import Request


def reproduce(out, preset="smoke", **options):
    return runner.reproduce(Request.into("snli", preset, out, device="cpu", **options))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snli")
    return folder, reproduce(folder)


@pytest.fixture
def copy(made, tmp_path):
    return shutil.copytree(made[0], tmp_path / "copy")


def test_it_records_what_training_alone_gives(made):
    folder, rows = made
    corpus = load_corpus("smoke")
    answers = Answers.of(classifier.train(corpus, configure("smoke"), 1, device="cpu"), corpus.test)
    assert rows["dam/reversed"][1] == pytest.approx(answers.scores()["reversed"], abs=1e-6)
    averaged = answers.symmetrised().scores()["whole"]
    assert rows["dam-symmetrised/whole"][1] == pytest.approx(averaged, abs=1e-6)
    results = NliResults(folder / "results")
    backwards = results.p_contradiction("dam", 1)[0][1]
    np.testing.assert_allclose(backwards, answers.backwards[answers.labels == 0, 0], atol=1 / 500)
    assert results.describe().startswith("synthetic sentences, 600 training pairs")


def test_it_resumes_and_trains_only_what_has_no_weights(made, copy, monkeypatch):
    def train(corpus, config, seed, **options):
        trained.append((config.model, seed))
        return real(corpus, config, seed, **options)

    trained, real = [], classifier.train
    monkeypatch.setattr("compgen_utils.nli.train", train)
    (copy / "results/nli/s-dam.json").unlink()
    (copy / "runs/nli/s-dam.seed-1.safetensors").unlink()
    (copy / "runs/nli/dam.seed-0.safetensors").unlink()  # but that seed is recorded
    assert reproduce(copy) == made[1]
    assert trained == [("s-dam", 1)]


@pytest.mark.parametrize("removed", ["runs", "results"])
def test_a_folder_of_another_study_is_refused(copy, removed):
    shutil.rmtree(copy / removed)
    with pytest.raises(InputError, match=r"holds another dam: .*units is 16 there and 48 here"):
        reproduce(copy, "quick", data="synthetic", jobs=1)


def test_without_our_subset_it_offers_the_official_data(no_data, tmp_path):
    with pytest.raises(InputError, match="--data official"):
        reproduce(tmp_path / "out", "book")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("model", MODELS)
def test_the_committed_study_is_whole_and_has_today_s_settings(model):
    record = NliResults().record(model)
    assert list(record["seeds"]) == [str(seed) for seed in range(nli.SEEDS["book"])]
    assert {"init_sd": None} | record["config"] == asdict(configure("book", model))
    assert record["data"]["pairs"] == {"train": 56_035, "dev": 9_842, "test": 9_824}
    assert record["command"] == "compgen reproduce snli --preset book"
    assert max(row["cpu_seconds"] for row in record["seeds"].values()) < 15 * 60


@pytest.mark.parametrize("model", MODELS)
def test_the_committed_scores_follow_from_the_committed_probabilities(model):
    results = NliResults()
    measures = ("contradictions", "reversed", "false_alarms", "reversed_false_alarms")
    stored = np.stack([results.scores(model, measure, "two-stage") for measure in measures], 1)
    for seed, row in enumerate(stored):
        found = [(p > 0.5).mean(1) for p in results.p_contradiction(model, seed)]
        np.testing.assert_allclose(np.concatenate(found), row, atol=1e-5)


def test_smaller_training_sets_are_recorded_beside_the_whole(tmp_path, reproduce):
    found = reproduce("snli-sizes", "smoke", tmp_path, jobs=1, device="cpu")
    assert list(found) == [f"{pairs}/reversed" for pairs in (38, 75, 150, 300, 600)]
    assert list(NliResults().by_size()) == [3503, 7005, 14009, 28018, 56035]


def test_the_paper_preset_starts_from_parikh_s_small_weights():
    model = DAM(configure("paper"), torch.ones(10, 300))
    for name, weights in model.named_parameters():
        if weights.numel() > 10_000:
            assert weights.std().item() == pytest.approx(0.01, rel=0.05), name
    assert (model.embed.weight == 1).all()


@pytest.fixture
def page(repository):
    return (repository / "book" / "nli.md").read_text("utf-8")


def test_the_reference_page_has_today_s_presets_and_results(page):
    settings = re.findall(r"^\| `(\w+)` \| (.*\|.*\|.*\|.*) \|$", page, re.MULTILINE)
    settings = {name: cells for name, cells in settings if name in asdict(configure("book"))}
    assert settings
    for name, cells in settings.items():
        assert cells == " | ".join(str(getattr(configure(preset), name)) for preset in nli.SEEDS)
    for model in MODELS:
        rows = NliResults().record(model)["seeds"].values()
        seconds = np.mean([row["cpu_seconds"] for row in rows])
        assert f"| `{model}` | {NliResults().scores(model).mean():.1%} | {seconds:.0f} s |" in page


def test_the_reference_page_s_example_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, code = (
        re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("text", "python")
    )
    for part in ("train", "dev", "test"):
        (tmp_path / f"{part}.csv").write_text(table, "utf-8")
    exec(code, {})
    assert (tmp_path / "s-dam.safetensors").exists()
