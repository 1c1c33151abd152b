"""The published files of MCD (Keysers et al. 2020) and COGS (Kim & Linzen 2020)."""

from functools import cache
from importlib import resources

from compgen_utils.datasets.fetching import DataFile
from compgen_utils.datasets.scan import all_commands_file

_HOST = "https://raw.githubusercontent.com/"
COGS_URL = _HOST + "najoungkim/COGS/165a7b669eade971fa47bf568a2e51925360fed8/data/"
MCD_URL = _HOST + "SegwangKim/SCAN/9da9c8af84509a66e10dfbdfefb3d1e83f3d0bea/mcd_split/"
MCD_ROWS_URL = (
    _HOST + "facebookresearch/CompGenRep_MLRC2022/2a92a63e1d5e0ef894b5fc904c821ff4b60ad55c/"
    "baseline_replication/TMCD/tasks/scan/splits/"
)


def cogs_files() -> tuple[DataFile, ...]:
    """Its training, generalisation and dev sets."""
    return tuple(_file("cogs", f"{part}.tsv", COGS_URL) for part in ("train", "gen", "dev"))


def mcd_files(name: str) -> tuple[DataFile, ...]:
    """Its training and test sets, then the dev set's line numbers and the file that they index."""
    sets = (_file("scan_mcd", f"tasks_{part}_{name}.txt", MCD_URL) for part in ("train", "test"))
    return (*sets, _file("scan_mcd", f"{name}.json", MCD_ROWS_URL), all_commands_file())


def _file(folder: str, name: str, base: str) -> DataFile:
    return DataFile(f"{folder}/{name}", base + name, _checksums()[f"{folder}/{name}"])


@cache
def _checksums() -> dict[str, str]:
    listing = resources.files(__package__).joinpath("later_splits.sha256").read_text("utf-8")
    return {path: checksum for checksum, path in map(str.split, listing.splitlines())}
