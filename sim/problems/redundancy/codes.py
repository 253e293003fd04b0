"""Universal codes. Each returns the sample's code length in nats, and then its law for the next symbol."""

import math

import numpy as np

from sim import kernels
from sim.model import Estimator
from sim.problems.combinations import log_choose
from sim.problems.redundancy import capacity


def jeffreys(data: np.ndarray, K: int, n: int) -> np.ndarray:
    """The Bayes mixture under Jeffreys' prior, Dirichlet(1/2): the Krichevsky-Trofimov code."""
    return mixture(data, K, n, 0.5)


def uniform(data: np.ndarray, K: int, n: int) -> np.ndarray:
    """The Bayes mixture under the uniform prior, Dirichlet(1): Laplace's code."""
    return mixture(data, K, n, 1.0)


def mixture(data: np.ndarray, K: int, n: int, beta: float) -> np.ndarray:
    """The Bayes mixture under Dirichlet(beta). After m symbols, it predicts (N_i + beta)/(m + K beta)."""
    return _codes(data, n, beta, math.lgamma(n + K * beta) - math.lgamma(K * beta))


def plug_in(data: np.ndarray, K: int, n: int) -> np.ndarray:
    """A two-part code: name the counts, one of C(n + K - 1, K - 1), then code by the empirical law.

    It states that law to 1/n where 1/√n would do, so it pays twice the best rate.
    """
    return _codes(data, n, 0.0, log_types(K, n) + n * math.log(n))


def least_favourable(data: np.ndarray, n: int) -> np.ndarray:
    """For K = 2, the Bayes mixture under the prior that attains the capacity. It is minimax to 0.01 nats."""
    return capacity.solved(n).code.take(data[:, 0], axis=0)


def log_types(K: int, n: int) -> float:
    """The log of the number of tables of counts."""
    return log_choose(n + K - 1, K - 1)


def _codes(data: np.ndarray, n: int, beta: float, longest: float) -> np.ndarray:
    from sim.problems.redundancy import loops

    return loops.codes(kernels.arrays.frozen(data, np.int64), n, float(beta), longest)


def _infinite_kl(loss: str, truth: str) -> str | None:
    if loss != "predictive_kl" or truth == "point_mass":
        return None
    return "the true risk is infinite if a symbol can go unseen, even if no replicate shows it"


ESTIMATORS = {
    "jeffreys": Estimator(jeffreys, "Jeffreys mixture"),
    "uniform": Estimator(uniform, "Uniform mixture"),
    "mixture": Estimator(mixture, "Dirichlet mixture"),
    "plug_in": Estimator(plug_in, "Plug-in", caveat=_infinite_kl),
    "least_favourable": Estimator(least_favourable, "Capacity mixture", requires=capacity.out_of_reach),
}
