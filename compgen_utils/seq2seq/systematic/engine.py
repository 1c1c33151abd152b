"""Training and running `systematic`, with the symmetry that its training data shows."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from compgen_utils.seq2seq.corpus import END, Decoded, Ids, Tokens, Vocabulary, similar_lengths
from compgen_utils.seq2seq.engines import FIXED, Floats, Weights
from compgen_utils.seq2seq.estimated_classes import estimate_lexicon
from compgen_utils.seq2seq.family import classes_of
from compgen_utils.seq2seq.module_engine import ModuleEngine
from compgen_utils.seq2seq.systematic.model import Read, TwoStreams
from compgen_utils.seq2seq.systematic.settings import SystematicSettings
from compgen_utils.seq2seq.word_classes import find_lexicon


def found_in(
    train: Sequence[tuple[Tokens, Tokens]], symmetry: bool, method: str = "exact"
) -> Weights:
    """The buffers of `TwoStreams`, from the training examples."""
    vocabulary = Vocabulary.of(train)
    words, actions = vocabulary.sizes
    role_of, may_mean = np.arange(words), np.ones((words, actions), bool)
    lexicon = find_lexicon(set(train)) if method == "exact" else estimate_lexicon(train)
    claimed, meanings = set(lexicon.values()), []
    unclaimed = np.array([True, *(action not in claimed for action in vocabulary.actions)])
    for members in classes_of(train, method) if symmetry else ():
        pairs = vocabulary.pairs([((word,), (action,)) for word, action in members.items()])
        word, action = pairs.source[:, 0], pairs.target[:, 0]
        role_of[word] = word[0]
        may_mean[word], may_mean[:, action] = False, False
        meanings.append((word, action))
    for word, action in meanings:  # only now, since two classes may share an action
        may_mean[word, action] = True
    buffers = {"role_of": role_of, "may_mean": may_mean, "unclaimed": unclaimed}
    return {FIXED + name: cast(Floats, value) for name, value in buffers.items()}


class StreamsEngine(ModuleEngine):
    """`train` is needed to start a seed. Stored weights carry what was found in it."""

    def __init__(
        self,
        config: SystematicSettings,
        sizes: tuple[int, int],
        device: str,
        train: Sequence[tuple[Tokens, Tokens]] = (),
    ) -> None:
        super().__init__(config, partial(TwoStreams, config, *sizes), device)
        self._found = cache(partial(found_in, train, config.symmetry, config.word_classes))

    def initial(self, seed: int) -> Weights:
        return super().initial(seed) | self._found()

    def _loss(self, module: nn.Module, source: Tensor, target: Tensor) -> Tensor:
        if module.training:
            return cast(TwoStreams, module).training_loss(source, target)
        return super()._loss(module, source, target)

    def _greedy(self, module: nn.Module, source: Ids) -> Iterator[tuple[Tensor, ...]]:
        """At each step: the unfinished rows, their actions, log-probabilities and attention."""
        model, words = cast(TwoStreams, module), self._source(source)
        read, state = model.read(words), None
        rows, action = torch.arange(len(words)), torch.full_like(words[:, 0], END)
        for _ in range(self._config.max_actions):
            scores, attention, state = model.write(read, action[:, None], state)
            certainty, action = scores[:, 0].max(dim=-1)
            yield rows, action.cpu(), certainty.cpu(), attention[:, 0].cpu()
            if not (going := action != END).all():
                if not going.any():
                    return
                rows, action = rows[going.cpu()], action[going]
                read = Read(*(part[going] for part in read))
                state = state[0][:, going], state[1][:, going]

    def decode(self, weights: Weights, source: Ids) -> Decoded:
        out, steps = Decoded.blank(len(source), self._config.max_actions), np.zeros(len(source))
        with self.reading(weights) as module:
            for group in similar_lengths(source):
                for step, found in enumerate(self._greedy(module, source[group])):
                    going, action, certainty, attention = found
                    rows = group[going.numpy()]
                    out.actions[rows, step] = action.numpy()
                    out.log_probability[rows] += certainty.numpy()
                    out.entropy[rows] -= torch.xlogy(attention, attention).sum(dim=1).numpy()
                    steps[rows] += 1
        return out._replace(entropy=(out.entropy / steps).astype(np.float32))

    def attention(self, weights: Weights, source: Ids) -> Floats:
        """(steps, words) for one command. What a row lacks of 1 went to the end mark."""
        with self.reading(weights) as module:
            return torch.cat([found[-1] for found in self._greedy(module, source)])[:, :-1].numpy()
