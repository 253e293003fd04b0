"""Estimate the endpoint theta <= 1 of a uniform law on [0, theta]."""

from scipy import stats

from sim import bounds


def uniform(rng, n, theta):
    """The endpoint of a uniform law."""
    return rng.uniform(0, theta, n), theta


def maximum(x):
    return x.max()


def stretched_maximum(x, n):
    """The multiple of the maximum with the least squared error."""
    return (n + 2) / (n + 1) * x.max()


def twice_the_mean(x):
    return 2 * x.mean()


def le_cam(n):
    """Le Cam's bound on the endpoints 1 and 1 - t, at the best t."""

    def endpoints(t):
        return bounds.Hypotheses([stats.uniform(0, 1), stats.uniform(0, 1 - t)], targets=[1, 1 - t])

    return bounds.le_cam(endpoints, n, loss="squared", between=(0, 0.5))
