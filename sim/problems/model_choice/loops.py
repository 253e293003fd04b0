"""The family's compiled loops.

An inference has a row for each of: the posterior mean in model 0, that in model 1, and the log Bayes factor.
The first two are overwritten to make an estimate or a target.
"""

import math

import numba
import numpy as np

compiled = numba.njit(nogil=True, cache=True, error_model="numpy")

_LOG_FACTORIALS = np.array([math.lgamma(x + 1) for x in range(256)])
_HEAD = 6  # the counts that are told apart with no branch


@compiled
def normal_truths(
    normals: np.ndarray, uniforms: np.ndarray, chance: float, tau: float, rho: float
) -> np.ndarray:
    """Three rows: the model, a and b."""
    out = np.empty((3, len(uniforms)))
    for place in range(len(uniforms)):
        model, first = 1.0 * (uniforms[place] < chance), normals[0, place]
        out[0, place], out[1, place] = model, tau * first
        out[2, place] = model * tau * (rho * first + math.sqrt(1 - rho * rho) * normals[1, place])
    return out


@compiled
def normal_inference(means: np.ndarray, noise: float, prior: float, rho: float) -> np.ndarray:
    """`means` has two rows. The first has one law in both models, so it cancels.

    `noise` and `prior` are variances.
    """
    slope = rho * prior / (prior + noise)
    spread = prior * (prior * (1 - rho * rho) + noise) / (prior + noise)  # of b, given the first mean
    occam = math.log1p(spread / noise) / 2
    kept, dropped = spread / (spread + noise), noise / (spread + noise)
    out = np.zeros((3, means.shape[1]))
    for row in range(means.shape[1]):
        expected, seen = slope * means[0, row], means[1, row]
        surprise = seen - expected
        # Two forms of one number: the first cancels under a narrow prior, and the second under a wide one.
        if spread > noise:
            gain = seen * seen - dropped * surprise * surprise
        else:
            gain = expected * (seen + surprise) + kept * surprise * surprise
        out[2, row] = gain * (0.5 / noise) - occam
        out[1, row] = expected + kept * surprise
    return out


@compiled
def counts(uniforms: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Poisson or geometric counts, by inversion."""
    size, n = uniforms.shape
    out, below = np.empty((size, n), np.int64), np.empty(_HEAD)
    for row in range(size):
        geometric, parameter = theta[row if len(theta) > 1 else 0]
        mass, total = parameter if geometric else math.exp(-parameter), 0.0
        for x in range(_HEAD):
            total += mass
            below[x] = total
            mass *= 1 - parameter if geometric else parameter / (x + 1)
        for place in range(n):
            x = 0
            for step in range(_HEAD):
                x += uniforms[row, place] >= below[step]
            out[row, place] = x
        log_failure = math.log1p(-parameter) if geometric else 0.0
        for place in range(n):
            if out[row, place] < _HEAD:
                continue
            if geometric:
                out[row, place] = max(int(math.log(1 - uniforms[row, place]) / log_failure), _HEAD)
                continue
            x, left, term = _HEAD, uniforms[row, place] - total, mass
            while left >= term > 0:
                x += 1
                left, term = left - term, term * parameter / x
            out[row, place] = x
    return out


@compiled
def count_summaries(data: np.ndarray) -> np.ndarray:
    out = np.empty((len(data), 2))
    for row in range(len(data)):
        total = logs = 0.0
        for place in range(data.shape[1]):
            x = data[row, place]
            total += x
            logs += _LOG_FACTORIALS[np.uint64(x)] if 0 <= x < len(_LOG_FACTORIALS) else math.lgamma(x + 1.0)
        out[row, 0], out[row, 1] = total, logs
    return out


@compiled
def count_inference(summaries: np.ndarray, n: float, sum_only: bool) -> np.ndarray:
    """With S = Σ x, the evidences are S! / (Π x! (n + 1)^(S + 1)) and n! S! / (n + S + 1)!.

    The probabilities of S alone are n^S / (n + 1)^(S + 1) and n / ((n + S)(n + S + 1)).
    """
    out = np.empty((3, len(summaries)))
    log_next, log_factorial = math.log(n + 1), math.lgamma(n + 1)
    decay, zero_decay = math.log1p(1 / n), math.log1p(1 / (n + 1))
    for row in range(len(summaries)):
        total, logs = summaries[row]
        if sum_only:
            out[2, row] = total * decay - math.log1p(total * (total + 2 * n + 1) / (n * (n + 1)))
        elif total == 0:  # a tie, which rounding must not break
            out[2, row] = 0
        else:
            out[2, row] = logs + (total + 1) * log_next + log_factorial - math.lgamma(n + total + 2)
        out[0, row], out[1, row] = math.exp(-(total + 1) * zero_decay), (n + 1) / (n + total + 2)
    return out


@compiled
def answer(inference: np.ndarray, weights: np.ndarray, threshold: float) -> None:
    """Put the choice, and the estimate that gives model 1 these weights, in place of the means."""
    first, second, log_factor = inference[0], inference[1], inference[2]
    for place in range(first.size):
        second[place] = first[place] + weights[place] * (second[place] - first[place])
    for place in range(first.size):
        first[place] = log_factor[place] > threshold
