"""The torch model against torch.nn and closed forms, and what must not change its answers."""

import itertools

import numpy as np
import pytest
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.attention.model import Bahdanau, Cell, Luong
from compgen_utils.seq2seq.attention.settings import MODELS, shapes
from compgen_utils.seq2seq.attention.torch_engine import build, check, dropout_masks, seeds_that_fit
from compgen_utils.seq2seq.backends import Backend
from compgen_utils.seq2seq.corpus import END, batches, matches
from compgen_utils.seq2seq.engines import State, Variant
from compgen_utils.seq2seq.families import configure
from compgen_utils.studies.benchmarks.scan import Peer


def tensors(pairs):
    return [torch.tensor(part).long() for part in pairs]


def order(config, pairs, seed, steps):
    stream = batches(pairs, config.batch, config.buckets, np.random.default_rng(seed))
    return np.array(list(itertools.islice(stream, steps)))


@pytest.fixture(scope="module")
def trained(vocabulary, pairs):
    """Weights that give varied answers, for each model."""
    found = {}
    for model in MODELS:
        config = configure(model, "quick", steps=250, layers=2)
        engine = Backend("fused", "cpu").start(config, vocabulary.sizes)
        engine.load({0: State.fresh(engine.initial(0))})
        engine.train(pairs, order(config, pairs, 0, config.steps)[None], 0)
        found[model] = config, engine.state(0).weights
    return found


def test_the_cell_is_torch_s_lstm_cell():
    torch.manual_seed(0)
    theirs, ours = nn.LSTMCell(5, 7), Cell(5, 7)
    weight = torch.cat([theirs.weight_ih, theirs.weight_hh], dim=1).T
    ours.load_state_dict({"weight": weight, "bias": theirs.bias_ih + theirs.bias_hh})
    x, state = torch.randn(3, 5), (torch.randn(3, 7), torch.randn(3, 7))
    torch.testing.assert_close(ours(x, state), theirs(x, state))


@pytest.mark.parametrize("model", ["luong", "ptr-luong"])
def test_the_whole_model_is_its_twin_made_of_torch_nn(model, trained, vocabulary, pairs):
    (config, weights), batch = trained[model], pairs.take(slice(40))
    twin, engine = (
        Peer(config, weights).eval(),
        Backend("torch", "cpu").start(config, vocabulary.sizes),
    )
    assert engine.loss(weights, batch) == pytest.approx(twin(*tensors(batch)).item(), rel=1e-5)
    expected = twin.decode(tensors(batch)[0]).numpy()
    assert matches(engine.decode(weights, batch.source).actions, expected).all()


def test_the_baseline_is_two_stacked_torch_lstms(vocabulary, pairs):
    model = build(configure("lstm", "book"), vocabulary.sizes, Variant(), seed=1)
    encoder, decoder = nn.LSTM(64, 64, 2), nn.LSTM(64, 64, 2)
    for twin, cells in ((encoder, model.encoder), (decoder, model.decoder)):
        for (to_input, to_hidden, bias, spare), cell in zip(twin.all_weights, cells, strict=True):
            to_input.data, to_hidden.data = cell.weight.data.T.split(64, dim=1)
            bias.data, spare.data = cell.bias.data, torch.zeros(256)
    source, target = tensors(pairs.take(slice(5, 6)))
    words, actions = source[source != 0], target[0, : (target != END).sum() + 1]
    _, state = encoder(model.source_embedding[words])
    outputs, _ = decoder(model.target_embedding[actions.roll(1)], state)
    expected = nn.functional.cross_entropy(outputs @ model.output, actions, reduction="sum")
    torch.testing.assert_close(model(source, target), expected)


@pytest.mark.parametrize("normed", [False, True])
def test_bahdanau_s_score_is_its_equation(normed):
    rng = np.random.default_rng(0)
    score = Bahdanau(4, normed).double()
    given = {name: rng.normal(size=x.shape) for name, x in score.named_parameters()}
    score.load_state_dict({name: torch.tensor(x) for name, x in given.items()})
    s, keys, v = rng.normal(size=4), rng.normal(size=(3, 4)), given["vector"]
    if normed:
        v = given["gain"] * v / np.linalg.norm(v)
    expected = [v @ np.tanh(key + given["query"].T @ s + given.get("shift", 0)) for key in keys]
    found = score(torch.tensor(s)[None], torch.tensor(keys)[None])[0]
    np.testing.assert_allclose(found.detach(), expected)


@pytest.mark.parametrize("engine", ["torch", "fused"])
@pytest.mark.parametrize("model", MODELS)
def test_padding_and_batch_mates_change_no_prediction(model, engine, trained, vocabulary, pairs):
    (config, weights), source = trained[model], pairs.source[:60]
    engine = Backend(engine, "cpu").start(config, vocabulary.sizes)
    together = engine.decode(weights, source)
    assert len(np.unique(together.actions, axis=0)) > 10
    padded = engine.decode(weights, np.pad(source, ((0, 0), (0, 5)))[::-1])
    np.testing.assert_array_equal(padded.actions[::-1], together.actions)
    for row in range(6):
        alone = engine.decode(weights, np.trim_zeros(source[row])[None])
        np.testing.assert_array_equal(alone.actions[0], together.actions[row])
        assert alone.log_probability[0] == pytest.approx(together.log_probability[row], abs=1e-3)


@pytest.mark.parametrize("engine", ["torch", "fused"])
def test_a_model_that_never_stops_is_cut_off_at_fifty_actions(engine, vocabulary, pairs):
    engine = Backend(engine, "cpu").start(configure("lstm", "smoke"), vocabulary.sizes)
    weights = engine.initial(0)
    weights["decoder.0.bias"][:] = 20
    weights["output"][:, 2] = 5
    assert engine.decode(weights, pairs.source[:3]).actions.tolist() == [[2] * 50] * 3


def test_attention_sums_to_one_over_real_words(trained, vocabulary, pairs):
    config, weights = trained["bahdanau"]
    source = tensors(pairs.take(slice(8)))[0]
    with Backend("torch", "cpu").start(config, vocabulary.sizes).reading(weights) as model:
        actions, _, maps = model.decode(source)
    torch.testing.assert_close(maps.sum(dim=2), ((actions == END).cumsum(dim=1) <= 1).float())
    assert not maps.transpose(1, 2)[source == 0].any()


@pytest.mark.parametrize(
    ("model", "change"),
    [
        ("luong", {"scaled": False}),
        ("bahdanau", {"normed": True}),
        ("luong", {"pass_hidden_state": True}),
        ("luong", {"encoder": "uni"}),
        ("luong", {"attending_layer": "bottom"}),
        ("luong", {"teacher_forcing": False}),
    ],
)
def test_each_switch_changes_training(model, change, vocabulary, pairs):
    def losses(config):
        engine = Backend("torch", "cpu").start(config, vocabulary.sizes)
        sized = {name: value.shape for name, value in engine.initial(0).items()}
        assert sized == shapes(config, *vocabulary.sizes)
        engine.load({0: State.fresh(engine.initial(0))})
        return engine.train(pairs, order(config, pairs, 0, 3)[None], 0)

    usual, changed = (losses(configure(model, "smoke", layers=2, **c)) for c in ({}, change))
    assert not np.array_equal(usual, changed)


def test_a_step_is_torch_s_adam_after_its_clipping(vocabulary, pairs):
    config = configure("luong", "smoke", dropout=0.0, warmup=2)
    engine, model = (
        Backend("torch", "cpu").start(config, vocabulary.sizes),
        build(config, vocabulary.sizes, Variant()),
    )
    engine.load({0: State.fresh(engine.initial(0))})
    rows, parameters = order(config, pairs, 0, 4), dict(model.named_parameters())
    engine.train(pairs, rows[None], 0)
    rates = {
        name: config.embedding_rate if "embedding" in name else config.learning_rate
        for name in parameters
    }
    adam = torch.optim.Adam(
        [{"params": parameters[name], "lr": rate} for name, rate in rates.items()]
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(adam, config.rate_factor)
    for batch in rows:
        adam.zero_grad()
        model(*tensors(pairs.take(batch))).backward()
        nn.utils.clip_grad_norm_(model.parameters(), config.clip)
        adam.step()
        schedule.step()
    for name, value in engine.state(0).weights.items():
        np.testing.assert_allclose(value, parameters[name].detach(), atol=1e-4, err_msg=name)


@pytest.mark.parametrize("model", MODELS)
def test_a_stacked_seed_trains_as_it_does_alone(model, vocabulary, pairs):
    config = configure(model, "smoke", dropout=0.3)

    def train(seeds):
        engine = Backend("torch", "cpu").start(config, vocabulary.sizes)
        engine.load({seed: State.fresh(engine.initial(seed)) for seed in seeds})
        losses = engine.train(pairs, np.stack([order(config, pairs, s, 4) for s in seeds]), 0)
        return losses[seeds.index(5)], engine.state(5).weights

    (alone, weights), (stacked, stacked_weights) = train([5]), train([1, 5, 2])
    np.testing.assert_allclose(stacked, alone, rtol=1e-4)
    for name, value in weights.items():
        np.testing.assert_allclose(stacked_weights[name], value, atol=2e-4, err_msg=name)


def test_dropout_keeps_the_mean_and_is_independent_along_every_axis():
    config = configure("luong", "book", dropout=0.25)
    masks = dropout_masks(config, torch.tensor([1, 2, 3]), 32, 9, 20)
    mask = masks["decoder.0"].numpy()
    assert mask.shape == (3, 32, 20, 128)
    assert (mask == 0).mean() == pytest.approx(0.25, abs=0.005)
    assert mask.mean() == pytest.approx(1, abs=0.01)
    others = [np.roll(mask, 1, axis) for axis in range(4)] + [np.roll(mask, 64, 3)]
    for other in [*others, np.tile(masks["decoder.1"].numpy(), 2)]:
        assert abs(np.corrcoef(mask.ravel(), other.ravel())[0, 1]) < 0.01


def test_groups_shrink_to_fit_the_memory_that_autograd_really_uses(vocabulary, pairs):
    config, saved = configure("bahdanau", "book"), {}
    engine = Backend("torch", "cpu").start(config, vocabulary.sizes)

    def note(tensor):
        saved[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        engine.gradient(engine.initial(0), pairs.take(slice(config.batch)), 0, 0)
    room = 100 * sum(saved.values())
    assert 20 < seeds_that_fit(config, vocabulary.sizes, pairs, room) < 80
    assert seeds_that_fit(config, vocabulary.sizes, pairs, 1000) == 1


class Devices(TorchFunctionMode):
    """Notes the device of every tensor that torch makes."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            self.seen.add(result.device.type)
        return result


@pytest.mark.parametrize("seeds", [[0], [0, 1]])
@pytest.mark.parametrize("model", MODELS)
def test_training_leaves_no_tensor_on_another_device(model, seeds, vocabulary, pairs):
    config = configure(model, "smoke", teacher_forcing=len(seeds) == 1)
    engine = Backend("torch", "meta").start(config, vocabulary.sizes)
    states = {seed: State.fresh(engine.initial(seed)) for seed in seeds}
    rows = np.zeros((len(seeds), 1, 2), np.int32)
    # Meta tensors hold no numbers, so the step runs until it copies its losses out.
    with Devices() as devices, pytest.raises(NotImplementedError, match="copy out of meta"):
        engine.load(states)
        engine.train(pairs, rows, 0)
    assert devices.seen == {"meta"}


@pytest.mark.parametrize("model", MODELS)
def test_decoding_makes_no_tensor_on_the_default_device(model, vocabulary, pairs):
    engine = Backend("torch", "cpu").start(configure(model, "smoke"), vocabulary.sizes)
    weights = engine.initial(0)
    with torch.device("meta"), Devices() as devices:
        engine.decode(weights, pairs.source[:2])
        engine.loss(weights, pairs.take(slice(1)))
    assert devices.seen == {"cpu"}


@pytest.mark.parametrize(
    ("model", "variant", "message"),
    [
        ("luong", Variant(score=lambda query, keys: query), r"\(batch, source\)"),
        ("luong", Variant(score=Luong()), "class, not an instance"),
        ("luong", Variant(values=lambda embedded, states: states[:, 0]), "width"),
        ("lstm", Variant(score=Bahdanau), "no attention"),
    ],
)
def test_a_reader_s_mistake_is_named(model, variant, message):
    with pytest.raises(InputError, match=message):
        check(configure(model, "smoke"), variant)
