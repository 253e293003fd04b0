import sqlite3
from contextlib import closing

import pytest

import sim
from sim.engine import store

SPEC = {
    "problem": "normal_means",
    "sweep": {"d": 3, "n": [10, 20], "norm": 1},
    "estimators": ["sample_mean"],
    "replicates": 3000,
    "theory": [],
}


def run(folder, **changes):
    return sim.run(SPEC | changes, out=folder, plots=False)


def simulated(folder, **changes):
    return run(folder, **changes).manifest["simulated"]


def test_only_new_work_is_run(tmp_path):
    assert simulated(tmp_path) == 6000
    assert simulated(tmp_path, title="Another", sweep={"norm": 1.0, "n": [20, 10.0], "d": 3}) == 0
    assert simulated(tmp_path, plots=[{"x": "n"}], theory=["fano"]) == 0
    assert simulated(tmp_path, sweep={"d": 3, "n": [10, 15, 20], "norm": 1}) == 3000
    # The last chunk, which was cut short, is drawn again in full.
    assert 2 * 1000 <= simulated(tmp_path, replicates=4000) <= 2 * (1000 + 512)
    assert simulated(tmp_path, seed=1) == 6000


@pytest.mark.parametrize("extra", [{}, {"statistic": {"quantile": 0.9}}, {"precision": 0.02}])
def test_reused_work_gives_the_bytes_of_a_fresh_run(tmp_path, extra):
    both = {"estimators": ["sample_mean", "james_stein_plus"]}
    for earlier in ({"replicates": 700}, {"replicates": 30_000}, both | {"replicates": 5000}):
        run(tmp_path, **extra, **earlier)
    final = extra | both | {"replicates": 9001}
    assert run(tmp_path, **final).csv == sim.run(SPEC | final).csv


def test_fresh_reuses_nothing(tmp_path):
    run(tmp_path)
    assert sim.run(SPEC, out=tmp_path, plots=False, fresh=True).manifest["simulated"] == 6000


def test_change_to_the_product_recomputes(tmp_path, monkeypatch):
    before = run(tmp_path)
    monkeypatch.setattr(store, "product_digest", lambda: "edited")
    after = run(tmp_path)
    assert after.manifest["simulated"] == 6000
    assert after.csv == before.csv


def test_second_run_on_a_folder_is_refused(tmp_path, command, write):
    write("spec.yaml", "{problem: normal_means, sweep: {d: 1, n: 1}}")
    with store.opened(tmp_path / "store.sqlite"):
        refused = command("run", "spec.yaml", "--out", ".")
    assert refused.returncode == 2
    assert "another run is using" in refused.stderr


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b"not a database " * 500), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (lambda path: execute(path, "PRAGMA application_id = 7"), "not a minimax-sim store"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer minimax-sim"),
    ],
)
@pytest.mark.parametrize("fresh", [False, True])
def test_unusable_store_is_reported_and_left_alone(tmp_path, damage, message, fresh):
    run(tmp_path)
    damage(tmp_path / "store.sqlite")
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(sim.UsageError, match=message):
        sim.run(SPEC, out=tmp_path, plots=False, fresh=fresh)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_altered_row_is_never_served(tmp_path):
    run(tmp_path)
    execute(tmp_path / "store.sqlite", "UPDATE blocks SET tally = zeroblob(length(tally))")
    with pytest.raises(sim.UsageError, match="checksum"):
        run(tmp_path)
