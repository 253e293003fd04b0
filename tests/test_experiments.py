import pytest

import sim
from sim.report.figures import figures
from sim.spec.shipped import experiments


@pytest.mark.parametrize("name", experiments())
def test_shipped_experiment_runs_briefly_refutes_nothing_and_draws(name):
    solves = "\nsolve:" in experiments()[name].read_text(encoding="utf-8")
    result = sim.run(name, overrides=[f"replicates={5000 if solves else 64}"], jobs=1)
    assert result.status == 0, result.summary
    assert all(figure.axes[0].has_data() for figure in figures(result).values())


def test_curves_that_share_a_name_keep_their_own_labels():
    spec = {"problem": "distribution_learning", "sweep": {"K": 4, "n": [10, 100]}, "estimators": "empirical"}
    result = sim.run(spec | {"loss": ["tv", "squared_error"], "truth": "uniform", "replicates": 50})
    for loss, label in (("tv", r"$\sqrt{(K-1)/n}\,/\,2$"), ("squared_error", "$(1-1/K)/n$")):
        (legend,) = result.plot(loss=loss, curves="upper").legends
        assert label in [text.get_text() for text in legend.get_texts()]
