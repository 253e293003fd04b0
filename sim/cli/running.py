"""The commands that simulate: run, check and replay."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sim.errors import RunError, UsageError, users_traceback
from sim.spec.shipped import experiments, located, name_of


def _complete(incomplete: str) -> list[str]:
    typed = Path(incomplete)
    folder = typed if incomplete.endswith("/") else typed.parent
    files = [
        str(path) for path in sorted(folder.glob("*")) if path.suffix in (".yaml", ".yml") or path.is_dir()
    ]
    return [name for name in (*experiments(), *files) if name.startswith(incomplete)]


Spec = Annotated[
    str, typer.Argument(help="A spec file, or a shipped experiment's name.", autocompletion=_complete)
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change the spec, as in replicates=1e5 or sweep.n=[10,100]."
    ),
]


def run(
    spec: Spec,
    out: Annotated[Path | None, typer.Option(help="The results folder.  [default: results/NAME]")] = None,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", help="How many cores.  [default: all]")] = None,
    overrides: Overrides = None,
    no_plots: Annotated[bool, typer.Option("--no-plots", help="Write the tables only.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse nothing from earlier runs.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Run a study, or resume it, and write its tables and figures."""
    from sim.study.run import run as run_study

    out = out or Path("results", name_of(located(spec)))
    again = "the same command" + " without --fresh" * fresh
    kept = f"Finished work is kept in {out}. To go on, run {again}."
    try:
        result = run_study(
            spec,
            out=out,
            jobs=jobs,
            overrides=overrides or (),
            plots=not no_plots,
            fresh=fresh,
            scheduler=scheduler,
        )
    except KeyboardInterrupt:
        print(f"\nStopped before the end. {kept}", file=sys.stderr)
        raise typer.Exit(1) from None
    except RunError as error:
        raise RunError(f"{str(error).rstrip('.')}.\n{kept}") from None
    print(result.summary)
    print(f"Files in {out}: {', '.join(result.files)}")
    raise typer.Exit(result.status)


def check(spec: Spec, overrides: Overrides = None) -> None:
    """Validate a spec, try a few replicates, and estimate the time and memory."""
    from sim.study.progress import duration
    from sim.study.trial import trial

    tried = trial(spec, overrides or ())
    plan, study = tried.plan, tried.plan.study
    print(f"{spec} is valid.")
    print(f"Grid points: {len(study.grid.points):,}")
    truths = dict.fromkeys(
        truth.label for site in (*plan.sites, *plan.searches) for truth in site.every_truth
    )
    print(f"Truths: {', '.join(truths) or 'none'}")
    print(f"Estimators: {', '.join(estimator.label for estimator in study.estimators) or 'none'}")
    print(f"Losses: {', '.join(loss.label for loss in study.losses)}")
    print(
        f"Curves: {', '.join(dict.fromkeys(curve.name for curve in study.curves if curve.shown)) or 'none'}"
    )
    for name, reason, points in plan.theory.absences()[:10]:
        print(f"  {name} is absent at {points:,} of them: {reason}")
    roughly = "very roughly" if plan.searches or study.document.spec.precision else "about"
    print(f"Time: {roughly} {duration(tried.seconds)} of simulation on {tried.cores} cores")
    print(f"Memory: about {tried.bytes / 2**20:.0f} MB for each core")
    for failure in tried.failures:
        print(failure, file=sys.stderr)
    raise typer.Exit(1 if tried.failures else 0)


def replay(
    spec: Spec,
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Picks the grid point.")] = None,
    truth: Annotated[str | None, typer.Option(help="[default: the first]")] = None,
    estimator: Annotated[str | None, typer.Option(help="[default: the first]")] = None,
    loss: Annotated[str | None, typer.Option(help="[default: the first]")] = None,
    replicate: Annotated[int, typer.Option(help="Its number, from 0.")] = 0,
    of: Annotated[int | None, typer.Option(help="How many were being run.  [default: the spec's]")] = None,
    stream: Annotated[str, typer.Option(help="The random stream, for a search's probe.")] = "final",
    overrides: Overrides = None,
    pdb: Annotated[bool, typer.Option("--pdb", help="Open the debugger where it fails.")] = False,
) -> None:
    """Run one replicate again, in this process. A failure in a run prints the command."""
    from sim.study.replay import replay as replay_one

    values = {name: _value(text) for name, _, text in (pair.partition("=") for pair in at or ())}
    try:
        outcome = replay_one(
            spec,
            at=values,
            truth=truth,
            estimator=estimator,
            loss=loss,
            replicate=replicate,
            of=of,
            stream=stream,
            overrides=overrides or (),
        )
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        print(users_traceback(error), file=sys.stderr)
        if pdb:
            import pdb as debugger

            debugger.post_mortem(error.__traceback__)
        raise typer.Exit(1) from None
    for name, value in outcome._asdict().items():
        print(f"{name}: {value}")
    raise typer.Exit(int(outcome.loss != outcome.loss))


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
