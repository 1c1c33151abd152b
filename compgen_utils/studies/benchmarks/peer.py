"""The Luong models as a good tutorial would write them, from `torch.nn` parts.

It is the benchmark's peer, and the tests' independent twin of `model.Seq2Seq`.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from compgen_utils.seq2seq.attention.settings import AttentionSettings
from compgen_utils.seq2seq.corpus import END, PAD
from compgen_utils.seq2seq.engines import Weights

Memory = tuple[Tensor, Tensor, Tensor]  # keys, values, and where the padding is


class Peer(nn.Module):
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
        action, done = (
            torch.full_like(source[:, 0], END),
            torch.zeros(len(source), dtype=torch.bool),
        )
        while not done.all() and len(answers) < self.config.max_actions:
            state = self.step(self.actions(action), state, memory)
            action = (state[0] @ self.output).argmax(dim=1).masked_fill(done, END)
            answers.append(action)
            done = action == END
        return torch.stack(answers, dim=1)
