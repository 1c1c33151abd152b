"""The files of a run folder. `book/runs.md` describes the format."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from filelock import FileLock
from numpy.typing import NDArray

from compgen_utils.errors import InputError, too_new
from compgen_utils.files import make_folder, write_atomically
from compgen_utils.scan import Split, read_examples, write_examples
from compgen_utils.seq2seq import Config

FORMAT = 1
Arrays = dict[str, NDArray[Any]]


class DamagedError(InputError):
    """A file of a run is missing, cut short or changed."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.problem = f"{path} is damaged ({cause})"

    def __str__(self) -> str:
        return f"{self.problem}; repeat the command that made this run to restore it"


def seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def result_file(folder: Path, seed: int) -> Path:
    """Written last, so a seed is finished exactly when this file exists."""
    return seed_folder(folder, seed) / "result.safetensors"


def resume_file(folder: Path, seed: int) -> Path:
    return seed_folder(folder, seed) / "resume.safetensors"


def checkpoint_file(folder: Path, seed: int, step: int, kind: str) -> Path:
    return seed_folder(folder, seed) / f"step-{step}.{kind}.safetensors"


def _checksum(arrays: Arrays, notes: str) -> str:
    digest = hashlib.sha256(notes.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def write_arrays(path: Path, arrays: Arrays, **notes: Any) -> None:
    """Store arrays and JSON notes with a checksum of both."""
    arrays = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    text = json.dumps(notes, sort_keys=True)
    metadata = {"notes": text, "sha256": _checksum(arrays, text)}
    write_atomically(path, safetensors.numpy.save(arrays, metadata))


def read_arrays(path: Path) -> tuple[Arrays, dict[str, Any]]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            names, metadata = file.keys(), file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in names}
    except FileNotFoundError:
        raise DamagedError(path, "it is missing") from None
    except (safetensors.SafetensorError, ValueError, TypeError):
        raise DamagedError(path, "it is not a whole safetensors file") from None
    if metadata.get("sha256") != _checksum(arrays, metadata.get("notes", "")):
        raise DamagedError(path, "its checksum does not match")
    return arrays, json.loads(metadata["notes"])


def verify_checkpoints(folder: Path, seed: int, steps: tuple[int, ...]) -> None:
    for step in steps:
        for kind in ("weights", "predictions"):
            read_arrays(checkpoint_file(folder, seed, step, kind))


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    if not path.is_file():
        problem = "it has no manifest.json" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run: {problem}")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        newer = manifest["format"] > FORMAT
        if not newer:
            manifest["config"] = Config(**manifest["config"]).stored()
            manifest["data"] = {
                key: manifest["data"][key] for key in ("name", "source", "checksum")
            }
            manifest["variant"] = dict(manifest["variant"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged or is not a run's manifest ({type(error).__name__}: {error}); "
            "restore it, or train in another folder"
        ) from None
    if newer:
        raise too_new(path, manifest["format"])
    return manifest


def read_split(folder: Path, data: dict[str, str]) -> Split:
    parts = []
    for path in (folder / "train.txt", folder / "test.txt"):
        try:
            parts.append(read_examples(path))
        except InputError as error:
            raise DamagedError(path, str(error).removeprefix(str(path)).lstrip(":, ")) from None
    # Predictions are stored in alphabetical order, whatever has since been done to the file's.
    split = Split(data["name"], tuple(sorted(parts[0])), tuple(sorted(parts[1])), data["source"])
    if split.checksum != data["checksum"]:
        raise DamagedError(folder / "train.txt or test.txt", "the checksum does not match")
    return split


def differences(stored: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    """How two manifests disagree about what is being trained."""
    found = [
        f"{name} is {stored[part].get(name)!r} there and {wanted[part].get(name)!r} here"
        for part in ("config", "variant")
        if part in wanted  # only a sequence model can have a variant
        for name in sorted({*stored[part], *wanted[part]})
        if stored[part].get(name) != wanted[part].get(name)
    ]
    there, here = (
        "{name} ({source}, checksum {checksum:.8})".format(**manifest["data"])
        for manifest in (stored, wanted)
    )
    if stored["data"]["checksum"] != wanted["data"]["checksum"]:
        found.append(f"the data is {there} there and {here} here")
    return found


def describe(config: Config, split: Split, variant: dict[str, str]) -> dict[str, Any]:
    data = {"name": split.name, "source": split.source, "checksum": split.checksum}
    return {"format": FORMAT, "config": config.stored(), "data": data, "variant": variant}


def prepare(folder: Path, config: Config, split: Split, variant: dict[str, str]) -> list[str]:
    """Start a run in `folder`, or check that it holds this one. Returns what was repaired."""
    make_folder(folder)
    wanted, path, repaired = describe(config, split, variant), folder / "manifest.json", []
    # The manifest is the first visible file of a run, so it is looked for after the others.
    if any(not entry.name.startswith(".") for entry in folder.iterdir()) and not path.exists():
        raise InputError(f"{folder} holds files but no run; choose a new or empty folder")
    with FileLock(folder / ".lock"):
        if not path.exists():
            write_atomically(path, json.dumps(wanted, indent=2).encode())
        elif found := differences(read_manifest(folder), wanted):
            raise InputError(f"{folder} holds another run: {'; '.join(found)}. Use another folder")
        else:
            try:
                read_split(folder, wanted["data"])
                return []
            except DamagedError as error:
                repaired.append(f"{error.problem}; writing it again")
        write_examples(folder / "train.txt", sorted(split.train))
        write_examples(folder / "test.txt", sorted(split.test))
    return repaired
