"""`--ground` gives the surfaces that the objects stand on, whole or in tiles that meet."""

import json

import numpy as np
import pytest
import rasterio
import shapely
from folders import tree
from looks import FILES, surfaces_in
from relief import raster_heights
from test_export_looks import ALL, NORMALS, PIXELS, POINTS, UV, in_order, write_tree
from test_large_rasters import BY_THE_PART, PLACEMENTS, hills, write_tiff


def corners_in(folder, name="glb", stem="placements"):
    """Of the surface that is named `ground`, in the scene."""
    found = [surface.corners for surface in surfaces_in(folder, name, stem) if surface.owner == "ground"]
    return np.concatenate([np.empty((0, 3, 3)), *found]) + json.loads((folder / "manifest.json").read_text())["origin"]


def tiles_in(folder, name="glb"):
    stems = [path.name.split(".")[0] for path in sorted(folder.glob(f"tiles/*[0-9]{FILES[name][0]}"))]
    return {tuple(map(int, stem.split("_")[1:])): corners_in(folder, name, f"tiles/{stem}") for stem in stems}


def vector_areas(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def on_hills(strew, heights, placement, **keys):
    write_tiff(strew.folder / "heights.tif", heights, **PLACEMENTS[placement])
    surfaces = {"ground": {"heightmap": "heights.tif", **keys}}
    return {"crs": "EPSG:32632", "surfaces": surfaces, "layers": [{"name": "marks", "count": 40}]}


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_a_heightmap_is_under_every_object_and_has_its_voids(strew, placement):
    heights = hills(24, 18)
    heights[7, 9] = np.nan
    scene = on_hills(strew, heights, placement, interpolation="triangles")
    output = strew.place(scene, "--format", ALL, "--ground", "--no-preview")
    for name in FILES:
        corners = corners_in(output.folder, name)
        areas = vector_areas(corners)
        assert len(corners) == 2 * (25 * 19 - 4) and (areas[:, 2] > 0).all()
        (surface,) = (surface for surface in surfaces_in(output.folder, name) if surface.owner == "ground")
        assert (np.einsum("ij,ikj->ik", areas, surface.normals) > 0).all()
        assert surface.uv.min() == 0 and surface.uv.max() == 1
        x, y, z = corners.reshape(-1, 3).T
        expected = raster_heights(strew.folder / "heights.tif", x, y, "EPSG:32632")
        assert np.nanmax(abs(z - expected)) < 2e-3
        pivots = np.stack([output.rows[axis] for axis in "xyz"], 1)
        rows, under = shapely.STRtree(shapely.polygons(corners)).query(shapely.points(pivots), "intersects")
        assert set(rows) == set(range(40))
        assert abs(np.einsum("ij,ij->i", pivots[rows] - corners[under, 0], areas[under]) / areas[under, 2]).max() < 1e-3


@pytest.mark.parametrize("placement", ["north_up", "turned"])
def test_tiles_of_a_heightmap_meet_and_make_the_whole(strew, placement):
    folder = strew.place(
        on_hills(strew, hills(24, 18), placement), "--format", "glb", "--ground", "--no-preview"
    ).folder
    strew("export", "out", "--format", "glb", "--ground", "--tile", 12)
    whole, tiles = corners_in(folder), tiles_in(folder)
    parts = np.concatenate(list(tiles.values()))
    assert len(tiles) > 3 and vector_areas(parts).sum(0) == pytest.approx(vector_areas(whole).sum(0), abs=1e-2)
    for (column, row), corners in tiles.items():
        inside = corners[..., :2] / 12 - [column, row]
        assert ((inside > -1e-5) & (inside < 1 + 1e-5)).all()
        beside = tiles.get((column + 1, row), corners[:0]).reshape(-1, 3)
        for point in corners[inside[..., 0] > 1 - 1e-7] if len(beside) else []:
            assert np.linalg.norm(beside - point, axis=1).min() < 1e-4


def test_a_heightmap_past_the_limit_is_thinned_with_a_warning(strew):
    write_tiff(strew.folder / "heights.tif", hills(1050, 1050), transform=rasterio.Affine(1, 0, 0, 0, -1, 1050))
    scene = {"surfaces": {"ground": {"heightmap": "heights.tif"}}, "layers": [{"name": "marks", "count": 1}]}
    output = strew.place(scene, "--format", "glb", "--ground", "--no-preview")
    assert "the ground 'ground' has only one pixel in 2 each way" in output.process.stderr
    corners = corners_in(output.folder)
    assert [*corners.min((0, 1))[:2], *corners.max((0, 1))[:2]] == [0, 0, 1050, 1050] and len(corners) < 600_000
    x, y, z = corners[::997, 0].T
    assert z == pytest.approx(raster_heights(strew.folder / "heights.tif", x, y), abs=1e-4)


def test_a_large_raster_is_drawn_where_it_is_used_by_the_run_and_later_alike(strew):
    write_tiff(strew.folder / "heights.tif", hills(1300, 60), transform=rasterio.Affine(1, 0, 0, 0, -1, 60))
    layer = {"name": "marks", "zone": {"rect": [1000, 10, 1100, 50]}, "density": 0.01}
    strew.write("scene.yaml", {"surfaces": {"ground": {"heightmap": "heights.tif"}}, "layers": [layer]})
    flags = ["--format", "glb", "--ground"]
    strew("run", "scene.yaml", "-o", "out", "--window", "900,0,1040.25,30", *flags, env=BY_THE_PART)
    own = tree(strew.folder / "out")
    strew("export", "out", *flags, env=BY_THE_PART)
    corners = corners_in(strew.folder / "out")
    assert tree(strew.folder / "out") == own and vector_areas(corners)[:, 2].sum() == pytest.approx(40.25 * 20, abs=0.1)
    x, y, z = corners.mean(1).T
    assert z == pytest.approx(raster_heights(strew.folder / "heights.tif", x, y), abs=0.05)


@pytest.mark.parametrize("bounded", [True, False])
def test_a_plane_is_its_zone_or_else_lies_under_the_layers(strew, bounded):
    outline = shapely.box(0, 0, 30, 20) - shapely.box(5, 5, 9, 9) - shapely.box(20, 10, 30, 20)
    plane = {"plane": [[0, 0, 1], [10, 0, 3], [0, 10, 2]]} | ({"zone": {"wkt": outline.wkt}} if bounded else {})
    layer = {"name": "marks", "zone": {"rect": [10, 2, 14, 8]}, "count": 5}
    folder = strew.place({"surfaces": {"ground": plane}, "layers": [layer]}, "--format", ALL, "--ground").folder
    strew("export", "out", "--format", ALL, "--ground", "--tile", 16)
    expected = outline if bounded else shapely.box(10, 2, 14, 8)
    for name in FILES:
        for corners in [corners_in(folder, name), np.concatenate(list(tiles_in(folder, name).values()))]:
            assert corners[..., 2] == pytest.approx(1 + corners[..., :2] @ [0.2, 0.1], abs=1e-5)
            assert (shapely.union_all(shapely.polygons(corners[..., :2])) ^ expected).area < 0.03
            assert vector_areas(corners)[:, 2].sum() == pytest.approx(expected.area, abs=0.03)


def test_a_mesh_keeps_its_materials_where_the_scene_put_it_and_across_tiles(strew):
    ground = write_tree(strew.folder, "obj") | {"yaw": 90, "unit_scale": 2, "offset": [100, 50, 7]}
    scene = {"surfaces": {"ground": ground}, "layers": [{"name": "moss", "on_faces": "ground", "count": 3}]}
    folder = strew.place(scene, "--format", ALL, "--ground", "--no-preview").folder
    turn = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    points = 2 * POINTS @ turn + [100, 50, 7]
    for name in FILES:
        (surface,) = (surface for surface in surfaces_in(folder, name) if surface.owner == "ground")
        order = in_order(surface, points)
        assert surface.corners.reshape(-1, 3)[order] == pytest.approx(points) and np.array_equal(surface.image, PIXELS)
        assert surface.normals.reshape(-1, 3)[order] == pytest.approx(NORMALS @ turn, abs=1e-3)
    strew("export", "out", "--format", "glb", "--ground", "--tile", 3)
    pieces = [
        one
        for path in folder.glob("tiles/*.glb")
        for one in surfaces_in(path.parent, "glb", path.stem)
        if one.owner == "ground"
    ]
    assert len(pieces) > 3
    for corners, uv in (pair for piece in pieces for pair in zip(piece.corners, piece.uv, strict=True)):
        face = slice(0, 3) if uv[0, 0] < 0.5 else slice(3, 6)
        shares = np.linalg.solve(np.c_[UV[face], np.ones(3)].T, np.c_[uv, np.ones(3)].T).T
        assert shares @ points[face] == pytest.approx(corners, abs=1e-3)


def test_a_wall_on_the_edge_of_a_tile_is_in_one_tile(strew):
    box = "".join(f"v {x} {y} {z}\n" for z in (-1, 0) for x, y in [(0, 0), (10, 0), (10, 10), (0, 10)])
    strew.write(
        "slab.obj",
        box
        + "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\nv 5 0 0\nv 5 4 0\nv 5 0 2\nf 9 10 11\n",
    )
    scene = {"surfaces": {"ground": {"mesh": "slab.obj"}}, "layers": [{"name": "marks", "at": [[2, 2], [10, 10]]}]}
    folder = strew.place(scene, "--format", "glb", "--ground", "--tile", 5, "--no-preview").folder
    parts = np.concatenate(list(tiles_in(folder).values()))
    assert np.linalg.norm(vector_areas(parts), axis=1).sum() == pytest.approx(244)
