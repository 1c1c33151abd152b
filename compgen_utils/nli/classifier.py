"""Training a classifier, asking it about sentences, saving it and loading it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from torch import Tensor

from compgen_utils.compute.machine import one_thread, resolve, seeded
from compgen_utils.data.files import write_atomically
from compgen_utils.errors import InputError, check_count
from compgen_utils.nli.config import Config
from compgen_utils.nli.model import DAM, Head
from compgen_utils.nli.pairs import Corpus, Pair, label_numbers, tokenise
from compgen_utils.nli.vocabulary import Encoded, Vocabulary, initial_embeddings

FORMAT = 2  # format 1 lacks init_sd, whose default suits it
_WARM_UP = 0.05  # the share of the steps over which Adam's rate rises
Probabilities = NDArray[np.float32]


class Alignment(NamedTuple):
    premise: list[str]
    hypothesis: list[str]
    weights: NDArray[np.float32]  # (hypothesis, premise); a row sums to 1


@torch.no_grad()
def probabilities(model: DAM, pairs: Encoded) -> Probabilities:
    model.eval()
    device, found = str(model.embed.weight.device), np.empty((len(pairs.lengths), 3), np.float32)
    for rows in pairs.buckets(128):
        log_p = model(*pairs.batch(rows, device))
        if log_p.shape != (len(rows), 3):
            raise InputError(f"the head gave shape {tuple(log_p.shape)}; expected (batch, 3)")
        found[rows] = log_p.exp().cpu().numpy()
    return found


@dataclass(frozen=True, eq=False)
class Classifier:
    """A trained `model`, with its `vocabulary`, `config`, and `dev_accuracy` after each epoch.

    >>> classifier.save("dam.safetensors")
    >>> cg.nli.Classifier.load("dam.safetensors")[0].config == classifier.config
    True
    """

    model: DAM = field(repr=False)
    vocabulary: Vocabulary = field(repr=False)
    config: Config
    dev_accuracy: tuple[float, ...]  # after each epoch; the weights are those of the best

    def predict(self, pairs: Sequence[Pair]) -> Probabilities:
        """(pairs, 3): the probabilities of contradiction, entailment and neutral."""
        return probabilities(self.model, Encoded(pairs, self.vocabulary))

    @torch.no_grad()
    def align(self, premise: str, hypothesis: str) -> Alignment:
        """Where each word of the hypothesis attends in the premise."""
        encoded = Encoded([Pair(premise, hypothesis)], self.vocabulary)
        batch = encoded.batch(np.arange(1), str(self.model.embed.weight.device))
        weights = self.model.eval().attend(*self.model.read(*batch))[1][0].cpu().numpy()
        read = ["NULL", *tokenise(premise)][: weights.shape[1]]
        return Alignment(read, ["NULL", *tokenise(hypothesis)], weights)

    def save(self, path: str | Path, notes: Mapping[str, Any] | None = None) -> None:
        """Write one safetensors file. `notes` is any JSON to keep with it."""
        about = {
            "format": FORMAT,
            "config": asdict(self.config),
            "words": list(self.vocabulary.numbers),
            "dev_accuracy": self.dev_accuracy,
            "notes": notes or {},
        }
        weights = {name: value.cpu() for name, value in self.model.state_dict().items()}
        write_atomically(path, safetensors.torch.save(weights, {"compgen": json.dumps(about)}))

    @classmethod
    def load(cls, path: str | Path, head: Head | None = None) -> tuple["Classifier", Any]:
        """What `save` wrote, on the CPU, and its notes. A head of your own must be given again."""
        try:
            with safe_open(path, "pt") as file:
                about = json.loads(file.metadata()["compgen"])
            if about["format"] > FORMAT:
                raise InputError(f"it has format {about['format']}; upgrade compgen")
            config, weights = Config(**about["config"]), safetensors.torch.load_file(path)
            with torch.random.fork_rng([]):
                # A copy, or the model would keep the file mapped: Windows could not replace it.
                model = DAM(config, weights["embed.weight"].clone(), head)
            model.load_state_dict(weights)
        except (OSError, SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise InputError(f"{path}: cannot load the model ({error})") from error
        vocabulary = Vocabulary(about["words"], config.unknown_vectors)
        return cls(model.eval(), vocabulary, config, tuple(about["dev_accuracy"])), about["notes"]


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
        model = DAM(config, initial_embeddings(corpus, vocabulary, config), head).to(device)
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
