"""How much of a failure is stopping at the wrong time. This reads test labels: it is an oracle."""

import numpy as np
from numpy.typing import NDArray

from compgen_utils.errors import InputError
from compgen_utils.runs.run import Run
from compgen_utils.seq2seq.corpus import END, UNSEEN, Pairs, similar_lengths


def right_given_length(
    run: Run, seed: int | None = None, step: int | None = None
) -> NDArray[np.bool_]:
    """Which of `run.split.test` a network gets right when it is told the answer's length.

    It may not stop before that length, and is stopped there. Such an answer is right exactly when
    each true action is the likeliest after the true ones before it, so one pass decides.
    """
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
