"""The information gain of splitting a table of observations on each of its columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.errors import UsageError, unknown
from sim.info.entropies import mutual_information
from sim.info.inputs import Unit


def information_gain(
    frame: Any,
    target: str,
    attributes: str | Sequence[str] | None = None,
    counts: str | None = None,
    unit: Unit = "nats",
) -> Any:
    """H(target) - H(target | attribute) for each attribute of a DataFrame, as a Series, largest first.

    `counts` names a column that says how many observations each row stands for. By default every other column
    is an attribute. Each distinct value is a branch, and a missing value is a branch of its own.
    """
    import pandas as pd

    if attributes is None:
        attributes = [name for name in frame.columns if name not in (target, counts)]
    names = [attributes] if isinstance(attributes, str) else list(attributes)
    for name in [target, *names, *([] if counts is None else [counts])]:
        if name not in frame.columns:
            raise UsageError(unknown("column", str(name), map(str, frame.columns)))
    weights = np.ones(len(frame))
    if counts is not None:
        weights = pd.to_numeric(frame[counts], errors="coerce").to_numpy(float, na_value=np.nan)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise UsageError(f"the counts in column '{counts}' must be finite numbers, none negative")
    if not weights.sum() > 0:
        raise UsageError("the table holds no observations")

    classes, _ = pd.factorize(frame[target], use_na_sentinel=False)
    gains = {}
    for name in names:
        branches, _ = pd.factorize(frame[name], use_na_sentinel=False)
        joint = np.zeros((branches.max() + 1, classes.max() + 1))
        np.add.at(joint, (branches, classes), weights)
        gains[name] = mutual_information(joint / joint.sum(), unit)
    return pd.Series(gains, name=f"gain ({unit})", dtype=float).sort_values(ascending=False, kind="stable")
