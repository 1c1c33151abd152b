"""Telling which files in a folder of predictions are seeds, and which only lie beside them."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from compgen_utils.data.tables import listed, role
from compgen_utils.errors import InputError, InputWarning
from compgen_utils.runs.scoring import FilePool

# What editors, file managers, browsers and people call a second copy.
_BACKUP = re.compile(
    r"~|^#.*#$|\(\d+\)|(?<![a-z])(bak|backup|bkp|copy|old|orig|prev|save|swp|te?mp)(?![a-z])",
    re.IGNORECASE,
)


def seed_files(folder: Path, test: str | Path | None) -> list[Path]:
    """The visible files in `folder`, less backups and the `test` file, with seed2 before seed10."""
    found = [x for x in folder.iterdir() if x.name[0] != "."] if folder.is_dir() else [folder]
    if inner := [path for path in found if path.is_dir()]:
        raise InputError(f"{folder} is not a run, and holds the folder {inner[0].name}")
    if test:  # which would score 100%
        found = [path for path in found if not path.samefile(test)]
    if not found:
        raise InputError(f"{folder} holds neither a run nor predictions")
    found.sort(key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.name))
    # A sign that all the files have, as in a model's name, tells none of them apart.
    signs = {path: len(_BACKUP.findall(path.name)) for path in found}
    fewest = min(signs.values())
    kept = [path for path in found if signs[path] == fewest]
    if backups := [path for path in found if signs[path] > fewest]:
        names = listed(path.name for path in backups)
        # A browser saves three seeds as `out.txt`, `out (1).txt` and `out (2).txt`.
        if len(kept) == 1 and any(path.suffix == kept[0].suffix for path in backups):
            raise InputError(
                f"{folder}: cannot tell whether these are seeds or backups: {names}. Move them, "
                "or name the seeds alike, as seed0.txt and seed1.txt"
            )
        message = f"{folder}: left out as backups, by their names: {names}"
        warnings.warn(message, InputWarning, stacklevel=2)
    return kept


def check_seeds(pool: FilePool, by_position: Collection[Path]) -> None:
    """Refuse a file that seems to be the right answers, or another version of a seed's.

    Seeds are named alike but for their numbers, and written alike. A file that is not must have
    answers of its own, and some wrong ones.
    """
    files = list(map(Path, pool.files))
    forms = [(re.sub(r"\d+", "0", file.name), file in by_position) for file in files]
    counts = Counter(forms)
    usual = max(counts, key=counts.__getitem__)
    answers = [hash(row.tobytes()) for row in pool.predictions]
    is_perfect = (pool.accuracy[:, -1] == 1).tolist()
    is_odd = [len(files) > 1 and (form != usual or counts[form] == 1) for form in forms]
    for row, file in enumerate(files):
        is_named = role(file.stem) == "reference" or re.fullmatch(
            r"test([\W_]?(data|set))?", file.stem, re.IGNORECASE
        )
        # Beside seeds that are all perfect and named freely, only its name can tell.
        stands_out = is_odd[row] and (counts[usual] > 1 or not all(is_perfect))
        if is_perfect[row] and (is_named or stands_out):
            raise InputError(
                f"{file} holds the right answers, and seems to be no seed; move it. If it is one, "
                "name and write it as the others, such as seed3.txt"
            )
    for row, file in enumerate(files):
        twins = [files[at].name for at, x in enumerate(answers) if x == answers[row] and at != row]
        if is_odd[row] and (others := _versions(file, files) or (not is_perfect[row] and twins)):
            raise InputError(
                f"{file} and {others[0]} seem to be one seed twice; move one. If they are two, "
                "name them alike, as seed0.txt and seed1.txt"
            )
    imperfect = [x for x, perfect in zip(answers, is_perfect, strict=True) if not perfect]
    if repeated := {x for x, count in Counter(imperfect).items() if count > 1}:
        names = listed(file.name for file, x in zip(files, answers, strict=True) if x in repeated)
        message = f"{files[0].parent}: each of {names} has the same answers as another, and counts"
        warnings.warn(f"{message} as a seed; if one is a copy, move it", InputWarning, stacklevel=2)


def _versions(file: Path, files: Sequence[Path]) -> list[str]:
    """The other files for the same numbered seed, as `seed1_fixed.txt` is for `seed1.txt`."""

    def extends(longer: Path, shorter: Path) -> bool:
        stem = shorter.stem
        if not stem[-1].isdigit() or stem not in longer.name:
            return False
        return bool(re.search(rf"(?<!\d){re.escape(stem)}(?!\d)", longer.name))

    return [x.name for x in files if x != file and (extends(x, file) or extends(file, x))]
