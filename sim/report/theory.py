"""Which theory curves a figure shows. It stays readable by leaving out those that say least."""

import numpy as np
import pandas as pd

BEST = "@best"
PLACE = ["@panel", "@x"]
MOST_BOUNDS, MOST_CURVES = 4, 10


def envelope(curves: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The best of several bounds at each x. It keeps its name only if one curve is the best throughout."""
    curves = curves.dropna(subset="value")
    ordered = curves.iloc[np.argsort(-_strength(curves).to_numpy(), kind="stable")]
    best = ordered.drop_duplicates([*keys, *PLACE])
    reaching = ordered.merge(best[[*keys, *PLACE, "value"]]).groupby("curve", sort=False).size()
    always = reaching.index[reaching >= len(best)]
    return best.assign(curve=always[0] if len(always) else BEST)


def _strength(bounds: pd.DataFrame) -> pd.Series:
    """Larger for a better bound. For thresholds of a risk that rises, a smaller lower bound is better."""
    return bounds["value"].where((bounds["kind"] == "lower") == bounds["risk_falls"], -bounds["value"])


def choose(curves: pd.DataFrame, points: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """`groups` are the series other than the estimator."""
    lines = len(curves[groups].replace("", np.nan).dropna().drop_duplicates()) if groups else 1
    if points.empty and curves.groupby("@panel")["curve"].nunique().max() * lines <= MOST_CURVES:
        return curves
    lower, minimax, upper, exact, asymptote = (
        curves[curves["kind"] == kind] for kind in ("lower", "minimax", "upper", "exact", "asymptote")
    )
    estimators = points.groupby("@panel")["estimator"].nunique().max()
    crowded = lines > 1
    if len(points):
        exact = exact.drop_duplicates([*groups, "estimator", *PLACE])
    if not crowded and len(minimax):
        lower = lower.groupby("curve", sort=False).filter(lambda bound: not _repeats(bound, minimax, groups))
    parts = [exact, envelope(lower, groups) if crowded else _telling_bounds(lower)]
    if not (crowded and _repeats(minimax, exact, groups)):
        parts.append(minimax)
    # An upper bound matters most where there is no exact curve.
    if crowded or estimators > 2:
        upper = upper[~upper["estimator"].isin(exact["estimator"].unique())]
    if upper.groupby("@panel")["estimator"].nunique().max() * lines <= 3:
        parts.append(envelope(upper, [*groups, "estimator"]))
    if not crowded or (exact.empty and minimax.empty):
        parts.append(asymptote[asymptote["curve"].isin(asymptote["curve"].unique()[:2])])
    return pd.concat(parts)


def _telling_bounds(lower: pd.DataFrame) -> pd.DataFrame:
    """The bounds that are the best somewhere, then the best of each other method."""
    if lower["curve"].nunique() <= 3:
        return lower
    strength = _strength(lower)
    share = strength / strength.groupby([lower[name] for name in PLACE]).transform("max")
    closeness = share.where(lower["risk_falls"], 1 / share).fillna(0).groupby(lower["curve"])
    ranked = closeness.sum().sort_values(ascending=False, kind="stable").index
    winners = [name for name in ranked if closeness.max()[name] >= 1]
    methods: dict[str, str] = {}
    for name in winners + list(ranked):
        methods.setdefault(name.split("_")[0], name)
    return lower[lower["curve"].isin(list(dict.fromkeys([*winners[:2], *methods.values()]))[:MOST_BOUNDS])]


def _repeats(curves: pd.DataFrame, others: pd.DataFrame, groups: list[str]) -> bool:
    both = curves.merge(others, on=[*groups, *PLACE], suffixes=("", " "))
    return bool(np.isclose(both["value"], both["value "], rtol=1e-4, atol=0).sum() >= len(curves))
