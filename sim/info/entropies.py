"""Entropy and mutual information. A vector lies on the last axis, and a joint table on the last two."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sim.errors import UsageError
from sim.info.divergences import Pair
from sim.info.inputs import Unit, as_probabilities, as_unit_interval, in_unit
from sim.info.laws import check_distribution, is_discrete, is_distribution


def information_content(probability: ArrayLike, unit: Unit = "nats") -> Any:
    """-log p for each outcome's probability; infinite at 0."""
    with np.errstate(divide="ignore"):
        return in_unit(-np.log(as_unit_interval(probability, "probability")), unit)


def entropy(p: ArrayLike, unit: Unit = "nats") -> Any:
    """H = -sum p log p, with 0 log 0 = 0."""
    return in_unit(scipy.special.entr(as_probabilities(p)).sum(axis=-1), unit)


def binary_entropy(probability: ArrayLike, unit: Unit = "nats") -> Any:
    """h(p) = -p log p - (1 - p) log(1 - p), for each entry."""
    p = as_unit_interval(probability, "probability")
    return in_unit(scipy.special.entr(p) - scipy.special.xlog1py(1 - p, -p), unit)


def joint_entropy(joint: ArrayLike, unit: Unit = "nats") -> Any:
    """H(X, Y), where `joint[x, y]` is P(X = x, Y = y)."""
    return in_unit(scipy.special.entr(as_probabilities(joint, "joint", 2)).sum(axis=(-2, -1)), unit)


def conditional_entropy(joint: ArrayLike, unit: Unit = "nats") -> Any:
    """H(Y | X): the entropy of the column given the row."""
    table = as_probabilities(joint, "joint", 2)
    return in_unit(-scipy.special.rel_entr(table, table.sum(axis=-1, keepdims=True)).sum(axis=(-2, -1)), unit)


def mutual_information(joint: ArrayLike, unit: Unit = "nats") -> Any:
    """I(X; Y): the KL from the joint law to the product of its margins."""
    table = as_probabilities(joint, "joint", 2)
    rows, columns = table.sum(axis=-1, keepdims=True), table.sum(axis=-2, keepdims=True)
    given_row = table / np.where(rows > 0, rows, 1.0)
    terms = Pair.of_masses(given_row, columns / rows.sum(axis=-2, keepdims=True)).kl_terms()
    return in_unit((rows * terms).sum(axis=(-2, -1)), unit)


def differential_entropy(law: Any, unit: Unit = "nats") -> Any:
    """-integral f log f for a continuous scipy.stats distribution, by its own `entropy` method."""
    if hasattr(law, "support"):
        check_distribution(law)
    if not is_distribution(law) or not hasattr(law, "logpdf") or is_discrete(law):
        raise UsageError("differential entropy needs a continuous scipy.stats distribution")
    return in_unit(float(law.entropy()), unit)
