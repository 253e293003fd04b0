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
