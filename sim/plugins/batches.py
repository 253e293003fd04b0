"""Moving between a batch (an array, a tuple of arrays, or a list) and its single replicates."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

_NUMBERS = frozenset({float, int, bool, np.float64, np.int64, np.bool_})  # the usual, and quickest to tell
_IMMUTABLE = (float, int, str, np.generic, type(None))


class Failed(NamedTuple):
    """Stands in a list for a replicate that raised."""

    error: BaseException


def copied(value: Any) -> Any:
    """A copy that the user's code may write to, or go on reusing. Read-only arrays are safe as they are."""
    if type(value) in _NUMBERS:
        return value
    if type(value) is np.ndarray:
        return value.copy() if value.flags.writeable else value
    if isinstance(value, _IMMUTABLE) or type(value) is Failed:
        return value
    if type(value) in (tuple, list):
        return type(value)(map(copied, value))
    return copy.deepcopy(value)


def tried(
    function: Callable[[Any], Any], inputs: Iterable[Any], keep: Callable[[Any], Any] = copied
) -> list[Any]:
    """What to `keep` of each result, or a `Failed` in its place."""
    results = []
    for value in inputs:
        try:
            results.append(value if type(value) is Failed else keep(function(value)))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            results.append(Failed(error))
    return results


def length(batch: Any) -> int:
    return max(map(length, batch)) if isinstance(batch, tuple) else len(batch)


def singles(batch: Any, count: int) -> Iterable[Any]:
    """Each replicate of a batch, as a copy of its own."""
    if isinstance(batch, list):
        return map(copied, batch)
    if isinstance(batch, tuple):
        return zip(*(singles(part, count) for part in batch), strict=True)
    if len(batch) == count and isinstance(batch, np.ndarray) and batch.dtype.hasobject:
        return map(copied, batch)
    return np.array(batch) if len(batch) == count else map(copied, repeat(np.array(batch)[0], count))


def stacked(batch: Any) -> np.ndarray | None:
    """The batch as one array, or None where its replicates are ragged, failed, or not plain values."""
    if isinstance(batch, list) and any(
        issubclass(kind, Failed | np.ma.MaskedArray) for kind in set(map(type, batch))
    ):
        return None
    try:
        array = np.asarray(batch)
    except ValueError:
        return None
    return None if isinstance(batch, tuple) or array.dtype == object else array


def matching_shapes(one: Any, other: Any) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """The shapes of the arrays that stand at the same place in two values, within dicts and tuples too."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one.keys() & other.keys():
            yield from matching_shapes(one[key], other[key])
    elif isinstance(one, tuple | list) and isinstance(other, tuple | list):
        for pair in zip(one, other, strict=False):
            yield from matching_shapes(*pair)
    else:
        yield getattr(one, "shape", ()), getattr(other, "shape", ())


def has_nan(value: Any) -> bool:
    """Masked entries count, and so do a Series' missing ones, since sums would pass over them."""
    if hasattr(value, "isna"):
        return bool(np.any(value.isna()))
    if hasattr(value, "__array__"):
        if np.ma.is_masked(value):
            return True
        value = np.asarray(value)
        if value.dtype == object:
            return any(map(has_nan, value.flat))
        # The sum of squares is the quickest pass, and is NaN only if an entry is.
        return value.dtype.kind in "fc" and math.isnan(np.vdot(value, value).real)
    if isinstance(value, dict):
        return any(map(has_nan, value.values()))
    if isinstance(value, tuple | list):
        return any(map(has_nan, value))
    return isinstance(value, float) and math.isnan(value)


def size_in_bytes(value: Any) -> int:
    if isinstance(value, tuple | list):
        return sum(map(size_in_bytes, value))
    if isinstance(value, dict):
        return size_in_bytes(list(value.values()))
    return getattr(value, "nbytes", None) or 8 * (math.prod(value.shape) if hasattr(value, "shape") else 1)
