"""Weight decay and weight averaging for any engine, applied between its steps."""

from typing import Any

import numpy as np

from compgen_utils.seq2seq.corpus import Ids, Pairs
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.settings import ADJUST_EVERY, GradientSettings
from compgen_utils.seq2seq.weights import Floats, State, Weights, learned

_LIVE = "live:"


class Regularised:
    """Every few steps, shrinks the weights as AdamW would have, and updates their average.

    Once averaging has begun, `state` gives the average as the weights, since that is what is
    tested. The weights that go on training travel beside Adam's mean, for a restart.
    """

    def __init__(self, engine: Learner, config: GradientSettings) -> None:
        self._engine, self._config = engine, config
        self._unaveraged = config.steps - round(config.averaging * config.steps)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def load(self, states: dict[int, State]) -> None:
        self._seeds, self._averages, plain = list(states), dict[int, Weights](), {}
        for seed, (weights, mean, square) in states.items():
            live = {k.removeprefix(_LIVE): x for k, x in mean.items() if k.startswith(_LIVE)}
            if live:
                self._averages[seed] = learned(weights)
            mean = {name: x for name, x in mean.items() if not name.startswith(_LIVE)}
            plain[seed] = State(weights | live, mean, square)
        self._engine.load(plain)

    def state(self, seed: int) -> State:
        weights, mean, square = self._engine.state(seed)
        average = self._averages.get(seed, {})
        live = {_LIVE + name: weights[name] for name in average}
        return State(weights | average, mean | live, square)

    def train(self, pairs: Pairs, batches: Ids, first: int) -> Floats:
        losses, step, last = [], first, first + batches.shape[1]
        while step < last:
            end = min(last, step + ADJUST_EVERY - step % ADJUST_EVERY)
            losses.append(self._engine.train(pairs, batches[:, step - first : end - first], step))
            if (step := end) % ADJUST_EVERY == 0:
                self._adjust(step)
        return np.concatenate(losses, axis=1)

    def _adjust(self, step: int) -> None:
        config, states = self._config, {seed: self._engine.state(seed) for seed in self._seeds}
        rates = [
            config.learning_rate * config.rate_factor(x) for x in range(step - ADJUST_EVERY, step)
        ]
        kept = np.float32(np.exp(-config.weight_decay * sum(rates)))
        count = np.float32(step // ADJUST_EVERY - self._unaveraged // ADJUST_EVERY)
        for seed, state in states.items():
            weights = {name: x * kept for name, x in learned(state.weights).items()}
            states[seed] = state._replace(weights=state.weights | weights)
            if count > 0:
                so_far = self._averages.get(seed, weights)
                self._averages[seed] = {
                    k: np.asarray(x + (weights[k] - x) / count) for k, x in so_far.items()
                }
        if config.weight_decay:
            self._engine.load(states)
