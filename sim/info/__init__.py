"""Entropies, divergences, Fisher information, channels, designs and evidence: nats unless `unit="bits"`."""

from sim.info.channels import Capacity, capacity, contraction_coefficient, privacy_level
from sim.info.designs import rank_finite_designs, rank_linear_designs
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
from sim.info.evidence import (
    Decision,
    bayes_decision,
    linear_log_evidence,
    linear_posterior,
    model_probabilities,
    savage_dickey,
)
from sim.info.fisher import fisher_information, location_fisher_information
from sim.info.linear_model import Gaussian
from sim.info.nested import rank_simulated_designs
from sim.info.splits import information_gain

__all__ = [
    "Capacity",
    "Decision",
    "Gaussian",
    "bayes_decision",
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
    "linear_log_evidence",
    "linear_posterior",
    "location_fisher_information",
    "model_probabilities",
    "mutual_information",
    "privacy_level",
    "rank_finite_designs",
    "rank_linear_designs",
    "rank_simulated_designs",
    "savage_dickey",
    "total_variation",
]
