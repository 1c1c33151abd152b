"""The two choices that make an attention mechanism: how to score a word, and what to read."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

# A query (batch, units) and keys (batch, source, units) give scores (batch, source).
Score = Callable[[Tensor, Tensor], Tensor]
# Embeddings (batch, source, units) and encoder states (batch, source, width) give the values.
Values = Callable[[Tensor, Tensor], Tensor]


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
