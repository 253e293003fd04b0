import itertools
import math
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, special, stats

from sim import info
from sim.errors import UsageError

RNG = np.random.default_rng(0)
ROOT = RNG.normal(size=(3, 3))
PRIOR = info.Gaussian([1, -2, 0.5], ROOT @ ROOT.T)
UNIT = info.Gaussian([0, 0], np.eye(2))


def log_det(matrix):
    return np.linalg.slogdet(matrix)[1]


def gaussian_kl(m, S, other_m, other_S):
    gap, inverse = m - other_m, np.linalg.inv(other_S)
    return (np.trace(inverse @ S) + gap @ inverse @ gap - len(m) + log_det(other_S) - log_det(S)) / 2


@pytest.mark.parametrize("n", [1, 2, 7])
def test_linear_utilities_match_the_textbook_formulas(n):
    X, future = np.split(np.random.default_rng(n).normal(size=(n + 2, 3)), [n])
    rival, S = PRIOR.given({2: 0}), PRIOR.covariance
    row = info.rank_linear_designs({"x": X}, PRIOR, 0.7, future=future, rival=rival).loc["x"]

    def predictive(rows, law=PRIOR):
        return rows @ law.mean, rows @ law.covariance @ rows.T + 0.49 * np.eye(len(rows))

    posterior = np.linalg.inv(np.linalg.inv(S) + X.T @ X / 0.49)
    apart, together = (log_det(predictive(X)[1]) + log_det(predictive(future)[1])), np.vstack([X, future])
    p, q = predictive(X), predictive(X, rival)
    assert row.drop("model_information").to_dict() == pytest.approx(
        {
            "information": log_det(np.eye(3) + S @ X.T @ X / 0.49) / 2,
            "a_optimality": 1 / np.trace(posterior),
            "d_optimality": 1 / np.linalg.det(posterior),
            "future_information": (apart - log_det(predictive(together)[1])) / 2,
            "expected_log_bayes_factor": (gaussian_kl(*p, *q) + gaussian_kl(*q, *p)) / 2,
        },
        rel=1e-9,
    )


@pytest.mark.parametrize(("mean", "variance"), [(0, 1e-3), (0, 3), (2, 0), (1, 50), (9, 0.1), (0, 1e10)])
def test_model_information_is_the_jensen_shannon_divergence(mean, variance):
    point, rival = info.Gaussian(0, 0), info.Gaussian(mean, variance)
    expected = info.jensen_shannon(stats.norm(), stats.norm(mean, math.sqrt(1 + variance)))
    for first, second in (point, rival), (rival, point):
        table = info.rank_linear_designs({"one": [[1]]}, first, rival=second)
        assert table["model_information"].item() == pytest.approx(expected, rel=1e-7)


def test_model_information_in_two_dimensions():
    X, rival = np.array([[1, 0.5], [-0.3, 2]]), info.Gaussian([1, 0], [[0.5, 0], [0, 0]])
    grid = np.arange(-20, 20, 0.1)
    y = np.stack(np.meshgrid(grid, grid), axis=-1)
    p, q = (
        stats.multivariate_normal(X @ law.mean, np.eye(2) + X @ law.covariance @ X.T).pdf(y)
        for law in (UNIT, rival)
    )
    terms = special.entr((p + q) / 2) - (special.entr(p) + special.entr(q)) / 2
    expected = integrate.trapezoid(integrate.trapezoid(terms, grid), grid)
    found = info.rank_linear_designs({"x": X}, UNIT, rival=rival)["model_information"].item()
    assert found == pytest.approx(expected, rel=1e-8)


def test_every_utility_prefers_more_data():
    # det(cov) and 1/tr(inverse cov), which are easily mistaken for D and A, would prefer less.
    designs = {"less": np.eye(2), "more": np.vstack([np.eye(2)] * 3)}
    extras = {"future": [[1, 1]], "rival": UNIT.given({1: 0})}
    columns = info.rank_linear_designs(designs, UNIT, **extras).columns
    assert len(columns) == 6
    for by in columns:
        assert list(info.rank_linear_designs(designs, UNIT, by=by, **extras).index) == ["more", "less"]


def test_a_and_d_can_disagree_and_only_information_has_a_unit():
    designs = {"even": np.sqrt(3) * np.eye(2), "lopsided": [[10, 0]]}
    table = info.rank_linear_designs(designs, UNIT, by="a_optimality", unit="bits")
    assert table.loc["even"].tolist() == pytest.approx([2, 2, 16])
    assert list(table.index) == ["even", "lopsided"]
    assert info.rank_linear_designs(designs, UNIT, by="d_optimality").index[0] == "lopsided"


def test_the_coefficients_units_do_not_matter():
    X, units = np.random.default_rng(1).normal(size=(5, 3)), np.array([1e-8, 1, 1e8])
    scaled = info.Gaussian(PRIOR.mean * units, PRIOR.covariance * np.outer(units, units))
    plain, other = (
        info.rank_linear_designs({"x": rows}, law, rival=law.given({0: 0, 2: 0})).drop(columns="a_optimality")
        for rows, law in ((X, PRIOR), (X / units, scaled))
    )
    np.testing.assert_allclose(other, plain, rtol=1e-8)


def enumerated_information(masses, first, second):
    def entropy(*keys):
        totals = {}
        for outcome, mass in masses.items():
            key = tuple(each(*outcome) for each in keys)
            totals[key] = totals.get(key, 0) + mass
        return stats.entropy(list(totals.values()))

    return entropy(first) + entropy(second) - entropy(first, second)


def test_finite_utilities_match_enumeration():
    rng = np.random.default_rng(2)
    prior, table, future = rng.dirichlet([1] * 5), rng.dirichlet([1] * 3, 5), rng.dirichlet([1] * 2, 5)
    values, models = rng.normal(size=(5, 2)), list("abbab")
    row = info.rank_finite_designs({"x": table}, prior, values=values, future=future, models=models).loc["x"]

    outcomes = itertools.product(range(5), range(3), range(2))
    masses = {(s, y, z): prior[s] * table[s, y] * future[s, z] for s, y, z in outcomes}
    covariance = sum(prior @ each * np.cov(values.T, aweights=prior * each, ddof=0) for each in table.T)
    predictive = {m: np.average(table, 0, prior * (np.array(models) == m)) for m in "ab"}
    factors = {"a": np.log(predictive["a"] / predictive["b"]), "b": np.log(predictive["b"] / predictive["a"])}
    assert row.to_dict() == pytest.approx(
        {
            "information": enumerated_information(masses, lambda s, y, z: s, lambda s, y, z: y),
            "a_optimality": 1 / np.trace(covariance),
            "d_optimality": 1 / np.linalg.det(covariance),
            "future_information": enumerated_information(masses, lambda s, y, z: z, lambda s, y, z: y),
            "model_information": enumerated_information(masses, lambda s, y, z: models[s], lambda s, y, z: y),
            "expected_log_bayes_factor": sum(
                mass * factors[models[s]][y] for (s, y, _), mass in masses.items()
            ),
        }
    )


def test_a_design_that_reveals_the_state():
    designs = {"blind": [[1, 0], [1, 0]], "perfect": np.eye(2)}
    table = info.rank_finite_designs(designs, [0.5, 0.5], values=[0.1, 2.1], models=[0, 1], unit="bits")
    assert table.loc["perfect"].tolist() == pytest.approx([1, math.inf, math.inf, 1, math.inf])
    assert table.loc["blind"].tolist() == pytest.approx([0, 1, 1, 0, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: info.Gaussian([0, 0], [[1, 2], [2, 1]]), "semi-definite"),
        (lambda: info.Gaussian([0, 0], [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: info.Gaussian(0, -1e-20), "semi-definite"),
        (lambda: info.Gaussian([0, 0], [1, 1]), "shapes"),
        (lambda: info.rank_linear_designs([np.eye(2)], UNIT), "dict"),
        (lambda: info.rank_linear_designs({"a": [1, 2]}, UNIT), "design 'a'.*2 columns"),
        (lambda: info.rank_linear_designs({"a": [[1, math.nan]]}, UNIT), "finite"),
        (lambda: info.rank_linear_designs({"a": np.eye(2)}, np.eye(2)), "Gaussian"),
        (lambda: info.rank_linear_designs({"a": np.eye(2)}, UNIT, 0), "sigma"),
        (lambda: info.rank_linear_designs({"a": np.eye(2)}, UNIT, rival=PRIOR), "same coefficients"),
        (lambda: info.rank_linear_designs({"a": np.eye(2)}, UNIT, by="model_information"), "unknown utility"),
        (lambda: info.rank_finite_designs({"a": [[0.5, 0.4]]}, [1]), "sum to 1"),
        (lambda: info.rank_finite_designs({"a": [[0.5, 0.5]]}, [0.5, 0.5]), "2 states"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_the_manual_runs_and_says_what_happens(capsys):
    page, names = (Path(__file__).parents[2] / "docs" / "design.md").read_text(encoding="utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    winners = names["ranking"].idxmax()[
        ["information", "a_optimality", "model_information", "future_information"]
    ]
    assert winners.tolist() == ["three levels", "centre heavy", "centre heavy", "ends"]
    assert re.search(r"design\s+4\s+1\.58496", capsys.readouterr().out)
