"""The tests run in a Python that has bpy and no strew, and install the built zip into a profile of their own."""

import importlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

PROFILE = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = PROFILE.name

import bpy  # noqa: E402  # It reads that variable.

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STREW_BUILD", ROOT / "build")).resolve()


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore:::bl_ext.user_default.strew.job")  # pytest undoes the job's own.


@pytest.fixture(scope="session")
def archive():
    path = os.environ.get("STREW_BLENDER_ZIP") or next(BUILD.glob("blender/*.zip"), None)
    assert path, "run ./dev blender first, or set STREW_BLENDER_ZIP"
    return Path(path).resolve()


@pytest.fixture(scope="session")
def extension(archive):
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    return importlib.import_module("bl_ext.user_default.strew")


@pytest.fixture(autouse=True)
def settings(extension, tmp_path, monkeypatch):
    """Each test starts in an empty Blender scene, and in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene.strew


@pytest.fixture
def command():
    """Places a scene with the strew command, and gives the rows and the manifest."""

    def place(scene, *flags):
        subprocess.run([BUILD / "strew", "run", scene, "-o", "out", "--no-preview", "--quiet", *flags], check=True)
        return np.load("out/placements.npy"), json.loads(Path("out/manifest.json").read_text())

    return place
