"""Load genai-prices' own data and matching rules without the parts that take five sixths of its import.

Its package imports an HTTP client and asyncio for updates, and pydantic to parse them. A lookup needs none of these,
so its modules are run a second time under another package name. The library itself is not touched, and it answers
whenever a release of it needs more than this copy has.
"""

import builtins
import importlib.util
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar

__all__ = ["ask_installed", "library_folder"]

Answer = TypeVar("Answer")

_LIBRARY, _COPY = "genai_prices", "_workbench_genai_prices"
_LOADING = threading.RLock()


def _declaration(*_: object, **__: object) -> object:
    """Stand for something that only a parser would read. Any use of it raises."""
    return object()


_PYDANTIC = SimpleNamespace(
    **dict.fromkeys(("Tag", "Discriminator", "TypeAdapter", "ConfigDict"), _declaration),
    # With any other argument, a field could give a default value.
    Field=lambda *, validation_alias: _declaration(validation_alias),
)


def library_folder() -> str:
    """Find the installed library without importing it."""
    spec = importlib.util.find_spec(_LIBRARY)
    if not (spec and spec.submodule_search_locations):
        raise ModuleNotFoundError(_LIBRARY)
    return spec.submodule_search_locations[0]


def ask_installed(question: Callable[[Any], Answer]) -> Answer:
    """Put a question to the installed prices, which it gets as the library's `DataSnapshot`."""
    try:
        return question(_copied_snapshot())
    except Exception:  # noqa: BLE001 - what a later release would raise cannot be known
        from genai_prices.data_snapshot import get_snapshot

        return question(get_snapshot())


@cache
def _copied_snapshot() -> Any:
    return _copied(f"{_COPY}.data_snapshot").get_snapshot()


def _copied(name: str) -> ModuleType:
    with _LOADING:
        if name in sys.modules:
            return sys.modules[name]
        if name == _COPY:
            package = sys.modules[name] = importlib.util.module_from_spec(ModuleSpec(name, None, is_package=True))
            package.__path__ = [library_folder()]
            return package
        parent_name, _, own_name = name.rpartition(".")
        parent = _copied(parent_name)
        spec = PathFinder.find_spec(name, parent.__path__)
        if not (spec and spec.loader):
            raise ModuleNotFoundError(name)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        setattr(parent, own_name, module)
        return module


def _import(name: str, scope: Any = None, _locals: Any = None, members: Sequence[str] = (), level: int = 0) -> Any:
    """Carry out the `import` statements of the copy's modules, and of no others."""
    if name == "pydantic" and not level:
        return _PYDANTIC
    if level:
        name = importlib.util.resolve_name("." * level + name, scope["__package__"])
    elif name.partition(".")[0] == _LIBRARY:
        name = _COPY + name.removeprefix(_LIBRARY)
    else:
        return builtins.__import__(name, scope, None, members)
    module = _copied(name)
    for member in members or ():
        if member != "*" and not hasattr(module, member):
            _copied(f"{name}.{member}")
    return module if members else _copied(_COPY)
