#!/usr/bin/env python3
"""Times whole runs of generated scenes: large meshes, many obstacles, groups, packing and seating."""

import math
import random
import struct
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from runs import time_run

RUNS = 3

WALKERS = "{name: walkers, zone: {rect: [0, 0, 300, 300]}, assets: agent, count: 100000}"
AGENT = "assets: {agent: {radius: 0.2, height: 1.8}}\n"


def write_hills(path: Path, cells: int, step: float, height: Callable[[int, int], float]) -> None:
    """A square sheet, as PLY. `height` takes a vertex's column and row."""
    points = range(cells + 1)
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {(cells + 1) ** 2}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {2 * cells**2}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    with open(path, "wb") as file:
        file.write(header.encode())
        for j in points:
            file.writelines(struct.pack("<3f", i * step, j * step, height(i, j)) for i in points)
        for j in range(cells):
            for low in range(j * (cells + 1), j * (cells + 1) + cells):
                high = low + cells + 1
                file.write(struct.pack("<B3iB3i", 3, low, low + 1, high + 1, 3, low, high + 1, high))


def hills(folder: Path, cells: int) -> str:
    """The walkers' corner is the same at any size: a larger mesh only adds faces that are far from them."""
    write_hills(folder / "hills.ply", cells, 1.5, lambda i, j: math.sin(i / 9) * math.cos(j / 7))
    return f"surfaces: {{ground: {{mesh: hills.ply}}}}\n{AGENT}layers: [{WALKERS}]"


def huts(folder: Path, across: int) -> str:
    """Likewise."""
    corners = [(8 * i, 8 * j) for i in range(across) for j in range(across)]
    rings = (f"(({x} {y}, {x + 2} {y}, {x + 2} {y + 2}, {x} {y + 2}, {x} {y}))" for x, y in corners)
    (folder / "huts.wkt").write_text(f"MULTIPOLYGON ({', '.join(rings)})")
    return f"obstacles: {{huts: {{file: huts.wkt}}}}\n{AGENT}layers: [{WALKERS}]"


def groups(_folder: Path) -> str:
    return f"""{AGENT}layers:
  - {{name: centres, zone: {{rect: [0, 0, 4000, 4000]}}, count: 100000, spacing: 6}}
  - {{name: members, around: {{layer: centres, radius: 3}}, assets: agent, count: 10}}"""


def packed(_folder: Path) -> str:
    return f"""{AGENT}layers:
  - {{name: crowd, zone: {{rect: [0, 0, 425, 425]}}, assets: agent, count: 1e6, arrange: packed}}"""


def guests(folder: Path) -> str:
    dice = random.Random(1)
    lines = ["id,group,link,avoid"]
    for i in range(2000):
        link = f"pair{i // 2}" if i % 10 < 6 else ""
        avoid = f"g{(i + dice.randrange(40, 1900)) % 2000}" if dice.random() < 0.05 else ""
        lines.append(f"g{i},family{i // 14},{link},{avoid}")
    (folder / "guests.csv").write_text("\n".join(lines))
    return """assets: {table: {radius: 0.9, height: 0.75, seats: {style: round, count: 10}}, guest: {radius: 0.22}}
layers:
  - {name: tables, grid: {origin: [0, 0], step: 4, shape: [15, 14]}, assets: table}
  - {name: guests, on_seats_of: tables, assets: guest, occupants: guests.csv}"""


SCENES: dict[str, Callable[[Path], str]] = {
    "100,000 on 80,000 triangles": partial(hills, cells=200),
    "100,000 on a million triangles": partial(hills, cells=708),
    "100,000 among 1,444 obstacles": partial(huts, across=38),
    "100,000 among 100,489 obstacles": partial(huts, across=317),
    "100,000 groups of 10": groups,
    "a million packed at 70% cover": packed,
    "2,000 guests": guests,
}


def main() -> None:
    print(f"{'scene':34}{'placed':>10}{'load s':>9}{'solve s':>9}{'whole s':>9}")
    for name, write in SCENES.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            (folder / "scene.yaml").write_text(write(folder))
            runs = [time_run(folder / "scene.yaml", folder / "out", "--no-preview") for _ in range(RUNS)]
        run = sorted(runs, key=lambda one: one.whole)[RUNS // 2]
        print(f"{name:34}{run.placed:10,}{run.load:9.3f}{run.solve:9.3f}{run.whole:9.3f}")


if __name__ == "__main__":
    main()
