"""Made-up pools for the explorers' tests. No network was trained for them."""

from itertools import product

import numpy as np

from compgen_utils.analysis.pool import Pool

ACTIONS = ["I_JUMP", "I_WALK", "I_RUN", "I_LOOK", "I_TURN_LEFT", "I_TURN_RIGHT"]


def pool_of(commands, right, given, label="synthetic", model="ptr-luong", first_seed=3):
    """A pool from answers as text; `given` is (seeds, checkpoints, commands)."""
    given = np.array(given, dtype=object)
    answers = sorted({*right, *given.flat}, key=lambda answer: (len(answer.split()), answer))
    ids = np.vectorize({answer: i for i, answer in enumerate(answers)}.get, otypes=[np.int32])
    truth, predictions = ids(np.array(right, dtype=object)), ids(given)
    accuracy = (predictions == truth).mean(axis=2)
    return Pool(
        label=label,
        model=model,
        seeds=tuple(range(first_seed, first_seed + len(given))),
        steps=tuple(500 * (at + 1) for at in range(given.shape[1])),
        test_size=len(commands),
        accuracy=accuracy,
        train_accuracy=np.sqrt(accuracy),
        commands=tuple(commands),
        answers=tuple(answers),
        truth=truth,
        predictions=predictions,
    )


def phrases():
    for verb, (side, turn), (manner, laps), (count, times) in product(
        ACTIONS[:4],
        [("left", "I_TURN_LEFT"), ("right", "I_TURN_RIGHT")],
        [("", 1), ("around", 4)],
        [("", 1), ("twice", 2), ("thrice", 3)],
    ):
        words = f"{verb[2:].lower()} {manner} {side} {count}".split()
        yield " ".join(words), [turn, verb] * laps * times


def spoil(actions, rng):
    """`actions` with one of them changed, or cut short, or run on."""
    at, kind = rng.integers(len(actions)), rng.random()
    if kind < 0.3:
        return actions[:at]
    return [*actions[:at], ACTIONS[rng.integers(6)], *actions[at + (kind < 0.7) :]]


def synthetic_pool(seeds=12, checkpoints=4, commands=400, model="ptr-luong", variety=30, seed=0):
    """Seeds of varied skill, whose mistakes on a command favour a few of `variety` kinds."""
    rng = np.random.default_rng(seed)
    pairs = list(product(phrases(), repeat=2))
    chosen = [pairs[index] for index in rng.permutation(len(pairs))[:commands]]
    texts = [f"{first[0]} and {second[0]}" for first, second in chosen]
    rights = [first[1] + second[1] for first, second in chosen]
    time = np.arange(1, checkpoints + 1) / checkpoints
    skill = rng.beta(1.3, 3, (seeds, 1)) * 8 * time * np.exp(-3 * time)
    skill = skill * rng.uniform(0.8, 1.2, skill.shape)  # (seeds, checkpoints)
    given = np.empty((seeds, checkpoints, commands), object)
    for row, right in enumerate(rights):
        spoilt = (spoil(spoil(right, rng) or right, rng) for _ in range(variety))
        mistakes = np.array([" ".join(actions) for actions in spoilt], object)
        wrong = mistakes[(variety * rng.random(skill.shape) ** rng.uniform(2, 12)).astype(int)]
        is_right = rng.random(skill.shape) < skill * (1.5 - len(right) / 40)
        given[:, :, row] = np.where(is_right, " ".join(right), wrong)
    right_texts = [" ".join(right) for right in rights]
    return pool_of(texts, right_texts, given, f"synthetic: {seeds} made-up seeds of {model}", model)


def synthetic_scores():
    """Both kinds of entry that the lottery takes, with unequal numbers of seeds."""
    return {
        "ptr-luong": synthetic_pool(),
        "luong": np.random.default_rng(1).beta(2, 12, 20),
        "my model": [0.05, 0.1, 0.1, 0.4],
    }
