"""Attention's scores and values, and the encoder-decoder behind all five models, in torch."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from compgen_utils.seq2seq.attention.settings import AttentionSettings, cell_inputs
from compgen_utils.seq2seq.corpus import END, PAD

# A query (batch, units) and keys (batch, source, units) give scores (batch, source).
Score = Callable[[Tensor, Tensor], Tensor]
# Embeddings (batch, source, units) and encoder states (batch, source, width) give the values.
Values = Callable[[Tensor, Tensor], Tensor]
CellState = tuple[Tensor, Tensor]  # hidden state and memory, each (batch, units)
Masks = dict[str, Tensor]  # cell name -> (batch, position, width) factors for its input


class Luong(nn.Module):
    """The dot product of the query and each key, times a learned number if `scaled`."""

    def __init__(self, scaled: bool = True) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(1)) if scaled else 1.0

    def forward(self, query: Tensor, keys: Tensor) -> Tensor:
        return self.gain * (keys * query[:, None, :]).sum(dim=-1)


class Bahdanau(nn.Module):
    """A network with one hidden layer. If `normed`, its v is a length times a direction."""

    def __init__(self, units: int, normed: bool = False) -> None:
        super().__init__()
        self.normed = normed
        self.query = nn.Parameter(torch.zeros(units, units))
        self.vector = nn.Parameter(torch.zeros(units))
        if normed:
            self.gain = nn.Parameter(torch.ones(1))
            self.shift = nn.Parameter(torch.zeros(units))

    def forward(self, query: Tensor, keys: Tensor) -> Tensor:
        query, vector = query @ self.query, self.vector
        if self.normed:
            query, vector = query + self.shift, self.gain * vector / vector.norm()
        return torch.tanh(keys + query[:, None, :]) @ vector


def read_states(embedded: Tensor, states: Tensor) -> Tensor:
    """Ordinary attention reads each word in its context."""
    return states


def read_embeddings(embedded: Tensor, states: Tensor) -> Tensor:
    """The pointer variant reads the word alone."""
    return embedded


def attend(scores: Tensor, values: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """The context (batch, width) that `scores` mix from `values`, and its weights.

    `scores`, the weights and `present`, which is false at padding, are (batch, source).

    >>> scores, values = torch.zeros(1, 2), torch.tensor([[[1.0], [3.0]]])
    >>> cg.seq2seq.attend(scores, values, torch.tensor([[True, True]]))[0].item()
    2.0
    """
    weights = scores.masked_fill(~present, -torch.inf).softmax(dim=-1)  # padding gets exactly 0
    return (weights[:, :, None] * values).sum(dim=1), weights


class Cell(nn.Module):
    """An LSTM cell, written out because `vmap` cannot batch torch's own over seeds."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(inputs + units, 4 * units))
        self.bias = nn.Parameter(torch.zeros(4 * units))

    def forward(self, x: Tensor, state: CellState) -> CellState:
        hidden, memory = state
        gates = torch.cat([x, hidden], dim=-1) @ self.weight + self.bias
        input_gate, forget, candidate, output_gate = gates.chunk(4, dim=-1)
        memory = forget.sigmoid() * memory + input_gate.sigmoid() * candidate.tanh()
        return output_gate.sigmoid() * memory.tanh(), memory


class Encoded(NamedTuple):
    keys: Tensor  # (batch, source, units)
    values: Tensor  # (batch, source, width)
    present: Tensor  # (batch, source), False on padding


class DecoderState(NamedTuple):
    """The decoder's state between two steps."""

    states: list[CellState]  # one a layer
    attended: Tensor  # (batch, units): the last attention vector, fed back in
    attention: Tensor  # (batch, source): the weights that made it


class Seq2Seq(nn.Module):
    """The network of a `config`, from `words` ids to `actions` ids.

    `score` and `values` are as in `sweep`; the first is None for the model without attention. The
    weights are zeros until a seed's are loaded; `torch_engine.build` does both.

    >>> issubclass(cg.seq2seq.Seq2Seq, torch.nn.Module)
    True
    """

    def __init__(
        self,
        config: AttentionSettings,
        words: int,
        actions: int,
        score: Score | None,
        values: Values,
    ) -> None:
        super().__init__()
        self.config, self.score, self.values = config, score, values
        units, width = config.units, config.directions * config.units
        cells = [Cell(inputs * units, units) for inputs in cell_inputs(config).values()]
        self.encoder = nn.ModuleList(cells[: -config.layers])
        self.decoder = nn.ModuleList(cells[-config.layers :])
        self.source_embedding = nn.Parameter(torch.zeros(words, units))
        self.target_embedding = nn.Parameter(torch.zeros(actions, units))
        self.output = nn.Parameter(torch.zeros(units, actions))
        if score is not None:
            context = values(torch.zeros(1, 1, units), torch.zeros(1, 1, width)).shape[-1]
            self.key = nn.Parameter(torch.zeros(width, units))
            self.combine = nn.Parameter(torch.zeros(units + context, units))

    def encode(self, source: Tensor, masks: Masks | None = None) -> tuple[Encoded, DecoderState]:
        """Read the commands (batch, source), and set the decoder up to start."""
        config, present = self.config, source != PAD
        embedded = nn.functional.embedding(source, self.source_embedding)
        zero = torch.zeros_like(embedded[:, 0])
        streams, finals = [embedded] * config.directions, []
        for index, cell in enumerate(self.encoder):
            direction = index % config.directions
            inputs = streams[direction] * masks[f"encoder.{index}"] if masks else streams[direction]
            outputs, (hidden, memory) = list(inputs.unbind(dim=1)), (zero, zero)
            for t in sorted(range(len(outputs)), reverse=direction == 1):
                new_hidden, new_memory = cell(outputs[t], (hidden, memory))
                real = present[:, t, None]  # padding leaves the state as it was
                outputs[t] = hidden = torch.where(real, new_hidden, hidden)
                memory = torch.where(real, new_memory, memory)
            streams[direction] = torch.stack(outputs, dim=1)
            finals.append((hidden, memory))
        states = torch.cat(streams, dim=-1)  # (batch, source, directions * units)
        keys = states if self.score is None else states @ self.key
        start = [(zero, zero)] * config.layers
        if config.pass_hidden_state:
            start = finals[: config.layers]
        encoded = Encoded(keys, self.values(embedded, states), present)
        return encoded, DecoderState(start, zero, attention=torch.zeros_like(embedded[:, :, 0]))

    def step(
        self,
        action: Tensor,
        before: DecoderState,
        encoded: Encoded,
        masks: list[Tensor] | None = None,
    ) -> tuple[Tensor, DecoderState]:
        """From the previous action (batch,) to scores (batch, actions) for the next."""
        x = nn.functional.embedding(action, self.target_embedding)
        if self.score is not None:
            x = torch.cat([x, before.attended], dim=-1)
        states = []
        for layer, cell in enumerate(self.decoder):
            states.append(cell(x * masks[layer] if masks else x, before.states[layer]))
            x = states[-1][0]
        attention = before.attention
        if self.score is not None:
            query = x if self.config.attending_layer == "top" else states[0][0]
            scores = self.score(query, encoded.keys)
            context, attention = attend(scores, encoded.values, encoded.present)
            x = torch.cat([x, context], dim=-1) @ self.combine
        return x @ self.output, DecoderState(states, x, attention)

    def logits(self, source: Tensor, target: Tensor, masks: Masks | None = None) -> Tensor:
        """Scores (batch, steps, actions) for each step of the targets.

        Without `masks` this is an evaluation: no dropout, and always teacher forcing.
        """
        encoded, state = self.encode(source, masks)
        forced = self.config.teacher_forcing or masks is None
        action, logits = torch.full_like(target[:, 0], END), []
        for t in range(target.shape[1]):
            now = [masks[f"decoder.{i}"][:, t] for i in range(len(self.decoder))] if masks else None
            scores, state = self.step(action, state, encoded, now)
            logits.append(scores)
            action = target[:, t] if forced else scores.argmax(dim=-1)
        return torch.stack(logits, dim=1)

    def forward(
        self,
        source: Tensor,
        target: Tensor,
        masks: Masks | None = None,
        shares: Tensor | None = None,
    ) -> Tensor:
        """The loss: cross-entropy summed over each target and its END, averaged over the batch.

        `shares` (batch,) weigh that average, so that a partial batch can be stacked with full ones.
        """
        logits = self.logits(source, target, masks)
        losses = -logits.log_softmax(dim=-1).gather(2, target[:, :, None])[:, :, 0]
        losses = torch.where((target == END).cumsum(dim=1) <= 1, losses, 0)  # up to the first END
        return losses.sum() / target.shape[0] if shares is None else losses.sum(dim=1) @ shares

    @torch.no_grad()
    def decode(self, source: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Greedy actions (batch, steps), their log-probabilities, and attention (…, source)."""
        encoded, state = self.encode(source)
        action = torch.full_like(source[:, 0], END)
        going, history = torch.ones_like(action, dtype=torch.bool), []
        for _ in range(self.config.max_actions):
            scores, state = self.step(action, state, encoded)
            action = torch.where(going, scores.argmax(dim=-1), END)
            log_p = scores.log_softmax(dim=-1).amax(dim=-1)
            history.append((action, log_p * going, state.attention * going[:, None]))
            going = action != END
            if not going.any():
                break
        actions, log_p, attention = (torch.stack(x, dim=1) for x in zip(*history, strict=True))
        return actions, log_p, attention
