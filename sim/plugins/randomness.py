"""Seeding the random state that a user's function reaches without naming `rng`."""

import dis
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from sim.plugins.installed import is_local_file, is_local_module

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_SEEDING = frozenset(
    {"seed", "manual_seed", "set_seed", "random_state", "rng", "default_rng", "RandomState", "Random"}
    | {"SeedSequence", "PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64", "PRNGKey"}
)


def reseed(rng: np.random.Generator, generators: list[Any]) -> None:
    """Seed `np.random`, `random` and the user's own long-lived generators from `rng`.

    Otherwise every worker would start from the same state, and repeat the others' draws.
    """
    words = rng.bit_generator.random_raw((2 + len(generators), 4))
    for generator, seed in zip([np.random, random, *generators], words, strict=True):
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(seed).state
        elif generator is random or isinstance(generator, random.Random):
            generator.seed(int.from_bytes(seed.tobytes()))
        else:
            generator.seed(seed.view(np.uint32))


def states(generators: list[Any]) -> bytes:
    return pickle.dumps([np.random.get_state(), random.getstate(), generators])


@contextmanager
def restored(generators: list[Any]) -> Iterator[None]:
    """Put the random state back afterwards, for code that runs in the user's own process."""
    restorers = [
        partial(np.random.set_state, np.random.get_state()),
        partial(random.setstate, random.getstate()),
    ]
    for each in generators:
        if isinstance(each, np.random.Generator):
            restorers.append(partial(setattr, each.bit_generator, "state", each.bit_generator.state))
        elif isinstance(each, random.Random):
            restorers.append(partial(each.setstate, each.getstate()))
        else:
            restorers.append(partial(each.set_state, each.get_state()))
    try:
        yield
    finally:
        for restore in restorers:
            restore()


def generators_of(function: Any) -> list[Any]:
    """The generators in a function's globals, closure and defaults, and in the user's code beyond them."""
    return [
        value
        for value in _reached(function)
        if isinstance(value, _GENERATORS) and not isinstance(value, random.SystemRandom)
    ]


def gives_a_seed(function: Any) -> bool:
    """Whether the user's code seems to seed something, as in `default_rng(42)` or `random_state=0`."""
    codes = (value.__code__ for value in _reached(function) if isinstance(value, FunctionType))
    return any(_gives_a_seed(code) for code in codes if is_local_file(code.co_filename))


@lru_cache(maxsize=1024)
def _gives_a_seed(code: CodeType) -> bool:
    steps = (step for step in dis.get_instructions(code) if step.opname != "PUSH_NULL")
    # A call straight after the name has no arguments, and so takes fresh entropy.
    names = {
        step.argval
        for step, following in pairwise(steps)
        if step.opcode in (*dis.hasname, *dis.hasfree) and "CALL" not in following.opname
    }
    keywords = {word for constant in code.co_consts if isinstance(constant, tuple) for word in constant}
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return bool(_SEEDING & (names - {"rng"} | keywords)) or any(map(_gives_a_seed, nested))


def _reached(function: Any) -> list[Any]:
    seen, queue = {id(function)}, [function]
    for value in queue:
        for part in () if isinstance(value, _GENERATORS) else _parts(value):
            if id(part) not in seen:
                seen.add(id(part))
                queue.append(part)
    return queue


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, FunctionType):
        yield from (cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell))
        if is_local_file(value.__code__.co_filename):
            yield from (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
            yield from _named(value.__globals__, _names(value.__code__))
    elif isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, ModuleType):
        if is_local_module(value):
            yield from _named(vars(value), vars(value))
    elif isinstance(value, dict):
        yield from value.values()
    elif isinstance(value, list | tuple):
        yield from value
    elif hasattr(value, "__self__"):
        yield from (value.__self__, getattr(value, "__func__", None))
    elif hasattr(value, "__dict__"):
        yield from (type(value), *_named(vars(value), vars(value)))


def _named(namespace: Any, names: Any) -> Iterator[Any]:
    public = (name for name in sorted(names) if name == "__call__" or not name.startswith("__"))
    return (namespace[name] for name in public if name in namespace)


def _names(code: Any) -> set[str]:
    nested = (_names(constant) for constant in code.co_consts if isinstance(constant, type(code)))
    return set(code.co_names).union(*nested)
