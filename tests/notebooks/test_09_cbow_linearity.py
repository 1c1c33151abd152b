"""The ninth chapter's own code, and what its prose says of the recorded studies."""

from functools import partial

import numpy as np
import pytest
import torch

import compgen_utils as cg
from compgen_utils.studies.cbow import conditions as studies
from compgen_utils.studies.cbow.results import PAPER, CbowResults
from compgen_utils.word2vec import objectives
from compgen_utils.word2vec.analogies import evaluate
from compgen_utils.word2vec.training import train
from tests.notebooks.cells import chapter, defined
from tools.chapters import code_cells

CHAPTER = chapter(9)
RESULTS = CbowResults()


def mean(condition, key="accuracy"):
    return RESULTS.scores(condition, key).mean()


@pytest.mark.parametrize(("name", "count"), [("linear", 2), ("broken_stick", 4), ("loss", 1)])
def test_its_objectives_are_the_library_s(name, count):
    names = defined(9)
    arguments = torch.randn(count, 7, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(names[name](*arguments), getattr(objectives, name)(*arguments))


@pytest.mark.parametrize("name", ["CBOW", "BrokenStick"])
def test_a_model_scores_each_gap_as_the_library_does(name):
    model, generator = defined(9)[name](12, 5), torch.Generator().manual_seed(0)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, generator=generator)
    vectors, *theirs = model.parameters()
    context, candidates = torch.arange(12).view(3, 4), torch.arange(12).flip(0).view(3, 4)
    score = objectives.linear if name == "CBOW" else objectives.broken_stick
    losses = [
        objectives.loss(score(vectors[around].mean(0), *(each[rows] for each in theirs)))
        for around, rows in zip(context, candidates, strict=True)
    ]
    torch.testing.assert_close(defined(9)["loss"](model(context, candidates)), sum(losses) / 3)


def test_with_no_data_its_live_models_learn_the_synthetic_analogies(monkeypatch):
    (cell,) = [cell for cell in code_cells(CHAPTER) if cell.source.startswith("corpus, questions")]
    names = {"preset": "smoke", "seeds": [0], "cg": cg}
    monkeypatch.setattr(cg.word2vec, "train", partial(train, threads=1))
    exec(cell.source, names)
    for vectors in names["live"].values():
        assert evaluate(vectors, names["questions"]).accuracy > 0.9


def test_what_it_says_of_the_start():
    assert mean(studies.OBVIOUS, "relu_size") < 0.03
    assert mean(studies.OBVIOUS, "bent_share") < 0.001
    straight, bent = studies.SLOW_LINEAR, studies.SLOW_STICK
    assert RESULTS.scores(bent).max() < RESULTS.scores(straight).min()
    for key in ("loss", "training_loss"):
        assert mean(bent, key) > mean(straight, key)
    sticks = sorted(studies.GRID[len(studies.RATES) :], key=lambda each: mean(each, "loss"))
    assert mean(sticks[1], "loss") - mean(sticks[0], "loss") < 0.001
    assert max(mean(each, "bent_share") for each in sticks[:5]) < 0.01
    assert max(mean(each, "bent_share") for each in (*sticks, *studies.BY_BEND)) < 0.1
    *small, large = map(mean, studies.BY_START)
    assert large < mean(studies.LINEAR) - 0.01
    assert small == pytest.approx([mean(studies.LINEAR)] * 3, abs=0.015)


def test_what_it_says_of_table_3():
    for size, theirs in PAPER["linear"].items():
        linear, stick = (studies.table(model, size) for model in PAPER)
        assert abs(mean(linear) - mean(stick)) < 0.015
        assert max(mean(linear), mean(stick)) < theirs
        assert mean(stick, "bent_share") < 0.001


def test_what_it_says_of_word2vec_s_own_recipe():
    for stick in studies.LITERAL_STARTS:
        assert mean(stick, "bent_share") < 0.005
        assert mean(stick) > max(mean(studies.LITERAL_LINEAR) - 0.01, PAPER["linear"][100] - 0.05)


def test_what_it_says_of_that_recipe_at_larger_sizes():
    best = min(studies.LITERAL_STARTS, key=lambda stick: mean(stick, "loss"))
    assert list(map(studies.once, studies.LITERAL_SIZES[100])) == [studies.LITERAL_LINEAR, best]
    for size, (linear, stick) in studies.LITERAL_SIZES.items():
        assert mean(stick, "bent_share") < 0.005
        assert mean(stick) > mean(linear)
        low, _ = cg.difference_interval(RESULTS.scores(stick), RESULTS.scores(linear))
        assert PAPER["broken-stick"][size] - PAPER["linear"][size] < -0.005 < low < 0
    assert PAPER["linear"][400] - PAPER["broken-stick"][400] == pytest.approx(0.18, abs=0.005)


def test_what_it_says_of_the_explanation():
    assert mean(studies.WIDER, "loss") < mean(studies.STICK, "loss")
    assert 0 < mean(studies.LINEAR, "loss") - mean(studies.STICK, "loss") < 0.01
    assert mean(studies.STICK) >= mean(studies.LINEAR)
    line_200, line_400 = (mean(studies.table("linear", size)) for size in (200, 400))
    assert line_200 > mean(studies.table("broken-stick", 100))
    assert line_400 < mean(studies.table("broken-stick", 200))
    tuned, slow, bent = (
        mean(each, "parallel") for each in (studies.LINEAR, studies.SLOW_LINEAR, studies.SLOW_STICK)
    )
    assert abs(slow - bent) < abs(slow - tuned)
    accuracy, linear = np.array(list(map(mean, studies.BY_BEND))), mean(studies.SLOW_LINEAR)
    assert accuracy[0] < linear < accuracy[1] < accuracy[2]
    assert accuracy[2] > accuracy[3] > accuracy[4]
    half, full = studies.BY_BEND[2], studies.BY_BEND[4]
    assert RESULTS.scores(half).min() > RESULTS.scores(full).max() + 0.02
    assert mean(half, "bent_share") == pytest.approx(mean(full, "bent_share"), rel=0.15)
