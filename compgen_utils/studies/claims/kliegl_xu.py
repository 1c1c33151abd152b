"""The claims of Kliegl & Xu (2018).

Each is judged on the runs that follow their recipe. A folder that lacks those is judged on its
runs with our recipe, and the row says so.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from compgen_utils.analysis.pool import Scores
from compgen_utils.data.grammar import all_examples
from compgen_utils.data.splits import LONGEST_IN_TRAINING, simplified
from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.studies import records
from compgen_utils.studies.claims import rule
from compgen_utils.studies.claims.rule import FAR_MORE, MORE, NEAR, SAME, Band, Claim, Estimate
from compgen_utils.studies.scan import conditions, paper
from compgen_utils.studies.scan.conditions import TASKS, Condition, plain
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.scan.votes import Votes
from compgen_utils.studies.selection.results import Comparison

JUMP = "addprim_jump"
_VOTES = "Seeds and votes"
_BEST_BEFORE = 0.012  # Table 1: the best of all Lake and Baroni's networks on addprim_jump
_UNANIMOUS = "jump and jump twice"  # appendix E: all 1,000 voters answer JUMP
Cell = tuple[str, str]  # of Table 1: a task and a model


def _has(recorded: Recorded, condition: Condition) -> bool:
    return Path(recorded.folder, f"{condition.name}.json").exists()


def _cell(recorded: Recorded, task: str, model: str) -> Condition:
    theirs = conditions.as_published(task, model)
    return theirs if _has(recorded, theirs) else plain(task, model)


def _scores(recorded: Recorded, task: str, model: str) -> Scores:
    return recorded.of(_cell(recorded, task, model), task=task)


def _pool_name(recorded: Recorded, task: str) -> str:
    return task + conditions.CONSTANT * _has(recorded, conditions.constant_pool(task))


def _described(recorded: Recorded, condition: Condition) -> str:
    config = records.whole(condition.name, condition.seeds, recorded.folder)["config"]
    forcing = "teacher forcing" if config["teacher_forcing"] else "no teacher forcing"
    rate = "constant rate" if config["final_rate"] == 1 else "falling rate"
    return f"{recorded.describe(condition)}, {rate}, {forcing}"


def _pool_described(recorded: Recorded, task: str) -> str:
    return _described(recorded, conditions.POOLS[_pool_name(recorded, task)])


def claims(recorded: Recorded) -> Iterator[Claim]:
    votes = cache(lambda task: recorded.votes(_pool_name(recorded, task)))
    yield from _comparisons(recorded)
    yield from _switches(recorded)
    yield from _jump_pool(recorded, partial(votes, JUMP))
    for task in TASKS:
        yield from _pool(recorded, task, partial(votes, task))
    yield from _validation(recorded)
    yield from _table_1(recorded)


def _table_1(recorded: Recorded) -> Iterator[Claim]:
    def mean(task: str, model: str) -> Estimate:
        return rule.share(_scores(recorded, task, model))

    for (task, model), (percent, sem) in paper.TABLE_1.items():
        name, estimate = f"table1/{task}/{model}", partial(mean, task, model)
        value, data = percent / 100, partial(_described, recorded, _cell(recorded, task, model))
        band, what = rule.around(value, (sem or 0) / 100), f"{model} on {task}"
        yield Claim(name, "Table 1 of Kliegl and Xu", what, "mean", value, band, data, estimate)


def _comparisons(recorded: Recorded) -> Iterator[Claim]:
    def compare(name: str, statement: str, a: Cell, b: Cell, band: Band) -> Claim:
        def gap() -> Estimate:
            return rule.gap(_scores(recorded, *a), _scores(recorded, *b))

        quantity = f"{a[1]} − {b[1]} on {a[0]}" if a[0] == b[0] else f"{a[0]} − {b[0]} for {a[1]}"
        theirs = (paper.TABLE_1[a][0] - paper.TABLE_1[b][0]) / 100
        data = partial(_described, recorded, _cell(recorded, *a))
        return Claim(name, "Models on SCAN", statement, quantity, theirs, band, data, gap)

    for task in (JUMP, "simple_p1", "simple_p2"):
        statement = "Attention beats the baseline"
        yield compare(f"attention/{task}", statement, (task, "luong"), (task, "lstm"), MORE)
    statement = "The pointer helps Luong with a new verb"
    yield compare("pointer/jump", statement, (JUMP, "ptr-luong"), (JUMP, "luong"), MORE)
    yield Claim(
        "pointer/jump/lake-baroni",
        "Models on SCAN",
        "The pointer is far above Lake and Baroni's best network on a new verb",
        f"ptr-luong − their {_BEST_BEFORE:.1%} on {JUMP}",
        paper.TABLE_1[JUMP, "ptr-luong"][0] / 100 - _BEST_BEFORE,
        FAR_MORE,
        partial(_described, recorded, _cell(recorded, JUMP, "ptr-luong")),
        lambda: rule.mean(_scores(recorded, JUMP, "ptr-luong") - _BEST_BEFORE),
    )
    statement, task = "The pointer costs Luong data", "simple_p1"
    yield compare("pointer/little-data", statement, (task, "luong"), (task, "ptr-luong"), MORE)
    for task in (JUMP, "simple_p1"):
        name, statement = f"pointer/bahdanau/{task}", "The pointer barely changes Bahdanau"
        yield compare(name, statement, (task, "ptr-bahdanau"), (task, "bahdanau"), SAME)

    def few(model: str) -> Scores:
        return np.concatenate([recorded.with_composites(count, model) for count in (1, 2)])

    yield Claim(
        "pointer/few-examples",
        "Models on SCAN",
        "The pointer is far better given one or two composite examples",
        "ptr-luong − luong",
        None,
        FAR_MORE,
        partial(_described, recorded, conditions.with_composites(1, "luong")[0]),
        lambda: rule.gap(few("ptr-luong"), few("luong")),
    )
    for model in MODELS:
        statement = "Removing the unseen pattern makes length far easier"
        easy, hard = ("simplified_length", model), ("length", model)
        yield compare(f"length/{model}", statement, easy, hard, FAR_MORE)

    def share() -> Estimate:
        long = [each for each in all_examples() if len(each.actions) > LONGEST_IN_TRAINING]
        found = 1 - len(simplified(long)) / len(long)
        return Estimate(found, (found, found), 0)

    theirs = paper.UNSEEN_SHARE / 100
    yield Claim(
        "length/pattern",
        "Models on SCAN",
        "One unseen pattern fills most of length's test set",
        "its share",
        theirs,
        (theirs - 0.0005, theirs + 0.0005),
        lambda: "counted exactly",
        share,
    )


def _switches(recorded: Recorded) -> Iterator[Claim]:
    def gap(name: str) -> Estimate:
        return rule.gap(*recorded.switch(name))

    for name, statement, band in (
        ("pass_hidden_state", "Starting the decoder from zeros is far better", FAR_MORE),
        ("one_way_encoder", "A two-way encoder is far better", FAR_MORE),
        ("bottom_layer_attends", "Attending from the top layer is far better", FAR_MORE),
        ("plain_luong", "Scaled and plain Luong behave alike", SAME),
        ("normed_bahdanau", "Plain and normed Bahdanau behave alike", SAME),
    ):
        quantity, estimate = f"usual − changed, on {JUMP}", partial(gap, name)
        data = partial(_described, recorded, conditions.switched(name))
        yield Claim(f"switch/{name}", "Switches", statement, quantity, None, band, data, estimate)


def _pool(recorded: Recorded, task: str, votes: Callable[[], Votes]) -> Iterator[Claim]:
    def estimate(column: str) -> Estimate:
        accuracy, (means, ensembles, _) = votes().sample.accuracy, votes().resampled.T
        vote = votes().ensemble[-1]
        if column == "mean":
            return rule.share(accuracy[:, -1])
        if column == "best":
            return rule.bootstrap(np.max, accuracy.max(axis=1))
        if column == "ensemble":
            return rule.from_draws(vote, ensembles, len(accuracy))
        if column == "gain":
            return rule.from_draws(vote - accuracy[:, -1].mean(), ensembles - means, len(accuracy))
        return rule.bootstrap(lambda best: best.max() - vote, accuracy.max(axis=1))

    data = partial(_pool_described, recorded, task)
    mean, ensemble, best = (percent / 100 for percent in paper.POOLS[task])
    for column, value in (("mean", mean), ("ensemble", ensemble), ("best", best)):
        name, what = f"figure2/{task}/{column}", f"ptr-luong on {task}"
        group, found = "Figure 2 of Kliegl and Xu", partial(estimate, column)
        yield Claim(name, group, what, column, value, rule.around(value), data, found)
    what, band = ("A vote gains nothing", SAME) if task == JUMP else ("A vote beats the mean", MORE)
    quantity, found = f"ensemble − mean on {task}", partial(estimate, "gain")
    yield Claim(f"vote/{task}", _VOTES, what, quantity, ensemble - mean, band, data, found)
    if task in ("addprim_turn_left", "simple_p1"):
        name, what, band = f"vote/{task}/size", "A vote gains around 20 points", rule.around(0.2)
        yield Claim(name, _VOTES, what, quantity, ensemble - mean, band, data, found)
    if not task.startswith("simple_p"):
        what, quantity = "The best checkpoint is far above the vote", f"best − ensemble on {task}"
        name, found = f"oracle/{task}", partial(estimate, "lead")
        yield Claim(name, _VOTES, what, quantity, best - ensemble, FAR_MORE, data, found)


def _validation(recorded: Recorded) -> Iterator[Claim]:
    def regret(task: str) -> Estimate:
        compared = Comparison.read(_pool_name(recorded, task), recorded.folder)
        return rule.regret(compared, "validation_accuracy")

    statement = "A development set does not find the best checkpoint"
    for task in TASKS:
        if not task.startswith("simple_p"):
            name, quantity = f"selection/validation/{task}", f"best − its choice on {task}"
            data, found = partial(_pool_described, recorded, task), partial(regret, task)
            yield Claim(name, _VOTES, statement, quantity, None, FAR_MORE, data, found)


def _jump_pool(recorded: Recorded, votes: Callable[[], Votes]) -> Iterator[Claim]:
    def spread() -> Estimate:
        return rule.bootstrap(lambda rows: rows[:, -1].std(ddof=1), votes().sample.accuracy)

    def decline() -> Estimate:
        accuracy = votes().sample.accuracy
        return rule.bootstrap(lambda rows: rows.mean(axis=0).max() - rows[:, -1].mean(), accuracy)

    def peak() -> Estimate:
        def share_of_training(rows: Scores) -> float:
            return steps[int(rows.mean(axis=0).argmax())] / steps[-1]

        steps = votes().sample.steps
        return rule.bootstrap(share_of_training, votes().sample.accuracy)

    def cumulative_gain() -> Estimate:
        _, last, cumulative = votes().resampled.T
        gain = votes().cumulative[-1] - votes().ensemble[-1]
        return rule.from_draws(gain, cumulative - last, len(votes().sample.seeds))

    def unanimous() -> Estimate:
        row, (seeds, checkpoints) = (
            votes().commands.index(_UNANIMOUS),
            votes().sample.accuracy.shape,
        )
        wrong = 0 if votes().right[row] else votes().counts[row] / (seeds * checkpoints)
        # A seed's checkpoints are not independent, so each seed counts as one draw.
        draws = np.random.default_rng(0).binomial(seeds, wrong, 2000) / seeds
        return rule.from_draws(wrong, draws, seeds)

    def above_cumulative() -> Estimate:
        return rule.share((votes().sample.accuracy[:, -1] > votes().cumulative[-1]).astype(float))

    def confident_errors() -> Estimate:
        wrong = ~votes().right[votes().most_voted(conditions.CONFIDENT_SHARE)]
        over_commands = rule.share(wrong.astype(float))
        return over_commands._replace(seeds=len(votes().sample.seeds))

    rows: list[tuple[str, str, str, Band, Callable[[], Estimate]]] = [
        (
            "variance",
            "Accuracy varies widely with the seed",
            "standard deviation at the last checkpoint",
            FAR_MORE,
            spread,
        ),
        (
            "decline",
            "Accuracy peaks early, then falls rapidly",
            "highest checkpoint's mean − last checkpoint's",
            FAR_MORE,
            decline,
        ),
        (
            "peak",
            "The peak comes about a fifth of the way through training",
            "share of the steps at the highest mean",
            (0.1, 0.3),
            peak,
        ),
        (
            "cumulative-gain",
            "Polling earlier checkpoints rescues the final vote",
            "cumulative vote − last checkpoint's vote",
            FAR_MORE,
            cumulative_gain,
        ),
        (
            "unanimous",
            f"All voters make the same mistake on “{_UNANIMOUS}”",
            "share of the votes for a wrong winner",
            rule.around(1),
            unanimous,
        ),
        (
            "cumulative",
            "Only a handful of seeds beat the cumulative vote",
            "their share at the last checkpoint",
            (0, 0.1),
            above_cumulative,
        ),
        (
            "confident-errors",
            "Confident votes are often wrong",
            "errors among the tenth of commands with most votes",
            FAR_MORE,
            confident_errors,
        ),
    ]
    data = partial(_pool_described, recorded, JUMP)
    for name, statement, quantity, band, estimate in rows:
        yield Claim(f"jump/{name}", _VOTES, statement, quantity, None, band, data, estimate)
    yield Claim(
        "jump/self-training",
        _VOTES,
        "Training on confident votes will not help much",
        "with them − without, on the other test commands",
        None,
        (-math.inf, NEAR),
        partial(_described, recorded, conditions.self_trained("votes")),
        lambda: rule.gap(recorded.self_training("votes"), recorded.self_training("nothing")),
    )
