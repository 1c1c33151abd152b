"""The published data files: where each is, and its checksum."""

from functools import cache
from importlib import resources

from compgen_utils.data.fetching import DataFile

_HOST = "https://raw.githubusercontent.com/"
SCAN_URL = _HOST + "brendenlake/SCAN/c4b756cbc010d75c912f16c42c8f15dc6b7e6c8f/"
COGS_URL = _HOST + "najoungkim/COGS/165a7b669eade971fa47bf568a2e51925360fed8/data/"
MCD_URL = _HOST + "SegwangKim/SCAN/9da9c8af84509a66e10dfbdfefb3d1e83f3d0bea/mcd_split/"
MCD_ROWS_URL = (
    _HOST + "facebookresearch/CompGenRep_MLRC2022/2a92a63e1d5e0ef894b5fc904c821ff4b60ad55c/"
    "baseline_replication/TMCD/tasks/scan/splits/"
)

SNLI = DataFile(
    "snli/snli_1.0.zip",
    "https://nlp.stanford.edu/projects/snli/snli_1.0.zip",
    "afb3d70a5af5d8de0d9d81e2637e0fb8c22d1235c2749d83125ca43dab0dbd3e",
    94_550_081,
)
GLOVE_6B = DataFile(
    "glove/glove.6B.zip",
    "https://nlp.stanford.edu/data/glove.6B.zip",
    "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
    862_182_613,
)
GLOVE_840B = DataFile(
    "glove/glove.840B.300d.zip",
    "https://nlp.stanford.edu/data/glove.840B.300d.zip",
    "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f",
    2_176_768_927,
)
# What the recorded study read. These are not published, so they have no address.
SNLI_SUBSET = (
    DataFile(
        "snli/snli_train_subset.jsonl",
        "",
        "9ac181fe6b2bd903ae0e4d94a2eb8b8c7aaa39d1759d339c9bd051fe96fbb3e4",
    ),
    DataFile(
        "snli/snli_1.0_dev.jsonl",
        "",
        "9c03faff70182ef086ebfeed2cffbabb5fcc6a84a8b3314decbbb5b01f07f4bf",
    ),
    DataFile(
        "snli/snli_1.0_test.jsonl",
        "",
        "1147550151ca8b16ddb31d8dc0e739a670a65f7c3e64aac5951eaeff103fb220",
    ),
)
GLOVE_SUBSET = DataFile(
    "glove/glove.6B.50d.subset.txt",
    "",
    "9166c12337b20a3380b0d149eb0850616083c5b52a201b209ec0d7fe8b261822",
)

TEXT8 = DataFile(
    "text/text8.zip",
    "https://mattmahoney.net/dc/text8.zip",
    "a6640522afe85d1963ad56c05b0ede0a0c000dddc9671758a6cc09b7a38e5232",
    31_344_016,
)
QUESTIONS = DataFile(
    "analogy/questions-words.txt",
    "https://raw.githubusercontent.com/tmikolov/word2vec/"
    "20c129af10659f7c50e86e3be406df663beff438/questions-words.txt",
    "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36",
    603_955,
)
# What the recorded studies read: text of text8's size and kind, which is not published.
WIKIPEDIA = DataFile(
    "text/enwiki_100mb.txt", "", "ea627c6704bb84be2e4e8359e6c1e4f586f403fc9a230491d51f3f0dbf3f54cb"
)

# Every data set but the splits, by the name that `compgen data` uses.
DATA_SETS = {
    "snli": (SNLI,),
    "glove-6b": (GLOVE_6B,),
    "glove-840b": (GLOVE_840B,),
    "snli-subset": SNLI_SUBSET,
    "glove-subset": (GLOVE_SUBSET,),
    "text8": (TEXT8,),
    "analogies": (QUESTIONS,),
    "wikipedia-100mb": (WIKIPEDIA,),
}


def official_files(split: str) -> tuple[DataFile, DataFile]:
    """The training and test file of a SCAN split. `simplified_length` is cut from `length`'s."""
    stem = split.removeprefix("simplified_")
    return _scan_file(f"tasks_train_{stem}.txt"), _scan_file(f"tasks_test_{stem}.txt")


def all_commands_file() -> DataFile:
    return _scan_file("tasks.txt")


def cogs_files() -> tuple[DataFile, ...]:
    """The training, generalisation and dev sets of COGS (Kim & Linzen 2020)."""
    return tuple(_file("cogs", f"{part}.tsv", COGS_URL) for part in ("train", "gen", "dev"))


def mcd_files(name: str) -> tuple[DataFile, ...]:
    """The files of an MCD split (Keysers et al. 2020).

    They are its training and test sets, the dev set's line numbers, and the file that those index.
    """
    sets = (_file("scan_mcd", f"tasks_{part}_{name}.txt", MCD_URL) for part in ("train", "test"))
    return (*sets, _file("scan_mcd", f"{name}.json", MCD_ROWS_URL), all_commands_file())


@cache
def checksums(listing: str) -> dict[str, str]:
    """By name, the checksums in one of the .sha256 files beside this one."""
    lines = resources.files(__package__).joinpath(listing).read_text("utf-8").splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}


def _scan_file(name: str) -> DataFile:
    listed = checksums("scan.sha256")
    (path,) = (path for path in listed if path.rpartition("/")[2] == name)
    return DataFile(f"scan/{path}", SCAN_URL + path, listed[path])


def _file(folder: str, name: str, base: str) -> DataFile:
    path = f"{folder}/{name}"
    return DataFile(path, base + name, checksums("later_splits.sha256")[path])
