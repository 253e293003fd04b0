"""Users' functions, through a whole run."""

import math
import random
import shlex

import numpy as np
import pandas as pd
import pytest

import sim

NORMAL = {"problem": "normal_means", "sweep": {"d": 3, "n": 4, "norm": 1}, "replicates": 1000, "theory": []}


def endpoint(rng, n, theta):
    return rng.uniform(0, theta, n), theta


OWN = {"problem": endpoint, "sweep": {"n": 10, "theta": 2}, "replicates": 1000}


def named(**functions):
    return [{"use": function, "name": name} for name, function in functions.items()]


def near(row, value):
    return abs(row["risk"] - value) < 4.5 * row["se"]


def test_own_problem_gets_the_usual_losses_curves_and_a_verdict():
    spec = OWN | {
        "sweep": {"n": [100, 400, 1600, 6400]},
        "truth": [{"name": "one", "theta": 1}, {"name": "two", "theta": 2}],
        "estimators": [np.max],
        "loss": ["squared_error", "absolute_error", "zero_one"],
        "replicates": 10_000,
        "rate": "1 / n^2",
        "theory": [
            {"name": "square", "kind": "exact", "value": "2 * theta^2 / ((n + 1) * (n + 2))"},
            {
                "name": "gap",
                "kind": "exact",
                "loss": "absolute_error",
                "value": lambda n, theta: theta / (n + 1),
            },
        ],
    }
    result = sim.run(spec)
    assert result.checks["status"].tolist() == ["holds"] * 16
    assert result.rates["verdict"].tolist() == ["consistent"]
    assert set(result.risk.query("loss == 'zero_one'")["risk"]) == {1}
    assert "<img" in result._repr_html_() or "<svg" in result._repr_html_()


def test_every_form_of_one_estimator_gives_the_built_ins_number():
    estimators = named(
        looped=lambda x: x.mean(axis=0),
        as_list=lambda x: x.mean(axis=0).tolist(),
        batched=sim.estimator(lambda x: x.mean(axis=1), batched=True),
        on_summary=sim.estimator(lambda x: x, data="summary"),
        fast=sim.estimator(lambda x: x, batched=True, data="summary"),
    )
    losses = named(
        mine=lambda estimate, target: np.sum((estimate - target) ** 2),
        mine_batched=sim.loss(
            lambda estimate, target: np.sum((estimate - target) ** 2, axis=1), batched=True
        ),
    )
    spec = NORMAL | {"sampling": "raw", "estimators": ["sample_mean", *estimators]}
    risk = sim.run(spec | {"loss": ["squared_error", *losses]}).risk["risk"]
    assert risk.tolist() == pytest.approx([risk[0]] * 18, rel=1e-12)


def test_writing_to_the_input_or_reusing_a_buffer_harms_nothing():
    buffer = np.zeros(3)

    def vandal(x):
        x[:] = 0
        return x[..., 0, :]

    def reuses(x):
        return np.mean(x, axis=0, out=buffer)

    def subtracts(estimate, target):
        estimate -= target
        target *= 0
        return estimate @ estimate

    batched = sim.estimator(lambda x: vandal(x), batched=True)
    spec = NORMAL | {"sampling": "raw", "loss": [subtracts, "squared_error"]}
    risk = sim.run(spec | {"estimators": [vandal, batched, reuses, "sample_mean"]}).risk
    alone = sim.run(NORMAL | {"sampling": "raw", "estimators": "sample_mean"}).risk["risk"][0]
    assert risk["risk"].tolist() == pytest.approx([1, 1, alone, alone] * 2)


SHARED = np.random.default_rng(0)


def test_global_randomness_is_reproducible_and_never_repeats():
    estimators = named(
        legacy=lambda x: 2 + np.random.normal(),
        stdlib=lambda x: 2 + random.gauss(0, 1),
        shared=lambda x: 2 + SHARED.normal(),
        own=lambda x, rng: 2 + rng.normal(),
    )
    spec = OWN | {"estimators": estimators, "replicates": 20_000}
    one, two = (sim.run(spec, jobs=jobs) for jobs in (1, 2))
    assert one.csv == two.csv
    assert all(near(row, 1) for _, row in one.risk.iterrows())
    assert one.risk["risk"].nunique() == 4


def test_failures_are_counted_and_other_estimators_stand(capfd):
    def raises(x):
        return 1 / 0 if x[0] < 0.2 else x.max()

    estimators = [raises, np.max, *named(nan=lambda x: math.nan if x[0] < 0.2 else 2, never=lambda x: None)]
    spec = OWN | {"sweep": {"n": [10, 100, 1000], "theta": 2}, "loss": "zero_one", "rate": "1"}
    result = sim.run(spec | {"estimators": estimators})
    risk = result.risk.query("n == 10").set_index("estimator")
    assert risk.loc["raises", "failed"] == risk.loc["nan", "failed"] == pytest.approx(100, abs=4.5 * 9.5)
    assert (risk.loc["raises", "replicates"], risk.loc["max", "failed"]) == (1000, 0)
    assert risk.loc["never", "failed"] == risk.loc["never", "replicates"] == 16
    assert "failed" in risk.loc["raises", "note"]
    assert result.rates.set_index("estimator").loc["raises", "verdict"] == "inconclusive"
    assert result.status == 1
    shown = capfd.readouterr().err
    assert "in raises\n    return 1 / 0" in shown
    assert "ZeroDivisionError" in shown
    assert "returned NaN" in shown
    assert "returned None" in shown
    assert "calling.py" not in shown


def test_wrong_shapes_are_errors_that_name_the_function():
    def column(x):
        return x.mean(axis=0)[:, None]

    @sim.estimator(batched=True)
    def forgot_axis(x):
        return x.mean()

    def vector(estimate, target):
        return estimate - target

    def mine(estimate, target):
        return np.sum((estimate - target) ** 2)

    spec = NORMAL | {
        "estimators": [column, forgot_axis, "sample_mean"],
        "loss": ["squared_error", mine, vector],
    }
    result = sim.run(spec)
    fine = result.risk.query("failed == 0")
    assert fine[["estimator", "loss"]].to_numpy().tolist() == [
        ["sample_mean", "squared_error"],
        ["sample_mean", "mine"],
    ]
    shown = "\n".join(result.manifest["failures"])
    assert "column returned shape (3, 1), but the target has shape (3,)" in shown
    assert "forgot_axis is batched" in shown
    assert "the loss vector must return one number" in shown


def test_printed_command_replays_the_failure(write, command):
    code = """
        def model(rng, n):
            return rng.normal(size=n), 0.0

        def fragile(x, rng):
            noise = rng.normal()
            if x[0] > 2.5:
                raise ValueError(f"saw {x[0]} and {noise}")
            return x.mean()
    """
    write("my study/est.py", code)
    write("my study/spec.yaml", "{problem: 'est.py:model', sweep: {n: [3, 4]}, estimators: 'est.py:fragile'}")
    ran = command("run", "my study/spec.yaml", "--no-plots", "--set", "seed=3")
    assert ran.returncode == 1
    lines = ran.stderr.splitlines()
    replayed = command(*shlex.split(next(line for line in lines if "minimax-sim replay" in line))[1:])
    assert replayed.returncode == 1
    assert replayed.stderr.splitlines()[-1] == next(line for line in lines if line.startswith("ValueError"))


def test_replay_gives_the_runs_own_replicates():
    spec = OWN | {"estimators": [np.max], "replicates": 21}
    replicates = [sim.replay(spec, replicate=number) for number in range(21)]
    assert all(each.loss == (each.data.max() - each.target) ** 2 for each in replicates)
    assert np.mean([each.loss for each in replicates]) == pytest.approx(sim.run(spec).risk["risk"][0])


def test_setup_runs_once_a_point_and_its_design_is_fixed(write, tmp_path):
    code = """
        import pathlib
        import numpy as np

        class Solver:
            def __init__(self, X):
                self.inverse = np.linalg.pinv(X)

        def design(rng, n, d):
            with open(pathlib.Path(__file__).with_name("setups"), "a") as log:
                log.write(".")
            X = rng.normal(size=(n, d))
            return {"X": X, "solver": Solver(X), "trace": np.trace(np.linalg.inv(X.T @ X))}

        def model(rng, X, noise):
            return (X, X.sum(axis=1) + noise * rng.normal(size=len(X))), np.ones(X.shape[1])

        def least_squares(data, solver):
            return solver.inverse @ data[1]
    """
    write("est.py", code)
    text = """
        problem: est.py:model
        setup: est.py:design
        sweep: {n: [6, 12], d: 3, noise: [1, 2]}
        estimators: est.py:least_squares
        theory: [{name: trace, kind: exact, value: noise^2 * trace}]
    """
    assert sim.run(write("spec.yaml", text)).checks["status"].tolist() == ["holds"] * 4
    assert (tmp_path / "setups").read_text() == ".."


def test_own_truths_as_points_and_priors():
    shrink = sim.estimator(lambda x: x / 2, batched=True, data="summary")
    truths = named(
        point=lambda d: np.ones(d), prior=lambda rng, d: rng.normal(0, 2, d), long=lambda d: np.ones(d + 1)
    )
    result = sim.run(NORMAL | {"sweep": {"d": 3, "n": 1}, "truth": truths, "estimators": [shrink]})
    risk = result.risk.set_index("truth")
    assert near(risk.loc["point"], 3 * (1 + 1) / 4)
    assert near(risk.loc["prior"], 3 * (4 + 1) / 4)
    assert "must return numbers of shape (3,)" in result.manifest["failures"][0]


def test_batched_problem_and_a_sum_of_errors():
    @sim.problem(batched=True)
    def shifted(rng, size, n, theta):
        return rng.normal(theta, 1, (size, n)), theta > 0

    truths = [{"name": "null_hypothesis", "theta": 0}, {"name": "alternative", "theta": 1}]
    spec = {"problem": shifted, "sweep": {"n": 4}, "truth": truths, "loss": "zero_one", "combine": "sum"}
    risk = sim.run(spec | {"estimators": [lambda x: x.mean() > 0.5]}).risk.set_index("truth")
    assert near(risk.loc["sum"], math.erfc(1 / math.sqrt(2)))


def test_known_lets_an_estimator_read_the_truth():
    assert sim.run(OWN | {"estimators": [lambda x, theta: theta], "known": "theta"}).risk["risk"][0] == 0


def test_edits_recompute_what_depends_on_them(write, tmp_path):
    write("a.py", "from scale import FACTOR\ndef scaled(x):\n    return FACTOR * x.mean(axis=0)")
    write("scale.py", "FACTOR = 1")
    text = "problem: normal_means\nsweep: {d: 2, n: 2, norm: 1}\nestimators: [a.py:scaled, sample_mean]"
    spec = write("spec.yaml", text + "\nreplicates: 64")

    def run():
        result = sim.run(spec, out=tmp_path / "out", plots=False)
        return result.manifest["simulated"], result.risk["risk"][0]

    assert [run()[0], run()[0]] == [128, 0]
    write("scale.py", "FACTOR = 0")
    assert run() == (64, pytest.approx(1))


def test_changed_closure_is_recomputed(tmp_path):
    def constant(value):
        return lambda x: value

    risks = [
        sim.run(OWN | {"estimators": [constant(v)]}, out=tmp_path, plots=False).risk["risk"][0]
        for v in (0, 1)
    ]
    assert risks == [4, 1]


def test_changed_data_file_is_recomputed(write, tmp_path):
    value = write("value.txt", "0")
    spec = OWN | {"estimators": [lambda x: float(value.read_text())], "replicates": 20}

    def run():
        result = sim.run(spec, out=tmp_path / "out", plots=False)
        return result.manifest["simulated"], result.risk["risk"][0]

    assert [run(), run()] == [(20, 4), (0, 4)]
    write("value.txt", "1")
    assert run() == (20, 1)


def test_prior_that_uses_global_randomness_is_still_a_prior():
    spec = {"problem": lambda theta: (0.0, theta), "sweep": {"n": 1}, "estimators": [lambda x, n: x]}
    assert near(sim.run(spec | {"truth": [lambda: np.random.normal()]}).risk.iloc[0], 1)


def test_truth_of_any_type_reaches_the_problem_as_it_is():
    def model(theta, n):
        return theta[0].sum() + len(range(theta[1])), 0

    truths = named(point=lambda: (np.ones(2), 3), prior=lambda rng: (np.ones(2), 3))
    spec = {
        "problem": model,
        "sweep": {"n": 1},
        "truth": truths,
        "estimators": [lambda x: x],
        "replicates": 20,
    }
    assert sim.run(spec).risk["risk"].tolist() == [25, 25]


def test_missing_values_and_wrong_shapes_are_seen_inside_containers():
    def model(n):
        return None, {"mean": np.zeros(3)}

    estimators = named(
        series=lambda x: {"mean": pd.Series([1.0, math.nan, 1.0])},
        masked=lambda x: {"mean": np.ma.masked_array(np.ones(3), [0, 1, 0])},
        column=lambda x: {"mean": np.ones((3, 1))},
        right=lambda x: {"mean": pd.Series(np.ones(3))},
    )
    spec = {"problem": model, "sweep": {"n": 1}, "estimators": estimators, "replicates": 16}
    risk = sim.run(spec | {"loss": [lambda e, t: ((e["mean"] - t["mean"]) ** 2).sum()]}).risk
    assert risk["failed"].tolist() == [16, 16, 16, 0]


def test_option_formula_sees_a_known_truths_own_value():
    spec = OWN | {"truth": {"name": "wide", "theta": 10}, "known": "theta", "replicates": 16}
    assert sim.run(spec | {"estimators": {"use": lambda x, c: c, "c": "theta + 1"}}).risk["risk"][0] == 1


def test_replay_tells_apart_points_of_joined_grids():
    spec = OWN | {"sweep": [{"n": 4, "theta": 1}, {"n": 4, "theta": "n / 2", "shift": 5}]}
    spec["estimators"] = [lambda x, shift=0: shift]
    assert sim.replay(spec, at={"n": 4, "theta": 1}).estimate == 0
    assert sim.replay(spec, at={"n": 4, "theta": 2, "shift": 5}).estimate == 5


@pytest.mark.parametrize(
    "prior", [lambda: np.random.default_rng().normal(), lambda: random.SystemRandom().choice([0, 2**0.5])]
)
def test_prior_with_an_unseeded_generator_is_still_a_prior(prior):
    # The loss has mean 1 and a variance of at most 2. No seed fixes these draws, hence the wide margin.
    spec = {"problem": lambda rng, theta: (rng.normal(), theta), "sweep": {"n": 1}, "truth": [prior]}
    row = sim.run(spec | {"estimators": [lambda x, n: 0.0], "replicates": 4000}).risk.iloc[0]
    assert abs(row["risk"] - 1) < 6 * row["se"] < 6 * math.sqrt(3 / 4000)


def test_changed_data_file_of_any_truth_in_a_searched_sum_is_recomputed(write, tmp_path):
    value = write("value.txt", "1")
    spec = NORMAL | {
        "sweep": {"d": 1, "n": 1},
        "truth": ["zero", lambda d: np.full(d, float(value.read_text()))],
        "combine": "sum",
        "estimators": "linear_shrinkage",
        "tune": {"over": "factor", "between": [0, 1]},
    }
    for theta in (1, 3):
        write("value.txt", str(theta))
        total = sim.run(spec, out=tmp_path / "out", plots=False).risk.set_index("truth").loc["sum"]
        assert near(total, 2 * total["factor"] ** 2 + (1 - total["factor"]) ** 2 * theta**2)


def reseeds_numpy(n, theta):
    np.random.seed(0)
    return theta + np.random.randn(n), theta


def noise_of_its_own(shape, seed=42):
    return np.random.default_rng(seed).normal(size=shape)


@sim.problem(batched=True)
def batch_with_its_own_seed(size, n, theta):
    return theta[:, None] + noise_of_its_own((size, n)), theta


def seeds_a_library(rng, n, theta):
    from scipy import stats

    return stats.norm.rvs(theta, size=n, random_state=1), theta


SEEDED = {"sweep": {"n": 4}, "truth": lambda rng: rng.normal(), "estimators": np.mean, "replicates": 600}


@pytest.mark.parametrize("problem", [reseeds_numpy, batch_with_its_own_seed, seeds_a_library])
def test_problem_that_fixes_its_own_seed_gives_no_number(problem):
    result = sim.run(SEEDED | {"problem": problem})
    assert result.status == 1
    assert result.risk["risk"].isna().all()
    assert "fixes its own seed" in result.manifest["failures"][0]


@pytest.mark.parametrize(
    "problem",
    [
        lambda rng, n, theta: (theta + rng.binomial(1, 1e-9, n) * noise_of_its_own(n), theta),
        lambda n, theta: (theta + np.random.binomial(1, 1e-9, n) * noise_of_its_own(n), theta),
        lambda n, theta: (theta + np.random.default_rng().binomial(1, 1e-9, n), theta),
        lambda n, theta: (np.full(n, theta), theta),
    ],
)
def test_fixed_designs_rare_events_and_noiseless_data_are_no_fixed_seed(problem):
    assert sim.run(SEEDED | {"problem": problem}).risk["failed"].tolist() == [0]
