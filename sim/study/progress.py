"""Telling the user how a run is going: a bar on a terminal, and plain lines elsewhere."""

import sys
import time
from collections import deque
from typing import Any

_SECONDS_BEFORE_BAR = 0.3
_SECONDS_BETWEEN_LINES = 2.0  # at first; later lines come a tenth of the elapsed time apart


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Progress:
    def __init__(self, name: str, quiet: bool) -> None:
        self._name = name
        self._quiet = quiet
        self._bar: Any = None
        self._start()

    def _start(self) -> None:
        self._began = self._printed = time.monotonic()
        self._history: deque[tuple[float, float]] = deque()

    def update(self, done: float, total: float) -> None:
        now = time.monotonic()
        if self._quiet or total <= 0:
            return
        # The pace is taken over the later half of the run so far, which leaves start-up out.
        history = self._history
        if done and (not history or now - history[-1][0] > (now - self._began) / 50):
            history.append((now, done))
        while len(history) > 1 and history[1][0] < (self._began + now) / 2:
            history.popleft()
        share = min(done / total, 0.99)  # only the end of the run shows that nothing more is needed
        left = "estimating the time left"
        if history and now - history[0][0] > 0.5 and done > history[0][1]:
            left = f"about {duration((now - history[0][0]) * (total - done) / (done - history[0][1]))} left"
        if sys.stderr.isatty():
            if now - self._began > _SECONDS_BEFORE_BAR:
                self._draw(share, left)
        elif now - self._printed > max(_SECONDS_BETWEEN_LINES, (now - self._began) / 10):
            self._printed = now
            self.say(f"{self._name}: {share:.0%} after {duration(now - self._began)}, {left}")

    def _draw(self, share: float, left: str) -> None:
        if self._bar is None:
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TextColumn("{task.fields[left]}"),
                console=Console(stderr=True),
                transient=True,
                refresh_per_second=4,
            )
            self._task = self._bar.add_task(self._name, total=1, left=left)
            self._bar.start()
        self._bar.update(self._task, completed=share, left=left)

    def say(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def finish(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
        self._start()
