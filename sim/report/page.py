"""The report: one HTML file that loads nothing else, and a shorter form of it for notebooks."""

import base64
import json
from dataclasses import dataclass
from typing import Any

import jinja2
import pandas as pd

from sim.errors import UsageError
from sim.report import defaults, digits, figures, labels, rows
from sim.results import CurveEntry, Results

MOST_ROWS, MOST_NOTEBOOK_ROWS, MOST_WORKINGS = 200, 12, 6
TITLES = {
    "thresholds": "Thresholds",
    "worst_case": "Worst cases",
    "risk": "Risks",
    "comparisons": "Paired comparisons",
    "theory": "Theory",
}
KINDS = {
    "lower": "lower bound",
    "minimax": "minimax risk",
    "upper": "upper bound",
    "exact": "exact",
    "asymptote": "asymptote",
}
# The columns that are shown as one: a number and the ends of its interval.
INTERVALS = {
    "exponent": ("ci_low", "ci_high"),
    "log_power": ("log_power_low", "log_power_high"),
    "difference": ("difference_low", "difference_high"),
    "ratio": ("ratio_low", "ratio_high"),
}


@dataclass(frozen=True)
class Listing:
    """The first rows of a table, as text."""

    heads: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    total: int
    file: str


def report(results: Results) -> str:
    checks = results.checks
    return _template("report.html").render(
        **_shared(results, MOST_ROWS),
        violated=_listing(checks[checks["status"] == "violated"], "checks", MOST_ROWS),
        untested=_listing(_untested(checks), "checks", MOST_ROWS),
        suspect=[
            _listing(
                _suspect(getattr(results, name)), name, MOST_ROWS, averages=rows.are_averages(results, name)
            )
            for name in rows.measured_tables(results)
        ],
        curves=_curves(results),
        spec=results.manifest["spec_text"]
        or json.dumps(results.manifest["spec"], indent=2, ensure_ascii=False),
        methods=methods(results),
    )


def notebook_html(results: Results) -> str:
    """A fragment whose styles touch nothing outside it."""
    return _template("notebook.html").render(**_shared(results, MOST_NOTEBOOK_ROWS))


def methods(results: Results) -> str:
    """A paragraph for a paper, on how the numbers were made."""
    manifest, spec = results.manifest, results.manifest["spec"]
    versions = ", ".join(f"{name} {version}" for name, version in manifest["versions"].items())
    tables = rows.measured_tables(results)
    if not tables and not manifest["complete"]:
        return f"The run was not completed, and has no values. Software: {versions}."
    if not tables:
        return f"All values were computed numerically, without simulation. Software: {versions}."
    measured = pd.concat([rows.measurements(results, name) for name in tables])
    reported = measured.dropna(subset="value")
    counts = (reported if len(reported) else measured)["replicates"]
    count = f"{counts.min():,.0f}" + (f" to {counts.max():,.0f}" if counts.max() > counts.min() else "")
    searched = " and ".join(manifest["searched"])
    # Losses and sums share replicates, so their counts of failures do not add up.
    failed = measured["failed"].any()
    sentences = {
        f"We estimated the {labels.statistic(manifest) or 'mean'} of each loss by Monte Carlo, "
        f"from {count} replicates for each reported value (seed {spec.get('seed', 0)}).": True,
        f"Sampling went on until the relative standard error reached {spec.get('precision')}, "
        "or the replicates reached their cap.": spec.get("precision"),
        "Replicates were drawn by importance sampling, and weighted by their likelihood ratios.": (
            spec.get("sampling") == "importance"
        ),
        f"The value of {searched} that meets the target was found by stochastic root finding.": (
            spec.get("solve")
        ),
        f"The risk was maximised over {searched} on one set of replicates, and reported on a fresh set.": (
            spec.get("worst_case")
        ),
        f"The value of {searched} was tuned with knowledge of the truth on one set of replicates, "
        "and the risk was reported on a fresh set.": spec.get("tune"),
        "Estimators that read the same data shared their draws, and their comparisons are paired.": (
            len(results.comparisons)
        ),
        "Error bars are pointwise 95% confidence intervals for the Monte Carlo error.": True,
        "Theory curves were computed with their own constants, and not fitted.": len(results.theory),
        "Some replicates failed; the values that they affect are marked.": failed,
        "The run was not completed.": not manifest["complete"],
        f"Software: {versions}.": True,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sim.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)


def _shared(results: Results, most: int) -> dict[str, Any]:
    measured = rows.measured_tables(results)
    names = [*measured, "comparisons"] if measured else ["theory"]
    verdicts = ["inconsistent", "inconclusive", "consistent", ""]
    rates = results.rates.sort_values("verdict", key=lambda column: column.map(verdicts.index), kind="stable")
    first = ["verdict", "claim", "estimator", "variable", "exponent", "expected"]
    rates = rates[[*first, *rates.columns.drop([*first, "truth"])]]
    return {
        "manifest": results.manifest,
        "statistic": labels.statistic(results.manifest),
        "checks": results.checks["status"].value_counts().to_dict(),
        "verdicts": results.rates["verdict"].value_counts().to_dict(),
        "failed": sum(int((getattr(results, name)["failed"] > 0).sum()) for name in measured),
        "rates": _listing(rates, "rates", most),
        "tables": {
            TITLES[name]: _listing(
                getattr(results, name), name, most, averages=rows.are_averages(results, name)
            )
            for name in names
        },
        "figures": _figures(results),
    }


def _figures(results: Results) -> list[dict[str, str]]:
    """A plot that cannot be drawn gives its reason, so that the rest of the report still stands."""
    found = []
    for plot in defaults.plots(results):
        try:
            ((name, image),) = figures.render(results, [plot], formats=["svg"]).items()
            found.append(
                {"name": name.removesuffix(".svg"), "image": base64.b64encode(image).decode(), "fault": ""}
            )
        except UsageError as error:
            found.append({"fault": str(error)})
    return found


def _text(value: Any) -> str:
    return (
        digits.plain(value, 6)
        if isinstance(value, int | float) and not isinstance(value, bool)
        else str(value)
    )


def _listing(frame: pd.DataFrame, name: str, most: int, *, averages: bool = False) -> Listing:
    shown = frame[:most].drop(columns=["working"], errors="ignore")
    numeric = [column for column in shown if pd.api.types.is_numeric_dtype(shown[column])]
    records = shown.to_dict("records")
    if "se" in shown:
        column = "risk" if "risk" in shown else "value"
        texts = digits.measurements([row | {"value": row[column]} for row in records], averages=averages)
        shown = shown.assign(**{column: texts}).drop(columns=["se", "ci_low", "ci_high"])
        shown = shown if shown["failed"].any() else shown.drop(columns="failed")
    for column, (low, high) in INTERVALS.items():
        if column in shown and low in shown:
            texts = [digits.interval(row[column], row[low], row[high]) for row in records]
            shown = shown.assign(**{column: texts}).drop(columns=[low, high])
    columns = {column: list(map(_text, shown[column].tolist())) for column in shown}
    columns = {column: texts for column, texts in columns.items() if set(texts) - {"", digits.MISSING}}
    body = [list(row) for row in zip(*columns.values(), strict=True)]
    return Listing(list(columns), [column in numeric for column in columns], body, len(frame), f"{name}.csv")


def _untested(checks: pd.DataFrame) -> pd.DataFrame:
    untested = checks[checks["status"] == "untested"]
    return (
        untested.groupby(["loss", "curve", "estimator", "note"], sort=False).size().reset_index(name="checks")
    )


def _suspect(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[
        (frame["failed"] > 0) | rows.doubtful(frame) | frame["risk" if "risk" in frame else "value"].isna()
    ]


def _curves(results: Results) -> list[dict[str, Any]]:
    """Each curve's statement, and its working at a few points spread over the grid."""
    found = []
    for name, curve in results.theory.groupby("curve", sort=False):
        some = curve[:: -(-len(curve) // MOST_WORKINGS)].reset_index(drop=True)
        working = pd.DataFrame([json.loads(text or "{}") for text in some["working"]], index=some.index)
        some = some.drop(columns=["curve", "kind"])
        some = some.join(working.rename(columns={key: f"{key} (working)" for key in some}))
        listing = _listing(some, "theory", MOST_WORKINGS)
        forms = [entry for entry in results.manifest["curves"] if entry["name"] == name]
        found.append(
            {
                "name": name,
                "kind": KINDS[curve["kind"].iloc[0]],
                "statement": [text for form in forms for text in _stated(form, len(forms) > 1)],
                "working": Listing(listing.heads, listing.numeric, listing.rows, len(curve), listing.file),
            }
        )
    return found


def _stated(curve: CurveEntry, one_of_several: bool) -> list[str]:
    about = f"For {', '.join([*curve['estimators'], *curve['losses']])}: " if one_of_several else ""
    return (about + curve["statement"]).split("\n\n")
