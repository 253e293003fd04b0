import functools
import importlib
import os
import pickle
import shutil
import statistics
import subprocess
import sys
import textwrap
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sim.errors import UsageError
from sim.plugins.code import load

WORKER = """
import pickle, sys
for code in pickle.load(sys.stdin.buffer):
    try:
        print(code.function())
    except Exception as error:
        print(type(error).__name__, error)
"""

STUDY = {
    "study/main.py": """
        from __future__ import annotations
        import dataclasses, enum, functools, importlib, logging, re, sys, threading, typing
        from pathlib import Path
        import numpy as np
        from numpy.linalg import norm
        HERE = Path(__file__).parent
        sys.path.insert(0, str(HERE.parent / "lib"))
        import far, loose.part
        from pack import inner
        named = importlib.import_module("named")
        WORDS = {"a", "b", "c", "d"}
        log, pattern, lock = logging.getLogger(__name__), re.compile("a"), threading.Lock()

        @dataclasses.dataclass(frozen=True)
        class Pair:
            a: int = 1

        class Side(enum.Enum):
            LEFT = 1

        class Row(typing.NamedTuple):
            a: int

        @functools.cache
        def f():
            import late
            return Pair().a + far.X + inner.X + late.X + loose.part.X + named.X
    """,
    "lib/far.py": "X = 10",
    "study/pack/__init__.py": "",
    "study/pack/inner.py": "from .deep import X",
    "study/pack/deep.py": "X = 100",
    "study/late.py": "X = 1000",
    "study/loose/part.py": "X = 10000",
    "study/named.py": "X = 100000",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
        os.utime(folder / name, (1e9, 1e9))
    return folder


def python(script, given=b"", **environment):
    done = subprocess.run(
        [sys.executable, "-c", script], input=given, capture_output=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().splitlines()


def notebook(text):
    cell = {"__name__": "__main__"}
    exec(textwrap.dedent(text), cell)
    return cell


@pytest.fixture
def importable(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name in ("mine", "mine_late"):
        sys.modules.pop(name, None)


def test_a_file_runs_on_a_worker_without_the_disk(tmp_path):
    path = list(sys.path)
    code = load("study/main.py:f", write(tmp_path / "a", STUDY))
    shutil.rmtree(tmp_path / "a")
    assert (code.name, code.function(), sys.path) == ("f", 111111, path)
    assert python(WORKER, pickle.dumps([code])) == ["111111"]


def test_the_digest_survives_another_process_and_a_move(tmp_path):
    digest = load("study/main.py:f", write(tmp_path / "a", STUDY)).digest
    moved = write(tmp_path / "b" / "c", STUDY)
    script = f"""
from pathlib import Path
from sim.plugins.code import load
print(load('../study/main.py:f', Path({str(moved / "lib")!r})).digest)"""
    assert python(script, PYTHONHASHSEED="5") == [digest]


@pytest.mark.parametrize("name", [name for name, text in STUDY.items() if text.startswith("X = 1")])
def test_an_edit_of_the_same_size_and_time_gives_new_code(tmp_path, name):
    old = load("study/main.py:f", write(tmp_path, STUDY))
    new = load("study/main.py:f", write(tmp_path, {name: STUDY[name].replace("1", "2")}))
    assert new.digest != old.digest
    assert (old.function(), new.function()) == (111111, 111111 + int(STUDY[name][4:]))


def test_data_read_at_import_counts_and_a_worker_refuses_other_data(tmp_path):
    text = "X = open(__file__[:-2] + 'txt').read()\ndef f(): return X"
    old = load("a.py:f", write(tmp_path, {"a.py": text, "a.txt": "1"}))
    new = load("a.py:f", write(tmp_path, {"a.txt": "2"}))
    assert old.digest != new.digest
    refused, answer = python(WORKER, pickle.dumps([old, new]))
    assert "'X' has another value on a worker" in refused
    assert answer == "2"


def test_what_an_import_leaves_behind_does_not_unsettle_the_digest(tmp_path):
    np.savez(tmp_path / "a.npz", x=[7])
    text = """
        import csv, datetime, numpy as np
        from random import gauss
        from numpy.random import normal
        with open(__file__) as file:
            reader = csv.reader(file)
        DAY = datetime.datetime.strptime("2020", "%Y")
        DATA = np.load(__file__[:-2] + "npz")
        def f(): return DATA["x"][0] + normal(0, 0) + gauss(0, 0)
    """
    code = load("a.py:f", write(tmp_path, {"a.py": text}))
    np.random.random()
    assert load("a.py:f", tmp_path).digest == code.digest
    assert python(WORKER, pickle.dumps([code])) == ["7.0"]
    np.savez(tmp_path / "a.npz", x=[8])
    assert load("a.py:f", tmp_path).digest != code.digest


def test_the_version_of_an_imported_package_counts(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": "def f():\n import thing", "site-packages/thing.py": ""})
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    digests = []
    for version in "112":
        write(tmp_path, {"site-packages/thing-1.dist-info/METADATA": f"Name: thing\nVersion: {version}\n"})
        digests.append(load("a.py:f", tmp_path).digest)
    assert digests[0] == digests[1] != digests[2]


def test_helpers_of_one_name_stay_apart(importable):
    write(importable, {"mine.py": "X = 0"})
    mine = importlib.import_module("mine")
    for x in (1, 2):
        files = {"a.py": "import mine\ndef f(): return mine.X", "mine.py": f"X = {x}"}
        assert load("a.py:f", write(importable / str(x), files)).function() == x
    assert (sys.modules["mine"], mine.X) == (mine, 0)


def test_files_named_like_libraries(tmp_path):
    files = {
        "statistics.py": "import statistics\ndef f(): return statistics.mean([1, 3])",
        "sim.py": "from sim.errors import UsageError\ndef f(): return UsageError",
    }
    assert load("statistics.py:f", write(tmp_path, files)).function() == 2
    assert load("sim.py:f", tmp_path).function() is UsageError
    assert sys.modules["statistics"] is statistics


def test_a_file_runs_once_for_a_study_and_once_on_a_worker(tmp_path, capsys):
    write(tmp_path, {"a.py": "print('run')\ndef f(): return 1\ndef g(): return 2"})
    programs = {}
    codes = [load(reference, tmp_path, programs) for reference in ("a.py:f", "a.py:g")]
    assert codes[0].digest != codes[1].digest
    blobs = [pickle.dumps(code) for code in codes] * 20
    assert capsys.readouterr().out == "run\n"
    del codes
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda blob: pickle.loads(blob).function(), blobs)) == [1, 2] * 20
    assert capsys.readouterr().out == "run\n"


def test_a_traceback_shows_the_lines_as_loaded(tmp_path):
    code = load("a.py:f", write(tmp_path, {"a.py": "def f():\n    return 1 / 0"}))
    (tmp_path / "a.py").unlink()
    with pytest.raises(ZeroDivisionError) as caught:
        code.function()
    frame = traceback.extract_tb(caught.tb)[-1]
    assert (frame.filename, frame.lineno, frame.line) == (str(tmp_path / "a.py"), 2, "return 1 / 0")


def test_a_module_that_was_not_recorded_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    text = "import sys\ndef f():\n sys.path.append(__file__[:-3])\n import hidden"
    code = load("a.py:f", write(tmp_path, {"a.py": text, "a/hidden.py": ""}))
    with pytest.raises(ImportError, match="at the top of the file"):
        code.function()


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("god.py:median", "Did you mean 'good.py'"),
        ("good.py:medain", "Did you mean 'median'"),
        ("good.py:X", "not a function"),
        ("good.py", "file.py:function"),
        ("syntax.py:f", r"syntax.py, line 2: SyntaxError"),
        ("imports.py:f", r"raises.py, line 2: JSONDecodeError"),
        ("exits.py:f", r"exits.py, line 1: SystemExit"),
        (functools.partial(print, threading.Lock()), "cannot be sent to workers"),
        (3, "expected a function"),
    ],
)
def test_errors(tmp_path, reference, message):
    files = {
        "good.py": "X = 1\ndef median(x): ...",
        "syntax.py": "\ndef f(:",
        "imports.py": "import raises",
        "raises.py": "import json\njson.loads('')",
        "exits.py": "raise SystemExit",
    }
    with pytest.raises(UsageError, match=message):
        load(reference, write(tmp_path, files))


CELL = """
import dataclasses, functools, numpy as np
TABLE = np.zeros(5000); TABLE[2500] = 101
UNUSED = 0
@dataclasses.dataclass
class Model:
    scale: int = 102
    def __call__(self): return self.scale + self.shift
    @property
    def shift(self): return 103
@functools.cache
def helper(k=104, *, j=105): return k + j + (helper(0, j=0) if k else 0)
def make(c):
    return lambda extra: [TABLE.sum() + model() + helper() + c + extra + 106 for w in "a" if w in {"a", "b"}]
model = Model()
f = functools.partial(make(107), 108)
"""


@pytest.mark.parametrize("number", range(101, 109))
def test_a_live_digest_covers_what_the_function_reaches(tmp_path, number):
    cells = [CELL, "\n" + CELL.replace("UNUSED = 0", "UNUSED = 1"), CELL.replace(str(number), "99")]
    first, same, changed = (load(notebook(cell)["f"], tmp_path).digest for cell in cells)
    assert first == same != changed


def test_a_live_digest_is_the_same_in_another_process(tmp_path):
    script = CELL + "from sim.plugins.code import load\nprint(load(f, None).digest)"
    assert python(script, PYTHONHASHSEED="5") == [load(notebook(CELL)["f"], tmp_path).digest]


def test_what_cannot_be_known_is_recomputed(tmp_path):
    f = notebook("def f(): return globals()['x']")["f"]
    assert load(f, tmp_path).digest != load(f, tmp_path).digest
    assert (
        load(np.median, tmp_path).digest == load(np.median, tmp_path).digest != load(np.mean, tmp_path).digest
    )


def test_live_functions_travel_by_value(importable):
    text = "X = 1\ndef f():\n import mine_late\n return X + mine_late.X"
    write(importable, {"mine.py": text, "mine_late.py": "X = 10"})
    mine = importlib.import_module("mine")
    old = load(mine.f, importable)
    sys.modules["mine_late"].X = 20
    new = load(mine.f, importable)
    cell = load(notebook(CELL)["f"], importable)
    assert old.digest != new.digest
    assert python(WORKER, pickle.dumps([new, cell])) == ["21", str([np.float64(sum(range(101, 109)))])]


def test_numba_never_serves_old_globals(tmp_path):
    cell = notebook("import numba\nX = 1\n@numba.njit\ndef f(): return X")
    codes = [load(cell["f"], tmp_path)]
    cell["X"] = 2
    codes.append(load(cell["f"], tmp_path))
    assert codes[0].digest != codes[1].digest == load(cell["f"], tmp_path).digest
    text = "import numba\nfrom b import X\n@numba.njit(cache=True)\ndef f(): return X"
    for x in (3, 4):
        codes.append(load("a.py:f", write(tmp_path / "a", {"a.py": text, "b.py": f"X = {x}"})))
        assert codes[-1].function() == x
    shutil.rmtree(tmp_path / "a")
    assert python(WORKER, pickle.dumps(codes)) == ["1", "2", "3", "4"]
