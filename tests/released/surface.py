"""Everything public in a release: its modules, their names, and the commands' flags."""

import ast
import importlib
import inspect
from pathlib import Path

import typer


def parameters(function):
    """Each one's name, with `*` before a keyword-only one and `=` after an optional one."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    marks = {"VAR_POSITIONAL": "...", "VAR_KEYWORD": "**", "KEYWORD_ONLY": "*"}
    return [marks.get(p.kind.name, "") + p.name + "=" * (p.default is not p.empty) for p in found]


def _defined(module):
    yield from getattr(module, "__all__", ())
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = (n for n in ast.walk(node) if isinstance(n, ast.Name))
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            stored = {n for target in targets for n in ast.walk(target)}
            yield from (name.id for name in names if name in stored)
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names if alias.asname == alias.name)


def names(module):
    found = {}
    for name in sorted(name for name in _defined(module) if not name.startswith("_")):
        value = getattr(module, name)
        ours = str(getattr(value, "__module__", "")).startswith("compgen_utils")
        found[name] = parameters(value) if ours and callable(value) else None
        if ours and inspect.isclass(value):
            for base in value.__mro__:
                for member in vars(base) if base.__module__.startswith("compgen_utils") else ():
                    if not member.startswith("_"):
                        method = getattr(value, member)
                        found[f"{name}.{member}"] = parameters(method) if callable(method) else None
    return found


def modules():
    root = Path(importlib.import_module("compgen_utils").__file__).parent
    paths = (path.relative_to(root.parent).with_suffix("") for path in sorted(root.rglob("*.py")))
    dotted = (".".join(path.parts).removesuffix(".__init__") for path in paths)
    return {name: names(importlib.import_module(name)) for name in dotted if "__" not in name}


def flags():
    commands = typer.main.get_command(importlib.import_module("compgen_utils.cli").app).commands
    return {
        name: [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
        for name, command in commands.items()
    }
