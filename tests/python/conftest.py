import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STREW_BUILD", ROOT / "build")).resolve()


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which has the samples."""
    (tmp_path / "samples").symlink_to(ROOT / "samples")
    monkeypatch.setenv("STREW_COMPILE_PTX", "1")  # A build for the tests may have no machine code.
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def needs_gpu():
    import strew

    if strew._native.gpu_count() == 0:
        (pytest.fail if "STREW_NO_SKIPS" in os.environ else pytest.skip)("there is no cuda device")


@pytest.fixture(scope="module")
def threads():
    """A Dask client whose worker is in this process, and so starts at once. It listens only on loopback."""
    from distributed import Client

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, n_workers=1, scheduler_kwargs={"dashboard": False}, **loopback) as client:
        yield client


@pytest.fixture
def command():
    def call(*arguments):
        program = BUILD / "strew"
        return subprocess.run([program, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout

    return call


@pytest.fixture
def script(scratch):
    """Runs Python text in a new process, so that a hang or a crash fails only its test."""

    def call(text):
        (scratch / "script.py").write_text(textwrap.dedent(text))
        process = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=240)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return call
