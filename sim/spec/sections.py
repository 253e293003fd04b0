"""The parts of a spec that have keys of their own, with their short forms spelled out."""

import contextlib
import math
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from sim.errors import UsageError, unknown
from sim.model import Kind
from sim.plot_spec import Plot
from sim.spec import fields
from sim.spec.fields import (
    NUMERIC,
    OR_TEXT,
    PAIR,
    REAL,
    TEXT,
    AlsoWritten,
    Fault,
    FormulaText,
    JsonSchema,
    Name,
    Names,
    Pair,
    Quantity,
    Real,
    Reference,
    Section,
    as_list,
    one_of,
    with_known_keys,
)
from sim.spec.names import canonical
from sim.spec.ranges import Scale
from sim.spec.values import number, shown

Side = Literal["equal", "at_most", "at_least"]
Fraction = Annotated[float, Field(gt=0, lt=1), REAL, OR_TEXT]

RATE_TOLERANCE = 0.05
VALUE: JsonSchema = {"type": ["number", "string", "boolean", "array"]}
PLOT_LISTS = ("series", "panels", "truth", "estimators", "curves")


def _number_from_text(value: Any) -> Any:
    """A quoted number, or one such as `10^4`, as a number; anything else as it is."""
    if isinstance(value, list):
        return [_number_from_text(item) for item in value]
    if isinstance(value, str) and not value[:1].isalpha():
        with contextlib.suppress(UsageError):
            return number("", value)
    return value


def _option(name: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_option(name, item) for item in value)
    if isinstance(value, str):
        return _number_from_text(value)
    if not isinstance(value, int | float) or value != value:
        raise Fault(f"{name} must be a number, a word, a formula or a list, not {shown(value)}", name)
    return value


class Choice(Section):
    """An estimator, a truth or a loss, with its label and options."""

    use: Reference | None = None
    name: Name | None = None
    options: dict[str, Any] = Field({})

    @classmethod
    def spelled_out(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return {"use": fields.reference(value)}
        own = {key: item for key, item in value.items() if canonical(key, ("use", "name"))}
        options = {key: _option(key, item) for key, item in value.items() if key not in own}
        if not value:
            raise Fault("expected a name, not an empty mapping")
        return with_known_keys(own, ("use", "name")) | {"options": options}


def _with_use(choice: Choice) -> Choice:
    if choice.use is None:
        if any(name.endswith(".py") for name in choice.options):
            raise Fault("write file.py:function with no space after the colon")
        raise Fault("`use` is missing: write a name alone, or {use: NAME, OPTION: value}")
    return choice


def _choice_schema(*required: str) -> WithJsonSchema:
    properties = {
        "use": TEXT | {"description": "A built-in name, or file.py:function."},
        "name": NUMERIC | {"description": "The label in tables and figures."},
    }
    full = {"type": "object", "properties": properties, "additionalProperties": VALUE}
    return WithJsonSchema({"anyOf": [TEXT, full | {"required": list(required)}]})


NamedChoice = Annotated[Choice, AfterValidator(_with_use), _choice_schema("use")]
TruthChoice = Annotated[Choice, _choice_schema()]


class Quantile(Section):
    """A quantile of the loss, for a claim that holds with high probability."""

    quantile: Fraction = Field(description="The level, such as 0.99.")


def read_statistic(value: Any) -> Any:
    if isinstance(value, dict | Quantile):
        return Quantile.model_validate(value)
    word = canonical(str(value), ("mean", "rms"))
    if word is None:
        raise Fault(unknown("statistic", str(value), ("mean", "rms", "{quantile: 0.99}")))
    return word


class RateClaim(Section):
    """A claimed rate, as one of `equal`, `at_most` and `at_least`."""

    equal: FormulaText | None = Field(None, description="The risk is of this order.")
    at_most: FormulaText | None = Field(None, description="The risk is at most of this order.")
    at_least: FormulaText | None = Field(None, description="The risk is at least of this order.")
    limit: dict[str, Real] = Field({}, description="Where the claim holds, such as {n: inf, eps: 0}.")
    tolerance: Annotated[float, Field(gt=0, allow_inf_nan=False), REAL, OR_TEXT] = Field(
        RATE_TOLERANCE, description="How far a measured exponent may be from the claimed one."
    )
    loss: Name | None = Field(None, description="The loss that the claim is about.")
    estimators: Names | None = Field(None, description="The estimators that the claim is about.")

    @classmethod
    def spelled_out(cls, value: Any) -> Any:
        return (
            super().spelled_out(value) if isinstance(value, dict) else {"equal": fields.formula_text(value)}
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(getattr(self, side) is not None for side in get_args(Side)) != 1:
            raise Fault("a claim needs exactly one of `equal`, `at_most` and `at_least`")
        return self

    @property
    def side(self) -> Side:
        return next(side for side in get_args(Side) if getattr(self, side) is not None)

    @property
    def formula(self) -> str:
        return getattr(self, self.side)


class Solve(Section):
    """At each grid point, find where the risk crosses a target."""

    parameter: Name = Field(alias="for", description="The parameter to solve for.")
    risk: Quantity = Field(description="The target: a number or a formula.")
    between: Pair | None = Field(None, description="Where to look, as [low, high].")
    within: Fraction = Field(0.01, description="The relative half-width of the 95% interval to reach.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if isinstance(self.risk, float) and not math.isfinite(self.risk):
            raise Fault("the target must be finite", "risk")
        return self


class Search(Section):
    """Search for the largest or the smallest risk."""

    over: Names = Field(description="The parameter or parameters to vary.")
    between: Annotated[list[Pair], AlsoWritten(lambda _: [PAIR])] = Field(
        description="[low, high], or one such pair for each parameter."
    )
    scale: Scale | None = Field(None, description="The scale to search on.")

    @classmethod
    def spelled_out(cls, value: Any) -> Any:
        value = super().spelled_out(value)
        if "between" in value and not any(isinstance(end, list | tuple) for end in as_list(value["between"])):
            value["between"] = [value["between"]] * len(as_list(value.get("over")))
        return value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.over or len(set(self.over)) < len(self.over):
            raise Fault("name one or more parameters, each once", "over")
        if len(self.between) != len(self.over):
            raise Fault(f"give one [low, high] for each of {', '.join(self.over)}", "between")
        if self.scale == "log" and any(isinstance(low, float) and low <= 0 for low, _ in self.between):
            raise Fault("a search on a log scale needs ends above 0", "between")
        return self


def _curve_value(value: Any) -> Any:
    is_function = callable(value) or (isinstance(value, str) and ".py:" in value)
    return value if is_function else fields.quantity(value)


class UserCurve(Section):
    """A curve of your own."""

    name: Name = Field(description="Its label in tables and figures.")
    kind: Annotated[Kind, one_of(*get_args(Kind))] = Field(description="What it claims.")
    value: Annotated[
        float | str | Callable[..., Any], PlainValidator(_curve_value), WithJsonSchema(NUMERIC)
    ] = Field(description="A number, a formula or file.py:function.")
    estimator: Name | None = Field(None, description="The estimator whose risk it describes.")
    truth: Name | None = Field(None, description="The truth at which it holds.")
    loss: Name | None = Field(None, description="The loss that it is about.")
    when: Annotated[FormulaText, AlsoWritten(lambda _: [{"type": "boolean"}])] | None = Field(
        None, description="Its condition, such as `d >= 3 and n > d`."
    )


def read_curve(value: Any, _: Any) -> Any:
    return UserCurve.model_validate(value) if isinstance(value, dict | UserCurve) else fields.name(value)


def read_plot(value: Any) -> Any:
    if isinstance(value, Plot):
        return value
    plot = with_known_keys(value, Plot.model_fields)
    for key, item in plot.items():
        if key in PLOT_LISTS:
            plot[key] = [fields.name(name) for name in as_list(item)]
        elif key in ("xscale", "yscale", "kind", "table"):
            plot[key] = str(item).lower()
        elif key == "where" and isinstance(item, dict):
            plot[key] = {entry: _number_from_text(kept) for entry, kept in item.items()}
        elif Plot.model_fields[key].annotation == str | None:
            plot[key] = fields.label(item)
    return plot
