"""Chapter 15's explorers: the colours test for the reader, and the meta-learner in the page."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from compgen_utils.data.examples import Example
from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.explorers.shipping import check_size, restored, rounded
from compgen_utils.runs.run import Run, check_runs
from compgen_utils.seq2seq.engines import Weights

Episode = tuple[Sequence[Example], Sequence[Example]]  # study examples, and queries


def explore_colours(run: Run, people: Mapping[str, float]) -> Explorer:
    """Take the test of `run`'s split yourself, and see how people and the run's seeds did.

    `people` has each query to ask, and the share of people who got it right.
    """
    check_runs(run)
    row_of = {" ".join(example.command): row for row, example in enumerate(run.split.test)}
    rows = [row_of[query] for query in people]
    study = sorted(run.split.train, key=lambda x: len(x.command))
    queries = [run.split.test[row] for row in rows]
    predictions = [run.predictions(seed) for seed in run.seeds]
    answers = [[predicted[row].actions for row in rows] for predicted in predictions]
    shares = np.array(list(people.values()))
    listed = "; ".join(f"{' '.join(words)} → {' '.join(colours)}" for words, colours in study)
    return Explorer(
        "colours_test.js",
        {"study": study, "queries": queries, "people": shares, "networks": answers},
        title="Learn a language from 14 examples",
        label=f"The task and people's scores are Lake, Linzen and Baroni's. Live: {run.label}",
        summary=f"Study these: {listed}. Then translate: "
        f"{'; '.join(' '.join(x.command) for x in queries)}.",
    )


def explore_learner(
    weights: Weights,
    colours: Sequence[str],
    episodes: Mapping[str, Episode],
    score: Callable[[Weights], float],
    label: str,
) -> Explorer:
    """The chapter's `MetaLearner` with these `weights`, on `episodes` to choose by name.

    `colours` are its outputs, `score` gives the accuracy of the weights once rounded, and `label`
    says where they are from.
    """
    check_size(array.size for array in weights.values())
    shipped = rounded(weights)
    accuracy = score(restored(shipped))
    data = {"weights": shipped, "colours": colours, "accuracy": accuracy}
    return Explorer(
        "learner.js",
        data | {"episodes": [(name, *episode) for name, episode in episodes.items()]},
        title="Teach it a language of your own",
        label=label,
        summary=f"From 14 examples of a new grammar, it gets {accuracy:.1%} of queries right.",
    )
