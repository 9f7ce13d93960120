"""batches.py [--small]: times `strew.batch` on the GPU and on all CPU threads, and compares their bytes."""

from pathlib import Path

import numpy as np
from timing import ROOT, SMALL, TABLETOP, median_seconds, require, say, wait_for_gpu

import strew

RUNS = 5
LINE = "{:<10}{:>9}{:>10}{:>10}{:>7}  {}"


def check(path: Path, scenes: int) -> None:
    scene = strew.Scene.load(path)
    seeds = range(scenes)
    on_cpu, on_gpu = strew.batch(scene, seeds, backend="cpu"), strew.batch(scene, seeds, backend="cuda")
    same = np.array_equal(on_gpu.rows.view(np.uint8), on_cpu.rows.view(np.uint8))
    require(same and on_gpu.manifest["digest"] == on_cpu.manifest["digest"], f"both give the same {path.stem} batch")
    cpu = median_seconds(lambda: strew.batch(scene, seeds, backend="cpu").rows, RUNS)
    gpu = median_seconds(lambda: strew.batch(scene, seeds, backend="cuda").rows, RUNS)
    chosen = strew.batch(scene, seeds).manifest["run"]["backend"]
    print(LINE.format(path.stem, f"{scenes:,}", f"{1000 * cpu:,.1f}", f"{1000 * gpu:,.1f}", f"{cpu / gpu:.1f}", chosen))


def main() -> None:
    wait_for_gpu()
    say(
        f"Milliseconds for `strew.batch`, with all rows and their digest on the host: the median of up to {RUNS} runs. "
        "They leave out reading the scene, writing files, starting the driver and loading the kernels."
    )
    print(LINE.format("scene", "seeds", "CPU", "GPU", "x CPU", "`auto` takes"))
    for path in TABLETOP, ROOT / "samples/kitchen.yaml":
        for scenes in (8,) if SMALL else (256, 4096, 100_000):
            check(path, scenes)
    print("Both gave the same bytes.")


if __name__ == "__main__":
    main()
