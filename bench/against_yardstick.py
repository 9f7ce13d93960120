"""Times strew against an outside single-threaded yardstick, in one run, and prints the ratios.

The yardstick is a C++ file whose program takes `fill`, `count` or `boxes` and prints "PLACED SECONDS". The scenes
folder holds a scene of each name that does the same work.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

WORKS = ("fill", "count", "boxes")
TINY_SCENE = "layers: [{name: one, zone: {rect: [0, 0, 1, 1]}, count: 1}]"


def run_strew(strew: Path, scene: Path, folder: Path) -> tuple[float, float]:
    """Returns the seconds of `solve`, and of the rest of the process."""
    shutil.rmtree(folder, ignore_errors=True)
    start = time.perf_counter()
    subprocess.run([strew, "run", scene, "-o", folder, "--no-preview", "--quiet", "--backend", "cpu"], check=True)
    whole = time.perf_counter() - start
    solve = float(json.loads((folder / "manifest.json").read_text())["run"]["seconds"]["solve"])
    return solve, whole - solve


def time_plain_write(source: Path, target: Path) -> float:
    data = source.read_bytes()
    start = time.perf_counter()
    target.write_bytes(data)
    seconds = time.perf_counter() - start
    target.unlink()
    return seconds


def compare(strew: Path, yardstick: Path, scene: Path, scratch: Path, repeats: int) -> dict[str, float]:
    """Returns medians. The programs take turns, so that a busy spell on the machine slows them alike."""
    samples: dict[str, list[float]] = defaultdict(list)
    (scratch / "tiny.yaml").write_text(TINY_SCENE)
    for _ in range(repeats):
        printed = subprocess.run([yardstick, scene.stem], check=True, capture_output=True, text=True).stdout
        samples["yardstick"].append(float(printed.split()[1]))
        samples["start-up"].append(sum(run_strew(strew, scratch / "tiny.yaml", scratch / "out")))
        solve, rest = run_strew(strew, scene, scratch / "out")
        samples["solve"].append(solve)
        samples["rest"].append(rest)
        samples["plain write"].append(time_plain_write(scratch / "out" / "placements.npy", scratch / "plain"))
    return {name: statistics.median(values) for name, values in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--strew", type=Path, default=Path(__file__).resolve().parent.parent / "build" / "strew")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "yardstick"
        subprocess.run(["g++", "-std=c++20", "-O3", "-march=native", arguments.yardstick, "-o", program], check=True)
        print("scene  yardstick s  solve s  ratio  rest of process s  start-up + 2 plain writes s")
        for work in WORKS:
            scene = arguments.scenes / f"{work}.yaml"
            took = compare(arguments.strew, program, scene, Path(folder), arguments.repeats)
            print(
                f"{work:<6} {took['yardstick']:11.3f} {took['solve']:8.3f} {took['yardstick'] / took['solve']:6.1f}"
                f" {took['rest']:18.3f} {took['start-up'] + 2 * took['plain write']:28.3f}"
            )


if __name__ == "__main__":
    main()
