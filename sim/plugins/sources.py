"""Run a user's file and its local imports from recorded source, in a package of their own.

The files get their own `__import__`, which maps a local name into that package. So they neither see nor
disturb the process's modules of the same names, and each load starts afresh.
"""

import builtins
import contextlib
import dis
import hashlib
import importlib
import importlib.util
import inspect
import linecache
import os
import secrets
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from sim.errors import RunError
from sim.plugins import installed
from sim.plugins.fingerprint import Fingerprint, imports, instructions, members

PREFIX = "_plugin_"
LOCK = threading.RLock()


class Source(NamedTuple):
    path: str  # empty for a package with no __init__.py
    content: bytes
    folders: tuple[str, ...] | None = None  # a package's __path__


@dataclass
class Record:
    """All that another process needs to repeat a load."""

    entry: str
    sources: dict[str, Source]
    namespace: str = field(default_factory=lambda: PREFIX + secrets.token_hex(8))
    state: dict[tuple[str, str], str] = field(default_factory=dict)  # each global's hash after import
    digest: str = ""  # empty until the first load is over


def read(path: Path) -> "Program":
    """Run the file, recording the local modules that it needs."""
    importlib.invalidate_caches()
    taken = installed.find_spec(
        path.stem, [entry for entry in sys.path if not installed.is_local_file(entry)]
    )
    free = path.stem.isidentifier() and path.stem != installed.PRODUCT and not taken
    entry = path.stem if free else path.stem.replace(".", "_") + "_"
    return Program(Record(entry, {entry: Source(str(path), path.read_bytes())}))


class Program:
    """The running modules of one `Record`."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._path = record.sources[record.entry].path
        self._folder = os.path.dirname(self._path)
        self._modules: dict[str, ModuleType] = {}
        self._compiled: list[tuple[ModuleType, CodeType]] = []
        self._outside: set[str] = set()
        self._checked: set[str] = set()
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self._import_module, __getattr__=importlib.__getattribute__
        )
        self._modules[""] = sys.modules[record.namespace] = ModuleType(record.namespace)
        self._modules[""].__path__ = []
        with LOCK, self._own_path():
            self.module = self._module(record.entry)
            self._import_ahead()
            self._take_stock()

    @contextlib.contextmanager
    def _own_path(self) -> Iterator[None]:
        self._process_path = list(sys.path)
        try:
            yield
        finally:
            sys.path[:] = self._process_path

    def _import_ahead(self) -> None:
        """Make the local imports that stand inside functions, so that they are recorded too."""
        for module, code in self._compiled:  # which grows meanwhile
            for inner in _inner(code):
                for name, names, level in imports(inner):
                    top = name.partition(".")[0]
                    # An import that fails will fail again, in view, if the function ever makes it.
                    with contextlib.suppress(Exception, SystemExit):
                        if level or self._is_local(top, vars(module)):
                            self._import(name, vars(module), None, names, level)

    def _take_stock(self) -> None:
        record, fingerprint = self.record, Fingerprint(self.record.namespace, self._folder)
        state = {
            (name, key): fingerprint.of(value)
            for name, module in sorted(self._modules.items())
            for key, value in members(module).items()
        }
        named = {
            step.argval
            for _, code in self._compiled
            for inner in _inner(code)
            for step in instructions(inner)
            if step.opcode in dis.hasname or (step.opcode in dis.hasconst and isinstance(step.argval, str))
        }
        # The other globals, such as a reader or a start time, are left over from the import.
        used = {at for at in state if at[1] in named or callable(vars(self._modules[at[0]])[at[1]])}
        if not record.digest:
            fingerprint.packages |= self._outside
            sources = [
                f"{name} {hashlib.sha256(source.content).hexdigest()}"
                for name, source in sorted(record.sources.items())
            ]
            data = [digest for at, digest in state.items() if digest or at in used]
            record.state = {at: digest for at, digest in state.items() if digest and at in used}
            record.digest = fingerprint.seal(record.entry, *sources, *data)
            return
        for (name, key), digest in record.state.items():
            if state.get((name, key)) not in (digest, None):
                raise RunError(
                    f"{record.sources[name].path}: '{key}' has another value on a worker than it had when "
                    "the study was loaded. Importing the file must give the same data each time: seed random "
                    "values or make them in `setup`, and leave data files unchanged during a run."
                )

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if fromlist == []:  # compiled code, importing for itself while it is called from the file
            return builtins.__import__(name)
        if level:
            package = (globals or {}).get("__package__")
            name = importlib.util.resolve_name("." * level + name, package).partition(".")[2]
        top = name.partition(".")[0]
        if not level and not self._is_local(top, globals or {}):
            module = builtins.__import__(name, None, None, fromlist or ())
            return self._importlib if module is importlib else module
        module = self._module(name)
        if not fromlist:
            return self._modules[top]
        for item in getattr(module, "__all__", ()) if "*" in fromlist else fromlist:
            child = f"{name}.{item}".lstrip(".")
            if hasattr(module, "__path__") and not hasattr(module, item) and self._source(child):
                self._module(child)
        return module

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        name = importlib.util.resolve_name(name, package).removeprefix(self.record.namespace + ".")
        local = self._is_local(name.partition(".")[0], {})
        return self._module(name) if local else importlib.import_module(name)

    def _is_local(self, top: str, importer: Mapping[str, Any]) -> bool:
        # A file named like a library means the library when it imports that name.
        itself = importer.get("__name__") == f"{self.record.namespace}.{top}" and "__path__" not in importer
        if top != installed.PRODUCT and not itself and self._source(top):
            return True
        if self.record.digest and top not in self._checked and not itself:
            spec = installed.find_spec(top, sys.path)
            if spec and installed.is_local_spec(spec):
                raise ImportError(
                    f"the local module '{top}' was not found when {self._path} was loaded. "
                    "Import it, and change sys.path for it, at the top of the file."
                )
            self._checked.add(top)
        self._outside.add(top)
        if top == "numba":
            _keep_numba_from_caching()
        return False

    def _source(self, name: str) -> Source | None:
        sources = self.record.sources
        if name not in sources and not self.record.digest and (spec := self._find(name)):
            folders = spec.submodule_search_locations
            path = os.path.abspath(spec.origin) if spec.origin else ""
            content = Path(path).read_bytes() if path else b""
            sources[name] = Source(path, content, None if folders is None else tuple(folders))
        return sources.get(name)

    def _find(self, name: str) -> ModuleSpec | None:
        parent, _, last = name.rpartition(".")
        if parent:
            return PathFinder.find_spec(last, list(getattr(self._modules[parent], "__path__", [])))
        # As for a script: what the file put in front, its folder, then the rest. Its other additions come
        # before the process's own folders, which have nothing to do with the study.
        added = [entry for entry in sys.path if sys.path.count(entry) > self._process_path.count(entry)]
        front = [entry for entry in added if entry in sys.path[: len(added)]]
        libraries = [entry for entry in sys.path if not installed.is_local_file(str(entry))]
        path = [*front, self._folder, *libraries, *added, *sys.path]
        spec = installed.find_spec(name, list(map(str, path)))
        if not spec or not installed.is_local_spec(spec) or spec.origin == self._path:
            return None
        if spec.origin is None:  # a namespace package would look its folders up again on sys.path
            folders = (os.path.abspath(os.path.join(entry, name)) for entry in path)
            spec.submodule_search_locations = list(dict.fromkeys(filter(os.path.isdir, folders)))
        return spec

    def _module(self, name: str) -> ModuleType:
        if name in self._modules:
            return self._modules[name]
        with LOCK:
            parent, _, last = name.rpartition(".")
            owner = self._module(parent)
            if name not in self._modules:  # its package may have imported it
                setattr(owner, last, self._run(name))
            return self._modules[name]

    def _run(self, name: str) -> ModuleType:
        source = self._source(name)
        if source is None:
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)
        full = f"{self.record.namespace}.{name}"
        spec = importlib.util.spec_from_file_location(full, source.path) if source.path else None
        binary = spec is not None and not source.path.endswith(".py")
        module = importlib.util.module_from_spec(spec) if spec and binary else ModuleType(full)
        module.__package__ = full.rpartition(".")[0] if source.folders is None else full
        vars(module).update(__builtins__=self._builtins, __file__=source.path or None)
        if source.folders is not None:
            module.__path__ = list(source.folders)
        self._modules[name] = sys.modules[full] = module
        try:
            if binary and spec and spec.loader:
                spec.loader.exec_module(module)
            elif source.path:
                code = compile(source.content, source.path, "exec", dont_inherit=True)
                # With no modification time, linecache never goes back to the disk.
                lines = importlib.util.decode_source(source.content).split("\n")
                linecache.cache[source.path] = 0, None, [line + "\n" for line in lines], source.path
                exec(code, vars(module))
                self._compiled.append((module, code))
        except BaseException:
            del self._modules[name], sys.modules[full]
            raise
        return module


def _inner(code: CodeType) -> list[CodeType]:
    return list(filter(inspect.iscode, code.co_consts))


def _keep_numba_from_caching() -> None:
    """Ignore `cache=True` in plug-ins: that cache misses edits to other files, and needs the file on disk."""
    from numba.core.dispatcher import Dispatcher
    from numba.np.ufunc.ufuncbuilder import UFuncDispatcher

    for kind in (Dispatcher, UFuncDispatcher):
        if kind.enable_caching.__module__ != __name__:

            def enable_caching(self: Any, original: Any = kind.enable_caching) -> None:
                if not self.py_func.__module__.startswith(PREFIX):
                    original(self)

            kind.enable_caching = enable_caching  # type: ignore[method-assign]
