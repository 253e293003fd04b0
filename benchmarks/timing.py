"""Timing whole processes, and printing tables."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
PRODUCT = (sys.executable, "-m", "sim")


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def cost(*command: object, repeats: int = 1, env: Mapping[str, str] | None = None, status: int = 0) -> Cost:
    """The median wall time of a command, which must end with `status`."""
    runs = []
    for _ in range(repeats):
        began = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | dict(env or {}),
        ) as process:
            assert process.stderr
            errors = process.stderr.read()
            _, ended, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(ended) != status:
            raise RuntimeError(f"{command} failed:\n{errors.decode()}")
        runs.append(
            Cost(
                time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            )
        )
    return statistics.median_low(runs)


def spec_file(folder: Path, spec: Mapping[str, Any]) -> Path:
    path = folder / "spec.yaml"
    path.write_text(json.dumps(spec))
    return path


def run(folder: Path, spec: Mapping[str, Any], *options: object, **how: Any) -> Cost:
    """The cost of `run --no-plots --fresh`, with its results in `folder`/out."""
    return cost(
        *PRODUCT,
        "run",
        spec_file(folder, spec),
        "--out",
        folder / "out",
        "--no-plots",
        "--fresh",
        *options,
        **how,
    )


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (
            f"{cell:.3g}"
            if isinstance(cell, float) and cell < 1000
            else f"{cell:,.0f}"
            if isinstance(cell, int | float)
            else str(cell)
            for cell in row
        )
        print(f"| {' | '.join(cells)} |", flush=True)
