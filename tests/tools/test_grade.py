"""The assignments can be solved, and the marks follow the work."""

import csv
import io
import os
import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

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


def solved(name, *replacements):
    """The starter, with each stub replaced by the solution's definition."""
    solution = (ROOT / "course" / "solutions" / f"{name}.py").read_text("utf-8")
    for old, new in replacements:
        assert old in solution
        solution = solution.replace(old, new)
    imports, *definitions = solution.split("\n\n\n")
    notebook = read(ROOT / "course" / f"{name}.ipynb")
    stubs = [x for x in notebook.cells if x.cell_type == "code" and "NotImplemented" in x.source]
    for stub, definition in zip(stubs, definitions, strict=True):
        stub.source = f"{imports}\n{definition}"
    return notebook, stubs


def test_nothing_that_a_student_ordinarily_does_changes_a_mark(tmp_path):
    notebook, (pairs, fit, violations, augment, wrapper) = solved("assignment_2")
    cells = notebook.cells
    pairs.source += "\nimport os, sys\nos.chdir('..')\nsys.stdout = sys.__stdout__\nprint('noise')"
    pairs.source += "\nproduct_ = product\nsorted = set = 3"
    fit.source = f"## Report the loss\n%time 1\n{fit.source}"
    cells.insert(cells.index(fit), new_markdown_cell("## Report the loss"))
    cells.insert(cells.index(fit), cells[cells.index(fit) + 1])  # its check, copied above it
    # An answer and its check in one cell, after which the answer's name is used again.
    violations.source += f"\n{cells.pop(cells.index(violations) + 1).source}\nviolations = 0.5"
    augment.metadata["tags"] = ["points:10", "skip-execution"]
    del cells[cells.index(augment) + 1]  # its check
    cells.insert(cells.index(wrapper) + 1, cells.pop(cells.index(wrapper)))  # below its check
    cells.insert(cells.index(wrapper), new_code_cell("augment = None\nraise ValueError('Łódź')"))
    for cell in cells:
        cell.pop("id", None)
    notebook.nbformat_minor = 4
    paths = [tmp_path / name for name in ("Łucja.ipynb", "ends.ipynb")]
    write(paths[0], notebook)
    cells.insert(1, new_code_cell("import os; os._exit(1)"))
    cells[1].pop("id")
    write(paths[1], notebook)
    starter = ROOT / "course" / "assignment_2.ipynb"
    command = [sys.executable, "-m", "tools.grade", starter, *paths[::-1]]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output(command, env=environment, cwd=ROOT, encoding="utf-8")
    ended, student = csv.DictReader(io.StringIO(printed))
    assert (ended["total"], ended["notes"]) == ("", "not marked: its code ended the kernel")
    assert student["notebook"].endswith("Łucja.ipynb")
    assert (student["total"], student["notes"]) == ("60", "ValueError: Łódź")


def test_a_slow_cell_is_interrupted_and_marking_goes_on(monkeypatch):
    notebook, _ = solved("assignment_2")
    notebook.cells.insert(2, new_code_cell("import time; time.sleep(600)"))
    checks = grade.read_checks(ROOT / "course" / "assignment_2.ipynb")
    monkeypatch.setattr(grade, "_SECONDS", 20)
    points, notes = grade.grade({"Task 1": checks["Task 1"]}, notebook)
    assert points == [10]
    assert "KeyboardInterrupt" in notes


@pytest.mark.parametrize(
    ("change", "name", "hint"),
    [
        (("(queries @ keys.mT)", "(queries @ keys.mT / keys.shape[-1] ** 0.5)"), "Task 2", None),
        (("attend(queries, states, states, mask)]", "queries]"), "Task 3, its form", "Call your"),
        (("    u, v =", "    stats.ttest_ind(a, b)\n    u, v ="), "Task 4", "use only stats.t"),
    ],
)
def test_a_check_asks_what_its_task_asks(change, name, hint):
    checks = grade.read_checks(ROOT / "course" / "assignment_1.ipynb")
    notebook, _ = solved("assignment_1", change)
    notebook.cells = [x for x in notebook.cells if not x.metadata.get("tags") or name in x.source]
    (points,), notes = grade.grade({name: checks[name]}, notebook)
    assert (points > 0, notes) == (True, "") if hint is None else points == 0 and hint in notes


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
