"""Mark assignments: python -m tools.grade STARTER NOTEBOOK... prints a table as CSV."""

import csv
import sys
import tempfile
from copy import deepcopy
from itertools import takewhile
from pathlib import Path

import nbformat
import typer
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from compgen_utils.display.comparison import csv_text
from compgen_utils.errors import InputError
from tools.chapters import read

_SECONDS = 300  # for one cell


def _points(cell: NotebookNode) -> int:
    tags = cell.metadata.get("tags", ())
    return sum(int(tag.removeprefix("points:")) for tag in tags if tag.startswith("points:"))


def _name(check: NotebookNode) -> str:
    return str(check.source.split('"')[1])  # from its first line, `with cg.check("NAME"):`


def _opened(path: Path) -> NotebookNode:
    try:
        return read(path)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} cannot be read as a notebook: {error}") from None


def grade(checks: list[NotebookNode], handed_in: NotebookNode) -> tuple[list[int], str]:
    """The points that a notebook's code earns on each of `checks`, and what went wrong."""
    work = takewhile(lambda cell: not cell.source.startswith("## Report"), handed_in.cells)
    cells = [cell for cell in work if cell.cell_type == "code" and not _points(cell)]
    notebook = nbformat.v4.new_notebook()
    notebook.cells = deepcopy(cells + checks)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client = NotebookClient(
            notebook, timeout=_SECONDS, allow_errors=True, kernel_name="python3"
        )
        client.execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    points, notes = [], [f"{x.ename}: {x.evalue}" for x in outputs if x.output_type == "error"]
    for check in notebook.cells[len(cells) :]:
        printed = "".join(x.text for x in check.outputs if x.get("name") == "stdout").strip()
        passed = printed.endswith(f"{_name(check)} is correct.")
        points.append(_points(check) * passed)
        notes += [] if passed else [printed[max(0, printed.rfind(_name(check))) :]]
    return points, " ".join(" ".join(notes).split())


def main(starter: Path, notebooks: list[Path]) -> None:
    """Run each notebook's code against the starter's checks."""
    if not (checks := [cell for cell in _opened(starter).cells if _points(cell)]):
        raise InputError(f"{starter} has no checks; name the starter notebook first")
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["notebook", *map(_name, checks), "total", "notes"])
    for path in notebooks:
        try:
            points, notes = grade(checks, _opened(path))
            marks: list[object] = [*points, sum(points)]
        except (InputError, CellTimeoutError, DeadKernelError) as error:
            marks, notes = [""] * (len(checks) + 1), f"not marked: {str(error).splitlines()[0]}"
        table.writerow([csv_text(str(path)), *marks, csv_text(notes)])


if __name__ == "__main__":
    try:
        typer.run(main)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
