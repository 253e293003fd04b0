"""Work waiting for a worker, and how it is cut into tasks. Measured times steer this, and never a result."""

from collections import deque
from typing import Any, NamedTuple

from sim.engine.schedule import Schedule
from sim.engine.tasks import TASK_SECONDS, Piece

_SHORTEST_TASK = 0.01  # seconds
_CHUNK_OVERHEAD = 20_000  # seeding and tallying a chunk costs about as much as drawing this many numbers


class Item(NamedTuple):
    """A piece, the request that waits for it, and its measures' places in that request."""

    piece: Piece
    owner: Any
    places: tuple[int, ...]

    def between(self, start: int, stop: int) -> "Item":
        return self._replace(piece=self.piece._replace(start=start, stop=stop))


def _kind(piece: Piece) -> tuple[Any, ...]:
    return piece.cell.sampler.key.partition("(")[0], *{measure.name: None for measure in piece.measures}


def _size(piece: Piece) -> float:
    schedule = Schedule.of(piece.cell)
    chunks = schedule.chunk_of(piece.stop - 1) + 1 - schedule.chunk_of(piece.start)
    return (piece.stop - piece.start) * piece.cell.width + chunks * _CHUNK_OVERHEAD


class Backlog:
    def __init__(self) -> None:
        self._items: deque[tuple[Item, float]] = deque()
        self._size = 0.0
        self._pace: dict[tuple[Any, ...], float] = {}  # seconds for each unit of size, as last measured

    def __len__(self) -> int:
        return len(self._items)

    def add(self, item: Item, first: bool = False) -> None:
        size = _size(item.piece)
        self._size += size
        (self._items.appendleft if first else self._items.append)((item, size))

    def learn(self, piece: Piece, seconds: float) -> None:
        self._pace[_kind(piece)] = seconds / _size(piece)

    def take(self, workers: int) -> list[Item]:
        """The next task. Tasks shorten as the backlog empties, so that the workers finish together."""
        task: list[Item] = []
        seconds = None
        while self._items and (seconds is None or seconds > 0):
            item, size = self._items.popleft()
            piece = item.piece
            pace = self._pace.get(_kind(piece), TASK_SECONDS)  # untimed work goes one chunk at a time
            if seconds is None:
                seconds = min(0.6 * TASK_SECONDS, max(_SHORTEST_TASK, self._size * pace / (3 * workers)))
            self._size -= size
            if size * pace > seconds:
                affordable = int((piece.stop - piece.start) * seconds / (size * pace))
                stop = Schedule.of(piece.cell).rounded_up(piece.start + max(affordable, 1))
                if stop < piece.stop:
                    self.add(item.between(stop, piece.stop), first=True)
                    item = item.between(piece.start, stop)
            task.append(item)
            seconds -= size * pace
        return task
