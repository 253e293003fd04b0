"""What `sim.run` returns."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(Results):
    """The tables as DataFrames (`risk`, `theory`, `checks`, ...), the `manifest`, and ways to show them."""

    files: Sequence[str] = ()  # what this run wrote to `folder`

    @property
    def status(self) -> int:
        """The command's exit status: 0, or 1 for an incomplete run or failures, or 3 for a refuted claim."""
        return self.manifest["status"]

    @property
    def summary(self) -> str:
        return self.manifest["findings"]

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        from sim.report import figures

        return figures.figures(self)

    def plot(self, ax: Any = None, **keys: Any) -> "Figure":
        """One figure, from a `preset` and the keys of a spec's `plots`; drawn on `ax` if it is given."""
        from sim.report import figures

        return figures.plot(self, ax, **keys)

    def table(self, **options: Any) -> str:
        """A LaTeX or Markdown table, with the options of the `table` command."""
        from sim.report import tables

        return tables.table(self, **options)

    def report(self) -> str:
        """A self-contained HTML page."""
        from sim.report import page

        return page.report(self)

    def _repr_html_(self) -> str:
        from sim.report import page

        return page.notebook_html(self)

    def __repr__(self) -> str:
        return self.summary


def load(folder: str | Path) -> Result:
    """Open the results that a run wrote to `folder`."""
    return Result.load(folder)
