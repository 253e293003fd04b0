"""A hash of a live object and of everything of the user's that it reaches."""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib
import importlib.util
import io
import os
import random
import secrets
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from sim.plugins import installed

_ATOMS = frozenset({type(None), bool, int, float, complex, type(...), type(NotImplemented)})
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_REACH_ANYTHING = frozenset({"eval", "exec", "globals", "__import__", "import_module"})
# What Python notes about a module or a class, which varies with its place or its use.
_BOOKKEEPING = frozenset(
    {
        *("__builtins__", "__cached__", "__file__", "__loader__", "__name__", "__package__", "__path__"),
        *("__spec__", "__warningregistry__", "__dict__", "__weakref__", "__module__", "__doc__"),
        *("__slotnames__", "__annotations__", "__firstlineno__", "__dataclass_fields__", "_abc_impl"),
    }
)


def is_dispatcher(value: Any) -> bool:
    numba = sys.modules.get("numba.core.dispatcher")
    return numba is not None and isinstance(value, numba.Dispatcher)


def members(owner: ModuleType | type) -> dict[str, Any]:
    return {name: value for name, value in sorted(vars(owner).items()) if name not in _BOOKKEEPING}


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def imports(code: CodeType) -> Iterator[tuple[str, tuple[str, ...], int]]:
    """The module, the names taken from it and the level of each import statement, nested ones included."""
    steps = [step for step in instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            yield step.argval, names.argval or (), level.argval


class Fingerprint:
    """Hashes by content. Installed code counts by name, and its package is noted in `packages`.

    The modules under `namespace` are hashed by the caller, so they too count by name, and paths count
    from `folder`, so that it can be moved.
    """

    def __init__(self, namespace: str = "", folder: str = "") -> None:
        self.packages: set[str] = set()
        self.modules: dict[str, ModuleType] = {}  # the local ones that were reached
        self.imported: dict[str, ModuleType] = {}  # those of them that are imported inside functions
        self._namespace, self._folder = namespace, folder
        self._seen: dict[int, tuple[Any, bytes]] = {}  # holds each object, so that no id is reused
        self._known = True

    def of(self, value: Any) -> str | None:
        """The hash in hex, or None when it cannot be known."""
        self._known = True
        digest = self._hash(value).hex()
        if self._known:
            return digest
        self._seen.clear()  # or the unknown part would pass as known when it is next met
        return None

    def seal(self, *parts: str | None) -> str:
        """One digest of these hashes and the packages' versions. It is random if any is unknown."""
        if None in parts:
            return secrets.token_hex(32)
        versions = [(name, installed.version(name)) for name in sorted(self.packages)]
        return hashlib.sha256(repr((parts, versions)).encode()).hexdigest()

    def _hash(self, value: Any) -> bytes:
        kind = type(value)
        if kind is bytes:
            return hashlib.sha256(b"bytes " + value).digest()
        if kind is str or kind in _ATOMS:
            text = hex(value) if kind is int else repr(self._portable(value) if kind is str else value)
            return hashlib.sha256(text.encode()).digest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, f"cycle {len(self._seen)}".encode()
            digest = hashlib.sha256()
            try:
                for part in self._parts(value):
                    digest.update(self._hash(part))
            except Exception:  # any object's own pickling code can run here
                self._known = False
            self._seen[id(value)] = value, digest.digest()
        digest_bytes = self._seen[id(value)][1]
        if kind in (tuple, frozenset):  # whether equal constants are one object varies between processes
            del self._seen[id(value)]
        return digest_bytes

    def _portable(self, text: str) -> str:
        if not self._namespace:
            return text
        if text.startswith(self._folder[: self._folder.find(os.sep, 1)]) and os.path.isabs(text):
            return "<folder>" + os.path.relpath(text, self._folder)
        return text.replace(self._namespace, "<namespace>")

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in (list, tuple):
            numbers = set(map(type, value)) <= {float, bool}
            return [kind.__name__, repr(value).encode()] if numbers else [kind.__name__, None, *value]
        if kind in (dict, MappingProxyType):
            return ["dict", *value.keys(), *value.values()]
        if kind in (set, frozenset):
            return ["set", *sorted(map(self._hash, value))]
        if kind in (np.ndarray, np.memmap):
            flat = np.ascontiguousarray(value).reshape(-1)
            content = flat.tolist() if flat.dtype.hasobject else hashlib.sha256(flat.view("u1").data).digest()
            return ["array", repr(value.dtype), value.shape, content]
        if isinstance(value, PurePath):
            return ["path", str(value)]
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, type):
            if not self._is_local(value.__module__) and not self._made_on_the_spot(value):
                return ["class", value.__module__, value.__qualname__]
            return ["class", value.__qualname__, kind, value.__bases__, members(value)]
        if kind is FunctionType:
            return self._function(value)
        if kind is CodeType:
            counts = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount, value.co_flags
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
            return ["code", value.co_code, value.co_exceptiontable, value.co_consts, counts, names]
        if kind is property:
            return ["property", value.fget, value.fset, value.fdel]
        if kind in (staticmethod, classmethod):
            return [kind, value.__func__]
        if kind is functools.cached_property:
            return [kind, value.func]
        if kind in _LOCKS or (isinstance(value, io.IOBase) and value.closed) or _is_global_generator(value):
            return [kind.__name__]
        if kind is np.lib.npyio.NpzFile:
            return ["arrays", dict(value)]
        if is_dispatcher(value):
            return self._dispatcher(value)
        return self._reduced(value)

    def _reduced(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind.__module__.startswith("numba.") and hasattr(value, "_dispatcher"):  # a compiled ufunc
            return [kind, value._dispatcher.py_func, value.types if value._frozen else None]
        reduce = copyreg.dispatch_table.get(kind)
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            module = getattr(value, "__module__", None)
            if module and self._is_local(module):
                return [kind, reduced, vars(value)]
            return [kind.__name__, reduced, module]
        return ["object", *(list(part) if isinstance(part, Iterator) else part for part in reduced)]

    def _is_private(self, module: str | None) -> bool:
        return bool(self._namespace) and (module or "").startswith(self._namespace)

    def _is_local(self, name: str | None) -> bool:
        module = sys.modules.get(name or "")
        if self._is_private(name) or module is None:
            return True
        if installed.is_local_module(module):
            self.modules[module.__name__] = module
            return True
        self.packages.add(module.__name__.partition(".")[0])
        return False

    @staticmethod
    def _made_on_the_spot(value: type | FunctionType) -> bool:
        """Whether the name leads elsewhere, as with a closure or a class that a library built to order."""
        if isinstance(value, type) and value.__flags__ & (1 << 8):  # immutable, so written in C
            return False
        found: Any = sys.modules.get(value.__module__)
        for name in value.__qualname__.split("."):
            found = getattr(found, name, None)
        return getattr(found, "__func__", found) is not value

    def _module(self, module: ModuleType) -> list[Any]:
        if self._is_private(module.__name__) or not self._is_local(module.__name__):
            return ["module", module.__name__]
        file = vars(module).get("__file__") or ".py"
        return ["module", members(module) if file.endswith(".py") else Path(file).read_bytes()]

    def _function(self, function: FunctionType) -> list[Any]:
        home = function.__globals__.get("__name__")
        # A decorator's wrapper takes the name of the function that it wraps, but keeps its own globals.
        named_local, local = self._is_local(function.__module__), self._is_local(home)
        if not (named_local or local or self._made_on_the_spot(function)):
            return ["function", function.__module__, function.__qualname__]
        cells = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not yet assigned
                cells[name] = cell.cell_contents
        parts = ["function", function.__code__, function.__defaults__, function.__kwdefaults__, cells]
        reached = self._reached(function) if local and not self._is_private(home) else None
        return [*parts, vars(function), reached]

    def _reached(self, function: FunctionType) -> list[Any]:
        read = _globals_read(function)
        steps = instructions(function.__code__)
        if any(
            step.argval in _REACH_ANYTHING
            for step in steps
            if step.opcode in dis.hasname and ("GLOBAL" in step.opname or step.argval == "import_module")
        ):
            self._known = False
        return [read, *(self._import(function, *statement) for statement in imports(function.__code__))]

    def _import(self, function: FunctionType, name: str, names: tuple[str, ...], level: int) -> Any:
        name = importlib.util.resolve_name("." * level + name, function.__globals__.get("__package__"))
        top = name.partition(".")[0]
        spec = None if top in sys.modules else installed.find_spec(top, sys.path)
        if top not in sys.modules and spec is None:
            self._known = False  # the function may put it on the path itself
            return None
        if not (installed.is_local_spec(spec) if spec else self._is_local(top)):
            self.packages.add(top)
            return None
        __import__(name, fromlist=names)
        family = {key: sys.modules[key] for key in sorted(sys.modules) if key.partition(".")[0] == top}
        self.modules |= family
        self.imported |= family
        return family

    def _dispatcher(self, dispatcher: Any) -> list[Any]:
        function = dispatcher.py_func
        if not self._is_local(function.__module__):
            return ["compiled", function.__module__, function.__qualname__]
        if dispatcher.signatures and not self._is_private(function.__module__):
            # Numba froze the globals when it compiled, and they may have changed since.
            for value in _globals_read(function).values():
                if not (isinstance(value, ModuleType) and not installed.is_local_module(value)):
                    self._known = False
        fixed = None if dispatcher._can_compile else repr(dispatcher.nopython_signatures)
        return ["compiled", function, dispatcher.targetoptions, repr(dispatcher.locals), fixed]


def _is_global_generator(value: Any) -> bool:
    """Their states differ in every process, and every distribution in scipy.stats holds NumPy's."""
    return any(value is getattr(draw, "__self__", None) for draw in (random.random, np.random.random))


def _globals_read(function: FunctionType) -> Mapping[str, Any]:
    steps = instructions(function.__code__)
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return {name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())}
