"""The README's figures are the recorded ones, and the docs' commands work in bash."""

import json
import re

import numpy as np
from PIL import Image

from compgen_utils.studies import even_odd, notebooks
from compgen_utils.studies.cbow.conditions import table
from compgen_utils.studies.cbow.results import PAPER as TABLE_3
from compgen_utils.studies.cbow.results import CbowResults
from compgen_utils.studies.nli import PAPER, NliResults
from compgen_utils.studies.scan import conditions, paper
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.selection import Comparison
from tools import picture


def headlines():
    recorded, snli, numbers = Recorded(), NliResults(), even_odd.recorded_quantities("even-odd")
    models, jump = ("luong", "ptr-luong"), "addprim_jump"
    votes, (mean, vote, best) = recorded.votes(jump), paper.POOLS[jump]
    accuracy = votes.sample.accuracy
    slp, conv = (np.median(numbers["odd numbers", name, "test_error"]) for name in ("SLP", "CONV"))
    falls = [snli.scores(m, "contradictions") - snli.scores(m, "reversed") for m in PAPER]
    chosen = Comparison.read(jump).judgements["checked_agreement"].accuracy
    cogs = "cogs.luong", "cogs.luong.weight_decay", "cogs.luong.augmented"
    learner = notebooks.results("meta-learning/learner")
    tuned = [notebooks.results(f"fine-tuning/{way}") for way in ("english", "nonce-actions")]
    return [
        (
            ", ".join(f"{recorded.as_published(jump, model).mean():.1%}" for model in models),
            ", ".join(f"{paper.TABLE_1[jump, model][0]}%" for model in models),
        ),
        (
            f"{accuracy[:, -1].mean():.1%}, {votes.ensemble[-1]:.1%}, {accuracy.max():.1%}",
            f"{mean}%, {vote}%, {best}%",
        ),
        (
            f"{slp:.2f}, {conv:.2f}",
            ", ".join(f"{even_odd.TABLE_1[name][1]:.2f}" for name in ("SLP", "CONV")),
        ),
        (
            ", ".join(f"{100 * fall.mean():.1f}" for fall in falls),
            ", ".join(f"{100 * (x['contradictions'] - x['reversed']):.1f}" for x in PAPER.values()),
        ),
        (
            ", ".join(f"{CbowResults().scores(table(m, 100)).mean():.1%}" for m in TABLE_3),
            ", ".join(f"{row[100]:.1%}" for row in TABLE_3.values()),
        ),
        (f"{chosen:.1%}, {recorded.of(conditions.systematic(jump)).min():.1%}", "–"),
        (f"{recorded.of('length.recursive').mean():.1%}", "–"),
        (", ".join(f"{recorded.of(runs).mean():.1%}" for runs in cogs), "–"),
        (", ".join(f"{learner[key].mean():.1%}" for key in ("new grammars", "colours")), "–"),
        (", ".join(f"{table['jump'].mean():.1%}" for table in tuned), "–"),
    ]


def test_the_headline_figures(repository):
    text = (repository / "README.md").read_text("utf-8")
    assert re.findall(r"\| (\d[^|]*) \| (\d[^|]*|–) \|$", text, re.MULTILINE) == headlines()
    benchmark = json.loads(
        (repository / "compgen_utils/studies/benchmarks" / "scan.json").read_bytes()
    )
    assert f"trains {benchmark['speedup']:.1f}× as fast" in text
    benchmark = json.loads(
        (repository / "compgen_utils/studies/benchmarks" / "cbow.json").read_bytes()
    )
    assert f"{benchmark['speedup']:.1f}× as fast as gensim's" in text


def test_the_picture_shows_the_recorded_results():
    with Image.open(picture.PATH) as image:
        assert image.text["Comment"] == picture.digest(), "run `python -m tools.book picture`"


def test_no_page_runs_the_shell_s_own_compgen(repository):
    for page in (repository / "README.md", *(repository / "book").glob("*.md")):
        assert not re.search(r"^compgen ", page.read_text("utf-8"), re.MULTILINE), page
