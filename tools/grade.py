"""Mark assignments: python -m tools.grade STARTER NOTEBOOK... prints a table as CSV."""

import ast
import csv
import inspect
import io
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
import typer
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from compgen_utils.display.comparison import csv_text
from compgen_utils.errors import InputError
from tools.chapters import code_cells, read

_SECONDS = 300  # for one cell, after which it is interrupted
_REPORT = re.compile(r"^#+ *Report *(\(.*\))? *$", re.MULTILINE | re.IGNORECASE)


class Check(NamedTuple):
    name: str
    points: int
    setup: str  # the starter's imports, and what else it gives the student
    assertions: str


def _run_check(student: dict[str, Any], setup: str, assertions: str, verdict: str) -> None:
    """Write to the file `verdict` what is wrong, or null. This runs in the student's kernel."""
    import builtins
    import json
    import pathlib

    # The check gets its own `np`, `sum` and so on, whatever the student has called by those names.
    names = {name: x for name, x in student.items() if not hasattr(builtins, name)}
    exec(setup, names)
    before, problem = dict(names), None
    try:
        exec(assertions, names)
    except NotImplementedError:
        problem = "is not solved yet."
    except AssertionError as error:
        problem = f"is not right yet. {error}"
    except BaseException as error:  # which includes being interrupted
        problem = f"is not right yet. It raised {type(error).__name__}: {error}"
    # The cells below may use what the check has made, as they did when the student ran it.
    student.update({name: x for name, x in names.items() if x is not before.get(name)})
    pathlib.Path(verdict).write_text(json.dumps(problem))


def _call(check: Check, verdict: Path) -> str:
    """Code that runs `check` in the kernel, and relies on none of the student's names."""
    arguments = check.setup, check.assertions, str(verdict)
    program = f"{inspect.getsource(_run_check)}\n_run_check(student, *{arguments!r})"
    names = '{"Any": None, "student": get_ipython().user_ns}'
    return f"__import__('builtins').exec({program!r}, {names})"


def _opened(path: Path) -> NotebookNode:
    try:
        return read(path)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} cannot be read as a notebook: {error}") from None


def _check_name(statement: ast.stmt) -> str | None:
    """NAME, if the statement is `with cg.check("NAME"): ...`."""
    match statement:
        case ast.With([ast.withitem(ast.Call(ast.Attribute(attr="check"), [ast.Constant(name)]))]):
            return str(name)
    return None


def read_checks(starter: Path) -> dict[str, Check]:
    """The starter's cells that are tagged with their points."""
    checks: dict[str, Check] = {}
    given: list[str] = []
    for cell in code_cells(_opened(starter)):
        tags = [tag for tag in cell.metadata.get("tags", ()) if tag.startswith("points:")]
        if tags:
            (block,) = ast.parse(cell.source).body
            assert isinstance(block, ast.With)
            name, points = str(_check_name(block)), int(tags[0].removeprefix("points:"))
            assertions = "\n".join(map(ast.unparse, block.body))
            checks[name] = Check(name, points, "\n".join(given), assertions)
        elif "raise NotImplementedError" not in cell.source:
            given.append(cell.source)
    if not checks:
        raise InputError(f"{starter} has no checks; name the starter notebook first")
    return checks


def _pieces(source: str, checks: dict[str, Check]) -> Iterator[str | Check]:
    """A student's cell, with the starter's check in place of any copy of it."""
    python = TransformerManager().transform_cell(source)
    try:
        statements = ast.parse(python).body
    except (SyntaxError, ValueError):  # the kernel will report it
        statements = []
    lines, start = python.split("\n"), 0
    for statement in statements:
        if (name := _check_name(statement)) in checks:
            yield "\n".join(lines[start : statement.lineno - 1])
            yield checks[name]
            start = statement.end_lineno or statement.lineno
    yield "\n".join(lines[start:])


def _steps(handed_in: NotebookNode, checks: dict[str, Check]) -> list[str | Check]:
    """The student's code as far as the report, with each check in its place.

    A check that the student has deleted comes just before the next one. All come once more at the
    end, for an answer that was written below its check.
    """
    steps: list[str | Check] = []
    for cell in handed_in.cells:
        if cell.cell_type == "code":
            steps += _pieces(cell.source, checks)
        elif _REPORT.search(cell.source) and steps:
            break
    for check, following in reversed(list(pairwise(checks.values()))):
        if check not in steps and following in steps:
            steps.insert(steps.index(following), check)
    return [*steps, *checks.values()]


def grade(checks: dict[str, Check], handed_in: NotebookNode) -> tuple[list[int], str]:
    """The points that a notebook's code earns on each of `checks`, and what went wrong."""
    problems: dict[str, str | None] = dict.fromkeys(checks, "could not be run.")
    errors, notebook = [], nbformat.v4.new_notebook()
    client = NotebookClient(
        notebook,
        timeout=_SECONDS,
        interrupt_on_timeout=True,
        allow_errors=True,
        kernel_name="python3",
    )

    def run(code: str) -> list[str]:
        notebook.cells = [nbformat.v4.new_code_cell(code)]
        outputs = client.execute_cell(notebook.cells[0], 0).outputs
        return [f"{x.ename}: {x.evalue}" for x in outputs if x.output_type == "error"]

    # Nothing that the kernel prints may reach the table, which goes to our own standard output.
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        client.setup_kernel(cwd=folder, **silent),
    ):
        for number, step in enumerate(_steps(handed_in, checks)):
            if isinstance(step, str):
                errors += run(step)
            elif problems[step.name]:  # a check that has passed once stays passed
                verdict = Path(folder, f".verdict-{number}")
                errors += run(_call(step, verdict))
                if verdict.exists():
                    problems[step.name] = json.loads(verdict.read_bytes())
            if not any(problems.values()):
                break
    notes = [*errors, *(f"{name} {problem}" for name, problem in problems.items() if problem)]
    points = [0 if problems[name] else check.points for name, check in checks.items()]
    return points, " ".join(" ".join(notes).split())


def main(starter: Path, notebooks: list[Path]) -> None:
    """Run each notebook's code against the starter's checks."""
    checks = read_checks(starter)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name or a message may hold any character
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["notebook", *checks, "total", "notes"])
    for path in notebooks:
        try:
            points, notes = grade(checks, _opened(path))
            marks: list[object] = [*points, sum(points)]
        except Exception as error:  # one notebook must never stop the class's table
            cause = "its code ended the kernel" if isinstance(error, DeadKernelError) else error
            marks, notes = [""] * (len(checks) + 1), " ".join(f"not marked: {cause}".split())
        table.writerow([csv_text(str(path)), *marks, csv_text(notes)])


if __name__ == "__main__":
    try:
        typer.run(main)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
