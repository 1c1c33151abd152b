"""SCAN's published files: where they are, and their checksums."""

from functools import cache
from importlib import resources

from compgen_utils.datasets.fetching import DataFile

BASE_URL = (
    "https://raw.githubusercontent.com/brendenlake/SCAN/c4b756cbc010d75c912f16c42c8f15dc6b7e6c8f/"
)


def official_files(split: str) -> tuple[DataFile, DataFile]:
    """The training and test file of a split. `simplified_length` is cut from `length`'s."""
    stem = split.removeprefix("simplified_")
    return _file(f"tasks_train_{stem}.txt"), _file(f"tasks_test_{stem}.txt")


def all_commands_file() -> DataFile:
    return _file("tasks.txt")


def _file(name: str) -> DataFile:
    checksum, path = _catalogue()[name]
    return DataFile(f"scan/{path}", BASE_URL + path, checksum)


@cache
def _catalogue() -> dict[str, tuple[str, str]]:
    listing = resources.files(__package__).joinpath("scan.sha256").read_text("utf-8")
    rows = map(str.split, listing.splitlines())
    return {path.rpartition("/")[2]: (checksum, path) for checksum, path in rows}
