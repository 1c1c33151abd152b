"""A chapter's chores: setting up, checking an exercise, and finding a folder that lasts."""

import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from compgen_utils.display.style import use_style
from compgen_utils.runs.sweeps import parse_seeds
from compgen_utils.runs.warming import warm_ahead


def setup(seeds: int | str | Iterable[int] = 0) -> list[int]:
    """Give figures the book's look, and return the chapter's parameter `seeds` as a list.

    papermill passes "0-3" as text and "3" as a number. Both mean what they mean after `--seeds`.

    >>> cg.setup("0-2,7"), cg.setup(3)
    ([0, 1, 2, 7], [3])
    """
    if "google.colab" in sys.modules:  # where every runtime starts with nothing compiled
        warm_ahead()
    use_style()
    return parse_seeds([seeds] if isinstance(seeds, int) else seeds)


def lasting_folder(name: str) -> Path:
    """A place for the run `name`: `compgen/NAME` on Google Drive in Colab, else `runs/NAME`.

    Colab asks permission to mount the Drive. Pass the folder to `sweep` as `out`, and after a
    disconnection run the same cells again: only what is missing is trained. Drive uploads in its
    own time, so the newest files may be among the missing.

    >>> cg.lasting_folder("jump").name
    'jump'
    """
    if "google.colab" not in sys.modules:
        return Path("runs", name)
    from google.colab import drive

    mount = Path("drive").absolute()
    drive.mount(str(mount))
    return mount / "MyDrive" / "compgen" / name


@contextmanager
def check(name: str) -> Iterator[None]:
    """Run the assertions in a `with` block, and print the verdict on the exercise `name`.

    >>> with cg.check("Exercise 1"):
    ...     assert 1 + 1 == 2
    Exercise 1 is correct.
    """
    try:
        yield
    except NotImplementedError:
        print(f"{name} is not solved yet. Write your code above, and run the cell again.")
    except AssertionError as error:
        print(f"{name} is not right yet. {error}".rstrip())
    except Exception as error:
        line = traceback.extract_tb(error.__traceback__)[-1].line
        print(f"{name} is not right yet. It raised {type(error).__name__}: {error}\n  {line}")
    else:
        print(f"{name} is correct.")
