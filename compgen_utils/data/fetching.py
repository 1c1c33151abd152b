"""Finding a data file: in the folder COMPGEN_DATA, then the user's cache, then by download."""

import hashlib
import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import platformdirs

from compgen_utils.data.files import read_bytes
from compgen_utils.errors import InputError

TIMEOUT_SECONDS = 30  # of silence in a download; a connection gets a third as long
RETRIES = 2
_PAUSE_SECONDS = 60
_SUFFIXES = ("", ".gz", ".xz", ".zip")
# Host -> the reason, the notebook cell and the time, so that a dead host costs one wait.
_failures: dict[str, tuple[str, int | None, float]] = {}
Loaded = TypeVar("Loaded")


class DataUnavailableError(InputError):
    """A data file is not on this machine and could not be downloaded."""


@dataclass(frozen=True)
class DataFile:
    """A file's place in a data folder, its address, and its unpacked checksum.

    A name that ends in .zip is an archive, which is checked whole and read in place.
    A file with no address is not published, and can only be supplied.
    """

    name: str
    url: str
    sha256: str
    size: int = 0  # in bytes, of an archive


def cache_folder() -> Path:
    """Where downloads are kept: COMPGEN_CACHE, else the system's cache folder."""
    chosen = os.environ.get("COMPGEN_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("compgen")


def data_folder() -> Path | None:
    """The folder that COMPGEN_DATA names, which is only ever read."""
    chosen = os.environ.get("COMPGEN_DATA")
    if not chosen:
        return None
    folder = Path(chosen).expanduser()
    if not folder.is_dir():
        raise InputError(f"COMPGEN_DATA is {chosen}, which is not a folder; correct or unset it")
    return folder


def find(file: DataFile) -> Path | None:
    """A verified copy of `file` on this machine, if there is one."""
    for path in _copies(file, data_folder()):
        if not _matches(path, file):
            which = "official" if file.url else "book's"
            raise InputError(
                f"{path}: not the {which} file (its checksum differs); remove it"
                + (f", or replace it with {file.url}" if file.url else "")
            )
        return path
    for path in _copies(file, cache_folder()):
        try:
            if _matches(path, file):
                return path
        except InputError:
            continue  # the cache is ours, so a damaged copy is simply fetched again
    return None


def fetch(file: DataFile) -> Path:
    """A verified copy of `file`, downloaded into the cache if need be."""
    if path := find(file):
        return path
    if not file.url:
        raise DataUnavailableError(f"{file.name} is not in COMPGEN_DATA, and is not published")
    host = urlsplit(file.url).netloc
    if os.environ.get("COMPGEN_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        raise _unavailable(file, "COMPGEN_OFFLINE forbids downloads")
    reason, cell, when = _failures.get(host, ("", None, -math.inf))
    if cell == _cell() and time.monotonic() < when + _PAUSE_SECONDS:
        raise _unavailable(file, f"an earlier download failed ({reason})")
    try:
        return _download(file)
    except (OSError, ValueError) as error:
        _failures[host] = (reason := _reason(error)), _cell(), time.monotonic()
        raise _unavailable(file, f"the download failed ({reason})") from error


def _cell() -> int | None:
    """In a notebook, a number that changes whenever a cell is run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.execution_count if shell else None


def in_reach(load: Callable[[str, str | None], Loaded], preset: str, official: DataFile) -> Loaded:
    """`load(preset, data)` on the first that can be had: real data, else synthetic.

    The book's own data comes before `official`, unless that is here already.
    """
    if preset != "smoke":
        for data in ("official", None) if find(official) else (None, "official"):
            with suppress(DataUnavailableError):
                return load(preset, data)
    return load(preset, "synthetic")


def _copies(file: DataFile, folder: Path | None) -> list[Path]:
    suffixes = ("",) if file.name.endswith(".zip") else _SUFFIXES
    paths = [folder / (file.name + suffix) for suffix in suffixes] if folder else []
    return [path for path in paths if path.is_file()]


def _matches(path: Path, file: DataFile) -> bool:
    if file.name.endswith(".zip"):
        status = path.stat()
        return _digest(path, status.st_size, status.st_mtime_ns) == file.sha256
    data = read_bytes(path)
    as_published = data.replace(b"\r\n", b"\n")  # Git on Windows rewrites line ends
    return any(hashlib.sha256(form).hexdigest() == file.sha256 for form in (data, as_published))


@cache
def _digest(path: Path, size: int, changed: int) -> str:
    """Streamed, and worked out again only if the file changes: an archive may have gigabytes."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _download(file: DataFile) -> Path:
    import pooch  # slow to import, and seldom needed

    patience = (TIMEOUT_SECONDS / 3, TIMEOUT_SECONDS)
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=patience)
    files = pooch.Pooch(
        cache_folder(), "", {file.name: file.sha256}, {file.name: file.url}, retry_if_failed=RETRIES
    )
    # pooch writes to a temporary file, and renames it only if the checksum is right.
    files.fetch(file.name, downloader=downloader)
    return cache_folder() / file.name


def _reason(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP status {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the file was cut short"
    if isinstance(error, requests.RequestException):
        return "the host could not be reached or did not answer"
    if isinstance(error, OSError):
        return f"cannot write to {cache_folder()}: {error.strerror}"
    return "the file had the wrong checksum"


def _unavailable(file: DataFile, reason: str) -> DataUnavailableError:
    return DataUnavailableError(
        f"{Path(file.name).name} is not on this machine, and {reason}. To supply it by hand, "
        f"save {file.url} as DIR/{file.name} and set COMPGEN_DATA=DIR"
    )
