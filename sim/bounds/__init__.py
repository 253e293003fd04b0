"""Lower bounds on the minimax risk, and the minimax risk itself. Nothing here knows a problem family."""

from sim.bounds.bound import Bound
from sim.bounds.counting import log_constant_weight_words, log_hypercube_words
from sim.bounds.finite_games import decision_game, finite_game
from sim.bounds.hypotheses import CountedPacking, Hypotheses
from sim.bounds.inequalities import (
    assouad_risk,
    fano_error,
    fano_textbook_error,
    gaussian_error,
    le_cam_error,
    tv_bretagnolle_huber,
    tv_chi2,
    tv_hellinger,
    tv_pinsker,
    van_trees_risk,
    yang_barron_information,
)
from sim.bounds.interval_games import binomial_proportion, bounded_normal_mean, interval_game
from sim.bounds.packings import (
    constant_weight_code,
    greedy_packing,
    hypercube_code,
    minimum_distance,
    nearest,
)
from sim.bounds.search import maximise
from sim.bounds.smooth_prior import van_trees
from sim.bounds.solution import Solution
from sim.bounds.workshop import assouad, estimation_to_testing, fano, le_cam

__all__ = [
    "Bound",
    "CountedPacking",
    "Hypotheses",
    "Solution",
    "assouad",
    "assouad_risk",
    "binomial_proportion",
    "bounded_normal_mean",
    "constant_weight_code",
    "decision_game",
    "estimation_to_testing",
    "fano",
    "fano_error",
    "fano_textbook_error",
    "finite_game",
    "gaussian_error",
    "greedy_packing",
    "hypercube_code",
    "interval_game",
    "le_cam",
    "le_cam_error",
    "log_constant_weight_words",
    "log_hypercube_words",
    "maximise",
    "minimum_distance",
    "nearest",
    "tv_bretagnolle_huber",
    "tv_chi2",
    "tv_hellinger",
    "tv_pinsker",
    "van_trees",
    "van_trees_risk",
    "yang_barron_information",
]
