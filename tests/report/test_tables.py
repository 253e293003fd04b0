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
    results = study(["n"], risk=[{"n": 1, "risk": 0, "se": 1e-7, "ci_low": 0, "ci_high": 3.61e-7}])
    assert cells(results)[1] == [r"\< 3.7 × 10⁻⁷"]
    assert r"$<$ 3.7 $\times$ 10$^{-7}$" in table(results)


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


def test_each_loss_has_one_notation(study):
    risks = {"small": [(1.198e-3, 1.2e-5), (9.186e-5, 9.2e-7)], "share": [(0.95, 2.2e-3), (5e-4, 2.2e-4)]}
    risk = [
        {"n": n, "loss": loss, "risk": value, "se": se}
        for loss, pairs in risks.items()
        for n, (value, se) in enumerate(pairs)
    ]
    theory = [row | {"curve": "exact", "kind": "exact", "value": row["risk"]} for row in risk]
    results = study(["n"], risk=risk, theory=theory)
    assert [row[1:] for row in cells(results)[1:]] == [
        ["1.198 (0.012) × 10⁻³", "0.9500 (0.0022)"],
        ["9.186 (0.092) × 10⁻⁵", "0.00050 (0.00022)"],
    ]
    assert [row[1:] for row in cells(results, source="theory")[1:]] == [
        ["1.198 × 10⁻³", "0.95"],
        ["9.186 × 10⁻⁵", "0.0005"],
    ]


def test_a_quantile_of_zero_is_not_below_its_upper_end(study):
    risk = [{"n": 1, "risk": 0, "se": 0.5, "ci_low": 0, "ci_high": 2}]
    results = study(["n"], spec={"statistic": {"quantile": 0.5}}, risk=risk)
    assert cells(results)[1] == [r"0.0 \[0.0, 2.0\]"]
    assert "every loss was zero" not in table(results)
    assert "Square brackets" in table(results)


def test_settings_keep_their_digits(study):
    found = [{"p": p, "k": 1234, "risk": 1.0} for p in (0.9, 0.99999)]
    results = study(["p"], searched=["k"], worst_case=found)
    assert cells(results)[2] == ["$0.99999$", "1.000 (0.010) at $k$ = $1234$"]


@pytest.mark.parametrize(("se", "marked"), [(0.01, False), (1, True)])
def test_the_worst_threshold_of_a_rising_risk_is_in_doubt_from_below(study, se, marked):
    rows = [{"truth": "x", "value": 1.0}, {"truth": "y", "value": 2.0, "se": se, "trusted": False}]
    results = study(
        ["n"],
        spec={"solve": {"for": "s", "risk": 1}},
        searched=["s"],
        thresholds=[row | {"n": 1, "parameter": "s", "risk_falls": False} for row in rows],
    )
    assert cells(results)[1] == ["1.000 (0.010)" + "†" * marked]


def test_an_incomplete_run_gives_no_worst_case(study):
    risk = [{"n": n, "truth": truth, "risk": n} for n, truth in ((1, "easy"), (1, "hard"), (2, "easy"))]
    results = study(["n"], risk=risk, truths=["easy", "hard"], complete=False)
    assert "worst case" not in table(results)
    assert cells(results, rows=["n", "truth"]) == cells(results, rows=["n"])


def test_two_claims_about_one_estimator(study):
    fit = {"variable": "n", "exponent": -1, "ci_low": -1.1, "ci_high": -0.9, "verdict": "consistent"}
    claims = [fit | {"claim": "at most 1", "expected": 0}, fit | {"claim": "1 / n", "expected": -1}]
    found = cells(study(["n"], rates=claims), source="rates")
    assert [(row[1], row[3]) for row in found[1:]] == [("at most 1", "0"), ("1 / n", "−1")]


def test_another_statistic_is_not_headed_as_a_mean(study):
    losses = {"squared_error": "Mean squared error", "absolute_error": "Mean absolute error"}
    risk = [{"n": 1, "loss": loss, "risk": 1.0} for loss in losses]
    results = study(["n"], spec={"statistic": {"quantile": 0.9}}, risk=risk, losses=losses)
    assert cells(results)[0] == ["squared error", "absolute error"]
    assert "0.9 quantile of the loss" in table(results)
