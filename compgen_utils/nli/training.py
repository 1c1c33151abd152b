"""Training one seed: a function of the configuration, the corpus and the seed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from compgen_utils.compute.machine import one_thread, resolve, seeded
from compgen_utils.errors import InputError, check_count
from compgen_utils.nli.batches import Encoded, Vocabulary
from compgen_utils.nli.classifier import Classifier, probabilities
from compgen_utils.nli.config import Config
from compgen_utils.nli.embeddings import first_vectors
from compgen_utils.nli.model import DAM, Head
from compgen_utils.nli.pairs import Corpus, label_numbers

__all__ = ["loss", "resolve", "train"]

_WARM_UP = 0.05  # of the steps


def train(
    corpus: Corpus,
    config: Config,
    seed: int = 0,
    head: Head | None = None,
    device: str = "auto",
) -> Classifier:
    """Train one `seed` of `config` on `corpus`, and keep its best epoch on dev.

    The test set is never scored. `head` replaces the model's own, and `device` is as in `sweep`.

    >>> model = cg.nli.train(cg.nli.corpus_in_reach("smoke"), cg.nli.configure("smoke", "s-dam"))
    """
    seed = check_count("the seed", seed, 0, 2**32 - 1)
    device, vocabulary = resolve(device), Vocabulary.of(corpus, config)
    pairs, dev = (Encoded(part, vocabulary, corpus.words) for part in (corpus.train, corpus.dev))
    labels, dev_labels = torch.from_numpy(label_numbers(corpus.train)), label_numbers(corpus.dev)
    order, history = np.random.default_rng(seed), list[float]()
    with seeded(seed, device), one_thread(), _without_denormals():
        model = DAM(config, first_vectors(corpus, vocabulary, config), head).to(device)
        optimiser, schedule = _optimiser(model, config, len(pairs.buckets(config.batch)))
        for epoch in range(1, config.epochs + 1):
            model.train()
            for rows in pairs.buckets(config.batch, order):
                vectors = model.encode(*pairs.batch(rows, device))
                optimiser.zero_grad()
                loss(model, *vectors, labels[rows].to(device), config.model).backward()
                optimiser.step()
                schedule.step()
            on_dev = probabilities(model, dev)
            if not np.isfinite(on_dev).all():
                raise InputError(
                    f"{config.model}, seed {seed}, diverged in epoch {epoch}; lower learning_rate"
                )
            history.append(float((on_dev.argmax(1) == dev_labels).mean()))
            if history[-1] > max(history[:-1], default=-1):
                best = {name: value.clone() for name, value in model.state_dict().items()}
    model.load_state_dict(best)
    return Classifier(model, vocabulary, config, tuple(history))


def loss(model: DAM, v_p: Tensor, v_h: Tensor, labels: Tensor, name: str) -> Tensor:
    """The mean cross-entropy of a batch, and of the reversed pairs that model `name` adds to it.

    Reversing a pair only swaps v_p and v_h, so the added pairs cost one more call of the head.
    """
    log_p = model.head(v_p, v_h).gather(1, labels[:, None])[:, 0]
    if name in ("dam-reversed", "dam-both-ways"):
        back, contradiction = model.head(v_h, v_p), labels == 0
        added = [back[contradiction, 0]]
        if name == "dam-both-ways":
            added.append(back[~contradiction, 1:].logsumexp(1))  # entailment or neutral
        log_p = torch.cat([log_p, *added])
    mean: Tensor = -log_p.mean()
    return mean


def _optimiser(
    model: DAM, config: Config, steps_an_epoch: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    rate, steps = config.learning_rate, config.epochs * steps_an_epoch
    rest = [*model.project.parameters(), *model.G.parameters(), *model.head.parameters()]
    groups: list[dict[str, Any]] = [
        {"params": rest},
        {"params": list(model.F.parameters()), "lr": rate * config.attend_rate},
        {"params": [model.embed.weight], "lr": rate * config.embedding_rate},
    ]
    optimiser: torch.optim.Optimizer
    if config.optimiser == "adagrad":
        optimiser = torch.optim.Adagrad(groups, rate, initial_accumulator_value=0.1)
        return optimiser, torch.optim.lr_scheduler.LambdaLR(optimiser, lambda _: 1)
    optimiser = torch.optim.Adam(groups, rate, fused=True)
    return optimiser, torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Adam's averages for rare words decay into the range where arithmetic is slow."""
    flushing = bool(torch.tensor(1e-40) * 1 == 0)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(flushing)
