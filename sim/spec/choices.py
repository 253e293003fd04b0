"""The study's truths, estimators and losses, with their options and labels."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.errors import UsageError, unknown
from sim.formula import Formula
from sim.model import Parameter, Use
from sim.results import SUM, WORST_CASE
from sim.spec.catalogue import Catalogue, Chosen, blamed, named
from sim.spec.names import canonical
from sim.spec.parts import Scope, listed
from sim.spec.values import checked

Finder = Callable[[Any, str | None], Chosen]


def found(catalogue: Catalogue, key: str, find: Finder) -> list[Chosen] | None:
    """What the spec lists under `key`, with its options still as written."""
    choices = getattr(catalogue.document.spec, key)
    if choices is None:
        return None
    chosen = []
    for index, choice in enumerate(choices):
        with blamed(catalogue.document, (key, index)):
            chosen.append(replace(find(choice.use, choice.name), options=choice.options, where=(key, index)))
    return _distinctly_labelled(catalogue, chosen, [choice.name for choice in choices])


def _distinctly_labelled(catalogue: Catalogue, chosen: list[Chosen], names: list[str | None]) -> list[Chosen]:
    counts = Counter(choice.label for choice in chosen)
    labelled: dict[str, Chosen] = {}
    for number, (choice, name) in enumerate(zip(chosen, names, strict=True), 1):
        label = choice.label
        if counts[label] > 1 and not name:
            if choice.options:
                label = f"{label}({listed(choice.options)})"
            elif label == "lambda":
                label = f"lambda_{number}"
        if label in labelled or (choice.where[0] == "truth" and label in (SUM, WORST_CASE)):
            raise catalogue.document.error(
                choice.where, f"the label '{label}' is taken. Give this one another `name`."
            )
        labelled[label] = replace(choice, label=label)
    return list(labelled.values())


def from_uses(uses: Iterable[Use], find: Finder, parameters: Mapping[str, Parameter]) -> list[Chosen]:
    """A problem's own choices: its defaults, and its bounds' priors."""

    def parsed(name: str, value: Any) -> Any:
        is_word = name in parameters and parameters[name].type == "word"
        return Formula(value) if isinstance(value, str) and not is_word else value

    return [
        replace(
            find(use.use, use.name),
            options={name: parsed(name, value) for name, value in use.options.items()},
        )
        for use in uses
    ]


def with_checked_options(
    catalogue: Catalogue,
    choice: Chosen,
    allowed: Collection[str],
    shared: Collection[str],
    entries: Collection[str],
) -> Chosen:
    """`shared` names describe the whole problem, so one choice may not set them for itself."""
    options = {}
    for written, value in choice.options.items():
        with blamed(catalogue.document, (*choice.where, written)):
            if canonical(written, shared) and not canonical(written, set(allowed) - set(shared)):
                raise UsageError(f"'{written}' belongs to the whole problem: set it in the sweep")
            if choice.part and choice.part.takes_anything and not canonical(written, allowed):
                choice = replace(
                    choice, part=replace(choice.part, reads=tuple(sorted({*choice.part.reads, written})))
                )
                name = written
            else:
                name = named(f"option of {choice.label}", written, set(allowed) - set(shared))
            if name in options:
                raise UsageError(f"'{name}' is given twice")
            options[name] = _option(name, value, catalogue.problem.parameters.get(name), entries)
    for (name, value), written in zip(options.items(), choice.options, strict=True):
        if isinstance(value, Formula) and (other := min(value.names & (options.keys() - {name}), default="")):
            raise catalogue.document.error(
                (*choice.where, written),
                f"the formula for {name} would read the sweep's '{other}', and not the option beside it. "
                f"Write out the value that you mean, or set '{other}' in the sweep alone.",
            )
    return replace(choice, options=options)


def _option(name: str, value: Any, parameter: Parameter | None, entries: Collection[str]) -> Any:
    if not isinstance(value, str):
        return value if value is None or callable(value) else checked(name, value, parameter)
    if parameter is None and value.replace("-", "_").isidentifier():
        words = value.split("-")
        if not all(canonical(word, [*entries, "pi", "inf"]) for word in words):
            return value
    if parameter and parameter.type == "word":
        return checked(name, value, parameter)
    return formula_of(value, entries)


def formula_of(text: str | float, entries: Collection[str]) -> Formula:
    """A formula whose names are all among `entries`, in their own spelling."""
    formula = Formula(str(text))
    spellings = {name: canonical(name, entries) for name in formula.names}
    for name, spelling in sorted(spellings.items()):
        if spelling is None:
            raise UsageError(f"in the formula '{text}': " + unknown("name", name, entries))
    return formula if all(name == to for name, to in spellings.items()) else formula.renamed(spellings)  # type: ignore[arg-type]


def option_values(choice: Chosen, scope: Scope, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    return {
        name: checked(name, value(scope.values), parameters.get(name))
        if isinstance(value, Formula)
        else value
        for name, value in choice.options.items()
    }


def names_read(choice: Chosen, *parts: Any) -> set[str]:
    """The entries that a choice takes from the sweep, itself or through its options."""
    reads = {name for part in (choice.part, *parts) if part for name in part.reads} - choice.options.keys()
    return reads | option_names(choice)


def option_names(choice: Chosen) -> set[str]:
    return {name for value in choice.options.values() if isinstance(value, Formula) for name in value.names}


def labels_of(what: str, names: Sequence[str], chosen: Sequence[Chosen]) -> tuple[str, ...]:
    return tuple(named(what, name, [choice.label for choice in chosen]) for name in names)
