import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import families, ldpc_decoder, plugins, privacy, scale, startup, studies

SUITES = {
    "main": studies.main,
    "sizes": studies.sizes,
    "raw": studies.raw,
    "families": families.families,
    "cores": studies.cores,
    "plugins": plugins.plugins,
    "startup": startup.quick,
    "first-run": startup.first_run,
    "scale": scale.scale,
    "curves": scale.curves,
    "privacy": lambda folder: privacy.main(),
    "ldpc": lambda folder: ldpc_decoder.main(),
    "simdesign": studies.simdesign,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print the benchmark tables, as Markdown.")
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"some of {', '.join(SUITES)}; by default all"
    )
    chosen = parser.parse_args().suites or list(SUITES)
    if unknown := set(chosen) - SUITES.keys():
        parser.error(f"unknown suite {min(unknown)}")
    if len(chosen) == 1:
        with tempfile.TemporaryDirectory() as folder:
            SUITES[chosen[0]](Path(folder))
    else:
        # A child's peak memory starts from its parent's, so one suite must not swell the process of the next.
        for name in chosen:
            subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
