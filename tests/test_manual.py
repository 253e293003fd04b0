"""The manual's examples run as they stand, each page in an empty folder."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sim.results import COLUMNS
from sim.spec.shipped import experiments

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def steps(page):
    """Each block that is to be written or run, as (language, file name, text)."""
    blocks = re.findall(
        r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', page.read_text(encoding="utf-8"), re.S | re.M
    )
    return [
        (language, name, text)
        for language, name, text in blocks
        if name
        or language in ("python", "console")
        or (language == "yaml" and re.search("^problem:", text, re.M))
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if steps(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, write, command):
    shutil.copy(DOCS / "titanic.csv", tmp_path)
    runs, script = [], ""
    for language, name, text in steps(page):
        if name:
            write(name, text)
        elif language == "python":
            script += text
        elif language == "yaml":
            runs.append(command("run", write("example.yaml", text)))
        else:
            lines = [
                shlex.split(line[2:], comments=True) for line in text.splitlines() if line.startswith("$ ")
            ]
            assert {words[0] for words in lines} == {"minimax-sim"}
            runs += [command(*words[1:]) for words in lines]
    if script:
        words = [sys.executable, write("page_examples.py", script)]
        runs.append(subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=200))
    assert [run.stdout + run.stderr for run in runs if run.returncode] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_generated_pages_are_current():
    catalogue = runpy.run_path(str(DOCS / "build.py"))["catalogue"]()
    assert (DOCS / "catalogue.md").read_text(encoding="utf-8") == catalogue, "run `make gallery`"
    assert {path.stem for path in (DOCS / "gallery").iterdir()} == set(experiments())


def test_output_columns_are_as_documented():
    text = (DOCS / "outputs.md").read_text(encoding="utf-8")
    assert [name for name, columns in COLUMNS.items() if f"`{', '.join(columns[1:])}`" not in text] == []
