"""The catalogue: each name is a module or package here that defines `PROBLEM`."""

from importlib import import_module
from types import ModuleType

from sim.model import Problem

CATALOGUE = (
    "normal_means",
    "sparse_recovery",
    "distribution_learning",
    "bounded_mean",
    "identification",
    "two_point_test",
    "sparse_detection",
    "uniformity_test",
    "private_distribution",
    "private_mean",
    "sobolev_sequence",
    "density",
    "regression",
    "redundancy",
    "channel_coding",
    "entropic_clt",
    "entropy_power",
    "large_deviations",
    "design",
    "model_choice",
)


def module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def load(name: str) -> Problem:
    return module(name).PROBLEM
