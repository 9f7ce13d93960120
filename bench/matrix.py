#!/usr/bin/env python3
"""Crosses each kind of ground with each layer rule, and prints the microseconds of `solve` for each placement.

A figure far above its neighbours is a cost cliff. The grounds are generated, and each is a square of one size.
"""

import argparse
import math
import struct
import tempfile
from pathlib import Path

from features import write_hills
from runs import time_run

SAMPLES = 257
STOOL = Path(__file__).resolve().parents[1] / "samples/data/kitchen/stool.obj"
SPACED = "density: 0.04, spacing: 2"
THREE_FIELDS = (
    "[{noise: 150, ramp: {0.15: 0, 0.3: 1}}, {terrain: slope, ramp: {20: 1, 60: 0}}, "
    "{distance: road, ramp: {3: 0, 25: 1}}]"
)

GROUNDS = {
    "flat": "ground: {plane: 0, zone: {rect: [0, 0, SIDE, SIDE]}}",
    "ramp": "ground: {plane: [[0, 0, 0], [10, 0, 2], [0, 10, 1]], zone: {rect: [0, 0, SIDE, SIDE]}}",
    "terrain": "ground: {heightmap: coarse.r16, extent: [0, 0, SIDE, SIDE], z: [0, RELIEF]}",
    "fine": "ground: {heightmap: fine.r16, extent: [0, 0, SIDE, SIDE], z: [0, RELIEF]}",
    "mesh": "ground: {mesh: hills.ply}",
    "levels": "a: {plane: 0, zone: &all {rect: [0, 0, SIDE, SIDE]}}, b: {plane: 30, zone: *all}",
}

# `it` is short for the last layer's name and levels.
RULES = {
    "fill": "{it, assets: tree, fill: true, spacing: 4}",
    "density": f"{{it, assets: tree, {SPACED}}}",
    "count": "{it, assets: tree, count: COUNT, spacing: 2}",
    "boxes": "{it, assets: rock, count: COUNT, scale: [0.5, 1.5]}",
    "align": "{it, assets: rock, count: COUNT, scale: [0.5, 1.5], align: 1}",
    "align, fill": "{it, assets: tree, fill: true, spacing: 4, align: 1}",
    "embed": f"{{it, assets: tree, {SPACED}, embed: true}}",
    "max_gap": "{it, assets: rock, count: COUNT, max_gap: 0.3}",
    "max_sink": "{it, assets: rock, count: COUNT, max_sink: 0.3}",
    "slope": f"{{it, assets: tree, {SPACED}, slope: [0, 15], altitude: [0, 1000]}}",
    "headroom": f"{{it, assets: tree, {SPACED}, headroom: 20}}",
    "mask": "{it, assets: tree, count: COUNT, spacing: 2, mask: {file: coarse.r16, extent: [0, 0, SIDE, SIDE]}}",
    "3 fields, density": f"{{it, assets: tree, {SPACED}, mask: {THREE_FIELDS}}}",
    "3 fields, fill": f"{{it, assets: tree, fill: true, spacing: 4, mask: {THREE_FIELDS}}}",
    "3 fields, count": f"{{it, assets: tree, count: COUNT, spacing: 2, mask: {THREE_FIELDS}}}",
    "species": f"{{it, assets: {{tree: {{weight: {{noise: 200}}, spacing: 3}}, rock: {{lean: [0, 5]}}}}, {SPACED}}}",
    "tenfold spacing": "{it, assets: tree, fill: true, spacing: {distance: {noise: 300, ramp: {0: 2, 1: 20}}}}",
    "keep_away": f"{{it, assets: tree, {SPACED}, keep_away: {{road: 6}}}}",
    "context": f"{{it, assets: tree, {SPACED}, context: {{radius: 8, avoid: [near_road]}}}}",
    "face": "{it, assets: rock, count: COUNT, face: [0, 0]}",
    "hex": "{it, assets: tree, hex: {pitch: 5}, jitter: 1}",
    "around": "{name: centres, count: TENTH, spacing: 8}, {it, assets: tree, around: {layer: centres, radius: 4}, "
    "count: 10, face: centres}",
    "second layer": f"{{name: rocks, assets: rock, count: TENTH}}, {{it, assets: tree, {SPACED}}}",
    "meshes": "{it, assets: stool, count: COUNT}",
    "collision: mesh": "{it, assets: stool, count: COUNT, collision: mesh}",
    "rest": "{it, assets: stool, count: COUNT, rest: stable}",
    "lift": "{it, assets: stool, count: COUNT, lift: [1, 9], tumble: true}",
    "on meshes": "{name: stools, assets: stool, count: TENTH}, {name: it, on_top_of: stools, assets: rock, count: 10, "
    "scale: 0.05}",
}


def height(x: float, y: float) -> float:
    """From 0 to 1 over the unit square."""
    return 0.5 + 0.3 * math.sin(11 * x) * math.cos(7 * y) + 0.2 * math.sin(29 * x + 17 * y)


def write_heightmap(path: Path, samples: int) -> None:
    with open(path, "wb") as file:
        for row in range(samples):
            values = (round(65535 * height(column / samples, row / samples)) for column in range(samples))
            file.write(struct.pack(f"<{samples}H", *values))


def scene_text(ground: str, rule: str, objects: int, side: float) -> str:
    levels = "" if "around" in RULES[rule] else ", hints: {level: all}"
    text = f"""surfaces: {{{GROUNDS[ground]}}}
obstacles: {{road: {{line: [[0, 0], [SIDE, 100], [100, SIDE]], width: 5}}}}
assets: {{tree: {{radius: 0.4, height: 12}}, rock: {{size: [2, 1.2], z: [-0.4, 0.6]}},
         stool: {{mesh: "{STOOL}", fit: 2}}}}
layers: [{RULES[rule].replace("{it,", "{name: it" + levels + ",")}]"""
    for word, value in {"SIDE": side, "RELIEF": side / 40, "COUNT": objects, "TENTH": objects // 10}.items():
        text = text.replace(word, str(value))
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=200_000, help="about so many in each scene")
    parser.add_argument("--repeats", type=int, default=3, help="the quickest counts")
    parser.add_argument("--rules", nargs="+", choices=RULES, default=RULES, metavar="RULE", help="only these rows")
    arguments = parser.parse_args()
    side = 5 * math.sqrt(arguments.objects)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_heightmap(folder / "coarse.r16", SAMPLES)
        write_heightmap(folder / "fine.r16", round(side))
        write_hills(folder / "hills.ply", 128, side / 128, lambda i, j: side / 40 * height(i / 128, j / 128))
        print(f"{'µs a placement':18}" + "".join(f"{ground:>9}" for ground in GROUNDS))
        for rule in arguments.rules:
            print(f"{rule:18}", end="")
            for ground in GROUNDS:
                (folder / "scene.yaml").write_text(scene_text(ground, rule, arguments.objects, side))
                runs = [
                    time_run(folder / "scene.yaml", folder / "out", "--no-preview") for _ in range(arguments.repeats)
                ]
                print(f"{1e6 * min(run.solve for run in runs) / runs[0].placed:9.2f}", end="", flush=True)
            print()


if __name__ == "__main__":
    main()
