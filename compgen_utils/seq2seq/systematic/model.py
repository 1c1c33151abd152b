"""`systematic`: a word's role decides where to look, and only its meaning decides what to say."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from compgen_utils.seq2seq.corpus import END, PAD
from compgen_utils.seq2seq.module_engine import cross_entropy
from compgen_utils.seq2seq.systematic.fertility import Fertility
from compgen_utils.seq2seq.systematic.settings import SystematicSettings

ROLE_WIDTH = 16
_MEANING_GAIN = 5  # a table of logits has further to go than a weight, at the same learning rate
_FLOOR = 1e-9  # keeps an impossible action's logarithm finite


class Read(NamedTuple):
    """A command as the decoder sees it. Its first padding is the end mark."""

    roles: Tensor  # (batch, source, ROLE_WIDTH)
    meanings: Tensor  # (batch, source, actions): probabilities, or zeros past the last word
    keys: Tensor  # (batch, source, units)
    summary: Tensor  # (batch, 1, units)
    length: Tensor  # (batch, 1), which is also where the end mark is


def _lstm(inputs: int, units: int) -> nn.LSTM:
    layer = nn.LSTM(inputs, units, batch_first=True)
    for gate in layer.get_parameter("weight_hh_l0").data.chunk(4):
        nn.init.orthogonal_(gate)
    layer.get_parameter("bias_hh_l0").data[units : 2 * units] += 1  # the forget gate starts open
    return layer


def _at(table: Tensor, columns: Tensor) -> Tensor:
    """From (batch, rows, choices) and (batch, picks), each picked column: (batch, picks, rows)."""
    return table.transpose(1, 2)[torch.arange(len(table), device=table.device)[:, None], columns]


class TwoStreams(nn.Module):
    """After Li et al. (2019). The recurrent layers see roles alone.

    Three buffers hold what was found in the training data; see `engine.found_in`.
    """

    role_of: Tensor  # (words,): the members of a class share one role
    may_mean: Tensor  # (words, actions): a member means its own action, and no other word does
    unclaimed: Tensor  # (actions,): END and the actions that no word stands for

    def __init__(self, config: SystematicSettings, words: int, actions: int) -> None:
        super().__init__()
        units, self.noise, self.role_cost = config.units, config.noise, config.role_cost
        self.register_buffer("role_of", torch.arange(words))
        self.register_buffer("may_mean", torch.ones(words, actions, dtype=torch.bool))
        self.register_buffer("unclaimed", torch.arange(actions) == END)
        self.role = nn.Embedding(words, ROLE_WIDTH)
        self.meaning = nn.Parameter(torch.zeros(words, actions))
        self.forwards, self.backwards = _lstm(ROLE_WIDTH, units), _lstm(ROLE_WIDTH, units)
        self.norm = nn.LayerNorm(2 * units)
        self.key, self.summary = nn.Linear(2 * units, units, False), nn.Linear(2 * units, units)
        # These two make the decoder's input. Stored runs know them by these names.
        self.heard, self.heard_own = nn.Linear(ROLE_WIDTH, units), nn.Embedding(actions, units)
        self.decoder, self.own = _lstm(units, units), nn.Linear(units, actions)
        self.fertility = Fertility(ROLE_WIDTH) if config.fertility else None

    def read(self, source: Tensor) -> Read:
        source = nn.functional.pad(source, (0, 1), value=PAD)
        present = source != PAD
        roles = self.role(self.role_of[source])
        if self.training and self.noise:
            roles = roles + self.noise * torch.randn_like(roles)
        meanings = _MEANING_GAIN * self.meaning[source]
        meanings = meanings.masked_fill(~self.may_mean[source], -torch.inf).softmax(dim=-1)
        # Each row is reversed on its own, so that no state ever passes through padding.
        rows = torch.arange(len(source), device=source.device)[:, None]
        length = present.sum(dim=1, keepdim=True)
        flipped = (length - torch.arange(source.shape[1], device=source.device)).clamp(min=0)
        ahead, back = self.forwards(roles)[0], self.backwards(roles[rows, flipped])[0]
        states = self.norm(torch.cat([ahead, back[rows, flipped]], dim=-1))
        whole = self.norm(torch.cat([ahead, back], dim=-1)[rows, length])
        meanings = meanings * present[:, :, None]
        return Read(roles, meanings, self.key(states), self.summary(whole), length)

    def write(
        self, read: Read, previous: Tensor, state: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
        """Log-probabilities (batch, steps, actions), attention (…, source) and the next state."""
        places = torch.arange(read.keys.shape[1], device=previous.device)
        # The decoder's input is not the last action, but the role of the words that mean it.
        sources = _at(read.meanings.detach(), previous)  # (batch, steps, source)
        role = sources @ read.roles / (sources.sum(dim=-1, keepdim=True) + _FLOOR)
        inputs = torch.where(
            self.unclaimed[previous][:, :, None], self.heard_own(previous), self.heard(role)
        )
        queries, state = self.decoder(read.summary + inputs, state)
        scores = queries @ read.keys.transpose(1, 2)
        attention = scores.masked_fill((places > read.length)[:, None], -torch.inf).softmax(-1)
        # To look at the end mark is to stop, or to say something that no word stands for.
        own = self.own(queries).masked_fill(~self.unclaimed, -torch.inf).softmax(dim=-1)
        at_end = _at(attention, read.length).transpose(1, 2)
        return (attention @ read.meanings + at_end * own + _FLOOR).log(), attention, state

    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        return self.write(self.read(source), previous)[0]

    def training_loss(self, source: Tensor, target: Tensor) -> Tensor:
        """The cross-entropy of an example, and the extra terms that the settings ask for."""
        read = self.read(source)
        scores, attention, _ = self.write(read, target.roll(1, dims=1))
        loss = cross_entropy(scores, target)
        if self.role_cost:  # without which the roles would simply outgrow the noise
            sizes = self.role(self.role_of[source]).square().sum(dim=-1) * (source != PAD)
            loss = loss + self.role_cost * sizes.sum() / len(source)
        if self.fertility is not None:
            credit = attention * _at(read.meanings.detach(), target) * (target != END)[:, :, None]
            made = (credit / (credit.sum(dim=-1, keepdim=True) + _FLOOR)).sum(dim=1)
            loss = loss + self.fertility(source, read.roles[:, :-1], made[:, :-1])
        return loss
