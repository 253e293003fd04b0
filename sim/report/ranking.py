"""Whether an estimator is significantly better than all the others."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from sim.report import rows
from sim.results import Results

Row = Mapping[str, Any]


def winners(
    shown: pd.DataFrame, measured: pd.DataFrame, results: Results, source: str, *, worst: bool
) -> set[Any]:
    """The index of each shown row that beats every other estimator at its point, at the 5% level.

    `shown` are rows of `measured`, or with `worst`, their worst cases. Then the winner must be below each
    rival at every truth, against that rival's risk at the same truth or at its own worst.
    """
    entries = rows.grid_entries(results, source)
    comparisons = results.comparisons if source == "risk" else results.comparisons[:0]
    comparisons = comparisons.reindex(columns=list(dict.fromkeys([*entries, *comparisons.columns])))
    differences = {}
    for row in rows.with_unset(comparisons, results).to_dict("records"):
        place = (_point(row, entries), row["truth"])
        differences[*place, row["estimator"], row["versus"]] = row["difference_high"]
        differences[*place, row["versus"], row["estimator"]] = -row["difference_low"]
    at_truths = defaultdict(list)
    for row in measured.assign(doubtful=rows.doubtful(measured)).to_dict("records"):
        at_truths[_point(row, entries), row["estimator"]].append(row)

    def beats(one: Row, rival: Row) -> bool:
        sign = _sign(one)
        if one["failed"] or rival["failed"] or one["doubtful"] or not math.isfinite(one["value"]):
            return False
        if rival["value"] == math.inf or rival["doubtful"]:
            return sign * rival["value"] == math.inf
        paired = differences.get(
            (_point(one, entries), one["truth"], one["estimator"], rival["estimator"]), math.nan
        )
        if paired < 0 or (one["truth"] == rival["truth"] and not math.isnan(paired)):
            return paired < 0
        low, high = (one, rival)[::sign]
        return high["value"] - low["value"] > math.hypot(
            low["ci_high"] - low["value"], high["value"] - high["ci_low"]
        )

    contests: dict[Any, dict[Any, Row]] = defaultdict(dict)
    for index, row in shown.assign(doubtful=rows.doubtful(shown)).to_dict("index").items():
        if row["loss"] not in results.manifest["unranked"]:
            contests[_point(row, entries), worst or row["truth"]][index] = row
    found = set()
    for (point, _), field in contests.items():
        best = min(field, key=lambda index: _sign(field[index]) * field[index]["value"])
        own = at_truths[point, field[best]["estimator"]] if worst else []
        rivals = [row for index, row in field.items() if index != best]
        if rivals and all(beats(one, rival) for one in own or [field[best]] for rival in rivals):
            found.add(best)
    return found


def _sign(row: Row) -> int:
    return 1 if row["risk_falls"] else -1


def _point(row: Row, entries: Sequence[str]) -> tuple[Any, ...]:
    return (*(None if pd.isna(row[name]) else row[name] for name in entries), row["loss"])
