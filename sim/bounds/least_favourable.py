"""The least favourable weights on finitely many laws, under squared error.

The Bayes risk is concave in the weights. Its gradient is the Bayes rule's risk at each law, so the largest
risk minus the mean risk bounds the distance to the optimum.
"""

import numpy as np


def posterior_mean(log_likelihood: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Bayes rule at each outcome (a column); NaN where no law allows the outcome."""
    with np.errstate(invalid="ignore"):
        likelihood = log_likelihood - log_likelihood.max(axis=0)
    np.exp(likelihood, out=likelihood)
    return (weights * targets) @ likelihood / (weights @ likelihood)


def risks(mass: np.ndarray, targets: np.ndarray, rule: np.ndarray) -> np.ndarray:
    """The rule's mean squared error under each law (a row)."""
    return (mass * (rule - targets[:, None]) ** 2).sum(axis=1)


def least_favourable_weights(log_mass: np.ndarray, targets: np.ndarray, tolerance: float) -> np.ndarray:
    """Maximise the Bayes risk to a relative `tolerance`, by a primal-dual interior-point method."""
    mass = np.exp(log_mass[:, log_mass.max(axis=0) > -300])
    count = len(targets)

    def rule_and_risk(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rule = (weights * targets) @ mass / (weights @ mass)
        return rule, risks(mass, targets, rule)

    weights = np.full(count, 1 / count)
    rule, risk = rule_and_risk(weights)
    barrier = (risk.max() - weights @ risk) / count
    slack = barrier / weights
    for _ in range(200):
        gap = risk.max() - weights @ risk
        if gap <= tolerance * risk.max():
            break
        barrier = min(barrier, 0.2 * gap / count)
        # Newton's step in relative changes of the weights, which keeps the system well scaled.
        factor = weights[:, None] * mass * (targets[:, None] - rule) / np.sqrt(weights @ mass)
        curvature = 2 * factor @ factor.T + np.diag(weights * slack)
        gradient = weights * (risk - weights @ risk) + barrier
        ascent, normal = np.linalg.solve(curvature, np.column_stack([gradient, weights])).T
        change = ascent - normal * (weights @ ascent) / (weights @ normal)

        stride = 0.95 / max(-change.min(), 0.95)
        objective = weights @ risk + barrier * np.log(weights).sum()
        for _ in range(30):
            trial = weights * (1 + stride * change)
            trial /= trial.sum()
            rule, risk = rule_and_risk(trial)
            if trial @ risk + barrier * np.log(trial).sum() >= objective - 1e-14 * abs(objective):
                break
            stride /= 2
        slack = np.maximum(barrier / weights - slack * change, 0.05 * slack)
        weights = trial
        slack = np.clip(slack, barrier / weights / 100, 100 * barrier / weights)
    return weights
