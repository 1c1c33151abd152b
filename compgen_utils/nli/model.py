"""The decomposable attention model (Parikh et al. 2016), and the heads of Mitchell et al. (2018).

Every head returns log probabilities of contradiction, entailment and neutral, in that order.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from compgen_utils.nli.config import Config
from compgen_utils.nli.vocabulary import PAD

Head = Callable[[nn.Module, int], nn.Module]  # from the network t and its number of outputs
Both = tuple[Tensor, Tensor]  # the premise's and the hypothesis's
_SPARE = 1 << 18  # how many different dropout masks there are of any one size


class PlainHead(nn.Module):
    """Equation 2: the layers `t`, which give `units` numbers, then one softmax over the labels.

    >>> head = cg.nli.PlainHead(torch.nn.Linear(16, 8), units=8)
    """

    def __init__(self, t: nn.Module, units: int) -> None:
        super().__init__()
        self.t, self.W = t, nn.Linear(units, 3)

    def forward(self, v_p: Tensor, v_h: Tensor) -> Tensor:
        u: Tensor = self.W(self.t(torch.cat([v_p, v_h], -1)))
        return u.log_softmax(-1)


class SymmetricHead(nn.Module):
    """Equations 3 and 4: contradiction or not, from both orders; then entailment or neutral."""

    def __init__(self, t: nn.Module, units: int) -> None:
        super().__init__()
        self.t, self.W_tilde, self.W_bar = t, nn.Linear(units, 2), nn.Linear(units, 2)

    def forward(self, v_p: Tensor, v_h: Tensor) -> Tensor:
        u_bar = self.t(torch.cat([v_p, v_h], -1))
        u_tilde = u_bar + self.t(torch.cat([v_h, v_p], -1))
        c, not_c = self.W_tilde(u_tilde).log_softmax(-1).split(1, -1)
        return torch.cat([c, not_c + self.W_bar(u_bar).log_softmax(-1)], -1)


class Dropout(nn.Module):
    """Dropout that draws one random number a call, where torch's draws one a unit.

    Each mask is a slice, from a random place, of one long mask that is drawn in advance.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate, self._long_mask = rate, torch.empty(0)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        size = x.numel()
        if len(self._long_mask) < size + _SPARE:
            kept = torch.rand(2 * size + _SPARE) >= self.rate
            self._long_mask = (kept / (1 - self.rate)).to(x)
        start = int(torch.randint(_SPARE, ()))
        return x * self._long_mask[start : start + size].view(x.shape)


def two_layers(inputs: int, units: int, dropout: nn.Module) -> nn.Module:
    first, second = nn.Linear(inputs, units), nn.Linear(units, units)
    return nn.Sequential(
        dropout, first, nn.ReLU(inplace=True), dropout, second, nn.ReLU(inplace=True)
    )


class DAM(nn.Module):
    """The network of a `config`, on word `vectors` (words, embedding), with any `head`.

    Sentences are (batch, length) of word numbers.

    >>> isinstance(classifier.model, cg.nli.DAM)
    True
    """

    def __init__(self, config: Config, vectors: Tensor, head: Head | None = None) -> None:
        super().__init__()
        units, dropout = config.units, Dropout(config.dropout)
        self.hypothesis_only = config.model == "hypothesis-only"
        self.embed = nn.Embedding.from_pretrained(vectors, freeze=not config.embedding_rate)
        same = config.embedding == units
        self.project = nn.Identity() if same else nn.Linear(config.embedding, units, bias=False)
        self.F = two_layers(units, units, nn.Identity())
        for (
            weight
        ) in self.F.parameters():  # the identity, so that similar words align from the start
            (nn.init.eye_ if weight.ndim == 2 else nn.init.zeros_)(weight)
        self.G = two_layers(2 * units, units, dropout)
        head = head or (SymmetricHead if config.model == "s-dam" else PlainHead)
        self.head = head(two_layers(2 * units, units, dropout), units)
        if config.init_sd:
            for name, weight in self.named_parameters():
                if name != "embed.weight":
                    nn.init.normal_(weight, std=config.init_sd)

    def attend(self, x: Tensor, real: Tensor, sizes: list[int]) -> Both:
        """Each word's weights on the words of the other sentence."""
        f_p, f_h = self.F(x).split(sizes, 1)  # x holds the two sentences end to end
        e = f_p @ f_h.mT  # (batch, premise, hypothesis)
        pad_p, pad_h = torch.where(real, 0, -torch.inf)[:, None].split(sizes, 2)
        return (e + pad_h).softmax(-1), (e.mT + pad_p).softmax(-1)

    def encode(self, premise: Tensor, hypothesis: Tensor) -> Both:
        """v_p and v_h, each (batch, units)."""
        x, real, sizes = self.read(premise, hypothesis)  # real is False at padding
        on_h, on_p = self.attend(x, real, sizes)
        p, h = x.split(sizes, 1)
        aligned = torch.cat([on_h @ h, on_p @ p], 1)  # every beta, then every alpha
        v = self.G(torch.cat([x, aligned], -1)) * real[..., None]  # compare
        v_p, v_h = v.split(sizes, 1)
        return v_p.sum(1), v_h.sum(1)  # aggregate

    def read(self, premise: Tensor, hypothesis: Tensor) -> tuple[Tensor, Tensor, list[int]]:
        """Both sentences' vectors end to end, a mask that is False at padding, and two lengths."""
        if self.hypothesis_only:
            premise = premise[:, :1]  # NULL alone
        words = torch.cat([premise, hypothesis], 1)
        sizes = [premise.shape[1], hypothesis.shape[1]]
        return self.project(self.embed(words)), words != PAD, sizes

    def forward(self, premise: Tensor, hypothesis: Tensor) -> Tensor:
        log_p: Tensor = self.head(*self.encode(premise, hypothesis))
        return log_p
