import pytest
from matplotlib.mathtext import MathTextParser

from sim.report import labels


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("mu / sqrt(log(d) / n)", r"\mu/\sqrt{\log(d)/n}"),
        ("K / eps^2", r"K/\varepsilon^{2}"),
        ("a / (b * c)", r"a/(b\,c)"),
        ("a / b * c", r"(a/b)\,c"),
        ("a - (b - c)", "a - (b - c)"),
        ("(a^b)^c", "(a^{b})^{c}"),
        ("(-a)^2", "(-a)^{2}"),
        ("2 * 3", r"2 \cdot 3"),
        ("n / 2e6", r"n/(2\times 10^{6})"),
        ("n * my_rate", r"n \cdot \mathrm{my\_rate}"),
        ("norm^2", r"\|\theta\|^{2}"),
        ("2 * (n % 3)", r"2 \cdot (\mathrm{n\ \%\ 3})"),
    ],
)
def test_formulas_keep_their_meaning_when_typeset(formula, expected):
    assert labels.mathtext(formula, {"norm": r"\|\theta\|"}) == expected
    MathTextParser("path").parse(f"${expected}$")


def test_close_values_get_different_labels():
    assert labels.distinct([1.00001, 1.00002]) == ["$1.00001$", "$1.00002$"]
    assert labels.distinct([1048576, 1e6, 0.1 + 0.2]) == ["$1048576$", "$10^{6}$", "$0.3$"]
