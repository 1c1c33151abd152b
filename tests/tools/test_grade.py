"""The assignments can be solved, and the marks follow the work."""

import csv
import io

import pytest
from nbformat.v4 import new_code_cell

from compgen_utils.errors import InputError
from tools import grade
from tools.chapters import ROOT, read, write


def marks(starter, paths, capsys):
    grade.main(starter, paths)
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


@pytest.mark.parametrize(
    ("name", "mistake", "lost"),
    [
        ("assignment_1", ("ddof=1", "ddof=0"), "Task 4"),
        ("assignment_2", ("1 - y", "y"), "Task 4"),
    ],
)
def test_a_solution_gets_every_point_and_a_mistake_loses_its_own(
    name, mistake, lost, tmp_path, capsys
):
    starter = ROOT / "course" / f"{name}.ipynb"
    solution = (ROOT / "course" / "solutions" / f"{name}.py").read_text("utf-8")
    for stem, code in (("right", solution), ("wrong", solution.replace(*mistake))):
        notebook = read(starter)
        for cell in notebook.cells:
            if cell.metadata.get("tags"):  # a student's own checks must not count
                cell.source = f"print('{lost} is correct.')"
        notebook.cells.insert(-1, new_code_cell(code))
        notebook.cells.append(new_code_cell("raise RuntimeError('the report is not run')"))
        write(tmp_path / f"{stem}.ipynb", notebook)
    paths = [tmp_path / "right.ipynb", tmp_path / "wrong.ipynb", starter]
    right, wrong, untouched = marks(starter, paths, capsys)
    assert (right["total"], right["notes"]) == ("60", "")
    assert (wrong["total"], wrong[lost]) == ("50", "0")
    assert wrong["notes"].startswith(f"{lost} is not right yet")
    assert untouched["total"] == "0"


def test_a_file_that_is_no_notebook_is_left_unmarked(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [tmp_path.joinpath(name).relative_to(tmp_path) for name in ("=1+1", "list", "absent")]
    paths[0].write_text("%PDF")
    paths[1].write_text("[]")
    rows = marks(ROOT / "course" / "assignment_2.ipynb", paths, capsys)
    assert [row["notebook"] for row in rows] == ["'=1+1", "list", "absent"]
    assert all(row["total"] == "" and "cannot be read" in row["notes"] for row in rows)


def test_a_starter_without_checks_is_refused():
    with pytest.raises(InputError, match="has no checks"):
        grade.main(ROOT / "notebooks" / "13_length.ipynb", [])
