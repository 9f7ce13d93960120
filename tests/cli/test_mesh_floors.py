"""Which faces are floors, on meshes that are open, inside out, or made of overlapping parts."""

import numpy as np
import pytest
import trimesh
from collisions import Judge
from relief import place_and_verify, scatter_on
from test_meshes import box, export


def without(mesh, *directions):
    """Less its faces that point those ways."""
    kept = ~np.any([mesh.face_normals @ way > 0.9 for way in directions], axis=0)
    return trimesh.Trimesh(mesh.vertices, mesh.faces[kept], process=False)


def rewound(mesh, share=1):
    faces = np.array(mesh.faces)
    turned = np.random.default_rng(4).random(len(faces)) < share
    faces[turned] = faces[turned, ::-1]
    return trimesh.Trimesh(mesh.vertices, faces, process=False)


def sheet(low, high, z):
    return without(box([*low, z - 1], [*high, z]), DOWN, *SIDES)


UP, DOWN, SIDES = (0, 0, 1), (0, 0, -1), [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
SLABS = [box([0, 0, z - 0.25], [10, 10, z]) for z in (0, 3, 6)]
PILLAR = box([4, 4, 0], [5, 5, 2.75])
BLOCK = box([2, 2, 0], [8, 8, 5])
TOP = box([3, 3, 0.625], [7, 7, 0.75])
LEG = box([4.25, 4.25, 0], [4.75, 4.75, 0.625])
GROUND = sheet([0, 0], [10, 10], 0)

# Parts, and the floors at (4.5, 4.5), which is on a diagonal of each.
SOLIDS = {
    "a pillar between slabs": ([*SLABS, PILLAR], [3, 6]),
    "a pillar through them": ([*SLABS, box([4, 4, -0.125], [5, 5, 5.875])], [6]),
    "a pillar with no ends": ([*SLABS, without(PILLAR, UP, DOWN)], [3, 6]),
    "a leg with no top": ([TOP, without(LEG, UP)], [0.75]),
    "a leg that ends within the top": ([GROUND, TOP, without(box([4.25, 4.25, 0], [4.75, 4.75, 0.7]), UP)], [0.75]),
    "a top with no underside": ([without(TOP, DOWN), LEG], [0.75]),
    "a crate with no bottom": ([*SLABS, without(box([4, 4, 3], [5, 5, 4]), DOWN)], [0, 4, 6]),
    "slabs with one bottom": ([SLABS[0], box([0, 0, 2], [6, 6, 3]), box([3, 3, 2], [9, 9, 2.5])], [0, 3]),
    "slabs with one top": ([SLABS[0], box([0, 0, 2], [6, 6, 3]), box([3, 3, 2.5], [9, 9, 3])], [0, 3]),
    "stacked crates": ([SLABS[0], box([4, 4, 0], [5, 5, 1]), box([4, 4, 1], [5, 5, 2])], [2]),
    "a bin": ([without(box([4, 4, 1], [5, 5, 2]), UP)], [1]),
    "a bin under a shelf": ([without(box([4, 4, 1], [5, 5, 2]), UP), SLABS[1]], [1, 3]),
}
AS_WOUND = {
    "a block": ([GROUND, BLOCK], [5]),
    "a block with no bottom": ([GROUND, without(BLOCK, DOWN)], [5]),
    "a room": ([rewound(BLOCK)], [0, 5]),
    "a crate in a room": ([rewound(BLOCK), box([4, 4, 0], [5, 5, 1])], [1, 5]),
    "a hollow block": ([box([1, 1, -1], [9, 9, 6]), rewound(BLOCK)], [0, 6]),
    "a mirrored slab": ([SLABS[0], rewound(SLABS[1]), SLABS[2]], [0, 3, 6]),
    "a shell about a storey": ([GROUND, without(BLOCK, DOWN), sheet([2.5, 2.5], [7.5, 7.5], 2.5)], [0, 2.5, 5]),
    "walls under a roof": ([GROUND, without(BLOCK, UP, DOWN), sheet([1, 1], [9, 9], 5)], [0, 5]),
    "sheets that face down": ([rewound(sheet([0, 0], [10, 10], z)) for z in (0, 3)], [0, 3]),
    "a slab that is there twice": ([*SLABS, SLABS[1]], [0, 3, 6]),
    "two-sided slabs": ([*SLABS, *map(rewound, SLABS)], [0, 3, 6]),
}


def floors_of(strew, mesh):
    """At the point, and beside it where no diagonal runs."""
    grid = {"origin": [4.5, 4.5], "step": [0.0371, 0], "shape": [2, 1]}
    scene = scatter_on({"mesh": export(strew, mesh, "obj").name}, 300, hints={"level": "all"})
    scene["layers"][0] |= {"zone": {"rect": [4.3, 4.3, 4.7, 4.7]}}
    scene["layers"] += [{"name": f"draw {i}", "grid": grid, "hints": {"level": "all"}} for i in range(20)]
    for layer in scene["layers"]:
        layer["collision"] = "disabled"
    output = place_and_verify(strew, scene)
    listed = output.rows[output.rows["layer"] > 0]
    assert len(listed) == 40 and set(listed["z"]) == set(output.layer("it")["z"])
    return sorted(set(listed["z"]))


@pytest.mark.parametrize("share", [0, 1, 0.3], ids=["as made", "inside out", "carelessly wound"])
@pytest.mark.parametrize("name", SOLIDS)
def test_no_floor_is_inside_a_solid_or_under_it_whatever_the_winding(strew, name, share):
    parts, floors = SOLIDS[name]
    assert floors_of(strew, rewound(trimesh.util.concatenate(parts), share)) == floors


@pytest.mark.parametrize("name", AS_WOUND)
def test_winding_tells_a_room_from_a_block(strew, name):
    parts, floors = AS_WOUND[name]
    assert floors_of(strew, trimesh.util.concatenate(parts)) == floors


def boxes_on(strew, mesh, size, **keys):
    scene = scatter_on({"mesh": export(strew, mesh, "obj").name}, 600, assets="box", collision="disabled", **keys)
    return place_and_verify(strew, scene | {"assets": {"box": {"size": size[:2], "height": size[2]}}}).rows


@pytest.mark.parametrize("keys", [{}, {"max_gap": 0.001}, {"max_sink": 1}, {"embed": True}])
def test_the_sloping_sides_of_a_tray_are_walls(strew, keys):
    corners = [[x * r, y * r, z] for r, z in [(0.2, 0), (0.28, 0.12)] for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    sides = [face for i in range(4) for face in ([i, i + 4, (i + 1) % 4 + 4], [i, (i + 1) % 4 + 4, (i + 1) % 4])]
    tray = trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3], *sides])
    rows = boxes_on(strew, tray, [0.15, 0.1, 0.03], slope=[0, 5], **keys)
    judge = Judge(np.array(tray.triangles))
    assert len(rows) == 600 and not any(len(judge.faces_cut(row, [0.15, 0.1, 0.03])) for row in rows)
    assert abs(rows["x"]).max() > 0.135


def test_a_shelf_ends_at_its_edge_under_a_wider_top(strew):
    mesh = box([0, 0, 0], [2, 2, 0.05]) + box([-1, -1, 1], [3, 3, 1.05])
    rows = boxes_on(strew, mesh, [0.4, 0.4, 0.3], hints={"level": "lowest"}, zone={"rect": [-0.5, -0.5, 2.5, 2.5]})
    low = rows[rows["z"] < 1]
    assert len(low) > 100 and Judge(np.array(mesh.triangles)).gaps(low, [0.4, 0.4, 0.3]).max() < 1e-6


def test_a_ramp_that_rises_out_of_a_floor_is_ground_and_one_that_floats_is_a_ceiling(strew):
    for foot, stands in [(-0.5, True), (0.5, False)]:
        ramp = trimesh.Trimesh([[2, 0, foot], [8, 0, 1], [8, 10, 1], [2, 10, foot]], [[0, 1, 2], [0, 2, 3]])
        layer = {"name": "it", "assets": "person", "at": [[3.9 if stands else 1.9, 5]]}
        scene = {"surfaces": {"it": {"mesh": export(strew, GROUND + ramp, "obj").name}}, "layers": [layer]}
        rows = place_and_verify(strew, scene | {"assets": {"person": {"radius": 0.3, "height": 1.8}}}).rows
        assert len(rows) == stands


def strip(*profile, south=0, north=10):
    """A sheet through these (x, z). It faces up where x grows."""
    corners = [[x, y, z] for x, z in profile for y in (south, north)]
    faces = [face for i in range(0, len(corners) - 2, 2) for face in ([i, i + 2, i + 3], [i, i + 3, i + 1])]
    return trimesh.Trimesh(corners, faces, process=False)


def hits_of(strew, mesh, points, size, **keys):
    """The indices of the points at which a box may stand."""
    layer = {"name": "it", "assets": "box", "at": points, "yaw": 0, "collision": "disabled", **keys}
    scene = {"surfaces": {"it": {"mesh": export(strew, mesh, "obj").name}}, "layers": [layer]}
    scene["assets"] = {"box": {"size": size[:2], "height": size[2]}}
    return place_and_verify(strew, scene).rows["id"].tolist()


@pytest.mark.parametrize("foot", [(5, 0), (4, -0.5)], ids=["from", "through"])
def test_an_underside_that_rises_out_of_a_floor_is_a_ceiling(strew, foot):
    points = [[4.4, 5], [4.9, 5], [5.3, 5], [8, 5]]
    assert hits_of(strew, GROUND + strip((9, 2), foot), points, [1, 1, 0.5], hints={"level": "lowest"}) == [0, 3]


def test_a_sunk_body_keeps_out_of_an_underside_that_rises_from_a_hillside(strew):
    mesh = strip((0, 2), (4.1, 2), (10, -1)) + strip((6, 2.2), (4.3, 1.898))
    assert hits_of(strew, mesh, [[4, 5], [2, 5]], [1, 1, 0.5], embed=True) == [1]


@pytest.mark.parametrize(("below", "keys"), [([strip((0, -9), (10, -9))], {}), ([], {"contain": "pivot"})])
def test_a_roof_that_slopes_down_beyond_a_ledge_is_a_ceiling(strew, below, keys):
    roof = strip((-20, 25.4), (30, -24.6), south=-30, north=40)
    mesh = trimesh.util.concatenate([strip((0, 0), (4.1, 0)), roof.subdivide().subdivide(), *below])
    assert hits_of(strew, mesh, [[4, 5], [2, 5]], [2, 1, 0.5], hints={"level": len(below) + 1}, **keys) == [1]


def test_a_hillside_is_ground_whichever_way_its_faces_are_wound(strew):
    hill = strip(*[(x, x * x / 30) for x in np.arange(0, 10.1, 0.25)])
    points = [[x, 5] for x in np.arange(1, 9, 0.37)]
    for share in (0, 0.5, 1):
        assert hits_of(strew, rewound(hill, share), points, [1, 1, 0.5], embed=True) == list(range(len(points)))


def test_a_rim_counts_where_it_shows_though_its_nearest_part_is_buried(strew):
    slope = strip((0, 0), (4, 0), (5, -0.5))
    spur = trimesh.Trimesh(
        [[4.6, 5.3, -0.1], [4.6, -50, -0.1], [50, -50, -0.1], [50, 50, -0.1]], [[0, 1, 2], [0, 2, 3]]
    )
    assert hits_of(strew, slope + spur, [[3.9, 5], [2, 5]], [3, 2, 0]) == [1]


@pytest.mark.parametrize("is_solid", [False, True], ids=["a sheet", "a solid"])
def test_a_floor_that_ends_within_a_ramp_has_no_rim_there(strew, is_solid):
    ramp = strip((3, -0.25), (9, 1.25))
    if is_solid:
        ramp = trimesh.convex.convex_hull([*ramp.vertices, [9, 0, -0.25], [9, 10, -0.25]])
    assert hits_of(strew, strip((0, 0), (4.3, 0)) + ramp, [[3.9, 5], [0.2, 5]], [1, 1, 0.5]) == [0]


def test_a_body_under_a_slope_may_not_reach_past_its_end(strew):
    mesh = strip((0, 0), (4, 0), (5, 1)) + box([4.5, 0, 0.6], [8, 10, 2])
    assert hits_of(strew, mesh, [[3.9, 5], [2, 5]], [3, 2, 0.1], embed=True) == [1]


def test_rows_just_off_a_bent_deck_verify(strew):
    walkway = {"plane": 3, "zone": {"line": [[-10, 0], [0, 10], [10, 0]], "width": 6}}
    points = [
        [(3 + out) * np.sin(a), 10 + (3 + out) * np.cos(a)] for a in np.linspace(-0.7, 0.7, 99) for out in (-1e-4, 1e-4)
    ]
    scene = {"surfaces": {"floor": {"plane": 0}, "walkway": walkway}, "layers": [{"name": "it", "at": points}]}
    assert place_and_verify(strew, scene).rows["z"].tolist() == [3, 0] * 99
