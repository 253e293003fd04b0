import math

import pytest

from sim.errors import UsageError
from sim.report import digits
from sim.report.tables import table


def cells(results, **options):
    lines = table(results, format="markdown", **options).splitlines()
    rows = [[cell.strip() for cell in line[2:-2].split(" | ")] for line in lines if line.startswith("|")]
    return [rows[0], *rows[2:]]


@pytest.mark.parametrize(
    ("value", "se", "expected"),
    [
        (0.123456, 0.00123, "0.1235 (0.0012)"),
        (0.123456, 0.00996, "0.123 (0.010)"),
        (12345.6, 234, "12350 (230)"),
        (4.1234e-12, 8.1e-14, "4.123 (0.081) × 10⁻¹²"),
        (1.5e-310, 2e-312, "1.500 (0.020) × 10⁻³¹⁰"),
        (-0.00001, 0.02, "0.000 (0.020)"),
        (-2.5, 0.1, "−2.50 (0.10)"),
        (0.9, 1e-17, "0.9 (0)"),
        (math.inf, math.nan, "∞"),
    ],
)
def test_digits_follow_the_standard_error(value, se, expected):
    assert digits.with_error(value, se) == expected


def test_a_zero_is_an_upper_limit_rounded_up(study):
    results = study(["n"], risk=[{"n": 1, "risk": 0, "se": 1e-4, "ci_low": 0, "ci_high": 3.61e-4}])
    assert cells(results)[1] == [r"\< 3.7 × 10⁻⁴"]
    assert r"$<$ 3.7 $\times$ 10$^{-4}$" in table(results)


def contest(study, second, comparisons=(), **first):
    risk = [{"n": 1, "estimator": "a", "risk": 1.0} | first, {"n": 1, "estimator": "b", "risk": second}]
    return [cell.startswith("**") for cell in cells(study(["n"], risk=risk, comparisons=comparisons))[1]]


def test_bold_needs_a_significant_lead(study):
    assert contest(study, 1.035) == [True, False]
    assert contest(study, 1.025) == [False, False]
    assert contest(study, 0.9) == [False, True]
    assert contest(study, math.inf) == [True, False]
    assert contest(study, 2.0, failed=1) == [False, False]
    assert contest(study, 2.0, trusted=False) == [False, False]


def test_bold_uses_the_pairing_in_either_direction(study):
    def pair(estimator, versus, low, high):
        return [
            {"n": 1, "estimator": estimator, "versus": versus, "difference_low": low, "difference_high": high}
        ]

    assert contest(study, 1.01, pair("a", "b", -0.012, -0.008)) == [True, False]
    assert contest(study, 1.01, pair("b", "a", 0.008, 0.012)) == [True, False]
    assert contest(study, 1.035, pair("a", "b", -0.08, 0.01)) == [False, False]


def test_a_worst_case_is_not_bold_while_another_truth_could_be_worse(study):
    risk = [
        {"n": 1, "estimator": "a", "truth": "x", "risk": 1.0},
        {"n": 1, "estimator": "a", "truth": "y", "risk": 0.99, "se": 0.2},
        {"n": 1, "estimator": "b", "truth": "x", "risk": 1.1},
        {"n": 1, "estimator": "b", "truth": "y", "risk": 0.2},
    ]
    results = study(["n"], risk=risk)
    assert cells(results)[1] == ["1.000 (0.010)", "1.100 (0.011)"]
    assert "worst case over the truths: x, y" in table(results)
    assert cells(results, truth="x")[1] == ["**1.000 (0.010)**", "1.100 (0.011)"]
    assert len(cells(results, rows=["truth"])) == 3


@pytest.mark.parametrize(
    ("other", "marked"),
    [
        ({"risk": 0.8, "se": 0.1}, True),
        ({"risk": 0.1, "se": 0.01}, False),
        ({"risk": 0.0, "se": math.nan, "ci_low": 0, "ci_high": math.inf}, False),
    ],
)
def test_a_worst_case_is_marked_if_a_doubtful_truth_could_be_worse(study, other, marked):
    risk = [{"n": 1, "truth": "x", "risk": 1.0}, {"n": 1, "truth": "y", "trusted": False} | other]
    assert cells(study(["n"], risk=risk))[1] == ["1.000 (0.010)" + "†" * marked]


@pytest.fixture
def grid(study):
    return study(["d", "n"], risk=[{"d": d, "n": n, "risk": d / n} for d in (1, 2) for n in (10, 20, 40)])


def test_rows_and_columns_are_the_users(grid):
    assert cells(grid, rows=["d"], columns=["n"], where={"n": [10, 40]}) == [
        ["$d$", "$n$ = $10$", "$n$ = $40$"],
        ["$1$", "0.1000 (0.0010)", "0.02500 (0.00025)"],
        ["$2$", "0.2000 (0.0020)", "0.05000 (0.00050)"],
    ]


def test_what_is_left_unnamed_is_added_and_never_collapsed(grid):
    found = cells(grid, rows=["n"], columns=["estimator"])
    assert found[0] == ["$n$", "$d$", "mean"]
    assert len(found) == 7


def test_labels_are_escaped(study):
    name = "[a]_b & 5% $x$ \\ε|"
    results = study(["n"], risk=[{"n": 1, "estimator": one, "risk": 1.0} for one in (name, "plain")])
    assert r"{[}a]\_b \& 5\% \$x\$ \textbackslash{}$\varepsilon$$|$" in table(results)
    assert cells(results)[0][0] == r"\[a\]\_b \& 5% \$x\$ \\ε\|"


def test_rates_and_searched_values(study):
    fit = {"variable": "n", "exponent": -1.0021, "ci_low": -1.014, "ci_high": -0.99, "expected": -1}
    results = study(
        ["n"],
        searched=["theta"],
        worst_case=[{"n": 100, "theta": 0.29712, "risk": 0.0558}],
        rates=[fit | {"verdict": "consistent"}],
    )
    assert cells(results)[1] == [r"0.05580 (0.00056) at $\theta$ = $0.297$"]
    assert cells(results, source="rates")[1] == ["$n$", "−1.002 \\[−1.014, −0.990\\]", "−1", "consistent"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": ["nn"]}, "Did you mean 'n'"),
        ({"format": "latx"}, "Did you mean 'latex'"),
        ({"source": "rates"}, "no rates table"),
        ({"truth": "hrad"}, "Did you mean 'hard'"),
        ({"rows": ["n"], "columns": ["n"]}, "only once"),
    ],
)
def test_bad_options_are_refused(grid, options, message):
    with pytest.raises(UsageError, match=message):
        table(grid, **options)
