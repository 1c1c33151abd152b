"""A reader's programs, written against the first release and left as they were."""

import json
from pathlib import Path

import numpy as np
import torch
from compgen_utils.seeds import Run, summarise, sweep
from compgen_utils.seeds.selection import CRITERIA, NotApplicableError, measure
from torch import nn

from compgen_utils.nli.classifier import Classifier
from compgen_utils.nli.synthetic import synthetic_corpus
from compgen_utils.scan import Split, all_examples
from compgen_utils.word2vec import synthetic, training

STORED = Path(__file__).parent / "stored"
SETTINGS = """model units layers encoder pass_hidden_state attending_layer scaled normed
teacher_forcing dropout batch buckets steps checkpoints learning_rate embedding_rate warmup anneal
final_rate init_scale clip max_actions init_seed order_seed dropout_seed weight_decay averaging
augment noise role_cost symmetry fertility"""


class Bag(nn.Module):
    def __init__(self, words, actions):
        super().__init__()
        self.word, self.action = nn.Embedding(words, 4), nn.Embedding(actions, 4)
        self.out = nn.Linear(4, actions)

    def forward(self, source, previous):
        return self.out(torch.tanh(self.word(source).sum(1, keepdim=True) + self.action(previous)))


def dot(query, keys):
    return (keys * query[:, None]).sum(-1)


RUNS = {
    "lstm": ("lstm", {"units": 4}),
    "bahdanau": ("bahdanau", {"units": 4, "normed": True, "weight_decay": 0.1}),
    "ptr-luong": ("ptr-luong", {"units": 4, "augment": True, "averaging": 0.5}),
    "own-score": ("luong", {"units": 4, "score": dot}),
    "paper": ("luong", {"units": 4, "preset": "paper", "batch": 8, "checkpoints": 2}),
    "systematic": ("systematic", {"units": 4}),
    "recursive": ("recursive", {}),
    "own-module": (Bag, {}),
}
CODE = {"own-score": {"score": dot}, "own-module": {"module": Bag}}
ASKS_FOR_GRADIENTS = ("weight_norm", "sharpness")  # which a grammar answered with a constant


def split():
    short = [example for example in all_examples() if len(example.command) <= 2]
    test = tuple(e for e in short if e.command[0] == "jump" and len(e.command) > 1)
    return Split("short", tuple(e for e in short if e not in test), test)


def train(name, folder, seeds=(0,), **changes):
    model, settings = RUNS[name]
    settings = {"preset": "smoke", "steps": 20} | settings | changes
    return sweep(split(), model, seeds, out=folder, device="cpu", progress=False, **settings)


def describe(name, folder):
    run, criteria = Run(folder, **CODE.get(name, {})), {}
    for criterion in CRITERIA:
        try:
            if name != "recursive" or criterion not in ASKS_FOR_GRADIENTS:
                criteria[criterion] = measure(run, criterion, validation=split().test[:2]).tolist()
        except NotApplicableError:
            criteria[criterion] = None
    found = {
        "config": {setting: getattr(run.config, setting) for setting in SETTINGS.split()},
        "summary": summarise(run),
        "data": run.split.checksum,
        "losses": run.losses.tolist(),
        "predictions": [list(map(str, run.predictions(0, step))) for step in run.steps],
        "weights": {k: [x.shape, float(np.abs(x).sum())] for k, x in run.weights().items()},
        "translation": run.translate("walk left").actions,
        "criteria": criteria,
    }
    return json.loads(json.dumps(found))


def describe_classifier(path):
    classifier, notes = Classifier.load(path)
    answers = classifier.predict(synthetic_corpus(40).test).tolist()
    return {"notes": notes, "dev_accuracy": list(classifier.dev_accuracy), "answers": answers}


def cbow(path):
    corpus = synthetic.synthetic_corpus(5000)
    options = {"dimensions": 4, "passes": 2, "threads": 1, "progress": False, "sample": 0}
    model = training.train(corpus, "broken-stick", checkpoint=path, **options)
    return {name: weights[:5].tolist() for name, weights in model.weights.items()}


def describe_results(folder):
    from compgen_utils.recorded import cbow_studies, even_odd, studies
    from compgen_utils.recorded.cbow_results import CbowResults
    from compgen_utils.recorded.nli_results import NliResults
    from compgen_utils.recorded.reading import Recorded

    return {
        "scan": Recorded(folder).of(studies.diagnosed("systematic")).tolist(),
        "curves": {
            "/".join(key): row.tolist()
            for key, row in even_odd.read("local-global", folder).rows.items()
        },
        "nli": NliResults(folder).scores("dam").tolist(),
        "cbow": CbowResults(folder).scores(cbow_studies.table("linear", 200)).tolist(),
    }
