"""The first chapter's own code and claims."""

from compgen_utils.data.grammar import all_examples, clauses, contains
from compgen_utils.data.splits import UNSEEN_PATTERN, load_split
from compgen_utils.display.style import short
from tests.notebooks.cells import chapter, defined

PROSE = "\n".join(cell.source for cell in chapter(1).cells if cell.cell_type == "markdown")


def test_its_interpreter_equals_the_library_s():
    meaning = defined(1, "names = ")["meaning"]
    assert all(meaning(command) == [*map(short, actions)] for command, actions in all_examples())


def test_the_numbers_in_its_prose():
    test = load_split("length").test
    share = sum(map(contains(UNSEEN_PATTERN), test)) / len(test)
    assert f"{share:.1%} of `length`'s test commands" in PROSE
    assert f"makes {len(clauses())} clauses" in PROSE
    assert f"all {len(all_examples()):,} SCAN commands" in PROSE
    assert f"one with {max(len(actions) for _, actions in all_examples())} actions" in PROSE
