"""The models of forest.yaml, for generate.py: OBJ files in metres with z up, their materials and their textures."""

import math
import random
import struct
import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise

Vector = tuple[float, float, float]
Corner = tuple[Vector, tuple[float, float], Vector]  # A position, texture coordinates and a normal.

SIZE = 128  # Of a texture, in pixels.


def png(columns: int, bits: int, colour_type: int, rows: Sequence[bytes]) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", columns, len(rows), bits, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows), 9)  # With no filter.
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


class Texture:
    """Clear at first, but of the colour that will be painted, so that no dark fringe shows when it is filtered."""

    def __init__(self, colour: Vector) -> None:
        self.colour = colour
        self.rows = [bytearray([*map(round, colour), 0] * SIZE) for _ in range(SIZE)]

    def paint(self, column: int, row: int, shade: float) -> None:
        self.rows[row % SIZE][column % SIZE * 4 : column % SIZE * 4 + 4] = [
            *(round(shade * c) for c in self.colour),
            255,
        ]

    def leaf(self, x: float, y: float, angle: float, length: float, width: float, shade: float) -> None:
        """From its stalk at (x, y), in pixels."""
        across, down = math.cos(angle), math.sin(angle)
        for row in range(max(int(y - length), 1), min(int(y + length) + 1, SIZE - 1)):
            for column in range(max(int(x - length), 1), min(int(x + length) + 1, SIZE - 1)):
                along = ((column - x) * across + (row - y) * down) / length
                aside = (row - y) * across - (column - x) * down
                if abs(aside) < 2 * width * along * (1 - along):
                    self.paint(column, row, shade * (1 if aside > 0 else 0.88))

    def png(self) -> bytes:
        return png(SIZE, 8, 6, [bytes(row) for row in self.rows])


def leaves(colour: Vector, seed: int) -> bytes:
    dice, texture = random.Random(seed), Texture(colour)
    for i in range(150):
        angle, distance = math.tau * dice.random(), 46 * math.sqrt(dice.random())
        x, y = 64 + distance * math.cos(angle), 64 + distance * math.sin(angle)
        texture.leaf(x, y, angle + 2 * dice.random() - 1, 15, 8, 0.65 + i / 400 + 0.2 * dice.random())
    return texture.png()


def frond(colour: Vector) -> bytes:
    """A branch of a spruce, from the left edge to the right."""
    dice, texture = random.Random(3), Texture(colour)
    for x in range(4, 112, 5):
        for side in (-1, 1):
            length = (0.75 + 0.25 * dice.random()) * min(30 + x, 0.72 * (140 - x))
            texture.leaf(x, 64, side * (0.7 + 0.3 * dice.random()), length, 6, 0.7 + x / 300 + 0.2 * dice.random())
    texture.leaf(0, 64, 0, 127, 8, 0.9)
    return texture.png()


def mottled(colour: Vector, width: int, height: int) -> bytes:
    """Flakes of bark or stone, so many pixels in size. The texture repeats with no seam."""
    dice, texture = random.Random(4), Texture(colour)
    for row in range(SIZE):
        texture.rows[row][3::4] = [255] * SIZE
    for _ in range(2 * SIZE * SIZE // (width * height)):
        left, top, shade = int(SIZE * dice.random()), int(SIZE * dice.random()), 0.7 + 0.05 * int(10 * dice.random())
        for i in range(width * height):
            texture.paint(left + i % width, top + i // width, shade)
    return texture.png()


def along(start: Vector, *steps: tuple[Vector, float]) -> Vector:
    x, y, z = (start[axis] + sum(way[axis] * length for way, length in steps) for axis in range(3))
    return x, y, z


def direction(yaw: float, pitch: float = 0) -> Vector:
    return math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch)


class Model:
    def __init__(self) -> None:
        self.numbers: dict[str, dict[str, int]] = {"v": {}, "vt": {}, "vn": {}}
        self.faces: list[str] = []

    def use(self, material: str) -> None:
        self.faces.append(f"usemtl {material}")

    def face(self, *corners: Corner) -> None:
        def number(known: dict[str, int], values: Sequence[float]) -> str:
            return str(known.setdefault(" ".join(f"{round(value, 2) + 0:g}" for value in values), len(known) + 1))

        self.faces.append("f " + " ".join("/".join(map(number, self.numbers.values(), corner)) for corner in corners))

    def stem(self, profile: Sequence[tuple[float, float]], sides: int, swell: Callable[[float], float]) -> None:
        """Rings of a radius and a height, from the bottom up. `swell` scales the radius in each direction."""

        def corner(side: int, ring: tuple[float, float], pitch: float) -> Corner:
            yaw = math.tau * (side % sides) / sides
            at = along((0, 0, ring[1]), (direction(yaw), ring[0] * swell(yaw)))
            return at, (2 * side / sides, ring[1] / 2), direction(yaw, pitch)

        for low, high in pairwise(profile):
            pitch = math.atan2(low[0] - high[0], high[1] - low[1])
            for i in range(sides):
                self.face(*(corner(*at, pitch) for at in [(i, low), (i + 1, low), (i + 1, high), (i, high)]))

    def trunk(self, radius: float, height: float) -> None:
        self.use("bark")
        self.stem([(1.4 * radius, 0), (radius, height / 12), (radius / 6, height)], 6, lambda _: 1)

    def card(self, middle: Vector, right: Vector, up: Vector, size: tuple[float, float], normal: Vector) -> None:
        corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
        self.face(
            *(
                (along(middle, (right, size[0] * (u - 0.5)), (up, size[1] * (v - 0.5))), (u, v), normal)
                for u, v in corners
            )
        )

    def obj(self) -> bytes:
        lists = [f"{keyword} {values}" for keyword, known in self.numbers.items() for values in known]
        return "".join(f"{line}\n" for line in ["mtllib forest.mtl", *lists, *self.faces]).encode()


def broadleaf(material: str, height: float, radius: float, depth: float, cards: int, size: float) -> bytes:
    """Its crown is `depth` high. The leaves take the crown's normals, so that it is lit as one round body."""
    dice, model = random.Random(5), Model()
    model.trunk(height / 60, height - depth / 3)
    model.use(material)
    for i in range(cards):
        yaw, pitch = 2.4 * i, math.asin(1 - 1.8 * (i + 0.5) / cards)
        x, y, z = direction(yaw, pitch)
        reach = 0.62 + 0.38 * dice.random()
        middle = (x * radius * reach, y * radius * reach, height - depth / 2 + z * reach * (depth - size / 2) / 2)
        yaw, pitch = yaw + dice.random() - 0.5, 0.3 + 0.6 * pitch + 0.8 * (dice.random() - 0.5)
        normal = direction(2.4 * i, 0.4 + 0.7 * math.asin(z))
        model.card(middle, direction(yaw + math.pi / 2), direction(yaw, pitch + math.pi / 2), (size, size), normal)
    return model.obj()


def spruce() -> bytes:
    dice, model = random.Random(6), Model()
    model.trunk(0.3, 24)
    model.use("spruce")
    for i in range(130):
        share = (i / 130) ** 0.85
        yaw, pitch = 2.4 * i, -0.45 - 0.35 * dice.random() - 0.3 * share**4
        length = (0.9 + 4.2 * (1 - share)) * (0.8 + 0.2 * dice.random())
        out, normal = direction(yaw, pitch), direction(yaw, pitch + math.pi / 2)
        middle = along((0, 0, 5.5 + 18.5 * share), (out, length / 2))
        model.card(middle, out, direction(yaw + math.pi / 2), (length, 0.75 * length), normal)
    return model.obj()


def boulder() -> bytes:
    model = Model()
    model.use("rock")
    profile = [(0, -0.6), (1.4, -0.6), (1.6, 0.3), (1.25, 1.1), (0.6, 1.5), (0, 1.6)]
    model.stem(profile, 9, lambda yaw: 1.1 + 0.22 * math.cos(2 * yaw) + 0.08 * math.sin(3 * yaw))
    return model.obj()


def forest_models() -> dict[str, bytes]:
    solid = {"bark": mottled((104, 88, 72), 3, 14), "rock": mottled((150, 148, 140), 7, 4)}
    cut_out = {
        "spruce": frond((58, 98, 62)),
        "beech": leaves((122, 158, 58), 1),
        "alder": leaves((84, 138, 84), 2),
        "shrub": leaves((136, 146, 66), 3),
    }
    library = "".join(
        f"newmtl {name}\nKd 1 1 1\nNs 20\nmap_Kd {name}.png\n" + (f"map_d {name}.png\n" if name in cut_out else "")
        for name in solid | cut_out
    )
    files = {f"{name}.png": content for name, content in (solid | cut_out).items()} | {
        "forest.mtl": library.encode(),
        "spruce.obj": spruce(),
        "beech.obj": broadleaf("beech", 22, 4.6, 15, 120, 3.6),
        "alder.obj": broadleaf("alder", 12, 2.5, 9.5, 70, 2.4),
        "shrub.obj": broadleaf("shrub", 1.5, 0.6, 1.5, 14, 1),
        "boulder.obj": boulder(),
    }
    return {f"forest/{name}": content for name, content in files.items()}
