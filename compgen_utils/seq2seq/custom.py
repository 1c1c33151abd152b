"""A reader's own `nn.Module` as a family: its settings and arguments, and loading it.

`book/models.md` describes what the module must do.
"""

import inspect
import json
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from compgen_utils.errors import InputError, unknown
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.family import Examples, Family, Look, Setup
from compgen_utils.seq2seq.settings import GradientSettings

CUSTOM = "custom"  # the model's name in a run's settings
# Rates at which a small Transformer trains. Greedy decoding calls a whole module once an action,
# so checkpoints are few.
_SCHEDULE = {"learning_rate": 3e-3, "warmup": 100, "anneal": 1.0, "final_rate": 0.05, "batch": 32}
_MEANS_NO = ("no", "n", "off", "false", "none")  # and is true in Python, as all text is


@dataclass(frozen=True, kw_only=True)
class CustomSettings(GradientSettings):
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)  # of the module's class

    def __post_init__(self) -> None:
        super().__post_init__()
        try:  # so that the module gets the very values that a stored run would give it again
            stored = json.loads(json.dumps(dict(self.arguments), allow_nan=False))
        except (TypeError, ValueError) as error:
            raise InputError(
                "a run records your module's arguments, so each must be a number, text, True, "
                f"False, None or a list of those ({error}); set any other in a subclass"
            ) from None
        object.__setattr__(self, "arguments", stored)


class Custom(Family[CustomSettings]):
    models: ClassVar = {CUSTOM: Look("Your model", "#009e73")}
    settings = CustomSettings
    presets: ClassVar = {
        "smoke": _SCHEDULE | {"batch": 8, "steps": 10, "checkpoints": 2, "warmup": 0},
        "quick": _SCHEDULE | {"steps": 1500, "checkpoints": 2},
        "book": _SCHEDULE | {"steps": 6000, "checkpoints": 5, "learning_rate": 2e-3},
        "paper": _SCHEDULE | {"batch": 128, "learning_rate": 1e-3, "warmup": 500},
    }
    takes = ("module",)

    def start(self, config: CustomSettings, setup: Setup) -> Learner:
        from compgen_utils.seq2seq.module_engine import ModuleEngine

        build = partial(check_class(setup.variant.module), *setup.sizes, **config.arguments)
        return ModuleEngine(config, build, setup.device)

    def check(self, config: CustomSettings, setup: Setup, test: Examples) -> None:
        from compgen_utils.seq2seq.module_trial import try_module

        lengths = [len(command) for command, _ in (*setup.train, *test)]
        steps = max(config.max_actions, *(len(actions) + 1 for _, actions in setup.train))
        module, words = check_class(setup.variant.module), (min(lengths), max(lengths))
        try_module(module, config.arguments, setup.sizes, words, steps, setup.device)


def names_a_file(model: object) -> bool:
    return isinstance(model, str) and (".py:" in model or model.endswith(".py"))


def load_class(spec: str) -> Any:
    """The class that "FILE.py:Class" names. The file is run, as importing it would."""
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


def check_class(module: object) -> Callable[..., Any]:
    from torch import nn

    if isinstance(module, nn.Module):
        name = type(module).__name__
        raise InputError(f"pass the class {name}, not an instance: each seed builds its own")
    if not (isinstance(module, type) and issubclass(module, nn.Module)):
        raise InputError(f"a model is a name or a subclass of torch.nn.Module, not {module!r}")
    return module


def check_arguments(module: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
    """Refuse text for an argument that the class is likely to read as true or false."""
    for name, parameter in inspect.signature(module).parameters.items():
        value, default, kind = arguments.get(name), parameter.default, str(parameter.annotation)
        if not isinstance(value, str) or isinstance(default, str):
            continue
        if re.search(r"\b(str|Literal)\b", kind):
            continue
        # With no default to go by, "none" may be one of several names.
        a_name = value.lower() == "none" and default is parameter.empty
        is_switch = isinstance(default, bool) or re.search(r"\bbool\b", kind)
        if is_switch or (value.lower() in _MEANS_NO and not a_name):
            raise InputError(
                f"{name}={value!r} is text, which {module.__name__} would take for true; "
                f"give true, false or null, or annotate {name} as str"
            )
