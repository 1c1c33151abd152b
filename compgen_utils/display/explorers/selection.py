"""Chapter 10's explorer: each criterion against test accuracy, and the checkpoint that it picks."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from compgen_utils.analysis.regret import pick
from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.style import colour_of
from compgen_utils.errors import InputError
from compgen_utils.runs.criteria import CRITERIA
from compgen_utils.runs.probes import NotApplicableError
from compgen_utils.runs.run import Run
from compgen_utils.runs.selection import measure
from compgen_utils.studies.selection import Comparison, sign


def explore_selection(source: Run | Comparison | Mapping[str, Comparison]) -> Explorer:
    """Choose a criterion, and see every checkpoint's value beside its test accuracy.

    `source` is a `Comparison` or a run. For a run it shows the criteria that need no weights, so
    that it takes seconds.

    >>> explorer = cg.explore_selection(run)
    """
    if isinstance(source, Run):
        values = {}
        for name in (name for name, each in CRITERIA.items() if each.source != "weights"):
            with suppress(NotApplicableError):
                values[name] = measure(source, name)
        source = Comparison.of(source.pool(), values, resamples=200)
    pools = {"this pool": source} if isinstance(source, Comparison) else source
    if not isinstance(pools, Mapping) or not pools or not all(p.values for p in pools.values()):
        raise InputError("give a run, or one or more comparisons with at least one criterion each")
    first = next(iter(pools.values()))
    picks = ", ".join(f"{name} {each.accuracy:.1%}" for name, each in first.judgements.items())
    return Explorer(
        "selection.js",
        {"pools": [_pool_data(name, comparison) for name, comparison in pools.items()]},
        title="Which checkpoint does each criterion pick?",
        label="",
        summary=f"{first.label}. The best checkpoint scores {first.accuracy.max():.1%}. "
        f"The criteria pick: {picks}.",
    )


def _pool_data(name: str, comparison: Comparison) -> dict[str, object]:
    return {
        "name": name,
        "label": comparison.label,
        "colour": colour_of(comparison.model),
        "seeds": [str(seed) for seed in comparison.seeds],
        "steps": comparison.steps,
        "accuracy": comparison.accuracy,
        "criteria": [_criterion_data(each, comparison) for each in comparison.values],
    }


def _criterion_data(name: str, comparison: Comparison) -> dict[str, object]:
    values, judged, known = comparison.values[name], comparison.judgements[name], CRITERIA.get(name)
    return {
        "name": name,
        "sign": sign(name),
        "told": known and known.assumes,
        "buildsLabels": known and known.builds_labels,
        "values": values,
        "chosen": pick(sign(name) * values),
        "correlation": np.array([judged.correlation, *judged.correlation_interval]),
        "regret": np.array([judged.regret, *judged.regret_interval]),
    }
