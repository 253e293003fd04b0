import math

import numpy as np
import pytest

from sim.errors import UsageError
from sim.model import Parameter
from sim.spec.values import checked

COUNT = Parameter("", "", "whole", at_least=1)
SCALE = Parameter("", "", above=0)
LEVEL = Parameter("", "", at_least=0, below=1)
RADIUS = Parameter("", "", above=0, infinite=True)
WORD = Parameter("", "", "word", choices=("normal", "cauchy"))
FLAG = Parameter("", "", "flag")
VECTOR = Parameter("", "", "vector", at_most=5)
LAW = Parameter("", "", "probabilities")
MATRIX = Parameter("", "", "matrix")


@pytest.mark.parametrize(
    ("value", "parameter", "expected"),
    [
        (1e6, COUNT, 1000000),
        (30.000000000000004, COUNT, 30),
        ("10^4", COUNT, 10000),
        (np.int64(3), COUNT, 3),
        (2, SCALE, 2.0),
        (-0.0, LEVEL, 0.0),
        ("inf", RADIUS, math.inf),
        ("Cauchy", WORD, "cauchy"),
        ("no", FLAG, False),
        (1, FLAG, True),
        ([1, "1/2"], VECTOR, (1.0, 0.5)),
        (2, VECTOR, (2.0,)),
        ([0.1, 0.2, 0.7, 0], LAW, (0.1, 0.2, 0.7, 0.0)),
        (np.eye(2), MATRIX, ((1.0, 0.0), (0.0, 1.0))),
        (100.0, None, 100),
        (2.5, None, 2.5),
        (1e-13, None, 1e-13),
        (1e12 + 0.5, None, 1e12 + 0.5),
        (1e30, None, 1e30),
        (True, None, True),
        ("False", None, False),
        ([[1.0, "1/4", "sqrt(4)"], ["a", "inf"]], None, ((1, 0.25, 2), ("a", math.inf))),
    ],
)
def test_values_reach_functions_with_their_type(value, parameter, expected):
    assert repr(checked("x", value, parameter)) == repr(expected)


@pytest.mark.parametrize(
    ("value", "parameter", "cause"),
    [
        (2.5, COUNT, "x must be a whole number, not 2.5"),
        (0, COUNT, "at least 1"),
        (1e30, COUNT, "too large"),
        (math.inf, COUNT, "finite"),
        (True, COUNT, "a number, not true"),
        (10**400, SCALE, "too large"),
        (-1, SCALE, "above 0"),
        (1, LEVEL, "below 1"),
        (-math.inf, RADIUS, "above 0"),
        (math.nan, SCALE, "NaN"),
        (math.nan, None, "NaN"),
        ([1, 2], SCALE, "not a list"),
        ("cauchi", WORD, "Did you mean 'cauchy'"),
        (2, FLAG, "true or false"),
        ("no", None, "flag or a word"),
        ([1, 6], VECTOR, "each entry of x must be at most 5"),
        ([], VECTOR, "empty"),
        ([0.5, 0.4], LAW, "adds up to 0.9"),
        ([0.3, 0.3, 0.3], LAW, "adds up to 0.9"),
        ([0.333, 0.333, 0.343], LAW, "adds up to 1.009"),
        ([0.5, 0.48, 0, 0, 0, 0], LAW, "adds up to 0.98"),
        ([50, 50], LAW, "between 0 and 1"),
        ([-0.1, 0.6, 0.5], LAW, "between 0 and 1"),
        ([[1, 0], [1]], MATRIX, "differ in length"),
        ([1, 0], MATRIX, "list of rows"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_wrong_values_are_refused_with_the_cause(value, parameter, cause):
    with pytest.raises(UsageError, match=cause):
        checked("x", value, parameter)


@pytest.mark.parametrize("size", [3, 6, 7, 9])
@pytest.mark.parametrize("digits", [2, 3, 8])
def test_a_rounded_uniform_law_is_the_uniform_law(size, digits):
    law = checked("p", [round(1 / size, digits)] * size, LAW)
    assert law == pytest.approx([1 / size] * size, rel=1e-15)
    assert checked("p", law, LAW) == law
