"""Which existing files a command may replace: only those that it wrote itself."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from compgen_utils.data.fetching import cache_folder
from compgen_utils.data.files import make_folder, write_atomically
from compgen_utils.errors import InputError


def check_page(path: Path | None, force: bool, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse a place for `--html` before any work is done."""
    if not path:
        return
    if path.is_dir():
        raise InputError(f"--html needs a file's name, and {path} is a folder")
    if not path.exists():
        return
    if any(path.samefile(each) for each in inputs if each and each.exists()):
        raise InputError(f"--html would overwrite {path}, which is being scored")
    from compgen_utils.display.report import HEADING

    with path.open("rb") as file:
        start = file.read(2**16)
    ours = start.startswith(b"<!doctype html>") and HEADING.encode() in start
    if start and not ours and not force:
        raise InputError(
            f"--html would overwrite {path}, which is not a compgen report; "
            "choose another name, or pass --force"
        )


def _receipt(path: Path, contents: bytes) -> Path:
    """An empty file in the cache, which says that these contents were written there by us."""
    digest = hashlib.sha256(bytes(path.resolve()) + b"\0" + contents).hexdigest()
    return cache_folder() / "exported" / digest


def write_own(folder: Path, files: Mapping[str, bytes | None], force: bool) -> None:
    """Write all of `files` or none. One that is None goes, if an earlier call left it there."""
    paths = {folder / name: contents for name, contents in files.items()}
    there = {path: path.read_bytes() for path in paths if path.exists()}
    ours = {path for path, old in there.items() if _receipt(path, old).exists()}
    others = [x for x, old in there.items() if x not in ours and paths[x] not in (old, None)]
    if others and not force:
        raise InputError(
            f"{folder} holds other versions of {', '.join(path.name for path in others)}; "
            "choose another folder, or pass --force to replace them"
        )
    make_folder(folder)
    for path, contents in paths.items():
        if contents is None:
            if path in ours:
                path.unlink()
        elif there.get(path) != contents:
            write_atomically(path, contents)
            with suppress(OSError):  # without a receipt, the next change needs --force
                _receipt(path, contents).parent.mkdir(parents=True, exist_ok=True)
                _receipt(path, contents).touch()
