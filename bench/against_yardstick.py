"""Times strew against an outside single-threaded yardstick, in one run, and prints the ratios.

The yardstick is a C++ file whose program takes `fill`, `count` or `boxes` and prints "PLACED SECONDS". The scenes
folder holds a scene of each name that does the same work, the scenes of `REAL`, a `tabletop` and a
`pantry`.
"""

import argparse
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from runs import time_run

WORKS = ("fill", "count", "boxes")
REAL = ("real/meadow", "real/level", "real/valley", "real/scree", "real/tiers", "real/parties", "forest", "wildwood")
FACES = Path(__file__).resolve().parent / "scenes" / "faces.yaml"
BATCH_SCENES = {"tabletop": 100_000, "pantry": 10_000}


def take_turns(yardstick: Path, scenes: Path, out: Path, repeats: int) -> dict[str, float]:
    """Returns medians. The programs take turns, so that a busy spell on the machine slows them alike."""
    samples: dict[str, list[float]] = defaultdict(list)
    for _ in range(repeats):
        for work in WORKS:
            printed = subprocess.run([yardstick, work], check=True, capture_output=True, text=True).stdout
            samples[f"{work} yardstick"].append(float(printed.split()[1]))
            scene = scenes / f"{work}.yaml"
            samples[work].append(time_run(scene, out, "--no-preview").solve)
            # Both follow a run of strew, so that neither pays more for memory that has lain idle.
            samples[f"{work} alone"].append(time_run(scene, out, "--no-preview", "--threads=1").solve)
            samples[f"{work} again"].append(time_run(scene, out, "--no-preview").solve)
        for name, scene in ({name: scenes / f"{name}.yaml" for name in REAL} | {"faces": FACES}).items():
            run = time_run(scene, out, "--no-preview")
            samples[name].append(run.whole)
            samples[f"{name} placed"].append(run.placed)
            samples[f"{name} peak"].append(run.peak_bytes)
        for name, count in BATCH_SCENES.items():
            scene = scenes / f"{name}.yaml"
            samples[f"{name} batch"].append(time_run(scene, out, f"--seeds=0:{count}", command="batch").whole)
            samples[name].append(time_run(scene, out).whole)
    return {name: statistics.median(values) for name, values in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "yardstick"
        subprocess.run(["g++", "-std=c++20", "-O3", "-march=native", arguments.yardstick, "-o", program], check=True)
        took = take_turns(program, arguments.scenes, Path(folder) / "out", arguments.repeats)
    print("scene          objects  whole process s  share of the yardstick's fill  peak MB")
    for name in (*REAL, "faces"):
        share, peak = took[name] / took["fill yardstick"], took[f"{name} peak"] / 2**20
        print(f"{name:<12} {took[f'{name} placed']:9,.0f} {took[name]:16.2f} {share:30.2f} {peak:8.0f}")
    print("scene  yardstick s  solve s  ratio  on one thread s  all threads against one")
    for work in WORKS:
        theirs, ours, alone = took[f"{work} yardstick"], took[work], took[f"{work} alone"]
        gain = alone / took[f"{work} again"]
        print(f"{work:<6} {theirs:11.3f} {ours:8.3f} {theirs / ours:6.1f} {alone:16.3f} {gain:24.2f}")
    for name, count in BATCH_SCENES.items():
        print(f"{name}, whole process: {1000 * took[name]:.0f} ms, or {count / took[f'{name} batch']:,.0f} a second")


if __name__ == "__main__":
    main()
