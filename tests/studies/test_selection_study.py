"""The recorded comparisons follow from the pools, and say what chapter 10 and its page say."""

import re
import shutil

import numpy as np
import pytest
from scipy.stats import spearmanr

from compgen_utils.analysis.ensembles import ensemble_accuracy
from compgen_utils.data.splits import load_split
from compgen_utils.display.selection import transfer_table
from compgen_utils.errors import InputError
from compgen_utils.runs.answer_checks import check_answers, coverage_check
from compgen_utils.runs.criteria import CRITERIA
from compgen_utils.runs.selection import BEST_WITH_LABELS, BEST_WITHOUT_LABELS
from compgen_utils.seq2seq.word_classes import tied_actions
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.conditions import REHEARSAL
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.scan.tasks import withhold_run
from compgen_utils.studies.selection import training
from compgen_utils.studies.selection.results import Comparison, sign


@pytest.fixture(scope="module")
def pools():
    return {task: Comparison.read(task) for task in (REHEARSAL, *conditions.TASKS)}


def test_the_rehearsal_is_cut_from_the_training_file():
    jump = load_split("addprim_jump")
    cut = withhold_run(jump)
    assert {*cut.train, *cut.test} == {e for e in jump.train if "jump" not in e.command}
    with_run = [example.command for example in cut.train if "run" in example.command]
    assert with_run == [("run",)] * (len(cut.train) // 10)
    assert all("run" in example.command for example in cut.test)
    assert not {*cut.train} & {*cut.test}


def test_the_defaults_are_the_rehearsals_best(pools):
    judged = pools[REHEARSAL].judgements
    assert judged.keys() == CRITERIA.keys()
    for builds_labels, best in ((True, BEST_WITH_LABELS), (False, BEST_WITHOUT_LABELS)):
        names = [name for name, each in CRITERIA.items() if each.builds_labels == builds_labels]
        assert min(names, key=lambda name: judged[name].mean_regret) == best


def test_both_targets_are_met_on_a_thousand_checkpoints(pools):
    jump = pools["addprim_jump"]
    assert jump.accuracy.size == 1000
    assert jump.accuracy == pytest.approx(Recorded().curves(conditions.pool("addprim_jump")))
    assert jump.judgements[BEST_WITH_LABELS].regret <= 0.05
    assert jump.gain(BEST_WITHOUT_LABELS) >= 0.5


def test_the_record_on_jump_is_what_the_code_gives_now(pools):
    recorded, again = pools["addprim_jump"], training.compare("addprim_jump", preset="smoke")
    assert again.values.keys() == recorded.values.keys()
    for name, values in again.values.items():
        assert values == pytest.approx(recorded.values[name], rel=1e-5)
        judged = recorded.judgements[name]
        assert judged.accuracy == pytest.approx(again.judgements[name].accuracy, rel=1e-5)
        rho = spearmanr(sign(name) * values.ravel(), recorded.accuracy.ravel()).statistic
        assert judged.correlation == pytest.approx(rho, abs=1e-4)


def test_what_the_chapter_says_in_words(pools):
    rehearsal, jump = pools[REHEARSAL], pools["addprim_jump"]
    usual = list(CRITERIA)[: list(CRITERIA).index("coverage")]
    assert max(map(rehearsal.gain, usual)) < 0.1
    assert rehearsal.gain("agreement") < 0
    assert rehearsal.gain("checked_agreement") == pytest.approx(1)
    for name in ("validation_accuracy", "validation_loss", "weight_norm", "sharpness"):
        assert jump.gain(name) < 0.1
    for name in ("steadiness", "log_probability"):
        assert jump.gain(name) > 0.45 > jump.judgements[name].correlation
        assert rehearsal.gain(name) < 0
    assert jump.accuracy.max() < 2 / 3
    assert pools["addprim_turn_left"].gain("checked_agreement") == pytest.approx(0.25, abs=0.03)
    assert -0.15 < pools["simplified_length"].gain("checked_agreement") < 0
    assert max(pools[f"simple_p{x}"].gain("pseudo_accuracy") for x in (1, 2)) < 0.1
    assert "pseudo_accuracy" not in pools["length"].values


def test_what_the_chapter_says_of_the_check():
    def votes(task, split):
        pool = Recorded().votes(task).sample
        passed = check_answers(pool, coverage_check(tied_actions(split.train)))
        kept = (pool.predictions[:, :, row][passed[:, :, row]] for row in range(300))
        checked = np.mean([np.bincount(ids, minlength=1).argmax() for ids in kept] == pool.truth)
        wrong = pool.predictions[:, -1] != pool.truth
        return checked, ensemble_accuracy(pool, True)[-1], passed[:, -1][wrong].mean()

    checked, plain, _ = votes(REHEARSAL, withhold_run(load_split("addprim_jump")))
    assert 0.6 > checked > max(0.4, plain + 0.15)
    assert votes("addprim_turn_left", load_split("addprim_turn_left"))[2] > 0.5  # errors pass


def test_the_page_quotes_the_record(pools, repository):
    page = (repository / "book" / "selection.md").read_text("utf-8")
    table = transfer_table(pools, [BEST_WITHOUT_LABELS, BEST_WITH_LABELS])
    for task, *cells in table.itertuples():
        assert f"| `{task}` | {' | '.join(cells)} |" in page
    assert set(CRITERIA) <= set(re.findall(r"`(\w+)`", page))


def test_the_study_runs_and_trains_again_only_for_lost_votes(
    tmp_path, monkeypatch, no_data, capsys, reproduce
):
    monkeypatch.setattr(conditions, "POOLS", {"simple_p1": conditions.pool("simple_p1")})
    first = reproduce("selection", "smoke", tmp_path, jobs=1, device="cpu")
    assert f"simple_p1 is skipped: {tmp_path / 'results'} has no pool" in capsys.readouterr().err
    stored = Comparison.read(REHEARSAL, tmp_path / "results")
    assert stored.values.keys() == CRITERIA.keys()
    assert np.allclose(first["withheld_run.ptr-luong.pool"], stored.accuracy[:, -1])
    shutil.rmtree(tmp_path / "runs")
    assert reproduce("selection", "smoke", tmp_path) == first
    assert not (tmp_path / "runs").exists()
    (tmp_path / "results" / f"{REHEARSAL}.votes.npz.xz").unlink()
    with pytest.raises(InputError, match="`compgen reproduce selection` makes it"):
        Recorded(tmp_path / "results").votes(REHEARSAL)
    assert reproduce("selection", "smoke", tmp_path, jobs=1, device="cpu") == first
