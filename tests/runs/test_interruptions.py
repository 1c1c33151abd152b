"""Whatever stops a sweep, the same call finishes it with the numbers of an undisturbed one."""

import _thread
import errno
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from compgen_utils.data.example_files import write_examples
from compgen_utils.errors import InputError
from compgen_utils.runs import trainer
from compgen_utils.runs.run import Run
from compgen_utils.runs.summary import summarise
from compgen_utils.runs.sweeps import sweep

WINDOWS = sys.platform == "win32"
KILL = signal.SIGTERM if WINDOWS else signal.SIGKILL  # there, that cannot be caught
SEEDS, STEPS = 6, 1500


def train(split, out=None, seeds=range(SEEDS), **options):
    return sweep(
        split, "luong", seeds, preset="smoke", steps=STEPS, out=out, device="cpu", **options
    )


@pytest.fixture(scope="module")
def undisturbed(small):
    return train(small, jobs=1)


@pytest.fixture
def interruptible():
    """A background job ignores Ctrl-C, and so would its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def start(small, tmp_path, undisturbed, interruptible):
    """Starts `compgen train` on the same task in another process."""
    command, started = [sys.executable, "-m", "compgen_utils", "train"], []
    for part in ("train", "test"):
        write_examples(tmp_path / part, getattr(small, part))
        command += [f"--{part}", tmp_path / part]
    command += f"--model luong --preset smoke --steps {STEPS} --seeds 0-{SEEDS - 1}".split()

    def launch(*extra):
        arguments = [*command, "--device", "cpu", "--out", tmp_path / "run", *extra]
        started.append(subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.communicate()


def wait_for(folder, pattern):
    deadline = time.monotonic() + 120
    while not any(folder.glob(pattern)):
        assert time.monotonic() < deadline, f"{pattern} never appeared"
        time.sleep(0.005)


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        pytest.param(
            signal.SIGINT,
            130,
            marks=pytest.mark.skipif(WINDOWS, reason="there Ctrl-C goes to a whole console"),
        ),
        (KILL, 1 if WINDOWS else -9),
    ],
)
def test_a_signal_loses_only_seeds_in_flight(
    sent, status, start, small, tmp_path, undisturbed, assert_same
):
    process = start("--jobs", "2")
    wait_for(tmp_path, "run/*/result.safetensors")
    process.send_signal(sent)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == status
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("run/*/result.safetensors")}
    assert 0 < len(kept) < SEEDS
    assert_same(undisturbed, train(small, tmp_path / "run"))
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def test_ctrl_c_is_heard_though_it_ends_no_wait(small, tmp_path, undisturbed, interruptible):
    def press():
        wait_for(tmp_path, "seed-1/.lock")
        _thread.interrupt_main()  # which only sets a flag, as Ctrl-C does on Windows

    with ThreadPoolExecutor(1) as background, pytest.raises(KeyboardInterrupt):
        background.submit(press)
        options = {"preset": "smoke", "steps": 200_000, "device": "cpu", "jobs": 2}
        sweep(small, "luong", "0-1", out=tmp_path, **options)
    assert not Run(tmp_path).seeds


def test_killing_a_sweep_ends_its_worker_processes(start, tmp_path):
    process = start("--jobs", "2", "--engine", "torch", "--steps", "1000000")
    wait_for(tmp_path, "run/seed-0/.lock")
    process.kill()
    with FileLock(tmp_path / "run/seed-0/.lock", timeout=60):
        assert not Run(tmp_path / "run").seeds


def test_two_processes_share_one_folder(start, tmp_path, undisturbed, assert_same):
    processes = [start("--jobs", "1", "--json") for _ in range(2)]
    reports = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert reports[0] == reports[1]
    assert_same(undisturbed, Run(tmp_path / "run"))


def fill_disk_after(monkeypatch, writes):
    real, allowed = os.fsync, iter(range(writes))

    def fsync(descriptor):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("writes", range(10))
def test_a_disk_that_fills_at_any_write(
    writes, small, tmp_path, monkeypatch, undisturbed, assert_same
):
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        fill_disk_after(patch, writes)
        train(small, tmp_path, [0, 1], jobs=1)
    assert not list(tmp_path.rglob("*.tmp"))
    assert_same(train(small, tmp_path, [0, 1]), undisturbed)


@pytest.mark.parametrize("engine", ["fused", "torch"])
def test_a_long_seed_resumes_where_it_was(engine, small, tmp_path, monkeypatch, assert_same):
    options = {"preset": "smoke", "steps": 16, "engine": engine, "device": "cpu"}
    monkeypatch.setattr(trainer, "SAVE_EVERY", 0)
    monkeypatch.setattr(trainer, "_TICK", 0)  # so a copy is saved after every step
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        fill_disk_after(patch, 16)
        sweep(small, "ptr-bahdanau", out=tmp_path, **options)
    halfway = tmp_path / "seed-0/step-8.weights.safetensors"
    written = halfway.stat().st_mtime_ns
    resumed = sweep(small, "ptr-bahdanau", out=tmp_path, **options)
    assert halfway.stat().st_mtime_ns == written
    assert not (tmp_path / "seed-0/resume.safetensors").exists()
    monkeypatch.undo()
    assert_same(resumed, sweep(small, "ptr-bahdanau", **options))


DAMAGE = {
    "cut short": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "one bit changed": lambda data: data[:-2] + bytes([data[-2] ^ 1]) + data[-1:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "name",
    [
        "seed-1/result.safetensors",
        "seed-1/step-750.weights.safetensors",
        "seed-1/step-1500.predictions.safetensors",
        "test.txt",
    ],
)
def test_a_damaged_file_is_named_and_made_again(
    name, damage, small, tmp_path, capsys, undisturbed, assert_same
):
    train(small, tmp_path, [1])
    path = tmp_path / name
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    with pytest.raises(InputError, match=f"{path.name} is damaged"):
        summarise(Run(tmp_path))
        Run(tmp_path).weights(1, 750)
    assert_same(train(small, tmp_path, [1]), undisturbed)
    assert f"{path.name} is damaged" in capsys.readouterr().err


def test_a_cluster_that_loses_a_worker(small, tmp_path, undisturbed, assert_same):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        ThreadPoolExecutor(1) as background,
    ):
        victim = cluster.workers[0].pid
        run = background.submit(train, small, tmp_path, scheduler=cluster.scheduler_address)
        wait_for(tmp_path, "*/step-750.weights.safetensors")
        os.kill(victim, KILL)
        assert len(Run(tmp_path).seeds) < SEEDS
        assert_same(undisturbed, run.result(timeout=180))
