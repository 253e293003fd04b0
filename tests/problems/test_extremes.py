import pytest

import sim
from sim.problems.distribution_learning import risks, truths

SMOOTH, SYMBOLS = {"n": 100, "smoothness": 1}, {"K": 2, "n": 1e15}


@pytest.mark.parametrize(
    ("problem", "sweep", "cause"),
    [
        ("sobolev_sequence", SMOOTH | {"sigma": 1e100, "Q": 1e200}, "sigma must be"),
        ("sobolev_sequence", SMOOTH | {"sigma": 1e-200}, "sigma must be"),
        ("regression", SMOOTH | {"sigma": 1e200}, "sigma must be"),
        ("normal_means", {"d": 3, "n": 1, "threshold": 1e200}, "threshold must be"),
        ("normal_means", {"d": 3, "n": 1, "factor": 1e100}, "factor must be"),
        ("model_choice", {"n": 1, "cost": 1e200}, "cost must be"),
        ("distribution_learning", SYMBOLS | {"beta": 1e200}, "beta must be"),
        ("distribution_learning", SYMBOLS | {"concentration": 1e308}, "concentration must be"),
        ("distribution_learning", SYMBOLS | {"exponent": 53}, "point mass"),
        ("distribution_learning", SYMBOLS | {"p": [1e-15, 1 - 1e-15]}, "point mass"),
    ],
)
def test_what_floats_cannot_hold_is_refused(problem, sweep, cause):
    with pytest.raises(sim.SpecError, match=cause):
        sim.run({"problem": problem, "sweep": sweep})


def test_exact_risks_count_a_probability_that_rounds_to_one():
    law, rest = truths.zipf(2, 60), 2.0**-60
    assert risks.empirical_tv(law, 10) == pytest.approx(2 * rest, rel=1e-9, abs=0)
    assert risks.empirical_squared_error(law, 10) == pytest.approx(2 * rest / 10, rel=1e-9, abs=0)
