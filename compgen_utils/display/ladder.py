"""Chapter 11's figures and tables: the ladder of methods, and why long answers fail."""

from collections.abc import Mapping

import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from compgen_utils.analysis.pool import Scores
from compgen_utils.analysis.statistics import sem
from compgen_utils.data.grammar import all_examples
from compgen_utils.data.holdouts import contains
from compgen_utils.data.splits import LONGEST_IN_TRAINING, UNSEEN_PATTERN
from compgen_utils.display.scores import mean_sem, plot_strips
from compgen_utils.display.strips import draw_strips
from compgen_utils.display.style import COLOURS, NAMES
from compgen_utils.seq2seq.custom.family import CUSTOM
from compgen_utils.studies.scan import conditions as studies
from compgen_utils.studies.scan.conditions import Condition, rung
from compgen_utils.studies.scan.results import Recorded

_NOTHING = "nothing about language"
_LOOKUP = "an action comes from one word"
_EXCHANGE = "words that fill the same blank can be exchanged"
# For each method: its kind, its runs, and what it assumes beyond the training file.
RUNGS: dict[str, tuple[str, Condition, str]] = {
    "Ptr-Luong": ("baseline", studies.plain("addprim_jump", "ptr-luong"), _NOTHING),
    "with weight decay": ("regulariser", rung("weight_decay"), _NOTHING),
    "with more dropout": ("regulariser", rung("more_dropout"), _NOTHING),
    "with weight averaging": ("regulariser", rung("averaging"), _NOTHING),
    "with exchanged words": ("augmentation", rung("augmented"), _EXCHANGE),
    "Two streams": ("architecture", rung("two_streams"), _LOOKUP),
    "with noisy roles": ("architecture", rung("noisy_roles"), f"{_LOOKUP}; roles should be few"),
    "with shared roles": ("architecture", rung("shared_roles"), f"{_LOOKUP}; {_EXCHANGE}"),
    "and fertility: Systematic": (
        "architecture",
        studies.systematic("addprim_jump"),
        "the same; a word's neighbours say how many actions it makes",
    ),
}


def _summary(scores: Scores) -> dict[str, object]:
    return {"seeds": len(scores), "mean": mean_sem(scores), "worst": f"{100 * scores.min():.1f}"}


def _full_scale(axes: Axes) -> None:
    axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _plot(recorded: Recorded, conditions: Mapping[str, Condition], /, **also: Scores) -> Figure:
    rows = {name: recorded.of(condition) for name, condition in conditions.items()}
    models = [condition.model for condition in conditions.values()] + [CUSTOM] * len(also)
    figure = plot_strips(rows | also, models)
    _full_scale(figure.axes[0])
    return figure


def plot_ladder(recorded: Recorded, count: int = len(RUNGS), **also: Scores) -> Figure:
    """The `recorded` seeds of the first `count` rungs, and `also` those of a chapter's models."""
    rungs = {name: runs for name, (_, runs, _) in list(RUNGS.items())[:count]}
    return _plot(recorded, rungs, **also)


def plot_length(recorded: Recorded) -> Figure:
    """The `recorded` seeds on `length`, for Ptr-Luong and for each new model."""
    conditions = (
        studies.plain("length", "ptr-luong"),
        studies.diagnosed("systematic"),
        studies.recursive("length"),
    )
    return _plot(recorded, {NAMES[each.model]: each for each in conditions})


def ladder_table(recorded: Recorded) -> pd.DataFrame:
    """Each rung's `recorded` accuracy on `addprim_jump`, with its fit and what it assumes."""
    rows = {
        name: {
            "its kind, and what it assumes": f"{kind}: {assumed}",
            **_summary(recorded.of(condition)),
            "train": f"{100 * recorded.of(condition, key='train_accuracy').mean():.1f}",
        }
        for name, (kind, condition, assumed) in RUNGS.items()
    }
    return pd.DataFrame(list(rows.values()), list(rows))


def splits_table(recorded: Recorded) -> pd.DataFrame:
    """Both new models' accuracy in percent, on every split that they were `recorded` on."""
    pairs = {x: (studies.systematic(x), studies.recursive(x)) for x in studies.SYSTEMATIC_SEEDS}
    pairs["length"] = studies.diagnosed("systematic"), studies.recursive("length")
    rows = [
        {
            (NAMES[condition.model], key): value
            for condition in pair
            for key, value in _summary(recorded.of(condition)).items()
        }
        for pair in pairs.values()
    ]
    return pd.DataFrame(rows, list(pairs), pd.MultiIndex.from_tuples(list(rows[0])))


def stopping(recorded: Recorded, model: str) -> dict[str, Scores]:
    """The shares of `length`'s test commands, adding up to 1, by `recorded` seed of `model`."""
    condition = studies.diagnosed(model)
    right, given, familiar_given = (
        recorded.of(condition, key=key)
        for key in ("accuracy", "oracle_accuracy", "simplified_oracle_accuracy")
    )
    familiar_wrong = (1 - familiar_given) * _familiar_share()
    return {
        "right": right,
        "right only if given the length": given - right,
        "wrong even then, with the unseen pattern": 1 - given - familiar_wrong,
        "wrong even then, without it": familiar_wrong,
    }


def _familiar_share() -> float:
    long = [each for each in all_examples() if len(each.actions) > LONGEST_IN_TRAINING]
    return 1 - sum(map(contains(UNSEEN_PATTERN), long)) / len(long)


def plot_stopping(recorded: Recorded) -> Figure:
    """Where each network's `recorded` answers to `length` go, a point a seed."""
    models = [condition.model for condition in studies.STUDIES["stopping"]]
    figure, panels = plt.subplots(1, len(models), figsize=(7.4, 2.8), sharey=True)
    for axes, model in zip(panels, models, strict=True):
        rows = stopping(recorded, model).items()
        strips = [(name.replace(", ", ",\n"), shares, COLOURS[model]) for name, shares in rows]
        draw_strips(axes, strips, error=sem)
        axes.set(title=NAMES[model], xlabel="share of test commands")
        _full_scale(axes)
    return figure
