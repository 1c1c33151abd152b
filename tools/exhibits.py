"""A chapter's figures, tables, explorers, code and questions, found by name for use elsewhere."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from nbformat import NotebookNode

from compgen_utils.errors import InputError
from tools.chapters import code_cells, figure_html

T = TypeVar("T")


class Option(NamedTuple):
    text: str  # HTML
    reason: str  # Markdown, which opens on **Right.** or **No.**


def _only(found: list[T], what: str) -> T:
    if len(found) != 1:
        raise InputError(f"the chapter has {len(found)} of {what}, and should have one")
    return found[0]


def _pages(notebook: NotebookNode) -> Iterator[str]:
    """Each output's HTML, with a figure joined to the caption that follows it."""
    for cell in code_cells(notebook):
        figure = ""
        for output in cell.outputs:
            if page := output.get("data", {}).get("text/html"):
                yield figure + page
            figure = figure_html(output)


def numbered(notebook: NotebookNode, name: str) -> str:
    """The figure or table called `name`, such as "Figure 2.1", with its caption."""
    return _only([page for page in _pages(notebook) if f"<strong>{name}.</strong>" in page], name)


def explorer(notebook: NotebookNode, name: str) -> str:
    mark = f'<div class="compgen-explorer" data-explorer="{name}"'
    return _only([x for x in _pages(notebook) if x.startswith(mark)], f"the explorer {name}")


def definition(notebook: NotebookNode, name: str) -> str:
    """The source of a function, a class or a `Class.method`."""
    found = []
    for cell in code_cells(notebook):
        nodes: list[ast.AST] = [ast.parse(cell.source)]
        for part in name.split("."):
            children = (child for node in nodes for child in ast.iter_child_nodes(node))
            nodes = [child for child in children if getattr(child, "name", "") == part]
        for node in nodes:
            assert isinstance(node, ast.FunctionDef | ast.ClassDef)
            found.append("\n".join(cell.source.splitlines()[node.lineno - 1 : node.end_lineno]))
    return textwrap.dedent(_only(found, f"the definition {name}"))


def cell_with(notebook: NotebookNode, words: str) -> NotebookNode:
    """The code cell that holds `words`."""
    cells = [
        cell for cell in code_cells(notebook) if "exercise" not in cell.metadata.get("tags", ())
    ]
    return _only([cell for cell in cells if words in cell.source], f"a cell with {words!r}")


def question(notebook: NotebookNode, number: str) -> tuple[str, list[Option]]:
    """A question of the quiz, as Markdown, and its options."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    asked = re.findall(
        rf"\*\*Q{number}\.\*\* (.*?)\n(<details>.*?)\n(?:\*\*Q|## )", prose, re.DOTALL
    )
    text, folds = _only(asked, f"question {number}")
    options = re.findall(r"<summary>\w\) (.*?)</summary>\s*(.*?)\s*</details>", folds, re.DOTALL)
    return text.strip(), [Option(*each) for each in options]
