import ast
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.formula import Formula, FormulaError

AT = {"n": 100, "d": 4, "lambda": 0.5, "noise": "cauchy", "p": (0.5, 0.5), "μ": 3}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("d / n", 0.04),
        ("2 * 10^4", 20000),
        ("2^3^2", 512),
        ("-d^2", -16),
        ("(10^7 * n)^-0.5", 1 / math.sqrt(1e9)),
        ("3^35", 50031545098999707),
        ("2E-2 + 1_000 + 010", 1010.02),
        ("1e-05 * n", 1e-3),
        ("−2 × d²", -32),
        ("lambda * 2", 1.0),
        ("\N{MICRO SIGN} + 1", 4),
        ("log2(d) + log10(n) + log(8, 2) + LN(exp(1))", 8.0),
        ("min(n,d) + max(1, n, d) + abs(-1)", 105),
        ("max(n/2,100)", 100),
        ("ceil(0.1 * 3 * 100)", 30),
        ("floor(0.29 * n)", 29),
        ("0.3 // 0.1", 3),
        ("ceil(30.000001) + floor(29.999999) + ceil(1e-300)", 61),
        ("round(2.6) + round(pi, 2)", 6.14),
        ("min(inf, d) + 1 / inf", 4.0),
        ("1 < d <= 4 and not n == 3", True),
        ("noise == 'normal' or d ≥ 5", False),
        ("noise != 'a,b^2'", True),
        ("d > 4 and 1 / (d - 4) > 0", False),
    ],
)
def test_value_and_type(text, expected):
    result = Formula(text)(AT)
    assert type(result) is type(expected)
    assert result == (pytest.approx(expected, rel=1e-14) if isinstance(expected, float) else expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9**9**9", "too large"),
        ("1e308 * 10", "too large"),
        ("1e999", "beyond"),
        ("exp(1000)", "too large"),
        ("1 / (d - 4)", "at d = 4: it divides by zero"),
        ("(-8)^(1/3)", "no real value"),
        ("sqrt(-d)", "no real value"),
        ("log(0)", "no real value"),
        ("max(1, inf - inf)", "NaN"),
        ("NaN", "NaN"),
        ("noise * 10^9", "noise is not a number"),
        ("p * 10^9", "p is not a number"),
        ("noise < 3", "noise is not a number"),
        ("'a' * 10^9", "only numbers"),
        ("n.real", "only numbers"),
        ("[1][0]", "only numbers"),
        ("1 << n", "only numbers"),
        ("2j", "only numbers"),
        ("open('f')", "unknown function"),
        ("sqr(n)", "Did you mean 'sqrt'"),
        ("sqrt(1, 2)", "cannot take 2"),
        ("nn", "Did you mean 'n'"),
        ("2inf", r"product with \*"),
        ("2n", r"product with \*"),
        ("2(n + 1)", r"product with \*"),
        ("d log(n)", r"product with \*"),
        ("0,5 * n", "decimal comma"),
        ("max(d, 0,5)", "decimal comma"),
        ("min(n, 1,500)", "thousands separator"),
        ("1:30", "range"),
        ("10 000", "no separator"),
        ("5%", "percentage"),
        ("d = 3", "=="),
        ("sqrt(n", "parentheses"),
        ("", "not a number or a formula"),
        ("1+" * 600 + "1", "at most 1,000 characters"),
        ("-" * 900 + "1", "nested"),
        ("(" * 400 + "1" + ")" * 400, "cannot read"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_their_cause(text, cause):
    with pytest.raises(FormulaError, match=cause):
        Formula(text)(AT)


def test_names_leave_out_functions_and_constants():
    assert Formula("pi * log(lambda) / min(n, inf) + max").names == {"lambda", "n", "max"}


def test_tree_has_powers_and_the_names_as_written():
    tree = Formula("lambda^2").tree
    assert isinstance(tree.op, ast.Pow)
    assert tree.left.id == "lambda"


def test_without_logs():
    formula = Formula("d * log(n / d)^2 / (n * log2(log(n)))")
    assert formula.without_logs(AT) == 0.04
    assert formula(AT) == pytest.approx(0.04 * math.log(25) ** 2 / math.log2(math.log(100)))


def test_renaming_is_simultaneous_and_touches_only_variables():
    formula = Formula("max(max, e) * 1e3 + \N{MICRO SIGN} * (w == 'e')")
    renamed = formula.renamed({"max": "e", "e": "max", "μ": "mu", "e3": "x"})
    assert renamed.text == "max(e, max) * 1e3 + mu * (w == 'e')"


def test_pickles_and_hashes_by_text():
    copy = pickle.loads(pickle.dumps(Formula("d / n")))
    assert {copy, Formula("d / n")} == {copy}
    assert copy(AT) == 0.04


def test_numpy_integers_do_not_wrap_around():
    assert Formula("n * n * n")({"n": np.int64(10**9)}) == 10**27


PIECES = [*"0129.e+-*/^%(),<' ", "n", "p", "noise", "inf", "log(", "round(", "ceil(", "max(", "==", " not "]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_a_number_or_a_formula_error(text):
    try:
        result = Formula(text)(AT)
    except FormulaError:
        return
    assert isinstance(result, int | float)
    assert not math.isnan(result)
