"""Losses between an estimated support, in any of the accepted forms, and the true one."""

import numpy as np

from sim import kernels
from sim.errors import ShapeError
from sim.model import Loss
from sim.problems.sparse_recovery.sampling import each_replicate


def zero_one(estimate: np.ndarray, target: np.ndarray, d: int) -> np.ndarray:
    """1 unless the support is recovered exactly."""
    return _distances(estimate, target, d, cap=1)


def hamming(estimate: np.ndarray, target: np.ndarray, d: int) -> np.ndarray:
    """The number of coordinates missed plus the number wrongly included."""
    return _distances(estimate, target, d, cap=d)


def _distances(estimate: np.ndarray, target: np.ndarray, d: int, cap: int) -> np.ndarray:
    """Hamming distances, up to `cap`; NaN, a failure, where the estimate holds a NaN."""
    from sim.problems.sparse_recovery import loops

    estimate, k = np.asarray(estimate), target.shape[1]
    if estimate.ndim == 1:
        estimate = estimate[:, None]
    if estimate.ndim != 2 or estimate.dtype.kind not in "biuf":
        raise _not_a_support(f"an array of shape {estimate.shape[1:]} and type {estimate.dtype}", d, k)
    size = max(len(estimate), len(target))
    if len(estimate) not in (1, size) or len(target) not in (1, size):
        raise ShapeError(f"there are {len(estimate)} estimates for {len(target)} replicates")
    estimate, target = each_replicate(estimate, size), each_replicate(target, size)
    target, out = kernels.arrays.frozen(target, np.int64), np.empty(size)

    if estimate.dtype.kind == "f" and (failed := np.isnan(estimate).any(axis=1)).any():
        out[failed] = np.nan
        if not failed.all():
            out[~failed] = _distances(estimate[~failed], target[~failed], d, cap)
    elif estimate.shape[1] == k and estimate.dtype != bool:
        invalid = loops.index_distances(_exactly(np.int64, estimate, d, k), target, d, cap, out)
        if invalid >= 0:
            raise _not_a_support(str(estimate[invalid]), d, k)
    elif estimate.shape[1] == d:
        loops.mask_distances(_exactly(np.bool_, estimate, d, k), target, cap, out)
    else:
        raise _not_a_support(str(estimate[0]), d, k)
    return out


def _exactly(dtype: type, estimate: np.ndarray, d: int, k: int) -> np.ndarray:
    """Convert, unless that would change a value."""
    if estimate.dtype == dtype:
        return kernels.arrays.frozen(estimate, dtype)
    with np.errstate(invalid="ignore"):
        converted: np.ndarray = estimate.astype(dtype, order="C")
    changed = (converted != estimate).any(axis=1)
    if changed.any():
        raise _not_a_support(str(estimate[changed.argmax()]), d, k)
    return kernels.arrays.frozen(converted, dtype)


def _not_a_support(found: str, d: int, k: int) -> ShapeError:
    indices = "one index" if k == 1 else f"{k} different indices"
    return ShapeError(
        f"an estimate of the support is {indices} from 0 to {d - 1}, "
        f"or a boolean or 0/1 mask of length {d}, but the estimator returned {found}"
    )


LOSSES = {
    "zero_one": Loss(zero_one, r"$\mathbb{P}(\hat S\neq S)$", binary=True, maximum=1),
    "hamming": Loss(hamming, r"$\mathbb{E}\,|\hat S\,\Delta\,S|$", maximum=lambda d: d),
}
