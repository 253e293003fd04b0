import numpy as np
import pytest

import sim

BASE = {"sweep": {"n": 1}, "problem": lambda n: (0.0, 0.0), "replicates": 32}


def test_generator_inside_a_prepared_value_never_repeats_its_draws():
    spec = BASE | {
        "setup": lambda: {"noise": {"source": np.random.RandomState(0)}},
        "problem": lambda n, noise: (noise["source"].normal(), 0.0),
        "estimators": [lambda x: x],
        "replicates": 20_000,
    }
    one, two = (sim.run(spec, jobs=jobs) for jobs in (1, 2))
    assert one.csv == two.csv
    assert abs(one.risk["risk"][0] - 1) < 4.5 * one.risk["se"][0]


def test_one_estimator_cannot_change_what_another_reads():
    def appends(x, shared):
        shared["items"].append(1)
        return 0

    def writes(x, shared):
        shared["arrays"][0] += 1

    def reads(x, shared):
        return len(shared["items"]) + shared["arrays"][0].sum()

    setup = {"setup": lambda: {"shared": {"items": [], "arrays": [np.ones(3)]}}}
    risk = sim.run(BASE | setup | {"estimators": [appends, writes, reads]}).risk.set_index("estimator")
    assert (risk.loc["reads", "risk"], risk.loc["writes", "failed"]) == (9, 16)


def test_function_from_setup_travels_and_its_edits_are_noticed(write, tmp_path):
    write("est.py", "def model(n):\n    return 0.0, 0.0\ndef use(x, f, g):\n    return f() + g()")
    spec = write(
        "spec.yaml", "problem: est.py:model\nsetup: maker.py:make\nsweep: {n: 1}\nestimators: est.py:use"
    )

    def run(value):
        code = f"B = {value}\ndef f():\n    return B\ndef make():\n    return dict(f=f, g=lambda: B)"
        write("maker.py", code)
        result = sim.run(spec, out=tmp_path / "out", plots=False)
        return result.risk["risk"][0], result.manifest["simulated"]

    assert [run(1), run(1), run(2)] == [(4, 10_000), (4, 0), (16, 10_000)]


def test_search_does_not_pick_out_the_unluckiest_design():
    spec = BASE | {
        "setup": lambda rng, rho: {"luck": rng.exponential() * (1 + rho)},
        "problem": lambda rng, n, luck: (rng.normal(luck, 0.01 * luck), 0.0),
        "estimators": [lambda x: x],
        "worst_case": {"over": "rho", "between": [0, 1]},
    }
    assert sim.run(spec).worst_case["rho"][0] == pytest.approx(1, abs=0.02)


def test_tuning_follows_a_parameter_through_setup():
    spec = BASE | {
        "setup": lambda lam: {"twice": 2 * lam},
        "estimators": [lambda x, twice: twice - 1],
        "tune": {"over": "lam", "between": [0, 1]},
    }
    assert sim.run(spec).risk["lam"][0] == pytest.approx(0.5, abs=0.01)


def test_curve_that_reads_nothing_from_setup_does_not_run_it():
    sizes = []

    def setup(n):
        assert n < 10_000
        return {"scale": n**-0.5}

    spec = {
        "problem": lambda rng, scale, n: (rng.normal(0, scale), 0.0),
        "setup": setup,
        "sweep": {"d": 1},
        "estimators": [lambda x, d: x],
        "solve": {"for": "n", "risk": 0.01, "within": 0.1},
        "theory": [{"name": "never", "kind": "lower", "value": lambda n: sizes.append(n) or 1e-30}],
    }
    assert sim.run(spec).thresholds["value"][0] == pytest.approx(100, rel=0.25)
    assert max(sizes) > 10_000


def test_callers_random_state_is_left_alone():
    np.random.seed(5)
    sim.run(BASE | {"setup": lambda: {"a": np.random.rand()}, "estimators": [lambda x, a: a]})
    assert np.random.rand() == np.random.RandomState(5).rand()
