"""Why does a network fail? These help it in one way, and see how much of the failure is left.

They read the test labels, so they are diagnoses and not methods. An answer is right exactly when
each true action is the likeliest after the true ones before it, so one pass decides.
"""

import numpy as np
from numpy.typing import NDArray

from compgen_utils.errors import InputError
from compgen_utils.runs.run import Run, check_runs
from compgen_utils.seq2seq.corpus import END, UNSEEN, Pairs, similar_lengths

BOOSTS = (0, 4, 8, 12, 16)
_SAMPLE = 300


def right_given_length(
    run: Run, seed: int | None = None, step: int | None = None
) -> NDArray[np.bool_]:
    """Which of `run.split.test` a network gets right when it is told the answer's length.

    It may not stop before that length, and is stopped there.
    """
    check_runs(run)
    engine = run.engine(engine="torch")
    if not hasattr(engine, "logits"):
        raise InputError(f"{run.config.model} does not choose where to stop one action at a time")
    source, truth = run.vocabulary.pairs(run.split.test)
    weights, right = run.weights(seed, step), (truth != UNSEEN).all(axis=1)
    for rows in similar_lengths(truth):
        logits = engine.logits(weights, Pairs(source[rows], truth[rows].clip(min=END)))
        logits[:, :, END] = -np.inf
        wanted = truth[rows, : logits.shape[1]]
        right[rows] &= ((logits.argmax(axis=2) == wanted) | (wanted == END)).all(axis=1)
    return np.asarray(right)


def with_jump_boosted(run: Run, seed: int, step: int) -> dict[str, float]:
    """Accuracy on a fixed sample of the test commands, with help in saying JUMP.

    Under "boost:N", N is added to JUMP's logit at every step. Under "given_jump", JUMP is written
    for the network wherever it is due, and only the other steps count.
    """
    rows = np.random.default_rng(0).permutation(len(run.split.test))[:_SAMPLE]
    pairs = run.vocabulary.pairs([run.split.test[row] for row in rows])
    logits = run.engine(engine="torch").logits(run.weights(seed, step), pairs)  # type: ignore[attr-defined]
    truth = pairs.target[:, : logits.shape[1]]  # (commands, steps)
    padding = (truth == END).cumsum(axis=1) > 1
    jump = 1 + run.vocabulary.actions.index("I_JUMP")

    def accuracy(boost: int, excused: NDArray[np.bool_]) -> float:
        boosted = logits.copy()
        boosted[:, :, jump] += boost
        return float(((boosted.argmax(axis=2) == truth) | excused).all(axis=1).mean())

    found = {f"boost:{boost}": accuracy(boost, padding) for boost in BOOSTS}
    return found | {"given_jump": accuracy(0, padding | (truth == jump))}
