"""Words and mathematics for labels. Users' text is escaped; built-in labels and formulas are mathtext."""

import ast
import math
from collections.abc import Mapping, Sequence
from typing import Any

from sim.formula import Formula
from sim.results import Manifest

_GREEK_NAMES = (
    "alpha beta gamma delta zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
)
GREEK = {name: f"\\{name}" for name in _GREEK_NAMES.split()} | dict.fromkeys(
    ("eps", "epsilon"), r"\varepsilon"
)
FENCES = {"ceil": (r"\lceil ", r"\rceil "), "floor": (r"\lfloor ", r"\rfloor "), "abs": ("|", "|")}
LOGS = {"log": r"\log", "log2": r"\log_2", "log10": r"\log_{10}"}
SUM, QUOTIENT, PRODUCT, POWER, ATOM = range(5)


def literal(text: str) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def number(value: float, digits: int = 4) -> str:
    """A sweep value in mathtext, without the dollar signs."""
    if math.isinf(value):
        return r"\infty" if value > 0 else r"-\infty"
    if float(f"{value:.7g}") == value:  # as it was typed: 0.99999 is not 1
        digits = max(digits, 7)
    rounded = f"{value:.{digits - 1}e}"
    mantissa, exponent = rounded.split("e")
    shortens = float(f"{value:.3e}") == value and (abs(value) == 1e5 or abs(value) >= 1e6)
    if value == round(value) and abs(value) < 1e15 and not shortens:
        return f"{value:.0f}"
    if -4 < int(exponent) < 5:
        return f"{float(rounded):.15g}"
    mantissa = mantissa.rstrip("0").rstrip(".")
    return ("" if mantissa == "1" else rf"{mantissa}\times ") + f"10^{{{int(exponent)}}}"


def symbol(name: str, symbols: Mapping[str, str]) -> str:
    if known := symbols.get(name) or GREEK.get(name):
        return known
    return name if len(name) == 1 and name != "_" else r"\mathrm{" + name.replace("_", r"\_") + "}"


def mathtext(formula: str, symbols: Mapping[str, str]) -> str:
    """A formula as it would be typeset on one line, without the dollar signs."""
    return _typeset(Formula(formula).tree, {"inf": r"\infty", **symbols})[0]


def _typeset(node: ast.AST, symbols: Mapping[str, str]) -> tuple[str, int]:
    """The text, and how tightly it binds."""

    def part(child: ast.AST, binding: int = SUM) -> str:
        text, own = _typeset(child, symbols)
        return text if own >= binding else f"({text})"

    match node:
        case ast.Constant(value=int() | float() as value):
            text = number(value, 10)
            return text, PRODUCT if "^" in text else ATOM
        case ast.Name(id=name):
            text = symbol(name, symbols)
            return text, POWER if "^" in text else ATOM
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return ("-" if isinstance(sign, ast.USub) else "+") + part(operand, QUOTIENT), SUM
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
            return f"{part(left)} {'+' if isinstance(sign, ast.Add) else '-'} {part(right, QUOTIENT)}", SUM
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            first, second = part(left, PRODUCT), part(right, PRODUCT)
            spelled = second[0].isdigit() or r"\mathrm" in first + second
            return first + (r" \cdot " if spelled else r"\,") + second, PRODUCT
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return f"{part(left, PRODUCT)}/{part(right, POWER)}", QUOTIENT
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return f"{part(left, ATOM)}^{{{part(right)}}}", POWER
        case ast.Call(func=ast.Name(id="sqrt"), args=[argument]):
            return rf"\sqrt{{{part(argument)}}}", POWER
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in FENCES:
            return FENCES[name][0] + part(argument) + FENCES[name][1], ATOM
        case ast.Call(func=ast.Name(id=name), args=arguments):
            inside = r",\,".join(map(part, arguments))
            return f"{LOGS.get(name) or symbol(name, {})}({inside})", POWER
    # Whatever else a formula may hold is shown as it was typed.
    return r"\mathrm{" + ast.unparse(node).replace("_", r"\_").replace("%", r"\%").replace(
        " ", r"\ "
    ) + "}", SUM


def axis(formula: str, manifest: Manifest) -> str:
    """The label for an entry or a formula of entries."""
    if formula.isidentifier() and symbol(formula, manifest["symbols"]).startswith(r"\mathrm{" + formula[0]):
        return formula
    return f"${mathtext(formula, manifest['symbols'])}$"


def value(one: Any, digits: int = 4) -> str:
    return literal(str(one)) if isinstance(one, str | bool) else f"${number(one, digits)}$"


def distinct(values: Sequence[Any]) -> list[str]:
    """Labels with as many digits as it takes to tell the values apart."""
    for digits in range(4, 16):
        texts = [value(one, digits) for one in values]
        if len(set(texts)) == len(texts):
            break
    return texts


def setting(name: str, one: Any, manifest: Manifest) -> str:
    """The label for one value of something that tells lines or panels apart."""
    if name == "estimator":
        return manifest["estimators"].get(one) or literal(one)
    if name == "loss":
        label = manifest["losses"].get(one)
        # A built-in label describes the mean, so under another statistic the loss goes by its name.
        return literal(one.replace("_", " ")) if label and statistic(manifest) else label or literal(one)
    return f"truth: {literal(one)}" if name == "truth" else f"{axis(name, manifest)} = {value(one)}"


def curve(name: str, manifest: Manifest, loss: str = "", estimator: str = "") -> str:
    """A curve's label, or its name where the label would differ between losses or estimators."""
    found = {
        entry["label"]
        for entry in manifest["curves"]
        if entry["name"] == name
        and (not loss or loss in entry["losses"])
        and (not estimator or estimator in (entry["estimators"] or [estimator]))
    }
    return (found.pop() if len(found) == 1 else "") or literal(name)


def statistic(manifest: Manifest) -> str:
    """What is reported of the loss, in words; empty for its mean."""
    chosen = manifest["spec"].get("statistic", "mean")
    if isinstance(chosen, dict):
        return f"{chosen['quantile']:.12g} quantile"
    return "root mean square" if chosen == "rms" else ""


def quantity(loss: str | None, table: str, manifest: Manifest) -> str:
    """What a table measures, for one loss or for any."""
    name = setting("loss", loss, manifest) if loss else "risk"
    if reported := statistic(manifest):
        name = f"{reported} of {name if loss else 'the loss'}"
    if table != "thresholds":
        return name
    target = mathtext(str(manifest["spec"]["solve"]["risk"]), manifest["symbols"])
    return f"{axis(manifest['searched'][0], manifest)} at which {name} = ${target}$"
