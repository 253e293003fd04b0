"""Independent biased bits."""

import math

import numpy as np

from sim import kernels

_ONES = np.bitwise_count(np.arange(256))


def coin_flips(rng: np.random.Generator, shape: tuple[int, ...], chance: float) -> np.ndarray:
    """Bits that are 1 with this chance, as uint8. Each draw gives eight, from the law of a whole byte."""
    count = math.prod(shape)
    law = chance**_ONES * (1 - chance) ** (8 - _ONES)
    octets = kernels.draws.categorical(rng, 1, -(-count // 8), law[None])
    return np.unpackbits(octets.astype(np.uint8), count=count).reshape(shape)
