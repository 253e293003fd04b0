import json
import subprocess
import sys

import pytest

# The caps kill a reader that builds the thing before it refuses it.
CAPPED = """
import json, resource, sys
from pathlib import Path

resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

from sim.errors import SpecError
from sim.spec.document import read
from sim.spec.sweep import expand

loop = []
loop.append(loop)
sources = {file.stem: file for file in Path(sys.argv[1]).iterdir()}
sources["python_range"] = {"problem": "p", "sweep": {"n": range(10**30)}}
sources["python_loop"] = {"problem": "p", "sweep": {"n": loop}}
messages = {}
for name, source in sources.items():
    try:
        expand(read(source), {}, ())
    except SpecError as error:
        messages[name] = str(error)
messages["modules"] = sorted(sys.modules)
print(json.dumps(messages))
"""


def doubling(first, later):
    return f"a0: &a0 {first}\n" + "".join(
        f"  a{i}: &a{i} {later.replace('@', f'*a{i - 1}')}\n" for i in range(1, 15)
    )


def ranges(count, points):
    return "\n  ".join(f"a{i}: {{from: 0, to: 1, points: {points}}}" for i in range(count))


CASES = {
    "file": ("n: 1 #" + "x" * 2**20, "at most 1 MiB"),
    "nesting": ("n: " + "[" * 100_000, "nested more than 20"),
    "aliases": (doubling("[1, 1]", "[@, @, @, @, @, @, @, @, @]"), "at most 2,000,000 values"),
    "power": ("n: 9**9**9", "too large"),
    "products": ("a0: 10^18\n  " + "\n  ".join(f"a{i + 1}: a{i} * a{i}" for i in range(60)), "too large"),
    "points": (ranges(1, 1e12), "1,000,000,000,000 points, and the limit is 1,000,000"),
    "step": ("n: {from: 0, to: 1e300, step: 1e-300}", "the limit is 1,000,000"),
    "product": (ranges(20, 10**6), "1.0e+120 points"),
    "joined": ("- &a {n: {from: 0, to: 1, points: 1e6}}" + "\n  - *a" * 99, "100,000,000 points"),
    "wide": (ranges(1, 10**6) + "".join(f"\n  b{i}: 1" for i in range(39)), "the limit is 500,000"),
    "entries": (ranges(101, 2), "at most 100 entries"),
    "replicates": ("n: 1\nreplicates: 1e13", "1000000000000"),
    "python_range": (None, "at most 2,000,000 values"),
    "python_loop": (None, "nested more than 20"),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("needs Linux's caps on memory")
    folder = tmp_path_factory.mktemp("limits")
    for name, (sweep, _) in CASES.items():
        if sweep is not None:
            (folder / f"{name}.yaml").write_text(f"problem: p\nsweep:\n  {sweep}\n")
    done = subprocess.run([sys.executable, "-c", CAPPED, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit_a_spec_is_refused_before_it_is_built(messages, name):
    assert CASES[name][1] in messages[name]


def test_reading_a_spec_imports_no_heavy_library(messages):
    assert not {"numba", "pandas", "matplotlib", "scipy"} & set(messages["modules"])
