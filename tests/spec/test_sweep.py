import math
import pickle

import numpy as np
import pytest

from sim.errors import SpecError, UsageError
from sim.formula import Formula
from sim.model import Parameter
from sim.spec.document import read
from sim.spec.sweep import expand

PARAMETERS = {
    "n": Parameter("", "", "whole", at_least=1),
    "d": Parameter("", "", "whole", at_least=1),
    "k": Parameter("", "", "whole", default=1),
    "mu": Parameter("", ""),
    "eps": Parameter("", "", above=0),
    "sigma": Parameter("", "", default=1.0, above=0),
    "noise": Parameter("", "", "word", choices=("normal", "student-t")),
    "plus": Parameter("", "", "flag"),
    "p": Parameter("", "", "probabilities"),
    "channel": Parameter("", "", "matrix"),
}
SOLVE = "solve: {for: n, risk: 0.1}"


@pytest.fixture
def grid(tmp_path):
    def grid(sweep, rest="", names=()):
        """`sweep` has its lines joined by `|`; the first is line 3 of the file."""
        lines = "".join(f"  {line}\n" for line in sweep.split(" | "))
        (tmp_path / "a.yaml").write_text(f"problem: p\nsweep:\n{lines}{rest}", encoding="utf-8")
        return expand(read(tmp_path / "a.yaml"), PARAMETERS, names)

    return grid


def rows(grid):
    return [point.values for point in grid.points]


def test_product_with_formulas_in_any_order(grid):
    result = grid("mu: c * sigma * root | root: sqrt(d / n) | n: [4, 16] | d: 4 | c: [1, 3]")
    assert [tuple(row.values()) for row in rows(result)] == [
        (1.0, 1, 4, 4, 1),
        (3.0, 1, 4, 4, 3),
        (0.5, 0.5, 16, 4, 1),
        (1.5, 0.5, 16, 4, 3),
    ]
    assert (result.names, result.axes) == (["mu", "root", "n", "d", "c"], ["n", "d", "c"])
    assert result.formulas == {"mu": Formula("c * sigma * root"), "root": Formula("sqrt(d / n)")}
    assert result.points[0].free == {"n": 4, "d": 4, "c": 1}


@pytest.mark.parametrize(
    "typed",
    [
        "n: [1_000, 10^4] | σ: '0.02' | ε: [0.5] | μ: −σ * ε",
        'N: ["1e3", 1.0E+4, 1000] | Sigma: 2E-2 | epsilon: 1/2 | \N{MICRO SIGN}: -SIGMA × ϵ',
        "n: {From: 1e3, to: 10^4, points: 2, scale: Log} | sigma: .02 | eps: +0.50 | mu: -σ * eps",
    ],
)
def test_typed_forms_equal_the_clean_one(grid, typed):
    clean = grid("n: [1000, 10000] | sigma: 0.02 | eps: 0.5 | mu: -sigma * eps")
    assert repr(rows(grid(typed))) == repr(rows(clean))


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("mu: {from: 0, to: 0.4, points: 5}", [0.0, 0.1, 0.2, 0.3, 0.4]),
        ("mu: {from: 0.1, to: 0.35, step: 0.1}", [0.1, 0.2, 0.3]),
        ("mu: {from: 0.3, to: 0, step: -0.1}", [0.3, 0.2, 0.1, 0.0]),
        ("mu: {from: 1e-3, to: 10, points: 5, scale: log}", [0.001, 0.01, 0.1, 1.0, 10.0]),
        ("mu: {from: 2, to: 2, points: 1}", [2.0]),
        ("n: {from: 1, to: 4, points: 9, scale: log}", [1, 2, 3, 4]),
        ("n: {from: 10, to: 1000, step: 10, scale: log}", [10, 100, 1000]),
        ("c: [0, {from: 1, to: 2, points: 3}, 1]", [0, 1, 1.5, 2]),
        ("noise: [Normal, student-t]", ["normal", "student-t"]),
        ("mu: [1-0.25, 1 - 2]", [0.75, -1.0]),
        ("plus: [yes, off]", [True, False]),
        ("p: [0.25, 3/4]", [(0.25, 0.75)]),
        ("p: [[0.5, 0.5], [1, 0]]", [(0.5, 0.5), (1.0, 0.0)]),
        ("channel: [[1, 0], [0, 1]]", [((1.0, 0.0), (0.0, 1.0))]),
        ("channel: [[[1]], [[2]]]", [((1.0,),), ((2.0,),)]),
    ],
)
def test_values_of_one_entry(grid, entry, expected):
    assert repr([value for row in rows(grid(entry)) for value in row.values()]) == repr(expected)


def test_ranges_agree_with_numpy(grid):
    for scale, space in [("linear", np.linspace), ("log", np.geomspace)]:
        result = grid(f"mu: {{from: 0.037, to: 913, points: 41, scale: {scale}}}")
        assert [row["mu"] for row in rows(result)] == pytest.approx(space(0.037, 913, 41), rel=1e-12)


def test_joined_grids_share_points_and_defaults(grid):
    result = grid("- {n: [1, 2], d: 2 * n} | - {d: 4, sigma: [1, 3], n: 2}")
    assert [tuple(row.values()) for row in rows(result)] == [(1, 2, 1.0), (2, 4, 1.0), (2, 4, 3.0)]
    assert (result.axes, result.formulas) == (["n", "d", "sigma"], {})


def test_a_list_may_mix_numbers_and_formulas(grid):
    result = grid("d: [16, 25] | k: [4, sqrt(d)]")
    assert [(row["d"], row["k"]) for row in rows(result)] == [(16, 4), (25, 4), (25, 5)]
    assert result.axes == ["d", "k"]


def test_letter_case_tells_apart_names_that_are_both_written(grid):
    assert rows(grid("N: 8 | n: N / 2")) == [{"N": 8, "n": 4}]


def test_words_of_a_plug_in(grid):
    result = grid(
        "t: 1 | law: [heavy-tail, t, normal] | shift: t | shape: \"'sigm'\"", names=["law", "shift", "shape"]
    )
    assert [row["law"] for row in rows(result)] == ["heavy-tail", "t", "normal"]
    assert {(row["shift"], row["shape"]) for row in rows(result)} == {(1, "sigm")}


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("d: 1 | n: 2.5", "4: n must be a whole number, not 2.5"),
        ("n: | - 1 | - 0", "5: n must be at least 1"),
        ("σ: -1", "3: sigma must be above 0"),
        ("mu: .nan", "3: mu is NaN"),
        ("mu: nan", "3: mu: .*NaN"),
        ("mu: 0,5", "3: mu: .*decimal comma"),
        ("n: 10, 100", "3: n: .*list in brackets"),
        ("n: 1:30", "3: n: .*range"),
        ("mu: 0.1-0.5", "3: mu: .*could be a range"),
        ("mu: [0.5 -0.2]", "3: mu: .*two numbers"),
        ("mu: | - 0.5 |   - 0.2", "4: .*Line up the dashes"),
        ("π: 3", "3: .*formulas"),
        ("n: []", "3: n is empty"),
        ("n: null", "3: n is empty"),
        ("n: [1, ~]", "3: n must be a number, not null"),
        ("n: [[1, 2]]", "3: n must be a number, not a list"),
        ("a: b + 1 | b: c | c: a", "[345]: formulas in a cycle: .*a needs b"),
        ("sigma: 2 * sigma", "3: formulas in a cycle: sigma needs sigma"),
        ("n: [4, 5] | d: n / 2", "4: d must be a whole number, not 2.5.*'n / 2' at n = 5"),
        ("n: [2, 1] | mu: 1 / log(n)", "4: mu: .*at n = 1: it divides by zero"),
        ("n: 1 | mu: 1 / nn", "4: mu: unknown name 'nn'. Did you mean 'n'"),
        ("mu: 1 / n", "3: mu: the formula reads n, which is not set"),
        ("mu: log(e)", r"3: .*exp\(1\)"),
        ("c: normal", "3: c: unknown name 'normal'"),
        ("width: 1 | law: widht", "4: law: .*Did you mean 'width'"),
        ("law: off", "3: law is 'off', which could be a flag or a word"),
        ("K: 3 | d: 2^K", "4: d: 'K' could be the parameter k"),
        ("mu: 1 | μ: 2", "4: duplicate entry"),
        ("risk: 1", "3: .*a column of the results"),
        ("rng: 1", "3: .*an argument"),
        ("pi: 1", "3: .*formulas"),
        ("a b: 1", "3: .*letters, digits"),
        ("n: {from: 1, to: 9}", "3: .*either `points` or `step`"),
        ("n: {from: 1, to: 9, point: 3}", "3: .*Did you mean 'points'"),
        ("n: {from: 1, to: 9, points: 1}", "3: .*at least 2 points"),
        ("n: {from: 1, to: 9, step: -1}", "3: .*does not lead"),
        ("n: {from: 1, to: 9, step: 1, scale: log}", "3: .*does not lead"),
        ("n: {from: 1, to: inf, points: 3}", "3: .*finite"),
        ("mu: {from: 0, to: 1, points: 3, scale: log}", "3: .*above 0"),
        ("p: {from: 0, to: 1, points: 3}", "3: .*not a mapping"),
    ],
)
def test_faults_give_the_line_and_the_cause(grid, sweep, message):
    with pytest.raises(SpecError, match=f"a.yaml:{message}"):
        grid(sweep, names=["law"])


def test_a_search_fills_in_what_waits_for_it(grid):
    (point,) = grid("c: 2 | mu: c * root | root: 1 / sqrt(n) | d: 3 * c", SOLVE).points
    assert point.values == {"c": 2, "d": 6}
    assert point.at({"n": 16.0}).values == {"c": 2, "d": 6, "n": 16, "root": 0.25, "mu": 0.5}
    assert point.at({"n": 16}).at({"n": 4}).values["mu"] == 1
    assert point.at({"n": 16}).without(["n"]).values == point.values == {"c": 2, "d": 6}
    assert pickle.loads(pickle.dumps(point)).at({"n": 4}).values["mu"] == 1
    with pytest.raises(UsageError, match="n must be a whole number"):
        point.at({"n": 2.5})


def test_a_searched_name_is_not_read_at_its_default(grid):
    assert rows(grid("n: 1 | mu: 2 * sigma", "worst_case: {over: σ, between: [1, 2]}")) == [{"n": 1}]


def test_setting_an_entry_overrides_its_formula_for_good(grid):
    (point,) = grid("n: 4 | d: 2 * n | mu: d + n").points
    moved = point.at({"d": 1}).at({"n": 5})
    assert (moved.values, moved.free) == ({"n": 5, "d": 1, "mu": 6}, {"n": 5, "d": 1})


def test_a_dropped_entry_does_not_fall_back_on_its_default(grid):
    (point,) = grid("n: 4 | sigma: 3 | mu: sigma / sqrt(n)").points
    assert point.without(["sigma"]).at({"n": 2}).values == {"n": 2}
    assert point.without(["sigma"]).at({"sigma": 1, "n": 2}).values["mu"] == 1 / math.sqrt(2)


def test_points_that_a_search_moves_apart_stay_apart(grid):
    points = grid("d: [n, 2 * n]", SOLVE).points
    assert [point.at({"n": 3}).values["d"] for point in points] == [3, 6]
