"""The first chapter's own code and claims."""

import pytest

from compgen_utils.scan import all_examples, contains, load_split
from compgen_utils.scan.grammar import clauses
from compgen_utils.scan.splits import UNSEEN_PATTERN
from tools.chapters import ROOT, code_cells, read

CHAPTER = read(ROOT / "notebooks" / "01_scan_grammar.ipynb")
PROSE = "\n".join(cell.source for cell in CHAPTER.cells if cell.cell_type == "markdown")


@pytest.fixture(scope="module")
def namespace():
    """What the chapter defines, without its figures."""
    names = {}
    for cell in code_cells(CHAPTER):
        if not cell.source.startswith("show("):
            exec(cell.source, names)
    return names


def test_its_interpreter_equals_the_library_s(namespace):
    meaning = namespace["meaning"]
    assert all(tuple(meaning(command)) == actions for command, actions in all_examples())


def test_the_numbers_in_its_prose():
    test = load_split("length").test
    share = sum(map(contains(UNSEEN_PATTERN), test)) / len(test)
    assert f"{share:.1%} of `length`'s test commands" in PROSE
    assert f"makes {len(clauses())} clauses" in PROSE
    assert f"all {len(all_examples()):,} SCAN commands" in PROSE
    assert f"one with {max(len(actions) for _, actions in all_examples())} actions" in PROSE
