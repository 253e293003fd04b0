import math
import re
from pathlib import Path

import pytest

from sim.spec.document import read
from sim.spec.reader import load
from sim.spec.schema import Spec, json_schema
from sim.spec.sections import Quantile

SHORT = """
title: 2024
problem: p
sweep: {n: {from: 1, to: 10^4, points: 3, scale: log}, d: [1, 2], mu: 1 / n}
estimators: {use: a, name: 1, beta: 1 / n, p: [[1, "2"]], plus: true}
truth: [zero, {name: edge, theta: 1}]
loss: tv
statistic: {quantile: "0.99"}
replicates: 1e3
seed: 340282366920938463463374607431768211455
rate: [d / n, {at_most: 1, limit: {n: inf}, estimators: a}]
solve: {for: n, risk: 1/10, between: [d, 10^6]}
worst_case: {over: [a, b], between: [0, 1]}
tune: {over: h, between: [[1e-3, 1]], scale: log}
known: sigma
theory: [fano, {name: mine, kind: upper, value: c.py:f, when: d >= 3}]
plots: {x: n, series: d, where: {d: [1, 10^4]}}
"""


def test_short_forms_are_spelled_out():
    spec = read(load(SHORT)[0]).spec
    (estimator,) = spec.estimators
    assert (estimator.use, estimator.name) == ("a", "1")
    assert estimator.options == {"beta": "1 / n", "p": ((1, 2),), "plus": True}
    assert [(truth.use, truth.name) for truth in spec.truth] == [("zero", None), (None, "edge")]
    assert (spec.title, spec.replicates, spec.seed) == ("2024", 1000, 2**128 - 1)
    assert spec.statistic == Quantile(quantile=0.99)
    assert [(claim.side, claim.formula, claim.limit, claim.estimators) for claim in spec.rate] == [
        ("equal", "d / n", {}, None),
        ("at_most", "1", {"n": math.inf}, ["a"]),
    ]
    assert (spec.solve.parameter, spec.solve.risk, spec.solve.between) == ("n", 0.1, ("d", 1e6))
    assert (spec.worst_case.between, spec.tune.between) == ([(0, 1), (0, 1)], [(0.001, 1)])
    assert spec.searched == ["n", "a", "b", "h"]
    assert (spec.known, spec.plots[0].series) == (["sigma"], ["d"])
    assert spec.plots[0].where == {"d": [1, 10000]}
    assert (spec.theory[0], spec.theory[1].value, spec.theory[1].when) == ("fano", "c.py:f", "d >= 3")


def test_an_empty_list_differs_from_silence():
    spec = read({"problem": "p", "sweep": {"n": 1}, "rate": [], "estimators": []}).spec
    assert (spec.rate, spec.estimators, spec.theory, spec.plots) == ([], [], None, None)


def test_every_key_is_described_for_editors_and_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "spec.md").read_text(encoding="utf-8")
    assert all(key["description"] for key in json_schema()["properties"].values())
    assert set(Spec.written_keys()) <= set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE))


@pytest.fixture(scope="module")
def editor():
    jsonschema = pytest.importorskip("jsonschema")
    jsonschema.Draft202012Validator.check_schema(json_schema())
    return jsonschema.Draft202012Validator(json_schema())


def test_editors_accept_short_forms_and_the_shipped_specs(editor):
    root = Path(__file__).parents[2]
    files = [*root.glob("configs/*.yaml"), *root.glob("experiments/*/spec.yaml")]
    for text in [SHORT, *(file.read_text(encoding="utf-8") for file in files)]:
        assert [error.message for error in editor.iter_errors(load(text)[0])] == []


@pytest.mark.parametrize(
    "change",
    [{"replicate": 5}, {"sampling": "rwa"}, {"sweep": {"n": {"from": 1}}}, {"estimators": {"name": "a"}}],
)
def test_editors_flag_mistakes(editor, change):
    assert not editor.is_valid({"problem": "p", "sweep": {"n": 1}} | change)
