"""Advancing many jobs together: a request is answered from the store, once its gaps are simulated."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field

from sim.engine.backlog import Backlog, Item
from sim.engine.pools import Pool
from sim.engine.schedule import Schedule, cover, merged
from sim.engine.store import Store, key_of
from sim.engine.tasks import Done, Piece
from sim.errors import RunError
from sim.tally import EMPTY, Failure, Tally
from sim.work import Job, Request, has_plugins

_COMMIT_SECONDS = 0.5
_OVERRUN = 1.5  # times the work requested so far
_MOST_QUEUED = 2000  # pieces; further jobs wait, so that memory does not grow with the grid


@dataclass(slots=True)
class _Active:
    job: Job
    requests: list[Request] = field(default_factory=list)
    keys: list[list[bytes]] = field(default_factory=list)
    missing: int = 0  # replicates, summed over its pieces
    # Work is counted in numbers drawn, since a search's probes differ in width.
    expected: float = 0.0
    requested: float = 0.0


class Runner:
    """`on_progress` gets the work done and expected; `on_failure` a measure's origin, request and failure."""

    def __init__(
        self,
        store: Store,
        pool: Pool,
        on_progress: Callable[[float, float], None],
        on_failure: Callable[[object, Request, Failure], None],
    ) -> None:
        self._store = store
        self._pool = pool
        self._on_progress = on_progress
        self._on_failure = on_failure
        self._backlog = Backlog()
        self._running: dict[Future[list[Done]], list[Item]] = {}
        self._suspects: deque[Item] = deque()  # running when a worker died; tried again one at a time
        self._alone = False
        self._done = self._total = 0.0
        self.simulated = 0  # replicates

    def run(self, jobs: Sequence[Job]) -> None:
        self._done, self._total = 0.0, sum(job.replicates * job.width for job in jobs)
        waiting = deque(jobs)
        committed = time.monotonic()
        try:
            while waiting or self._backlog or self._running or self._suspects:
                for _ in range(min(len(waiting), 200, _MOST_QUEUED - len(self._backlog))):
                    job = waiting.popleft()
                    self._advance(_Active(job, expected=job.replicates * job.width))
                self._dispatch()
                finished, _ = wait(self._running, _COMMIT_SECONDS / 2, FIRST_COMPLETED)
                for future in finished:
                    if future in self._running:
                        self._collect(future)
                if time.monotonic() - committed > _COMMIT_SECONDS:
                    self._store.commit()
                    committed = time.monotonic()
                self._on_progress(self._done, self._total)
        except BaseException:
            self._pool.close()
            raise
        finally:
            self._store.commit()

    def _advance(self, active: _Active) -> None:
        """Run a job on until it needs something that is not stored."""
        while not active.missing:
            answers = [_stored(self._store, *pair) for pair in zip(active.requests, active.keys, strict=True)]
            try:
                active.requests = (
                    active.job.steps.send(answers) if active.requests else next(active.job.steps)
                )
            except StopIteration:
                self._total -= active.expected - active.requested
                return
            active.keys = [_keys(request) for request in active.requests]
            for number, request in enumerate(active.requests):
                for (start, stop), places in self._gaps(request, active.keys[number]).items():
                    piece = Piece(
                        request.cell, tuple(request.measures[place] for place in places), start, stop
                    )
                    self._backlog.add(Item(piece, (active, number), tuple(places)))
                    active.missing += stop - start
                    active.requested += (stop - start) * request.cell.width
            self._expect(active)

    def _expect(self, active: _Active) -> None:
        """A job that has outgrown its guess is taken to have some way still to go."""
        if active.requested > active.job.replicates * active.job.width * (1 + 1e-9):
            self._total += _OVERRUN * active.requested - active.expected
            active.expected = _OVERRUN * active.requested

    def _gaps(self, request: Request, keys: list[bytes]) -> dict[tuple[int, int], list[int]]:
        schedule = Schedule.of(request.cell)
        gaps: dict[tuple[int, int], list[int]] = {}
        for place, key in enumerate(keys):
            for gap in cover(self._store.spans(key), request.replicates, schedule)[1]:
                gaps.setdefault(gap, []).append(place)
        return gaps

    def _dispatch(self) -> None:
        try:
            workers = self._pool.workers()
        except RunError as error:
            running = [item for task in self._running.values() for item in task]
            raise RunError(f"{error}, while running {_named(running)}" if running else str(error)) from None
        if self._suspects or (self._alone and self._running):
            if not self._running:
                self._submit([self._suspects.popleft()], alone=True)
            return
        while self._backlog and len(self._running) < 2 * workers:
            self._submit(self._backlog.take(workers), alone=False)

    def _submit(self, task: list[Item], alone: bool) -> None:
        self._alone = alone
        self._running[self._pool.submit([item.piece for item in task])] = task

    def _collect(self, future: "Future[list[Done]]") -> None:
        task = self._running.pop(future)
        if error := future.exception():
            self._recover(task, error)
            return
        done = future.result()
        rest = task[len(done) :]
        if done[-1].reached < (last := task[len(done) - 1]).piece.stop:
            rest.insert(0, last.between(done[-1].reached, last.piece.stop))
        for item in reversed(rest):
            if self._alone:
                self._suspects.appendleft(item)
            else:
                self._backlog.add(item, first=True)
        for item, result in zip(task, done, strict=False):
            self._record(item.between(item.piece.start, result.reached), result)

    def _recover(self, task: list[Item], error: BaseException) -> None:
        if isinstance(error, RunError):
            raise error
        if not (isinstance(error, MemoryError) or self._pool.is_death(error)):
            raise RunError(f"a worker could not run {_named(task)}: {error!r}") from error
        if self._alone:
            fate = (
                "ran out of memory" if isinstance(error, MemoryError) else "died (a crash, or no memory left)"
            )
            raise RunError(f"a worker {fate} while running {_named(task)}")
        self._pool.close()
        self._suspects.extend(item for lost in (task, *self._running.values()) for item in lost)
        self._running.clear()

    def _record(self, item: Item, done: Done) -> None:
        active, number = item.owner
        request = active.requests[number]
        for place, blocks in zip(item.places, done.blocks, strict=True):
            if has_plugins(request.cell, [request.measures[place]]):
                self._store.rests_on(active.keys[number][place], done.files)
            for block in blocks:
                self._store.put(active.keys[number][place], block)
                if block.tally.failure:
                    self._on_failure(request.origins[place], request, block.tally.failure)
        self._backlog.learn(item.piece, done.seconds)
        replicates = item.piece.stop - item.piece.start
        self.simulated += replicates
        self._done += replicates * request.cell.width
        active.missing -= replicates
        self._advance(active)


def answer_from_store(store: Store, jobs: Sequence[Job], seconds: float) -> None:
    """Advance jobs on whatever is stored, for at most so long. Tallies may be short of their requests."""
    deadline = time.monotonic() + seconds
    for job in jobs:
        try:
            requests = next(job.steps)
            while time.monotonic() < deadline:
                requests = job.steps.send([_stored(store, request, _keys(request)) for request in requests])
            return
        except StopIteration:
            pass


def _keys(request: Request) -> list[bytes]:
    return [key_of(request.cell, measure) for measure in request.measures]


def _stored(store: Store, request: Request, keys: list[bytes]) -> list[Tally]:
    schedule = Schedule.of(request.cell)

    def blocks(key: bytes) -> Iterator:
        return (store.get(key, *span) for span in cover(store.spans(key), request.replicates, schedule)[0])

    return [merged(blocks(key), schedule) or EMPTY for key in keys]


def _named(items: Sequence[Item], most: int = 4) -> str:
    names = list(
        dict.fromkeys(
            str(item.owner[0].requests[item.owner[1]].origins[place])
            for item in items
            for place in item.places
        )
    )
    return "; ".join(names[:most]) + (f"; and {len(names) - most} more" if len(names) > most else "")
