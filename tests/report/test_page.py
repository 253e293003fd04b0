from html.parser import HTMLParser

import pytest

from sim.report import page

MARKUP = '<script src="x.js">&"</script>'


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def results(study):
    return study(
        ["n"],
        title=MARKUP,
        spec_text=f"title: {MARKUP}",
        failures=[f"ValueError: {MARKUP}"],
        absent=[{"name": "assouad", "reason": "needs even K", "points": 2}],
        curves=[
            {
                "name": "fano",
                "label": "Fano",
                "statement": "At least 1 - I / log M.",
                "losses": ["error"],
                "estimators": [],
            }
        ],
        risk=[{"n": n, "estimator": MARKUP, "risk": 1 / n, "failed": int(n == 5)} for n in range(1, 251)],
        theory=[{"n": 1, "curve": "fano", "kind": "lower", "value": 0.5, "working": '{"M": 4321}'}],
        checks=[
            {"n": 1, "curve": "fano", "status": "violated", "ratio": 0.4},
            {"n": 2, "curve": "fano", "status": "untested", "note": "no prior"},
        ],
    )


def test_the_report_is_whole_self_contained_and_keeps_text_as_text(results):
    parsed = Parsed(page.report(results))
    assert "script" not in parsed.tags
    assert "img" in parsed.tags
    assert all(link.startswith(("#", "data:")) for link in parsed.links)
    expected = [
        *("1 violated", "200 of 250 rows", "At least 1 - I / log M.", "4321", f"ValueError: {MARKUP}"),
        *("no prior", "needs even K", f"title: {MARKUP}", "1,000 replicates", "seed 7", "minimax-sim 1.0"),
    ]
    places = [parsed.text.index(words) for words in expected]
    assert places == sorted(places)


def test_the_notebook_form_is_a_short_fragment(results):
    parsed = Parsed(page.notebook_html(results))
    assert {"img", "table"} <= set(parsed.tags)
    assert not {"html", "body", "script"} & set(parsed.tags)
    assert "12 of 250 rows" in parsed.text


def test_a_bad_plot_does_not_cost_the_report(study):
    results = study(["n"], spec={"plots": [{"x": "m"}]}, risk=[{"n": 1, "risk": 1.0}])
    assert "could not be drawn: unknown entry 'm'" in Parsed(page.report(results)).text


def test_the_methods_of_a_search_that_was_cut_short(study):
    assert "without simulation" not in page.methods(study(["n"], complete=False))


def test_the_methods_count_the_replicates_of_reported_values(study):
    risk = [{"n": 1, "risk": 1.0}, {"n": 2, "risk": float("nan"), "replicates": 16, "failed": 16}]
    assert "from 1,000 replicates" in page.methods(study(["n"], risk=risk))
