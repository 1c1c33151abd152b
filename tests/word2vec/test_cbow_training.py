"""Training: what it learns, that it repeats, and that it resumes."""

import io
import json
import tracemalloc

import numpy as np
import pytest

from compgen_utils.errors import InputError
from compgen_utils.word2vec import cbow
from compgen_utils.word2vec.cbow import train
from compgen_utils.word2vec.config import MODELS
from compgen_utils.word2vec.corpus import from_text
from compgen_utils.word2vec.synthetic import QUESTIONS, synthetic_corpus
from compgen_utils.word2vec.vectors import evaluate

SMALL = {"dimensions": 20, "passes": 3, "threads": 1, "progress": False}


def same(first, second):
    return all(np.array_equal(first.weights[name], w) for name, w in second.weights.items())


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("model", MODELS)
def test_it_finds_planted_analogies(corpus, model, threads):
    trained = train(corpus, model, threads=threads, dimensions=50, passes=5, sample=1e-3)
    assert evaluate(trained.vectors, QUESTIONS).accuracy > 0.9
    untrained = train(corpus, model, rate=0, passes=1, progress=False)
    assert evaluate(untrained.vectors, QUESTIONS).accuracy < 0.1


@pytest.mark.parametrize("model", MODELS)
def test_one_thread_repeats_exactly(corpus, model):
    first, again, other = (train(corpus, model, seed=seed, **SMALL) for seed in (4, 4, 5))
    assert same(first, again)
    assert not same(first, other)


@pytest.mark.parametrize("model", MODELS)
def test_an_interrupted_run_resumes_to_the_same_weights(corpus, model, tmp_path, monkeypatch):
    path, descend, calls = tmp_path / "new" / "run.npz", cbow.kernel.descend, []

    def counted(*arguments):
        calls.append(descend(*arguments))
        if len(calls) == 5:  # a pass has three chunks
            raise KeyboardInterrupt

    monkeypatch.setattr(cbow.kernel, "descend", counted)
    with pytest.raises(KeyboardInterrupt):
        train(corpus, model, checkpoint=path, **SMALL)
    before = len(calls)
    resumed = train(corpus, model, checkpoint=path, **SMALL)
    assert len(calls) - before == 6
    assert same(resumed, train(corpus, model, **SMALL))
    assert [entry.name for entry in path.parent.iterdir()] == ["run.npz"]


def test_a_checkpoint_of_format_1_opens(repository, tmp_path):
    stored = (repository / "tests" / "word2vec" / "format_1.npz").read_bytes()
    (tmp_path / "run.npz").write_bytes(stored)
    corpus = from_text(" ".join(f"w{i * i % 47}" for i in range(2000)))
    settings = {"dimensions": 3, "passes": 1, "rate": 0.05, "start": 0.5, "offset_rate": 0.5}
    model = train(corpus, "broken-stick", checkpoint=tmp_path / "run.npz", seed=7, **settings)
    for name, weights in model.weights.items():
        np.testing.assert_array_equal(weights, np.load(io.BytesIO(stored))[name])


def test_another_run_s_file_is_refused_and_kept(corpus, tmp_path):
    path = tmp_path / "run.npz"
    train(corpus, checkpoint=path, **SMALL)
    whole = path.read_bytes()
    with pytest.raises(InputError, match="window is 8 there and 2 here; seed is 0 there and 1"):
        train(corpus, checkpoint=path, seed=1, window=2, **SMALL)
    with pytest.raises(InputError, match="the corpus's checksum is"):
        train(synthetic_corpus(250_000, seed=1), checkpoint=path, **SMALL)
    middle = len(whole) // 2
    for content in (b"", b"my notes", whole[:middle], whole[:middle] + b"xx" + whole[middle + 2 :]):
        path.write_bytes(content)
        with pytest.raises(InputError, match="is damaged or is not a CBOW checkpoint"):
            train(corpus, checkpoint=path, **SMALL)
        assert path.read_bytes() == content
    np.savez(path, notes=np.frombuffer(json.dumps({"format": 2}).encode(), np.uint8))
    with pytest.raises(InputError, match="format 2; upgrade"):
        train(corpus, checkpoint=path, **SMALL)


def test_progress_goes_to_stderr(corpus, capsys):
    train(corpus, **SMALL | {"progress": True})
    printed = capsys.readouterr()
    assert "1 CPU thread: 100%" in printed.err
    assert not printed.out


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "skip-gram"}, "unknown model"),
        ({"epochs": 2}, "unknown setting 'epochs'.*passes"),
        ({"dimensions": 0}, "dimensions must be a whole number"),
        ({"rate": float("nan")}, "rate must be a number"),
        ({"shared": 6}, "multiple of 4"),
        ({"threads": 0}, "threads must be"),
        ({"seed": -1}, "seed must be"),
        ({"rate": 10, "sample": 0, "passes": 1}, "diverged in pass 1"),
    ],
)
def test_bad_settings_are_named(corpus, settings, message):
    with pytest.raises(InputError, match=message):
        train(corpus, progress=False, **settings)


def test_a_longer_text_costs_a_few_bytes_a_word(monkeypatch):
    monkeypatch.setattr("compgen_utils.word2vec.corpus._PIECE", 1000)
    piece, peaks = " ".join(f"w{i % 997}" for i in range(2000)) + " ", []
    for pieces in (60, 120):
        tracemalloc.start()
        from_text([piece] * pieces)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 8 * 60 * 2000
