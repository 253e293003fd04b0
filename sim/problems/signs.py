"""The corners of a hypercube, which most lower bounds' priors are built from."""

import numpy as np


def random_signs(rng: np.random.Generator, size: int, count: int) -> np.ndarray:
    """Independent fair signs, as int8 of shape (size, count)."""
    return 2 * rng.integers(2, size=(size, count), dtype=bool).view(np.int8) - 1
