"""Chapter 10: its own code equals the library's, and its prose holds."""

import pytest

from compgen_utils.runs import criteria
from compgen_utils.seq2seq.word_classes import pseudo_labels
from compgen_utils.studies.scan import conditions, votes
from compgen_utils.studies.selection import Comparison
from tests.notebooks.cells import defined


def test_the_check_and_the_pseudo_labels_are_the_librarys():
    names = defined(10)
    sample, lexicon, split = names["sample"], names["lexicon"], names["split"]
    shown = criteria.check_answers(sample, lambda c, a: names["covers"](c, a, lexicon))
    library = criteria.check_answers(sample, criteria.coverage_check(lexicon))
    assert 0 < shown.mean() < 1
    assert (shown == library).all()
    commands = [example.command for example in split.test[::20]]
    labels = {c: names["pseudo_label"](c, names["known"], names["swaps"]) for c in commands}
    assert labels == pseudo_labels(split.train, commands)
    assert names["hits"] == len(split.test)


def test_the_selection_rule_is_the_library_s():
    names = defined(10)
    sample, jump = names["sample"], names["jump"]
    passed = criteria.check_answers(sample, criteria.coverage_check(names["lexicon"]))
    shown = names["agreement"](sample.predictions, passed)
    assert shown == pytest.approx(criteria.agreement_among(sample, passed))
    for name in ("validation_accuracy", "checked_agreement"):
        regret = names["regret"](jump.values[name], jump.accuracy)
        assert regret == pytest.approx(jump.judgements[name].regret, abs=1e-5)


def test_on_jump_the_checked_vote_finds_the_time_and_the_seed():
    jump = Comparison.read("addprim_jump")
    judged = jump.judgements
    assert judged["checked_agreement"].regret < 0.05
    assert judged["agreement"].accuracy == judged["checked_agreement"].accuracy
    assert judged["agreement"].correlation < 0.7 < 0.9 < judged["checked_agreement"].correlation
    assert jump.gain("log_probability") < 0
    assert max(map(jump.gain, ("validation_accuracy", "validation_loss", "sharpness"))) < 0.1


def test_most_familiar_criteria_do_worse_than_not_choosing():
    development = Comparison.read("withheld_run")
    names = list(development.judgements)
    gains = sorted(map(development.gain, names[: names.index("coverage")]))
    assert gains[len(gains) // 2] < 0
    assert development.gain("agreement") <= gains[1]


def test_what_it_says_of_the_other_tasks():
    for task in set(conditions.TASKS) - {"addprim_jump"}:
        pool = Comparison.read(task)
        chosen = {name: each.accuracy for name, each in pool.judgements.items()}
        assert pool.mean < chosen["checked_agreement"] == chosen["cumulative_agreement"]
        assert chosen["log_probability"] >= chosen["checked_agreement"]
        regret = pool.judgements["checked_agreement"].regret
        assert round(regret, 2) == 0.05 if task == "simple_p1" else regret < 0.05
        if not task.startswith("simple_p"):  # which hold nothing out
            validation = pool.values["validation_accuracy"]
            tied = pool.accuracy[validation == validation.max()]
            assert len(tied) > 100
            assert tied.mean() < pool.mean < chosen["validation_accuracy"]
    assert Comparison.read("simplified_length.short").gain("checked_agreement") < 0


@pytest.mark.parametrize("task", conditions.POOLS)
def test_a_pool_that_holds_examples_out_is_not_captioned_official(task):
    for label in (Comparison.read(task).label, votes.read(task).sample.label):
        assert ("(official)" in label) == task.startswith("simple_p")
