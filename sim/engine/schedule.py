"""How a cell's replicates fall into chunks, and how the chunks' tallies merge.

Both depend on the cell alone, so results do not depend on how the work was shared out or interrupted.
"""

from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import NamedTuple, Self

from sim.tally import Tally
from sim.work import Cell

BATCH_NUMBERS = 2**17  # a megabyte: it stays in the cache, and Python's share of a batch is small
CHUNKS_PER_DOUBLING = 4


def _power_of_two(value: float, most: int) -> int:
    return 1 << (int(min(max(value, 1), most)).bit_length() - 1)


class Schedule(NamedTuple):
    """Chunks double from `first` to `cap`: small runs still spread over cores, and large ones seed rarely."""

    first: int
    cap: int
    batch: int

    @classmethod
    def of(cls, cell: Cell) -> Self:
        first, cap = (4, 256) if cell.fine else (256, 2**17)
        return cls(
            first=_power_of_two(BATCH_NUMBERS / cell.width, first),
            cap=_power_of_two(2**21 / cell.width, cap),
            batch=max(1, int(BATCH_NUMBERS / cell.width)),
        )

    @property
    def _doublings(self) -> int:
        return (self.cap // self.first).bit_length() - 1

    def _locate(self, doublings: int) -> tuple[int, int, int]:
        """The first chunk, the first replicate and the chunk size, after so many doublings."""
        size = self.first << doublings
        return CHUNKS_PER_DOUBLING * doublings, CHUNKS_PER_DOUBLING * (size - self.first), size

    def start(self, chunk: int) -> int:
        """The number of a chunk's first replicate."""
        index, replicate, size = self._locate(min(chunk // CHUNKS_PER_DOUBLING, self._doublings))
        return replicate + (chunk - index) * size

    def chunk_of(self, replicate: int) -> int:
        """The chunk that holds a replicate, which is also the number of whole chunks before it."""
        doublings = (replicate // (CHUNKS_PER_DOUBLING * self.first) + 1).bit_length() - 1
        index, start, size = self._locate(min(doublings, self._doublings))
        return index + (replicate - start) // size

    def rounded_up(self, replicates: int) -> int:
        """The least count of at least `replicates` that ends on a whole chunk."""
        return self.start(self.chunk_of(replicates - 1) + 1)


class Block(NamedTuple):
    """The tally of the replicates from `start` up to `stop`."""

    start: int
    stop: int
    tally: Tally


def push(blocks: list[Block], block: Block, schedule: Schedule) -> None:
    """Append a block, and merge it with the last one while the two are halves of one node of a binary tree.

    Floating-point sums depend on their order. With one fixed tree over the chunks, any subtree can be merged
    by a worker and stored as one row, and the total is the same to the bit.
    """
    while blocks and blocks[-1].stop == block.start:
        earlier = blocks[-1]
        low, middle, high = map(schedule.chunk_of, (earlier.start, block.start, block.stop))
        if middle - low != high - middle or low % (high - low):
            break
        block = Block(earlier.start, block.stop, blocks.pop().tally + block.tally)
    blocks.append(block)


def merged(blocks: Iterable[Block], schedule: Schedule) -> Tally | None:
    roots: list[Block] = []
    for block in blocks:
        push(roots, block, schedule)
    return reduce(add, (root.tally for root in roots)) if roots else None


def cover(
    stored: Iterable[tuple[int, int]], replicates: int, schedule: Schedule
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Split the first `replicates` into stored ranges, as large as possible, and the gaps between them.

    A chunk cut short has draws of its own, so it serves only a request that ends at the same replicate.
    """
    used, gaps, reached = [], [], 0
    for start, stop in sorted(stored, key=lambda span: (span[0], -span[1])):
        if start >= reached and (stop == replicates or schedule.rounded_up(stop) == stop < replicates):
            if start > reached:
                gaps.append((reached, start))
            used.append((start, stop))
            reached = stop
    if reached < replicates:
        gaps.append((reached, replicates))
    return used, gaps
