"""D and J of a smooth sum, from its characteristic function.

What is inverted is the gap between the density and the normal's. So D and J keep their relative accuracy
however small they are, and the cost does not grow with the number of equal terms.
"""

import math

import numpy as np
import scipy

from sim.problems.sums.densities import Levels, Terms
from sim.problems.sums.laws import base

_MOST_POINTS = 2**19
_FLOOR = 1e-14  # times the largest gap: a density below this is lost in the transform's rounding


def levels(name: str, terms: Terms, normal: float) -> Levels:
    """Yield (D, J) on ever finer grids, with what changes when the floor is raised a hundredfold."""
    one = base(name)
    scales = [(math.sqrt(variance / one.variance), count) for variance, count in terms]
    # By Bernstein's inequality, the mass beyond is about e^-72.
    reach = 12 + 72 * one.tail * max(scale for scale, _ in scales)
    # The characteristic function of signs revives at high frequencies, until the normal part damps it.
    highest = 12 / math.sqrt(normal) if name == "sign" else 24
    points = 2 ** math.ceil(math.log2(2 * reach * highest / math.pi))
    spectrum = np.empty(0, complex)
    while points <= _MOST_POINTS:
        t = np.arange(points // 2) * math.pi / reach
        spectrum = np.concatenate([spectrum, _gap_spectrum(name, scales, normal, t[spectrum.size :])])
        step = 2 * reach / points
        gap, slope = (np.fft.irfft(each.conj(), points) / step for each in (spectrum, -1j * t * spectrum))
        z = np.fft.fftfreq(points) * 2 * reach
        log_normal = -z * z / 2 - math.log(2 * math.pi) / 2
        density = np.exp(log_normal) + gap
        # Ringing shows as negative densities, and is as large elsewhere.
        floor = max(_FLOOR * np.abs(gap).max(), -2 * density.min())
        values, rougher = (
            step * _sums(z, log_normal, gap, slope, density > each) for each in (floor, 100 * floor)
        )
        yield values, np.abs(values - rougher)
        points *= 2


def _gap_spectrum(name: str, scales: Terms, normal: float, t: np.ndarray) -> np.ndarray:
    log_cf, excess = -normal * t * t / 2 + 0j, np.zeros(t.size, complex)
    for scale, count in scales:
        own, own_excess = base(name).logs(scale * t)
        log_cf += count * own
        excess += count * own_excess
    gaussian = np.exp(-t * t / 2)
    spectrum = np.exp(log_cf) - gaussian
    near = np.abs(excess) < 1
    spectrum[near] = gaussian[near] * np.expm1(excess[near])
    return spectrum


def _sums(
    z: np.ndarray, log_normal: np.ndarray, gap: np.ndarray, slope: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """The sums of f log(f/φ) - f + φ and of (f' + zf)²/f, whose terms are never negative."""
    normal = np.exp(log_normal)
    density = np.where(kept, normal + gap, 0.0)
    divergence = -scipy.special.entr(density) - density * log_normal - density + normal
    near = kept & (np.abs(gap) < 0.01 * normal)
    ratio = gap[near] / normal[near]
    series = [1 / (k * (k - 1)) for k in range(2, 10)]
    divergence[near] = gap[near] * ratio * np.polynomial.polynomial.polyval(-ratio, series)
    # Where f and φ are both under the floor, nothing is known of their ratio.
    divergence[~kept & (normal < 2 * density[kept].min(initial=np.inf))] = 0
    return np.array([divergence.sum(), np.sum((slope + z * gap)[kept] ** 2 / density[kept])])
