"""Every chapter runs with no data, and its outputs that depend on no training are current."""

import re
import shutil
import subprocess
import sys

import papermill
import pytest
from nbformat.v4 import new_code_cell

from compgen_utils.data.student_edition import blanks
from tests.notebooks.cells import filled_in, with_two_seeds
from tools.chapters import APPENDIX, chapters, code_cells, execute, read, write
from tools.exercises import exercises
from tools.exhibits import cell_with


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    """At `smoke`, starting a worker takes longer than the training that it would do."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def stale(stored, ran):
    """The ids of the checked cells whose `stored` outputs are not those of the cells that `ran`."""
    checked = [x for x in stored.cells if "nbval-check-output" in x.metadata.get("tags", ())]
    assert checked, "tag at least one cell with nbval-check-output"
    outputs = {cell.id: cell.outputs for cell in ran}
    return [cell.id for cell in checked if cell.outputs != outputs[cell.id]]


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


@pytest.mark.parametrize("path", chapters(), ids=lambda path: path.stem)
def test_it_runs_at_smoke_with_its_blanks_and_exercises_unsolved_and_then_solved(
    path, tmp_path, monkeypatch, no_data
):
    if path.name.startswith("12"):  # which sends a class from its cells to other processes
        monkeypatch.delenv("LOKY_MAX_CPU_COUNT")
    notebook = filled_in(path)
    settings = code_cells(notebook)[1]
    settings.source = with_two_seeds(settings.source)
    solvable = [each for each in exercises(notebook) if each.solved]
    notebook.cells += [new_code_cell(each.solved) for each in solvable]
    write(tmp_path / path.name, notebook)
    cells = code_cells(execute(tmp_path / path.name, "smoke"))
    assert not stale(read(path), cells), f"run `make refresh CHAPTER={path.stem}`"
    verdicts = "".join(map(printed, cells))
    for name in [blank.name for blank in blanks(path)]:
        assert f"{name} is not solved yet" in verdicts
        assert f"{name} is correct." in verdicts
    stubs = [printed(cell) for cell in cells if "exercise" in cell.metadata.get("tags", ())]
    solved = zip(solvable, map(printed, cells[len(cells) - len(solvable) :]), strict=True)
    checked = [(each.number, text) for each, text in solved if each.check]
    assert checked
    for stub, (number, solution) in zip(stubs, checked, strict=True):
        assert re.search(f"Exercise {number} is not (solved|right) yet", stub)
        assert "It raised" not in stub
        assert f"Exercise {number} is correct." in solution


def test_the_appendix_runs_with_no_data(no_data):
    cells = code_cells(execute(APPENDIX, "smoke"))
    assert "Table A.1." in str(cells)
    assert not stale(read(APPENDIX), cells)


def test_chapter_2_follows_its_split(tmp_path, no_data):
    """This split never shows the word `twice`, which the chapter's examples use."""
    notebook = read(chapters()[1])
    settings = code_cells(notebook)[1]
    settings.source = with_two_seeds(settings.source)
    cell = cell_with(notebook, 'split = cg.load_split("addprim_jump")')
    other = 'cg.hold_out(lambda x: len(x.actions) > 9 or "twice" in x.command, name="mine")'
    cell.source = cell.source.replace('cg.load_split("addprim_jump")', other)
    write(tmp_path / "chapter.ipynb", notebook)
    ran = execute(tmp_path / "chapter.ipynb", "smoke")
    live = re.findall(r"<small>(Live.*?)</small>", str(ran.cells))
    assert sum("mine" in details for details in live) >= 2
    assert not [details for details in live if "addprim_jump" in details]


def test_the_guide_s_commands_work_as_written(repository, tmp_path, no_data):
    guide = (repository / "book" / "guide.md").read_text("utf-8")
    commands = re.findall(r"^(?:papermill notebooks|pytest --nbval).*", guide, re.M)
    assert len(commands) == 2
    shutil.copytree(repository / "notebooks", tmp_path / "notebooks")
    for command in commands:
        subprocess.run([sys.executable, "-m", *command.split()], cwd=tmp_path, check=True)
    assert "2 seeds" in (tmp_path / "mine.ipynb").read_text("utf-8")


def test_a_changed_output_is_stale():
    stored, ran = read(chapters()[4]), code_cells(read(chapters()[4]))
    assert not stale(stored, ran)
    cell = cell_with(stored, "errors that differ")
    cell.outputs[0].text = cell.outputs[0].text.replace("JUMP", "WALK")
    assert stale(stored, ran) == [cell.id]


def test_papermill_may_give_one_seed_as_a_number(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path,) = [path for path in chapters() if path.name.startswith("10")]  # which votes
    papermill.execute_notebook(
        path, "out.ipynb", {"preset": "smoke", "seeds": 3}, progress_bar=False
    )
    assert "1 of 1 seeds to train" in (tmp_path / "out.ipynb").read_text("utf-8")
