"""Small places with something cut off, as scenes and as the plain geometry that a flood fill needs."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import shapely
import trimesh
from flood import flood_mesh, flood_plan
from menge_files import read_nav_mesh
from relief import triangles_of


@dataclass
class Venue:
    scene: dict
    exit: list
    flood: object  # Takes the body's width and the rows.
    width: float = 0.4
    reach: dict = field(default_factory=dict)
    pitch: float = 0.31

    def with_probes(self, reach, **keys):
        """A body at every legal point of a lattice, on any level."""
        exits = {"name": "exits", "at": [self.exit[:2]], "hints": {"level": "lowest"}, "collision": "disabled"}
        probes = {"name": "probes", "assets": "body", "collision": "disabled", "hints": {"level": "all"}}
        probes |= {"grid": {"step": self.pitch, "origin": [0.013, 0.017]}} | keys
        if reach:
            probes["reach"] = {"to": "exits", **self.reach}
        body = {"radius": self.width / 2, "height": 1.8}
        return {"level_gap": 1, **self.scene, "assets": {"body": body}, "layers": [exits, probes]}


def boxes(*bounds):
    return np.concatenate([trimesh.creation.box(bounds=[one[:3], one[3:]]).triangles for one in bounds])


def sheet(xmin, ymin, xmax, ymax, west=0, east=None):
    east = west if east is None else east
    corners = np.array([[xmin, ymin, west], [xmax, ymin, east], [xmax, ymax, east], [xmin, ymax, west]], float)
    return corners[[[0, 1, 2], [0, 2, 3]]]


def plane(xmin, ymin, xmax, ymax, west=0, east=None):
    """The surface that is the same as a `sheet`."""
    points = sheet(xmin, ymin, xmax, ymax, west, east)[0].tolist()
    return {"plane": west if east is None else points, "zone": {"rect": [xmin, ymin, xmax, ymax]}}


def write_mesh(strew, name, *parts):
    triangles = np.concatenate(parts)
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in triangles.reshape(-1, 3).tolist()]
    strew.write(name, "\n".join(lines + [f"f {i + 1} {i + 2} {i + 3}" for i in range(0, len(lines), 3)]) + "\n")
    return triangles


def of_triangles(scene, triangles, door, width=0.4, cell=0.05, pitch=0.31, **reach):
    flood = partial(flood_mesh, triangles, door, cell=cell, **reach)
    return Venue(scene, door, flood, width, reach, pitch)


def of_mesh(strew, *parts, **keys):
    triangles = write_mesh(strew, "venue.obj", *parts)
    return of_triangles({"surfaces": {"venue": {"mesh": "venue.obj"}}}, triangles, [0.6, 0.6, 0], **keys)


def of_planes(*extents, **keys):
    scene = {"surfaces": {f"plane{i}": plane(*extent) for i, extent in enumerate(extents)}}
    return of_triangles(scene, np.concatenate([sheet(*extent) for extent in extents]), [0.6, 0.6, 0], **keys)


def of_plan(floor, door, width=0.4, pitch=0.31, walls=()):
    """`walls` are lines, 0.1 m wide."""
    scene = {"surfaces": {"floor": {"plane": 0, "zone": {"wkt": floor.wkt}}}}
    scene["obstacles"] = {f"wall{i}": {"line": line, "width": 0.1} for i, line in enumerate(walls)}
    free = floor - shapely.union_all([shapely.LineString(line).buffer(0.05) for line in walls])
    return Venue(scene, door, partial(flood_plan, free, shapely.Point(door)), width, {}, pitch)


SLAB = (0, 0, -0.2, 8, 5, 0)
UP = np.array([0, 0, 1])
HALL = shapely.box(0, 0, 8, 5)


def sealed_room(strew):
    return of_mesh(strew, boxes(SLAB, (5, 2, 0, 8, 2.1, 2.5), (5, 2.1, 0, 5.1, 5, 2.5)))


def table(strew):
    legs = [(x, y, 0, x + 0.05, y + 0.05, 0.7) for x in (3, 4.95) for y in (2, 3.45)]
    return of_mesh(strew, boxes(SLAB, (3, 2, 0.7, 5, 3.5, 0.75), *legs))


def door_in_a_mesh(strew, width):
    return of_mesh(strew, boxes(SLAB, (4, 0, 0, 4.1, 2, 2.5), (4, 2.6, 0, 4.1, 5, 2.5)), width=width, cell=0.025)


def door_in_a_slanting_wall(_, width):
    return of_plan(HALL, [0.6, 0.6], width, walls=[[[2.5, 0], [4, 2]], [[4.42, 2.56], [6.25, 5]]])


def neck_of_a_plan(_, width):
    return of_plan(HALL - shapely.box(4, 0, 4.5, 2) - shapely.box(4, 2.6, 4.5, 5), [0.6, 0.6], width)


def bollards(_, width):
    return of_plan(HALL, [0.6, 0.6], width, walls=[[[4, y], [4, y + 0.01]] for y in np.arange(0.4, 5, 0.71).tolist()])


def stair(strew, step):
    treads = [(3 + 0.28 * i, 1, 0, 5, 2.2, 0.17 * (i + 1)) for i in range(6)]
    return of_mesh(strew, boxes(SLAB, *treads, (5, 0, 0, 8, 5, 1.19)), step=step)


def stair_of_planes(_, step):
    treads = [(3 + 0.28 * i, 1, 3.28 + 0.28 * i, 2.2, 0.17 * (i + 1)) for i in range(5)]
    return of_planes((0, 0, 3, 5), *treads, (4.4, 0, 8, 5, 1.02), step=step)


def ramp(_, slope):
    return of_planes((0, 0, 3, 5), (3, 1, 6, 2.5, 0, 0.8), (6, 0, 8, 5, 0.8), step=0, slope=slope)


def ramp_on_a_slab(strew):
    return of_mesh(strew, boxes(SLAB), sheet(2, 2, 6, 3.5, 0, 0.4), sheet(6, 1, 8, 5, 0.4), step=0)


def narrow_ramp(_, width):
    return of_planes((0, 0, 6, 5), (3, 2, 6, 2.6, 0, 0.8), (6, 0, 8, 5, 0.8), width=width, cell=0.025)


def lintel(strew, clearance):
    return of_mesh(strew, boxes(SLAB, (4, 0, clearance, 4.3, 5, 6)))


def two_levels(strew, joined):
    flight = [sheet(1.5, 3.5, 6.5, 5, 0, 2.5)] if joined else []
    return of_mesh(strew, sheet(0, 0, 8, 5), sheet(0, 0, 8, 3, 2.5), sheet(6.5, 3, 8, 5, 2.5), *flight)


def cliff(strew, with_path):
    """A scarp that runs across the pixels' diagonals, and perhaps a gentle way up its northern end."""
    x, y = np.meshgrid(np.arange(0.25, 16, 0.5), np.arange(9.75, 0, -0.5))
    run = np.where(with_path & (y > 7), 8, 0.01)
    heights = (3 * np.clip((x + 0.5 * y - 10.1) / run + 0.5, 0, 1) + 0.1 * np.sin(x) * np.sin(y)).astype("<f4")
    heights.tofile(strew.folder / "cliff.r32")
    ground = {"heightmap": "cliff.r32", "size": [32, 20], "extent": [0, 0, 16, 10], "interpolation": "triangles"}
    x, y = np.meshgrid(np.r_[0, x[0], 16], np.r_[10, y[:, 0], 0])
    grid = np.stack([x, y, np.pad(heights, 1, "edge")], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    triangles = np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in [(a, c, d), (a, d, b)]])
    return of_triangles({"surfaces": {"ground": ground}}, triangles, [1, 1, 0], cell=0.2, pitch=0.53)


# Each with the least and the greatest share of its probes that is cut off.
SOME, NONE = (0.03, 0.9), (0, 0)
VENUES = {
    "sealed room": (sealed_room, SOME),
    "table": (table, (0.01, 0.1)),
    "door, walkers": (partial(door_in_a_mesh, width=0.4), NONE),
    "door, wheelchairs": (partial(door_in_a_mesh, width=0.75), SOME),
    "slanting door, walkers": (partial(door_in_a_slanting_wall, width=0.56), NONE),
    "slanting door, wheelchairs": (partial(door_in_a_slanting_wall, width=0.75), SOME),
    "neck, walkers": (partial(neck_of_a_plan, width=0.56), NONE),
    "neck, wheelchairs": (partial(neck_of_a_plan, width=0.75), SOME),
    "bollards, wheelchairs": (partial(bollards, width=0.75), SOME),
    "stair": (partial(stair, step=0.2), NONE),
    "stair, step-free": (partial(stair, step=0), SOME),
    "stair of planes": (partial(stair_of_planes, step=0.2), NONE),
    "stair of planes, step-free": (partial(stair_of_planes, step=0), SOME),
    "ramp": (partial(ramp, slope=45), NONE),
    "ramp, too steep": (partial(ramp, slope=10), SOME),
    "ramp on a slab": (ramp_on_a_slab, (0, 0.1)),
    "narrow ramp, wheelchairs": (partial(narrow_ramp, width=0.75), SOME),
    "high lintel": (partial(lintel, clearance=1.9), (0, 0.05)),
    "low lintel": (partial(lintel, clearance=1.7), SOME),
    "two levels": (partial(two_levels, joined=True), NONE),
    "two levels, no stair": (partial(two_levels, joined=False), SOME),
    "cliff": (partial(cliff, with_path=False), SOME),
    "cliff with a path": (partial(cliff, with_path=True), (0, 0.2)),
}


def floor_pair(kinds, strew, crack, rise):
    """Two floors that meet at x = 0, or nearly. The western is 4 m by 4, and the eastern 4 m by 3."""
    surfaces, faces = {}, []
    for name, kind, extent, z in zip(
        ["west", "east"], kinds, [(-4, 0, 0, 4), (crack, 0, 4, 3)], [0, rise], strict=True
    ):
        if kind == "heightmap":
            np.full((4, 4), z, "<f4").tofile(strew.folder / f"{name}.r32")
            surfaces[name] = {"heightmap": f"{name}.r32", "extent": list(extent)}
        elif kind in ("plane", "ramp"):
            surfaces[name] = plane(*extent, z, z + 0.4 if kind == "ramp" else None)
        else:
            faces.append(sheet(*extent, z) if kind == "sheet" else boxes((*extent[:2], -0.2, *extent[2:], z)))
    if faces:
        write_mesh(strew, "floors.obj", *faces)
        surfaces["mesh"] = {"mesh": "floors.obj"}
    return surfaces


FLOOR_PAIRS = {
    "planes": partial(floor_pair, ["plane", "plane"]),
    "plane and ramp": partial(floor_pair, ["plane", "ramp"]),
    "plane and slab": partial(floor_pair, ["plane", "slab"]),
    "heightmap and plane": partial(floor_pair, ["heightmap", "plane"]),
    "sheets of one mesh": partial(floor_pair, ["sheet", "sheet"]),
    "slabs of one mesh": partial(floor_pair, ["slab", "slab"]),
}


def real_plan(shared, name, width, pitch):
    path = shared / "data" / "wkt" / f"{name}.wkt"
    floor = shapely.union_all(shapely.get_parts(shapely.from_wkt(path.read_text())))
    door = list(shapely.maximum_inscribed_circle(floor, 0.05).coords[0])
    scene = {"surfaces": {"floor": {"plane": 0, "zone": {"file": str(path)}}}}
    return Venue(scene, door, partial(flood_plan, floor, shapely.Point(door)), width, {}, pitch)


def triangles_of_nav_mesh(path):
    vertices, _, walls, nodes = read_nav_mesh(path)

    def lifted(points, node):
        return np.column_stack([points, points @ node.plane[:2] + node.plane[2]])

    triangles = []
    for node in nodes:
        corners = np.array(node.shape.exterior.coords[:-1])
        corners = lifted(corners if node.shape.exterior.is_ccw else corners[::-1], node)
        triangles += [corners[[0, i - 1, i]] for i in range(2, len(corners))]
    for *ends, node, _ in walls:
        a, b = lifted(vertices[ends], nodes[node])
        triangles += [[a, b, b + UP], [a, b + UP, a + UP]]
    return np.array(triangles)


def real_nav_mesh(shared, name, door, **keys):
    path = shared / "data" / "menge" / name
    triangles = triangles_of_nav_mesh(path)
    venue = of_triangles({"surfaces": {"floor": {"navmesh": str(path)}}}, triangles, door, **keys)
    if keys.get("step", 0.2) >= 0.2:  # The floors of a nav mesh then join across half the body's height.
        venue.flood = partial(venue.flood, step=0.9)
    return venue


def real_mesh(shared, name, door, **keys):
    path = shared / "data" / "meshes" / name
    return of_triangles({"surfaces": {"floor": {"mesh": str(path), "up": "y"}}}, triangles_of(path, "y"), door, **keys)


def nav(name, door, **keys):
    return partial(real_nav_mesh, name=name, door=door, **keys)


def mesh(name, door, pitch):
    return partial(real_mesh, name=name, door=door, width=1, cell=0.3, pitch=pitch)


FEW = (0.001, 0.03)
REAL_VENUES = {
    "SiB2023": (partial(real_plan, name="SiB2023_entrance_jupedsim", width=0.4, pitch=4.3), NONE),
    "SiB2023, vans": (partial(real_plan, name="SiB2023_entrance_jupedsim", width=2.5, pitch=4.3), SOME),
    "BUW": (partial(real_plan, name="BUW", width=1.5, pitch=0.7), SOME),
    "aknz": (partial(real_plan, name="aknz_evac", width=4, pitch=2.3), SOME),
    "bottleneck": (partial(real_plan, name="double_bottleneck", width=2.2, pitch=0.31), SOME),
    "offices": (partial(real_plan, name="office_rooms", width=1.3, pitch=0.31), SOME),
    "stadium": (nav("stadium/stadium.nav", [0, -5, 0], width=0.3, cell=0.07), NONE),
    "stadium, step-free": (nav("stadium/stadium.nav", [0, -5, 0], width=0.3, step=0), SOME),
    "rise": (nav("navMesh/simple.nav", [-3.67, 5, 1]), NONE),
    "stacked": (nav("navMeshPlacement/simple_NM.txt", [-0.5, 0.1, 0], pitch=0.11), SOME),
    "aircraft": (nav("aircraft/aircraft.nav", [2.36, 0, 0], width=0.8, cell=0.1), FEW),
    "tradeshow": (nav("tradeshow/tradeshow.nav", [-18.53, 1.6, 0], width=1.6, cell=0.15, pitch=1.1), (0, 0.03)),
    "game level": (mesh("recast/nav_test.obj", [-20.39, -8.1, -2.37], 1.7), SOME),
    "rolling ground": (mesh("recast/undulating.obj", [5050, -5050, -0.26], 1.7), FEW),
    "garage": (mesh("gazebo/parking_garage.glb", [-1.45, 14.02, 0.23], 3.1), SOME),
}
