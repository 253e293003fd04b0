"""The codes, each with its encoder, the channel and its decoder.

The short codes work on one bit of every block at once, so their arrays are stored bit by bit (transposed).
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sim import kernels
from sim.model import Draw, Estimator, Sampler
from sim.problems.channel_coding import ldpc


class Encoder(NamedTuple):
    length: int
    message_bits: int
    encode: Callable[[np.ndarray], np.ndarray]


def copies(repeats: int | None = None, rate: float | None = None) -> int:
    return repeats or (round(1 / rate) if rate else 3)


def encoder(
    code: str,
    length: int | None = None,
    repeats: int | None = None,
    rate: float | None = None,
    graph: int = 0,
) -> Encoder:
    if code == "ldpc":
        built = ldpc.code(length or ldpc.USUAL, graph)
        return Encoder(built.length, built.free.size, built.encode)
    if code == "hamming":
        blocks = (length or 7) // 7
        return Encoder(7 * blocks, 4 * blocks, _encode_hamming)
    times = copies(repeats, rate)
    blocks = (length or times) // times
    return Encoder(times * blocks, blocks, functools.partial(_repeat, times))


def _repeat(times: int, messages: np.ndarray) -> np.ndarray:
    return messages.T[None].repeat(times, axis=0).reshape(-1, len(messages)).T


def _encode_hamming(messages: np.ndarray) -> np.ndarray:
    s1, s2, s3, s4 = messages.T.reshape(4, -1, len(messages))
    return np.concatenate([messages.T, s1 ^ s2 ^ s3, s2 ^ s3 ^ s4, s1 ^ s3 ^ s4]).T


def _send(rng: np.random.Generator, size: int, theta: np.ndarray, f: float, code: Encoder) -> Draw:
    if len(theta) == 1:
        messages = kernels.draws.coin_flips(rng, (code.message_bits, size), float(theta[0])).T
    else:
        messages = (kernels.draws.uniform(rng, (code.message_bits, size)) < theta).view(np.uint8).T
    return Draw(code.encode(messages) ^ kernels.draws.coin_flips(rng, (code.length, size), f).T, messages)


def send_repetition(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    f: float,
    length: int | None = None,
    repeats: int | None = None,
    rate: float | None = None,
) -> Draw:
    """The whole message, several times over, through the channel."""
    return _send(rng, size, theta, f, encoder("repetition", length, repeats, rate))


def send_hamming(
    rng: np.random.Generator, size: int, theta: np.ndarray, f: float, length: int | None = None
) -> Draw:
    """The message's quarters s1 to s4, then s1+s2+s3, s2+s3+s4 and s1+s3+s4, through the channel."""
    return _send(rng, size, theta, f, encoder("hamming", length))


def send_ldpc(
    rng: np.random.Generator, size: int, theta: np.ndarray, f: float, graph: int, length: int | None = None
) -> Draw:
    """The codeword that has the message at its free bits, through the channel."""
    return _send(rng, size, theta, f, encoder("ldpc", length, graph=graph))


def send_chosen(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    f: float,
    code: str,
    length: int | None = None,
    rate: float | None = None,
) -> Draw:
    """For your own decoder: the received word of the built-in code that `code` names."""
    received, messages, _ = _send(rng, size, theta, f, encoder(code, length, rate=rate))
    # Signed, so that a decoder's 1 - 2 * word does not wrap around.
    return Draw(received.view(np.int8), messages.view(np.int8))


def repetition(data: np.ndarray, repeats: int | None = None, rate: float | None = None) -> np.ndarray:
    """Send each bit an odd number of times, and take the majority: `repeats`, else 1/`rate`, else 3."""
    times = copies(repeats, rate)
    votes = data.T.reshape(times, -1, len(data)).sum(axis=0, dtype=np.min_scalar_type(times))
    return (votes > times // 2).view(np.uint8).T


def hamming(data: np.ndarray) -> np.ndarray:
    """The (7,4) Hamming code, decoded by flipping the one bit that the syndrome points to."""
    r1, r2, r3, r4, r5, r6, r7 = data.T.reshape(7, -1, len(data))
    z1, z2, z3 = r1 ^ r2 ^ r3 ^ r5, r2 ^ r3 ^ r4 ^ r6, r1 ^ r3 ^ r4 ^ r7
    flips = np.concatenate([z1 & ~z2 & z3, z1 & z2 & ~z3, z1 & z2 & z3, ~z1 & z2 & z3])
    return (data.T[: len(flips)] ^ flips).T


def belief_propagation(data: np.ndarray, f: float, graph: int, iterations: int) -> np.ndarray:
    """A regular (3,6) LDPC code, decoded by sum-product belief propagation. `length` is 1,000 by default.

    Every replicate uses one random graph, which has no cycle of length 4. The rate is 1 - rank(H)/N >= 1/2.
    """
    built = ldpc.code(data.shape[1], graph)
    return built.correct(data, f, iterations)[:, built.free]


def misfit(
    code: str, length: int | None = None, repeats: int | None = None, rate: float | None = None
) -> str | None:
    """Why a code does not exist at this length and rate."""
    times = copies(repeats, rate)
    carried, block = {"repetition": (1, times), "hamming": (4, 7), "ldpc": (1, 2)}[code]
    if code == "repetition" and (
        times % 2 == 0 or (rate and not math.isclose(rate * times, 1, rel_tol=1e-6))
    ):
        return "a repetition code has rate 1/repeats, with an odd number of repeats"
    if rate and not math.isclose(rate, carried / block, rel_tol=1e-6):
        return f"its rate is {carried}/{block}"
    if code == "ldpc" and length and (length % 2 or not ldpc.SHORTEST <= length <= ldpc.LONGEST):
        return f"its length must be even, and from {ldpc.SHORTEST} to {ldpc.LONGEST:,}"
    return "`length` is shorter than one block" if length and length < block else None


def _width(
    code: str, length: int | None = None, repeats: int | None = None, rate: float | None = None
) -> float:
    # A bit takes a byte, and a few copies of each are held.
    return (length or {"repetition": copies(repeats, rate), "hamming": 7, "ldpc": ldpc.USUAL}[code]) / 3


def _code(name: str, label: str, send: Callable[..., Draw], decode: Callable[..., np.ndarray]) -> Estimator:
    sampler = Sampler(send, functools.partial(_width, name), "raw", "raw")
    return Estimator(decode, label, "raw", (sampler,), functools.partial(misfit, name))


SAMPLERS = (Sampler(send_chosen, _width, "raw", "raw"),)
ESTIMATORS = {
    "repetition": _code("repetition", "Repetition", send_repetition, repetition),
    "hamming": _code("hamming", "Hamming (7,4)", send_hamming, hamming),
    "ldpc": _code("ldpc", "LDPC (3,6)", send_ldpc, belief_propagation),
}
