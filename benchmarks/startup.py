"""Start-up, the first run, and figures."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import sim
from benchmarks.studies import MAIN
from benchmarks.timing import PRODUCT, cost, run, spec_file, table

TINY = {"problem": "normal_means", "sweep": {"d": 4, "n": [10, 100]}, "replicates": 100}
REPEATS = 7


def quick(folder: Path) -> None:
    def imports(names: str) -> float:
        return cost(sys.executable, "-c", f"import {names}", repeats=REPEATS).seconds

    def rows() -> Iterator[tuple[object, ...]]:
        pandas = imports("pandas")
        wrong = spec_file(folder, TINY | {"estimators": ["sample_man"]})
        for name, words, status in (
            ("`--help`", ["--help"], 0),
            ("`list`", ["list"], 0),
            ("A spec error", ["run", wrong], 2),
        ):
            seconds = cost(*PRODUCT, *words, repeats=REPEATS, status=status).seconds
            yield name, seconds, "pandas", pandas, seconds / pandas
        stack = imports("numpy, scipy.special, pandas, numba")
        against = "NumPy, SciPy's special functions, pandas, Numba"
        seconds = run(folder, TINY, repeats=REPEATS).seconds
        yield "A tiny study", seconds, against, stack, seconds / stack
        run(folder, MAIN["K-ary"])
        again = (*PRODUCT, "run", folder / "spec.yaml", "--out", folder / "out", "--no-plots")
        seconds = cost(*again, repeats=REPEATS).seconds
        yield "The K-ary study, unchanged", seconds, against, stack, seconds / stack

    table("Start-up", ("Command", "Ours, s", "Against importing", "Theirs, s", "Ours over theirs"), rows())


def first_run(folder: Path) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name in ("sparse", "normal_means", "kary"):
            out = folder / name
            command = (*PRODUCT, "run", name, "--out", out, "--fresh", "--no-plots")
            cache = {"NUMBA_CACHE_DIR": str(folder / f"cache-{name}")}
            cold, warm = (cost(*command, env=cache).seconds for _ in range(2))
            figures, report = (cost(*PRODUCT, word, out).seconds for word in ("plot", "report"))
            yield f"`{name}`", cold, warm, figures, report

    header = ("Experiment", "Cold compile cache, s", "Warm, s", "`plot`, s", "`report`, s")
    table("The first run, figures and the report", header, rows())

    # A file in the place of each __pycache__ stops writes there for every user, root included.
    install = folder / "read-only"
    shutil.copytree(Path(sim.__file__).parent, install / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    for package, _, _ in list(os.walk(install / "sim")):
        Path(package, "__pycache__").touch()
    where = {"PYTHONPATH": str(install), "PYTHONSAFEPATH": "1", "XDG_CACHE_HOME": str(folder / "user-cache")}
    first, second = (run(folder, TINY, env=where).seconds for _ in range(2))
    print(f"\nFrom a read-only install, a tiny study takes {first:.2g} s at first, and then {second:.2g} s.")
