"""One timed run of the command, for the benchmarks that are scripts."""

import json
import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

STREW = Path(__file__).resolve().parent.parent / "build" / "strew"


@dataclass(frozen=True)
class Run:
    placed: int
    load: float
    solve: float
    whole: float
    peak_bytes: int


def time_run(scene: Path, folder: Path, *flags: str, command: str = "run") -> Run:
    """On the CPU, into a fresh folder."""
    shutil.rmtree(folder, ignore_errors=True)
    words: list[str | Path] = [STREW, command, scene, "-o", folder, "--quiet", "--backend", "cpu", *flags]
    started = time.perf_counter()
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as child:
        complaint = child.stderr.read() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
    whole = time.perf_counter() - started
    if status != 0:
        raise RuntimeError(complaint)
    manifest = json.loads((folder / "manifest.json").read_text())
    seconds = manifest["run"]["seconds"]
    placed = sum(layer["placed"] for layer in manifest["layers"])
    return Run(placed, seconds["load"], seconds["solve"], whole, usage.ru_maxrss * 1024)
