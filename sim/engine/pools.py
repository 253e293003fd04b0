"""Where tasks run on this machine: threads for compiled built-ins, processes for users' code."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from sim.engine.identity import product_digest
from sim.engine.tasks import Done, Piece, run_pickled_task, run_task
from sim.version import __version__

_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
    ),
    "1",
)


class Pool(Protocol):
    def workers(self) -> int:
        """How many tasks can run at once, just now."""

    def submit(self, pieces: Sequence[Piece]) -> "Future[list[Done]]": ...

    def is_death(self, error: BaseException) -> bool:
        """Whether a task's error means that a worker died."""

    def close(self) -> None:
        """Drop all unfinished tasks. The pool can still be used afterwards."""


def cores() -> int:
    """The cores that this process may use, within any container's quota."""
    import joblib

    return joblib.cpu_count()


def pickled_task(pieces: Sequence[Piece]) -> tuple[Any, ...]:
    import cloudpickle

    return run_pickled_task, __version__, product_digest(), cloudpickle.dumps(pieces)


class Threads:
    def __init__(self, count: int) -> None:
        self._count = count
        self._executor: ThreadPoolExecutor | None = None

    def workers(self) -> int:
        return self._count

    def submit(self, pieces: Sequence[Piece]) -> "Future[list[Done]]":
        if self._executor is None:
            self._limits = threadpool_limits(1)
            self._executor = ThreadPoolExecutor(self._count)
        return self._executor.submit(run_task, pieces)

    def is_death(self, error: BaseException) -> bool:
        return False

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
            self._limits.restore_original_limits()
            self._executor = None


class Processes:
    """joblib's worker processes. Even one is worth having: a crash in a plug-in then spares the run."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor: Any = None

    def workers(self) -> int:
        return self._count

    def submit(self, pieces: Sequence[Piece]) -> "Future[list[Done]]":
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        if self._executor is None:
            # One hash seed, so that a plug-in that loops over a set gives the same result in every worker.
            environment = _ONE_THREAD | {"PYTHONHASHSEED": "0"}
            self._executor = ProcessPoolExecutor(
                self._count, initializer=_follow_parent, initargs=(os.getpid(),), env=environment
            )
        try:
            with _interrupts_held():
                return self._executor.submit(*pickled_task(pieces))
        except BrokenProcessPool as error:
            broken: Future[list[Done]] = Future()
            broken.set_exception(error)
            return broken

    def is_death(self, error: BaseException) -> bool:
        from joblib.externals.loky import BrokenProcessPool

        return isinstance(error, BrokenProcessPool)

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit the mask, so that Ctrl-C does not reach them while they start."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and exit when the parent is gone, even by `kill -9`."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
