import json
import os
import pty
import re
import resource
import subprocess
import sys

import jsonschema
import pytest
from ruamel.yaml import YAML

from sim import problems
from sim.cli.browsing import described
from sim.spec.shipped import experiments, point_of

TINY = "{problem: normal_means, sweep: {d: 5, n: [10, 100, 1000]}, estimators: sample_mean}"


def test_exit_statuses(write, command, tmp_path):
    write("tiny.yaml", TINY)
    done = command("run", "tiny.yaml")
    assert done.returncode == 0
    assert all(part in done.stdout for part in ("0 violated", "Gap", "Files in results/tiny"))
    assert {".png", ".pdf", ".csv", ".json"} <= {
        path.suffix for path in (tmp_path / "results/tiny").iterdir()
    }
    assert command("run", "tiny.yaml", "--no-plots", "--set", "rate=d/sqrt(n)").returncode == 3
    for arguments in (["tiny.yaml", "--set", "sweep.n=2.5"], ["tiny.yaml", "--jobs", "0"], ["absent.yaml"]):
        refused = command("run", *arguments)
        assert refused.returncode == 2
        assert refused.stderr.startswith("error: ")


def test_wrong_name_lists_the_valid_ones(command):
    refused = command("run", "sparce")
    assert refused.returncode == 2
    assert all(name in refused.stderr for name in ("Did you mean 'sparse'", *experiments()))


def test_list_and_describe(command):
    listing = command("list").stdout
    assert all(name in listing for name in (*experiments(), *problems.CATALOGUE))
    assert all(point_of(path) for path in experiments().values())
    assert "james_stein" in command("describe", "normal_means").stdout


@pytest.mark.parametrize("name", problems.CATALOGUE)
def test_everything_in_a_problem_is_described(name):
    entries = [line for line in described(name).splitlines() if line.startswith("- ")]
    assert [line for line in entries if not re.match(r"- `[^`]+`( \(.*?\))?: \S", line)] == []


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["run", "wrong.yaml"]])
def test_quick_commands_import_nothing_heavy(write, command, arguments):
    write("wrong.yaml", TINY.replace("sample_mean", "mean"))
    imports = command(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "typer" in imports
    assert [
        name for name in ("numba", "pandas", "matplotlib", "scipy.special") if f" {name}\n" in imports
    ] == []


@pytest.mark.parametrize("options", [[], ["--plugin"]])
def test_new_writes_a_valid_study_and_overwrites_nothing(command, tmp_path, options):
    assert command("new", "my study", *options).returncode == 0
    text = (tmp_path / "my study.yaml").read_text()
    schema = json.loads((tmp_path / text.splitlines()[0].partition("$schema=")[2]).read_text())
    jsonschema.validate(YAML(typ="safe").load(text), schema)
    checked = command("check", "my study.yaml")
    assert checked.returncode == 0
    assert "Time: about" in checked.stdout
    assert command("new", "my study").returncode == 2
    assert (tmp_path / "my study.yaml").read_text() == text


def test_check_reports_a_failing_estimator(write, command):
    write("est.py", "def bad(x):\n    raise KeyError('mine')")
    write("spec.yaml", TINY.replace("sample_mean", "'est.py:bad'"))
    checked = command("check", "spec.yaml")
    assert checked.returncode == 1
    assert "KeyError: 'mine'" in checked.stderr


def test_plot_table_and_report_read_a_folder_without_its_store(write, command, tmp_path):
    write("tiny.yaml", TINY)
    command("run", "tiny.yaml", "--out", "out", "--no-plots")
    (tmp_path / "out/store.sqlite").unlink()
    assert (
        command(
            "plot", "out", "--x", "d/n", "--name", "mine", "--format", "svg", "--preset", "column"
        ).returncode
        == 0
    )
    assert "<svg" in (tmp_path / "out/mine.svg").read_text()
    assert r"\toprule" in command("table", "out", "--where", "n=10,100").stdout
    assert command("report", "out").returncode == 0
    assert "<html" in (tmp_path / "out/report.html").read_text()
    assert command("plot", "out", "--x", "m").returncode == 2
    assert command("table", "nowhere").returncode == 2
    assert not (tmp_path / "out/store.sqlite").exists()


def test_shell_completes_experiment_names(command):
    asking = {
        "_MINIMAX_SIM_COMPLETE": "complete_bash",
        "COMP_WORDS": "minimax-sim run sparse_",
        "COMP_CWORD": "2",
    }
    assert command(env=os.environ | asking).stdout.split() == ["sparse_threshold"]


def test_huge_replicate_is_refused_before_anything_is_allocated(write, command):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    write("spec.yaml", TINY.replace("d: 5", "d: 1e13"))
    refused = command("run", "spec.yaml", preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert refused.returncode == 2
    assert "the limit is 2 GiB" in refused.stderr


def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(write, command, tmp_path):
    write("est.py", "import time\ndef slow(x):\n    time.sleep(0.01)\n    return x[0]")
    write("spec.yaml", "{problem: normal_means, sweep: {d: 1, n: 1, norm: 0}, estimators: 'est.py:slow'}")
    arguments = ["run", "spec.yaml", "--no-plots", "--fresh", "--jobs", "1", "--set"]
    plain = command(*arguments, "replicates=250").stderr
    assert "% after" in plain
    assert "\x1b" not in plain
    reader, terminal = pty.openpty()
    words = [sys.executable, "-m", "sim", *arguments, "replicates=50"]
    subprocess.run(
        words, cwd=tmp_path, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True, timeout=90
    )
    assert "━" in os.read(reader, 4096).decode(errors="ignore")
    os.close(reader)
    os.close(terminal)
