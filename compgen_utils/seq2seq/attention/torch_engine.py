"""The readable model as an engine: one seed, or many at once by stacking its weights."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from compgen_utils.compute.machine import CORE_RATE, GPU_RATE, HOST_SECONDS, one_thread, seeded
from compgen_utils.errors import InputError
from compgen_utils.seq2seq import randomness
from compgen_utils.seq2seq.attention.model import (
    Bahdanau,
    Luong,
    Masks,
    Score,
    Seq2Seq,
    read_embeddings,
    read_states,
)
from compgen_utils.seq2seq.attention.settings import (
    EMBEDDINGS,
    AttentionSettings,
    cell_inputs,
    initial_weights,
)
from compgen_utils.seq2seq.corpus import ABSENT, END, PAD, Decoded, Ids, Pairs, similar_lengths
from compgen_utils.seq2seq.engines import ADAM_BETAS, ADAM_EPSILON, Floats, State, Variant, Weights

Tensors = dict[str, Tensor]


def _score(config: AttentionSettings, variant: Variant, seed: int) -> Score | None:
    if isinstance(variant.score, type):
        with seeded(int(randomness.init_stream(config, seed).integers(2**32))):
            return variant.score(config.units)  # type: ignore[no-any-return]
    if isinstance(variant.score, nn.Module):
        raise InputError("pass the score's class, not an instance: each seed builds its own")
    if variant.score is not None or config.score is None:
        return variant.score
    if config.score == "luong":
        return Luong(config.scaled)
    return Bahdanau(config.units, config.normed)


def build(
    config: AttentionSettings, sizes: tuple[int, int], variant: Variant, seed: int = 0
) -> Seq2Seq:
    """The model with the weights that `seed` starts from. A reader's score keeps its own."""
    if variant and config.score is None:
        raise InputError("lstm has no attention, so it takes no score or values function")
    values = read_embeddings if config.pointer else read_states
    model = Seq2Seq(config, *sizes, _score(config, variant, seed), variant.values or values)
    sized = {
        name: tuple(value.shape)
        for name, value in model.named_parameters()
        if not (variant.score and name.startswith("score."))
    }
    start = initial_weights(config, sized, seed)
    model.load_state_dict({name: torch.from_numpy(x) for name, x in start.items()}, strict=False)
    return model


@torch.random.fork_rng(devices=[])
def check(config: AttentionSettings, variant: Variant) -> None:
    """Refuse a reader's functions if they give the wrong shapes, before any training starts."""
    query, keys = torch.zeros(2, config.units), torch.zeros(2, 3, config.units)
    states = torch.zeros(2, 3, config.directions * config.units)
    if variant.values and getattr(variant.values(keys, states), "shape", ())[:-1] != (2, 3):
        raise InputError("values(embedded, states) must return a tensor (batch, source, width)")
    score = build(config, (2, 1), variant).score
    if score and (found := tuple(getattr(score(query, keys), "shape", ()))) != (2, 3):
        raise InputError(
            f"score(query, keys) must return a tensor (batch, source), here (2, 3), not {found}"
        )


def dropout_masks(
    config: AttentionSettings, keys: Tensor, batch: int, source: int, target: int
) -> Masks:
    """For each cell, (seeds, batch, position, width) factors from one step key a seed."""
    scramble, masks = randomness.scramble, {}

    def count(length: int, axis: int) -> Tensor:
        """0, 1, 2... along the axis that has `axis` others after it."""
        return torch.arange(length, device=keys.device).reshape(-1, *[1] * axis)

    for index, (cell, parts) in enumerate(cell_inputs(config).items()):
        places = count(batch, 3) * randomness.ROW_STRIDE
        places = places + count(source if cell.startswith("encoder") else target, 2)
        rows = scramble(scramble(keys + index).reshape(-1, 1, 1, 1, 1) + places)
        units = scramble(rows + count(parts, 1)) + count(config.units, 0) * randomness.UNIT_STRIDE
        kept = scramble(units) >= randomness.drop_below(config.dropout)
        masks[cell] = kept.flatten(start_dim=3) / (1 - config.dropout)
    return masks


def seeds_that_fit(
    config: AttentionSettings, sizes: tuple[int, int], pairs: Pairs, free_bytes: int
) -> int:
    """How many seeds can be stacked in 80% of `free_bytes`, by a generous estimate."""
    source, target = pairs.source.shape[1], pairs.target.shape[1]
    weights = sum((n + 1) * 4 * config.units**2 for n in cell_inputs(config).values())
    weights += (6 * config.units + 2 * sum(sizes)) * config.units
    cells = config.directions * config.encoder_depth * source + config.layers * target
    kept = config.batch * (
        (24 * cells + 4 * source * target) * config.units + 4 * target * sizes[1]
    )
    return max(1, int(0.8 * free_bytes) // (4 * (9 * weights + kept)))


def group_size(config: AttentionSettings, sizes: tuple[int, int], pairs: Pairs, device: str) -> int:
    """How many seeds to stack on a GPU, given the memory that it has free."""
    if device == "mps":
        return seeds_that_fit(config, sizes, pairs, torch.mps.recommended_max_memory() // 2)
    return seeds_that_fit(config, sizes, pairs, torch.cuda.mem_get_info(torch.device(device))[0])


def group_by_length(lengths: NDArray[np.intp], worth: float) -> list[NDArray[np.intp]]:
    """The seeds in groups, each of which is padded to its own longest batch.

    A group is split in two wherever that saves more than `worth` steps of padding.
    """
    order = np.argsort(-lengths, kind="stable")
    saved = (lengths[order[0]] - lengths[order]) * np.arange(len(order), 0, -1)
    if saved.max() <= worth:
        return [np.arange(len(lengths))]
    halves = np.split(order, [saved.argmax()])
    return [half[group] for half in halves for group in group_by_length(lengths[half], worth)]


def _arrays(tensors: Tensors) -> Weights:
    return {name: value.detach().cpu().numpy().copy() for name, value in tensors.items()}


class TorchEngine:
    """Every weight has a leading axis of seeds, and `vmap` runs the model along it."""

    def __init__(
        self, config: AttentionSettings, sizes: tuple[int, int], variant: Variant, device: str
    ) -> None:
        self._config, self._sizes, self._variant, self._device = config, sizes, variant, device
        self._model = build(config, sizes, variant).to(device)

    def _tensor(self, array: Any) -> Tensor:
        tensor = torch.tensor(array, device=self._device)
        return tensor if tensor.is_floating_point() else tensor.long()

    def _batch(self, pairs: Pairs) -> tuple[Tensor, Tensor]:
        """The pairs on the device, cut to their longest."""
        words, actions = (pairs.source != PAD).sum(-1).max(), (pairs.target != END).sum(-1).max()
        source, target = pairs.source[..., :words], pairs.target[..., : actions + 1]
        return self._tensor(source), self._tensor(target)

    def _stack(self, seeds: list[Weights]) -> Tensors:
        names = sorted(seeds[0])  # one order, so that the gradient's norm always rounds alike
        return {name: self._tensor(np.stack([each[name] for each in seeds])) for name in names}

    def _losses(
        self, weights: Tensors, pairs: Pairs, rows: Ids, keys: list[int], step: int
    ) -> Tensor:
        """A loss for each seed, on its `rows` (seeds, batch) of `pairs`."""
        rows = rows[:, : (rows != ABSENT).sum(axis=1).max()]
        present = rows != ABSENT
        shares = self._tensor((present / present.sum(axis=1, keepdims=True)).astype(np.float32))
        batch = pairs.take(np.where(present, rows, rows[:, :1]))
        source, target = self._batch(batch)  # (seeds, batch, length)
        _, size, words = source.shape
        step_keys = self._tensor([randomness.step_key(key, step) for key in keys])
        masks = dropout_masks(self._config, step_keys, size, words, target.shape[2])

        def loss(weights: Tensors, *arguments: Any) -> Tensor:
            result: Tensor = torch.func.functional_call(self._model, weights, arguments)
            return result

        if len(keys) > 1:
            return torch.func.vmap(loss)(weights, source, target, masks, shares)  # type: ignore[no-any-return]
        weights, masks = ({name: x[0] for name, x in group.items()} for group in (weights, masks))
        return loss(weights, source[0], target[0], masks)[None]

    def _grouped_losses(self, pairs: Pairs, rows: Ids, keys: list[int], step: int) -> Tensor:
        """As `_losses`, but a seed with a short batch need not be padded to another's long one."""
        weights = self._state[0]
        operations = 6 * rows.shape[1] * sum(x[0].numel() for x in weights.values())
        rate = CORE_RATE if self._device == "cpu" else GPU_RATE
        actions = np.count_nonzero(pairs.target[rows], axis=2)  # (seeds, batch)
        lengths = actions.max(axis=1, where=rows != ABSENT, initial=0)
        groups = group_by_length(lengths, HOST_SECONDS * rate / operations)
        if len(groups) == 1:
            return self._losses(weights, pairs, rows, keys, step)
        order, sizes = self._tensor(np.concatenate(groups)), list(map(len, groups))
        parts = {name: x.index_select(0, order).split(sizes) for name, x in weights.items()}
        losses = [
            self._losses(
                {name: x[at] for name, x in parts.items()},
                pairs,
                rows[group],
                [keys[seed] for seed in group],
                step,
            )
            for at, group in enumerate(groups)
        ]
        return torch.cat(losses)[order.argsort()]

    def initial(self, seed: int) -> Weights:
        model = build(self._config, self._sizes, self._variant, seed)
        return _arrays(dict(model.named_parameters()))

    def load(self, states: dict[int, State]) -> None:
        self._seeds = list(states)
        self._state = [self._stack(list(part)) for part in zip(*states.values(), strict=True)]
        for weight in self._state[0].values():
            weight.requires_grad_()

    def state(self, seed: int) -> State:
        index = self._seeds.index(seed)
        return State(*(_arrays({k: x[index] for k, x in part.items()}) for part in self._state))

    @torch.no_grad()
    def _adam(self, gradients: tuple[Tensor, ...], step: int) -> None:
        """Adam, with each seed's gradient clipped on its own."""
        config, (beta1, beta2), (weights, means, squares) = self._config, ADAM_BETAS, self._state
        norms = torch.stack([g.flatten(1).square().sum(1) for g in gradients]).sum(0).sqrt()
        shrink = (config.clip / (norms + 1e-6)).clamp(max=1)
        for (name, weight), gradient in zip(weights.items(), gradients, strict=True):
            gradient = gradient * shrink.reshape(-1, *[1] * (gradient.ndim - 1))
            mean = means[name].lerp_(gradient, 1 - beta1)
            square = squares[name].lerp_(gradient.square(), 1 - beta2)
            spread = (square / (1 - beta2 ** (step + 1))).sqrt_().add_(ADAM_EPSILON)
            rate = config.embedding_rate if name in EMBEDDINGS else config.learning_rate
            rate *= config.rate_factor(step) / (1 - beta1 ** (step + 1))
            weight.addcdiv_(mean, spread, value=-rate)

    @one_thread()
    def train(self, pairs: Pairs, batches: Ids, first: int) -> Floats:
        keys = [randomness.dropout_key(self._config, seed) for seed in self._seeds]
        weights, history = self._state[0], []
        for index in range(batches.shape[1]):
            with self._seeded(keys[0], first + index), torch.enable_grad():
                losses = self._grouped_losses(pairs, batches[:, index], keys, first + index)
                found = torch.autograd.grad(
                    losses.sum(), [*weights.values()], materialize_grads=True
                )
            self._adam(found, first + index)
            history.append(losses.detach())
        return torch.stack(history, dim=1).cpu().numpy()

    def _seeded(self, key: int, step: int) -> AbstractContextManager[None]:
        """A reader's code may draw random numbers; make those a function of the seed too."""
        seed = randomness.step_key(key, step)
        return seeded(seed, self._device) if self._variant else nullcontext()

    @one_thread()
    def gradient(
        self, weights: Weights, batch: Pairs, seed: int, step: int
    ) -> tuple[float, Weights]:
        stacked = {name: x.requires_grad_() for name, x in self._stack([weights]).items()}
        rows = np.arange(len(batch.source), dtype=np.int32)[None]
        loss = self._losses(
            stacked, batch, rows, [randomness.dropout_key(self._config, seed)], step
        )
        found = torch.autograd.grad(loss.sum(), [*stacked.values()], materialize_grads=True)
        return loss.item(), _arrays({name: x[0] for name, x in zip(stacked, found, strict=True)})

    @contextmanager
    def reading(self, weights: Weights) -> Iterator[Seq2Seq]:
        """The model with these weights, set up for repeatable evaluation."""
        tensors = {name: self._tensor(value) for name, value in weights.items()}
        self._model.load_state_dict(tensors, strict=False)
        try:
            with one_thread(), torch.no_grad(), self._seeded(0, 0):
                yield self._model.eval()
        finally:
            self._model.train()

    def loss(self, weights: Weights, pairs: Pairs) -> float:
        with self.reading(weights) as model:
            parts = similar_lengths(pairs.target)
            total = sum(model(*self._batch(pairs.take(rows))).item() * len(rows) for rows in parts)
        return float(total / len(pairs.source))

    def decode(self, weights: Weights, source: Ids) -> Decoded:
        out = Decoded.blank(len(source), self._config.max_actions)
        with self.reading(weights) as model:
            for rows in similar_lengths(source):
                words = (source[rows] != PAD).sum(axis=1).max()
                actions, log_p, maps = model.decode(self._tensor(source[rows, :words]))
                steps = ((actions != END).sum(dim=1) + 1).clamp(max=actions.shape[1])
                out.actions[rows, : actions.shape[1]] = actions.cpu().numpy()
                out.log_probability[rows] = log_p.sum(dim=1).cpu().numpy()
                out.entropy[rows] = (-torch.xlogy(maps, maps).sum(dim=(1, 2)) / steps).cpu().numpy()
        return out

    def logits(self, weights: Weights, batch: Pairs) -> Floats:
        """(batch, steps, actions) under teacher forcing, as far as the longest target's END."""
        with self.reading(weights) as model:
            return model.logits(*self._batch(batch)).cpu().numpy()

    def attention(self, weights: Weights, source: Ids) -> Floats:
        """(steps, words): where the model looks while it answers one command (1, words)."""
        with self.reading(weights) as model:
            return model.decode(self._tensor(source))[2][0].cpu().numpy()
