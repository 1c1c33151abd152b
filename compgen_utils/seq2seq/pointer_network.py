"""A true pointer network (Vinyals et al. 2015), on a toy task whose answers repeat its words."""

from collections.abc import Callable
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

from compgen_utils.compute.isolation import one_thread, seeded
from compgen_utils.compute.machine import resolve
from compgen_utils.io.errors import unknown
from compgen_utils.seq2seq.corpus import PAD, Tokens, Vocabulary
from compgen_utils.seq2seq.weights import Floats

STOP = "stop"  # appended to every command, so that stopping is something to point at
SEEN = tuple(f"{a}{b}{c}" for a, b, c in product("bfkmnz", "aeiou", "pgk"))
UNSEEN = ("dax", "wif", "lug")
_WIDTH, _UNITS, _BATCH, _LONGEST = 10, 32, 64, 8


def copy_probability(attention: Tensor, source: Tensor, word: Tensor) -> Tensor:
    """The chance of writing `word` (batch,): the attention on the places that hold it."""
    return (attention * (source == word[:, None])).sum(dim=-1)


def echo_task(verbs: Tokens) -> list[tuple[Tokens, Tokens]]:
    """Commands with SCAN's `twice`, `thrice`, `and` and `after`; a verb means itself."""
    counts: dict[Tokens, int] = {(): 1, ("twice",): 2, ("thrice",): 3}
    clauses = [((verb, *word), (verb,) * count) for verb in verbs for word, count in counts.items()]
    examples: list[tuple[Tokens, Tokens]] = list(clauses) * 10  # short commands are not left rare
    rng = np.random.default_rng(0)
    for i, j in rng.integers(len(clauses), size=(40 * len(clauses), 2)):
        (x, x_means), (y, y_means) = clauses[i], clauses[j]
        examples += [((*x, "and", *y), x_means + y_means), ((*x, "after", *y), y_means + x_means)]
    return examples


class PointerNetwork(nn.Module):
    """It has no output layer: its attention over the command is its answer."""

    def __init__(self) -> None:
        super().__init__()
        words = (*SEEN, *UNSEEN, "twice", "thrice", "and", "after", STOP)
        self.vocabulary = Vocabulary(words, ())
        # Fixed random vectors, few enough numbers for the seen verbs to cover, so
        # that a verb left out of training looks like any other.
        self.embedding = nn.Embedding(self.vocabulary.sizes[0], _WIDTH).requires_grad_(False)
        self.encoder = nn.GRU(_WIDTH, _UNITS, batch_first=True, bidirectional=True)
        self.decoder = nn.GRUCell(2 * _UNITS, 2 * _UNITS)

    def ids(self, sequences: list[Tokens]) -> Tensor:
        return torch.tensor(self.vocabulary.source((*words, STOP) for words in sequences)).long()

    def forward(self, source: Tensor, steps: int) -> Tensor:
        """Attention (batch, steps, source) over the commands (batch, source)."""
        rnn, lengths = nn.utils.rnn, (source != PAD).sum(dim=1).cpu()
        packed = rnn.pack_padded_sequence(self.embedding(source), lengths, True, False)
        states, final = self.encoder(packed)
        states, _ = rnn.pad_packed_sequence(states, True, total_length=source.shape[1])
        query, context, maps = torch.cat(list(final), dim=-1), states[:, 0] * 0, []
        for _ in range(steps):
            query = self.decoder(context, query)
            scores = (states * query[:, None]).sum(dim=-1).masked_fill(source == PAD, -torch.inf)
            maps.append(scores.softmax(dim=-1))
            context = (maps[-1][:, :, None] * states).sum(dim=1)
        return torch.stack(maps, dim=1)

    @torch.no_grad()
    def translate(self, command: str) -> tuple[Tokens, Tokens, Floats]:
        """The command with its stop mark, the words pointed at, and the attention."""
        words = (*command.lower().split(), STOP)
        for word in words:
            if word not in self.vocabulary.words:
                raise unknown("word", word, self.vocabulary.words)
        attention = self(self.ids([words[:-1]]), _LONGEST)[0].numpy()
        said = [words[place] for place in attention.argmax(axis=1)]
        count = said.index(STOP) if STOP in said else len(said)
        return words, tuple(said[:count]), attention[: count + 1]

    def accuracy(self, verbs: Tokens) -> float:
        """The share of the task's commands over `verbs` that are answered exactly."""
        hits = [self.translate(" ".join(c))[1] == answer for c, answer in set(echo_task(verbs))]
        return float(np.mean(hits))


@one_thread()
def train_pointer(
    probability: Callable[[Tensor, Tensor, Tensor], Tensor] = copy_probability,
    steps: int = 400,
    seed: int = 0,
    device: str = "cpu",
) -> PointerNetwork:
    """Train on the `SEEN` verbs, to raise the `probability` of each right word.

    Whichever device it trained on, the network comes back on the CPU.
    """
    device = resolve(device)
    with seeded(seed):
        model, examples = PointerNetwork().to(device), echo_task(SEEN)
    optimiser = torch.optim.Adam(model.parameters(), 1e-2)
    for rows in np.random.default_rng(seed).integers(len(examples), size=(steps, _BATCH)):
        sides = (model.ids([examples[row][part] for row in rows]) for part in (0, 1))
        source, target = (side.to(device) for side in sides)
        maps = model(source, target.shape[1])
        chances = [probability(maps[:, t], source, word) for t, word in enumerate(target.T)]
        loss = -torch.stack(chances, dim=1)[target != PAD].clamp(min=1e-9).log().mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    return model.cpu()
