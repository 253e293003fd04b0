"""Running one replicate again, in this process."""

import json
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sim.engine.chunks import Simulation
from sim.errors import UsageError
from sim.plugins.batches import Failed, length, singles
from sim.spec.catalogue import named
from sim.spec.parts import listed
from sim.spec.rows import FINAL, Row
from sim.study.plan import Plan, Source
from sim.tally import Failure


class Replicate(NamedTuple):
    data: Any
    target: Any
    estimate: Any
    loss: float


def described(source: Source, overrides: Sequence[str], row: Row, failure: Failure, of: int) -> str:
    command = _command(source, overrides, row, failure.replicate, of)
    return (
        f"Replicate {failure.replicate} failed for {row}:\n{failure.message}\nTo run it alone:\n  {command}"
    )


def _command(source: Source, overrides: Sequence[str], row: Row, replicate: int, of: int) -> str:
    """How to replay a replicate: a shell command for a spec file, and a call for a dict."""
    at = row.point.values
    choices = {"truth": row.truth.label, "estimator": row.estimator.label, "loss": row.loss.label}
    options: dict[str, Any] = choices | {"replicate": replicate, "of": of}
    if row.stream != FINAL:
        options["stream"] = row.stream
    if isinstance(source, Mapping):
        options |= {"overrides": list(overrides)} if overrides else {}
        return (
            f"sim.replay(spec, at={at!r}, {', '.join(f'{key}={value!r}' for key, value in options.items())})"
        )
    pairs = [("set", override) for override in overrides]
    pairs += [("at", f"{name}={json.dumps(value)}") for name, value in at.items()]
    words = [word for key, value in (*pairs, *options.items()) for word in (f"--{key}", str(value))]
    return shlex.join(["minimax-sim", "replay", str(source), *words])


def replay(
    spec: Source,
    *,
    at: Mapping[str, Any] | None = None,
    truth: str | None = None,
    estimator: str | None = None,
    loss: str | None = None,
    replicate: int = 0,
    of: int | None = None,
    stream: str = FINAL,
    overrides: Sequence[str] = (),
) -> Replicate:
    """Run one replicate as a study ran it. If it failed there, its exception is raised here.

    `at` picks the grid point, unless there is only one. The truth, estimator and loss default to the first.
    `of` is the count of replicates that was being run, since the last chunk's draws depend on it.
    """
    plan = Plan(spec, overrides)
    row = _row(plan, at or {}, truth, estimator, loss, stream)
    simulation = Simulation(row.cell, [row.measure])
    schedule = simulation.schedule
    of = of or plan.study.replicates
    if not 0 <= replicate < of:
        raise UsageError(f"replicates are numbered from 0 to {of - 1}")
    chunk = schedule.chunk_of(replicate)
    start = schedule.start(chunk)
    outcomes = simulation.outcomes(chunk, min(schedule.start(chunk + 1), of) - start)
    outcome = next(each for each in outcomes if start + each.offset + len(each.losses) > replicate)
    index = replicate - start - outcome.offset
    if index in outcome.errors:
        raise outcome.errors[index]
    assert outcome.draw
    count = length(outcome.draw.data)
    batches = outcome.draw.data, outcome.draw.target, outcome.estimate
    data, target, estimate = (list(singles(batch, count))[index] for batch in batches)
    assert not isinstance(estimate, Failed)
    return Replicate(data, target, estimate, float(outcome.losses[index]))


def _row(
    plan: Plan, at: Mapping[str, Any], truth: str | None, estimator: str | None, loss: str | None, stream: str
) -> Row:
    study = plan.study
    given = json.loads(json.dumps({named("entry", name, study.swept): value for name, value in at.items()}))
    searching = stream != FINAL or not plan.sites

    def matches(sites: list[Any]) -> list[Any]:
        plain = ((site, json.loads(json.dumps(site.point.values))) for site in sites)
        return [site for site, values in plain if all(values.get(name, v) == v for name, v in given.items())]

    sites = ([] if searching else matches(plan.sites)) or matches(plan.searches)
    if named_in_full := [site for site in sites if site.point.values.keys() <= given.keys()]:
        sites = [max(named_in_full, key=lambda site: len(site.point.values))]
    if len(sites) != 1:
        raise UsageError(
            f"{len(sites)} grid points have {listed(given) or 'these values'}; pick one with --at"
        )
    (site,) = sites
    point = site.point
    if missing := [name for name in study.searched if name not in point.values]:
        if not given.keys() >= set(missing):
            raise UsageError(f"give {', '.join(missing)} with --at, since the study searches over it")
        point = study.probe(point, [given[name] for name in study.searched])
    chosen = []
    for what, label, choices in (
        ("truth", truth, site.truths.get(loss or "") or site.every_truth),
        ("estimator", estimator, study.estimators),
        ("loss", loss, [each for each in study.losses if each.part]),
    ):
        by_label = {choice.label: choice for choice in choices}
        if not by_label:
            raise UsageError("this study simulates nothing")
        chosen.append(by_label[named(what, label, by_label)] if label else choices[0])
    row = plan.rows.at(point, chosen[0], chosen[1], chosen[2], stream)
    if not isinstance(row, Row):
        raise UsageError(f"{row.choice.label} does not apply here: {row.reason}")
    return row
