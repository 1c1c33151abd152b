"""Imports point one way, and the light entry points stay light."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

# A part may import from its own folder and from lower layers, never from its neighbours.
LAYERS = [
    {"errors", "progress"},
    {"compute", "data"},
    {"analysis"},
    {"seq2seq", "even_odd", "extrapolation", "nli", "word2vec"},
    {"runs"},
    {"studies"},
    {"display"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {part: level for level, layer in enumerate(LAYERS) for part in layer}
PLOTTING = {"matplotlib", "seaborn"}


def imports(repository):
    """Each (file, its part, the dotted name it imports), from inside functions too."""
    for path in (repository / "compgen_utils").rglob("*.py"):
        parts = path.relative_to(repository).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, parts[1], alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                for alias in node.names:
                    yield path, parts[1], [*module.split("."), alias.name]


def test_imports_point_one_way(repository):
    upward = [
        f"{path} imports {'.'.join(name)}"
        for path, part, name in imports(repository)
        if name[0] == "compgen_utils"
        and name[1:2] not in ([], [part], ["__version__"])
        and LEVEL[name[1]] >= LEVEL[part]
    ]
    assert not upward


def home(repository, name):
    """The file that an import loads."""
    places = (repository.joinpath(*parts) for parts in (name, name[:-1]))
    paths = (path for x in places for path in (x.with_suffix(".py"), x / "__init__.py"))
    return next(path for path in paths if path.exists())


def test_no_files_import_each_other_in_a_circle(repository):
    graph = defaultdict(set)
    for path, _, name in imports(repository):
        if name[0] == "compgen_utils":
            graph[path].add(home(repository, name))
    TopologicalSorter(graph).prepare()  # which raises CycleError, naming the circle


def test_only_display_imports_a_plotting_library(repository):
    assert {part for _, part, name in imports(repository) if name[0] in PLOTTING} == {"display"}


@pytest.mark.parametrize(
    "arguments", [["-c", "import compgen_utils"], ["-m", "compgen_utils", "--help"]]
)
def test_starting_up_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "compgen_utils" in loaded
    assert not loaded & {"torch", "numba", *PLOTTING}
