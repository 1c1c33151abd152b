"""The networks that a page holds, taken out of it again and run by PyTorch."""

import base64
import json
import re
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from compgen_utils.display.explorers.shipping import restored
from compgen_utils.nli.classifier import Classifier
from compgen_utils.nli.config import Config
from compgen_utils.nli.model import DAM
from compgen_utils.nli.vocabulary import Vocabulary as Words
from compgen_utils.seq2seq.backends import choose
from compgen_utils.seq2seq.corpus import Decoded, Tokens, Vocabulary
from compgen_utils.seq2seq.families import restore

# Each chapter's explorer that runs networks.
RUNNING = {
    "02_attention": "decoder",
    "03_pointers": "decoder",
    "04_seed_variance": "paths",
    "08_dam_symmetry": "pairs",
    "11_every_seed": "verbs",
}


def unpack(page: str, explorer: str) -> Any:
    """The data of the first explorer of this name in the page. It undoes `packing.pack`."""
    packed = re.findall(r'start\(host, "([^"]+)"', page.split(f'data-explorer="{explorer}"')[1])[0]
    header, _, planes = zlib.decompress(base64.b64decode(packed)).partition(b"\n")

    def array(value: dict[str, Any]) -> Any:
        if "$array" not in value:
            return value
        start, length, width = value["$array"]
        parts = np.frombuffer(planes, np.uint8, length * width, start).reshape(width, length)
        return 256 ** np.arange(width) @ parts

    return json.loads(header, object_hook=array)["data"]


def decoder(data: Any, index: int) -> Callable[[Sequence[Tokens]], Decoded]:
    """A function from commands to the greedy answers of one of the data's networks."""
    network, vocabulary = data["networks"][index], Vocabulary(**data["vocabulary"])
    config, weights = restore(network["config"]), restored(network["weights"])
    engine = choose("torch", "cpu", model=config.model).start(config, vocabulary.sizes)
    return lambda commands: engine.decode(weights, vocabulary.source(commands))


def classifier(model: Any) -> Classifier:
    weights = {name: torch.from_numpy(x) for name, x in restored(model["weights"]).items()}
    config = Config(**model["config"])
    network = DAM(config, weights["embed.weight"])
    network.load_state_dict(weights)
    return Classifier(network, Words(model["words"], config.unknown_vectors), config, ())
