"""Send a message over a binary symmetric channel, which flips each bit with probability f.

Each estimator is a code: an encoder and a decoder. The data are the received bits, and the target is the
message; both are 0/1 vectors. A replicate sends one block, or as many whole blocks as fit in `length`.
Each code has a converse at its own rate. Where the sweep sets `rate`, the converse is for that rate, and only
the codes that have it are run. Your own decoder gets the received word of the code that `code` names.
"""

import numpy as np

from sim import losses
from sim.model import Defaults, Loss, Parameter, Problem, Truth, Use
from sim.problems.channel_coding import codes
from sim.problems.channel_coding.curves import CURVES

_BITS = "a decoder must return bits, 0 or 1, and not signs or soft values"


def random() -> float:
    """Uniformly random messages. The truth is the chance that a message bit is 1."""
    return 0.5


def zeros() -> float:
    """The message of all zeros. Beside `random`, it exposes a decoder that favours 0."""
    return 0.0


def block_error(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """1 if any bit of the replicate's message is wrong, else 0."""
    losses.require_labels(estimate, 2, _BITS)
    return losses.zero_one(estimate, target)


def bit_error(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The share of the message's bits that are wrong."""
    losses.require_labels(estimate, 2, _BITS)
    estimate, target = losses.matched(estimate, target)
    bits = target.shape[1]
    return (estimate != target).view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(bits)) / bits


def _defaults(swept: frozenset[str]) -> Defaults:
    return Defaults(
        (Use("random"),), tuple(map(Use, codes.ESTIMATORS)), ("block_error", "bit_error"), sampling="raw"
    )


def _no_such_code(
    graph: int,
    code: str | None = None,
    length: int | None = None,
    repeats: int | None = None,
    rate: float | None = None,
) -> str | None:
    if code and (repeats or graph):
        return "`code` uses graph 0, and takes its repeats from `rate`: leave out `graph` and `repeats`"
    reason = code and codes.misfit(code, length, None, rate)
    return f"the code {code} does not apply: {reason}" if reason else None


def _not_a_chance(theta: np.ndarray) -> str | None:
    return None if ((theta >= 0) & (theta <= 1)).all() else "must return a chance, from 0 to 1"


PROBLEM = Problem(
    summary="Send a message over a binary symmetric channel",
    parameters={
        "f": Parameter("the chance that the channel flips a bit", "f", at_least=0, at_most=0.5),
        "length": Parameter("the bits sent in a replicate; one block by default", "N", "whole", at_least=1),
        "rate": Parameter("message bits for each bit sent", "R", at_least=1e-6, at_most=1),
        "repeats": Parameter("how often repetition sends each bit", "r", "whole", at_least=1, at_most=1e6),
        "iterations": Parameter(
            "the most rounds of belief propagation", "T", "whole", default=100, at_least=0, at_most=1e6
        ),
        "graph": Parameter("the seed of the LDPC code's graph", "g", "whole", default=0, at_least=0),
        "code": Parameter(
            "the code that your own decoder receives",
            r"\mathrm{code}",
            "word",
            choices=tuple(codes.ESTIMATORS),
        ),
    },
    defaults=_defaults,
    losses={
        "block_error": Loss(block_error, "Block error probability", binary=True, maximum=1.0),
        "bit_error": Loss(bit_error, "Bit error probability", maximum=1.0),
    },
    truths={"random": Truth(random), "zeros": Truth(zeros)},
    samplers=codes.SAMPLERS,
    estimators=codes.ESTIMATORS,
    curves=CURVES,
    requires=_no_such_code,
    admits=_not_a_chance,
)
