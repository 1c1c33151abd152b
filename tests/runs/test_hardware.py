"""Where a sweep runs changes its speed, and not its results."""

import ctypes
import importlib.util
import threading
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

import compgen_utils as cg
from compgen_utils.compute import machine
from compgen_utils.compute.compiling import on_compiling
from compgen_utils.compute.machine import seeded
from compgen_utils.runs import trainer, workers
from compgen_utils.seq2seq import backends
from compgen_utils.seq2seq.attention import torch_engine
from compgen_utils.seq2seq.attention.fused import thread_pool
from compgen_utils.seq2seq.backends import Backend
from compgen_utils.seq2seq.corpus import Vocabulary
from compgen_utils.seq2seq.engines import State
from compgen_utils.studies.benchmarks.scan import on_device


class Noisy(nn.Module):
    def __init__(self, words, actions):
        super().__init__()
        self.word, self.action = nn.Embedding(words, actions), nn.Embedding(actions, actions)

    def forward(self, source, previous):
        command = (self.word(source) * (source != 0)[:, :, None]).sum(dim=1, keepdim=True)
        return nn.functional.dropout(command + self.action(previous), 0.5, self.training)


class StoppedError(Exception):
    pass


@pytest.fixture
def with_gpu(monkeypatch):
    """A machine of two cores that claims a GPU, where a sweep stops on naming its backend."""

    def stop(trainer, *arguments):
        raise StoppedError(str(trainer.backend))

    monkeypatch.setattr(backends, "may_have_gpu", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(workers, "dispatch", stop)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")


@pytest.mark.parametrize(
    ("model", "preset", "seeds", "device", "chosen"),
    [
        ("luong", "quick", 8, "auto", "fused engine on cpu"),
        ("luong", "book", 1, "auto", "fused engine on cpu"),
        ("luong", "book", 100, "auto", "torch engine on cuda"),
        ("luong", "paper", 1, "auto", "torch engine on cuda"),
        ("systematic", "book", 100, "auto", "torch engine on cpu"),
        (Noisy, "quick", 4, "auto", "torch engine on cpu"),
        ("luong", "smoke", 1, "cuda", "torch engine on cuda"),
    ],
)
def test_auto_gives_a_gpu_only_large_work(
    with_gpu, small, capsys, model, preset, seeds, device, chosen
):
    with pytest.raises(StoppedError, match=chosen):
        cg.sweep(small, model, range(seeds), preset=preset, device=device)
    assert (f"device=auto takes the {chosen}" in capsys.readouterr().err) == (device == "auto")


def test_tiny_models_stay_on_the_cpu_unless_told(with_gpu):
    assert [machine.resolve(x, small=True) for x in ("auto", "cuda")] == ["cpu", "cuda"]
    assert cg.even_odd.train(cg.even_odd.MODELS["ORTHO"], epochs=1, device="auto").seeds


def test_mps_is_seeded_and_put_back(monkeypatch):
    calls = []
    monkeypatch.setattr(torch.mps, "get_rng_state", lambda: "before")
    monkeypatch.setattr(torch.mps, "manual_seed", calls.append)
    monkeypatch.setattr(torch.mps, "set_rng_state", calls.append)
    with seeded(7, "mps"):
        assert calls == [7]
    assert calls == [7, "before"]


def test_threads_of_one_worker_train_a_module_as_one_thread_does(small, tmp_path, assert_same):
    options = {"preset": "smoke", "steps": 60, "jobs": 1, "progress": False}
    serial = cg.sweep(small, Noisy, range(4), out=tmp_path, **options)
    for result in tmp_path.glob("seed-*/result.*"):
        result.rename(result.with_name("serial"))
    shared = trainer.Trainer(
        tmp_path,
        serial.split,
        serial.config,
        Backend("torch", "cpu"),
        backends.Variant(module=Noisy),
    )
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda seed: shared.train([seed], False, lambda _: None), range(4)))
    assert_same(cg.sweep(small, Noisy, range(4), **options), cg.Run(tmp_path))


def trained(backend, config, examples, seeds):
    vocabulary = Vocabulary.of(examples)
    pairs = vocabulary.pairs(sorted(examples, key=lambda example: len(example.actions)))
    engine = backend.start(config, vocabulary.sizes)
    engine.load({seed: State.fresh(engine.initial(seed)) for seed in seeds})
    rows = np.array([[np.arange(16) + 19 * seed] * 2 for seed in seeds], np.int32)
    return engine.train(pairs, rows, 0), [engine.state(seed).weights for seed in seeds]


def test_packed_products_on_any_threads_give_pytorch_s_numbers(small, monkeypatch):
    monkeypatch.setattr(thread_pool, "_SMALLEST_SHARED", 1)
    config = cg.configure("bahdanau", "smoke", units=272, batch=16, learning_rate=1e-3)
    one, three = (trained(Backend("fused", "cpu", n), config, small.train, [1]) for n in (1, 3))
    np.testing.assert_equal(one, three)
    np.testing.assert_allclose(
        one[0], trained(Backend("torch", "cpu"), config, small.train, [1])[0], rtol=1e-3
    )


@pytest.mark.parametrize("threads", [2, 5])
def test_shared_products_of_any_shape_are_numpy_s(threads, monkeypatch):
    monkeypatch.setattr(thread_pool, "_SMALLEST_SHARED", 50_000)
    pool, rng = thread_pool.ThreadPool(threads), np.random.default_rng(threads)
    product = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * 12)(pool.routine[0])

    def multiply():
        for rows, sixteens, depth in rng.integers(1, (40, 70, 300), (100, 3)).tolist():
            columns = 16 * sixteens
            shapes = (rows, depth), (depth, columns), (rows, columns)
            a, b, c = (rng.integers(-9, 9, shape).astype(np.float32) for shape in shapes)
            expected = c + a @ b  # exact, and wrong if a share is skipped or done twice
            layout = c.ctypes.data, 4 * columns, a.ctypes.data, 4 * depth, 4, b.ctypes.data
            product(*layout, 4 * columns, rows, columns, depth, 1, pool.routine[1])
            np.testing.assert_array_equal(c, expected)
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        pool.run(multiply)
    assert threading.active_count() <= before


@pytest.mark.parametrize("features", ["+avx2", "+avx512f"])
def test_products_from_panels_are_numpy_s_at_either_processor_s_widths(features, monkeypatch):
    with monkeypatch.context() as patch:  # the widths alone: it is compiled for this processor
        patch.setattr(numba.config, "CPU_FEATURES", features)
        spec = importlib.util.find_spec(thread_pool.products.__name__)
        spec.loader.exec_module(products := importlib.util.module_from_spec(spec))
    product = numba.cfunc(numba.void(*[numba.intp] * 12))(products.product).ctypes
    copy, flip = numba.njit(products.copy_to_panels), numba.njit(products.transpose)
    rng = np.random.default_rng(0)
    for rows, columns, depth in (rng.integers(1, 40, (30, 3)) * (1, 16, 16)).tolist():
        a, b = (rng.integers(-9, 9, x).astype("f") for x in ((rows, depth), (depth, columns)))
        panels, flipped, c = np.zeros_like(b), np.zeros_like(b), np.zeros((rows, columns), "f")
        copy(panels, b)
        flip(flipped, b.T.copy(), True)
        np.testing.assert_array_equal(panels, flipped)
        layout = c.ctypes.data, 4 * columns, a.ctypes.data, 4 * depth, 4, panels.ctypes.data
        product(*layout, products.IN_PANELS, rows, columns, depth, 0, 0)
        np.testing.assert_array_equal(c, a @ b)


def test_stacked_seeds_may_part_by_length(small, monkeypatch):
    config, backend = cg.configure("luong", "smoke", batch=16), Backend("torch", "cpu")
    together = trained(backend, config, small.train, [2, 0, 3, 1])
    monkeypatch.setattr(torch_engine, "HOST_SECONDS", 0)
    np.testing.assert_allclose(
        trained(backend, config, small.train, [2, 0, 3, 1])[0], together[0], rtol=1e-4
    )


@given(st.lists(st.integers(1, 48), min_size=1, max_size=30), st.integers(0, 300))
def test_groups_hold_each_seed_once_and_no_cut_would_repay(lengths, worth):
    lengths = np.array(lengths)
    groups = torch_engine.group_by_length(lengths, worth)
    assert sorted(np.concatenate(groups)) == list(range(len(lengths)))
    for own in (lengths[group] for group in groups):
        assert all((own.max() - limit) * (own <= limit).sum() <= worth for limit in own)
    saved = lengths.max() * len(lengths) - sum(lengths[x].max() * len(x) for x in groups)
    assert saved >= worth * (len(groups) - 1)


def test_a_large_seed_is_copied_less_often(small, monkeypatch):
    clock, saves = iter(range(0, 10**9, 20)), []
    monkeypatch.setattr(trainer, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    monkeypatch.setattr(trainer.Trainer, "_save", lambda *_: saves.append(trainer._SAVED_AT_ONCE))
    for limit in (1e9, 5e3):
        monkeypatch.setattr(trainer, "_SAVED_AT_ONCE", limit)
        cg.sweep(small, "luong", preset="smoke", steps=60, progress=False)
    assert saves.count(1e9) > 5 * saves.count(5e3) > 0


def test_the_gpu_s_benchmark_runs():
    rows = on_device("cpu", ["smoke"], [1, 2])["rows"]
    assert [(row["engine"], row["stacked"]) for row in rows] == [
        ("fused", 1),
        ("torch", 1),
        ("torch", 2),
    ]


def test_the_notice_of_compiling_comes_only_with_compiling():
    said = []
    backends.load_fused_engine(lambda _: None)
    backends.load_fused_engine(said.append)
    assert not said
    with on_compiling(lambda: said.append("now")):
        numba.njit(lambda: 1)()
    assert said
