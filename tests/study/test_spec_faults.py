import re

import pytest

import sim

BASE = "problem: normal_means\nsweep:\n  d: 4\n  n: 10\n"
PLUGIN = """
    def model(rng, n, theta): return rng.normal(theta, 1, n), theta
    def mean(x): return x.mean()
    def cheat(x, theta): return theta
    def sly(x, twice): return twice / 2
    def by_norm(x, norm=1.0): return x[0]
    def backwards(rng, x): return x[0]
    def halve(twice): return {"theta": twice / 2}
    def one(): return 1
    def broken(n): return 1 / 0
"""
OWN = "problem: est.py:model\nsweep: {n: 5, theta: 1}\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("problem: normal_mean\nsweep: {d: 1}", 1, "Did you mean 'normal_means'"),
        (BASE + "estimators:\n- sample_mean\n- james_stien", 7, "Did you mean 'james_stein'"),
        (BASE + "truth: zeros", 5, "Did you mean 'zero'"),
        (BASE + "loss: squared", 5, "Did you mean 'squared_error'"),
        (BASE + "  sgima: 2", 5, "Did you mean 'sigma'"),
        (BASE + "  factor: 1\nestimators: sample_mean", 5, "none of the chosen"),
        ("problem: normal_means\nsweep: {d: 4}", 2, "needs 'n'"),
        ("problem: normal_means\nsweep: {d: 4, m: 3}", 2, "nothing reads"),
        (BASE + "estimators: {use: soft_threshold, treshold: 1}", 5, "Did you mean 'threshold'"),
        (BASE + "estimators: {use: soft_threshold, threshold: 1 / sqrt(m)}", 5, "unknown name 'm'"),
        (BASE + "estimators: [sample_mean, sample_mean]", 5, "is taken"),
        (BASE + "truth: {use: flat, d: 3}", 5, "set it in the sweep"),
        (BASE + "  radius: 1\n  norm: 2", 2, "radius"),
        ("problem: normal_means\nsweep: {d: 2, n: 1}\nestimators: james_stein", 3, "applies at no point"),
        ("problem: normal_means\nsweep: {d: 1e13, n: 1}", 2, "the limit is 2 GiB"),
        ("problem: normal_means\nsweep: {d: 1, n: 1e9}\nsampling: raw", 2, "the limit is 2 GiB"),
        (BASE + "sampling: importance", 5, "It offers"),
        (BASE + "rate: d / m", 5, "unknown name 'm'"),
        (BASE + "theory: [fanno]", 5, "Did you mean 'fano"),
        (BASE + "theory: [{name: a, kind: upper, value: 1, estimator: mean}]", 5, "unknown estimator"),
        (BASE + "theory: [{name: a, kind: upper, value: 'est.py:broken'}]", 5, "ZeroDivisionError"),
        (BASE + "setup: est.py:broken", 5, "ZeroDivisionError"),
        (BASE + "plots:\n- {x: n}\n- {x: n, panels: dd}", 7, "Did you mean 'd'"),
        (BASE + "solve: {for: n, risk: 0.1}", 5, "take it out of the sweep"),
        (BASE + "solve: {for: sigmas, risk: 0.1}", 5, "Did you mean 'sigma'"),
        (BASE + "worst_case: {over: norms, between: [0, 1]}", 5, "Did you mean 'norm'"),
        (BASE + "worst_case: {over: norm, between: [1, 0]}", 5, "must be below"),
        (BASE + "tune: {over: sigma, between: [1, 2]}", 5, "parameter of an estimator"),
        (BASE + "  norm: 1\nestimators: est.py:by_norm", 6, "known: [norm]"),
        (BASE + "  norm: 1\nestimators: {use: soft_threshold, threshold: norm / 2}", 6, "known: [norm]"),
        (BASE + "estimators: est.py:backwards", 5, "must take the observations first"),
        (OWN + "estimators: est.py:cheat", 3, "known: [theta]"),
        (OWN + "estimators: {use: 'est.py:sly', twice: 2 * theta}", 3, "known: [theta]"),
        (OWN.replace("1}", "1, twice: 2 * theta}") + "estimators: est.py:sly", 3, "known: [twice]"),
        (OWN + "estimators: est.py:men", 3, "Did you mean 'mean'"),
        (OWN + "estimators: est.py:mean\ntruth: {name: a, teta: 1}", 4, "Did you mean 'theta'"),
        (OWN + "estimators: est.py:mean\ntruth: [zero, flat]", 4, "no named truths"),
        (OWN + "estimators:\n- est.py: mean", 4, "no space"),
        (OWN + "estimators: est.py:sly", 3, "Observations come as one argument"),
        (
            "problem: est.py:model\nsweep: {n: 5, twice: 1}\nsetup: est.py:halve\nestimators: est.py:sly",
            4,
            "known",
        ),
        (
            OWN.replace("1}", "1, b: theta}") + "estimators: est.py:mean\ntruth: {name: a, theta: 2}",
            4,
            "worked out",
        ),
        (OWN + "estimators: est.py:mean\ntruth: est.py:one", 2, "nothing reads"),
        (OWN, 1, "needs `estimators`"),
    ],
)
def test_fault_gives_its_line_and_cause_before_anything_is_written(tmp_path, write, text, line, cause):
    write("est.py", PLUGIN)
    spec = write("spec.yaml", text)
    with pytest.raises(sim.SpecError, match=f"(?s){re.escape(str(spec))}:{line}: .*{re.escape(cause)}"):
        sim.run(spec, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_spec_as_people_type_it_gives_the_same_tables(tmp_path, write):
    clean = """
        problem: sparse_recovery
        sweep: {d: [1000], n: [10000], mu: [0.02], sigma: [1]}
        estimators: [argmax]
        loss: [zero_one]
        replicates: 1000
        rate: [sigma / mu]
        plots: [{x: mu / sigma}]
    """
    typed = (
        "\ufeffProblem: Sparse_Recovery\r\n\r\nsweep:\r\n  D: 1_000\r\n  n: 10^4\r\n  μ: 2E-2\r\n  σ: '1'\r\n"
        "estimators: ArgMax\r\nloss: Zero_One\r\nreplicates: 1e3\r\nrate: σ / μ\r\nplots: {x: μ / σ}\r\n"
    )
    (tmp_path / "typed.yaml").write_bytes(typed.encode())
    assert sim.run(tmp_path / "typed.yaml").csv == sim.run(write("clean.yaml", clean)).csv
