"""Lower bounds on the minimax risk, and the minimax risk itself. Nothing here knows a problem family."""

from sim.bounds.counting import log_constant_weight_words, log_hypercube_words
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
from sim.bounds.search import maximise

__all__ = [
    "assouad_risk",
    "fano_error",
    "fano_textbook_error",
    "gaussian_error",
    "le_cam_error",
    "log_constant_weight_words",
    "log_hypercube_words",
    "maximise",
    "tv_bretagnolle_huber",
    "tv_chi2",
    "tv_hellinger",
    "tv_pinsker",
    "van_trees_risk",
    "yang_barron_information",
]
