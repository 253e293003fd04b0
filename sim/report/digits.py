"""Numbers written with the digits that their uncertainty supports."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MISSING = "–"

Row = Mapping[str, Any]


def _power(value: float, scientific: bool | None) -> int:
    """The power of ten to factor out. Unless `scientific` decides, a number of ordinary size has none."""
    power = int(f"{value:e}".split("e")[1])
    return power if (not -4 < power < 6 if scientific is None else scientific) else 0


def _fixed(value: float, power: int, decimals: int) -> str:
    scaled = round(float(Decimal(value).scaleb(-power)), decimals) + 0.0
    return f"{scaled:.{max(decimals, 0)}f}".replace("-", "−")


def _times(power: int) -> str:
    return f" × 10{str(power).translate(SUPERSCRIPTS)}" if power else ""


def plain(value: float, digits: int = 4, scientific: bool | None = None) -> str:
    """A number with no standard error. A whole one below a million keeps all its digits."""
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole = value == round(value) and abs(value) < 1e6
    rounded = Decimal(int(value) if whole else f"{value:.{digits}g}")
    power = _power(float(rounded), scientific)
    return f"{rounded.scaleb(-power).normalize():f}".replace("-", "−") + _times(power)


def with_error(value: float, se: float, scientific: bool | None = None) -> str:
    """`0.1234 (0.0012)`: the standard error to two digits, and the value to the same place."""
    if not math.isfinite(value):
        return plain(value)
    # An error this small is the rounding of a loss that is constant.
    if not math.isfinite(se) or se <= 1e-12 * abs(value):
        return f"{plain(value, 4, scientific)} ({'0' if math.isfinite(se) else plain(se)})"
    power = _power(max(abs(value), se), scientific)
    decimals = 1 + power - int(f"{se:.1e}".split("e")[1])
    return f"{_fixed(value, power, decimals)} ({_fixed(se, power, decimals)}){_times(power)}"


def interval(value: float, low: float, high: float, scientific: bool | None = None) -> str:
    """`1.002 [0.990, 1.014]`, to two digits of the half-width."""
    if not math.isfinite(value) or math.isnan(low) or math.isnan(high):
        return plain(value, 4, scientific)
    if not 0 < high - low < math.inf:
        return "{} [{}, {}]".format(*(plain(one, 4, scientific) for one in (value, low, high)))
    power = _power(max(abs(low), abs(high)), scientific)
    decimals = min(1 + power - int(f"{(high - low) / 2:.1e}".split("e")[1]), 8)
    middle, start, end = (_fixed(one, power, decimals) for one in (value, low, high))
    return f"{middle} [{start}, {end}]{_times(power)}"


def measurements(rows: Sequence[Row], *, averages: bool) -> list[str]:
    """Each row's `value`. Where `averages` saw nothing but zeros, that is the upper limit, rounded up."""

    def written(row: Row, scientific: bool | None) -> str:
        value, low, high = row["value"], row["ci_low"], row["ci_high"]
        zero = value == 0 and 0 < high < math.inf
        if zero and averages and not low < 0:
            limit = Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(float(high)))
            return f"< {plain(float(limit), 4, scientific)}"
        if (math.isnan(row["se"]) or (zero and not averages)) and math.isfinite(high - low):
            return interval(value, low, high, scientific)
        return with_error(value, row["se"], scientific)

    return _alike(rows, written)


def values(rows: Sequence[Row]) -> list[str]:
    """Each row's `value`, which has no standard error."""
    return _alike(rows, lambda row, scientific: plain(row["value"], 4, scientific))


def _alike(rows: Sequence[Row], written: Callable[[Row, bool | None], str]) -> list[str]:
    """One notation for each loss: decimals, unless a number is of no ordinary size and too long in them."""
    scientific = {
        row["loss"] for row in rows if "×" in written(row, None) and re.search(r"\d{7}", written(row, False))
    }
    return [written(row, row["loss"] in scientific) for row in rows]
