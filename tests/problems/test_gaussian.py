import pytest

import sim
from sim.errors import SpecError

SWEEPS = {
    "normal_means": {"d": 3, "radius": "sigma"},
    "sparse_recovery": {"d": 3, "mu": "sigma"},
    "bounded_mean": {"tau": "sigma"},
    "design": {"design": "ends", "tau": "sigma"},
    "model_choice": {"tau": "sigma"},
}


def run(problem, **sweep):
    spec = {"problem": problem, "sweep": {"n": 2, **SWEEPS[problem], **sweep}, "replicates": 500}
    return sim.run(spec, jobs=1, quiet=True)


@pytest.mark.parametrize("problem", SWEEPS)
def test_the_units_are_free_as_far_as_floats_allow(problem):
    assert run(problem, sigma=[1e-30, 1e30]).status == 0
    for sigma in (1e-150, 1e150):
        with pytest.raises(SpecError, match="change the units"):
            run(problem, sigma=sigma)


def test_a_class_or_a_prior_too_small_for_floats_is_refused():
    with pytest.raises(SpecError, match="radius must be at least"):
        run("normal_means", radius=1e-200)
    with pytest.raises(SpecError, match="hide the signal"):
        run("design", tau=1e-20)
