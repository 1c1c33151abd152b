"""The eighth chapter's own code, and what its prose says of the recorded study."""

import numpy as np
import pytest
import torch

from compgen_utils.nli import model
from compgen_utils.nli.config import configure
from compgen_utils.nli.measures import NEW_WORDS, NOUNS
from compgen_utils.nli.pairs import tokenise
from compgen_utils.studies.nli import EXAMPLES, NliResults
from tests.notebooks.cells import chapter, defined

CHAPTER = chapter(8)
PROSE = "\n".join(cell.source for cell in CHAPTER.cells if cell.cell_type == "markdown")
RESULTS = NliResults()


def mean(name, measure="whole", test="argmax"):
    return RESULTS.scores(name, measure, test).mean()


@pytest.mark.parametrize(("name", "head"), [("dam", "PlainHead"), ("s-dam", "SymmetricHead")])
def test_its_model_equals_the_library_s(name, head):
    names = defined(8)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        theirs = model.DAM(configure("smoke", name, embedding=9, init_sd=0.2), torch.randn(30, 9))
        twin = names["twin_of"](theirs.eval(), names[head])
    pair = torch.tensor([[1, 5, 6, 7], [1, 9, 0, 0]]), torch.tensor([[1, 7, 0], [1, 20, 29]])
    torch.testing.assert_close(twin(*pair), theirs(*pair))


def test_the_opening_and_the_heat_maps():
    assert EXAMPLES[4].premise == "Socrates is mortal."
    forwards, backwards = RESULTS.examples("dam")[:, 4, :, 0].mean(0)
    assert forwards - backwards > 0.25
    found = {}
    for example in (2, 4):
        premise, hypothesis = (["NULL", *tokenise(text)] for text in EXAMPLES[example][:2])
        weights = RESULTS.alignments(example)[0]
        found |= {
            word: premise[row.argmax()] for word, row in zip(hypothesis, weights, strict=True)
        }
    assert [found[word] for word in ("man", "coat", "socrates")] == ["man", "coat", "socrates"]
    assert found["blue"] != "red"
    assert f"{configure('book').unknown_vectors} spare vectors" in PROSE


def test_what_it_says_of_table_2():
    assert mean("dam", "contradictions") == pytest.approx(0.75, abs=0.04)
    falls = RESULTS.scores("dam", "contradictions") - RESULTS.scores("dam", "reversed")
    assert falls.min() > 0
    assert np.ptp(falls) > 4 * np.ptp(RESULTS.scores("dam"))
    assert mean("dam") - mean("s-dam") == pytest.approx(0.01, abs=0.005)
    assert mean("s-dam", "reversed") - mean("dam", "reversed") < 0.04
    assert falls.mean() < 0.07
    assert mean("dam", "contradictions") - mean("s-dam", "contradictions") > 0.01
    assert mean("s-dam", "contradictions") != mean("s-dam", "reversed")
    assert mean("s-dam", "flips", "two-stage") == 0


def test_what_it_says_of_more_data():
    sizes = RESULTS.by_size().values()
    first, *_, half, whole = ((x["contradictions"] - x["reversed"]).mean() for x in sizes)
    assert first > 3 * whole
    assert half == pytest.approx(whole, abs=0.01)
    assert min(x["flips"].mean() for x in sizes) > 0.25


def test_what_it_says_of_teaching():
    for measure in ("reversed", "reversed_false_alarms", "flips"):
        assert max(RESULTS.ROWS, key=lambda name: mean(name, measure)) == "dam-reversed"
    assert mean("dam-reversed", "reversed_false_alarms") > 0.75
    assert mean("dam", "reversed_false_alarms") > 2 * mean("dam", "false_alarms")
    assert mean("dam-symmetrised") < mean("dam") - 0.02
    for measure in ("whole", "reversed", "reversed_false_alarms"):
        assert mean("dam-both-ways", measure) == pytest.approx(mean("s-dam", measure), abs=0.02)
    assert mean("dam-both-ways", "flips", "two-stage") > 0
    assert mean("hypothesis-only", "reversed") < mean("hypothesis-only", "contradictions") - 0.2


def test_what_it_says_of_socrates():
    assert (len(NOUNS), "daxet" in NEW_WORDS) == (10, True)
    for name in ("dam", "s-dam"):
        assert mean(name, "familiar", "renaming") - mean(name, "new", "renaming") < 0.01
        found = (mean(name, f"{kind}_entailments", "renaming") for kind in ("new", "two_new"))
        assert next(found) > 1.5 * next(found)
    for noun in ("familiar", "new"):
        assert mean("dam", noun, "negation") > 0.5
        assert mean("dam", f"{noun}_reversed", "negation") < 0.1
        assert mean("s-dam", noun, "negation") < 0.1
    assert mean("s-dam", "new", "negation") == pytest.approx(
        mean("s-dam", "new_reversed", "negation"), abs=0.03
    )
