"""Makes the samples' input files: `python3 samples/generate.py [FOLDER]`, by default into samples/data."""

import math
import random
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from forest_models import forest_models, png

Point = tuple[float, float]
Range = tuple[float, float]


def lines(texts: Iterable[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def wkt_points(points: Iterable[Point]) -> str:
    return "(" + ", ".join(f"{x:.2f} {y:.2f}" for x, y in points) + ")"


def wkt_polygon(*rings: Sequence[Point]) -> str:
    return "POLYGON (" + ", ".join(wkt_points([*ring, ring[0]]) for ring in rings) + ")"


def smoothstep(low: float, high: float, value: float) -> float:
    share = min(max((value - low) / (high - low), 0), 1)
    return share * share * (3 - 2 * share)


def rounded(points: Sequence[Point]) -> Sequence[Point]:
    """Chaikin's corner cutting, with the ends kept."""
    for _ in range(3):
        cuts = [(a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])) for a, b in pairwise(points) for t in (0.25, 0.75)]
        points = [points[0], *cuts, points[-1]]
    return points


# The valley of forest.yaml and squads.yaml, in metres.

VALLEY = (600, 420)
HIGHEST = 100  # The height of white.
LAKE = (400, 140)
HILLS = [(110, 330, 85, 52), (520, 370, 70, 34), (90, 40, 75, 26), (300, 400, 60, 16), (590, 40, 55, 18)]
ROADS = [
    [(0, 135), (110, 140), (200, 215), (300, 250), (440, 275), (520, 235), (600, 245)],
    [(200, 207), (235, 150), (215, 80), (270, 30), (265, 0)],
    [(330, 254), (335, 310), (395, 345), (385, 420)],
]


def valley_png(pixel: int, bits: int, shade: Callable[[float, float], float]) -> bytes:
    """A grey picture of the valley, north up, with `shade` from 0 to 1 at the middle of each pixel."""

    def grey(column: int, row: int) -> bytes:
        level: int = round(shade((column + 0.5) * pixel, VALLEY[1] - (row + 0.5) * pixel) * (2**bits - 1))
        return level.to_bytes(bits // 8, "big")

    columns, rows = VALLEY[0] // pixel, VALLEY[1] // pixel
    return png(columns, bits, 0, [b"".join(grey(column, row) for column in range(columns)) for row in range(rows)])


def shore_radius(angle: float) -> float:
    return 66 + 16 * math.cos(2 * angle - 0.5) + 8 * math.sin(3 * angle + 1) + 4 * math.sin(5 * angle)


def height(x: float, y: float) -> float:
    hills = sum(top * math.exp(-((x - cx) ** 2 + (y - cy) ** 2) / (2 * size**2)) for cx, cy, size, top in HILLS)
    folds = math.sin(x / 23 + 2 * math.sin(y / 41)) + math.sin(y / 19 + 1.5 * math.sin(x / 37))
    east, north = x - LAKE[0], y - LAKE[1]
    inland = math.hypot(east, north) - shore_radius(math.atan2(north, east))
    return 10 + smoothstep(0, 70, inland) * (5 + hills + folds * (0.7 + hills / 22))


def valley() -> dict[str, bytes]:
    angles = [math.tau * i / 96 for i in range(96)]
    shore = [(LAKE[0] + shore_radius(a) * math.cos(a), LAKE[1] + shore_radius(a) * math.sin(a)) for a in angles]
    return {
        "valley.png": valley_png(3, 16, lambda x, y: height(x, y) / HIGHEST),
        "lowland.png": valley_png(6, 8, lambda x, y: 1 - smoothstep(16, 36, height(x, y))),
        "lake.wkt": lines([wkt_polygon(shore)]),
        "roads.wkt": lines(f"LINESTRING {wkt_points(rounded(road))}" for road in ROADS),
    }


# The building of carpark.yaml, in metres.

DECKS = 4
STOREY = 3.2
SLAB = 0.3


class Obj:
    """A z-up OBJ file of closed blocks."""

    FACES = ((4, 3, 2, 1), (5, 6, 7, 8), (1, 2, 6, 5), (2, 3, 7, 6), (3, 4, 8, 7), (4, 1, 5, 8))

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.vertices = 0

    def group(self, name: str) -> None:
        self.lines.append(f"o {name}")

    def block(self, x: Range, y: Range, z: Range, rise: float = 0) -> None:
        """Its east end is `rise` higher than its west end."""
        plan = [(x[0], y[0], 0), (x[1], y[0], rise), (x[1], y[1], rise), (x[0], y[1], 0)]
        self.lines += [f"v {east:g} {north:g} {level + up:g}" for level in z for east, north, up in plan]
        self.lines += ["f " + " ".join(str(self.vertices + corner) for corner in face) for face in self.FACES]
        self.vertices += 8


def carpark_mesh() -> bytes:
    """Decks of 50 x 32, joined by ramps along the north side."""
    obj = Obj()
    for deck in range(DECKS):
        z = deck * STOREY
        obj.group(f"deck{deck + 1}")
        obj.block((0, 50), (0, 32), (z - SLAB, z))
        for landing in [(0, 12), (38, 50)]:
            obj.block(landing, (32, 37), (z - SLAB, z))
        obj.group(f"walls{deck + 1}")
        for x, y in [((-0.3, 0), (0, 37)), ((50, 50.3), (0, 37)), ((-0.3, 50.3), (-0.3, 0))]:
            obj.block(x, y, (z - SLAB, z + 1.1))
        if deck + 1 == DECKS:
            break
        for east in range(10, 50, 10):
            obj.block((east - 0.3, east + 0.3), (15.7, 16.3), (z, z + STOREY - SLAB))
        obj.group(f"ramp{deck + 1}")
        obj.block((12, 38), (32, 37), (z - SLAB, z), STOREY)
    return lines(obj.lines)


def parked_cars() -> bytes:
    """Four rows of bays to a deck, emptier the higher it is. Only the roof has room for a van."""
    dice = random.Random(1)
    rows = ["bay,x,y,yaw,asset,surface"]
    for deck in range(1, DECKS + 1):
        for letter, y, bays in [("A", 2.8, 18), ("B", 13, 14), ("C", 19, 14), ("D", 29.2, 12)]:
            for bay in range(bays):
                if dice.random() < 0.15 * deck - 0.05:
                    continue
                x = 25 + 2.6 * (bay - (bays - 1) / 2)
                yaw = 90 if dice.random() < 0.5 else 270
                asset = "van" if deck == DECKS and dice.random() < 0.4 else "car"
                rows.append(f"{deck}{letter}{bay + 1:02},{x:.1f},{y},{yaw},{asset},building/deck{deck}")
    return lines(rows)


# The bowl of arena.yaml, in metres.


def oval(radius: float) -> list[Point]:
    """All that lies `radius` from the line between (-25, 0) and (25, 0)."""
    half = [(25 + radius * math.sin(math.pi * i / 24), -radius * math.cos(math.pi * i / 24)) for i in range(25)]
    return half + [(-x, -y) for x, y in half]


def arena() -> dict[str, bytes]:
    aisles = [wkt_points(ends) for ends in zip(oval(30), oval(56), strict=True)]
    chosen = [aisles[side + i] for side in (0, 25) for i in range(0, 25, 4)]
    return {
        "lower_tier.wkt": lines([wkt_polygon(oval(47), oval(30))]),
        "upper_tier.wkt": lines([wkt_polygon(oval(56), oval(37))]),
        "aisles.wkt": lines(f"LINESTRING {aisle}" for aisle in chosen),
    }


# Guest lists.


def replies() -> bytes:
    """A list with its own names for the columns, for docs/seating.md."""
    rows = ["A,North,Yes,0,0,", "B,North,Yes,,,", "C,East,No,,,", "D,South,Yes,,,wheelchair", "E,South,Yes,,,"]
    rows += ["F,West,Regrets,,,", "G,West,Yes,1,,"]
    return lines(["Name,Household,RSVP,Table,Seat,Needs", *(f"Guest {row}" for row in rows)])


def guests() -> bytes:
    """Eight at the top table, then groups of couples and singles. A few decline, and a few avoid someone."""
    dice = random.Random(2)
    sizes = {"hosts": 8, "family_a": 27, "family_b": 22, "school": 17, "college": 19, "office": 24, "choir": 14}
    sizes |= {"neighbours": 9, "rowing": 12, "": 6}
    rows = ["id,group,link,avoid,status,table,meal"]
    for group, size in sizes.items():
        first = len(rows)
        for number in range(first, first + size):
            place = number - first
            link = f"L{number - place % 2:03}" if group and place < size // 3 * 2 else ""
            avoid = f"G{number - 19:03}" if number % 23 == 0 else ""
            status = "declined" if group != "hosts" and dice.random() < 0.05 else "accepted"
            table = "top/0" if group == "hosts" else ""
            meal = ["fish", "beef", "vegetarian"][int(3 * dice.random())]
            rows.append(f"G{number:03},{group},{link},{avoid},{status},{table},{meal}")
    return lines(rows)


# The meshes of kitchen.yaml, in metres with z up. Each is one or more closed solids.

Vertex = tuple[float, float, float]
Solid = tuple[list[Vertex], list[list[int]]]


def loft(rings: Sequence[Sequence[Vertex]]) -> Solid:
    """The solid through rings that run anticlockwise from above, from its base to its top."""
    size, vertices = len(rings[0]), [vertex for ring in rings for vertex in ring]
    last = len(vertices) - size
    turns = [(first + i, first + (i + 1) % size) for first in range(0, last, size) for i in range(size)]
    sides = [[a, b, b + size, a + size] for a, b in turns]
    return vertices, [[*reversed(range(size))], *sides, [*range(last, last + size)]]


def block(x: Range, y: Range, z: Range) -> Solid:
    return loft([[(x[i], y[j], height) for i, j in [(0, 0), (1, 0), (1, 1), (0, 1)]] for height in z])


def turned(profile: Sequence[Point], sides: int = 12) -> Solid:
    """As on a lathe, from radii and heights."""
    angles = [math.tau * (i + 0.5) / sides for i in range(sides)]
    return loft([[(radius * math.cos(a), radius * math.sin(a), z) for a in angles] for radius, z in profile])


def about(middle: float, width: float) -> Range:
    return middle - width / 2, middle + width / 2


def legs(x: float, y: float, width: float, height: float) -> list[Solid]:
    return [block(about(i * x, width), about(j * y, width), (0, height)) for i in (-1, 1) for j in (-1, 1)]


def fruit(height: float, radii: Sequence[float]) -> Solid:
    """Its rings are closer at the ends, as on a globe."""
    count = len(radii)
    return turned([(r, height * (1 - math.cos(math.pi * (i + 0.5) / count)) / 2) for i, r in enumerate(radii)], 10)


def obj(*solids: Solid) -> bytes:
    vertices: list[Vertex] = []
    faces: list[str] = []
    for own, polygons in solids:
        faces += ["f " + " ".join(str(len(vertices) + i + 1) for i in polygon) for polygon in polygons]
        vertices += own
    return lines([*("v " + " ".join(f"{round(part, 6) + 0:g}" for part in vertex) for vertex in vertices), *faces])


def kitchen() -> dict[str, bytes]:
    slats = [
        block(*plan, about(z, 0.035))
        for z in (0.035, 0.0925)
        for way in (-1, 1)
        for plan in [(about(0, 0.42), about(way * 0.145, 0.01)), (about(way * 0.205, 0.01), about(0, 0.28))]
    ]
    bowl = [(0.07, 0), (0.12, 0.025), (0.15, 0.075), (0.144, 0.075), (0.116, 0.03), (0.07, 0.008)]
    boards = [block(about(0, 0.32), about(0, 0.86), about(z, 0.02)) for z in (0.1, 0.48, 0.86, 1.24)]
    ends = [block(about(0, 0.34), about(y, 0.02), (0, 1.3)) for y in (-0.44, 0.44)]
    meshes = {
        "table": [block(about(0, 1.5), about(0, 0.9), (0.71, 0.75)), *legs(0.68, 0.38, 0.06, 0.71)],
        "stool": [turned([(0.18, 0.49), (0.18, 0.52)], 16), *legs(0.1, 0.1, 0.03, 0.49)],
        "shelf": [*boards, *ends, block((-0.17, -0.16), about(0, 0.86), (0.09, 1.3))],
        "crate": [block(about(0, 0.4), about(0, 0.28), (0.002, 0.012)), *slats, *legs(0.192, 0.132, 0.02, 0.12)],
        "bowl": [turned(bowl, 16)],
        "props/bottles/oil": [turned([(0.032, 0), (0.032, 0.14), (0.012, 0.18), (0.012, 0.22)], 8)],
        "props/bottles/sauce": [turned([(0.03, 0), (0.03, 0.1), (0.016, 0.13), (0.016, 0.15)], 10)],
        "props/boxes/cereal": [block(about(0, 0.05), about(0, 0.14), (0, 0.2))],
        "props/boxes/tea": [block(about(0, 0.06), about(0, 0.11), (0, 0.07))],
        "props/fruit/apple": [fruit(0.07, [0.014, 0.028, 0.037, 0.039, 0.031, 0.015])],
        "props/fruit/lemon": [fruit(0.08, [0.005, 0.018, 0.028, 0.028, 0.018, 0.005])],
        "props/fruit/pear": [fruit(0.1, [0.014, 0.028, 0.035, 0.024, 0.015, 0.007])],
        "props/tins/soup": [turned([(0.037, 0), (0.037, 0.11)])],
        "props/tins/tuna": [turned([(0.043, 0), (0.043, 0.04)])],
    }
    return {f"kitchen/{name}.obj": obj(*solids) for name, solids in meshes.items()}


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "data"
    files = valley() | arena() | {"carpark.obj": carpark_mesh(), "bays.csv": parked_cars(), "guests.csv": guests()}
    files["replies.csv"] = replies()
    for name, content in (files | kitchen() | forest_models()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    main()
