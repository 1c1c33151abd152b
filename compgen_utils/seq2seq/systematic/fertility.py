"""A training loss that tells two copies of one word apart.

If `left` stands twice in a command, the answer cannot show which copy made which turn, so attention
may learn to look at the wrong one. How many actions a word makes, its fertility, can be learned
from its neighbours wherever it stands once, and then asked of each copy where it stands twice.
"""

import torch
from torch import Tensor, nn

from compgen_utils.seq2seq.corpus import PAD

_REACH, _HIDDEN = 3, 32  # neighbours on each side, and units


class Fertility(nn.Module):
    """Predicts the logarithm of each word's fertility from the roles around it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        window = nn.Conv1d(width, _HIDDEN, 2 * _REACH + 1, padding=_REACH)
        self.predict = nn.Sequential(window, nn.ReLU(), nn.Conv1d(_HIDDEN, 1, 1))

    def forward(self, source: Tensor, roles: Tensor, made: Tensor) -> Tensor:
        """The loss of an example. `made` (batch, source) counts the actions credited to a word."""
        present = source != PAD
        expected = self.predict((roles.detach() * present[:, :, None]).transpose(1, 2))[:, 0]
        copies = source[:, :, None] == source[:, None, :]  # (batch, source, source)
        once = copies.sum(dim=-1) == 1
        # A lone word teaches the prediction, and the prediction teaches a repeated word.
        prediction_loss = (expected - made.detach().clamp(min=0.5).log()).square()
        among_copies = torch.where(copies, expected.detach()[:, None], -torch.inf)
        share = among_copies.softmax(dim=-1).diagonal(dim1=1, dim2=2)
        due = share * (copies * made.detach()[:, None]).sum(dim=-1)
        attention_loss = nn.functional.smooth_l1_loss(made, due, reduction="none")
        return (torch.where(once, prediction_loss, attention_loss) * present).sum() / len(source)
