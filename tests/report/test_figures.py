import io
import itertools
import math
import re
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from sim.errors import UsageError
from sim.plot_spec import Plot
from sim.report import figures

SIZES = (10, 100, 1000, 10000)
CLAIM = [{"loss": "error", "formula": "d / n", "side": "equal", "estimators": ["mean"]}]


def drawn(ax, gid):
    return [line for line in ax.lines if line.get_gid() == gid]


def heights(ax, gid="measured"):
    return [list(line.get_ydata()) for line in drawn(ax, gid)]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts() if text.get_text()]


def shaded(ax, x, y):
    regions = [one for one in ax.collections if one.get_zorder() == 0]
    return any(path.contains_point((x, y)) for region in regions for path in region.get_paths())


def curve(name, kind, value, **more):
    return {"curve": name, "kind": kind, "value": value} | more


@pytest.fixture
def rates(study):
    grid = [{"d": d, "n": n} for d in (2, 20) for n in SIZES]
    return study(
        ["d", "n"],
        risk=[
            point | {"estimator": name, "truth": truth, "risk": factor * ease * point["d"] / point["n"]}
            for point in grid
            for name, factor in (("mean", 1), ("median", 1.5))
            for truth, ease in (("easy", 0.5), ("hard", 1))
        ],
        theory=[
            point | curve(name, "lower", factor * point["d"] / point["n"])
            for point in grid
            for name, factor in (("fano", 0.1), ("assouad", 0.2))
        ],
        rates=[{"d": d, "variable": "n", "exponent": slope} for d, slope in ((2, -0.98), (20, -1.03))],
        claims=CLAIM,
    )


def test_panels_show_the_worst_truth_with_its_own_slope(rates):
    figure = figures.plot(rates)
    for ax, d, slope in zip(figure.axes, (2, 20), ("−0.98", "−1.03"), strict=True):
        assert np.allclose(heights(ax), [[factor * d / n for n in SIZES] for factor in (1, 1.5)])
        assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
        assert [text.get_text() for text in ax.texts if text.get_gid() == "slope"] == [slope]
        assert shaded(ax, 100, 0.19 * d / 100)
        assert not shaded(ax, 100, 0.21 * d / 100)
    assert "worst case" in figure.axes[0].get_ylabel()


def test_a_claim_adds_its_ratio_which_divides_the_theory_too(rates):
    ax = figures.figures(rates)["ratio_vs_n"].axes[0]
    assert np.allclose(heights(ax), [[1] * 4, [1.5] * 4])
    bars = next(one for one in ax.collections if one.get_gid() == "interval")
    assert np.allclose(bars.get_segments()[0][:, 1], [0.9804, 1.0196])
    assert shaded(ax, 100, 0.19) or ax.get_ylim()[0] > 0.19


def test_a_chosen_truth_is_drawn_and_named(rates):
    ax = figures.plot(rates, truth="easy", estimators="mean", where={"d": 2}).axes[0]
    assert np.allclose(heights(ax), [[1 / n for n in SIZES]])
    assert "easy" in ax.get_title()
    assert "worst" not in ax.get_ylabel()


def test_an_estimator_keeps_its_look_when_others_are_left_out(rates):
    both = drawn(figures.plot(rates, where={"d": 2}).axes[0], "measured")
    (alone,) = drawn(figures.plot(rates, where={"d": 20}, estimators="median").axes[0], "measured")
    looks = [(line.get_color(), line.get_marker()) for line in (*both, alone)]
    assert looks[2] == looks[1]
    assert all(first != second for first, second in zip(*looks[:2], strict=True))


def test_a_falling_formula_turns_the_shading_over(rates):
    ax = figures.plot(rates, y="1 / risk", where={"d": 2}).axes[0]
    assert shaded(ax, 100, 260)
    assert not shaded(ax, 100, 240)


def test_with_several_series_only_what_all_bounds_rule_out_is_shaded(rates):
    (ax,) = figures.plot(rates, estimators="mean").axes
    assert shaded(ax, 100, 0.003)
    assert not shaded(ax, 100, 0.02)


@pytest.mark.parametrize(("other", "kept"), [(0.5, True), (2.0, False), (math.inf, False)])
def test_an_exact_curve_is_left_out_when_a_truth_it_misses_is_worse(study, other, kept):
    results = study(
        ["n"],
        risk=[
            {"n": n, "truth": truth, "risk": size / n}
            for n in SIZES
            for truth, size in (("a", 1), ("b", other))
        ],
        theory=[{"n": n} | curve("exact", "exact", 1 / n, truth="a", estimator="mean") for n in SIZES],
    )
    assert bool(drawn(figures.plot(results).axes[0], "exact")) == kept


def test_the_sum_is_drawn_and_its_bound_is_not_put_under_one_term(study):
    results = study(
        ["n"],
        risk=[
            {"n": n, "truth": truth, "risk": risk}
            for n in SIZES
            for truth, risk in (("null", 0.1), ("sum", 0.3))
        ],
        theory=[{"n": n} | curve("le_cam", "lower", 0.25) for n in SIZES],
    )
    total, term = (figures.plot(results, truth=truth).axes[0] for truth in (None, "null"))
    assert (heights(total), heights(total, "le_cam")) == ([[0.3] * 4], [[0.25] * 4])
    assert (heights(term), heights(term, "le_cam")) == ([[0.1] * 4], [])


def test_odd_points_are_marked(study):
    odd = [
        {"risk": 0.1},
        {"risk": 0, "ci_high": 0.003},
        {"risk": math.inf},
        {"risk": math.nan, "failed": 1000},
        {"risk": 0.2, "failed": 3},
        {"risk": 0.3, "trusted": False},
    ]
    results = study(["n"], risk=[row | {"n": n} for n, row in enumerate(odd, 1)], complete=False)
    figure = figures.plot(results, yscale="log")
    ax = figure.axes[0]
    meanings = ("upper limit (95%)", "infinite", "no value", "some replicates failed", "interval not trusted")
    assert [list(drawn(ax, meaning)[0].get_xdata()) for meaning in meanings] == [[2], [3], [4], [5], [6]]
    assert heights(ax, meanings[0]) == [[0.003]]
    assert ax.get_ylim()[0] < 0.003
    assert set(map(str.capitalize, meanings)) <= set(legend(figure))
    assert "Incomplete" in figure.get_suptitle()


def test_a_vanishing_curve_does_not_set_the_range(study):
    results = study(
        ["n"],
        risk=[{"n": n, "risk": 1 / n} for n in SIZES],
        theory=[{"n": n} | curve("le_cam", "lower", 0.05 * math.exp(-n / 20)) for n in SIZES],
    )
    assert 1e-6 < figures.plot(results).axes[0].get_ylim()[0] < 1e-4


def test_an_estimator_that_ignores_x_is_drawn_along_it(study):
    rows = [{"b": b, "risk": b} for b in (1, 2, 3)] + [{"estimator": "plain", "risk": 2.5}]
    assert sorted(heights(figures.plot(study(["b"], risk=rows)).axes[0])) == [[1, 2, 3], [2.5] * 3]


def test_paired_entries_make_one_line_and_crossed_grids_two_figures(study):
    paired = study(["d", "n"], risk=[{"d": n // 10, "n": n, "risk": n} for n in SIZES])
    assert heights(figures.plot(paired).axes[0]) == [list(SIZES)]
    cross = {(d, 100) for d in (1, 2, 4, 8)} | {(2, n) for n in SIZES}
    found = figures.figures(
        study(["d", "n"], risk=[{"d": d, "n": n, "risk": d / n} for d, n in sorted(cross)])
    )
    assert heights(found["risk_vs_d"].axes[0]) == [[0.01, 0.02, 0.04, 0.08]]
    assert heights(found["risk_vs_n"].axes[0]) == [[2 / n for n in SIZES]]


@pytest.mark.parametrize("decreasing", [True, False])
def test_thresholds_shade_the_side_that_is_ruled_out(study, decreasing):
    necessary = 1.0 if decreasing else 3.0
    working = f'{{"decreasing": {str(decreasing).lower()}}}'
    results = study(
        ["d"],
        spec={"solve": {"for": "mu", "risk": 0.1}, "statistic": {"quantile": 0.99}},
        searched=["mu"],
        thresholds=[
            {"d": d, "parameter": "mu", "truth": truth, "value": value, "risk_falls": decreasing}
            for d in (1, 2, 3)
            for truth, value in (("a", 1.9), ("b", 2.1))
        ],
        theory=[
            {"d": d} | curve("fano", "lower", necessary, parameter="mu", working=working) for d in (1, 2, 3)
        ],
    )
    ax = figures.plot(results).axes[0]
    assert heights(ax) == [[2.1 if decreasing else 1.9] * 3]
    assert shaded(ax, 2, 0.99 if decreasing else 3.01)
    assert not shaded(ax, 2, 2)
    assert "0.99 quantile" in ax.get_ylabel()


def test_a_heat_map_draws_the_boundary_where_the_theory_crosses_the_level(study):
    grid = [{"a": a, "b": b} for a in range(1, 7) for b in range(1, 7)]
    results = study(
        ["a", "b"],
        risk=[point | {"risk": (point["a"] + point["b"]) / 12} for point in grid],
        theory=[point | curve("fano", "lower", (point["a"] + 2 * point["b"]) / 20) for point in grid],
    )
    ax = figures.plot(results, kind="heatmap", x="a", y="b", level=0.45).axes[0]
    (boundary,) = drawn(ax, "fano")
    assert np.allclose(boundary.get_xydata() @ [1, 2], 9)
    (mesh,) = ax.collections
    centres = np.array([path.vertices[:4].mean(axis=0) for path in mesh.get_paths()])
    assert np.allclose(mesh.get_facecolor(), matplotlib.colormaps["viridis"](centres.sum(axis=1) / 12))


def test_curves_alone_with_words_negative_and_infinite_values(study):
    theory = [
        {"law": law, "n": n} | curve(name, "exact", math.inf if (law, n) == ("uniform", 1) else sign / n)
        for law in ("uniform", "gamma")
        for n in (1, 2, 3)
        for name, sign in (("first", 1), ("second", -1))
    ]
    results = study(["law", "n"], theory=theory)
    ax = figures.plot(results).axes[0]
    assert [-1, -1 / 2, -1 / 3] in heights(ax, "second")
    assert drawn(ax, "infinite")
    words = figures.plot(results, x="law", where={"n": 2}).axes[0]
    assert [text.get_text() for text in words.get_xticklabels()] == ["uniform", "gamma"]


def test_one_point_is_drawn_by_estimator(study):
    results = study(
        ["n"], risk=[{"n": 5, "estimator": name, "risk": risk} for name, risk in (("a", 1), ("b", 2))]
    )
    (figure,) = figures.figures(results).values()
    assert heights(figure.axes[0]) == [[1], [2]]


def test_a_large_grid_gives_few_panels_and_says_what_it_left_out(study):
    names = list("abcde")
    grid = itertools.product(range(1, 9), *[range(1, 5)] * 4)
    results = study(
        names, risk=[dict(zip(names, point, strict=True)) | {"risk": sum(point)} for point in grid]
    )
    figure = figures.plot(results)
    assert len(figure.axes) <= 6
    assert "of 4 values" in figure.legends[0].get_title().get_text()
    assert all(np.all(np.diff(line) == 1) and len(line) == 8 for ax in figure.axes for line in heights(ax))


@pytest.mark.parametrize(
    ("preset", "width", "font"), [("column", 3.25, 8), ("wide", 6.75, 9), ("slide", 40 / 3, 20)]
)
def test_presets_have_their_size_and_a_legend_clear_of_the_panels(rates, preset, width, font):
    figure = figures.plot(rates, preset=preset)
    content = io.BytesIO()
    with matplotlib.rc_context({"savefig.bbox": "tight", "pdf.fonttype": 3}):
        figure.savefig(content, format="pdf")
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content.getvalue())[1]) == pytest.approx(72 * width)
    assert b"/Type3" not in content.getvalue()
    assert b"/FontFile2" in content.getvalue()
    box = figure.legends[0].get_window_extent()
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
    for ax in figure.axes:
        assert not box.overlaps(ax.get_tightbbox())
        assert {text.get_fontsize() for text in (ax.xaxis.label, *ax.get_yticklabels())} == {font}


def test_bytes_repeat_whatever_the_users_settings_which_are_left_alone(rates):
    def files():
        return figures.render(rates, [Plot(where={"d": 2})], formats=("png", "pdf", "svg"))

    first = files()
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        before = dict(matplotlib.rcParams.copy())
        assert files() == first
        assert dict(matplotlib.rcParams.copy()) == before
    assert Image.open(io.BytesIO(first["risk_vs_n.png"])).width == 920


def test_pyplot_is_not_imported():
    code = "import sys, sim.report.page; sys.exit('matplotlib.pyplot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_users_text_stays_text(study):
    name = r"_my $\bad{$ est"
    results = study(["n"], risk=[{"n": n, "estimator": name, "loss": "$a_$", "risk": n} for n in SIZES])
    plots = [Plot(name="../../A $", title=r"$5 \frac or $6", xlabel="$^$"), Plot(name="a"), Plot(name="..")]
    files = figures.render(results, plots, formats=["svg"])
    assert list(files) == ["A.svg", "a_2.svg", "figure.svg"]
    assert legend(figures.plot(results)) == [name.replace("$", r"\$")]


def test_drawing_into_given_axes(rates):
    figure = Figure()
    ax = figure.add_subplot()
    assert figures.plot(rates, ax, where={"d": 2}) is figure
    assert len(heights(ax)) == 2
    with pytest.raises(UsageError, match="one panel"):
        figures.plot(rates, ax)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"x": "nn"}, "Did you mean 'n'"),
        ({"y": "n * rsik"}, "Did you mean 'risk'"),
        ({"series": "estimater"}, "Did you mean 'estimator'"),
        ({"estimators": "medain"}, "Did you mean 'median'"),
        ({"curves": "fanno"}, "Did you mean 'fano'"),
        ({"loss": "eror"}, "Did you mean 'error'"),
        ({"preset": "colum"}, "Did you mean 'column'"),
        ({"panel": "d"}, "Did you mean 'panels'"),
        ({"where": {"d": 3}}, "Valid names: 2, 20"),
        ({"xscale": "logs"}, "xscale"),
        ({"table": "thresholds"}, "no thresholds table"),
        ({"kind": "heatmap", "where": {"d": 2}}, "two swept entries"),
    ],
)
def test_bad_names_are_refused(rates, keys, message):
    with pytest.raises(UsageError, match=message):
        figures.plot(rates, **keys)


def test_an_entry_that_only_another_loss_reads_makes_no_lines(study):
    risk = [
        {"n": n, "eps": eps, "loss": loss, "truth": truth, "risk": value}
        for n in SIZES
        for eps in (0.1, 0.2)
        for loss, truth, value in (("tv", "hard", 1 / n), ("tv", "prior", eps / n), ("tail", "hard", eps / n))
    ]
    found = figures.figures(study(["n", "eps"], risk=risk))
    assert heights(found["tv_risk_vs_n"].axes[0]) == [[1 / n for n in SIZES]]
    assert len(heights(found["tail_risk_vs_n"].axes[0])) == 2


def test_an_entry_that_is_both_swept_and_searched(study):
    results = study(
        ["n", "theta"],
        searched=["theta"],
        spec={"worst_case": {"over": "theta"}},
        risk=[{"n": 1, "theta": theta, "risk": theta} for theta in (1, 2, 3)],
        worst_case=[{"n": n, "theta": 1 / n, "risk": n} for n in SIZES],
    )
    assert heights(figures.plot(results, table="risk").axes[0]) == [[1, 2, 3]]
    assert heights(figures.plot(results).axes[0]) == [list(SIZES)]
    assert heights(figures.plot(results, y="theta").axes[0]) == [[1 / n for n in SIZES]]


def test_mathematics_in_labels_is_by_request(rates):
    assert figures.plot(rates, xlabel=r"$\mu$", math=True).axes[0].get_xlabel() == r"$\mu$"
    with pytest.raises(UsageError, match="cannot typeset"):
        figures.plot(rates, xlabel=r"$\frac$", math=True)


def test_entry_paired_with_the_panels_drops_no_panel(study):
    risk = [
        {"s": s, "L": 10 * s, "n": n, "estimator": estimator, "risk": 1 / n}
        for s in (1, 2)
        for n in (10, 100, 1000)
        for estimator in "abc"
    ]
    figure = figures.plot(study(["s", "L", "n"], risk=risk), x="n", panels="s")
    assert sum(ax.has_data() for ax in figure.axes) == 2


def bars(ax):
    (found,) = [one for one in ax.collections if one.get_gid() == "interval"]
    return [list(segment[:, 1]) for segment in found.get_segments()]


@pytest.mark.parametrize(
    ("y", "meaning", "limit"),
    [
        ("1 / risk", "lower", 250),
        ("-log(risk)", "lower", math.log(250)),
        ("log(risk)", "upper", -math.log(250)),
    ],
)
@pytest.mark.parametrize("others", [[], [{"n": 2, "risk": 0.1}]])
def test_a_formula_turns_a_zero_into_the_limit_on_its_side(study, y, meaning, limit, others):
    results = study(["n"], risk=[{"n": 1, "risk": 0, "ci_high": 0.004}, *others])
    ax = figures.plot(results, x="n", y=y, yscale="log" if limit > 0 else "linear").axes[0]
    assert heights(ax, f"{meaning} limit (95%)") == [[pytest.approx(limit)]]
    assert ax.get_ylim()[0] < limit < ax.get_ylim()[1]
    assert not drawn(ax, "infinite") + drawn(ax, "no value")


@pytest.mark.parametrize(("y", "expected"), [("1 / risk", 0), ("risk / (1 + risk)", 1), ("n", 1)])
def test_a_formula_applies_to_infinite_values(study, y, expected):
    results = study(
        ["n"],
        risk=[{"n": 1, "risk": math.inf}, {"n": 2, "risk": 1}],
        theory=[{"n": n} | curve("exact", "exact", value) for n, value in ((1, math.inf), (2, 1))],
    )
    ax = figures.plot(results, y=y, yscale="linear").axes[0]
    assert heights(ax)[0][0] == expected
    assert not drawn(ax, "infinite")


def test_an_interval_is_the_whole_of_its_image(study):
    ends = [(1, 0.1, 0, 0.5), (2, 0.95, 0.85, 1.05)]
    results = study(["n"], risk=[{"n": n, "risk": risk, "ci_low": a, "ci_high": b} for n, risk, a, b in ends])
    ax = figures.plot(results, y="1 / risk").axes[0]
    assert bars(ax)[0][0] == 2
    assert bars(ax)[0][1] > ax.get_ylim()[1]
    assert np.allclose(bars(figures.plot(results, y="abs(risk - 1)", yscale="linear").axes[0])[1], [0, 0.15])


def test_a_formula_that_turns_shades_nothing(rates):
    ax = figures.plot(rates, y="abs(n * risk - d)", where={"d": 2}).axes[0]
    assert "Ruled out in the worst case" not in legend(ax.figure)


@pytest.mark.parametrize("missing", [SIZES, (100,)])
def test_nothing_is_shaded_where_a_series_has_no_bound(study, missing):
    grid = [{"d": d, "n": n} for d in (1, 100) for n in SIZES]
    bounded = [point for point in grid if point["d"] > 1 or point["n"] not in missing]
    results = study(
        ["d", "n"],
        risk=[point | {"risk": point["d"] / point["n"]} for point in grid],
        theory=[point | curve("fano", "lower", point["d"] / point["n"] / 2) for point in bounded],
    )
    (ax,) = figures.plot(results).axes
    assert not shaded(ax, 100, 0.004)
    assert shaded(ax, 1001, 0.0004) == (1000 not in missing)


def test_each_loss_has_its_own_side_and_its_own_best_bound(study):
    grid = [{"d": d, "n": n, "parameter": "mu"} for d in (1, 2, 3) for n in (1, 2, 3)]
    losses = {"falling": True, "rising": False}
    results = study(
        ["d", "n"],
        spec={"solve": {"for": "mu", "risk": 0.1}},
        searched=["mu"],
        thresholds=[
            point | {"loss": loss, "value": 2.0, "risk_falls": falls}
            for point in grid
            for loss, falls in losses.items()
        ],
        theory=[
            point | curve(name, "lower", 2 + gap * point["d"] * (-1) ** falls, loss=loss)
            for point in grid
            for loss, falls in losses.items()
            for name, gap in (("near", 0.1), ("far", 0.15))
        ],
    )
    falling, rising = figures.plot(results, x="d", where={"n": 1}).axes
    assert [shaded(falling, 2, y) for y in (1.79, 1.81)] == [True, False]
    assert [shaded(rising, 2, y) for y in (2.19, 2.21)] == [False, True]
    ax = figures.plot(results, kind="heatmap", x="d", y="n", loss="rising", level=2.2).axes[0]
    assert np.allclose(drawn(ax, "near")[0].get_xdata(), 2)


def test_a_heat_map_of_curves_alone(study):
    theory = [{"a": a, "b": b} | curve("exact", "exact", a + b) for a in (1, 2, 3) for b in (1, 2, 3)]
    ax = figures.plot(study(["a", "b"], theory=theory), kind="heatmap", x="a", y="b", level=3.5).axes[0]
    assert np.allclose(drawn(ax, "exact")[0].get_xydata().sum(axis=1), 3.5)


@pytest.mark.parametrize("decades", [3, 9, 17, 58, 250])
def test_decade_ticks_include_one(study, decades):
    results = study(
        ["n"], risk=[{"n": 1, "risk": 0.3}, {"n": 2, "risk": 10.0**-decades}, {"n": 3, "risk": 1}]
    )
    ax = figures.plot(results, yscale="log").axes[0]
    bottom, top = ax.get_ylim()
    ticks = [tick for tick in ax.get_yticks() if bottom <= tick <= top]
    assert 3 <= len(ticks) <= 8
    assert ticks[-1] == 1


def test_a_ratio_is_to_the_claim_about_what_is_drawn(study):
    claims = [("a", "mean", "1 / n"), ("a", "median", "1 / sqrt(n)"), ("b", "mean", "1")]
    results = study(
        ["n"],
        risk=[
            {"n": n, "loss": loss, "estimator": name, "risk": n**-power}
            for n in SIZES
            for (loss, name, _), power in zip(claims, (1, 0.5, 0), strict=True)
        ],
        claims=[{"loss": loss, "estimators": [name], "formula": text} for loss, name, text in claims],
    )
    assert np.allclose(heights(figures.plot(results, kind="ratio", loss="a", estimators="median").axes[0]), 1)
    with pytest.raises(UsageError, match="different claims"):
        figures.plot(results, x="n", kind="ratio", series="loss", estimators="mean")
    assert figures.plot(results, x="n", series="loss", estimators="mean").axes[0].get_ylabel() == "risk"
