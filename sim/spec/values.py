"""One value from a spec, checked against its parameter and given the type that functions receive."""

import math
from decimal import Decimal
from typing import Any

from sim.errors import UsageError, unknown
from sim.formula import MAX_RESULT, Formula, without_dust
from sim.model import Parameter
from sim.spec import limits
from sim.spec.names import canonical

FLAG_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

# How many levels of lists make one value.
LIST_DEPTH = {"vector": 1, "probabilities": 1, "matrix": 2}

_LARGEST_ROUNDING_GAP = 0.05


def checked(name: str, value: Any, parameter: Parameter | None) -> Any:
    """`value` as functions receive it. Text for a numeric parameter may be a formula with no names."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if parameter is None:
        return _untyped(name, value)
    match parameter.type:
        case "real":
            return float(_in_range(name, number(name, value), parameter)) + 0.0  # -0.0 becomes 0.0
        case "whole":
            return _in_range(name, whole(name, value), parameter)
        case "word":
            return _word(name, value, parameter.choices)
        case "flag":
            return _flag(name, value)
        case "vector":
            return _vector(name, value, parameter)
        case "probabilities":
            return _probabilities(name, _vector(name, value, parameter))
        case "matrix":
            return _matrix(name, value, parameter)


def number(name: str, value: Any) -> float:
    """An int or a float other than NaN, from a number or from text such as `10^4`."""
    if isinstance(value, str):
        formula = Formula(value)
        if formula.names:
            raise UsageError(f"{name} must be a number, not {shown(value)}")
        value = formula({})
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise UsageError(f"{name} must be a number, not {shown(value)}")
    if value != value:
        raise UsageError(f"{name} is NaN, which is not a number")
    if isinstance(value, int) and abs(value) > MAX_RESULT:
        raise UsageError(f"{name} is too large (the limit is {MAX_RESULT:.1e})")
    return value


def whole(name: str, value: Any) -> float:
    """An int, or an infinity."""
    result = without_dust(number(name, value))
    if math.isinf(result):
        return result
    if not isinstance(result, int):
        raise UsageError(f"{name} must be a whole number, not {result!r} (see ceil, floor and round)")
    if abs(result) > limits.WHOLE_NUMBER:
        raise UsageError(f"{name} = {result:.3g} is too large (the limit is {limits.WHOLE_NUMBER:.0e})")
    return result


def shown(value: Any) -> str:
    """A value as a message names it."""
    if isinstance(value, list | tuple):
        return "a list"
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value!r:.60}"


def _untyped(name: str, value: Any) -> Any:
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        if value.lower() in ("true", "false"):
            return FLAG_WORDS[value.lower()]
        # As a word, "no" would count as true in a plug-in's `if`.
        if value.lower() in FLAG_WORDS:
            raise UsageError(
                f"{name} is '{value}', which could be a flag or a word. Write true, false or another word"
            )
        return value
    if isinstance(value, list | tuple):
        return tuple(_untyped(name, _element(name, item)) for item in value)
    value = number(name, value)
    return without_dust(value) if abs(value) <= limits.WHOLE_NUMBER else float(value)


def _element(name: str, item: Any) -> Any:
    """Inside a plug-in's list, text such as `1/3` or `sqrt(2)` is a number."""
    numeric = isinstance(item, str) and (
        not item[:1].isalpha() or "(" in item or item in ("inf", "pi", "nan")
    )
    return number(name, item) if numeric else item


def _in_range(name: str, value: float, parameter: Parameter) -> float:
    if math.isinf(value) and not parameter.infinite:
        needed = "finite"
    elif value < parameter.at_least:
        needed = f"at least {parameter.at_least:g}"
    elif value > parameter.at_most:
        needed = f"at most {parameter.at_most:g}"
    elif value <= parameter.above and parameter.above > -math.inf:
        needed = f"above {parameter.above:g}"
    elif value >= parameter.below and parameter.below < math.inf:
        needed = f"below {parameter.below:g}"
    else:
        return value
    raise UsageError(f"{name} must be {needed}, not {value!r}")


def _word(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if not choices and not isinstance(value, str):
        raise UsageError(f"{name} must be a word, not {shown(value)}")
    word = canonical(str(value), choices) if choices else value
    if word is None:
        raise UsageError(unknown(name, f"{value!s:.60}", choices))
    return word


def _flag(name: str, value: Any) -> bool:
    value = FLAG_WORDS.get(value.lower(), value) if isinstance(value, str) else value
    if value not in (0, 1):
        raise UsageError(f"{name} must be true or false, not {shown(value)}")
    return bool(value)


def _vector(name: str, value: Any, parameter: Parameter) -> tuple[float, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if not items:
        raise UsageError(f"{name} is an empty list")
    each = f"each entry of {name}"
    return tuple(float(_in_range(each, number(each, item), parameter)) + 0.0 for item in items)


def _matrix(name: str, value: Any, parameter: Parameter) -> tuple[tuple[float, ...], ...]:
    if not (isinstance(value, list | tuple) and value and all(isinstance(r, list | tuple) for r in value)):
        raise UsageError(f"{name} must be a list of rows, such as [[1, 0], [0, 1]]")
    if len({len(row) for row in value}) > 1:
        raise UsageError(f"the rows of {name} differ in length")
    return tuple(_vector(name, row, parameter) for row in value)


def _probabilities(name: str, p: tuple[float, ...]) -> tuple[float, ...]:
    if min(p) < 0 or max(p) > 1:
        raise UsageError(f"{name} holds probabilities, which lie between 0 and 1")
    total = math.fsum(p)
    gap = abs(total - 1)
    if gap <= 1e-15:
        return p
    if gap > 1e-6 and gap + 1e-12 >= min(sum(_rounding(x) for x in p if x), _LARGEST_ROUNDING_GAP):
        raise UsageError(
            f"{name} must add up to 1, but adds up to {total:.6g}, which rounding cannot explain"
        )
    return tuple(x / total for x in p)


def _rounding(x: float) -> float:
    """Half a unit in the last decimal written, taking it that at least two were meant."""
    return 0.5 * 10.0 ** min(int(Decimal(repr(x)).as_tuple().exponent), -2)
