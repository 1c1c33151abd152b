"""Makes the paths and names of `table` importable."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from compgen_utils.released.table import MODULES, NAMES

_ROOT = "compgen_utils."


class _OldModule(ModuleType):
    """Looks up what it lacks in the modules that have taken over from it."""

    def _homes(self) -> list[ModuleType]:
        homes = MODULES[self.__name__.removeprefix(_ROOT)].split()
        return [import_module(_ROOT + home) for home in homes]

    def _home(self, name: str) -> tuple[ModuleType, str] | None:
        if moved := NAMES.get(f"{self.__name__.removeprefix(_ROOT)}.{name}"):
            module, _, name = moved.rpartition(".")
            return import_module(_ROOT + module), name
        return next(((home, name) for home in self._homes() if name in vars(home)), None)

    def __getattr__(self, name: str) -> Any:
        path = self.__name__.removeprefix(_ROOT)
        if f"{path}.{name}" in MODULES:
            return import_module(f"{self.__name__}.{name}")
        if name == "__all__":
            moved = [old.rpartition(".")[2] for old in NAMES if old.rpartition(".")[0] == path]
            found = [name for home in (self, *self._homes()) for name in vars(home)]
            return [name for name in (*moved, *found) if not name.startswith("_")]
        # A package is also asked for its submodules, just before they are imported.
        if not name.startswith("__") and not self._has_file(name) and (home := self._home(name)):
            return getattr(*home)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")

    def _has_file(self, name: str) -> bool:
        folders = vars(self).get("__path__")
        return bool(folders and getattr(PathFinder.find_spec(name, folders), "origin", None))

    def __setattr__(self, name: str, value: Any) -> None:
        """A program that sets a module's constant means the one that the code reads."""
        own = name in vars(self) or name.startswith("__") or isinstance(value, ModuleType)
        if not own and (home := self._home(name)):
            setattr(*home, value)
        else:
            super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.__name__,)


class _Loader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _OldModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> Any:
        if not name.startswith(_ROOT) or name.removeprefix(_ROOT) not in MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # a folder of stale bytecode has no origin
            return ModuleSpec(name, _Loader(name, ""), is_package=True)
        spec.loader = _Loader(name, spec.origin)
        return spec


def install() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
