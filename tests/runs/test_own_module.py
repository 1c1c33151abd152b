"""A reader's whole module in a sweep."""

import numpy as np
import pytest
import torch
from torch import nn

from compgen_utils.data.examples import Example, Split
from compgen_utils.errors import InputError, InputWarning
from compgen_utils.runs import trainer
from compgen_utils.runs.run import Run
from compgen_utils.runs.summary import summarise
from compgen_utils.runs.sweeps import sweep
from compgen_utils.seq2seq.corpus import Vocabulary

OPTIONS = {"preset": "smoke", "device": "cpu", "jobs": 1}


class Tiny(nn.Module):
    width = 24

    def __init__(self, words, actions):
        super().__init__()
        self.word, self.action = nn.Embedding(words, self.width), nn.Embedding(actions, self.width)
        self.rnn = nn.GRU(self.width, self.width, batch_first=True)
        self.out = nn.Linear(self.width, actions)

    def forward(self, source, previous):
        command = (self.word(source) * (source != 0)[:, :, None]).sum(dim=1)
        return self.out(self.rnn(self.action(previous) + command[:, None])[0])


class Stateful(Tiny):
    def __init__(self, words, actions):
        super().__init__(words, actions)
        self.dropout, self.unused = nn.Dropout(0.3), nn.Linear(1, 1)
        self.register_buffer("calls", torch.tensor(0))
        self.register_buffer("mask", torch.tensor([-torch.inf]))
        self.register_buffer("shift", torch.randn(actions), persistent=False)

    def forward(self, source, previous):
        self.calls = self.calls + self.training
        return self.dropout(super().forward(source, previous)) + self.shift


@pytest.fixture(scope="module")
def run(small):
    return sweep(small, Tiny, "0-1", **OPTIONS, steps=150, learning_rate=0.03, batch=16)


def test_its_answers_and_fit_are_those_of_a_plain_greedy_loop(run, small):
    vocabulary = Vocabulary.of(small.train)
    model = Tiny(*vocabulary.sizes)
    model.load_state_dict({name: torch.tensor(x) for name, x in run.weights(1).items()})

    @torch.no_grad()
    def greedy(command):
        source, said = torch.tensor(vocabulary.source([command])), [0]
        while len(said) <= run.config.max_actions:
            said.append(int(model(source, torch.tensor([said]))[0, -1].argmax()))
            if said[-1] == 0:
                break
        return vocabulary.answer(said)

    assert all(greedy(command) == actions for command, actions in run.predictions(1))
    fit = np.mean([greedy(command) == actions for command, actions in set(small.train)])
    assert 0.2 < fit == run.train_accuracy[1, -1] < 1
    assert run.translate("walk twice", 1).actions == greedy(("walk", "twice"))


def test_a_step_is_torch_s_own_adam_on_the_summed_cross_entropy():
    example = Example(("a", "b"), ("X", "Y", "X"))
    settings = {"steps": 4, "checkpoints": 4, "anneal": 0, "final_rate": 1, "clip": 1e9}
    run = sweep(Split("one", (example,), (example,)), Tiny, **OPTIONS, **settings)
    backend = trainer.Backend("torch", "cpu")
    start = backend.start(run.config, (4, 3), trainer.Variant(module=Tiny)).initial(0)
    model = Tiny(4, 3)
    model.load_state_dict({name: torch.tensor(x) for name, x in start.items()})
    adam = torch.optim.Adam(model.parameters(), run.config.learning_rate)
    for recorded in run.losses[0]:
        logits = model(torch.tensor([[2, 3]]), torch.tensor([[0, 1, 2, 1]]))[0]
        loss = nn.functional.cross_entropy(logits, torch.tensor([1, 2, 1, 0]), reduction="sum")
        assert loss.item() == pytest.approx(recorded, rel=1e-4)
        adam.zero_grad()
        loss.backward()
        adam.step()


def test_a_stored_run_reports_without_the_class_and_runs_with_it(run):
    bare = Run(run.folder)
    assert summarise(bare) == summarise(run)
    assert "your Tiny, 150 steps" in bare.label
    with pytest.raises(InputError, match=r"Run\(folder, module=\.\.\.\)"):
        bare.translate("walk")
    with pytest.raises(InputError, match="differ"):
        Run(run.folder, module=Stateful).translate("walk")
    assert Run(run.folder, module=Tiny).translate("run").actions == run.translate("run").actions


def test_it_resumes_exactly_with_its_buffers_and_leaves_torch_s_state(
    small, tmp_path, monkeypatch, assert_same
):
    before = torch.get_rng_state()
    whole = sweep(small, Stateful, [3], **OPTIONS)
    assert torch.equal(torch.get_rng_state(), before)
    assert (whole.weights()["fixed:calls"], whole.diverged) == (10, {})
    save = trainer.Trainer._save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "SAVE_EVERY", 0)
        patch.setattr(trainer.Trainer, "_save", save_and_stop)
        sweep(small, Stateful, [3], out=tmp_path, **OPTIONS)
    assert_same(sweep(small, Stateful, [3], out=tmp_path, **OPTIONS), whole)
    monkeypatch.setattr(Tiny, "width", 8)
    with pytest.raises(InputError, match="module is 'Stateful"):
        sweep(small, Stateful, [3], out=tmp_path, **OPTIONS)


def changed(forward):
    return type(
        "Mine", (Tiny,), {"forward": lambda self, *given: forward(Tiny.forward(self, *given))}
    )


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Tiny(3, 3), "not an instance"),
        (dict, "subclass of torch.nn.Module"),
        ("custom", "unknown model"),
        (nn.ReLU, r"ReLU\(words, actions\) failed"),
        (changed(lambda x: x[:, -1]), r"here \(2, 3, 7\), not \(2, 7\)"),
        (changed(lambda x: (x, x)), "not tuple"),
        (changed(lambda x: x.detach()), "no parameter"),
        (changed(lambda x: x.flip(1)), "depend on later steps"),
        (changed(lambda x: x + torch.zeros(20, 1)[: x.shape[1]]), r"and \(2, 58\) failed"),
    ],
)
def test_a_broken_module_is_refused_before_anything_is_written(model, message, small, tmp_path):
    with pytest.raises(InputError, match=message):
        sweep(small, model, out=tmp_path, **OPTIONS)
    assert not list(tmp_path.iterdir())


def test_the_decoding_limit_leaves_room_and_an_old_run_keeps_its_own(tmp_path):
    short, long = (Example(("a",) * n, ("X",) * 10 * n) for n in (6, 14))
    split = Split("own", (short,), (long,))
    with pytest.warns(InputWarning, match="1 of 1 test answers are longer than .* limit of 130"):
        assert sweep(split, "luong", **OPTIONS).config.max_actions == 130
    sweep(split, "luong", out=tmp_path, max_actions=60, **OPTIONS)
    assert sweep(split, "luong", "0-1", out=tmp_path, **OPTIONS).config.max_actions == 60
    assert sweep("addprim_jump", "lstm", steps=1, **OPTIONS).config.max_actions == 50
