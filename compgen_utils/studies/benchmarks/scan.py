"""`compgen bench scan` and `bench gpu`: our engines beside plain PyTorch, in one run."""

import sys
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from joblib import cpu_count
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from compgen_utils.compute.machine import hardware, one_thread, resolve, versions
from compgen_utils.data.splits import load_split
from compgen_utils.seq2seq.attention.settings import PAPER_UNITS, AttentionSettings
from compgen_utils.seq2seq.attention.torch_engine import group_size
from compgen_utils.seq2seq.backends import Backend
from compgen_utils.seq2seq.corpus import END, PAD, Ids, Pairs, Vocabulary, batches, matches
from compgen_utils.seq2seq.engines import State, Weights
from compgen_utils.seq2seq.families import configure

MODEL, SPLIT = "ptr-luong", "addprim_jump"
_STACK, _COMMANDS, _DECODING_BATCH, _BUCKETS = 8, 2048, 256, 5
Memory = tuple[Tensor, Tensor, Tensor]  # keys, values, and where the padding is


class Peer(nn.Module):
    """The Luong models as a good tutorial would write them, from `torch.nn` parts.

    The tests also use it as an independent check on `Seq2Seq`.
    """

    def __init__(self, config: AttentionSettings, weights: Weights) -> None:
        super().__init__()
        self.config, units = config, config.units
        given = {name: torch.tensor(value) for name, value in weights.items()}
        self.words = nn.Embedding.from_pretrained(given["source_embedding"], freeze=False)
        self.actions = nn.Embedding.from_pretrained(given["target_embedding"], freeze=False)
        self.dropout = nn.Dropout(config.dropout)
        self.gain = nn.Parameter(given["score.gain"])
        self.key, self.combine, self.output = (
            nn.Parameter(given[name]) for name in ("key", "combine", "output")
        )
        with torch.random.fork_rng(devices=[]):
            self.encoder = nn.LSTM(units, units, batch_first=True, bidirectional=True)
            widths = [2 * units] + [units] * (config.layers - 1)
            self.cells = nn.ModuleList(nn.LSTMCell(width, units) for width in widths)
        twins: list[tuple[str, nn.Module, str]] = [
            ("encoder.0", self.encoder, "_l0"),
            ("encoder.1", self.encoder, "_l0_reverse"),
            *((f"decoder.{layer}", cell, "") for layer, cell in enumerate(self.cells)),
        ]
        for name, module, suffix in twins:
            weight, bias = given[f"{name}.weight"].T, given[f"{name}.bias"]
            parts = {"weight_ih": weight[:, :-units], "weight_hh": weight[:, -units:]}
            parts |= {"bias_ih": bias, "bias_hh": torch.zeros_like(bias)}
            module.load_state_dict({key + suffix: x for key, x in parts.items()}, strict=False)

    def encode(self, source: Tensor) -> tuple[Memory, list[Tensor]]:
        embedded, lengths = self.words(source), (source != PAD).sum(dim=1)
        packed = pack_padded_sequence(self.dropout(embedded), lengths, True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.encoder(packed)[0], True, total_length=source.shape[1])
        memory = (states @ self.key, embedded if self.config.pointer else states, source == PAD)
        state = [
            embedded.new_zeros(len(source), self.config.units)
            for _ in range(1 + 2 * len(self.cells))
        ]
        return memory, state

    def step(self, embedded: Tensor, state: list[Tensor], memory: Memory) -> list[Tensor]:
        """`state` is the attention vector, then each layer's hidden state and memory."""
        (keys, values, padding), x, new = memory, torch.cat([embedded, state[0]], dim=1), []
        for layer, cell in enumerate(self.cells):
            x, kept = cell(self.dropout(x), (state[2 * layer + 1], state[2 * layer + 2]))
            new += [x, kept]
        scores = self.gain * torch.bmm(keys, x[:, :, None])[:, :, 0]
        weights = scores.masked_fill(padding, -torch.inf).softmax(dim=1)
        context = torch.bmm(weights[:, None, :], values)[:, 0]
        return [torch.cat([x, context], dim=1) @ self.combine, *new]

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        (memory, state), outputs = self.encode(source), []
        # END rolls to the front. With time first, a step's strides do not depend on the length,
        # so torch.compile needs no graph for each.
        for embedded in self.actions(target.roll(1, dims=1).T.contiguous()):
            state = self.step(embedded, state, memory)
            outputs.append(state[0])
        logits = torch.stack(outputs, dim=1) @ self.output
        labels = target.masked_fill((target == END).cumsum(dim=1) > 1, -100)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
        return loss / len(source)

    @torch.no_grad()
    def decode(self, source: Tensor) -> Tensor:
        memory, state = self.encode(source)
        answers: list[Tensor] = []
        action = torch.full_like(source[:, 0], END)
        done = torch.zeros(len(source), dtype=torch.bool)
        while not done.all() and len(answers) < self.config.max_actions:
            state = self.step(self.actions(action), state, memory)
            action = (state[0] @ self.output).argmax(dim=1).masked_fill(done, END)
            answers.append(action)
            done = action == END
        return torch.stack(answers, dim=1)


class _Work(NamedTuple):
    """What every contender is given: the same weights, batches and commands."""

    config: AttentionSettings
    sizes: tuple[int, int]
    weights: Weights  # trained, so that answers have their real lengths
    train: Pairs
    rows: Ids  # (steps, batch)
    commands: Ids


class _Contender(NamedTuple):
    name: str
    peer: bool
    seeds: int
    train: Callable[[], object]
    decode: Callable[[], Ids]


def _ours(
    work: _Work, engine: str, seeds: int, device: str = "cpu", threads: int = 1
) -> _Contender:
    started = Backend(engine, device, threads).start(work.config, work.sizes)
    started.load({seed: State.fresh(work.weights) for seed in range(seeds)})
    # Each stacked seed meets the batches in another order, as in a sweep.
    rows = np.stack([np.roll(work.rows, seed, axis=0) for seed in range(seeds)])
    return _Contender(
        f"{engine} engine" if seeds == 1 else f"{engine} engine, {seeds} seeds stacked",
        False,
        seeds,
        lambda: started.train(work.train, rows, 0),
        lambda: started.decode(work.weights, work.commands).actions,
    )


def _peer(work: _Work, compiled: bool) -> _Contender:
    learner, reader = Peer(work.config, work.weights), Peer(work.config, work.weights).eval()
    if compiled:  # the decoder's step: compiling the loop around it would recompile at each length
        for model in (learner, reader):
            model.step = torch.compile(model.step, dynamic=False)  # type: ignore[method-assign]
    optimiser = torch.optim.Adam(learner.parameters(), 1e-4, fused=True)
    ready = []
    for source, target in map(work.train.take, work.rows):
        words = source.shape[1] if compiled else (source != PAD).sum(axis=1).max()
        actions = (target != END).sum(axis=1).max() + 1
        ready.append(
            (torch.tensor(source[:, :words]).long(), torch.tensor(target[:, :actions]).long())
        )
    order = np.argsort((work.commands != PAD).sum(axis=1), kind="stable")

    def train() -> None:
        for source, target in ready:
            optimiser.zero_grad()
            learner(source, target).backward()
            torch.nn.utils.clip_grad_norm_(learner.parameters(), work.config.clip)
            optimiser.step()

    def decode() -> Ids:
        answers = np.zeros((len(order), work.config.max_actions), np.int32)
        for rows in order.reshape(-1, _DECODING_BATCH):
            actions = reader.decode(torch.tensor(work.commands[rows]).long()).numpy()
            answers[rows, : actions.shape[1]] = actions
        return answers

    return _Contender(
        f"PyTorch, {'torch.compile' if compiled else 'eager'}", True, 1, train, decode
    )


def _seconds(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def product_rate(size: int = 768) -> float:
    """The faster of numpy's and torch's float32 matrix products, in operations a second."""
    array = np.random.default_rng(0).random((size, size), np.float32)
    tensor = torch.from_numpy(array)
    times = [_seconds(task) for task in (lambda: array @ array, lambda: tensor @ tensor) * 25]
    return float(2 * size**3 / min(times))


def operations(weights: Weights, batch: Pairs) -> int:
    """The arithmetic of a training step: 2 for each use of a weight forwards, and 4 backwards."""
    words = np.count_nonzero(batch.source != PAD)
    steps = np.count_nonzero(batch.target != END) + batch.target[..., 0].size
    matrices = {
        name: w.size for name, w in weights.items() if w.ndim == 2 and "embedding" not in name
    }
    uses = {name: words if name.startswith(("encoder", "key")) else steps for name in matrices}
    return int(6 * sum(size * uses[name] for name, size in matrices.items()))


def _prepare(preset: str, steps: int, trained: bool = True, **changes: Any) -> _Work:
    config = cast(AttentionSettings, configure(MODEL, preset, **changes))
    config = replace(config, buckets=_BUCKETS, partial_batches=False)
    split = load_split(SPLIT)
    vocabulary, rng = Vocabulary.of(split.train), np.random.default_rng(0)
    train = vocabulary.pairs(sorted(split.train))
    stream = batches(train, config.batch, config.buckets, rng)
    engine = Backend("fused", "cpu").start(config, vocabulary.sizes)
    engine.load({0: State.fresh(engine.initial(0))})
    if trained:
        engine.train(train, np.array([list(islice(stream, config.steps))]), 0)
    commands = train.source[rng.permutation(len(train.source))[:_COMMANDS]]
    rows = np.array(list(islice(stream, steps)))
    return _Work(config, vocabulary.sizes, engine.state(0).weights, train, rows, commands)


def _measure(preset: str, steps: int, rounds: int, compiled: bool) -> list[dict[str, Any]]:
    work = _prepare(preset, steps)
    contenders = [_ours(work, "fused", 1), _peer(work, False), _ours(work, "torch", 1)]
    contenders.append(_ours(work, "torch", _STACK))
    if compiled:
        try:
            torch.compiler.reset()
            contender = _peer(work, True)
            contender.train()
            contenders.insert(2, contender)
        except Exception as error:  # it needs a C++ compiler, and fails in many ways without
            print(f"torch.compile is left out: {str(error).splitlines()[0]}", file=sys.stderr)
    answers = [contender.decode() for contender in contenders]
    # Taking turns gives each the same share of a noisy machine; the best round counts.
    times = [[(_seconds(x.train), _seconds(x.decode)) for x in contenders] for _ in range(rounds)]
    work_done = operations(work.weights, work.train.take(work.rows))
    return [
        {
            "preset": preset,
            "name": contender.name,
            "peer": contender.peer,
            "seed_steps_per_second": contender.seeds * steps / training,
            "commands_per_second": len(work.commands) / decoding,
            "gflops": contender.seeds * work_done / training / 1e9,
            "same_answers": float(matches(given, answers[1]).mean()),
        }
        for contender, given, (training, decoding) in zip(
            contenders, answers, np.min(times, axis=0).tolist(), strict=True
        )
    ]


def _measure_wide(units: int, rounds: int, threads: int) -> dict[str, Any]:
    """Training alone, from the initial weights: to train them first would take hours."""
    steps = max(2, 3000 // units)
    work = _prepare("paper" if units == PAPER_UNITS else "book", steps, False, units=units)
    contenders = [_ours(work, "fused", 1, threads=threads), _peer(work, False)]
    torch.set_num_threads(threads)
    with threadpool_limits(threads):
        ours, peer = np.min(
            [[_seconds(x.train) for x in contenders] for _ in range(rounds)], axis=0
        )
    torch.set_num_threads(1)
    return {
        "units": units,
        "threads": threads,
        "seed_steps_per_second": steps / ours,
        "peer_steps_per_second": steps / peer,
        "speedup": peer / ours,
        "gflops": operations(work.weights, work.train.take(work.rows)) / ours / 1e9,
    }


def on_device(
    device: str = "cuda",
    presets: Sequence[str] = ("quick", "book", "paper"),
    seeds: Sequence[int] = (1, 10, 100),
) -> dict[str, Any]:
    """Seed-steps a second of the `torch` engine on `device`, beside the fused one on a core."""
    device, rows = resolve(device), []
    for preset in presets:
        steps = 3 if preset in ("smoke", "paper") else 20
        work = _prepare(preset, steps, trained=False)
        fit = (
            max(seeds)
            if device == "cpu"
            else group_size(work.config, work.sizes, work.train, device)
        )
        for engine, asked in [("fused", 1), *(("torch", count) for count in seeds)]:
            contender = _ours(work, engine, min(asked, fit), device if engine == "torch" else "cpu")
            seconds = min(_seconds(contender.train) for _ in range(2))  # the first warms it up
            rate = contender.seeds * steps / seconds
            row = {"preset": preset, "engine": engine, "seeds": asked, "stacked": contender.seeds}
            rows.append(row | {"seed_steps_per_second": rate})
            del contender  # its weights fill the device
    return {
        "rows": rows,
        "device": hardware(device),
        "hardware": hardware(),
        "versions": versions(),
    }


def benchmark(
    presets: Sequence[str] = ("quick", "book"),
    steps: int = 50,
    rounds: int = 3,
    compiled: bool = True,
    widths: Sequence[int] = (),
) -> dict[str, Any]:
    """`speedup` is the fused engine's training rate over the fastest peer's, at the last preset.

    Each of `widths` is measured on one thread, and the paper's on every core too.
    """
    rows, speedups = [], {}
    with one_thread(), threadpool_limits(1), torch.random.fork_rng([]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch.compile's remarks on its own workings
        rates = [product_rate()]
        for preset in presets:
            print(f"measuring {MODEL} at {preset}", file=sys.stderr)
            found = _measure(preset, steps, rounds, compiled)
            speedups[preset] = {
                task: found[0][key] / max(row[key] for row in found if row["peer"])
                for task, key in (
                    ("training", "seed_steps_per_second"),
                    ("decoding", "commands_per_second"),
                )
            }
            rows += found
            rates.append(product_rate())  # again, in case the machine was busy before
        wide = [_measure_wide(units, rounds, 1) for units in widths]
        if PAPER_UNITS in widths and cpu_count() > 1:
            wide.append(_measure_wide(PAPER_UNITS, rounds, cpu_count()))
    rate = max(rates) / 1e9
    return {
        "speedup": speedups[presets[-1]]["training"],
        "speedups": speedups,
        "rows": [row | {"share_of_product_rate": row["gflops"] / rate} for row in rows],
        "widths": [x | {"share_of_product_rate": x["gflops"] / rate / x["threads"]} for x in wide],
        "product_gflops": rate,
        "threads": 1,
        "hardware": hardware(),
        "versions": versions(),
    }
