"""Noticing the data files that a plug-in reads while it runs, so that a change to one is not missed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

# Code is tracked by its hash, and these folders hold no data.
_CODE = (".py", ".pyc", ".nbi", ".nbc")
_SYSTEM = ("/proc/", "/sys/", "/dev/")


def stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


class _Watcher:
    """One for the process: a file that is read once and cached bears on every later task too."""

    def __init__(self) -> None:
        self.active = False
        self.stamps: dict[str, str] = {}
        self._written: set[str] = set()
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not self.active or isinstance(arguments[0], int):
            return
        path = os.fsdecode(arguments[0])
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):  # the plug-in's own log or scratch file
            self._written.add(path)
            self.stamps.pop(path, None)
        elif path not in self.stamps and path not in self._written and _is_data(path):
            self.stamps[path] = stamp(path)


def _is_data(path: str) -> bool:
    return not (
        path.endswith(_CODE)
        or path.startswith((*_SYSTEM, sys.base_prefix + "/lib", sys.prefix + "/lib"))
        or os.path.isdir(path)
    )


@cache
def _watcher() -> _Watcher:
    return _Watcher()


@contextmanager
def watching() -> Iterator[dict[str, str]]:
    """Gives each file's stamp from when it was first read."""
    watcher = _watcher()
    watcher.active = True
    try:
        yield watcher.stamps
    finally:
        watcher.active = False
