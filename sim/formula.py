"""The formulas that users write: parsed once into closures over a fixed set of operations, never `eval`."""

import ast
import keyword
import math
import operator
import re
import sys
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

from sim.errors import UsageError, unknown

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_RESULT = sys.float_info.max

CONSTANTS = {"pi": math.pi, "inf": math.inf, "true": True, "false": False}

Step = Callable[[Mapping[str, Any]], Any]


class FormulaError(UsageError):
    """A formula that cannot be read, or that has no value at a point."""


def without_dust(x: float) -> float:
    """The whole number that `x` misses only by floating-point error, as an int; otherwise `x`."""
    if not math.isfinite(x):
        return x
    nearest = round(x)
    return nearest if abs(x - nearest) <= min(1e-12 * abs(x), 1e-4) else x


def _power(base: float, exponent: float) -> float:
    # The float power overflows at once, where an integer one would run for ever.
    result = math.pow(base, exponent)
    exact = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0
    return base**exponent if exact else result


def _round(x: float, digits: float = 0) -> float:
    if digits != int(digits):
        raise ValueError(digits)
    return round(float(x), int(digits)) if digits else x if math.isinf(x) else round(x)


# Each function, with the fewest and the most arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., float], int, float]] = {
    "sqrt": (math.sqrt, 1, 1),
    "log": (math.log, 1, 2),
    "log2": (math.log2, 1, 1),
    "log10": (math.log10, 1, 1),
    "exp": (math.exp, 1, 1),
    "ceil": (lambda x: x if math.isinf(x) else math.ceil(without_dust(x)), 1, 1),
    "floor": (lambda x: x if math.isinf(x) else math.floor(without_dust(x)), 1, 1),
    "round": (_round, 1, 2),
    "min": (min, 2, math.inf),
    "max": (max, 2, math.inf),
    "abs": (abs, 1, 1),
}
_FUNCTION_SYNONYMS = {"ln": "log", "ceiling": "ceil"}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: lambda a, b: _FUNCTIONS["floor"][0](a / b),
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_SIGNS: dict[type, Callable[[Any], Any]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}
_EQUALITIES: dict[type, Callable[[Any, Any], Any]] = {ast.Eq: operator.eq, ast.NotEq: operator.ne}
_COMPARISONS = _EQUALITIES | {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_SYMBOLS = {"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "≤": "<=", "≥": ">=", "≠": "!=", "²": "**2"}
_SPELLINGS = _SYMBOLS | {"Inf": "inf", "INF": "inf", "∞": "inf", "π": "pi"}

# A quoted word, a name, a symbol that Python spells otherwise, or a whole number's leading zeros.
_TOKEN = re.compile(
    rf"""'[^']*'|"[^"]*"|(?<![\w.])[^\W\d²][^\W²]*|[∞{"".join(_SYMBOLS)}]|(?<![\w.])0+(?=\d)"""
)
_ESCAPE = "__keyword"
# A comma outside parentheses, or one inside them that could belong to a number.
_STRAY_COMMA = r"^[^('\"]*[,;]|\d,0\d|[(,]\s*(\d{1,3},\d{3}\b|\d+,\d+\s*[,)])"
_COMMAS = (
    "write numbers with no decimal comma or thousands separator (0.5, 1000), a list in brackets ([10, 100]), "
    "and a space after each comma between arguments"
)
_HINTS = (
    (_STRAY_COMMA, _COMMAS),
    (r"\d\s*(:|\.\.|to\b)\s*\d", "write a range as {from: 1, to: 30, step: 1}"),
    (r"\d[\s']\d", "write a number with no separator (1000), and a list as [10, 100]"),
    (r"%$", "write a percentage as a fraction, such as 0.05"),
    (r"(?<![<>=!])=(?!=)", "write a comparison with ==, and nothing before a formula"),
    (r"(?<![\w.])[\d.]+\s*(?![eE][-+]?\d)[^\W\d]|[\d)]\s*\(|[\w)]\s+\w", "write a product with *"),
)


def _as_python(token: re.Match[str]) -> str:
    text = token[0]
    if text.startswith("0"):
        return ""
    if keyword.iskeyword(text) and text not in ("and", "or", "not", "True", "False"):
        return text + _ESCAPE
    return _SPELLINGS.get(text, text)


def _parse(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="error"):  # Python only warns of `2inf`
            tree = ast.parse(_TOKEN.sub(_as_python, text), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, text)), None)
        if text.count("(") != text.count(")"):
            hint = "its parentheses do not match"
        raise FormulaError(hint or "it is not a number or a formula") from None
    if isinstance(tree, ast.Tuple) or re.search(_STRAY_COMMA, text):
        raise FormulaError(_COMMAS)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = node.id.removesuffix(_ESCAPE)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            node.func.id = _FUNCTION_SYNONYMS.get(node.func.id.lower(), node.func.id.lower())
    return tree


def _reader(name: str, words: bool) -> Step:
    def read(values: Mapping[str, Any]) -> Any:
        try:
            value = values[name]
        except KeyError:
            raise FormulaError(unknown("name", name, values)) from None
        if type(value) not in (int, float):
            value = value.tolist() if hasattr(value, "tolist") else value
            if not isinstance(value, int | float) and not (words and isinstance(value, str)):
                raise FormulaError(f"{name} is not a number")
        if value != value:
            raise FormulaError(f"{name} is NaN")
        return value

    return read


def _arithmetic(apply: Callable[[Any, Any], Any], left: Step, right: Step) -> Step:
    def compute(values: Mapping[str, Any]) -> Any:
        a, b = left(values), right(values)
        result = apply(a, b)
        if not -MAX_RESULT <= result <= MAX_RESULT:
            if result != result:
                raise FormulaError("it is undefined (NaN)")
            if math.isfinite(a) and math.isfinite(b):
                raise OverflowError
        return result

    return compute


def _comparison(tests: list[Callable[[Any, Any], Any]], terms: list[Step]) -> Step:
    def compare(values: Mapping[str, Any]) -> bool:
        pairs = pairwise(term(values) for term in terms)
        return all(test(*pair) for test, pair in zip(tests, pairs, strict=True))

    return compare


def _compile(node: ast.expr, logs: bool, depth: int = 0, words: bool = False) -> Step:
    if depth > MAX_DEPTH:
        raise FormulaError(f"it is nested more than {MAX_DEPTH} deep")

    def part(child: ast.expr, words: bool = False) -> Step:
        return _compile(child, logs, depth + 1, words)

    match node:
        case ast.Constant(value=int() | float() as number):
            if number > MAX_RESULT:
                raise FormulaError(f"a number in it is beyond {MAX_RESULT:.1e}")
            return lambda _: number
        case ast.Constant(value=str() as word) if words:
            return lambda _: word
        case ast.Name(id=name) if name in CONSTANTS:
            return lambda _: CONSTANTS[name]
        case ast.Name(id=name):
            if name.lower() == "nan":
                raise FormulaError("NaN is not a number")
            return _reader(name, words)
        case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
            return _arithmetic(_ARITHMETIC[type(op)], part(node.left), part(node.right))
        case ast.UnaryOp(op=sign) if type(sign) in _SIGNS:
            apply, operand = _SIGNS[type(sign)], part(node.operand)
            return lambda values: apply(operand(values))
        case ast.BoolOp():
            join, clauses = all if isinstance(node.op, ast.And) else any, [part(v) for v in node.values]
            return lambda values: join(clause(values) for clause in clauses)
        case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
            equality = all(type(op) in _EQUALITIES for op in ops)
            terms = [part(term, equality) for term in (node.left, *node.comparators)]
            return _comparison([_COMPARISONS[type(op)] for op in ops], terms)
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            if name not in _FUNCTIONS:
                raise FormulaError(unknown("function", name, _FUNCTIONS))
            function, fewest, most = _FUNCTIONS[name]
            if not fewest <= len(node.args) <= most:
                raise FormulaError(f"{name} cannot take {len(node.args)} argument(s)")
            if name.startswith("log") and not logs:
                return lambda _: 1
            arguments = [part(argument) for argument in node.args]
            return lambda values: function(*[argument(values) for argument in arguments])
        case ast.Call(func=ast.Constant() | ast.BinOp() | ast.Call()):
            raise FormulaError("write a product with *")
    raise FormulaError(f"only numbers, names, arithmetic, comparisons and {', '.join(_FUNCTIONS)} may appear")


class Formula:
    """Call it with a mapping from names to values. `names` are those that it reads.

    In `tree`, powers are `ast.Pow`, functions have their usual names, and `pi` and `inf` are `ast.Name`s.
    """

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        if len(self.text) > MAX_LENGTH:
            raise FormulaError(f"a formula may have at most {MAX_LENGTH:,} characters")
        try:
            self.tree = _parse(self.text)
            self._step = _compile(self.tree, logs=True)
        except FormulaError as error:
            raise FormulaError(f"cannot read '{self.text}': {error}") from None
        nodes = list(ast.walk(self.tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        read = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
        self.names = frozenset(read - CONSTANTS.keys())

    def __call__(self, values: Mapping[str, Any]) -> int | float | bool:
        return self._run(self._step, values)

    def without_logs(self, values: Mapping[str, Any]) -> int | float | bool:
        """The value with each logarithm replaced by 1."""
        return self._run(self._step_without_logs, values)

    def renamed(self, mapping: Mapping[str, str]) -> "Formula":
        """The same formula with other names for its variables."""

        def rename(token: re.Match[str]) -> str:
            name = unicodedata.normalize("NFKC", token[0])  # as Python's parser does
            called = self.text[token.end() :].lstrip().startswith("(")
            return mapping.get(name, token[0]) if name in self.names and not called else token[0]

        return Formula(_TOKEN.sub(rename, self.text))

    @cached_property
    def _step_without_logs(self) -> Step:
        return _compile(self.tree, logs=False)

    def _run(self, step: Step, values: Mapping[str, Any]) -> int | float | bool:
        try:
            return step(values)
        except FormulaError as error:
            cause = str(error)
        except ZeroDivisionError:
            cause = "it divides by zero"
        except OverflowError:
            cause = f"the result is too large (the limit is {MAX_RESULT:.1e})"
        except ValueError:
            cause = "a root, a power, a logarithm or a rounding in it has no real value"
        point = ", ".join(f"{name} = {values[name]!s:.40}" for name in sorted(self.names) if name in values)
        raise FormulaError(f"cannot compute '{self.text}'{' at ' if point else ''}{point}: {cause}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Formula, (self.text,)

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    def __str__(self) -> str:
        return self.text
