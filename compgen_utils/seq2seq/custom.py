"""A reader's own `nn.Module` as a family: its settings, loading it, and trying it out.

`book/models.md` describes what the module must do.
"""

import json
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from compgen_utils.compute.machine import one_thread, seeded
from compgen_utils.errors import InputError, unknown
from compgen_utils.seq2seq.corpus import END, PAD
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.family import Examples, Family, Look, Setup
from compgen_utils.seq2seq.settings import GradientSettings

CUSTOM = "custom"  # the model's name in a run's settings
# Rates at which a small Transformer trains. Greedy decoding calls a whole module once an action,
# so checkpoints are few.
_SCHEDULE = {"learning_rate": 3e-3, "warmup": 100, "anneal": 1.0, "final_rate": 0.05, "batch": 32}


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
        words = max(len(command) for command, _ in (*setup.train, *test))
        steps = max(config.max_actions, *(len(actions) + 1 for _, actions in setup.train))
        module = check_class(setup.variant.module)
        with one_thread():
            _try_module(module, setup.sizes, words, steps, config.arguments)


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


@contextmanager
def _as_input_error(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(f"{what} failed with {type(error).__name__}: {error}") from error


def _try_module(
    module: Callable[..., Any],
    sizes: tuple[int, int],
    words: int,
    steps: int,
    arguments: Mapping[str, Any],
) -> None:
    """Run a module on `words` words and `steps` steps, and refuse it if it breaks the protocol."""
    import torch
    from torch import Tensor

    name, actions = module.__name__, sizes[1]
    with _as_input_error(f"{name}(words, actions)"), seeded(0):
        model = module(*sizes, **arguments).eval()
    source = torch.arange(2 * words).reshape(2, words) % (sizes[0] - 2) + 2
    source[1, 1:] = PAD

    def run(previous: Tensor) -> Tensor:
        call = f"{name}.forward(source, previous)"
        given = f"{tuple(source.shape)} and {tuple(previous.shape)}"
        with _as_input_error(f"{call} on the shapes {given}"), seeded(0):
            logits: Tensor = model(source, previous)
        found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        if found != (wanted := (*previous.shape, actions)):
            raise InputError(
                f"{call} must return logits (batch, steps, actions), here {wanted}, not {found}"
            )
        return logits

    previous = torch.full((2, max(steps, 3)), actions - 1)
    previous[:, 0] = END
    with torch.enable_grad():
        logits = run(previous[:, :3])
    if not logits.requires_grad:
        raise InputError(f"the logits of {name} depend on no parameter, so nothing can be learned")
    with torch.no_grad():
        run(previous)
        first = run(previous[:, :1])
    if not torch.allclose(first, logits[:, :1], rtol=1e-3, atol=1e-4, equal_nan=True):
        raise InputError(
            f"the logits of {name} at one step depend on later steps of `previous`, which hold "
            "the answer; mask those, as with nn.Transformer.generate_square_subsequent_mask"
        )
