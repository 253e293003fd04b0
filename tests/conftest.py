import os
import subprocess
import sys
import textwrap
import time

import pytest


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def command(tmp_path):
    """Runs the command line in a process of its own, in the test's folder."""

    def command(*arguments, **options):
        words = [sys.executable, "-m", "sim", *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=120, **options)

    return command


@pytest.fixture
def start(tmp_path):
    """Starts a Python module in a process group of its own, which is killed when the test ends."""
    started = []

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": tmp_path} | options
        words = [sys.executable, "-m", *map(str, arguments)]
        started.append(subprocess.Popen(words, text=True, start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, 9)
        process.communicate()


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.02)

    return until


@pytest.fixture
def tables():
    return lambda folder: {path.name: path.read_bytes() for path in sorted(folder.glob("*.csv"))}
