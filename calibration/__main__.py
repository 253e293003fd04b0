"""Print the calibration table. The exit status is 1 if a figure misses its target."""

import argparse
import re
import sys

from joblib import Parallel, delayed

from calibration import checks, claims, intervals, searches
from calibration.running import outcomes

GROUPS = {"intervals": intervals, "searches": searches, "claims": claims, "checks": checks}
SEEDS_PER_TASK = 100


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m calibration", description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000, help="run seeds 0 to SEEDS - 1 (default: 1000)")
    parser.add_argument("--jobs", type=int, default=-1, help="the number of cores (default: all)")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="run only these groups")
    options = parser.parse_args()
    if options.seeds < 2 or options.jobs == 0:
        parser.error("--seeds must be at least 2, and --jobs cannot be 0")
    seeds = range(options.seeds)
    blocks = [seeds[start : start + SEEDS_PER_TASK] for start in seeds[::SEEDS_PER_TASK]]

    print(f"| Over {options.seeds:,} seeds | Measured | Target | Result |\n|---|---|---|---|")
    missed = False
    with Parallel(options.jobs) as parallel:
        for trial in (trial for group in options.only for trial in GROUPS[group].trials()):
            runs = [
                run for part in parallel(delayed(outcomes)(trial, block) for block in blocks) for run in part
            ]
            for figure, own in zip(trial.figures, zip(*runs, strict=True), strict=True):
                score = figure.score(own)
                missed |= score.missed
                label = re.sub(r"(?<=[nμ])\* ", r"\\* ", figure.label)
                print(f"| {label} | {score.text} | {figure.target} | {score.result} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
