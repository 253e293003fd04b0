"""Running a trial over a range of seeds."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import sim
from calibration.figures import Row, Tables, Trial


def outcomes(trial: Trial, seeds: range) -> list[list[Any]]:
    """For each seed, what each figure reads."""
    if trial.copies:
        runs = [tables for start in seeds[:: trial.copies] for tables in _copies(trial, start, seeds.stop)]
        return [[figure.read(tables) for figure in trial.figures] for tables in runs]
    return [
        [figure.read(tables) for figure in trial.figures]
        for tables in (_tables(trial, seed, {"run": seed}) for seed in seeds)
    ]


def _copies(trial: Trial, start: int, stop: int) -> list[Tables]:
    copies = range(start, min(start + trial.copies, stop))
    tables = _tables(trial, start, {"copy": copies})
    return [
        {name: [each for each in rows if each["copy"] == str(copy)] for name, rows in tables.items()}
        for copy in copies
    ]


def _tables(trial: Trial, seed: int, entries: Mapping[str, Any]) -> Tables:
    """`entries` replace those of the same name in a spec's sweep."""
    tables: dict[str, list[Row]] = defaultdict(list)
    for spec in trial.specs:
        sweep = spec["sweep"]
        if isinstance(sweep, dict):
            sweep = {name: entries.get(name, value) for name, value in sweep.items()}
        result = sim.run({**spec, "sweep": sweep, "seed": seed}, jobs=1, quiet=True)
        for name, text in result.csv.items():
            tables[name] += csv.DictReader(io.StringIO(text))
    return tables
