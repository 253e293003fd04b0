"""The minimax game, in units of the sample mean's standard error, where it depends on one number."""

from functools import lru_cache

from sim import bounds
from sim.problems.gaussian import standard_error

WIDEST = 50

_solve = lru_cache(maxsize=1024)(bounds.bounded_normal_mean)


def game(tau: float, n: int, sigma: float) -> bounds.Solution:
    return _solve(tau / standard_error(n, sigma))


def too_wide(tau: float, n: int, sigma: float) -> str | None:
    if tau / standard_error(n, sigma) > WIDEST:
        return f"the minimax game is solved only for tau <= {WIDEST} sigma / sqrt(n)"
    return None
