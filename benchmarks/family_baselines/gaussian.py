"""The problems with Gaussian noise. Where the risk does not depend on the support, it comes first."""

import math

import numpy as np
import scipy


def squares(rows):
    return np.einsum("ij,ij->i", rows, rows)


def sparse_recovery(truth, d, k, n, mu):
    """The Hamming loss of the top k; or for k = 1 the error of argmax, by importance sampling."""
    s = mu * math.sqrt(n)

    def top(rng, size):
        z = rng.standard_normal((size, d))
        z[:, :k] += s
        return [2 * np.count_nonzero(z[:, :k] < np.partition(z, -k, axis=1)[:, -k, None], axis=1)]

    def tilted(rng, size):
        z, component, shift = rng.standard_normal((size, d)), rng.random(size), s / 2
        z[:, 0] += s - shift * (component < 0.8)
        z[:, 1] += shift * ((component > 0.1) & (component < 0.9))
        wrong = z.argmax(axis=1) > 0
        lowered = np.exp(shift * (s - z[:, 0]) - shift**2 / 2)
        z *= shift
        raised = np.einsum("ij->i", np.exp(z, out=z)[:, 1:]) * (math.exp(-(shift**2) / 2) / (d - 1))
        return [wrong / (0.1 + 0.1 * lowered + raised * (0.1 + 0.7 * lowered))]

    return d, top if k > 1 else tilted


def sparse_detection(truth, d, n, mu, level):
    s, signal = mu * math.sqrt(n), truth == "alternative"
    max_cut, chi2_cut = scipy.special.ndtri((1 - level) ** (1 / d)), scipy.special.chdtri(d, level)
    sum_cut = -math.sqrt(d) * scipy.special.ndtri(level)

    def simulate(rng, size):
        z = rng.standard_normal((d, size)).T if d < 100 else rng.standard_normal((size, d))
        z[:, 0] += s * signal
        rejections = z.max(axis=1) > max_cut, np.einsum("ij->i", z) > sum_cut, squares(z) > chi2_cut
        return [each != signal for each in rejections]

    return d, simulate


def bounded_mean(truth, tau, n):
    """The linear and the clipped estimator; or, where the interval is wide, the minimax one."""

    def simple(rng, size):
        means = rng.normal(tau, n**-0.5, size)
        return [(tau**2 / (tau**2 + 1 / n) * means - tau) ** 2, (means.clip(-tau, tau) - tau) ** 2]

    if tau < 1:
        return 2, simple
    from sim.problems.bounded_mean.game import game  # the prior is part of the estimator

    prior = game(tau, n, 1)
    atoms, edge = prior.support, tau * math.sqrt(n)
    weights = prior.weights * np.exp(-(atoms**2) / 2)

    def minimax(rng, size):
        ratios = np.exp(np.multiply.outer(atoms, rng.normal(edge, 1, size)))
        return [((weights * atoms) @ ratios / (weights @ ratios) - edge) ** 2 / n]

    return atoms.size, minimax


def identification(truth, model, M, n, signal, K=None):
    def sparse(rng, size):
        z = rng.standard_normal((size, M))
        z[:, 0] += signal * math.sqrt(n)
        return [z.argmax(axis=1) > 0]

    if model == "sparse":
        return M, sparse
    from sim.problems.identification.models import code  # the words are part of the problem

    words = code(M, K)
    laws = (1 + signal * (2 * words - 1)) / K

    def coded(rng, size):
        index = rng.integers(M, size=size)
        return [(rng.multinomial(n, laws[index]) @ words.T).argmax(axis=1) != index]

    return max(M, K), coded


def two_point_test(truth, laws, n, delta):
    shifted = truth == "alternative"
    cut = n * math.log(1 - 2 * delta) / math.log((1 - 2 * delta) / (1 + 2 * delta))

    def simulate(rng, size):
        if laws == "gaussian":
            return [(rng.standard_normal(size) > delta * math.sqrt(n) * (0.5 - shifted)) != shifted]
        return [(rng.binomial(n, 0.5 + delta * shifted, size) > cut) != shifted]

    return 1, simulate


def design(truth, design, n, inner):
    """A quadratic at three levels, and the nested estimate of the evidence."""
    rows = np.vander([-1.0, 1.0, 0.0], 3, increasing=True) * math.sqrt(n / 3)

    def simulate(rng, size):
        noise = rng.standard_normal((3, size))
        y = rows @ rng.standard_normal((3, size)) + noise
        residuals = (rows @ rng.standard_normal((3, size * inner))).reshape(3, size, inner)
        residuals -= y[:, :, None]
        logs = np.einsum("kij,kij->ij", residuals, residuals)
        least = logs.min(axis=1)
        logs -= least[:, None]
        logs *= -0.5
        evidence = np.log(np.einsum("ij->i", np.exp(logs, out=logs)) / inner) - least / 2
        return [-squares(noise.T) / 2 - evidence]

    return 3 * inner, simulate


def model_choice(truth, models, n):
    log_factorials = scipy.special.gammaln(np.arange(1, 4097))

    def normal(rng, size):
        # With independent priors, the first mean says nothing of the model or of b.
        b = rng.standard_normal(size) * (rng.random(size) < 0.5)
        mean, kept = b + rng.standard_normal(size) / math.sqrt(n), n / (n + 1)
        odds_against = np.exp(math.log1p(n) / 2 - kept * n / 2 * mean**2)
        return [(kept * mean / (1 + odds_against) - b) ** 2]

    def counts(rng, size):
        first = rng.binomial(size, 0.5)
        poisson = rng.poisson(rng.exponential(size=(first, 1)), (first, n))
        geometric = rng.standard_exponential((size - first, n)) / -np.log(rng.random((size - first, 1)))
        x = np.vstack([poisson, geometric.astype(int)])
        logs, large, total = log_factorials.take(x, mode="clip"), x >= 4096, np.einsum("ij->i", x)
        logs[large] = scipy.special.gammaln(x[large] + 1.0)
        log_factor = np.einsum("ij->i", logs) + (total + 1) * math.log(n + 1) + math.lgamma(n + 1)
        return [(log_factor - scipy.special.gammaln(n + total + 2) > 1e-9) != (np.arange(size) >= first)]

    return (4, normal) if models == "normal" else (n, counts)
