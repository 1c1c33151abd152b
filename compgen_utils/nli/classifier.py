"""A trained model with its vocabulary: asking it about sentences, saving it and loading it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from compgen_utils.data.files import write_atomically
from compgen_utils.errors import InputError
from compgen_utils.nli.batches import Encoded, Vocabulary
from compgen_utils.nli.config import Config
from compgen_utils.nli.model import DAM, Head
from compgen_utils.nli.pairs import Pair, tokenise

FORMAT = 2  # format 1 has no init_sd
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
