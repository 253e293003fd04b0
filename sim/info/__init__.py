"""Entropies, divergences, Fisher information and channels, in nats unless `unit="bits"`."""

from sim.info.channels import Capacity, capacity, contraction_coefficient, privacy_level
from sim.info.divergences import chi2, hellinger_squared, jeffreys, jensen_shannon, kl, total_variation
from sim.info.entropies import (
    binary_entropy,
    conditional_entropy,
    differential_entropy,
    entropy,
    information_content,
    joint_entropy,
    mutual_information,
)
from sim.info.fisher import fisher_information, location_fisher_information
from sim.info.splits import information_gain

__all__ = [
    "Capacity",
    "binary_entropy",
    "capacity",
    "chi2",
    "conditional_entropy",
    "contraction_coefficient",
    "differential_entropy",
    "entropy",
    "fisher_information",
    "hellinger_squared",
    "information_content",
    "information_gain",
    "jeffreys",
    "jensen_shannon",
    "joint_entropy",
    "kl",
    "location_fisher_information",
    "mutual_information",
    "privacy_level",
    "total_variation",
]
