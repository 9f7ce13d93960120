"""large_scenes.py FOLDER [--small]: times stored scenes on the GPU and on all CPU threads, and compares their bytes."""

import json
import sys
from pathlib import Path

import numpy as np
from timing import SMALL, median_seconds, require, say, seconds_of, wait_for_gpu

import strew
from strew import _native

RUNS = 5
LINE = "{:<14}{:>11}{:>9}{:>11}{:>11}{:>12}{:>12}{:>12}  {}"


class StoredScene:
    """The scene and seed of an output folder. The package has no public call that places them again."""

    def __init__(self, folder: Path) -> None:
        self.manifest = json.loads((folder / "manifest.json").read_text())
        self.scene = strew.Scene({"layers": [{"name": "none", "zone": {"rect": [0, 0, 1, 1]}, "count": 0}]})
        self.scene._loaded = _native.read_stored_scene(folder, folder.name)

    def on_cpu(self) -> strew.Result:
        return strew.run(self.scene, seed=self.manifest["seed"], backend="cpu")

    def on_gpu(self) -> strew.Result:
        result = strew.run(self.scene, seed=self.manifest["seed"], backend="cuda")
        wait_for_gpu()
        return result


def check(folder: Path) -> bool:
    """Prints the scene's line, and says whether all bytes agree."""
    scene = StoredScene(folder)
    first = seconds_of(scene.on_gpu)
    on_gpu, on_cpu = scene.on_gpu(), scene.on_cpu()
    same = np.array_equal(on_gpu.rows.view(np.uint8), on_cpu.rows.view(np.uint8))
    same = same and on_gpu.manifest["digest"] == on_cpu.manifest["digest"] == scene.manifest["digest"]
    placed, engines = len(on_cpu), dict.fromkeys(layer["engine"] for layer in on_gpu.manifest["run"]["layers"])
    del on_gpu, on_cpu

    cpu = median_seconds(lambda: scene.on_cpu().rows, RUNS)
    left = median_seconds(scene.on_gpu, RUNS)
    brought = median_seconds(lambda: scene.on_gpu().rows, RUNS)
    times = (f"{1000 * seconds:,.1f}" for seconds in (cpu, first, left, brought))
    notes = ", ".join(engines) + ("" if same else "; THE BYTES DIFFER")
    print(LINE.format(folder.name, f"{placed:,}", *times, f"{placed / left / 1e6:,.1f}", f"{cpu / left:.1f}", notes))
    return same


def main() -> None:
    folders = sorted(Path(sys.argv[1], "small" if SMALL else "large").iterdir())
    start = seconds_of(wait_for_gpu)
    threads = StoredScene(folders[0]).on_cpu().manifest["run"]["threads"]
    say(
        f"Milliseconds for `strew.run` from Python, with rows: the median of up to {RUNS} runs. The CPU has {threads} "
        f"threads. All leave out reading the scene, writing files and starting the driver ({start:.2f} s). `GPU first` "
        "is one run, which also loads any kernels that no scene above it used. It and `on GPU` leave out the copy to "
        "the host and the digest. `to host` has the copy. The last two figures are those of `on GPU`."
    )
    print(LINE.format("scene", "placed", "CPU", "GPU first", "on GPU", "to host", "million/s", "x CPU", "engines"))
    agreements = [check(folder) for folder in folders]
    require(all(agreements), "the GPU, this CPU and the CPU that made the pack give the same bytes")
    print("The GPU, this CPU and the CPU that made the pack gave the same bytes.")


if __name__ == "__main__":
    main()
