"""Prints what a PTX simulator counts for each placement of the benchmark scenes, and of any further scenes.

The simulator is a command that takes `--profile FILE PROGRAM...`, and writes its counts there as JSON.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

# Those of scenes.hpp: the side of the square that holds a million, and the layer's own keys.
WORKS = {
    "fill": (1255, "fill: true, spacing: 1"),
    "count": (1600, "count: {objects}, spacing: 1"),
    "boxes": (4811, "count: {objects}, contain: pivot, assets: car"),
}


def scene_of(work: str, objects: int) -> str:
    side_for_a_million, keys = WORKS[work]
    side = round(side_for_a_million * (objects / 1e6) ** 0.5)
    layer = f"name: {'cars' if work == 'boxes' else 'points'}, zone: {{rect: [0, 0, {side}, {side}]}}"
    return f"seed: 1\nassets: {{car: {{size: [4.5, 1.8]}}}}\nlayers: [{{{layer}, {keys.format(objects=objects)}}}]"


def print_counts(simulator: Path, strew: Path, scene: Path, flags: list[str], scratch: Path) -> None:
    run = ["run", str(scene), "-o", str(scratch / "out"), "--backend", "cuda", "--no-preview", "--quiet", *flags]
    done = subprocess.run(
        [simulator, "--profile", scratch / "counts.json", strew, *run], capture_output=True, text=True
    )
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    placed = sum(layer["placed"] for layer in json.loads((scratch / "out/manifest.json").read_text())["layers"])
    counts = json.loads((scratch / "counts.json").read_text())
    instructions = sum(kernel["warp_instructions"] for kernel in counts["kernels"])
    sectors = sum(kernel["global_load_sectors"] + kernel["global_store_sectors"] for kernel in counts["kernels"])
    totals = counts["totals"]
    print(
        f"{scene.stem:<8}{placed:11,}{instructions / max(placed, 1):24.1f}{sectors / max(placed, 1):14.1f}"
        f"{totals['host_synchronisations']:7}{totals['malloc_calls'] + totals['malloc_async_calls']:13}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator", type=Path)
    parser.add_argument("scenes", type=Path, nargs="*")
    parser.add_argument("--window", help="of the further scenes")
    parser.add_argument("--objects", type=int, default=200_000, help="in each benchmark scene")
    parser.add_argument("--strew", type=Path, default=Path(__file__).resolve().parent.parent / "build" / "strew")
    arguments = parser.parse_args()
    print("scene        placed  warp instructions each  sectors each  waits  allocations")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for work in WORKS:
            (scratch / f"{work}.yaml").write_text(scene_of(work, arguments.objects))
            print_counts(arguments.simulator, arguments.strew, scratch / f"{work}.yaml", [], scratch)
        for scene in arguments.scenes:
            flags = [f"--window={arguments.window}"] if arguments.window else []
            print_counts(arguments.simulator, arguments.strew, scene, flags, scratch)


if __name__ == "__main__":
    main()
