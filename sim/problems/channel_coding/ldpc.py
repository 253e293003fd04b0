"""A regular (3,6) low-density parity-check code: its graph, its encoder and its decoder."""

import functools
from dataclasses import dataclass

import numpy as np

SHORTEST, USUAL, LONGEST = 100, 1000, 50_000


@dataclass(frozen=True, eq=False)
class Ldpc:
    bits_of: np.ndarray  # (6, N/2): the bits in each check
    edges_of: np.ndarray  # (3, N): where each bit stands in `bits_of`, flattened
    echelon: np.ndarray  # the rank(H) rows of H's echelon form, packed
    pivots: np.ndarray  # the parity bits
    free: np.ndarray  # the N - rank(H) bits that carry the message

    @property
    def length(self) -> int:
        return self.edges_of.shape[1]

    def encode(self, messages: np.ndarray) -> np.ndarray:
        from sim.problems.channel_coding import loops

        spread = np.zeros((len(messages), 64 * self.echelon.shape[1]), np.uint8)
        spread[:, self.free] = messages
        packed = np.packbits(spread, axis=1, bitorder="little")
        loops.fill_parities(packed.view("<u8"), self.echelon, self.pivots)
        return np.unpackbits(packed, axis=1, count=self.length, bitorder="little")

    def correct(self, received: np.ndarray, f: float, iterations: int) -> np.ndarray:
        """The most likely value of each bit, by belief propagation. It stops early at a codeword."""
        from sim.problems.channel_coding import loops

        words = np.array(received, np.uint8, order="C")
        if words.shape[1:] != (self.length,):
            raise ValueError(f"expected words of {self.length} bits, not shape {words.shape}")
        loops.propagate(words, self.bits_of.ravel(), self.edges_of, float(f), iterations)
        return words


@functools.lru_cache(maxsize=16)
def code(length: int, graph: int) -> Ldpc:
    """The code of this even length whose graph is drawn with the seed `graph`."""
    checks_of = _graph(length, np.random.Generator(np.random.SFC64(graph)))
    return from_checks((np.argsort(checks_of.ravel(), kind="stable") // 3).reshape(-1, 6))


def from_checks(checks: np.ndarray) -> Ldpc:
    """The code whose checks are these rows of six bits. Each bit must be in three."""
    from sim.problems.channel_coding import loops

    length = 2 * len(checks)
    rows = np.zeros((len(checks), -(-length // 64)), np.uint64)
    for bits in checks.T:
        rows[np.arange(len(checks)), bits // 64] ^= np.uint64(1) << (bits % 64).astype(np.uint64)
    pivots = np.empty(len(checks), np.int64)
    rank = loops.eliminate(rows, pivots)
    bits_of = np.ascontiguousarray(checks.T, np.uint32)
    edges_of = np.ascontiguousarray(np.argsort(bits_of.ravel(), kind="stable").reshape(-1, 3).T, np.uint32)
    return Ldpc(bits_of, edges_of, rows[:rank], pivots[:rank], np.delete(np.arange(length), pivots[:rank]))


def _graph(length: int, rng: np.random.Generator) -> np.ndarray:
    """Each bit's three checks: a random matching, rewired until it has no cycle of length 2 or 4."""
    sockets = rng.permutation(3 * length) // 6
    checks_of = sockets.reshape(length, 3)
    while True:
        following = np.roll(checks_of, 1, axis=1)
        pairs = np.minimum(checks_of, following) * length + np.maximum(checks_of, following)
        faulty = np.ones(sockets.size, bool)
        faulty[np.unique(pairs, return_index=True)[1]] = False
        faulty |= (checks_of == following).ravel()
        if not faulty.any():
            return checks_of
        for socket in np.flatnonzero(faulty):
            other = rng.integers(sockets.size)
            sockets[[socket, other]] = sockets[[other, socket]]
