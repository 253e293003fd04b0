"""The catalogue: each name is a module or package here that defines `PROBLEM`."""

from importlib import import_module

from sim.model import Problem

CATALOGUE = (
    "normal_means",
    "sparse_recovery",
    "distribution_learning",
)


def load(name: str) -> Problem:
    return import_module(f"{__name__}.{name}").PROBLEM
