"""One entry of a spec's `plots`, which is also what the `plot` command's options describe."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Scale = Literal["linear", "log"]


class Plot(BaseModel):
    """A figure. Whatever is left out is chosen from the grid."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    x: str | None = Field(None, description="A sweep entry, or a formula of them.")
    y: str | None = Field(None, description="`risk`, or a formula of it and the sweep, such as `n * risk`.")
    series: list[str] | None = Field(None, description="What differs between the lines of a panel.")
    panels: list[str] | None = Field(None, description="What differs between panels.")
    xscale: Scale | None = None
    yscale: Scale | None = None
    kind: Literal["lines", "ratio", "heatmap"] = "lines"
    level: float | None = Field(None, description="The risk at which a heat map draws the theory's boundary.")
    table: Literal["risk", "thresholds", "worst_case"] | None = None
    loss: str | None = None
    truth: list[str] | None = Field(None, description="Draw these truths, instead of the worst case.")
    estimators: list[str] | None = None
    curves: list[str] | None = None
    where: dict[str, float | str | list[float | str]] = Field({}, description="Keep only these values.")
    name: str | None = Field(None, description="The file's name, without its ending.")
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    math: bool = Field(False, description="Typeset what stands between dollar signs in the title and labels.")
