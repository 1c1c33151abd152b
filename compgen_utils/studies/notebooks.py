"""Studies whose models live in a chapter alone. papermill runs its cells tagged `study`."""

import ast
import hashlib
import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import pandas as pd
from safetensors.numpy import load_file

from compgen_utils.compute.machine import resolve
from compgen_utils.data.files import chapters, write_atomically
from compgen_utils.errors import InputError, unknown
from compgen_utils.studies import records
from compgen_utils.studies.records import Record
from compgen_utils.studies.runner import Experiment, Request, Rows, Study

_FOLDER = "notebooks"


class Call(NamedTuple):
    """An expression in a chapter's own names and `seed`. It gives a dictionary of results."""

    chapter: int
    code: str
    seeds: int
    libraries: tuple[str, ...] = ()  # what it needs beyond the package's own requirements


def _pretrained(code: str, seeds: int) -> Call:
    return Call(16, code, seeds, ("transformers",))


CALLS = {
    "patching/jump": Call(11, "patching_test(seed)", 20),
    **{f"verbs/{n}": Call(11, f"verbs_test({n}, seed)", 10) for n in (3, 30, 100, 300)},
    "verbs/300-alone-once": Call(
        11, "verbs_test(300, seed, alone=1, dropout=0.1, steps=15_800, final_rate=1.0)", 3
    ),
    "noisy-streams/jump": Call(11, "accuracies(train_noisy(seed))", 10),
    "meta-learning/learner": Call(15, "meta_test(seed)", 3),
    "fine-tuning/english": _pretrained("fine_tune('english', seed)", 3),
    "fine-tuning/same-nonce": _pretrained("fine_tune('same nonce', seed)", 3),
    "fine-tuning/permuted-actions": _pretrained("fine_tune('permuted actions', seed)", 3),
    "fine-tuning/nonce-actions": _pretrained("fine_tune('nonce actions', seed)", 3),
    "fine-tuning/all-nonce": _pretrained("fine_tune('all nonce', seed)", 3),
    "fine-tuning/random-weights": _pretrained("fine_tune('english', seed, pretrained=False)", 3),
    "prompting/smollm2": _pretrained("prompt_test('HuggingFaceTB/SmolLM2-360M-Instruct', seed)", 5),
    "prompting/flan-t5": _pretrained("prompt_test('google/flan-t5-base', seed)", 5),
    "reversal/pretrained": _pretrained("reversal_test(seed)", 5),
    "addition/none": Call(17, "addition_test(NoPositions, seed, steps=25_000)", 5),
    "addition/absolute": Call(17, "addition_test(Absolute, seed)", 5),
    "addition/rotary": Call(17, "addition_test(Rotary, seed)", 5),
    "addition/coupled": Call(17, "addition_test(Coupled, seed)", 5),
    "addition/coupled-relative": Call(17, "addition_test(CoupledRelative, seed)", 5),
    "reversal-curse/plain": Call(17, "reversal_test(plain_gpt, seed)", 5),
    "reversal-curse/symmetric": Call(17, "reversal_test(Symmetric, seed)", 5),
}
DATA = {  # each study's, in words
    "patching": "Ptr-Luong at long, on 500 test commands of addprim_jump",
    "verbs": "Luong on addprim_jump with invented verbs added",
    "noisy-streams": "chapter 11's NoisyStreams",
    "meta-learning": "Episodes from our family of grammars",
    "fine-tuning": "T5-small on addprim_jump, cut to short answers",
    "prompting": "Draws of 20 examples from addprim_jump, cut to short answers",
    "reversal": "BART-large on samples of 100 contradictions",
    "addition": "A small GPT, trained on random sums of up to 4 digits",
    "reversal-curse": "A small GPT, trained on 300 invented couples",
}
_LAST_CELL = """import json, safetensors.torch, torch
torch.set_num_threads(1)
torch.set_flush_denormal(True)
seed = {seed}
result = {code}
if "weights" in result:
    safetensors.torch.save_file(result.pop("weights"), "weights")
with open("result", "w") as file:
    json.dump(result, file)
"""


def _path(name: str, folder: Path) -> Path:
    return Path(folder, _FOLDER, f"{name}.safetensors")


def _cells(chapter: int) -> tuple[Record, list[Record]]:
    """The notebook, and the cells that define its studies."""
    notebook = json.loads(chapters()[chapter - 1].read_bytes())
    tags = {"parameters", "study"}
    return notebook, [x for x in notebook["cells"] if tags & set(x["metadata"].get("tags", ()))]


def cells_digest(chapter: int) -> str:
    """A hash of the code in the chapter's `study` cells. Comments and layout do not count."""
    cells = [cell for cell in _cells(chapter)[1] if "study" in cell["metadata"]["tags"]]
    code = "\n".join(ast.unparse(ast.parse("".join(cell["source"]))) for cell in cells)
    return hashlib.sha256(code.encode()).hexdigest()[:16]


class _Cells(Experiment):
    def __init__(self, name: str, request: Request) -> None:
        self.name, self.call, self.request = f"{_FOLDER}/{name}", CALLS[name], request
        self.seeds = range(1 if request.preset == "smoke" else self.call.seeds)
        self._weights = _path(name, request.results)
        for library in ("papermill", *self.call.libraries):
            if not find_spec(library):
                raise InputError(f"{request.study} needs {library}: pip install {library}")

    def header(self) -> Record:
        config = {"chapter": self.call.chapter, "call": self.call.code, "size": self.request.preset}
        config["cells"] = cells_digest(self.call.chapter)
        data = {"name": "as the chapter makes it", "source": "generated", "checksum": ""}
        return {"config": config, "data": data}

    def train(self, seeds: Sequence[int]) -> Record:
        import nbformat
        import papermill

        (seed,), device, start = seeds, resolve(self.request.device), perf_counter()
        notebook, cells = _cells(self.call.chapter)
        run = nbformat.reads(json.dumps(notebook | {"cells": cells}), 4)
        last = _LAST_CELL.format(seed=seed, code=self.call.code)
        run.cells.append(nbformat.v4.new_code_cell(last))
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                papermill.execute_notebook(
                    run,
                    None,
                    {"preset": self.request.preset, "device": device},
                    cwd=folder,
                    progress_bar=False,
                    extra_arguments=["--log-level=CRITICAL"],
                )
            except papermill.PapermillExecutionError as error:  # such as a model out of reach
                place = f"{self.name} stopped in chapter {self.call.chapter}"
                raise InputError(f"{place}: {error.ename}: {error.evalue}") from None
            row = json.loads(Path(folder, "result").read_bytes())
            if seed == 0 and Path(folder, "weights").exists():
                self._weights.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self._weights, Path(folder, "weights").read_bytes())
        machine = records.machine("PyTorch", device, *self.call.libraries)
        return {
            "seeds": {seed: row | {"seconds": round(perf_counter() - start), "machine": machine}}
        }


def results(name: str, folder: Path = records.RESULTS) -> pd.DataFrame:
    """What the call `name` of `CALLS` gave, with a row for each seed recorded in `folder`."""
    if name not in CALLS:
        raise unknown("result", name, CALLS)
    rows = records.whole(f"{_FOLDER}/{name}", None, folder)["seeds"]
    return pd.DataFrame(list(rows.values()), list(map(int, rows))).drop(columns="machine")


def weights(name: str, folder: Path = records.RESULTS) -> dict[str, Any]:
    """Seed 0's arrays in `folder`, if the call `name` returns "weights"."""
    return load_file(_path(name, folder))


def _names(request: Request) -> list[str]:
    return [name for name in CALLS if name.startswith(f"{request.study}/")]


def _summary(request: Request) -> Rows:
    tables = {name: results(name, request.results) for name in _names(request)}
    return {
        f"{name.partition('/')[2]}, {key}": values.tolist()
        for name, table in tables.items()
        for key, values in table.select_dtypes(float).items()
    }


STUDY = Study(lambda request: [_Cells(x, request) for x in _names(request)], _summary, ("device",))
