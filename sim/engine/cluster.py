"""Running tasks on a Dask cluster."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from typing import Any

from sim.engine.identity import product_digest
from sim.engine.pools import pickled_task
from sim.engine.tasks import Done, Piece, require_same_product
from sim.errors import RunError, UsageError
from sim.version import __version__

_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_COUNTS = 1.0


@contextmanager
def connected(scheduler: Any) -> Iterator["Cluster"]:
    """A pool on a scheduler's address, or on the user's own `Client`, which is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError('a scheduler needs Dask: in the checkout, run pip install ".[cluster]"') from None
    try:
        session = (
            Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            if isinstance(scheduler, str)
            else nullcontext(scheduler)
        )
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with session as client:
        try:
            client.run(require_same_product, __version__, product_digest())
        except RunError as error:
            raise UsageError(str(error)) from None
        except ImportError as error:
            raise UsageError(
                f"a worker has no minimax-sim of this version ({error}). Install it there."
            ) from None
        yield Cluster(client)


class Cluster:
    def __init__(self, client: Any) -> None:
        import dask

        self._client = client
        self._patience = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._running: dict[Future[list[Done]], Any] = {}
        self._count = 0
        self._counted = -_SECONDS_BETWEEN_COUNTS
        self._last_seen = time.monotonic()

    def workers(self) -> int:
        now = time.monotonic()
        if now - self._counted >= _SECONDS_BETWEEN_COUNTS:
            if self._client.status != "running":
                raise RunError("the connection to the Dask scheduler was lost")
            try:
                self._count, self._counted = sum(self._client.nthreads().values()), now
            except OSError as error:
                raise RunError(f"the connection to the Dask scheduler was lost ({error})") from None
            if self._count:
                self._last_seen = now
            elif now - self._last_seen > self._patience:
                raise RunError(f"the cluster has had no workers for {self._patience:g} s")
        return max(self._count, 1)

    def submit(self, pieces: Sequence[Piece]) -> "Future[list[Done]]":
        future: Future[list[Done]] = Future()

        def deliver(remote: Any) -> None:
            try:
                future.set_result(remote.result())
            except BaseException as error:
                future.set_exception(error)
            self._running.pop(future, None)

        self._running[future] = remote = self._client.submit(*pickled_task(pieces), pure=False)
        remote.add_done_callback(deliver)
        return future

    def is_death(self, error: BaseException) -> bool:
        from distributed import KilledWorker

        return isinstance(error, KilledWorker)

    def close(self) -> None:
        if self._running and self._client.status == "running":
            self._client.cancel(list(self._running.copy().values()))
