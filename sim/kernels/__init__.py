"""Compiled loops.

Importing Numba takes longer than checking a spec, so submodules load on first use: write
`from sim import kernels`, and call `kernels.draws.normal(...)` inside a function.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
