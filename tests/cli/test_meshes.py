import re

import numpy as np
import pytest
import shapely
import trimesh
from relief import (
    MILLIMETRE,
    box_corners,
    faces_under,
    heights_off_mesh,
    normals_of,
    place_and_verify,
    plans_of,
    scatter_on,
    triangles_of,
    turned,
)

KITCHEN = {
    "furniture": "cabinet_medium chair_A chair_stool shelf_B_large table_medium_long table_small",
    "props/food": "food_ingredient_carrot food_ingredient_cheese food_ingredient_ham",
    "props/jars": "jar_A_small jar_B_medium jar_C_large ketchup mustard",
    "props/tools": "cuttingboard knife",
    "vessels": "bowl crate pan_A plate",
}
REAL_MESHES = {
    "gazebo/ambulance.obj": {"unit_scale": 0.0254},
    "gazebo/bus.obj": {"unit_scale": 0.01},
    "gazebo/cordless_drill.stl": {},
    "gazebo/oak_tree.stl": {"up": "y"},
    "gazebo/parking_garage.glb": {"up": "y"},
    "gazebo/wheel.stl": {},
    "kaykit/bench.gltf": {"up": "y"},
    "kaykit/car_sedan.gltf": {"up": "y"},
    "kenney/building-small-a.glb": {"up": "y"},
    "kenney/grass-trees.glb": {"up": "y"},
    **{f"kitchen/{kind}/{name}.obj": {"up": "y"} for kind, names in KITCHEN.items() for name in names.split()},
    "recast/nav_test.obj": {"up": "y"},
    "recast/undulating.obj": {"up": "y"},
}
EXPORTS = {
    "obj": {"file_type": "obj"},
    "stl": {"file_type": "stl"},
    "ascii.stl": {"file_type": "stl_ascii"},
    "ply": {"file_type": "ply"},
    "ascii.ply": {"file_type": "ply", "encoding": "ascii"},
    "glb": {"file_type": "glb"},
}


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def export(strew, mesh, kind):
    content = mesh.export(**EXPORTS[kind])
    path = strew.folder / f"mesh.{kind}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def error_of(strew, scene):
    return strew("run", strew.write("scene.yaml", scene), "-o", "out", status=2).stderr


def test_the_list_of_real_meshes_is_whole(shared):
    folder = shared / "data/meshes"
    found = [path for kind in ["obj", "stl", "ply", "glb", "gltf"] for path in folder.rglob(f"*.{kind}")]
    assert {str(path.relative_to(folder)) for path in found} == set(REAL_MESHES)


@pytest.mark.parametrize(("name", "keys"), REAL_MESHES.items(), ids=REAL_MESHES)
def test_a_real_mesh_is_ground_and_an_asset(strew, shared, name, keys):
    path = shared / "data/meshes" / name
    triangles = triangles_of(path, **keys)
    mesh = {"mesh": str(path), **keys}
    output = place_and_verify(strew, scatter_on(mesh, 500, hints={"level": "all"}) | {"assets": {"thing": mesh}})
    assert len(output.rows) == 500 and heights_off_mesh(triangles, output.rows).max() < MILLIMETRE

    (asset,) = output.manifest["assets"]
    hull, footprint = plans_of(triangles.reshape(-1, 3)), shapely.Polygon(asset["polygon"])
    assert np.allclose(asset["z"], [triangles[..., 2].min(), triangles[..., 2].max()], rtol=0, atol=1e-4)
    assert footprint.buffer(1e-4).contains(hull) and footprint.area < 1.02 * hull.area and len(asset["polygon"]) <= 64


@pytest.mark.parametrize("kind", EXPORTS)
def test_each_format_gives_the_top_of_a_solid_and_no_other_floor(strew, kind):
    path = export(strew, trimesh.creation.icosphere(2, 10), kind)
    rows = place_and_verify(strew, scatter_on({"mesh": path.name, "up": "z"}, hints={"level": "all"})).rows
    assert len(rows) == 2000 and heights_off_mesh(triangles_of(path), rows).max() < MILLIMETRE
    assert rows["z"].min() > 0


def test_gltf_is_y_up_with_its_nodes_transforms(strew):
    scene = trimesh.Scene()
    scene.add_geometry(box([0, 0, 0], [1, 1, 1]), transform=[[4, 0, 0, 10], [0, 1, 0, 2], [0, 0, -3, -5], [0, 0, 0, 1]])
    surface = {"mesh": export(strew, scene, "glb").name, "unit_scale": 2, "offset": [100, 200, 300]}
    output = place_and_verify(strew, scatter_on(surface))
    assert output.manifest["surfaces"][0]["extent"] == [120, 210, 128, 216]
    assert len(output.rows) == 2000 and set(output.rows["z"]) == {306}


@pytest.mark.parametrize("kind", EXPORTS)
@pytest.mark.parametrize("share", [0.3, 0.9])
def test_a_truncated_mesh_is_named(strew, kind, share):
    path = export(strew, trimesh.creation.icosphere(2), kind)
    content = path.read_bytes()
    # An OBJ file has no end mark, so only a cut within a line can show.
    end = content.index(b"\n", int(share * len(content))) + 5 if kind == "obj" else int(share * len(content))
    path.write_bytes(content[:end])
    error = error_of(strew, scatter_on({"mesh": path.name}))
    assert path.name in error and "truncated" in error and "scene.yaml:" in error


@pytest.mark.parametrize("kind", ["obj", "stl", "ply", "glb", "gltf"])
@pytest.mark.parametrize("content", ["", "Not a mesh at all, though long enough to pass for one.\n" * 9])
def test_a_file_that_is_no_mesh_is_named(strew, kind, content):
    strew.write(f"mesh.{kind}", content)
    assert f"mesh.{kind}" in error_of(strew, scatter_on({"mesh": f"mesh.{kind}"}))


@pytest.mark.parametrize("rotate", [[0, 0, 0], [90, 0, 0], [20, 50, 70]])
def test_meshes_rest_on_the_ground_and_clear_of_each_other(strew, rotate):
    mesh = box([1, 0, 0.5], [3, 1, 0.8])  # The pivot is outside it.
    assets = {"plank": {"mesh": export(strew, mesh, "obj").name, "rotate": rotate}}
    scene = scatter_on({"plane": 2, "zone": {"rect": [0, 0, 20, 20]}}, 50, assets="plank", scale=[0.7, 1.3])
    corners = turned(place_and_verify(strew, scene | {"assets": assets}).rows, mesh.vertices)
    plans = plans_of(corners)
    assert len(plans) == 50 and abs(corners[..., 2].min(axis=1) - 2).max() < 1e-5
    assert shapely.box(0, 0, 20, 20).contains(plans).all()
    assert shapely.intersects(plans[:, None], plans).sum() == 50


def test_rotate_turns_about_x_then_y_then_z(strew):
    assets = {"crate": {"size": [1, 2], "height": 3, "rotate": [90, 90, 180]}}
    rows = place_and_verify(
        strew, {"assets": assets, "layers": [{"name": "it", "at": [[0, 0]], "assets": "crate"}]}
    ).rows
    assert np.allclose(
        turned(rows, np.eye(3))[0] - [0, 0, rows["z"][0]], [[0, 0, -1], [-1, 0, 0], [0, 1, 0]], atol=1e-6
    )


def test_a_mesh_obstacle_is_its_shadow_at_its_heights(strew):
    path = export(strew, box([0, 0, 1], [8, 2, 2]) + box([0, 0, 1], [2, 8, 2]), "obj")
    floor = {"zone": {"rect": [0, 0, 10, 10]}}
    scene = scatter_on({"plane": 0, **floor}, 8000, assets="pin", collision="disabled", hints={"level": "all"})
    scene["surfaces"]["loft"] = {"plane": 3, **floor}
    scene["obstacles"] = {"duct": {"mesh": path.name, "offset": [1, 1, 0], "pad": 0.2}}
    rows = place_and_verify(strew, scene | {"assets": {"pin": {"radius": 0.05, "height": 1.5}}}).rows
    gaps = (shapely.box(1, 1, 9, 3) | shapely.box(1, 1, 3, 9)).distance(shapely.points(rows["x"], rows["y"]))
    below = rows["z"] == 0
    assert 0.25 < gaps[below].min() < 0.26 and (gaps[~below] == 0).sum() > 1000
    assert ((np.hypot(rows["x"] - 4, rows["y"] - 4) < 0.7) & below).sum() > 20  # In the crook, which a hull would fill.


def test_the_garage_has_cars_on_every_deck_and_in_no_pillar(strew, shared):
    output = place_and_verify(strew, shared / "scenes/garage.yaml")
    cars = output.rows[output.rows["asset"] == 0]
    triangles = triangles_of(shared / "data/meshes/gazebo/parking_garage.glb", "y")
    assert len(output.rows) == 250 and set(np.round((cars["z"] - 0.2) / 5.56)) == set(range(8))
    assert heights_off_mesh(triangles, cars).max() < MILLIMETRE
    row, z = faces_under(triangles, cars)
    assert not ((z > cars["z"][row] + 0.002) & (z < cars["z"][row] + 1.5)).any()

    walls = triangles[abs(normals_of(triangles)[:, 2]) < 1e-3]
    plans = plans_of(turned(cars, box_corners(4.5, 1.8, 0)))
    for plan, z in zip(plans, cars["z"], strict=True):
        section = trimesh.intersections.mesh_plane(as_mesh(walls), [0, 0, 1], [0, 0, z + 0.75])
        assert not plan.intersects(shapely.multilinestrings(section[..., :2]))
    beside = abs(cars["z"][:, None] - cars["z"]) < 2
    assert (shapely.distance(plans[:, None], plans)[beside] < 0.4).sum() == len(cars)


def as_mesh(triangles):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False)


def read_nav_mesh(path):
    """Each node's group, polygon and plane."""
    words = iter(path.read_text().split())

    def counted(each):
        return [next(words) for _ in range(each * int(next(words)))]

    vertices = np.array(counted(2), float).reshape(-1, 2)
    counted(4), counted(4)
    nodes = []
    for group in words:
        for _ in range(int(next(words))):
            next(words), next(words)
            polygon = shapely.Polygon(vertices[np.array(counted(1), int)])
            nodes.append((group, polygon, [float(next(words)) for _ in range(3)]))
            counted(1), counted(1)
    return nodes


def assert_on_their_groups(output, path):
    rows = output.rows
    names = np.array([surface["name"].partition("/")[2] for surface in output.manifest["surfaces"]])[rows["surface"]]
    found = np.zeros(len(rows), bool)
    for group, polygon, (a, b, c) in read_nav_mesh(path):
        level = abs(a * rows["x"] + b * rows["y"] + c - rows["z"]) < MILLIMETRE
        found |= (names == group) & level & shapely.intersects_xy(polygon, rows["x"], rows["y"])
    assert found.all()
    return names


def test_every_real_nav_mesh_takes_a_scatter_at_its_heights(strew, shared):
    files = [*(shared / "data").rglob("*.nav"), *(shared / "data").rglob("*_NM.txt")]
    assert len(files) >= 4
    for path in files:
        output = place_and_verify(strew, scatter_on({"navmesh": str(path)}, hints={"level": "all"}))
        assert len(output.rows) == 2000
        assert set(assert_on_their_groups(output, path)) == {group for group, *_ in read_nav_mesh(path)}


@pytest.mark.parametrize(
    ("keys", "group", "z"),
    [
        ({}, "upper", 0),
        ({"hints": {"nav_mesh": "ramp"}}, "ramp", -2.8908),
        ({"hints": {"nav_mesh": "lower, ramp, upper"}}, "ramp", -2.8908),
        ({"hints": {"nav_mesh": "lower, *"}}, "upper", 0),
        ({"hints": {"level": "lowest"}}, "ramp", -2.8908),
        ({"surface": "menge/ramp"}, "ramp", -2.8908),
    ],
)
def test_menges_point_takes_the_floor_that_is_hinted(strew, shared, keys, group, z):
    surfaces = {"menge": {"navmesh": str(shared / "data/menge/navMeshPlacement/simple_NM.txt")}}
    output = place_and_verify(
        strew, {"surfaces": surfaces, "layers": [{"name": "it", "at": [[-2.037, -0.908]], **keys}]}
    )
    (row,) = output.rows
    assert (row["x"], row["y"]) == (-2.037, -0.908) and row["z"] == pytest.approx(z, abs=MILLIMETRE)
    assert output.manifest["surfaces"][row["surface"]]["name"] == f"menge/{group}"


def test_the_stadiums_spectators_keep_to_their_groups(strew, shared):
    output = place_and_verify(strew, shared / "scenes/stadium.yaml")
    path = shared / "data/menge/stadium/stadium.nav"
    groups, rows = assert_on_their_groups(output, path), output.rows
    assert len(rows) == 210
    assert (set(groups[:150]), set(groups[150:])) == ({"rowsGrp"}, {"floorGrp", "stairGrp"})
    edge = shapely.union_all([polygon for _, polygon, _ in read_nav_mesh(path)]).boundary
    assert edge.distance(shapely.points(rows["x"], rows["y"])).min() > 0.19


def test_an_unknown_group_gets_the_known_ones(strew, shared):
    surface = {"navmesh": str(shared / "data/menge/stadium/stadium.nav")}
    for keys in [{"hints": {"nav_mesh": "rows"}}, {"surface": "ground/rows"}]:
        error = error_of(strew, scatter_on(surface, **keys))
        assert all(word in error for word in ["scene.yaml:", "'rows'", "stairGrp", "floorGrp", "rowsGrp"])


def test_a_nav_mesh_cut_at_any_line_is_named(strew, shared):
    lines = (shared / "data/menge/navMeshPlacement/simple_NM.txt").read_text().strip().splitlines()
    for count in range(len(lines)):
        strew.write("cut.nav", "\n".join(lines[:count]))
        assert re.search(r"cut\.nav:\d+: is truncated", error_of(strew, scatter_on({"navmesh": "cut.nav"}))), count
