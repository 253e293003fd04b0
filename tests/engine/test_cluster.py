"""Against real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from distributed import Client

import sim

SPEC = """
    problem: normal_means
    sweep: {d: 3, n: [4, 8], norm: 1}
    estimators: [sample_mean, est.py:noisy]
    replicates: 600
    theory: []
"""
PLUGIN = """
    import os, time
    import numpy as np

    def noisy(x):
        from neighbour import SCALE
        if os.environ.get("SLOW"):
            open(os.environ["SLOW"], "a").close()
            time.sleep(0.01)
        return x.mean(axis=0) + SCALE * np.random.normal()
"""


class Cluster:
    def __init__(self, folder, start, until):
        self.start, self.folder = start, folder / "cluster"
        self.folder.mkdir()
        self.file = self.folder / "scheduler.json"
        self._dask("scheduler", "--port", 0, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        until(lambda: self.file.exists() and self.file.read_text().rstrip().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def _dask(self, *arguments, **environment):
        return self.start(
            *("dask", *arguments, "--host", "127.0.0.1", "--scheduler-file", self.file),
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            env=os.environ | environment,
        )

    def worker(self, threads=1, **environment):
        count = len(self.client.nthreads())
        worker = self._dask("worker", "--nthreads", threads, "--no-nanny", "--no-dashboard", **environment)
        self.client.wait_for_workers(count + 1, timeout=90)
        return worker


@pytest.fixture
def cluster(tmp_path, start, until):
    cluster = Cluster(tmp_path, start, until)
    yield cluster
    cluster.client.close()


@pytest.fixture
def spec(write):
    write("study/est.py", PLUGIN)
    write("study/neighbour.py", "SCALE = 0.1")
    return write("study/spec.yaml", SPEC)


def test_one_worker_with_threads_gives_the_local_bytes(cluster, spec):
    cluster.worker(threads=2)
    assert sim.run(spec, scheduler=cluster.client).csv == sim.run(spec).csv
    assert cluster.client.status == "running"


def test_worker_killed_in_mid_run_with_no_shared_disk(tmp_path, cluster, spec, start, until, tables):
    sim.run(spec, out=tmp_path / "local", plots=False)
    doomed = cluster.worker(SLOW=str(tmp_path / "busy"))
    process = start("sim", "run", spec, "--out", "remote", "--no-plots", "--scheduler", cluster.address)
    until((tmp_path / "busy").exists)
    shutil.rmtree(spec.parent)
    cluster.worker()
    doomed.kill()
    output, _ = process.communicate(timeout=90)
    assert process.returncode == 0, output
    assert tables(tmp_path / "remote") == tables(tmp_path / "local")


def test_chunk_that_kills_every_worker_is_named(cluster, spec, write, command):
    write("study/est.py", "import os\ndef noisy(x, n):\n    return os._exit(1) if n == 8 else x[0]")
    cluster.worker()
    cluster.worker()
    patience = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    ended = command("run", spec, "--no-plots", "--scheduler", cluster.address, env=patience)
    assert ended.returncode == 1
    assert "noisy at d=3, n=8" in ended.stderr


def test_worker_with_another_version_is_refused(tmp_path, cluster, spec):
    other = tmp_path / "other"
    shutil.copytree(Path(sim.__file__).parent, other / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    (other / "sim/version.py").write_text('__version__ = "0.0.1"\n')
    cluster.worker(PYTHONPATH=str(other))
    with pytest.raises(sim.UsageError, match=r"another version of minimax-sim \(0\.0\.1"):
        sim.run(spec, scheduler=cluster.address)


def test_scheduler_that_is_not_there(spec, command):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        refused = command("run", spec, "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert refused.returncode == 2
    assert "no Dask scheduler answers" in refused.stderr
    assert "Traceback" not in refused.stderr
