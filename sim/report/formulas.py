"""A plot's formulas at the rows of a table, and what a `y` formula does to intervals and bounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sim.formula import Formula
from sim.results import Manifest


def evaluate(formula: str, frame: pd.DataFrame, manifest: Manifest) -> np.ndarray:
    """The formula at each row, or NaN where it has no value."""
    if formula in frame:
        return pd.to_numeric(frame[formula], errors="coerce").to_numpy(float)
    function = Formula(formula)
    names = [name for name in function.names if name in frame]

    def at(values: tuple[Any, ...]) -> float:
        try:
            return float(function({**manifest["constants"], **dict(zip(names, values, strict=True))}))
        except (ArithmeticError, TypeError, ValueError):
            return math.nan

    keys = list(frame[names].itertuples(index=False, name=None)) if names else [()] * len(frame)
    known = {key: at(key) for key in set(keys)}
    return np.array([known[key] for key in keys], float)


@dataclass(frozen=True)
class Height:
    """A `y` formula, as a function of the measurement, which it may call by any of `aliases`."""

    formula: str
    aliases: Sequence[str]
    manifest: Manifest

    def at(self, frame: pd.DataFrame, values: pd.Series | np.ndarray) -> np.ndarray:
        """Where it has no value at 0 or at infinity, as 1/risk and log(risk) have none at 0, its limit."""
        values = np.asarray(values, float)
        heights = self._plain(frame, values).copy()
        gaps = np.isnan(heights) & ((values == 0) | (values == np.inf))
        if gaps.any():
            step = np.where(values[gaps] == 0, 1e-10, 1e10)
            far, near, nearest = (self._plain(frame[gaps], step**power) for power in (1, 2, 3))
            diverges = np.abs(nearest - near) > np.abs(near - far) / 2
            heights[gaps] = np.where(diverges, np.copysign(np.inf, nearest - near), nearest)
        return heights

    def intervals(self, points: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest height over each interval. They are at its ends unless it turns."""
        low, high = (points[end].to_numpy(float) for end in ("ci_low", "ci_high"))
        first, last = self.at(points, low), self.at(points, high)
        least, greatest = np.minimum(first, last), np.maximum(first, last)
        with np.errstate(invalid="ignore"):
            nudge = (high - low) / 100
            steps = np.diff(
                [first, self.at(points, low + nudge), self.at(points, high - nudge), last], axis=0
            )
        turns = np.isfinite(nudge) & ~((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0))
        if turns.any():
            inside = [*np.linspace(low[turns], high[turns], 101), points["value"][turns]]
            heights = [self.at(points[turns], values) for values in inside]
            least[turns], greatest[turns] = np.fmin.reduce(heights), np.fmax.reduce(heights)
        return least, greatest

    def direction(self, bounds: pd.DataFrame) -> int:
        """1 if it rises with the measurement on both sides of these bounds, -1 if it falls, else 0."""
        bounds = bounds[np.isfinite(bounds["value"]) & (bounds["value"] != 0)]
        bounds = bounds[:: len(bounds) // 20 + 1]
        values = bounds["value"]
        moves = (-0.999, -0.5, -0.01, 0, 1, 1000)
        with np.errstate(invalid="ignore"):
            steps = np.diff([self.at(bounds, values + move * values.abs()) for move in moves], axis=0)
        return int((steps > 0).any()) - int((steps < 0).any())

    def _plain(self, frame: pd.DataFrame, values: np.ndarray) -> np.ndarray:
        return evaluate(self.formula, frame.assign(**dict.fromkeys(self.aliases, values)), self.manifest)
