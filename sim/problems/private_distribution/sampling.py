"""The mechanisms' reports, and their counts. Counts have their exact joint law, at a cost bounded in n."""

import functools
import math

import numpy as np

from sim import kernels
from sim.model import Draw, Sampler
from sim.problems import distribution_learning
from sim.problems.private_distribution import channels

Generator = np.random.Generator


def _response_law(theta: np.ndarray, alpha: float) -> np.ndarray:
    b, gap, _ = channels.subsets(theta.shape[1], alpha, 1)
    return b + gap * theta


def response_counts(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """How often each symbol is reported, which is multinomial."""
    return Draw(kernels.draws.multinomial(rng, size, n, _response_law(theta, alpha)), theta)


def response_reports(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """The n reported symbols."""
    return Draw(kernels.draws.categorical(rng, size, n, _response_law(theta, alpha)), theta)


def unary_counts(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """How many reports have each bit set."""
    # A bit is set by noise with chance b. Besides, some reports set their datum's bit outright.
    b, gap, _ = channels.unary(theta.shape[1], alpha)
    share = gap / (1 - b)
    law = np.column_stack([share * theta, np.full(len(theta), 1 - share)])
    outright = kernels.draws.multinomial(rng, size, n, law)[:, :-1]
    return Draw(outright + kernels.draws.binomial(rng, n - outright, b), theta)


def unary_reports(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """The n reports, as an (n, K) array of bits."""
    K = theta.shape[1]
    reports = kernels.draws.coin_flips(rng, (size, n, K), channels.unary(K, alpha).b)
    data = kernels.draws.categorical(rng, size, n, theta).ravel()
    reports.reshape(-1)[data + K * np.arange(data.size)] = kernels.draws.coin_flips(rng, data.shape, 0.5)
    return Draw(reports, theta)


def subset_counts(
    rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float, w: int | None = None
) -> Draw:
    """How many reports hold each symbol."""
    K = theta.shape[1]
    w = w or channels.best_size(K, alpha)
    if w == 1:
        return response_counts(rng, size, theta, n, alpha)
    # Both ways are exact, so this rough comparison of their costs affects only the speed.
    if n * w > 12 * K * min(w + 1, 4 * math.sqrt(w)):
        return Draw(counts_by_symbol(rng, size, theta, n, alpha, w), theta)
    return Draw(_tally_subsets(rng, np.zeros((size, 1, K), np.int64), theta, n, alpha, w)[:, 0], theta)


def subset_reports(
    rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float, w: int | None = None
) -> Draw:
    """The n reports, as an (n, K) array of bits with w set in each row."""
    K = theta.shape[1]
    reports = np.zeros((size, n, K), np.uint8)
    return Draw(_tally_subsets(rng, reports, theta, n, alpha, w or channels.best_size(K, alpha)), theta)


def _tally_subsets(
    rng: Generator, out: np.ndarray, theta: np.ndarray, n: int, alpha: float, w: int
) -> np.ndarray:
    from sim.problems.private_distribution import loops

    b, gap, _ = channels.subsets(theta.shape[1], alpha, w)
    loops.add_subsets(rng, out, kernels.draws.categorical(rng, len(out), n, theta), w, b + gap)
    return out


def counts_by_symbol(
    rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float, w: int
) -> np.ndarray:
    """Subset selection's counts, in at most about 3Kw binomial draws whatever n is.

    A report is a uniform w-subset, or else the datum and a uniform subset of the rest. Fill all reports at
    once, symbol by symbol. Until its datum turns up, a report acts the same whichever that is. So it is
    enough to count the reports by whether they await their datum, and by how many others they lack.
    """
    binomial, K = kernels.draws.binomial, theta.shape[1]
    remaining = theta[:, ::-1].cumsum(axis=1)[:, ::-1]
    hazards = np.divide(theta, remaining, out=np.ones(theta.shape), where=remaining > 0)
    # The axes are: awaiting or not; the others lacked, falling from `most`; the replicate.
    reports, most = np.zeros((2, 2, size), np.int64), w
    reports[0, 1] = binomial(rng, np.full(size, n), 1 / (1 + K / (w * math.expm1(alpha))))
    reports[1, 0] = n - reports[0, 1]
    counts = np.empty((size, K), np.int64)
    for symbol in range(K):
        own = binomial(rng, reports[0], hazards[:, symbol])
        reports[0] -= own
        lacked = most - np.arange(reports.shape[1])
        choices = np.array([[max(K - symbol - 1, 1)], [K - symbol]])
        picked = binomial(rng, reports, np.minimum(lacked / choices, 1)[:, :, None])
        counts[:, symbol] = own.sum(axis=0) + picked.sum(axis=(0, 1))
        after = np.zeros((2, len(lacked) + 1, size), np.int64)
        after[:, :-1] = reports - picked
        after[:, 1:] += picked
        after[1, :-1] += own
        occupied = np.flatnonzero(after.any(axis=(0, 2)))
        reports, most = after[:, occupied[0] : occupied[-1] + 1], most - occupied[0]
    return counts


def summarise(data: np.ndarray, K: int) -> np.ndarray:
    if data.ndim == 2:
        return distribution_learning.summarise(data, K)
    return np.einsum("rnk->rk", data.view(np.uint8), dtype=np.min_scalar_type(data.shape[1])).astype(np.int64)


_DRAWS = {
    "randomized_response": (response_counts, response_reports),
    "unary_encoding": (unary_counts, unary_reports),
    "subset_selection": (subset_counts, subset_reports),
}


def chosen_counts(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float, mechanism: str) -> Draw:
    """For your own estimator: how many of the reports of `mechanism` hold each symbol."""
    if mechanism == "none":
        return distribution_learning.draw_counts(rng, size, theta, n)
    return _DRAWS[mechanism][0](rng, size, theta, n, alpha)


def chosen_reports(
    rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float, mechanism: str
) -> Draw:
    """For your own estimator: the n reports of `mechanism`."""
    if mechanism == "none":
        return distribution_learning.draw_symbols(rng, size, theta, n)
    reports = _DRAWS[mechanism][1](rng, size, theta, n, alpha).data
    # Bits are signed, so that an estimator's 2 * reports - 1 does not wrap around.
    return Draw(reports.view(np.int8) if reports.ndim == 3 else reports, theta)


def _reports_width(mechanism: str, K: int, n: int) -> float:
    return n + K + n * K / 8 * (mechanism in ("unary_encoding", "subset_selection"))


def samplers_of(mechanism: str) -> tuple[Sampler, ...]:
    counts, reports = _DRAWS[mechanism]
    raw = Sampler(reports, functools.partial(_reports_width, mechanism), "raw", "raw", summarise)
    return Sampler(counts, distribution_learning.summary_width), raw


SAMPLERS = (
    Sampler(chosen_counts, distribution_learning.summary_width),
    Sampler(chosen_reports, _reports_width, "raw", "raw", summarise),
)
