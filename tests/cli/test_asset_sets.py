"""Folders of meshes as assets, the keys that bring a file into shape, and the errors of bodies."""

import numpy as np
import pytest
import trimesh
from relief import turned

ZONE = {"rect": [0, 0, 9, 9]}
SHEET = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SPIKE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0.3 0.3 9\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"


def write_boxes(strew, *paths):
    """Each is of another size, and away from its file's origin."""
    for i, path in enumerate(paths):
        (strew.folder / path).parent.mkdir(parents=True, exist_ok=True)
        trimesh.creation.box([1, 2 + i, 0.5]).apply_translation([3, i, 2]).export(strew.folder / path)


def scene_of(asset, *later, **keys):
    first = {"name": "first", "zone": ZONE, "assets": "things", "count": 6} | keys
    return {"assets": {"things": asset}, "layers": [first, *later]}


def test_each_file_of_a_set_is_an_asset_with_its_folder_as_its_class(strew):
    write_boxes(strew, "props/a/one.obj", "props/a/two.stl", "props/a/same.ply", "props/b/same.obj")
    strew.write("props/a/one.mtl", "newmtl plain\n")
    asset = {"mesh": "props/*/*", "class": "folder", "fit": 0.3, "pivot": "base"}
    output = strew.place(scene_of(asset, balance="class"), "--no-preview")
    assets = output.manifest["assets"]
    classes = {"things/one": "a", "things/a/same": "a", "things/two": "a", "things/b/same": "b"}
    assert {one["name"]: one["class"] for one in assets} == classes
    assert sorted(np.bincount(output.rows["asset"])) == [1, 1, 1, 3]
    strew("verify", "out")


@pytest.mark.parametrize("pivot", ["base", "center"])
@pytest.mark.parametrize(("front", "way"), [("x", [1, 0]), ("y", [0, 1]), ("-x", [-1, 0]), ("-y", [0, -1])])
def test_the_frame_fits_turns_and_centres_the_file(strew, pivot, front, way):
    write_boxes(strew, "box.obj")
    output = strew.place(scene_of({"mesh": "box.obj", "fit": 0.4, "pivot": pivot, "front": front}), "--no-preview")
    frame = np.array(output.manifest["assets"][0]["frame"])
    points = trimesh.transform_points(trimesh.load_mesh(strew.folder / "box.obj").vertices, frame)
    low, high = points.min(axis=0), points.max(axis=0)
    assert sorted(high - low) == pytest.approx([0.1, 0.2, 0.4])
    assert (low + high) / 2 == pytest.approx([0, 0, 0.05 if pivot == "base" else 0])
    assert frame[:3, :3] @ [*way, 0] == pytest.approx([0.2, 0, 0])
    assert turned(output.rows, points)[..., 2].min(axis=1) == pytest.approx(0, abs=1e-6)


def test_a_folder_stores_only_the_meshes_that_it_uses(strew):
    (strew.folder / "balls").mkdir()
    for i in range(12):
        trimesh.creation.icosphere(2, 0.1 + i / 100).export(strew.folder / f"balls/{i}.ply")
    sizes = []
    for count in 2, 12:
        strew.place(scene_of({"mesh": "balls/*.ply"}, count=count, unique=True, rest="upright"), "--no-preview")
        sizes.append(sum(path.stat().st_size for path in (strew.folder / "out").glob("resolved.*")))
        strew("verify", "out")
    assert sizes[0] < sizes[1] / 2


@pytest.mark.parametrize(
    ("text", "scene", "words"),
    [
        (SHEET, scene_of({"mesh": "nowhere/*.obj"}), ["'things'", "no file matches"]),
        (SHEET, scene_of({"mesh": "mesh.obj"}, rest="stable"), ["'things'", "no volume"]),
        (
            SPIKE,
            scene_of({"mesh": "mesh.obj"}, {"name": "crumbs", "on_top_of": "first", "count": 1}),
            ["'things'", "no floor"],
        ),
        (SHEET, scene_of({"mesh": "robot.urdf"}), ["robot.urdf is URDF", "yourdfpy"]),
        (SHEET, scene_of({"mesh": "chair.usdz"}), ["chair.usdz is USD", ".glb"]),
        (SHEET, scene_of({"mesh": "mesh.obj"}, unique=True), ["up to 6 objects", "has 1"]),
        (SHEET, scene_of({"mesh": "mesh.obj"}, balance="class"), ["'things' has none"]),
        (SPIKE, scene_of({"mesh": "mesh.obj"}, rest="stable", lift=1), ["lift", "`rest: stable`"]),
        (SHEET, scene_of({"mesh": "mesh.obj"}, on_faces="ground"), ["'ground', which is no mesh"]),
        (SHEET, scene_of({"mesh": "mesh.obj"}) | {"retries": 1001}, ["retries", "1000"]),
    ],
)
def test_an_error_names_the_line_and_the_cause(strew, text, scene, words):
    for name in "mesh.obj", "robot.urdf", "chair.usdz":
        strew.write(name, text)
    complaint = strew("run", strew.write("scene.yaml", scene), "-o", "out", status=2).stderr
    assert all(word in complaint for word in ["scene.yaml:", *words]), complaint
