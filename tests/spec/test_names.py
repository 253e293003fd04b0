import pytest

from sim.spec.names import canonical


@pytest.mark.parametrize(
    ("name", "valid", "expected"),
    [
        ("\N{MICRO SIGN}", ["mu", "n"], "mu"),
        ("\N{GREEK SMALL LETTER MU}", ["mu"], "mu"),
        ("ε", ["eps"], "eps"),
        ("ϵ", ["eps"], "eps"),
        ("Epsilon", ["eps"], "eps"),
        ("eps", ["epsilon"], "epsilon"),
        ("σ", ["sigma", "Sigma"], "sigma"),
        ("Σ", ["sigma", "Sigma"], "Sigma"),
        ("λ", ["lambda_"], "lambda_"),
        ("θ_0", ["theta_0"], "theta_0"),
        ("James-Stein", ["james_stein", "james_stein_plus"], "james_stein"),
        ("k", ["K", "n"], "K"),
        ("k", ["K", "k"], "k"),
        ("SIGMA", ["sigma", "Sigma"], None),
        ("sigm", ["sigma"], None),
    ],
)
def test_canonical(name, valid, expected):
    assert canonical(name, valid) == expected
