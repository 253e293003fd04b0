"""Whether the largest losses point to an infinite variance."""

import math

import numpy as np

from sim.tally import TAIL, Tally

_RANK_WEIGHTS = np.linspace(1, -1, TAIL - 1)


def heavy_tailed(tally: Tally) -> bool:
    """A tail like x**(-1/shape) has no variance from shape 1/2 on; an exponential tail has shape 0.

    Hill's estimate of the shape is precise, but runs high on light tails and depends on the origin. The
    L-moment estimate from the excesses (Hosking and Wallis) has neither fault, but is noisy. So both are
    used, and only where the largest losses carry enough of the variance to matter.
    """
    top = tally.largest
    if tally.nonzero < 2 * TAIL:
        return False
    shares = (top - tally.mean) ** 2 / tally.squares
    if shares @ shares < 0.004 or np.count_nonzero(top[1:] == top[:-1]) > TAIL // 2:
        return False
    excesses = top[:-1] - top[-1]
    shape = 2 - excesses.sum() / (excesses @ _RANK_WEIGHTS)
    origin = tally.mean - math.sqrt(tally.squares / tally.count)
    sizes = top - (max(origin, 0.0) if tally.mean > 0 else origin)
    hill = np.log(sizes[:-1] / sizes[-1]).mean() if sizes[-1] > 0 else 0.0
    return bool(shape > 0.5 or (shape > 0.25 and hill > 0.42))
