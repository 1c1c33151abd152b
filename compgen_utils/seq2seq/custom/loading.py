"""A reader's class from its file, named as FILE.py:Class."""

import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from compgen_utils.errors import InputError, unknown


def names_a_file(model: object) -> bool:
    return isinstance(model, str) and (".py:" in model or model.endswith(".py"))


def load_class(spec: str) -> Any:
    """Run the file, as importing it would, and return the class."""
    from torch import nn

    file, _, name = spec.rpartition(":") if ".py:" in spec else (spec, "", "")
    if not (path := Path(file).absolute()).is_file():
        raise InputError(f"{file}: there is no such file")
    module = ModuleType(f"_compgen_{path.stem}")
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:  # for the modules beside it, in workers too
        sys.path.append(str(path.parent))
    sys.modules[module.__name__] = module  # dataclasses look there
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {x.lineno}" for x in frames if x.filename == str(path)]
        raise InputError(f"{file}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    finally:
        del sys.modules[module.__name__]  # so that a worker is sent the code, and not a name
    found = {
        k: x for k, x in vars(module).items() if isinstance(x, type) and issubclass(x, nn.Module)
    }
    if name not in found:
        choices = [f"{file}:{each}" for each in found] or ["none; it has no subclass of nn.Module"]
        raise unknown("model", spec, choices)
    return found[name]
