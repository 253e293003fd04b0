"""The records that describe a problem: frozen collections of plain functions.

Every function is called by keyword with just the arguments that it names. A name is looked up in the
options of the truth or estimator in use, then the sweep, then `Parameter.default`, then the function's own
default. Replicates lie on axis 0; an array that is the same for all of them may have length 1 there.
No function writes to its arguments. A function's docstring is its entry in `describe` and the catalogue.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Kind = Literal["lower", "minimax", "upper", "exact", "asymptote"]
Sampling = Literal["summary", "raw", "importance"]
Form = Literal["summary", "raw"]

# Returns the reason that something does not hold or apply at a grid point, or None when all is well.
Objection = Callable[..., str | None]

ANY_POINT = ("*",)


@dataclass(frozen=True)
class Parameter:
    """A value that the sweep, or the options of a truth or an estimator, may set."""

    meaning: str
    symbol: str  # mathtext, without the dollar signs
    type: Literal["real", "whole", "word", "flag", "vector", "probabilities", "matrix"] = "real"
    default: Any = None
    at_least: float = -math.inf
    above: float = -math.inf
    at_most: float = math.inf
    below: float = math.inf
    infinite: bool = False  # whether inf is a valid value
    choices: tuple[str, ...] = ()
    hidden: bool = False  # it describes the truth, so users' estimators may not read it


@dataclass(frozen=True)
class Use:
    """A named truth or estimator with options (values or formulas), as `{use: ..., name: ...}` in a spec."""

    use: str
    options: Mapping[str, Any] = field(default_factory=dict)
    name: str | None = None


@dataclass(frozen=True)
class Truth:
    """Where risk is measured.

    A prior is `draw(rng, size, ...) -> (size, ...)`. A point names neither `rng` nor `size`, and returns
    the one value, with no replicate axis. Where `requires` objects, the truth is left out at that grid point.
    """

    draw: Callable[..., Any]
    requires: Objection | None = None


class Draw(NamedTuple):
    """One batch of replicates: what estimators see, what losses compare with, and importance weights."""

    data: Any  # an array, or a tuple of arrays
    target: Any
    log_weight: Any = None


@dataclass(frozen=True)
class Sampler:
    """`draw(rng, size, theta, ...) -> Draw`, where `theta` has length `size`, or 1 for a point.

    `width(...)` is about how many numbers one replicate holds; it sets the batch size and the memory limit.
    `sampling` is the spec's mode that this sampler serves, and `form` is what it hands to estimators.
    A raw sampler with `summarise(data, ...)` also serves the estimators that read the summary.
    `doubt_for_plugins` is a reason not to trust the interval of a user's estimator or loss.
    """

    draw: Callable[..., Draw]
    width: Callable[..., float]
    sampling: Sampling = "summary"
    form: Form = "summary"
    summarise: Callable[..., Any] | None = None
    doubt_for_plugins: str = ""


@dataclass(frozen=True)
class Estimator:
    """`estimate(data, ...)` on a batch; it may name `rng`.

    An estimator that includes its own channel or encoder brings its own `samplers`, which can read its
    options. Where `requires` objects, the estimator is left out at that grid point. Where `caveat` objects
    (it may also name `loss`, `truth` and the truth's options), the standard error is not to be trusted.
    """

    estimate: Callable[..., Any]
    label: str = ""  # for legends
    reads: Form = "summary"
    samplers: tuple[Sampler, ...] = ()
    requires: Objection | None = None
    caveat: Objection | None = None
    oracle: bool = False  # it is told something about the truth, so lower bounds do not bind it


@dataclass(frozen=True)
class Loss:
    """`loss(estimate, target, ...) -> (size,)`. With no function, it names a quantity that curves compute."""

    loss: Callable[..., Any] | None
    label: str  # the axis label of its mean; mathtext between dollar signs
    binary: bool = False
    maximum: float | Callable[..., float] = math.inf  # gives an upper limit when every loss seen is zero
    jagged: bool = False  # its risk has steps or teeth, so a threshold needs a closer look
    ranks: bool = True  # less is better; if not, tables and figures pick no winner and no worst truth


@dataclass(frozen=True)
class Value:
    """A curve's value at one point, with its working.

    A lower bound names the `prior` that it was proved on, so that it can be tested there: one truth, or
    several whose risks add under `combine: sum`. Priors that differ need different `Use.name`s.
    """

    value: float
    working: Mapping[str, Any] = field(default_factory=dict)
    prior: tuple[Use, ...] = ()

    def __float__(self) -> float:
        return float(self.value)


@dataclass(frozen=True)
class Absent:
    """Why a curve has no value at a point."""

    reason: str


@dataclass(frozen=True)
class Curve:
    """`evaluate(...) -> float | Value | Absent`, which may also name `loss`.

    With `estimators`, it is evaluated for each use of those, and can read their options and `estimator`.
    With `truths`, it is evaluated for each use of those (`ANY_POINT`: every truth that is a point), and can
    read their options, `truth`, and for a point `theta`. With no truths it speaks of the whole class: `upper`
    bounds the worst case, and `exact` is the risk at every truth (under `combine: sum`, both are of the sum).
    The docstring of `evaluate` gives the statement, its conditions and its source.
    """

    name: str
    kind: Kind
    evaluate: Callable[..., float | Value | Absent]
    losses: tuple[str, ...]
    label: str = ""  # for legends
    estimators: tuple[str, ...] = ()
    truths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rate:
    """The order of the minimax risk, or of the value of `solved` that a given risk needs, as a formula.

    It is judged on the hard cases, for the estimators that attain it, at points where `requires` is silent.
    """

    formula: str
    loss: str
    estimators: tuple[str, ...]
    solved: str | None = None
    requires: Objection | None = None
    limit: Mapping[str, float] = field(default_factory=dict)  # such as {"eps": 0}


@dataclass(frozen=True)
class Defaults:
    """What a study uses where its spec is silent."""

    truths: tuple[Use, ...] = ()  # the hard cases
    estimators: tuple[Use, ...] = ()
    losses: tuple[str, ...] = ()
    priors: bool = True  # whether the lower bounds' priors are measured too
    combine: Literal["max", "sum"] = "max"
    sampling: Sampling = "summary"
    replicates: int = 10_000


@dataclass(frozen=True)
class Problem:
    """A family of statistical problems.

    `parameters` lists every name that its functions read, options included. `defaults` is given the set of
    names that the spec sweeps or searches over. `requires` rejects a grid point, with each truth's options
    in scope, as a spec error. `admits(theta, ...)` objects to a batch of a user's own truths that are not
    in the class.
    """

    summary: str
    parameters: Mapping[str, Parameter]
    defaults: Callable[[frozenset[str]], Defaults]
    losses: Mapping[str, Loss]
    truths: Mapping[str, Truth] = field(default_factory=dict)
    samplers: tuple[Sampler, ...] = ()
    estimators: Mapping[str, Estimator] = field(default_factory=dict)
    curves: tuple[Curve, ...] = ()
    rates: tuple[Rate, ...] = ()
    requires: Objection | None = None
    admits: Objection | None = None
    continuous: bool = False  # its data have no atoms, so its estimators' risks have no steps or teeth
