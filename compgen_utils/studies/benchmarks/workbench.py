"""What `select` and `score` cost beside training, on COGS and on a tenth of it."""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from compgen_utils.compute.machine import hardware
from compgen_utils.data.example_files import write_examples
from compgen_utils.data.examples import Split
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError
from compgen_utils.runs.run import Run

FILES = 100
_COMMANDS = {
    "train one seed": "train --train train.txt --test test.txt --model luong --out run --preset {}",
    "select": "select run",
    "select --validation": "select run --validation dev.txt",
    f"score {FILES} files": "score --test test.txt" + " answers.txt" * FILES,
}


def _measured(arguments: str, folder: Path) -> dict[str, float]:
    """The time and peak memory of a command in a process of its own."""
    import psutil

    command = [sys.executable, "-m", "compgen_utils", *arguments.split()]
    start, peak, log = time.perf_counter(), 0, folder / "log"
    with log.open("wb") as out, psutil.Popen(command, cwd=folder, stdout=out, stderr=out) as job:
        while job.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, job.memory_info().rss)
            time.sleep(0.02)
    if job.returncode:
        raise InputError(f"{arguments[:40]} failed: {log.read_text('utf-8', 'replace')[-500:]}")
    return {"seconds": time.perf_counter() - start, "megabytes": peak / 2**20}


def _size(split: Split, share: float, preset: str, folder: Path) -> dict[str, Any]:
    rng, parts = np.random.default_rng(0), {}
    for name in ("train", "test", "dev"):
        examples = getattr(split, name)
        rows = rng.permutation(len(examples))[: max(1, round(share * len(examples)))]
        parts[name] = [examples[row] for row in rows]
        write_examples(folder / f"{name}.txt", parts[name])
    costs = {}
    for name, arguments in tqdm(_COMMANDS.items(), f"{share:.0%} of {split.name}"):
        if name.startswith("score"):
            given = dict(Run(folder / "run").predictions())
            lines = (" ".join(given[example.command]) + "\n" for example in parts["test"])
            (folder / "answers.txt").write_text("".join(lines), "utf-8")
        costs[name] = _measured(arguments.format(preset), folder)
    return {"train": len(parts["train"]), "test": len(parts["test"]), "costs": costs}


def benchmark(preset: str = "book", split: Split | None = None) -> dict[str, Any]:
    """Each command once at each size, start-up included. The run has no dev set of its own."""
    from compgen_utils.runs.sweeps import sweep

    split = split or load_split("cogs")
    sweep("colours", "luong", preset="smoke", device="cpu", progress=False)  # compiles the kernel
    sizes = []
    for share in (0.1, 1.0):
        with tempfile.TemporaryDirectory(prefix="compgen-") as folder:
            sizes.append(_size(split, share, preset, Path(folder)))
    return {"data": split.name, "preset": preset, "hardware": hardware("cpu"), "sizes": sizes}
