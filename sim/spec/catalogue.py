"""Turning a spec's names into functions: a built-in problem's own, or the user's plug-ins."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from sim import losses, problems
from sim.errors import SpecError, UsageError, unknown
from sim.model import Defaults, Estimator, Loss, Parameter, Problem, Sampler, Truth, Use
from sim.plugins import calling
from sim.plugins.code import Programs, load
from sim.plugins.marks import Marks, marks_of
from sim.spec.document import Document
from sim.spec.fields import Where
from sim.spec.names import canonical
from sim.spec.parts import Part

SIZES = ("n", "d", "K")
DEFAULT_TRUTH = "default"


@contextmanager
def blamed(document: Document, where: Where, context: str = "") -> Iterator[None]:
    """Give a usage error its place in the spec."""
    try:
        yield
    except SpecError:
        raise
    except UsageError as error:
        raise document.error(where, context + str(error)) from None


def named(what: str, name: str, valid: Any) -> str:
    found = canonical(name, valid)
    if found is None:
        raise UsageError(unknown(what, name, valid))
    return found


def is_plugin(use: Any) -> bool:
    return callable(use) or (isinstance(use, str) and (":" in use or use.endswith(".py")))


@lru_cache(maxsize=1024)
def part_of(name: str, function: Callable[..., Any] | None, leading: int = 0) -> Part | None:
    return function and Part.of(name, function, leading)


class Source(NamedTuple):
    """A sampler, ready to bind."""

    record: Sampler
    draw: Part
    width: Part
    view: Part | None


@dataclass(frozen=True, eq=False)
class Chosen:
    """A truth, an estimator or a loss of the study. `use` is its built-in name, or "" for the user's own."""

    label: str
    use: str
    record: Any
    part: Part | None
    options: Mapping[str, Any] = field(default_factory=dict)  # values and formulas
    where: Where = ()  # empty unless the spec names it


class Catalogue:
    """The study's problem, and whatever the spec can name in it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.plugin: Part | None = None
        self.plugins: list[Part] = []
        self._programs: Programs = {}
        reference = document.spec.problem
        with blamed(document, ("problem",)):
            if is_plugin(reference):
                self.plugin = self.plugin_part(reference, calling.UsersProblem)
                self.name, self.problem = self.plugin.name, _users_problem(self.plugin)
            else:
                self.name = named("problem", str(reference), problems.CATALOGUE)
                self.problem = problems.load(self.name)

    def plugin_part(self, reference: Any, wrapper: Any, leading: int = 0, name: str | None = None) -> Part:
        """The wrapper is always handed an `rng`, since it seeds the global random state from it."""
        code = load(reference, self.document.folder, self._programs)
        part = Part.of((name or "lambda") if code.name == "<lambda>" else code.name, code.function, leading)
        _require_leading(part, leading)
        batched = marks_of(code.function).batched
        function = wrapper(code, part.random, batched)
        self.plugins.append(
            replace(part, function=function, random=True, digest=f"{code.digest} {batched}", code=code)
        )
        return self.plugins[-1]

    def truth(self, use: Any, name: str | None) -> Chosen:
        if is_plugin(use):
            part = self.plugin_part(use, calling.UsersTruth, name=name)
            if self.plugin and "theta" not in self.plugin.reads:
                raise UsageError(
                    f"a truth that is a function is passed as `theta`, which {self.name} does not name"
                )
            part = replace(part, random=part.function.takes_rng)  # type: ignore[attr-defined]
            return Chosen(name or part.name, "", Truth(part.function), part)
        if self.plugin:
            if use not in (None, DEFAULT_TRUTH):
                raise UsageError(f"{self.name} has no named truths. Write {{name: {use}, ARGUMENT: VALUE}}.")
            return Chosen(name or DEFAULT_TRUTH, "", Truth(_nothing), None)
        use, record = self._builtin("truth", use, self.problem.truths)
        return Chosen(name or use, use, record, part_of(use, record.draw))

    def estimator(self, use: Any, name: str | None) -> Chosen:
        if is_plugin(use):
            part = self.plugin_part(use, calling.UsersEstimator, 1, name)
            reads = _marks(part).data
            return Chosen(name or part.name, "", Estimator(part.function, reads=reads), part)
        use, record = self._builtin("estimator", use, self.problem.estimators)
        return Chosen(name or use, use, record, part_of(use, record.estimate, 1))

    def loss(self, use: Any, name: str | None) -> Chosen:
        if is_plugin(use):
            part = self.plugin_part(use, calling.Plugin, 2, name)
            return Chosen(name or part.name, "", Loss(part.function, ""), part)
        use, record = self._builtin("loss", use, self.problem.losses)
        return Chosen(name or use, use, record, part_of(use, record.loss, 2))

    def _builtin(self, what: str, use: str | None, records: Mapping[str, Any]) -> tuple[str, Any]:
        if use is None:
            raise UsageError(f"say which {what} with `use`. Valid names: {', '.join(records)}.")
        if not records:
            raise UsageError(
                f"{self.name} has no built-in {what} '{use}'. Name your own as file.py:function."
            )
        use = named(what, use, records)
        return use, records[use]

    def source(self, estimator: Chosen, sampling: str) -> Source:
        """The sampler that an estimator reads in this mode. Where no summary will do, raw data are drawn."""
        record: Estimator = estimator.record
        samplers = record.samplers or self.problem.samplers
        modes = (sampling, "raw") if sampling == "summary" else (sampling,)
        for sampler in sorted(
            (sampler for sampler in samplers if sampler.sampling in modes),
            key=lambda sampler: (modes.index(sampler.sampling), sampler.form != record.reads),
        ):
            if sampler.form == record.reads or (sampler.summarise and record.reads == "summary"):
                owners = (use for use, other in self.problem.estimators.items() if sampler in other.samplers)
                name = f"{self.name} {next(owners, 'data')} {sampler.sampling} {sampler.form}"
                view = part_of("summary", None if sampler.form == record.reads else sampler.summarise, 1)
                draw = self.plugin or Part.of(name, sampler.draw, 3)
                return Source(sampler, draw, Part.of(self.name, sampler.width), view)
        raise UsageError(
            f"{self.name} cannot give {estimator.label} {record.reads} data with `sampling: {sampling}`. "
            "It offers: "
            + (", ".join(f"{s.form} data with `sampling: {s.sampling}`" for s in samplers) or "no data")
        )


def _marks(part: Part) -> Marks:
    assert part.code
    return marks_of(part.code.function)


def _require_leading(part: Part, leading: int) -> None:
    try:
        first = inspect.signature(part.function).bind_partial(*range(leading)).arguments
    except TypeError:
        first = None
    except ValueError:  # some compiled functions have no signature
        return
    if first is None or "rng" in first:
        wanted = "the observations" if leading == 1 else "the estimate and the target"
        raise UsageError(f"{part.name} must take {wanted} first")


def _nothing() -> None:
    """A plug-in problem's truth lies in its arguments."""


def _users_problem(part: Part) -> Problem:
    assert part.code
    function, marks = part.code.function, _marks(part)
    if marks.batched and "size" not in inspect.signature(function).parameters:
        raise UsageError(f"{part.name} is batched, so it must name `size`, the number of replicates")
    if not marks.batched and "size" in inspect.signature(function).parameters:
        raise UsageError(
            f"{part.name} names `size`, which is kept for a batch's length. Call the sample size `n`."
        )
    sizes = [name for name in SIZES if name in part.reads]
    width = marks.width
    if not callable(width):
        width = _product_of(sizes if marks.batched and width is None else [], width or 1)
    return Problem(
        summary=(function.__doc__ or "").strip().partition("\n")[0],
        parameters={name: Parameter(f"the size {name}", name, "whole", at_least=1) for name in sizes},
        defaults=lambda swept: Defaults(
            truths=(Use(DEFAULT_TRUTH),), losses=("squared_error",), priors=False
        ),
        losses=losses.USUAL,
        samplers=(Sampler(part.function, width, sampling="raw", form="raw"),),
    )


def _product_of(names: list[str], factor: float) -> Callable[..., float]:
    def width(n: int = 1, d: int = 1, K: int = 1) -> float:
        return factor * math.prod(size for name, size in zip(SIZES, (n, d, K), strict=True) if name in names)

    return width


def truth_check(shape: tuple[int, ...], admits: Callable[..., str | None] | None, arguments: Mapping) -> Any:
    """What a user's truth must satisfy in a built-in problem, whose compiled loops would not notice."""
    return partial(_objection_to_truths, shape, admits and partial(admits, **arguments))


def _objection_to_truths(shape: tuple[int, ...], admits: Any, thetas: np.ndarray) -> str | None:
    if thetas.shape[1:] != shape or thetas.dtype.kind not in "iuf":
        return f"must return numbers of shape {shape}, not {thetas.dtype} of shape {thetas.shape[1:]}"
    return admits and admits(thetas)
