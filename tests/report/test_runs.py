"""What is shown of real runs, whose true answers are known."""

import numpy as np
import pytest

import sim
from sim.report import page


def test_a_worst_case_is_not_trusted_where_another_truth_has_an_infinite_risk():
    def model(rng, n, heavy):
        return 1e-6 * rng.standard_cauchy(n) if heavy else rng.standard_normal(n), 0.0

    def mean(x):
        return x.mean()

    infinite = {"name": "cauchy", "kind": "exact", "truth": "cauchy", "estimator": "mean", "value": "inf"}
    spec = {"problem": model, "sweep": {"n": [4, 8]}, "estimators": mean, "replicates": 1000}
    truths = [{"name": "normal", "heavy": False}, {"name": "cauchy", "heavy": True}]
    result = sim.run(spec | {"truth": truths, "theory": infinite}, jobs=1)
    assert "†" not in result.table(format="markdown", truth="normal")
    assert result.table(format="markdown").count(")†") == 2
    assert "interval not trusted" in [line.get_gid() for line in result.plot().axes[0].lines]


def test_the_slope_of_a_searched_worst_case_is_not_written_beside_other_points():
    """The risk is about theta^2: of order 1/n at the sweep's theta, and 1 at the worst."""

    def model(rng, n, theta):
        return theta + rng.standard_normal() / n**0.5, theta

    def shrunk(x):
        return x / 100

    spec = {"problem": model, "sweep": {"n": [10, 100, 1000, 10_000], "theta": "1 / sqrt(n)"}}
    search = {"worst_case": {"over": "theta", "between": [0, 1]}, "rate": {"at_least": "1 / n"}}
    result = sim.run(spec | search | {"estimators": shrunk, "replicates": 200}, jobs=1)

    def slopes(table):
        texts = result.plot(x="n", table=table, xscale="log", yscale="log").axes[0].texts
        return [text.get_text() for text in texts if text.get_gid() == "slope"]

    assert slopes("worst_case") == ["0.00"]
    assert slopes("risk") == []


def test_the_methods_do_not_count_a_failure_once_for_each_loss():
    def model(rng, n):
        return rng.standard_normal(n), 0.0

    def fragile(x):
        return x.mean() if x[0] < 0.5 else 1 / 0

    spec = {"problem": model, "sweep": {"n": 4}, "estimators": fragile, "replicates": 100}
    result = sim.run(spec | {"loss": ["squared_error", "absolute_error"]}, jobs=1)
    assert "replicates failed" in page.methods(result)
    assert f"{result.risk['failed'].sum()} replicates failed" not in page.methods(result)


def test_each_loss_takes_its_own_worst_threshold_with_no_curve_to_give_the_direction():
    """The losses are (c sigma)^2 and its inverse, up to a little noise, so both reach 1 at sigma = 1/c."""

    def model(rng, n, sigma, scale):
        return sigma * scale * rng.uniform(0.99, 1.01, n).mean(), 0.0

    def whole(x):
        return x

    def half(x):
        return x / 2

    def inverse(estimate, target):
        return (estimate - target) ** -2

    result = sim.run(
        {
            "problem": model,
            "sweep": {"n": 1},
            "truth": [{"name": "narrow", "scale": 1}, {"name": "wide", "scale": 4}],
            "estimators": [whole, half],
            "loss": ["squared_error", inverse],
            "solve": {"for": "sigma", "risk": 1, "between": [0.05, 10]},
        },
        jobs=1,
    )
    lines = result.table(format="markdown", rows=["loss"], columns=["estimator"]).splitlines()[2:4]
    cells = [[cell.strip() for cell in line.split("|")[2:4]] for line in lines]
    assert [[round(float(cell.strip("*").split()[0]), 2) for cell in row] for row in cells] == [
        [0.25, 0.5],
        [1, 2],
    ]
    assert [[cell.startswith("**") for cell in row] for row in cells] == [[False, True], [True, False]]
    for loss, expected in (("squared_error", [0.25, 0.5]), ("inverse", [1, 2])):
        drawn = [line for line in result.plot(loss=loss).axes[0].lines if line.get_gid() == "measured"]
        assert [round(line.get_ydata()[0], 2) for line in drawn] == expected


def lines(ax, gid):
    return [line.get_xydata() for line in ax.lines if line.get_gid() == gid]


@pytest.mark.parametrize("swept", [0.25, "1 / n"])
def test_the_sweep_and_the_search_each_keep_their_own_curves(swept):
    """The loss is about theta^2, so the worst theta is 1."""

    def model(rng, n, theta):
        return rng.standard_normal() / 1000, theta

    def same(x):
        return x

    square = {"name": "square", "kind": "exact", "estimator": "same", "value": "theta^2"}
    spec = {"problem": model, "sweep": {"n": [2, 4], "theta": swept}, "estimators": same, "theory": square}
    search = {"worst_case": {"over": "theta", "between": [0, 1]}, "replicates": 100}
    result = sim.run(spec | search, jobs=1)
    (ax,) = result.plot(x="n", table="risk").axes
    assert np.allclose(lines(ax, "square"), [[[2, 1 / 16 if swept == 0.25 else 1 / 4], [4, 1 / 16]]])
    assert not lines(result.plot(x="n", table="worst_case").axes[0], "square")
    (ax,) = result.plot(x="n", table="worst_case", truth="default").axes
    assert np.allclose(lines(ax, "square"), [[[2, 1], [4, 1]]])


def test_a_grid_that_leaves_a_plugins_default_is_a_setting_of_its_own():
    def model(rng, n):
        return rng.standard_normal() / 1e6, 0.0

    def shifted(x, b=3):
        return x + b

    sweep = [{"n": [4, 8], "b": [1, 2]}, {"n": [4, 8, 16]}]
    result = sim.run({"problem": model, "estimators": shifted, "sweep": sweep, "replicates": 100}, jobs=1)

    def risks(**keys):
        axes = result.plot(**keys).axes
        return [[line[:, 1].round().tolist() for line in lines(ax, "measured")] for ax in axes]

    assert risks(x="n") == [[[1, 1], [4, 4], [9, 9, 9]]]
    assert risks(x="n", panels="b") == [[[1, 1]], [[4, 4]], [[9, 9, 9]]]
    assert risks(x="n", where={"b": 1}) == [[[1, 1]]]
    assert risks(x="b", where={"n": 4}) == [[[1, 4]]]
    table = result.table(format="markdown", where={"n": 4}).splitlines()[2:5]
    assert [row.split()[1] for row in table] == ["$1$", "$2$", "unset"]


def test_a_sum_is_not_drawn_over_curves_about_each_truth():
    spec = {"problem": "normal_means", "sweep": {"d": 4, "n": [4, 16]}, "estimators": "sample_mean"}
    result = sim.run(spec | {"truth": ["zero", "spike"], "combine": "sum", "replicates": 200}, jobs=1)
    assert not lines(result.plot().axes[0], "exact")
    total, term = (result.plot(truth=["sum", "zero"], panels="truth").axes[place] for place in (1, 0))
    assert not lines(total, "exact")
    assert np.allclose(lines(term, "exact"), [[[4, 1], [16, 0.25]]])


@pytest.mark.parametrize(
    ("change", "drawn"),
    [
        ({}, True),
        ({"truth": ["alternative", "null_hypothesis"]}, True),
        ({"combine": "max"}, False),
        ({"truth": "null_hypothesis"}, False),
    ],
)
def test_a_bound_on_both_errors_is_drawn_under_their_sum_alone(change, drawn):
    spec = {"problem": "sparse_detection", "sweep": {"d": 4, "k": 1, "n": 100, "mu": [0.05, 0.1]}}
    result = sim.run(
        spec | {"estimators": "max_test", "theory": "le_cam", "replicates": 200} | change, jobs=1
    )
    assert bool(lines(result.plot().axes[0], "le_cam")) == drawn


def test_the_least_gain_is_not_bold_and_the_greatest_is_not_the_worst():
    """The sum alone loses evidence, and the estimator that is biased down is no better for it."""
    counts = {"problem": "model_choice", "sweep": {"models": "counts", "n": 32}, "loss": "log_bayes_factor"}
    result = sim.run(
        counts | {"truth": ["model_0", "model_1"], "estimators": ["bayes", "sum_only"], "replicates": 2000},
        jobs=1,
    )
    text = result.table(format="markdown")
    assert "**" not in text
    assert "worst" not in text + result.plot().axes[0].get_ylabel()
    design = {"problem": "design", "sweep": {"design": "narrow", "n": 12, "inner": 4}, "loss": "log_ratio"}
    assert "**" not in sim.run(design | {"replicates": 2000}, jobs=1).table(format="markdown")
