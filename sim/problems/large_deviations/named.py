"""Independent draws from the normal, exponential and Poisson laws, where everything has a closed form."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from sim import kernels
from sim.model import Absent


@dataclass(frozen=True)
class Source:
    """Where the observations come from. Tilting by t multiplies the law of all n by exp(t × their sum)."""

    mean: float

    def slack(self, x: float) -> float:
        """How far rounding can move a mean that is tied with x."""
        return 0.0

    def exponent(self, x: float) -> float | Absent:
        """The limit of -log P(mean >= x) / n, for x above the mean."""
        raise NotImplementedError

    def log_chernoff(self, n: int, x: float) -> float:
        """The log of the Chernoff bound, for x above the mean."""
        return -n * float(self.exponent(x))  # type: ignore[arg-type]

    def tail(self, n: int, x: float) -> float | Absent:
        """P(mean >= x)."""
        raise NotImplementedError

    def tilt(self, n: int, x: float) -> float:
        """A t that moves the mean up to about x. Any t gives unbiased weights."""
        raise NotImplementedError

    def log_mgf(self, n: int, t: float) -> float:
        """log E exp(t × the centred sum)."""
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        """The tilted observations, of shape (size, n)."""
        raise NotImplementedError

    def draw_means(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        """Their means, of shape (size,)."""
        raise NotImplementedError

    def width(self, n: int) -> float:
        """The work that one mean takes, in numbers held."""
        return 2

    def too_long(self, n: int, raw: bool) -> str | None:
        """Why n observations, or just their mean, cannot be drawn."""
        return None


@dataclass(frozen=True)
class Normal(Source):
    sigma: float

    def exponent(self, x: float) -> float:
        z = (x - self.mean) / self.sigma
        return z * z / 2

    def tail(self, n: int, x: float) -> float:
        return float(scipy.special.ndtr((self.mean - x) / self.sigma * math.sqrt(n)))

    def tilt(self, n: int, x: float) -> float:
        return (x - self.mean) / self.sigma**2

    def log_mgf(self, n: int, t: float) -> float:
        return n * (t * self.sigma) ** 2 / 2

    def draw(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return self._normals(rng, size * n, t, self.sigma).reshape(size, n)

    def draw_means(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return self._normals(rng, size, t, self.sigma / math.sqrt(n))

    def _normals(self, rng: np.random.Generator, count: int, t: float, scale: float) -> np.ndarray:
        return kernels.draws.normal(rng, count, np.array([[self.mean + t * self.sigma**2]]), scale)[:, 0]


@dataclass(frozen=True)
class Exponential(Source):
    def exponent(self, x: float) -> float:
        excess = x / self.mean - 1
        return excess - math.log1p(excess)

    def tail(self, n: int, x: float) -> float:
        limit = n * max(x, 0) / self.mean
        return 1 - _lower_gamma(n, limit) if limit < n else float(scipy.special.gammaincc(n, limit))

    def tilt(self, n: int, x: float) -> float:
        return 1 / self.mean - 1 / min(x, 1000 * self.mean)  # beyond it, the probability underflows

    def log_mgf(self, n: int, t: float) -> float:
        return -n * (math.log1p(-t * self.mean) + t * self.mean)

    def draw(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return rng.exponential(self.mean / (1 - t * self.mean), (size, n))

    def draw_means(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return kernels.draws.gamma(rng, size, n, self.mean / (1 - t * self.mean) / n)


@dataclass(frozen=True)
class Poisson(Source):
    def slack(self, x: float) -> float:
        return 1e-15 * abs(x)

    def exponent(self, x: float) -> float:
        return x * math.log1p((x - self.mean) / self.mean) - (x - self.mean)

    def tail(self, n: int, x: float) -> float:
        return _lower_gamma(math.ceil(n * x), n * self.mean) if x > 0 else 1.0

    def tilt(self, n: int, x: float) -> float:
        return math.log(math.ceil(n * x) / n / self.mean)

    def log_mgf(self, n: int, t: float) -> float:
        return n * self.mean * (math.expm1(t) - t)

    def draw(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return kernels.draws.poisson(rng, size * n, self.mean * math.exp(t)).reshape(size, n).astype(float)

    def draw_means(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return kernels.draws.poisson(rng, size, n * self.mean * math.exp(t)) / n


def _lower_gamma(shape: int, limit: float) -> float:
    """P(Gamma(shape) <= limit), as a limit of beta laws: `gammainc` cuts its series short at large shapes."""
    return float(scipy.special.betainc(shape, 1e40, limit / 1e40))
