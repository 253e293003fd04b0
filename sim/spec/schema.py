"""The keys of a spec. Names in it are checked later, against the problem."""

from typing import Annotated, Any, Literal, get_args

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    WithJsonSchema,
    WrapValidator,
)

from sim.model import Sampling
from sim.plot_spec import Plot
from sim.spec import limits
from sim.spec.fields import (
    NUMERIC,
    OR_TEXT,
    REAL,
    SINGLE,
    SINGLE_SCHEMA,
    WHOLE,
    AlsoWritten,
    Fault,
    JsonSchema,
    Label,
    Names,
    Reference,
    Section,
    one_of,
)
from sim.spec.ranges import Range
from sim.spec.sections import (
    PLOT_LISTS,
    VALUE,
    Fraction,
    NamedChoice,
    Quantile,
    RateClaim,
    Search,
    Solve,
    TruthChoice,
    UserCurve,
    read_curve,
    read_plot,
    read_statistic,
)
from sim.spec.values import shown


def _grid(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Fault(f"expected entries such as `n: [10, 100]`, not {shown(value)}")
    if len(value) > limits.ENTRIES:
        raise Fault(f"a sweep may have at most {limits.ENTRIES} entries")
    if not value:
        raise Fault("it is empty: give at least one entry, such as `n: [10, 100]`")
    return value


_ENTRY = {"anyOf": [VALUE, {"$ref": "#/$defs/Range"}]}
_Grid = Annotated[
    dict[str, Any],
    PlainValidator(_grid),
    WithJsonSchema({"type": "object", "minProperties": 1}),
]


class Spec(Section):
    """A Monte Carlo study of a statistical problem."""

    title: Label = Field("", description="The heading of the figures and the report.")
    problem: Reference = Field(description="A built-in problem, or file.py:function.")
    sweep: Annotated[list[_Grid], Field(min_length=1), SINGLE, SINGLE_SCHEMA] = Field(
        description="The grid: the product of its entries, each a value, a list, a range or a formula. "
        "A list of such mappings joins their grids."
    )
    estimators: Annotated[list[NamedChoice], SINGLE, SINGLE_SCHEMA] | None = Field(
        None, description="Names, file.py:function, or {use: NAME, name: LABEL, OPTION: value or formula}."
    )
    truth: Annotated[list[TruthChoice], Field(min_length=1), SINGLE, SINGLE_SCHEMA] | None = Field(
        None, description="Where the risk is measured. Default: the hard cases and the bounds' priors."
    )
    loss: Annotated[list[NamedChoice], Field(min_length=1), SINGLE, SINGLE_SCHEMA] | None = Field(
        None, description="One or more of the problem's losses, or file.py:function."
    )
    statistic: Annotated[Literal["mean", "rms"] | Quantile, WrapValidator(lambda v, _: read_statistic(v))] = (
        Field("mean", description="What is reported of the loss: mean, rms or {quantile: 0.99}.")
    )
    combine: Annotated[Literal["max", "sum"], one_of("max", "sum")] | None = Field(
        None, description="How the truths make up the worst case: max, or sum (type I plus type II error)."
    )
    sampling: Annotated[Sampling, one_of(*get_args(Sampling))] | None = Field(
        None, description="Draw the sufficient statistic (summary), all observations (raw), or by importance."
    )
    replicates: Annotated[int, Field(ge=1, le=limits.REPLICATES), WHOLE, OR_TEXT] | None = Field(
        None, description="Replicates at each grid point; with `precision`, the most to run."
    )
    precision: Fraction | None = Field(
        None, description="The relative standard error to reach, such as 0.01."
    )
    seed: Annotated[int, Field(ge=0), REAL, OR_TEXT] = Field(
        0, description="The same seed gives the same numbers."
    )
    rate: (
        Annotated[list[Annotated[RateClaim, AlsoWritten(lambda _: [NUMERIC])]], SINGLE, SINGLE_SCHEMA] | None
    ) = Field(None, description="One or more claimed rates, such as d / n. An empty list claims none.")
    solve: Solve | None = Field(
        None, description="Find where the risk crosses a target: {for: n, risk: 0.1}."
    )
    worst_case: Search | None = Field(None, description="Maximise the risk over parameters of the truth.")
    tune: Search | None = Field(None, description="Minimise the risk over parameters of the estimators.")
    setup: Reference | None = Field(
        None, description="file.py:function, run once a grid point. Other functions can name what it returns."
    )
    known: Names = Field([], description="Hidden parameters that estimators may read.")
    theory: (
        Annotated[list[Annotated[str | UserCurve, WrapValidator(read_curve)]], SINGLE, SINGLE_SCHEMA] | None
    ) = Field(None, description="The curves to draw: built-in names, and your own as {name, kind, value}.")
    plots: Annotated[list[Annotated[Plot, BeforeValidator(read_plot)]], SINGLE, SINGLE_SCHEMA] | None = Field(
        None, description="The figures. Default: chosen from the grid."
    )

    @property
    def search_key(self) -> str:
        """The key that holds the search, for a spec that has one."""
        return "solve" if self.solve else "worst_case" if self.worst_case else "tune"

    @property
    def searched(self) -> list[str]:
        """What `solve`, `worst_case` and `tune` vary, as written."""
        names = [self.solve.parameter] if self.solve else []
        return names + [name for search in (self.worst_case, self.tune) if search for name in search.over]


def json_schema() -> JsonSchema:
    """The JSON Schema of a spec as people write it, for editors."""
    schema = Spec.model_json_schema()
    schema["$defs"]["Range"] = Range.model_json_schema()
    many, one = schema["properties"]["sweep"]["anyOf"]
    many["items"]["additionalProperties"] = one["additionalProperties"] = _ENTRY
    plot = schema["$defs"]["Plot"]["properties"]
    for key in (*PLOT_LISTS, "name", "title"):
        plot[key]["anyOf"].append(NUMERIC)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "minimax-sim spec"}
