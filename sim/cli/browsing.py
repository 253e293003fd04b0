"""The commands that show what is shipped: list and describe."""

import inspect
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sim import problems
from sim.errors import UsageError, unknown
from sim.spec.shipped import experiments, point_of

if TYPE_CHECKING:
    from sim.model import Parameter, Problem

_FROM_THE_ENGINE = {"rng", "size", "theta", "loss", "truth", "estimator"}


def list_everything() -> None:
    """List the shipped experiments and the built-in problems."""
    print("Experiments (minimax-sim run NAME)")
    for name, path in experiments().items():
        print(f"  {name:<22}{point_of(path)}")
    print("\nProblems (minimax-sim describe NAME)")
    for name in problems.CATALOGUE:
        print(f"  {name:<22}{problems.load(name).summary}")


def _names(incomplete: str = "") -> list[str]:
    return [
        name for name in dict.fromkeys([*problems.CATALOGUE, *experiments()]) if name.startswith(incomplete)
    ]


def describe(
    name: Annotated[str, typer.Argument(help="A problem or an experiment.", autocompletion=_names)],
) -> None:
    """Show a problem's parameters, truths, estimators, losses and curves, or an experiment's spec."""
    if name not in _names():
        raise UsageError(unknown("problem or experiment", name, _names()))
    if name in problems.CATALOGUE:
        print(described(name))
    path: Path | None = experiments().get(name)
    if path:
        print(f"## The experiment {name}\n\n```yaml\n{path.read_text(encoding='utf-8')}```")


def described(name: str) -> str:
    """A problem's entry in the catalogue, as Markdown that also reads well in a terminal."""
    problem = problems.load(name)
    model = inspect.getdoc(problems.module(name)) or problem.summary
    parts = [f"## {name}", model]
    for heading, lines in _sections(problem).items():
        if items := list(dict.fromkeys(lines)):
            parts += [f"### {heading}", "\n".join(f"- {item}" for item in items)]
    return "\n\n".join(parts) + "\n"


def _sections(problem: "Problem") -> dict[str, Iterator[str]]:
    def entry(name: str, function: Any, detail: str = "") -> str:
        names = inspect.signature(function).parameters if function else ()
        reads = [each for each in names if each in problem.parameters and each not in _FROM_THE_ENGINE]
        detail = detail or ", ".join(reads)
        text = (
            " ".join((inspect.getdoc(getattr(function, "func", function)) or "").split())
            if function
            else "Computed."
        )
        return f"`{name}`" + f" ({detail})" * bool(detail) + f": {text}" * bool(text)

    def about(curve: Any) -> str:
        estimators = f"; of {', '.join(curve.estimators)}" * bool(curve.estimators)
        return f"{curve.kind}; {', '.join(curve.losses)}{estimators}"

    defaults = problem.defaults(frozenset())
    chosen = {
        "truth": [use.name or use.use for use in defaults.truths]
        + ["and the bounds' priors"] * (defaults.priors and bool(defaults.truths)),
        "estimators": [use.name or use.use for use in defaults.estimators],
        "loss": defaults.losses,
        "combine": [defaults.combine] * (defaults.combine != "max"),
        "sampling": [defaults.sampling] * (defaults.sampling != "summary"),
    }
    return {
        "Parameters": (
            f"`{name}`: {each.meaning}{_range(each)}" for name, each in problem.parameters.items()
        ),
        "Data": (
            entry(f"sampling: {sampler.sampling}", sampler.draw, f"{sampler.form} data")
            for sampler in problem.samplers
        ),
        "Truths": (entry(name, truth.draw) for name, truth in problem.truths.items()),
        "Estimators": (entry(name, estimator.estimate) for name, estimator in problem.estimators.items()),
        "Losses": (entry(name, loss.loss) for name, loss in problem.losses.items()),
        "Curves": (entry(curve.name, curve.evaluate, about(curve)) for curve in problem.curves),
        "Default rates": (
            f"`{rate.formula}`: {f'the {rate.solved} needed for a given ' if rate.solved else ''}"
            f"{rate.loss}, attained by {', '.join(rate.estimators)}"
            for rate in problem.rates
        ),
        "Defaults": (f"`{key}`: {', '.join(names)}" for key, names in chosen.items() if names),
    }


def _range(parameter: "Parameter") -> str:
    ends = {">=": parameter.at_least, ">": parameter.above, "<=": parameter.at_most, "<": parameter.below}
    facts = [parameter.type] if parameter.type not in ("real", "word") else list(parameter.choices)
    facts += [f"{relation} {end:g}" for relation, end in ends.items() if math.isfinite(end)]
    facts += [f"default {parameter.default}"] * (parameter.default is not None)
    facts += ["hidden from estimators"] * parameter.hidden
    return f" ({', '.join(facts)})" if facts else ""
