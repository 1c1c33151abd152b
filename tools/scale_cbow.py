"""Measure how CBOW's time and memory grow with the text: python -m tools.scale_cbow.

Each size runs in a process of its own, on the Wikipedia text repeated, for one pass on one thread.
"""

import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from compgen_utils.data.fetching import fetch
from compgen_utils.data.files import read_bytes, write_atomically
from compgen_utils.data.published import WIKIPEDIA
from compgen_utils.studies import benchmarks

SIZES = (("linear", 100, 1), ("linear", 100, 10), ("broken-stick", 400, 1))  # model, D, copies


def measure(folder: Path, model: str, dimensions: int, copies: int) -> dict[str, object]:
    from compgen_utils.word2vec.cbow import train
    from compgen_utils.word2vec.corpus import read_corpus

    start = time.process_time()
    corpus = read_corpus(folder / "text", min_count=5 * copies)  # the same vocabulary each time
    reading = time.process_time() - start
    checkpoint = folder / f"{model}-{copies}.npz"
    train(corpus, model, dimensions=dimensions, passes=1, threads=1, checkpoint=checkpoint)
    training = time.process_time() - start - reading
    (peak,) = (
        line
        for line in Path("/proc/self/status").read_text("utf-8").splitlines()
        if line.startswith("VmHWM")
    )
    return {
        "model": model,
        "dimensions": dimensions,
        "words": corpus.length,
        "reading": round(reading, 1),
        "training": round(training, 1),
        "megabytes": round(int(peak.split()[1]) * 1024 / 1e6),
    }


if __name__ == "__main__":
    if sys.platform != "linux":
        sys.exit("This reads peak memory from /proc, so it needs Linux.")
    text, rows = read_bytes(fetch(WIKIPEDIA)), []
    with TemporaryDirectory() as folder:
        for size in SIZES:
            with Path(folder, "text").open("wb") as file:
                file.writelines([text, b" "] * size[2])
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                rows.append(process.submit(measure, Path(folder), *size).result())
    write_atomically(
        Path(benchmarks.__file__).with_name("cbow_scaling.json"),
        json.dumps({"rows": rows}, indent=1).encode(),
    )
