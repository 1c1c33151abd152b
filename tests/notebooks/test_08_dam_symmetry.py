"""The eighth chapter's own code, and what its prose says of the recorded study."""

import numpy as np
import pytest
import torch

from compgen_utils.display.nli import recorded_alignment
from compgen_utils.nli import model
from compgen_utils.nli.config import configure
from compgen_utils.nli.socrates import NEW_WORDS, NOUNS
from compgen_utils.nli.training import train
from compgen_utils.studies.nli.results import EXAMPLES, NliResults
from tools.chapters import ROOT, WIDGET_VIEW, code_cells, read

CHAPTER = read(ROOT / "notebooks" / "08_dam_symmetry.ipynb")
PROSE = "\n".join(cell.source for cell in CHAPTER.cells if cell.cell_type == "markdown")
RESULTS = NliResults()


def mean(name, measure="whole", test="argmax"):
    return RESULTS.scores(name, measure, test).mean()


@pytest.fixture(scope="module")
def namespace():
    """What the chapter defines at `smoke`, without its figures."""
    names = {"preset": "smoke", "seeds": "0", "device": "cpu"}
    with torch.random.fork_rng([]):
        for cell in code_cells(CHAPTER):
            if not {"parameters", "remove-input"}.intersection(cell.metadata.get("tags", ())):
                exec(cell.source, names)
    return names


def test_its_head_is_the_one_that_trains_and_equals_the_library_s(namespace):
    theirs, corpus = namespace["models"]["s-dam"][0], namespace["corpus"]
    assert type(theirs.model.head) is namespace["SymmetricHead"] is not model.SymmetricHead
    ours = train(corpus, configure("smoke", "s-dam"), device="cpu")
    np.testing.assert_array_equal(theirs.predict(corpus.test), ours.predict(corpus.test))


def test_the_sentence_box_leaves_a_static_figure():
    (cell,) = [cell for cell in code_cells(CHAPTER) if ".SentenceBox(" in cell.source]
    kinds = {kind for output in cell.outputs for kind in output.data}
    assert {"image/png", "text/html"} <= kinds
    assert WIDGET_VIEW not in kinds


def test_the_opening_and_the_heat_maps():
    assert EXAMPLES[4].premise == "Socrates is mortal."
    forwards, backwards = RESULTS.examples("dam")[:, 4, :, 0].mean(0)
    assert forwards - backwards > 0.25
    found = {}
    for example in (2, 4):
        premise, hypothesis, weights = recorded_alignment(RESULTS, example)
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
