"""What a worker is handed, and what it hands back."""

import ctypes
import pickle
import platform
import threading
import time
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from sim.engine import reads
from sim.engine.chunks import Simulation
from sim.engine.identity import product_digest
from sim.engine.schedule import Block, push
from sim.errors import RunError
from sim.version import __version__
from sim.work import Cell, Measure, has_plugins

# A task hands back what it has after this long, so that little is lost in a crash and a stop is prompt.
TASK_SECONDS = 0.4

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h

# Plug-ins may use the global random state, which the threads of one Dask worker share.
_plugin_lock = threading.Lock()


class Piece(NamedTuple):
    """The replicates of a cell from `start`, where a chunk begins, up to `stop`."""

    cell: Cell
    measures: tuple[Measure, ...]
    start: int
    stop: int


class Done(NamedTuple):
    """A piece's blocks, for each measure, as far as replicate `reached`."""

    blocks: list[list[Block]]
    reached: int
    seconds: float
    files: tuple[tuple[str, str], ...] = ()  # that plug-ins read, with their stamps


def run_task(pieces: Sequence[Piece]) -> list[Done]:
    """Work through the pieces, in order, until they or the time run out."""
    _reuse_freed_memory()
    deadline = time.perf_counter() + TASK_SECONDS
    done = []
    for piece in pieces:
        done.append(_run_piece(piece, deadline))
        if time.perf_counter() > deadline:
            break
    return done


@cache
def _reuse_freed_memory() -> None:
    """Stop glibc from handing each batch's arrays back to the system, only to fault them in again.

    That triples the time of a built-in, and Dask starts its workers with settings that force it.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**24)
        mallopt(_M_TRIM_THRESHOLD, 2**25)


def _run_piece(piece: Piece, deadline: float) -> Done:
    began = time.perf_counter()
    simulation = Simulation(piece.cell, piece.measures)
    schedule = simulation.schedule
    blocks: list[list[Block]] = [[] for _ in piece.measures]
    start = piece.start
    while True:
        chunk = schedule.chunk_of(start)
        stop = min(schedule.start(chunk + 1), piece.stop)
        for own, tally in zip(blocks, simulation.tallies(chunk, stop - start), strict=True):
            push(own, Block(start, stop, tally), schedule)
        start, now = stop, time.perf_counter()
        if stop == piece.stop or now > deadline:
            return Done(blocks, stop, now - began)


def require_same_product(version: str, digest: str) -> None:
    if digest != product_digest():
        raise RunError(
            f"a worker runs another version of minimax-sim ({__version__}, build {product_digest()[:8]}) "
            f"than this machine ({version}, build {digest[:8]}), so its numbers could differ. "
            "Install the same minimax-sim, Python, NumPy, SciPy and Numba on every worker."
        )


def run_pickled_task(version: str, digest: str, pickled: bytes) -> list[Done]:
    """`run_task` in another process. The pieces are unpickled only once the code is known to be the same."""
    require_same_product(version, digest)
    pieces = pickle.loads(pickled)
    threadpool_limits(1)
    if not any(has_plugins(piece.cell, piece.measures) for piece in pieces):
        return run_task(pieces)
    with _plugin_lock, reads.watching() as stamps:
        done = run_task(pieces)
        files = tuple(stamps.items())
    return [each._replace(files=files) for each in done]
