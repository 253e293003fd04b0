"""Real kills, real Ctrl-C and real crashes."""

import json
import os
import signal

import pandas as pd
import psutil
import pytest

# The estimator logs its calls, and is slow only while the file `slow` exists.
PLUGIN = """
    import os, time

    def mean(x):
        if os.path.exists("slow"):
            with open("calls", "a") as log:
                log.write(".")
            time.sleep(0.004)
        return x.mean(axis=0)
"""
BASE = "problem: normal_means\nestimators: [est.py:mean]\ntheory: []\n"
STUDIES = {
    "grid": "sweep: {d: 2, n: [4, 8], norm: 1}\nreplicates: 4000",
    "precision": "sweep: {d: 2, n: [4, 8], norm: 1}\nprecision: 0.015",
    "solve": "sweep: {d: 2, n: 4, norm: 1}\nsolve: {for: sigma, risk: 0.5, between: [0.2, 5]}",
    "worst_case": "sweep: {d: 2, n: 4}\nreplicates: 1000\nworst_case: {over: norm, between: [0, 1]}",
}


@pytest.fixture
def under_way(tmp_path, write, start, until):
    """A run that has been simulating for over two seconds, and its processes."""

    def under_way(study):
        write("est.py", PLUGIN)
        write("spec.yaml", BASE + STUDIES[study])
        write("slow", "")
        calls = write("calls", "")
        process = start("sim", "run", "spec.yaml", "--out", "out", "--no-plots", "--jobs", 2)
        until(lambda: calls.stat().st_size > 1100)
        return process, psutil.Process(process.pid).children(recursive=True)

    return under_way


def gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


@pytest.mark.parametrize("study", STUDIES)
def test_run_resumes_after_kill_9_with_the_same_bytes(tmp_path, under_way, until, command, tables, study):
    process, workers = under_way(study)
    process.kill()
    until(lambda: gone(workers))
    (tmp_path / "slow").unlink()
    simulated = {}
    for out in ("out", "unbroken"):
        assert command("run", "spec.yaml", "--out", out, "--no-plots").returncode == 0
        simulated[out] = json.loads((tmp_path / out / "manifest.json").read_text())["simulated"]
    assert tables(tmp_path / "out") == tables(tmp_path / "unbroken")
    assert simulated["out"] < simulated["unbroken"]


def test_ctrl_c_leaves_a_marked_partial_result_and_no_worker(tmp_path, under_way, until):
    process, workers = under_way("grid")
    os.killpg(process.pid, signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    until(lambda: gone(workers))
    assert process.returncode == 1
    assert "To go on, run the same command" in output
    assert "Traceback" not in output
    risk = pd.read_csv(tmp_path / "out/risk.csv")
    assert 0 < risk["replicates"].sum() <= (tmp_path / "calls").stat().st_size
    assert risk["note"].str.contains("incomplete").all()
    assert json.loads((tmp_path / "out/manifest.json").read_text())["complete"] is False


def test_crash_in_a_worker_names_the_cell(write, command):
    write("est.py", "import os\ndef mean(x, n):\n    return os.abort() if n == 7 else x.mean(axis=0)")
    write("spec.yaml", BASE + "sweep: {d: 2, n: [5, 6, 7, 8], norm: 1}\nreplicates: 100")
    crashed = command("run", "spec.yaml", "--out", "out", "--no-plots")
    assert crashed.returncode == 1
    assert "no memory left) while running mean at d=2, n=7, norm=1, truth flat." in crashed.stderr


def test_worker_that_dies_once_costs_nothing(tmp_path, write, command, tables):
    code = """
        import os

        def mean(x):
            if os.path.exists("once"):
                os.remove("once")
                os._exit(9)
            return x.mean(axis=0)
    """
    write("est.py", code)
    write("spec.yaml", BASE + "sweep: {d: 2, n: [5, 6], norm: 1}\nreplicates: 300")
    write("once", "")
    for out in ("broken", "unbroken"):
        assert command("run", "spec.yaml", "--out", out, "--no-plots", "--jobs", 1).returncode == 0
    assert tables(tmp_path / "broken") == tables(tmp_path / "unbroken")
