"""Imports point one way, and the light entry points stay light."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from compgen_utils.released.table import NAMES

# A part may import from its own folder and from lower layers, never from its neighbours.
LAYERS = [
    {"io"},
    {"compute", "datasets"},
    {"scan", "even_odd", "extrapolation", "nli", "word2vec"},
    {"seq2seq", "analysis"},
    {"runs"},
    {"selection"},
    {"studies"},
    {"claims", "benchmarks"},
    {"display"},
    {"cli", "released"},
    {"__init__", "__main__"},
]
LEVEL = {part: level for level, layer in enumerate(LAYERS) for part in layer}
PLOTTING = {"matplotlib", "seaborn"}


def imports(repository, folder="compgen_utils"):
    """Each (file, its part, the dotted name it imports), from inside functions too."""
    for path in (repository / folder).rglob("*.py"):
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
        and name[1:3] != ["released", "table"]  # which is data, and imports nothing
        and LEVEL[name[1]] >= LEVEL[part]
    ]
    assert not upward


def home(repository, name):
    """The file that an import loads. None for a path that only the table of old names knows."""
    for parts in (name, name[:-1]):
        place = repository.joinpath(*parts)
        for path in (place.with_suffix(".py"), place / "__init__.py"):
            if path.exists():
                return path
    return None


def test_no_files_import_each_other_in_a_circle(repository):
    graph = defaultdict(set)
    for path, _, name in imports(repository):
        if name[0] == "compgen_utils":
            graph[path].add(home(repository, name))
    assert len(list(TopologicalSorter(graph).static_order())) > 100


def test_the_project_uses_no_old_path_or_name(repository):
    found = []
    for folder in ("compgen_utils", "tools", "tests"):
        for path, _, name in imports(repository, folder):
            if name[0] != "compgen_utils" or "released" in path.relative_to(repository).parts:
                continue
            file = home(repository, name)
            if file and name[-1] not in (file.stem, file.parent.name):
                texts = (each.read_text("utf-8") for each in file.parent.glob(f"{file.name}*"))
                file = re.search(rf"\b{name[-1]}\b", "".join(texts))
            adapter = name[1:2] == ["released"] and name[2] not in ("table", "finder")
            if not file or adapter or ".".join(name[1:]) in NAMES:
                found.append(f"{path} imports {'.'.join(name)}")
    assert not found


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
