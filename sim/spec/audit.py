"""Faults that show only when the parts of a spec are read together."""

import inspect
from collections.abc import Collection

import numpy as np

from sim.errors import UsageError, unknown
from sim.formula import Formula
from sim.plot_spec import Plot
from sim.results import COLUMNS
from sim.spec.catalogue import SIZES, Chosen, blamed, named
from sim.spec.choices import formula_of, labels_of, names_read, option_names
from sim.spec.entries import reserved_as
from sim.spec.parts import spelled
from sim.spec.statements import curves_named
from sim.spec.study import Study

_PLOTTED = ("risk", "value", "threshold")
_ROLES = ("truth", "estimator", "loss")


def audit(study: Study) -> None:
    _refuse_conflicts(study)
    _refuse_formulas_of_options(study)
    _refuse_names_of_columns(study)
    _refuse_peeking(study)
    _refuse_overruled_defaults(study)
    _refuse_idle_searches(study)
    _refuse_unread_entries(study)


def _refuse_conflicts(study: Study) -> None:
    spec, error = study.document.spec, study.document.error
    searches = [key for key in ("solve", "worst_case", "tune") if getattr(spec, key)]
    if len(searches) > 1:
        raise error(
            (searches[1],),
            f"a study has one search, so `{searches[0]}` and `{searches[1]}` cannot be combined",
        )
    if not study.losses:
        raise error(("loss",), "name at least one loss")
    if study.estimators and not study.truths:
        raise error(("truth",), "name at least one truth")
    if not study.estimators and (study.catalogue.plugin and spec.estimators is None):
        raise error(("problem",), "your own problem needs `estimators`, such as [file.py:function]")
    if not study.estimators and not any(curve.shown for curve in study.curves):
        raise error(("estimators",), "with no estimators and no curves there is nothing to compute")
    if searches and searches != ["solve"] and not study.estimators:
        raise error((searches[0],), "this search needs an estimator")
    if spec.statistic != "mean" and study.combine == "sum":
        raise error(("statistic",), "only means add over truths; use `combine: max`")
    if spec.statistic not in ("mean", "rms") and study.sampling == "importance":
        raise error(("statistic",), "a quantile cannot be measured with `sampling: importance`")
    if spec.solve and spec.precision:
        raise error(("precision",), "a threshold's precision is set by `within`, under `solve`")


def _refuse_formulas_of_options(study: Study) -> None:
    """The sweep and `setup` are worked out once for all truths, so they would not see a truth's own value."""
    for truth in (truth for truth in study.truths if truth.where):
        for name in truth.options:
            readers = sorted(study.following([name]) - truth.options.keys())
            if study.setup and name in study.setup.part.reads:
                readers.append("setup")
            if readers:
                raise study.document.error(
                    (*truth.where, name),
                    f"this truth sets '{name}', but {readers[0]} is worked out from the sweep's '{name}'. "
                    "Vary it in the sweep, or give the truth both values.",
                )


def _refuse_names_of_columns(study: Study) -> None:
    """A table would lose one of two columns that share a name. Only rates.csv has a built-in's name."""
    error, key = study.document.error, study.document.spec.search_key
    for name in study.searched:
        if name not in study.problem.parameters and (role := reserved_as(name)):
            raise error((key,), f"'{name}' cannot be searched over, because it is {role}: rename it")
    if study.claims and (name := min(study.swept.intersection(COLUMNS["rates"]), default="")):
        raise error(
            ("rate",),
            f"rates.csv has its own column '{name}'. Vary another name, such as s, "
            f"and give the truth the option `{name}: s`.",
        )


def _refuse_overruled_defaults(study: Study) -> None:
    """In `def smooth(x, beta=0.5)`, the default of a built-in's `beta` would win without a word."""
    choices = (*study.truths, *study.estimators, *study.losses)
    functions = [(choice.part, choice.options.keys(), choice.where) for choice in choices]
    functions += [(curve.part, {}.keys(), curve.where) for curve in study.curves]
    if study.setup:
        functions.append((study.setup.part, {}.keys(), ("setup",)))
    for part, options, where in functions:
        if not (part and part.code):
            continue
        for name in sorted((study.constants.keys() & part.reads) - part.required - study.swept - options):
            own, theirs = (
                inspect.signature(part.code.function).parameters[name].default,
                study.constants[name],
            )
            if own is not None and not np.array_equal(own, theirs):
                raise study.document.error(
                    where,
                    f"{part.name} has the default {name}={own!r}, but {study.catalogue.name} has a parameter "
                    f"'{name}', which is {spelled(theirs)}. Set the value that you mean in the spec, "
                    "or rename the argument.",
                )


def known(study: Study) -> set[str]:
    valid = study.names | hidden(study, ())
    with blamed(study.document, ("known",)):
        return {named("parameter", name, valid) for name in study.document.spec.known}


def hidden(study: Study, revealed: Collection[str]) -> set[str]:
    """What describes the truth, less what is `revealed`, and the formulas of it."""
    names = set(study.hidden_parameters)
    public = set(SIZES) | (study.shared - names)
    users = (study.catalogue.plugin, *(truth.part for truth in study.truths if not truth.use))
    names.update(name for part in users if part for name in part.reads)
    names = study.through_setup(names)
    if study.document.spec.worst_case:
        names.update(study.searched)
    return study.following(names - public - set(revealed)) - public - set(revealed)


def peeked(study: Study, estimator: Chosen, secrets: set[str]) -> set[str]:
    """The secrets that the user has let an estimator read. A built-in may need some by its definition."""
    reads = names_read(estimator) & secrets
    if estimator.part and not estimator.use:
        return reads & (study.names | study.of_truths | estimator.part.required)
    return (reads - study.hidden_parameters) | (reads & option_names(estimator) if estimator.where else set())


def _refuse_peeking(study: Study) -> None:
    secrets = hidden(study, known(study))
    for estimator in study.estimators:
        for name in sorted(peeked(study, estimator, secrets)):
            raise study.document.error(
                estimator.where or ("sweep", name),
                f"the estimator {estimator.label} reads '{name}', which describes the truth and is hidden. "
                f"If it is meant to know it, add `known: [{name}]`.",
            )


def drawn_with(study: Study, truth: Chosen) -> set[str]:
    """The entries that the data at a truth depend on, whatever the estimator."""
    samplers = [study.sources[e.label].draw for e in study.estimators if not e.record.samplers]
    if study.catalogue.plugin and truth.part:
        samplers = [sampler.without("theta") for sampler in samplers]
    names = study.through_setup(names_read(truth, *samplers))
    return names | (study.shared & {name for source in study.sources.values() for name in source.draw.reads})


def _refuse_idle_searches(study: Study) -> None:
    spec = study.document.spec
    of_data = set().union(*(drawn_with(study, truth) for truth in study.truths))
    of_estimators = set().union(*map(study.settings_of, study.estimators))
    for name in study.searched:
        moved = study.following([name])
        if spec.solve:
            with blamed(study.document, ("solve", "for")):
                if name in study.grid.names:
                    raise UsageError(f"'{name}' is solved for, so take it out of the sweep")
                if not moved & _read_by_functions(study):
                    raise UsageError(unknown("parameter", name, _read_by_functions(study) - set(_ROLES)))
        elif spec.worst_case and not moved & of_data:
            raise study.document.error(
                ("worst_case", "over"), unknown("parameter of the truth", name, of_data)
            )
        elif spec.tune and (moved & of_data or not moved & of_estimators):
            message = unknown("parameter of an estimator", name, of_estimators - of_data)
            raise study.document.error(("tune", "over"), message)
        elif spec.tune and name in study.grid.names:
            raise study.document.error(("tune", "over"), f"'{name}' is tuned, so take it out of the sweep")


def _read_by_functions(study: Study) -> set[str]:
    names = set(study.setup.part.reads if study.setup else ())
    for truth in study.truths:
        names |= drawn_with(study, truth)
    for choice in (*study.estimators, *study.losses):
        names |= names_read(choice)
    for estimator in study.estimators:
        names |= study.settings_of(estimator)
    for curve in study.curves:
        if curve.where or not (curve.truths or curve.estimators) or not study.estimators:
            names.update(curve.part.reads, curve.when.names if curve.when else ())
    return names


def _refuse_unread_entries(study: Study) -> None:
    spec = study.document.spec
    used = _read_by_functions(study)
    readable = set(used)
    formulas = [claim.formula for claim in study.claims if not claim.hard_cases_only]
    for plot in plots(study):
        formulas += [Formula(text) for text in (plot.x, plot.y) if text]
        used.update(plot.series or (), plot.panels or (), plot.where)
    search = spec.worst_case or spec.tune
    pairs = (
        [[spec.solve.risk, *(spec.solve.between or ())]] if spec.solve else search.between if search else []
    )
    with blamed(study.document, (spec.search_key,)):
        fixed = study.names - study.moved
        formulas += [formula_of(text, fixed) for pair in pairs for text in pair]
    used.update(name for formula in formulas for name in formula.names)
    while more := {name for entry in used for name in study.formula_names.get(entry, ())} - used:
        used |= more
    for name in study.grid.names:
        if name not in used:
            if name in study.problem.parameters:
                cause = f"none of the chosen truths, estimators and losses reads '{name}'"
            else:
                cause = "nothing reads this entry: " + unknown("parameter", name, readable - set(_ROLES))
            raise study.document.error(("sweep", name), cause)


def plots(study: Study) -> list[Plot]:
    """The spec's plots, with every name checked and in its own spelling."""
    checked = []
    entries = study.swept | study.constants.keys()
    roles = {*entries, *_ROLES}
    for index, plot in enumerate(study.document.spec.plots or ()):
        spellings = {
            "x": lambda text: text if text in _ROLES else formula_of(text, entries).text,
            "y": lambda text: formula_of(text, {*entries, *_PLOTTED}).text,
            "series": lambda names: [named("entry", name, roles) for name in names],
            "panels": lambda names: [named("entry", name, roles) for name in names],
            "where": lambda where: {named("entry", name, roles): value for name, value in where.items()},
            "loss": lambda name: labels_of("loss", [name], study.losses)[0],
            "estimators": lambda names: list(labels_of("estimator", names, study.estimators)),
            "curves": lambda names: sorted(
                set().union(
                    *(curves_named(name, {c.name for c in study.curves if c.shown}) for name in names)
                )
            ),
        }
        changes = {}
        for key, spelling in spellings.items():
            if value := getattr(plot, key):
                with blamed(study.document, ("plots", index, key)):
                    changes[key] = spelling(value)
        checked.append(plot.model_copy(update=changes))
    return checked
