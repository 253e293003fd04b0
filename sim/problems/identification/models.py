"""The two sets of hypotheses. Each gives its hypotheses binary words of equal weight."""

import contextlib
import math
from functools import cached_property, lru_cache

import numpy as np

from sim import bounds, kernels
from sim.errors import UsageError
from sim.problems import distribution_learning, gaussian


class Sparse:
    """One observation is N(signal * e_j, I), in M dimensions. The summary is the sample mean."""

    def __init__(self, M: int, signal: float) -> None:
        self.signal = signal
        self.words = np.eye(M)
        self.targets = signal * self.words
        self.working: dict[str, int] = {}
        # The mixture is not Gaussian, so the global bound uses the KL to the Gaussian at the centre.
        self.for_global_bound = bounds.CountedPacking(log_m=math.log(M), kl=(1 - 1 / M) * signal**2 / 2)
        self.for_local_bound = bounds.Hypotheses(kl=signal**2 * (1 - self.words))

    def summaries(self, rng: np.random.Generator, size: int, index: np.ndarray, n: int) -> np.ndarray:
        return kernels.draws.normal(rng, size, self.targets[index], n**-0.5)

    def observations(self, rng: np.random.Generator, size: int, index: np.ndarray, n: int) -> np.ndarray:
        return gaussian.observations(rng, size, self.targets[index], n, 1.0)

    def summarise(self, observations: np.ndarray) -> np.ndarray:
        return gaussian.summarise(observations)

    def log_likelihoods(self, summaries: np.ndarray, n: int) -> np.ndarray:
        """Shape (size, M), up to a constant in each row."""
        return n * self.signal * summaries

    def nearest_to_learner(self, summaries: np.ndarray, n: int) -> np.ndarray:
        return summaries.argmax(axis=1)  # the targets have one length, so the inner product decides


class Code:
    """One observation is a symbol with law (1 ± signal)/K, by the word's bits. The summary is the counts."""

    def __init__(self, M: int, K: int, signal: float) -> None:
        self.signal = signal
        self.words = code(M, K)
        self.targets = (1 + signal * (2 * self.words - 1)) / K
        self.for_global_bound = self.for_local_bound = bounds.Hypotheses(list(self.targets))

    @cached_property
    def working(self) -> dict[str, int]:
        return {"hamming_distance": int(bounds.minimum_distance(self.words, "hamming"))}

    def summaries(self, rng: np.random.Generator, size: int, index: np.ndarray, n: int) -> np.ndarray:
        return kernels.draws.multinomial(rng, size, n, self.targets[index])

    def observations(self, rng: np.random.Generator, size: int, index: np.ndarray, n: int) -> np.ndarray:
        return kernels.draws.categorical(rng, size, n, self.targets[index])

    def summarise(self, observations: np.ndarray) -> np.ndarray:
        return distribution_learning.summarise(observations, self.words.shape[1])

    def log_likelihoods(self, summaries: np.ndarray, n: int) -> np.ndarray:
        """Shape (size, M), up to a constant in each row. Whole numbers keep ties exact."""
        return 2 * math.atanh(self.signal) * (summaries @ self.words.T)

    def nearest_to_learner(self, summaries: np.ndarray, n: int) -> np.ndarray:
        """A bit of 1 in place of 0 brings a law nearer in proportion to K N - n, clipped to ±n signal."""
        excess, limit = summaries * float(self.words.shape[1]) - n, n * self.signal
        inside = np.abs(excess) <= limit
        # Each product is of whole numbers, which keeps ties exact.
        gains = (excess * inside) @ self.words.T + limit * ((np.sign(excess) * ~inside) @ self.words.T)
        return gains.argmax(axis=1)


@lru_cache(maxsize=64)
def code(M: int, K: int) -> np.ndarray:
    """M words of length K and weight K/2, at the largest distance that a seeded greedy search reaches."""
    for distance in range(K, 0, -2):
        with contextlib.suppress(UsageError):
            return bounds.constant_weight_code(K, distance, size=M).astype(float)
    raise UsageError(f"found no {M} different words of length K = {K} with half their bits set; raise K")


@lru_cache(maxsize=64)
def hypotheses(model: str, M: int, K: int, signal: float) -> Sparse | Code:
    """Row j of its `targets` is the mean vector, or the law, under hypothesis j."""
    return Sparse(M, signal) if model == "sparse" else Code(M, K, signal)
