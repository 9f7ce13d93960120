"""Runs in the chroot of .ci/wheel: `bare.py alone` before the extra `maps` is installed, and `bare.py maps` after."""

import importlib.metadata
import importlib.resources
import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import strew

os.chdir(Path(__file__).parent)
EXPECTED = json.loads(Path("expected.json").read_text())


def command(*arguments, status=0):
    done = subprocess.run(["strew", *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def check_same_rows(scene):
    command("run", scene, "-o", "out")
    command("verify", "out")
    digest = EXPECTED["digests"][scene]
    assert strew.open("out").manifest["digest"] == digest and strew.run(scene).manifest["digest"] == digest


def alone():
    assert not Path("/proc").exists() and not Path("/bin/sh").exists()
    check_same_rows("samples/carpark.yaml")  # Its ground is a mesh.
    command("export", "out", "--format", "glb", "--ground")
    assert "strew[maps]" in command("run", "site/wood.json", "-o", "out", status=1)
    assert cuda_in(command("info")) == cuda_in(EXPECTED["info"])
    package = importlib.resources.files("strew")
    assert (package / "py.typed").is_file() and (package / "_native.pyi").is_file()
    notices = importlib.metadata.distribution("strew").read_text("licenses/NOTICES.txt")
    assert "Assimp" in notices and "CUDA" in notices and ": GPL" not in notices
    try:
        importlib.import_module("strew.dask")
    except ImportError as error:
        assert "strew[" in str(error)
    else:
        raise AssertionError("Dask is not installed here")


def cuda_in(info):
    (line,) = (line for line in info.splitlines() if line.lower().startswith("cuda"))
    return line


def maps():
    check_same_rows("samples/forest.yaml")
    check_same_rows("site/wood.json")
    command("export", "out", "--format", "gpkg")
    (count,) = sqlite3.connect("out/placements.gpkg").execute("SELECT count(*) FROM placements").fetchone()
    assert count == len(strew.open("out")) > 100
    assert "netCDF driver" in command("run", "site/grid.json", "-o", "out", status=2)
    print(f"wheel: strew {strew.__version__} reads maps in {sys.prefix}, with Python {sys.version.split()[0]}")


{"alone": alone, "maps": maps}[sys.argv[1]]()
