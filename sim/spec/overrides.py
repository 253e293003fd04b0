"""`--set KEY=VALUE`: changes to a spec's data before it is checked."""

import copy
import difflib
from collections.abc import Collection
from typing import Any

from sim.errors import UsageError
from sim.spec.fields import Where, as_list
from sim.spec.names import canonical
from sim.spec.plain import plain
from sim.spec.reader import load
from sim.spec.schema import Spec


def apply(override: str, data: dict[str, Any]) -> list[Where]:
    """Change `data` in place, and return the places that were set. A null value removes the key."""
    key, _, text = override.partition("=")
    steps = [step.strip() for step in key.split(".")]
    if not all(steps) or not text.strip():
        raise UsageError("write it as KEY=VALUE, such as replicates=1000 or sweep.n=[10,100]")
    if _is_entry(steps[0], data):
        steps.insert(0, "sweep")
    value = text.strip() if steps == ["title"] else plain(load(text)[0])
    return _set(data, steps, value, ())


def _is_entry(name: str, data: dict[str, Any]) -> bool:
    grids = [grid for grid in as_list(data.get(_key("sweep", data))) if isinstance(grid, dict)]
    swept = any(_key(name, grid) in grid for grid in grids)
    if canonical(name, Spec.written_keys()):
        if swept:
            raise UsageError(f"'{name}' is both a key and a sweep entry. For the entry, write sweep.{name}")
        return False
    return swept or not difflib.get_close_matches(name, Spec.written_keys(), cutoff=0.8)


def _key(name: str, keys: Collection[str]) -> str:
    key = canonical(name, keys) or name
    # k and K may be two parameters, and the problem is not known yet.
    return name if len(name) == 1 and key == name.swapcase() else key


def _set(node: Any, steps: list[str], value: Any, path: Where) -> list[Where]:
    step, rest = steps[0], steps[1:]
    here = ".".join(map(str, path))
    key: Any
    if isinstance(node, list):
        if not step.isdecimal():
            if not node:
                raise UsageError(f"{here} is empty")
            return [place for i, item in enumerate(node) for place in _set(item, steps, value, (*path, i))]
        key = int(step)
        if key >= len(node):
            raise UsageError(f"{here} has {len(node)} item(s), counted from 0")
    elif isinstance(node, dict):
        if step == "0" and rest:  # a single value stands for a list
            return _set(node, rest, value, path)
        key = _key(step, node)
        if key not in node:
            if value is None:
                return []
            node[key] = {}
    else:
        raise UsageError(f"{here} is a single value, with no '{step}' in it. Set the whole of it")
    if rest:
        return _set(node[key], rest, value, (*path, key))
    if value is None:
        del node[key]
        return []
    node[key] = copy.deepcopy(value)
    return [(*path, key)]
