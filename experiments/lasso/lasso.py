"""Sparse linear regression with a fixed design and standard normal noise."""

import numpy as np


def design(rng, n, d):
    """A Gaussian design whose columns have mean square 1. It is drawn once for each n and d."""
    X = rng.standard_normal((d, n)).T  # each column is contiguous, for the solver
    return {"X": X / np.sqrt(np.mean(X**2, axis=0))}


def regression(rng, X, n, d, k):
    """Regression with k coefficients of ±1, in random places."""
    support = rng.choice(d, k, replace=False)
    beta = np.zeros(d)
    beta[support] = rng.choice([-1.0, 1.0], k)
    return X[:, support] @ beta[support] + rng.standard_normal(n), beta


def lasso(y, X, penalty):
    """Minimise |y - X b|^2 / 2n + penalty |b|_1, by coordinate descent on a growing set of columns."""
    n, d = X.shape
    beta, residual, active = np.zeros(d), y.copy(), np.zeros(d, bool)
    while (entering := ~active & (np.abs(residual @ X) > n * penalty)).any():
        active |= entering
        largest_step = np.inf
        while largest_step > 1e-7:
            largest_step = 0.0
            for j in np.flatnonzero(active):
                z = beta[j] + X[:, j] @ residual / n
                step = z - min(max(z, -penalty), penalty) - beta[j]
                if step:
                    beta[j] += step
                    residual -= step * X[:, j]
                    largest_step = max(largest_step, abs(step))
    return beta
