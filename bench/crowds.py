#!/usr/bin/env python3
"""Times each key for crowds beside the same scene without it."""

import math
import struct
import tempfile
from pathlib import Path

from features import AGENT, write_hills
from runs import time_run

RUNS = 3
ROOMS = 20  # Along each side of a square of 200 m.

REACH = ", reach: {to: {circle: [105, 105, 2]}}"
WALKERS = "layers: [{name: it, assets: agent, count: 50000, hints: {level: lowest}KEYS}]"
PEN = "layers: [{name: it, zone: {rect: [0, 0, 50, 50]}, assets: agent, arrange: packed, KEYS}]"
PARTIES = """obstacles: {walls: {file: walls.wkt, width: 0.2}}
layers:
  - {name: hosts, zone: {rect: [0, 0, 200, 200]}, assets: agent, count: 12000, spacing: 1.3}
  - {name: it, assets: agent, total: 30000, around: {layer: hosts, radius: 1KEYS}"""
FLOOR = "surfaces: {floor: {plane: 0, zone: {rect: [0, 0, 200, 200]}}}\n"
STRIPS = ", ".join(f"s{x}: {{plane: 0, zone: {{rect: [{x}, 0, {x + 20}, 200]}}}}" for x in range(0, 200, 20))


def on(ground: str) -> tuple[str, str]:
    return ground + WALKERS.replace("KEYS", ""), ground + WALKERS.replace("KEYS", REACH)


def either(scene: str, without: str, keys: str) -> tuple[str, str]:
    return scene.replace("KEYS", without), scene.replace("KEYS", keys)


PAIRS = {
    "reach, 400 rooms of lines": on(FLOOR + "obstacles: {walls: {file: walls.wkt, width: 0.2}}\n"),
    "reach, 400 rooms of a mesh": on("surfaces: {floor: {mesh: rooms.obj}}\n"),
    "reach, hills of 80,000 triangles": on("surfaces: {floor: {mesh: hills.ply}}\n"),
    "reach, a heightmap with cliffs": on("surfaces: {floor: {heightmap: crags.r32, extent: [0, 0, 1000, 1000]}}\n"),
    "ten floors that meet, for one": (on(FLOOR)[0], on(f"surfaces: {{{STRIPS}}}\n")[0]),
    "packed, mixed sizes": either(PEN, "count: 12500, scale: 1.075", "count: 12500, scale: [0.9, 1.25]"),
    "packed, a mask": either(PEN, "count: 6000", "count: 6000, mask: {noise: 20, ramp: {0: 0.2, 1: 1}}"),
    "count with total": either(PARTIES, "}", "}, count: [1, 4]"),
    "in_sight": either(PARTIES, "}", ", in_sight: true}"),
}


def write_inputs(folder: Path) -> None:
    """Each room has a door 1 m wide in its south wall, and one in its west wall."""
    corners = [(10 * i, 10 * j) for i in range(ROOMS) for j in range(ROOMS)]
    walls = [(x + 1, y, x + 10, y) for x, y in corners] + [(x, y + 1, x, y + 10) for x, y in corners]
    lines = ", ".join(f"({a} {b}, {c} {d})" for a, b, c, d in walls)
    (folder / "walls.wkt").write_text(f"MULTILINESTRING ({lines})")
    quads = "".join(f"v {a} {b} 0\nv {c} {d} 0\nv {c} {d} 3\nv {a} {b} 3\nf -4 -3 -2 -1\n" for a, b, c, d in walls)
    (folder / "rooms.obj").write_text("v 0 0 0\nv 200 0 0\nv 200 200 0\nv 0 200 0\nf 1 2 3 4\n" + quads)
    write_hills(folder / "hills.ply", 200, 1.5, lambda i, j: math.sin(i / 9) * math.cos(j / 7))
    crags = [14 * math.sin(i / 6.7) * math.sin(j / 6.7) for j in range(500) for i in range(500)]
    (folder / "crags.r32").write_bytes(struct.pack(f"<{len(crags)}f", *crags))


def main() -> None:
    print(f"{'key':34}{'placed':>10}{'solve s without':>17}{'with':>8}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_inputs(folder)
        for name, pair in PAIRS.items():
            medians = []
            for scene in pair:
                (folder / "scene.yaml").write_text(AGENT + scene)
                runs = [time_run(folder / "scene.yaml", folder / "out", "--no-preview") for _ in range(RUNS)]
                medians.append(sorted(runs, key=lambda one: one.solve)[RUNS // 2])
            print(f"{name:34}{medians[1].placed:10,}{medians[0].solve:17.3f}{medians[1].solve:8.3f}")


if __name__ == "__main__":
    main()
