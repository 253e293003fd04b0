"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from sim.cli import browsing, presenting, running, starting
from sim.errors import RunError, UsageError
from sim.version import __version__

app = typer.Typer(
    help="Check minimax rates by Monte Carlo.",
    epilog="Exit status: 0 done; 1 incomplete, or some replicates failed; 2 bad spec or usage; "
    "3 done, but a check is violated or a rate inconsistent.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(running.run)
app.command()(running.check)
app.command("list")(browsing.list_everything)
app.command()(browsing.describe)
app.command()(starting.new)
app.command()(starting.schema)
app.command()(running.replay)
app.command()(presenting.plot)
app.command()(presenting.table)
app.command()(presenting.report)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"minimax-sim {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, help="Show the version and exit."
    ),
) -> None:
    pass


def main() -> None:
    # A short run is mostly imports. These spare it BLAS threads that no worker would use, and collections
    # that would walk through every loaded module: while it starts, and again as it exits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a title's accents or a Greek letter
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="minimax-sim")
    except (UsageError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
