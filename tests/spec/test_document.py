import json
import math
from pathlib import Path

import numpy as np
import pytest

from sim.errors import SpecError
from sim.spec.document import read

HEAD = "problem: normal_means\nsweep: {n: 10}\n"
JOINED = """\
problem: normal_means
sweep:
  - d: 3
  - d: 4
    μ: 1
    n:
      - 10
      - 20
estimators:
  use: add_constant
  beta: 1
replicates: 5
"""


@pytest.fixture
def from_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def from_text(text, *overrides):
        Path("a.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(Path("a.yaml"), overrides)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        JOINED.replace("\n", "\r\n"),
        "\ufeff" + JOINED,
        JOINED.replace("\n", "  \n\n"),
        JOINED.replace(" ", "\N{NO-BREAK SPACE}"),
        f"---\n{JOINED}---\n",
        JOINED.replace("problem", "Problem").replace("use", "USE"),
        JOINED + "truth: null\n",
    ],
)
def test_files_as_people_save_them(from_text, text):
    assert from_text(text).spec == from_text(JOINED).spec


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1e-3, 2E-2, 1e6, 1_000, 010, .5, -.inf]", [0.001, 0.02, 1e6, 1000, 10, 0.5, -math.inf]),
        ("[10,100,1000]", [10, 100, 1000]),
        ("[0.1,0.2, 0.3]", [0.1, 0.2, 0.3]),
        ("[[0,1], [1,0]]", [[0, 1], [1, 0]]),
        ("[no, on, 2020-01-01, TRUE]", ["no", "on", "2020-01-01", True]),
        ("[max(1, min(d,2), 3), 4]", ["max(1, min(d,2), 3)", 4]),
        ("{to: max(1, 2), from: 0}", {"to": "max(1, 2)", "from": 0}),
    ],
)
def test_yaml_values(from_text, text, expected):
    assert repr(from_text(f"problem: p\nsweep:\n  n: {text}\n").spec.sweep[0]["n"]) == repr(expected)


def test_aliases_and_merges_are_copies(from_text):
    text = "problem: p\nsweep:\n  - &base {n: 1, d: 2}\n  - {d: 3, <<: *base}\n  - *base\n"
    assert from_text(text, "sweep.2.n=5").spec.sweep == [{"n": 1, "d": 2}, {"n": 1, "d": 3}, {"n": 5, "d": 2}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1: a spec needs the keys"),
        ("problem: p\n", "1: the key 'sweep' is missing"),
        ("problem: p\nsweep:\n", "2: 'sweep' is empty"),
        ("problem: p\nsweep: {}\n", "2: sweep: it is empty"),
        ("problem: p\nsweep: []\n", "2: sweep: the list is empty"),
        ("problem: p\nsweep:\n\tn: 1\n", "3: there is a tab"),
        ("problem: p\nsweep:\n  n: [1,000, 10,000]\n", "3: '1,000' is ambiguous"),
        ("problem: p\nsweep:\n  n: [1,000]\n", "3: '1,000' is ambiguous"),
        ("problem: p\nsweep:\n  n: [1,500, 2,750]\n", "3: '1,500' is ambiguous"),
        ("problem: p\nsweep:\n  n: [0,5, 1]\n", "3: '0,5' is ambiguous"),
        ("problem: p\nsweep:\n  n: {from: 0,5, to: 1}\n", "3: '0,5' is ambiguous"),
        ("problem: p\nsweep:\n  n: [1, 2\n  d: 3\nseed: 1\n", "3: this is not valid YAML.*bracket"),
        ("problem: p\nsweep:\n  n: [max(1, 2]\n", "3: the parentheses"),
        ("problem: p\nsweep:\n  n:10\n", "2: sweep: expected entries"),
        ("problem: p\nsweep: {n:10}\n", "2: .*space after the colon"),
        ("problem: p\nsweep: &a {n: *a}\n", r"2: the alias \*a"),
        (HEAD + "sweep: {n: 2}\n", r"3: duplicate key 'sweep' \(first on line 2\)"),
        (HEAD + "Sweep: {n: 2}\n", "3: duplicate key 'Sweep'"),
        (HEAD + "replicate: 5\n", "3: unknown key 'replicate'. Did you mean 'replicates'"),
        (HEAD + "replicates: 10,000\n", "3: replicates: .*thousands separator"),
        (HEAD + "replicates: 2.5\n", "3: replicates: .*whole number"),
        (HEAD + "replicates: true\n", "3: replicates: .*a number"),
        (HEAD + "replicates: 0\n", "3: replicates: .*1"),
        (HEAD + "seed: 1.5\n", "3: seed: .*integer"),
        (HEAD + f"seed: {'9' * 5000}\n", "3: .*too large"),
        (HEAD + "precision: .nan\n", "3: precision: .*NaN"),
        (HEAD + "title: a: b\n", "3: .*quote text"),
        (HEAD + "title: !!str a\n", "3: YAML tags"),
        (HEAD + "title: \x00\n", "3: there is a control character"),
        (HEAD + "---\nseed: 1\n", "4: a second YAML document"),
        (HEAD.encode() + b"title: caf\xe9\n", "3: this is not UTF-8"),
        (HEAD + "estimators: a, b\n", r"3: .*brackets: \[a, b\]"),
        (HEAD + "estimators:\n  - a\n  - {name: b}\n", "5: estimators: `use` is missing"),
        (HEAD + "estimators:\n  - use: a\n    b: null\n", "5: estimators: b must be"),
        (HEAD + "sampling: rwa\n", "3: .*Did you mean 'raw'"),
        (HEAD + "statistic:\n  quantile: 99\n", "4: statistic.quantile: .*less than 1"),
        (HEAD + "statistic: median\n", "3: .*unknown statistic"),
        (HEAD + "rate: {at_most: 1/n, at_least: 1/n}\n", "3: rate: .*exactly one"),
        (HEAD + "rate: d log(n)\n", "3: rate: .*product"),
        (HEAD + "solve: {risk: 0.1}\n", "3: solve: the key 'for' is missing"),
        (HEAD + "tune: {over: h, between: [2, 1]}\n", "3: tune.between: the low end"),
        (HEAD + "tune: {over: [a, b], between: [[0, 1]]}\n", "3: tune: give one"),
        (HEAD + "tune: {over: h, between: [0, 1], scale: log}\n", "3: tune: .*above 0"),
        (HEAD + "theory:\n  - name: a\n    kind: uper\n    value: 1\n", "5: theory.kind: .*'upper'"),
        (HEAD + "plots:\n  - x: n\n    panel: d\n", "5: plots: .*'panels'"),
    ],
    ids=lambda value: str(value[-24:]),
)
def test_faults_give_the_file_the_line_and_the_cause(from_text, text, message):
    with pytest.raises(SpecError, match=f"^a.yaml:{message}"):
        from_text(text)


@pytest.mark.parametrize(
    ("where", "line"),
    [
        (("sweep", "n"), 6),
        (("sweep", "mu"), 5),
        (("sweep", 1, "n", 1), 8),
        (("sweep", "absent"), 2),
        (("estimators", 0, "beta"), 11),
        (("replicates", 0, "deeper"), 12),
        (("truth", 0), 1),
    ],
)
def test_error_finds_the_nearest_line(from_text, where, line):
    assert str(from_text(JOINED).error(where, "wrong")) == f"a.yaml:{line}: wrong"


def test_overrides(from_text):
    overrides = ["d=[10,100]", "sweep.1.mu=2", "estimators.0.beta=1/2", "replicates=null", "title=a: b"]
    document = from_text(JOINED, *overrides, "solve.for=n", "solve.risk=0.1", "D=7")
    spec = document.spec
    assert spec.sweep == [{"d": [10, 100], "D": 7}, {"d": [10, 100], "μ": 2, "n": [10, 20], "D": 7}]
    assert spec.estimators[0].options == {"beta": 0.5}
    assert (spec.replicates, spec.title, spec.solve.risk) == (None, "a: b", 0.1)
    assert str(document.error(("sweep", "d"), "wrong")) == "--set d=[10,100]: wrong"
    assert str(document.error(("sweep", "n"), "wrong")) == "a.yaml:6: wrong"
    assert read(document.written).spec == spec


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("seed", "KEY=VALUE"),
        ("seed=-1", "seed: .*0"),
        ("replicate=5", "Did you mean 'replicates'"),
        ("n=[1,000]", "ambiguous"),
        ("n=[1", "not valid YAML"),
        ("sweep.5.n=1", "2 item"),
        ("problem.x=1", "single value"),
        ("solve.risk=0.1", "'for' is missing"),
    ],
)
def test_a_faulty_override_is_named(from_text, override, cause):
    with pytest.raises(SpecError, match=cause) as caught:
        from_text(JOINED, override)
    assert str(caught.value).startswith(f"--set {override}: ")


def median(x):
    return np.median(x)


def test_a_dict_may_hold_python_values_and_is_left_alone():
    sweep = {"n": np.array([1, 2]), "d": range(2, 4), "radius": (np.float32(0.5), math.inf)}
    source = {"problem": "p", "sweep": sweep, "estimators": median, "seed": np.int64(3), "loss": None}
    document = read(source, ["c=1"])
    assert document.spec.sweep == [{"n": [1, 2], "d": [2, 3], "radius": [0.5, math.inf], "c": 1}]
    assert document.spec.estimators[0].use is median
    assert "c" not in sweep
    again = read(json.loads(json.dumps(document.written, allow_nan=False))).spec
    assert (again.estimators[0].use, again.seed) == ("test_document.py:median", 3)
    assert str(document.error(("sweep", "n"), "wrong")) == "spec['sweep']['n']: wrong"


def test_a_dict_may_not_hold_other_objects():
    with pytest.raises(SpecError, match=r"spec\['sweep'\]\['n'\]: a spec cannot hold a set"):
        read({"problem": "p", "sweep": {"n": {1, 2}}})


def test_name_and_folder(tmp_path):
    for file, name in [("spec.yaml", tmp_path.name), ("sparse.yaml", "sparse")]:
        (tmp_path / file).write_text(HEAD)
        document = read(tmp_path / file)
        assert (document.name, document.folder, document.text) == (name, tmp_path, HEAD)
    with pytest.raises(SpecError, match="No such file"):
        read(tmp_path / "absent.yaml")
