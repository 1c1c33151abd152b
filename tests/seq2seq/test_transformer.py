import numpy as np
import pytest
import torch
from torch import nn

import compgen_utils as cg
from compgen_utils.seq2seq.module_engine import ModuleEngine
from compgen_utils.seq2seq.transformer.model import Attention, Layer, Transformer

each_kind = pytest.mark.parametrize("positions", ["relative", "absolute", "none"])


def network(words, actions, positions, units=16):
    options = {"layers": 2, "heads": 4, "dropout": 0.0}
    return Transformer(words, actions, units=units, positions=positions, **options)


def test_a_decoder_layer_equals_torch_s():
    torch.manual_seed(0)
    ours = Layer(16, heads=4, relative=False, dropout=0.0, decoder=True)
    twin = nn.TransformerDecoderLayer(16, 4, 32, 0.0, batch_first=True, norm_first=True)
    for mine, theirs in ((ours.own, twin.self_attn), (ours.cross, twin.multihead_attn)):
        theirs.in_proj_weight.data = torch.cat([mine.query.weight, mine.key_value.weight])
        theirs.in_proj_bias.data = torch.cat([mine.query.bias, mine.key_value.bias])
        theirs.out_proj = mine.out
    twin.linear1, twin.linear2 = ours.feed[0], ours.feed[2]
    x, command = torch.randn(2, 5, 16), torch.randn(2, 3, 16)
    later, padding = torch.ones(5, 5).triu(1).bool(), torch.tensor([[0, 0, 0], [0, 1, 1]]).bool()
    found = ours(x, later, (ours.cross.memory(command), padding[:, None, None]))
    torch.testing.assert_close(found, twin(x, command, later, memory_key_padding_mask=padding))


def test_relative_attention_is_shaw_s_equation():
    torch.manual_seed(0)
    attention, x = Attention(16, heads=1, relative=True), torch.randn(20, 16)
    keys, values = attention.key_value(x).chunk(2, dim=1)
    apart = [[max(-16, min(16, j - i)) + 16 for j in range(20)] for i in range(20)]
    scores = (attention.query(x)[:, None] * (keys + attention.distance(torch.tensor(apart)))).sum(2)
    expected = attention.out((scores / 4).softmax(1) @ values)
    torch.testing.assert_close(attention(x[None], attention.memory(x[None]), None)[0], expected)


@each_kind
def test_only_positions_tell_word_order_and_padding_tells_nothing(positions):
    torch.manual_seed(0)
    model, start = network(6, 4, positions), torch.zeros(1, 1).long()
    plain, turned, padded = (model(torch.tensor([x]), start) for x in ([2, 3], [3, 2], [2, 3, 0]))
    torch.testing.assert_close(plain, padded)
    assert torch.allclose(plain, turned, atol=1e-5) == (positions == "none")


@each_kind
def test_decoding_with_kept_keys_equals_running_the_whole_model_at_each_step(positions, small):
    run = cg.sweep(small, "transformer", steps=120, units=32, warmup=10, positions=positions)
    assert run.train_accuracy[0, -1] > 0.3
    config, sizes = run.config, run.vocabulary.sizes
    source = run.vocabulary.pairs(small.train).source
    fast = run.engine().decode(run.weights(), source)
    plain = ModuleEngine(config, lambda: network(*sizes, positions, units=32), "cpu")
    slow = plain.decode(run.weights(), source)
    assert len(set(np.count_nonzero(fast.actions, axis=1))) > 3  # so rows left at different steps
    assert (fast.actions == slow.actions).all()
    np.testing.assert_allclose(fast.log_probability, slow.log_probability, atol=1e-4)


def test_a_loss_in_parts_is_the_whole_loss(small, monkeypatch):
    run = cg.sweep(small, "transformer", preset="smoke", device="cpu")
    arguments = run.weights(), run.vocabulary.pairs(small.train), 0, 0
    loss, gradient = run.engine().gradient(*arguments)
    monkeypatch.setattr("compgen_utils.seq2seq.transformer.model._MOST_LOGITS", 0)
    monkeypatch.setattr("compgen_utils.seq2seq.transformer.model._PART_LOGITS", 100)
    in_parts, found = run.engine().gradient(*arguments)
    assert in_parts == pytest.approx(loss)
    for name, expected in gradient.items():
        np.testing.assert_allclose(found[name], expected, atol=1e-5)
