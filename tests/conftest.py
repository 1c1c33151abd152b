"""Keep every test, and every process it starts, off the network and out of the user's cache.

One test of chapter 16 lifts the first rule, to run a real pretrained model.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from compgen_utils.data.examples import Split
from compgen_utils.data.grammar import all_examples
from compgen_utils.studies import runner
from compgen_utils.studies.runner import Request

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


def pytest_configure(config):
    cache = tempfile.TemporaryDirectory(prefix="compgen-cache-")
    config.add_cleanup(cache.cleanup)
    os.environ.update(COMPGEN_OFFLINE="1", COMPGEN_CACHE=cache.name, HF_HOME=cache.name)
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # or idle threads take other tests' time
    if folder := os.environ.get("COMPGEN_DATA"):
        os.environ["COMPGEN_DATA"] = str(Path(folder).resolve())  # some tests change folder


@pytest.fixture(scope="session")
def repository(pytestconfig):
    return pytestconfig.rootpath


@pytest.fixture
def no_data(monkeypatch, tmp_path):
    """A machine with no data folder and an empty cache."""
    monkeypatch.delenv("COMPGEN_DATA", raising=False)
    monkeypatch.setenv("COMPGEN_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def official_data():
    """The folder that holds SCAN's official files."""
    folder = os.environ.get("COMPGEN_DATA")
    if not folder or not Path(folder, "scan").is_dir():
        pytest.skip("set COMPGEN_DATA to a folder that holds the official files under scan/")
    return Path(folder)


@pytest.fixture(scope="session")
def small():
    """The 102 commands without a conjunction: a task that is learned in a second."""
    examples = [e for e in all_examples() if not {"and", "after"} & set(e.command)]
    shuffled = [examples[row] for row in np.random.default_rng(0).permutation(len(examples))]
    return Split("small", tuple(shuffled[:70] + shuffled[:5]), tuple(shuffled[70:]))


@pytest.fixture(scope="session")
def assert_same():
    """Checks that two runs agree to the last bit on the seeds of the first."""

    def check(run, other):
        rows = [other.seeds.index(seed) for seed in run.seeds]
        np.testing.assert_array_equal(run.losses, other.losses[rows])
        np.testing.assert_array_equal(run.accuracy, other.accuracy[rows])
        np.testing.assert_array_equal(run.train_accuracy, other.train_accuracy[rows])
        for seed in run.seeds:
            for step in run.steps:
                np.testing.assert_equal(run.weights(seed, step), other.weights(seed, step))
                assert run.predictions(seed, step) == other.predictions(seed, step)

    return check


@pytest.fixture(scope="session")
def reproduce():
    """`compgen reproduce`, in this process."""
    return lambda *what, **options: runner.reproduce(Request.into(*what, **options))
