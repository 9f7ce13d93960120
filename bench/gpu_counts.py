"""Prints what a PTX simulator counts for each placement of large scenes, and for one `sample` of many small ones.

The simulator is a command that takes `--profile FILE PROGRAM...`, and writes its counts there as JSON. A large scene is
a whole `strew run`, so its counts include making the rows and bringing them to the host.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

BENCH = Path(__file__).resolve().parent

# Those of scenes.hpp: the side of the square that holds a million, and the layer's own keys.
FLAT = {
    "fill": (1255, "fill: true, spacing: 1"),
    "count": (1600, "count: {objects}, spacing: 1"),
    "boxes": (4811, "count: {objects}, contain: pivot, assets: car"),
}

# Each takes a square of 1,000 m, and places about 50,000.
PRODUCT = "[{noise: 150, ramp: {0.15: 0, 0.3: 1}}, {noise: 40, ramp: {0: 0.7, 1: 1}}, {edge: all, ramp: {3: 0, 25: 1}}]"
FIELDS = {
    "density": "density: 0.06, spacing: 2",
    "product": f"density: 0.06, spacing: 2, mask: {PRODUCT}",
    "tenfold": "fill: true, spacing: {distance: {noise: 300, ramp: {0: 1.25, 1: 12.5}}}",
}

# A simulator is slow, so these edits leave a little over 50,000 placements of a million, at the same density.
TIERS_CUT = {"[0, 0, 400, 400]": "[0, 0, 100, 100]", "count: 1000000": "count: 62500"}
FACES_CUT = {"count: 1000000, spacing: 0.08": "count: 62500, spacing: 0.32"}
CUTS_OF_SCENES_WITH_DATA = {
    "real/meadow.yaml": {"fill: true": "fill: true, zone: {rect: [900, 900, 1500, 1500]}"},
    "real/level.yaml": {"fill: true": "fill: true, zone: {rect: [900, 900, 1500, 1500]}"},
    "garage.yaml": {},
}

SAMPLED_SCENES = 1024
SAMPLING = """
import sys, strew
sampler = strew.Sampler(sys.argv[1], device="cuda:0")
scenes = int(sys.argv[2])
out = sampler.allocate(scenes)
for first in range(0, scenes * int(sys.argv[3]), scenes):
    sampler.sample(list(range(first, first + scenes)), out=out)
out.numpy()
"""


def flat_scene(name: str, objects: int) -> str:
    side_for_a_million, keys = FLAT[name]
    side = round(side_for_a_million * (objects / 1e6) ** 0.5)
    layer = f"name: {'cars' if name == 'boxes' else 'points'}, zone: {{rect: [0, 0, {side}, {side}]}}"
    return f"seed: 1\nassets: {{car: {{size: [4.5, 1.8]}}}}\nlayers: [{{{layer}, {keys.format(objects=objects)}}}]"


def cut_down(scene: Path, edits: dict[str, str]) -> str:
    """The scene's text with the edits made, and with paths that hold from any folder."""
    text = re.sub(r"(?<=: )\.\./", lambda _: f"{scene.resolve().parent}/../", scene.read_text())
    for old, new in edits.items():
        if old not in text:
            raise SystemExit(f"{scene}: cannot be cut down, since it has no '{old}'")
        text = text.replace(old, new)
    return text


def large_scenes(objects: int, with_data: Path | None) -> Iterator[tuple[str, str]]:
    """The name and text of each."""
    yield from ((name, flat_scene(name, objects)) for name in FLAT)
    for name, keys in FIELDS.items():
        yield name, f"zones: {{all: {{rect: [0, 0, 1000, 1000]}}}}\nlayers: [{{name: points, zone: all, {keys}}}]"
    yield "faces", cut_down(BENCH / "scenes/faces.yaml", FACES_CUT)
    yield "tiers", cut_down(BENCH / "scenes/tiers.yaml", TIERS_CUT)
    if with_data:
        for file, edits in CUTS_OF_SCENES_WITH_DATA.items():
            yield Path(file).stem, cut_down(with_data / file, edits)


class Simulator:
    def __init__(self, command: Path, build: Path, scratch: Path, by_kernel: bool = False) -> None:
        self.command, self.build, self.scratch, self.by_kernel = command, build, scratch, by_kernel

    def count(self, *program: str | Path) -> Counter[str]:
        """The profile's totals, and its counts summed over the kernels."""
        profile = self.scratch / "counts.json"
        environment = os.environ | {"PYTHONPATH": str(self.build / "python")}
        words = [self.command, "--profile", profile, *program]
        done = subprocess.run(words, capture_output=True, text=True, env=environment)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        if self.by_kernel:
            print(done.stderr, file=sys.stderr)
        found = json.loads(profile.read_text())
        counts: Counter[str] = Counter()
        for kernel in found["kernels"]:
            counts.update({key: value for key, value in kernel.items() if key not in ("name", "launches")})
        counts.update(found["totals"])
        counts["longest_warp_instructions"] = max((k["longest_warp_instructions"] for k in found["kernels"]), default=0)
        counts["allocations"] = counts["malloc_calls"] + counts["malloc_async_calls"]
        return counts

    def count_run(self, scene: Path, *flags: str) -> Counter[str]:
        out = self.scratch / "out"
        run = ["run", str(scene), "-o", str(out), "--backend", "cuda", "--no-preview", "--quiet", *flags]
        counts = self.count(self.build / "strew", *run)
        counts["placed"] = sum(layer["placed"] for layer in json.loads((out / "manifest.json").read_text())["layers"])
        return counts

    def count_sample(self, scene: Path, scenes: int) -> Counter[str]:
        """What a process that samples twice counts beyond one that samples once. The seeds start on the host."""
        once, twice = (self.count(sys.executable, "-c", SAMPLING, scene, str(scenes), times) for times in "12")
        counts = twice - once
        counts["longest_warp_instructions"] = twice["longest_warp_instructions"]
        return counts


RUN_LINE = "{:<10}{:>10}{:>14}{:>9}{:>9}{:>10}{:>12}{:>14}{:>10}{:>7}{:>13}"


def print_run_heading() -> None:
    print(f"{'':20}{' for each placement ':-^54}")
    each = ("instructions", "doubles", "sectors", "bytes up", "bytes down")
    print(RUN_LINE.format("scene", "placed", *each, "longest warp", "launches", "waits", "allocations"))


def print_run(name: str, counts: Counter[str]) -> None:
    counts["sectors"] = counts["global_load_sectors"] + counts["global_store_sectors"]
    each = ("warp_instructions", "fp64_instructions", "sectors", "h2d_bytes", "d2h_bytes")
    whole = ("longest_warp_instructions", "launches", "host_synchronisations", "allocations")
    shares = (f"{counts[key] / max(counts['placed'], 1):,.1f}" for key in each)
    print(RUN_LINE.format(name, f"{counts['placed']:,}", *shares, *(f"{counts[key]:,}" for key in whole)), flush=True)


def print_sample(name: str, scenes: int, counts: Counter[str]) -> None:
    print(f"\none `sample` of {scenes:,} {name} scenes, with the seeds on the host")
    for label, value in {
        "launches": counts["launches"],
        "waits": counts["host_synchronisations"],
        "allocations": counts["allocations"],
        "bytes copied for each scene": (counts["h2d_bytes"] + counts["d2h_bytes"] + counts["d2d_bytes"]) / scenes,
        "critical path, in instructions": counts["critical_path_instructions"],
        "warp instructions for each scene": counts["warp_instructions"] / scenes,
        "of them doubles": counts["fp64_instructions"] / scenes,
    }.items():
        print(f"{label:<34}{value:>12,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator", type=Path)
    parser.add_argument("scenes", type=Path, nargs="*", help="further large scenes")
    parser.add_argument("--window", help="of the further scenes")
    parser.add_argument("--with-data", type=Path, help=f"a folder that has {', '.join(CUTS_OF_SCENES_WITH_DATA)}")
    parser.add_argument("--objects", type=int, default=200_000, help="in each flat scene")
    parser.add_argument("--sampled", type=Path, default=BENCH / "scenes/tabletop.yaml", help="the scene of `sample`")
    parser.add_argument("--only", help="names of scenes, and `sample`, with commas between")
    parser.add_argument("--by-kernel", action="store_true", help="also show the simulator's table of each process")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build", help="the build folder")
    arguments = parser.parse_args()

    def is_wanted(name: str) -> bool:
        return arguments.only is None or name in arguments.only.split(",")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        simulator = Simulator(arguments.simulator, arguments.build.resolve(), scratch, arguments.by_kernel)
        if arguments.only != "sample" or arguments.scenes:
            print_run_heading()
        for name, text in large_scenes(arguments.objects, arguments.with_data):
            if is_wanted(name):
                (scratch / "scene.yaml").write_text(text)
                print_run(name, simulator.count_run(scratch / "scene.yaml"))
        flags = [f"--window={arguments.window}"] if arguments.window else []
        for scene in arguments.scenes:
            print_run(scene.stem, simulator.count_run(scene, *flags))
        if is_wanted("sample"):
            print_sample(
                arguments.sampled.stem, SAMPLED_SCENES, simulator.count_sample(arguments.sampled, SAMPLED_SCENES)
            )


if __name__ == "__main__":
    main()
