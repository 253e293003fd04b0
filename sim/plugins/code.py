"""A user's function that travels to workers, with a hash of all that its results depend on."""

import contextlib
import functools
import hashlib
import io
import linecache
import marshal
import os
import pickle
import secrets
import sys
import traceback
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from sim.errors import RunError, UsageError, unknown
from sim.plugins import installed, sources
from sim.plugins.fingerprint import Fingerprint, is_dispatcher

Programs = dict[Path, sources.Program]

_CACHED_FUNCTION = type(functools.cache(len))
# Both are keyed by a token that is new at each load, so that no state is left over from an earlier study.
_ORIGINALS: "weakref.WeakValueDictionary[str, Code]" = weakref.WeakValueDictionary()
_RECEIVED: dict[str, Any] = {}


class Code:
    """`function`, with its `name`, a `reference` for messages, and a hex `digest`.

    On a worker, a failure to load is raised by `function` and not by unpickling, where it would be lost.
    """

    def __init__(self, name: str, reference: str, digest: str, token: str, payload: bytes, loaded: Any):
        self.name, self.reference, self.digest = name, reference, digest
        self._token, self._payload, self._loaded = token, payload, loaded

    @property
    def function(self) -> Callable[..., Any]:
        if isinstance(self._loaded, sources.Program):
            return getattr(self._loaded.module, self.name)
        if isinstance(self._loaded, BaseException):
            raise RunError(f"a worker could not load {self.reference}: {_explain(self._loaded)}")
        return self._loaded

    @property
    def namespace(self) -> str:
        """What the names of a file's modules start with."""
        return self._token if isinstance(self._loaded, sources.Program) else ""

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self.name, self.reference, self.digest, self._token, self._payload)

    def __repr__(self) -> str:
        return f"Code({self.reference!r})"


def load(reference: str | Callable[..., Any], folder: Path, programs: Programs | None = None) -> Code:
    """Load `file.py:function`, relative to `folder`, or take a live callable.

    Calls that are given the same `programs` run each file once. Use a new, empty one for each study.
    """
    if isinstance(reference, str):
        code = _from_file(reference, folder, {} if programs is None else programs)
    elif callable(reference):
        code = _from_callable(reference)
    else:
        raise UsageError(f"expected a function or 'file.py:function', but got {reference!r}")
    _ORIGINALS[code._token] = code
    return code


def _from_file(reference: str, folder: Path, programs: Programs) -> Code:
    file, _, name = (part.strip() for part in reference.rpartition(":"))
    if not file.endswith(".py") or not name.isidentifier():
        raise UsageError(f"'{reference}' is not of the form file.py:function")
    path = (folder / file).resolve()
    if not path.is_file():
        neighbours = [other.name for other in path.parent.glob("*.py") if other.is_file()]
        raise UsageError(f"{reference}: in {path.parent}, {unknown('file', path.name, neighbours)}")
    if path not in programs:
        try:
            programs[path] = sources.read(path)
        except (Exception, SystemExit) as error:
            raise UsageError(f"cannot load {reference}: {_explain(error)}") from error
    program = programs[path]
    found = vars(program.module)
    if name not in found:
        functions = [key for key, value in found.items() if callable(value) and not key.startswith("_")]
        raise UsageError(f"{file}: {unknown('function', name, functions)}")
    if not callable(found[name]):
        raise UsageError(f"{reference} is not a function: its type is {type(found[name]).__name__}")
    record = program.record
    digest = hashlib.sha256(f"{record.digest} {name}".encode()).hexdigest()
    return Code(name, reference, digest, record.namespace, pickle.dumps(record), program)


def _from_callable(function: Callable[..., Any]) -> Code:
    named = function
    while isinstance(named, functools.partial):
        named = named.func
    name = getattr(named, "__name__", type(named).__name__)
    fingerprint = Fingerprint()
    digest = fingerprint.seal(fingerprint.of(function))
    try:
        payload = by_value((function, fingerprint.imported, os.getpid()), fingerprint.modules.values())
    except Exception as error:
        raise UsageError(
            f"'{name}' cannot be sent to workers: {error}. Make that object inside the function, "
            "or put the function in a file and give it as file.py:function."
        ) from error
    return Code(name, name, digest, secrets.token_hex(8), payload, function)


def by_value(value: Any, modules: Iterable[ModuleType], on_buffer: Any = None) -> bytes:
    """A pickle that holds the code of these modules' functions and classes, and not just their names."""
    import cloudpickle

    lines = functools.cache(linecache.getlines)

    class Pickler(cloudpickle.Pickler):
        """Left alone, code loses its file's name, and Numba and cached functions keep their old globals."""

        def reducer_override(self, obj: Any) -> Any:
            if type(obj) is CodeType:
                return _located, (marshal.dumps(obj), lines(obj.co_filename))
            if is_dispatcher(obj) and installed.is_local_module(sys.modules.get(obj.py_func.__module__)):
                fixed = None if obj._can_compile else obj.nopython_signatures
                return _compile, (obj.py_func, fixed, {**obj.targetoptions, "locals": obj.locals})
            if type(obj) is _CACHED_FUNCTION and installed.is_local_module(sys.modules.get(obj.__module__)):
                return _memoise, (obj.__wrapped__, obj.cache_parameters())
            return super().reducer_override(obj)

    with sources.LOCK, contextlib.ExitStack() as stack:
        registered = cloudpickle.list_registry_pickle_by_value()
        for module in modules:
            if module.__name__ not in registered and (vars(module).get("__file__") or ".py").endswith(".py"):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        buffer = io.BytesIO()
        Pickler(buffer, buffer_callback=on_buffer).dump(value)
        return buffer.getvalue()


def _located(marshalled: bytes, lines: list[str]) -> CodeType:
    """Code whose tracebacks show its source, though the file is elsewhere or is a notebook's cell."""
    code = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = (sum(map(len, lines)), None, lines, code.co_filename)
    return code


def _compile(function: Callable[..., Any], signatures: Any, options: dict[str, Any]) -> Any:
    import numba

    return numba.jit(signatures, **options)(function)


def _memoise(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _receive(name: str, reference: str, digest: str, token: str, payload: bytes) -> Code:
    with sources.LOCK:
        if original := _ORIGINALS.get(token):
            return Code(name, reference, digest, token, payload, original._loaded)
        if token not in _RECEIVED:
            try:
                _RECEIVED[token] = _unpack(pickle.loads(payload))
            except (Exception, SystemExit) as error:
                _RECEIVED[token] = error
        return Code(name, reference, digest, token, payload, _RECEIVED[token])


def _unpack(content: Any) -> Any:
    if isinstance(content, sources.Record):
        return sources.Program(content)
    function, imported, sender = content
    for name, module in imported.items():
        if sender != os.getpid() or name not in sys.modules:
            sys.modules[name] = module
    return function


def _explain(error: BaseException) -> str:
    """The error, at the last line of the user's own code that it passed through."""
    if isinstance(error, RunError):
        return str(error)
    if isinstance(error, SyntaxError) and error.filename and os.path.isabs(error.filename):
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith(sources.PREFIX):
            place = f"{frame.f_code.co_filename}, line {line}: "
    return f"{place}{type(error).__name__}: {error}"
