import os
import resource

import pytest

import sim
from sim.study.folder import Folder

SPEC = {"problem": "normal_means", "sweep": {"d": 5, "n": [10, 20], "norm": 1}, "replicates": 100}
ONE = SPEC | {"estimators": "sample_mean"}


def names(folder):
    return {path.name for path in folder.iterdir()} - {"store.sqlite", ".written.json"}


def test_stale_files_go_and_others_files_stay(tmp_path):
    for name in ("notes.txt", "mine.csv", "mine.png"):
        (tmp_path / name).write_text("mine")
    sim.run(SPEC | {"plots": [{"name": "old"}, {"name": "../edited"}]}, out=tmp_path)
    assert {"old.png", "old.pdf", "comparisons.csv"} <= names(tmp_path)
    (edited,) = tmp_path.glob("*edited.pdf")
    edited.write_text("touched up by hand")
    sim.run(ONE, out=tmp_path, plots=False, fresh=True)
    ours = {"risk.csv", "theory.csv", "checks.csv", "manifest.json"}
    assert names(tmp_path) == ours | {"notes.txt", "mine.csv", "mine.png", edited.name}


def test_report_stays_only_while_its_numbers_do(tmp_path):
    sim.run(ONE, out=tmp_path, plots=False)
    Folder(tmp_path).add({"report.html": b"page"})
    sim.run(ONE, out=tmp_path, plots=False)
    assert "report.html" in names(tmp_path)
    sim.run(ONE | {"seed": 2}, out=tmp_path, plots=False)
    assert "report.html" not in names(tmp_path)


def test_anothers_file_with_one_of_our_names_is_never_overwritten(tmp_path):
    (tmp_path / "risk.csv").write_text("mine")
    with pytest.raises(sim.UsageError, match="was not written by minimax-sim"):
        sim.run(ONE, out=tmp_path, fresh=True)
    assert os.listdir(tmp_path) == ["risk.csv"]
    assert (tmp_path / "risk.csv").read_text() == "mine"


def test_full_disk_leaves_the_old_files_whole(tmp_path, write, command):
    write("spec.yaml", "{problem: normal_means, sweep: {d: 5, n: [10, 20]}, replicates: 100}")
    assert command("run", "spec.yaml", "--out", "out", "--no-plots").returncode == 0
    before = {name: (tmp_path / "out" / name).read_bytes() for name in names(tmp_path / "out")}

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    failed = command(
        "run", "spec.yaml", "--out", "out", "--no-plots", "--set", "title=New", preexec_fn=fill_up
    )
    assert failed.returncode == 1
    assert "Traceback" not in failed.stderr
    assert {name: (tmp_path / "out" / name).read_bytes() for name in names(tmp_path / "out")} == before


def test_output_that_was_edited_is_kept_beside_the_new_one(tmp_path):
    sim.run(ONE, out=tmp_path, plots=False)
    (tmp_path / "risk.csv").write_text("my notes")
    result = sim.run(ONE, out=tmp_path, plots=False)
    assert (tmp_path / "risk.csv").read_text() == result.csv["risk"]
    assert [path.read_text() for path in tmp_path.glob("risk.edited-*.csv")] == ["my notes"]
