"""Put several laws on one finite set of outcomes, so that every integral over them is a sum."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.errors import UsageError
from sim.info.inputs import as_probabilities, as_rows

PANEL_NODES = 12
_MAX_CELLS = 20_000_000
_MAX_QUANTILES = 160
_TAIL_LEVELS = np.concatenate([10.0 ** np.arange(-15, -2), [0.003, 0.01], np.linspace(0.025, 0.5, 20)])


class Table(NamedTuple):
    """`exp(log_mass[j, k])` is law j's mass at outcome k: its density times a quadrature weight."""

    outcomes: np.ndarray
    log_weight: np.ndarray
    log_mass: np.ndarray
    edges: np.ndarray | None = None  # of the panels, if the laws are continuous


def is_distribution(law: Any) -> bool:
    """Whether `law` is a scipy.stats distribution, as opposed to a probability vector."""
    return hasattr(law, "logpdf") or hasattr(law, "logpmf")


def quantile(law: Any, level: Any, upper: bool = False) -> Any:
    """A quantile, counted from the top if `upper`. SciPy's two kinds of distribution name it differently."""
    if hasattr(law, "ppf"):
        return law.isf(level) if upper else law.ppf(level)
    return law.iccdf(level) if upper else law.icdf(level)


def quartile_gap(law: Any) -> float:
    """The interquartile range: a scale that every distribution has."""
    return float(quantile(law, 0.75) - quantile(law, 0.25))


def is_discrete(law: Any) -> bool:
    """Whether a scipy.stats distribution has atoms."""
    return hasattr(law, "logpmf") and (not hasattr(law, "logpdf") or bool(law.pmf(law.median()) > 0))


def log_density(law: Any, x: np.ndarray) -> np.ndarray:
    """The log density or log probability at `x`. A probability vector's outcomes are 0, 1, 2, ..."""
    with np.errstate(all="ignore"):
        if is_distribution(law):
            return law.logpmf(x) if is_discrete(law) else law.logpdf(x)
        p = as_probabilities(law, "a law")
        possible = (x >= 0) & (x < len(p)) & (x == np.floor(x))
        return np.where(possible, np.log(p)[np.where(possible, x, 0).astype(int)], -np.inf)


def support(law: Any) -> tuple[Any, ...]:
    """The ends of a distribution's support, or the outcomes that a probability vector allows."""
    if is_distribution(law):
        return tuple(float(end) for end in law.support())
    return tuple(np.flatnonzero(as_probabilities(law, "a law")).tolist())


def tabulate(laws: Sequence[Any]) -> Table:
    """Tabulate probability vectors, distributions on the integers, or continuous distributions on the line.

    Densities get Gauss-Legendre panels, split until they reproduce each law's distribution function. Tails
    beyond a probability of about 1e-15 are left out.
    """
    if not any(is_distribution(law) for law in laws):
        rows = as_rows(laws, "the laws")
        with np.errstate(divide="ignore"):
            return Table(np.arange(rows.shape[1]), np.zeros(rows.shape[1]), np.log(rows))
    for law in laws:
        check_distribution(law)
    kinds = {is_discrete(law) for law in laws}
    if len(kinds) > 1:
        raise UsageError("the laws must be all discrete or all continuous")
    return _on_integers(laws) if kinds.pop() else _on_panels(laws)


def check_distribution(law: Any) -> None:
    """Refuse anything but one univariate scipy.stats distribution with valid parameters."""
    if not (is_distribution(law) and hasattr(law, "support")):
        raise UsageError(
            "the laws must be all probability vectors or all univariate scipy.stats distributions; "
            f"got a {type(law).__name__}"
        )
    low, _ = law.support()
    if np.ndim(low) or np.isnan(low):
        raise UsageError("a scipy.stats distribution has invalid parameters, or an array of them")


def _check_size(laws: Sequence[Any], outcomes: float) -> None:
    if len(laws) * outcomes > _MAX_CELLS:
        raise UsageError(
            f"these laws need a table of over {_MAX_CELLS:,} entries: they are too many or too spread out, "
            "or are discrete but not on the integers"
        )


def _on_integers(laws: Sequence[Any]) -> Table:
    medians = np.floor([law.median() for law in laws])
    ends = np.array([law.support() for law in laws], float)
    span = ends.max() - ends.min()
    # A short support is listed in full, so that no rare, distant atom is missed.
    reach = max(32, int(span)) if span <= 1000 else 32
    while True:
        _check_size(laws, np.ptp(medians) + 8 * reach)
        outcomes = np.arange(medians.min() - 2 * reach, medians.max() + 2 * reach + 1)
        log_mass = np.array([log_density(law, outcomes) for law in laws])
        mass = np.exp(log_mass)
        outer = mass[:, :reach].sum() + mass[:, -reach:].sum()
        if outer < 1e-15 and (mass.sum(axis=1) > 1 - 1e-12 * reach).all():
            return Table(outcomes, np.zeros(len(outcomes)), log_mass)
        reach *= 2


def _on_panels(laws: Sequence[Any]) -> Table:
    edges = _first_edges(laws)
    for _ in range(16):
        _check_size(laws, len(edges) * PANEL_NODES)
        table = _gauss_table(laws, edges)
        mass = np.exp(table.log_mass).reshape(len(laws), -1, PANEL_NODES).sum(axis=2)
        with np.errstate(all="ignore"):
            errors = np.abs(mass - np.diff([law.cdf(edges) for law in laws])).max(axis=0)
        widths = np.diff(edges)
        rough = (errors > 1e-12) & (widths > 1e-13 * np.abs(edges[1:]))
        if not rough.any() or rough.sum() > 500:
            break
        edges = _split(edges, rough)
    if not np.abs(mass.sum(axis=1) - 1).max() < 1e-7:
        raise UsageError("a density is too singular or too narrow to be integrated to 1e-7")
    if len(laws) == 2:  # |p - q| has a kink where the densities cross, so a panel must end there
        return _gauss_table(laws, np.union1d(edges, _crossings(table)))
    return table


def refined(laws: Sequence[Any], table: Table, terms: np.ndarray) -> Table:
    """The table of continuous laws, with finer panels where the `terms` of an integral are least smooth."""
    assert table.edges is not None
    places = np.polynomial.legendre.leggauss(PANEL_NODES)[0]
    highest = np.polynomial.legendre.legvander(places, PANEL_NODES - 1)[:, -2:]
    roughness = np.abs(terms.reshape(-1, PANEL_NODES) @ highest).sum(axis=1)
    return _gauss_table(laws, _split(table.edges, np.argsort(roughness)[-16:]))


def _split(edges: np.ndarray, panels: np.ndarray) -> np.ndarray:
    cuts = edges[:-1][panels, None] + np.diff(edges)[panels, None] * [0.05, 0.25, 0.5, 0.75, 0.95]
    return np.union1d(edges, cuts)


def _crossings(table: Table) -> np.ndarray:
    shared = np.isfinite(table.log_mass).all(axis=0)
    x, gap = table.outcomes[shared], np.subtract(*table.log_mass[:, shared])
    i = np.flatnonzero(np.sign(gap[:-1]) * np.sign(gap[1:]) < 0)
    return x[i] + (x[i + 1] - x[i]) * gap[i] / (gap[i] - gap[i + 1])


def _first_edges(laws: Sequence[Any]) -> np.ndarray:
    with np.errstate(all="ignore"):
        edges = np.unique([quantile(law, _TAIL_LEVELS, upper) for law in laws for upper in (False, True)])
    edges = edges[np.isfinite(edges)]
    # A divergence can have its weight well beyond the laws' own.
    beyond = np.ptp(edges) * np.array([0, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4])
    ends = np.array([law.support() for law in laws], float)
    thinned = edges[:: 1 + len(edges) // _MAX_QUANTILES]
    edges = np.concatenate([thinned, edges[0] - beyond, edges[-1] + beyond, ends[np.isfinite(ends)]])
    return np.unique(np.clip(edges, ends.min(), ends.max()))


def _gauss_table(laws: Sequence[Any], edges: np.ndarray) -> Table:
    low, high = edges[:-1, None], edges[1:, None]
    places, weights = np.polynomial.legendre.leggauss(PANEL_NODES)
    nodes = low + (high - low) * (places + 1) / 2
    # In a very narrow panel a node can round onto an end of the support, where the density may be infinite.
    inside = ((low < nodes) & (nodes < high)).ravel()
    with np.errstate(divide="ignore"):
        log_weight = np.where(inside, np.log((high - low) * weights / 2).ravel(), -np.inf)
    densities = np.array([log_density(law, nodes.ravel()) for law in laws])
    log_mass = np.where(densities < np.inf, densities, -np.inf) + log_weight
    return Table(nodes.ravel(), log_weight, log_mass, edges)
