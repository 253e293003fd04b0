"""Numbers written with the digits that their uncertainty supports."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MISSING = "–"


def _power(value: float) -> int:
    """The power of ten to factor out, which is 0 for numbers of ordinary size."""
    power = int(f"{value:e}".split("e")[1])
    return 0 if -4 < power < 6 else power


def _fixed(value: float, power: int, decimals: int) -> str:
    scaled = round(float(Decimal(value).scaleb(-power)), decimals) + 0.0
    return f"{scaled:.{max(decimals, 0)}f}".replace("-", "−")


def _times(power: int) -> str:
    return f" × 10{str(power).translate(SUPERSCRIPTS)}" if power else ""


def plain(value: float, digits: int = 4) -> str:
    """A number with no standard error."""
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == round(value) and abs(value) < 1e6:
        return _fixed(value, 0, 0)
    value = float(f"{value:.{digits}g}")
    power = _power(value)
    return f"{float(Decimal(value).scaleb(-power)):.{max(digits, 6)}g}".replace("-", "−") + _times(power)


def with_error(value: float, se: float) -> str:
    """`0.1234 (0.0012)`: the standard error to two digits, and the value to the same place."""
    if not math.isfinite(value):
        return plain(value)
    # An error this small is the rounding of a loss that is constant.
    if not math.isfinite(se) or se <= 1e-12 * abs(value):
        return f"{plain(value)} ({'0' if math.isfinite(se) else plain(se)})"
    power = _power(max(abs(value), se))
    decimals = 1 + power - int(f"{se:.1e}".split("e")[1])
    return f"{_fixed(value, power, decimals)} ({_fixed(se, power, decimals)}){_times(power)}"


def interval(value: float, low: float, high: float) -> str:
    """`1.002 [0.990, 1.014]`, to two digits of the half-width."""
    if not math.isfinite(value) or math.isnan(low) or math.isnan(high):
        return plain(value)
    if not 0 < high - low < math.inf:
        return f"{plain(value)} [{plain(low)}, {plain(high)}]"
    power = _power(max(abs(low), abs(high)))
    decimals = min(1 + power - int(f"{(high - low) / 2:.1e}".split("e")[1]), 8)
    middle, start, end = (_fixed(one, power, decimals) for one in (value, low, high))
    return f"{middle} [{start}, {end}]{_times(power)}"


def measurement(row: Mapping[str, Any]) -> str:
    """A row's `value`. Where nothing but zeros was seen, that is the upper limit, rounded up."""
    if row["value"] == 0 and 0 < row["ci_high"] < math.inf and not row["ci_low"] < 0:
        limit = Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(float(row["ci_high"])))
        return f"< {plain(float(limit))}"
    if math.isnan(row["se"]) and math.isfinite(row["ci_high"] - row["ci_low"]):
        return interval(row["value"], row["ci_low"], row["ci_high"])
    return with_error(row["value"], row["se"])
