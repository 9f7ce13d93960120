import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STREW_BUILD", ROOT / "build"))


class Output:
    def __init__(self, folder, process):
        self.folder = folder
        self.process = process
        self.rows = np.load(folder / "placements.npy")
        self.manifest = json.loads((folder / "manifest.json").read_text())

    def layer(self, name):
        names = [layer["name"] for layer in self.manifest["layers"]]
        return self.rows[self.rows["layer"] == names.index(name)]


class Strew:
    """The command, run in a scratch folder."""

    root = ROOT
    build = BUILD

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        command = [BUILD / "strew", *map(str, arguments)]
        process = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        assert process.returncode == status, process.stdout + process.stderr
        return process

    def peak_memory(self, *arguments, **options):
        """In bytes. A child's peak starts at its parent's size, so a bare interpreter stands between."""
        script = "import os, sys; _, s, u = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)"
        command = [sys.executable, "-S", "-c", script + "; print(s, u.ru_maxrss)", BUILD / "strew", *arguments]
        process = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        status, kilobytes = process.stdout.split()[-2:]
        assert status == "0", process.stdout + process.stderr
        return int(kilobytes) << 10

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return path

    def place(self, scene, *flags, out="out", status=0):
        path = scene if isinstance(scene, Path) else self.write("scene.yaml", scene)
        return Output(self.folder / out, self("run", path, "-o", out, *flags, status=status))


def give_up(reason):
    (pytest.fail if "STREW_NO_SKIPS" in os.environ else pytest.skip)(reason)


@pytest.fixture
def strew(tmp_path):
    return Strew(tmp_path)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        give_up("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        give_up("the real maps in ../shared are not here")
    return folder
