"""Check minimax rates by Monte Carlo."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sim.errors import RunError, SpecError, UsageError
from sim.plugins.marks import estimator, loss, problem
from sim.version import __version__

if TYPE_CHECKING:
    from sim import bounds, info
    from sim.study.replay import replay
    from sim.study.result import Result, load
    from sim.study.run import run

__all__ = [
    "Result",
    "RunError",
    "SpecError",
    "UsageError",
    "__version__",
    "bounds",
    "estimator",
    "info",
    "load",
    "loss",
    "problem",
    "replay",
    "run",
]

# Loaded on first use, so that `--help` and a worker's start stay quick.
_HOMES = {"run": "study.run", "replay": "study.replay", "load": "study.result", "Result": "study.result"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"sim.{_HOMES[name]}"), name)
    if name in ("bounds", "info"):
        return import_module(f"sim.{name}")
    raise AttributeError(f"module 'sim' has no attribute '{name}'")
