"""The files of a run folder. `book/runs.md` describes the format."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from filelock import FileLock
from numpy.typing import NDArray

from compgen_utils.analysis.pool import category_rows
from compgen_utils.data.example_files import parse_stored, write_examples
from compgen_utils.data.examples import Example, Split, checksum
from compgen_utils.data.files import make_folder, write_atomically
from compgen_utils.errors import InputError, too_new
from compgen_utils.runs import identity
from compgen_utils.runs.audit import Audit
from compgen_utils.runs.migration import migrate
from compgen_utils.seq2seq.families import restore
from compgen_utils.seq2seq.settings import Settings

FORMAT = 2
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
        manifest = migrate(manifest)
        if not newer:
            manifest["config"] = restore(manifest["config"]).stored()
            manifest["data"] |= {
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


def stored_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest, if a run has begun in `folder`."""
    return read_manifest(folder) if (folder / "manifest.json").is_file() else None


def stored_audit(manifest: dict[str, Any] | None) -> Audit | None:
    """What a run found in its data when it began, if it recorded that."""
    if manifest and "findings" in manifest:
        return Audit(manifest["findings"], manifest.get("word_classes"))
    return None


def _read_examples(path: Path) -> tuple[Example, ...]:
    # Predictions are stored in alphabetical order, whatever has since been done to the file's.
    try:
        return tuple(sorted(parse_stored(path.read_text("utf-8"))))
    except FileNotFoundError:
        raise DamagedError(path, "it is missing") from None
    except UnicodeDecodeError:
        raise DamagedError(path, "it is not UTF-8 text") from None
    except InputError as error:
        raise DamagedError(path, str(error)) from None


def _read_json(path: Path, default: Any) -> Any:
    try:
        found = json.loads(path.read_bytes()) if path.exists() else default
    except ValueError:
        found = None
    if type(found) is not type(default):
        raise DamagedError(path, "it is not the JSON that was written")
    return found


def read_split(folder: Path, data: dict[str, str]) -> Split:
    train, test = (_read_examples(folder / name) for name in ("train.txt", "test.txt"))
    if checksum(train, test) != data["checksum"]:
        raise DamagedError(folder / "train.txt or test.txt", "the checksum does not match")
    dev = _read_examples(folder / "dev.txt") if "dev" in data else ()
    if dev and checksum(dev) != data["dev"]:
        raise DamagedError(folder / "dev.txt", "the checksum does not match")
    try:
        groups = _read_json(folder / "categories.json", {}).items()
        categories = {name: tuple(test[row] for row in rows) for name, rows in groups}
    except (IndexError, TypeError):
        raise DamagedError(folder / "categories.json", "a row is not in test.txt") from None
    return Split(data["name"], train, test, data["source"], dev, categories)


def stored_order(split: Split) -> Split:
    """The split as a run holds it: in alphabetical order, so that no file's order matters."""
    train, test, dev = (tuple(sorted(part)) for part in (split.train, split.test, split.dev))
    rows = category_rows(split.categories, test)
    categories = {name: tuple(test[row] for row in sorted(each)) for name, each in rows.items()}
    return Split(split.name, train, test, split.source, dev, categories)


def asked_seeds(folder: Path) -> set[int]:
    """Every seed that a sweep has been asked for or has begun."""
    begun = (path.name.removeprefix("seed-") for path in folder.glob("seed-*"))
    named = (*map(str, _read_json(folder / "seeds.json", [])), *begun)
    return {int(name) for name in named if name.isdecimal()}


def _unequal(stored: Mapping[str, Any], wanted: Mapping[str, Any], what: str = "{}") -> list[str]:
    return [
        f"{what.format(name)} is {stored.get(name)!r} there and {wanted.get(name)!r} here"
        for name in sorted({*stored, *wanted})
        if stored.get(name) != wanted.get(name)
    ]


def differences(stored: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    """How two manifests, or two headers of records, disagree about what is being trained."""
    found = _unequal(stored["config"], wanted["config"])
    found += _unequal(stored.get("variant", {}), wanted.get("variant", {}))
    if stored["data"]["checksum"] != wanted["data"]["checksum"]:
        there, here = (
            "{name} ({source}, checksum {checksum:.8})".format(**manifest["data"])
            for manifest in (stored, wanted)
        )
        found.append(f"the data is {there} there and {here} here")
    elif stored["data"].get("dev") != wanted["data"].get("dev"):
        there, here = (each["data"].get("dev", "none")[:8] for each in (stored, wanted))
        found.append(f"the dev set's checksum is {there} there and {here} here")
    then, now = (manifest.get("behaviour", {}) for manifest in (stored, wanted))
    for part, what in (("constants", "{}"), ("shapes", "the shape of {}")):
        if part in then and part in now:
            found += _unequal(then[part], now[part], what)[:5]
    comparable = not found and "probe" in then and "probe" in now
    if comparable and not identity.behaves_alike(then["probe"], now["probe"]):
        found.append(
            "your code gives other numbers than it did there, so a global, an argument or a "
            "function that it uses has changed"
        )
    return found


def check_same(
    place: Path, what: str, stored: dict[str, Any] | None, wanted: dict[str, Any]
) -> None:
    """Refuse to add to what `place` holds, if that was trained with other settings or data."""
    if stored and (found := differences(stored, wanted)):
        raise InputError(f"{place} holds another {what}: {'; '.join(found)}. Use another folder")


def describe(config: Settings, split: Split, variant: dict[str, str]) -> dict[str, Any]:
    data = {"name": split.name, "source": split.source, "checksum": split.checksum}
    data |= {"dev": checksum(split.dev)} if split.dev else {}
    return {"format": FORMAT, "config": config.stored(), "data": data, "variant": variant}


def _with_shapes(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    """If the manifest does not say how a reader's code behaved, a checkpoint gives its shapes."""
    if manifest["variant"] and "behaviour" not in manifest:
        for path in folder.glob("seed-*/step-*.weights.safetensors"):
            with suppress(DamagedError):
                return manifest | {"behaviour": {"shapes": identity.shapes(read_arrays(path)[0])}}
    return manifest


def prepare(
    folder: Path,
    config: Settings,
    split: Split,
    variant: dict[str, str],
    seeds: Iterable[int] = (),
    **notes: Any,
) -> list[str]:
    """Start a run in `folder`, or check that it holds this one. Returns what was repaired.

    `split` is in `stored_order`. A new run's manifest also gets the `notes`.
    """
    make_folder(folder)
    wanted, path = describe(config, split, variant) | notes, folder / "manifest.json"
    # The manifest is the first visible file of a run, so it is looked for after the others.
    if any(not entry.name.startswith(".") for entry in folder.iterdir()) and not path.exists():
        raise InputError(f"{folder} holds files but no run; choose a new or empty folder")
    with FileLock(folder / ".lock"):
        repaired, asked = [], set(seeds)
        if is_new := not path.exists():
            write_atomically(path, json.dumps(wanted, indent=2).encode())
        else:
            check_same(folder, "run", _with_shapes(read_manifest(folder), folder), wanted)
            try:
                asked |= asked_seeds(folder)
                read_split(folder, wanted["data"])
            except DamagedError as error:
                repaired.append(f"{error.problem}; writing it again")
        if is_new or repaired:
            for part in ("train", "test", "dev"):
                if examples := getattr(split, part):
                    write_examples(folder / f"{part}.txt", examples)
        if split.categories or repaired:
            rows = category_rows(split.categories, split.test)
            listed = json.dumps({name: sorted(each.tolist()) for name, each in rows.items()})
            write_atomically(folder / "categories.json", listed.encode())
        write_atomically(folder / "seeds.json", json.dumps(sorted(asked)).encode())
    return repaired
