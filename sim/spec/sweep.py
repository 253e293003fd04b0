"""From a spec's `sweep` to the points of its grid."""

import graphlib
import itertools
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sim.formula import Formula
from sim.model import Parameter
from sim.spec import limits
from sim.spec.document import Document
from sim.spec.entries import Entries
from sim.spec.fields import Fault
from sim.spec.point import Context, Point
from sim.spec.values import checked

__all__ = ["Grid", "Point", "expand"]

Columns = dict[str, list[Any]]  # each entry's values and formulas


@dataclass(frozen=True)
class Grid:
    points: list[Point]
    names: list[str]
    axes: list[str]  # the entries that are not in `formulas`
    formulas: dict[str, Formula]  # the entries that one formula gives at every point


def expand(document: Document, parameters: Mapping[str, Parameter], names: Collection[str]) -> Grid:
    """The sweep's points, each once, with the last entry varying fastest.

    `names` are those that plug-in functions read. Where only some of several joined grids set a parameter,
    the others get its default.
    """
    parts = [Entries(document, index, parameters, names) for index in range(len(document.spec.sweep))]
    order = list(dict.fromkeys(name for part in parts for name in part.items))
    _check_size(document, parts, len(order))
    searched = {name for part in parts for name in part.searched}
    defaults = {
        name: parameter.default
        for name, parameter in parameters.items()
        if parameter.default is not None and name not in searched
    }
    filled = {name: checked(name, defaults.pop(name), parameters[name]) for name in order if name in defaults}
    context = Context(parameters, defaults)
    tables = [
        {
            name: part.values(name) if name in part.items else [filled[name]]
            for name in order
            if name in part.items or name in filled
        }
        for part in parts
    ]
    points = [
        point for part, table in zip(parts, tables, strict=True) for point in _points(part, table, context)
    ]
    options = {name: [item for table in tables for item in table.get(name, [None])] for name in order}
    with_formulas = {name: set(items) for name, items in options.items() if _has_formula(items)}
    formulas = {name: options[name][0] for name, items in with_formulas.items() if len(items) == 1}
    if len(parts) > 1 or len(formulas) < len(with_formulas):
        points = _distinct(points, searched)
    return Grid(points, order, [name for name in order if name not in formulas], formulas)


def _check_size(document: Document, parts: list[Entries], entries: int) -> None:
    if entries > limits.ENTRIES:
        raise document.error(("sweep",), f"a sweep may have at most {limits.ENTRIES} entries")
    most = min(limits.GRID_POINTS, limits.GRID_VALUES // entries)
    total = sum(part.points() for part in parts)
    if total > most:
        part = max(parts, key=Entries.points)
        count = f"{total:,}" if total < 10**15 else f"{Decimal(total):.1e}"
        message = f"the grid has {count} points, and the limit is {most:,}"
        raise document.error(part.where(max(part.items, key=part.size)), message)


def _has_formula(items: list[Any]) -> bool:
    return any(isinstance(item, Formula) for item in items)


def _points(part: Entries, table: Columns, context: Context) -> Iterator[Point]:
    computed = [name for name, items in table.items() if _has_formula(items)]
    shared: dict[tuple[Any, ...], dict[str, Formula]] = {}
    try:
        for row in itertools.product(*table.values()):
            values = dict(zip(table, row, strict=True))
            chosen = tuple((name, values[name]) for name in computed if isinstance(values[name], Formula))
            if chosen not in shared:
                shared[chosen] = _in_order(dict(chosen))
            point = Point(values, shared[chosen], context)
            if chosen:
                point.compute(point.formulas)
            yield point
    except Fault as fault:
        raise part.document.error(part.where(str(fault.where[0])), str(fault)) from None


def _in_order(formulas: dict[str, Formula]) -> dict[str, Formula]:
    reads = {name: sorted(formula.names & formulas.keys()) for name, formula in formulas.items()}
    try:
        return {name: formulas[name] for name in graphlib.TopologicalSorter(reads).static_order()}
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        raise Fault(f"formulas in a cycle: {' needs '.join(cycle)}", cycle[0]) from None


def _distinct(points: list[Point], searched: Collection[str]) -> list[Point]:
    """Equal values make one point, unless a search would move them apart."""
    first: dict[Any, Point] = {}
    for point in points:
        moving = frozenset((name, point.formulas[name]) for name in point.dependents(searched))
        first.setdefault((tuple(point.values.items()), moving), point)
    return list(first.values())
