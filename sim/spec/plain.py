"""A spec's data as dicts, lists and scalars, whether it came from YAML or from Python."""

import math
import numbers
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from sim.spec import limits
from sim.spec.fields import Fault, Where


def plain(value: Any, where: Where = ()) -> Any:
    """A copy that shares nothing. Its size is checked first, since aliases can hide a huge one."""
    _size(value, where, {})
    return _copy(value, where)


def portable(value: Any) -> Any:
    """Plain data that JSON can hold, with functions by name."""
    if isinstance(value, dict):
        return {key: portable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [portable(item) for item in value]
    if callable(value):
        name = getattr(value, "__name__", type(value).__name__).strip("<>")
        file = PurePath(getattr(getattr(value, "__code__", None), "co_filename", "")).name
        return f"{file}:{name}" if file.endswith(".py") else name
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _size(value: Any, where: Where, seen: dict[tuple[int, int], int]) -> int:
    if len(where) > limits.NESTING:
        raise Fault(f"lists and mappings are nested more than {limits.NESTING} deep", *where)
    if isinstance(value, list | tuple | range) and value[limits.VALUES : limits.VALUES + 1]:
        size = limits.VALUES + 1
    elif isinstance(value, Mapping | list | tuple | range):
        key = id(value), len(where)
        if key not in seen:
            items = value.items() if isinstance(value, Mapping) else enumerate(value)
            seen[key] = 1 + sum(_size(item, (*where, step), seen) for step, item in items)
        size = seen[key]
    else:
        size = math.prod(getattr(value, "shape", ()))
    if size > limits.VALUES:
        raise Fault(f"a spec may hold at most {limits.VALUES:,} values, with its aliases expanded", *where)
    return size


def _copy(value: Any, where: Where) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, str | int | float) or callable(value):
        return value
    if isinstance(value, Mapping):
        return {str(key): _copy(item, (*where, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_copy(item, (*where, index)) for index, item in enumerate(value)]
    if isinstance(value, BaseModel):
        return _copy(value.model_dump(by_alias=True, exclude_defaults=True), where)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, PurePath):
        return str(value)
    raise Fault(f"a spec cannot hold a {type(value).__name__}: use numbers, text, lists and dicts", *where)
