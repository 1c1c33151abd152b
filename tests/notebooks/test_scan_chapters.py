"""Chapters 2 to 5: their own code equals the library's."""

import ast
from functools import cache

import numpy as np
import pytest
import torch

from compgen_utils.analysis import ensembles, statistics
from compgen_utils.seq2seq import pointer_network
from compgen_utils.seq2seq.attention import scores as attention
from tools.chapters import ROOT, code_cells, read


@cache
def chapter(name):
    return read(ROOT / "notebooks" / f"{name}.ipynb")


@cache
def defined(name):
    """What a chapter's set-up, definitions and small examples leave behind, without training."""
    names = {}
    for cell in code_cells(chapter(name)):
        tags = set(cell.metadata.get("tags", ()))
        definition = isinstance(ast.parse(cell.source).body[0], ast.FunctionDef | ast.ClassDef)
        wanted = definition or tags & {"hide-input", "nbval-check-output"}
        if wanted and "sweep(" not in cell.source:
            exec(cell.source, names)
    return names


@pytest.fixture
def query_and_keys():
    generator = torch.Generator().manual_seed(0)
    return torch.randn(3, 8, generator=generator), torch.randn(3, 5, 8, generator=generator)


def test_the_scores(query_and_keys):
    names = defined("02_attention")
    torch.testing.assert_close(
        names["luong"](*query_and_keys), attention.Luong(False)(*query_and_keys)
    )
    shown, library = names["Bahdanau"](8), attention.Bahdanau(8)
    library.load_state_dict(shown.state_dict())
    torch.testing.assert_close(shown(*query_and_keys), library(*query_and_keys))


def test_the_pointers(query_and_keys):
    names, (embedded, states) = defined("03_pointers"), query_and_keys
    assert names["values"](embedded, states) is attention.read_embeddings(embedded, states)
    arguments = (embedded.softmax(dim=1), torch.arange(24).reshape(3, 8) % 3, torch.arange(3))
    torch.testing.assert_close(
        names["copy_probability"](*arguments), pointer_network.copy_probability(*arguments)
    )


def test_the_statistics():
    names, scores = defined("04_seed_variance"), np.random.default_rng(0).beta(2, 8, 13)
    assert names["sem"](scores) == pytest.approx(statistics.sem(scores))
    assert names["bootstrap"](scores) == pytest.approx(statistics.mean_interval(scores, seed=0))
    assert names["expected_best"](scores, 4) == pytest.approx(statistics.expected_best(scores, 4))


def test_the_vote_and_its_ties():
    names = defined("05_ensembles")
    pool = names["votes"].sample
    ballots = pool.predictions[:4, -1]
    shown = [names["vote"]([tuple(pool.answers[i].split()) for i in ids]) for ids in ballots.T]
    assert [" ".join(answer) for answer in shown] == [
        pool.answers[i] for i in ensembles.vote(ballots)[0]
    ]
