"""Exports of meshes that are moved off their files' frames, laid down, tumbled and hung upside down."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import trimesh
from readers import READERS, matrix_of
from relief import turned
from test_exports import Y_UP, check_against_rows

WEDGE = trimesh.convex.convex_hull([[5, 1, 2], [9, 1, 2], [5, 1, 4], [9, 1, 4], [5, 2, 2], [5, 2, 4]])


def bodies_scene(strew):
    """Only one member of the set is ever placed, so the folder leaves out the other's shape."""
    (strew.folder / "things/wood").mkdir(parents=True)
    for name in ("wedge", "spare"):
        WEDGE.export(strew.folder / f"things/wood/{name}.obj")
    trimesh.creation.box(bounds=[[6, 0, 2], [9, 3, 2.2]]).export(strew.folder / "roof.obj")
    common = {"assets": ["things/wedge", "log"], "count": 6, "surface": "floor", "scale": [0.8, 1.2]}
    return {
        "surfaces": {"floor": {"plane": 0}, "roof": {"mesh": "roof.obj"}},
        "assets": {
            "things": {
                "mesh": "things/*/*.obj",
                "class": "folder",
                "up": "y",
                "front": "-y",
                "fit": 0.4,
                "pivot": "center",
            },
            "log": {"radius": 0.05, "height": 0.5},
            "half": {"semicircle": 0.2, "height": 0.1},
        },
        "layers": [
            {"name": "lying", "zone": {"rect": [0, 0, 3, 3]}, "rest": "stable", **common},
            {"name": "tumbled", "zone": {"rect": [3, 0, 6, 3]}, "lift": [0.1, 0.5], "tumble": True, **common},
            {"name": "hanging", "on_faces": "roof", "slope": [170, 180], "assets": "half", "count": 4},
        ],
    }


def wedges_of(output):
    """Each wedge's row, and its file's vertices where the row puts them."""
    index = [asset["name"] for asset in output.manifest["assets"]].index("things/wedge")
    rows = output.rows[output.rows["asset"] == index]
    assert len(rows) == 6
    return zip(
        rows,
        turned(rows, trimesh.transform_points(WEDGE.vertices, output.manifest["assets"][index]["frame"])),
        strict=True,
    )


def test_the_manifests_frame_takes_the_file_to_the_pivot(strew):
    output = strew.place(bodies_scene(strew), "--no-preview")
    frames = {asset["name"]: asset.get("frame") for asset in output.manifest["assets"]}
    # The file's y is up, so its z is -y, which is the front. Its longest side is 4, and its middle (7, 1.5, 3).
    assert np.allclose(frames["things/spare"], [[0, 0, 0.1, -0.3], [0.1, 0, 0, -0.7], [0, 0.1, 0, -0.15], [0, 0, 0, 1]])
    assert frames["log"] is None
    assert [abs(points[:, 2].min()) < 1e-4 for row, points in wedges_of(output)] == [True] * 3 + [False] * 3


def test_every_format_holds_every_row_and_a_later_export_is_the_same(strew):
    formats = ",".join([*READERS, "svg", "menge", "mjcf"])
    output = strew.place(bodies_scene(strew), "--format", formats)
    for name in READERS.keys() - {"unreal"}:
        check_against_rows(output, name)
    own = {path: path.read_bytes() for path in output.folder.glob("placements.*")}
    strew("export", "out", "--format", formats)
    assert [path.name for path, data in own.items() if path.read_bytes() != data] == []


def test_jsonl_has_each_objects_class_tight_box_and_file_frame(strew):
    output = strew.place(bodies_scene(strew), "--format", "jsonl", "--no-preview")
    records = [json.loads(line) for line in (output.folder / "placements.jsonl").read_text().splitlines()]
    wedges = [record for record in records if record["class"] == "wood"]
    for record, (_, points) in zip(wedges, wedges_of(output), strict=True):
        assert trimesh.transform_points(WEDGE.vertices, record["frame"]) == pytest.approx(points, abs=1e-6)
        box = record["box"]
        inside = (points - box["center"]) @ matrix_of(*box["rotation"])
        assert 2 * inside.max(axis=0) == pytest.approx(box["size"], abs=1e-6) == -2 * inside.min(axis=0)
    for log in (record for record in records if record["asset"] == "log"):
        assert log["frame"] is None and log["class"] is None
        assert log["box"]["size"] == pytest.approx(log["scale"] * np.array([0.1, 0.1, 0.5]))


def test_a_column_named_like_a_label_is_kept_beside_it(strew):
    strew.write("points.csv", "x,y,box,frame\n0,0,a,b\n")
    folder = strew.place({"layers": [{"name": "it", "at": "points.csv"}]}, "--format", "jsonl", "--no-preview").folder
    record = json.loads((folder / "placements.jsonl").read_text())
    assert [record[key] for key in ("class", "box", "frame", "source_box", "source_frame")] == [None] * 3 + ["a", "b"]


def test_an_engines_own_copy_of_the_file_lands_where_the_mesh_is(strew):
    output = strew.place(bodies_scene(strew), "--format", "unreal,godot", "--no-preview")
    imported = 0.1 * WEDGE.vertices  # At the manifest's `unit_scale`, and with y up as in the file.
    mirror = np.array([1, -1, 1])
    in_unreal = [one for one in READERS["unreal"](output.folder) if one.asset == "things/wedge"]
    in_godot = [one for one in READERS["godot"](output.folder) if one.asset == "things/wedge"]
    text = (output.folder / "placements.tscn").read_text()
    frame = np.array(text.split("metadata/frame = PackedFloat32Array(")[1].split(")")[0].split(","), float).reshape(
        3, 4
    )
    for unreal, godot, (_, points) in zip(in_unreal, in_godot, wedges_of(output), strict=True):
        found = (100 * imported @ Y_UP * mirror) @ unreal.rotation.T + unreal.position
        assert found * mirror / 100 == pytest.approx(points, abs=1e-5)
        found = (imported @ frame[:, :3].T + frame[:, 3]) @ godot.rotation.T + godot.position
        assert found @ Y_UP == pytest.approx(points, abs=1e-5)


def test_the_floor_plan_draws_each_body_as_it_lies(strew):
    output = strew.place(bodies_scene(strew), "--format", "svg", "--no-preview")
    plan = ElementTree.parse(output.folder / "placements.svg").getroot()
    left, top = map(float, plan.get("data-origin").split())

    def drawn(row):
        layer = output.manifest["layers"][row["layer"]]["name"]
        path = plan.find(f".//*[@data-layer='{layer}']/*[@data-id='{row['id']}']").get("d")
        corners = np.array([pair.split() for pair in path.strip("MZ").split("L")], float)
        return shapely.Polygon(corners * [0.01, -0.01] + [left, top])

    for row, points in wedges_of(output):
        shadow = shapely.multipoints(points[:, :2]).convex_hull
        assert drawn(row).buffer(2e-4).contains(shadow)
        assert row["layer"] > 0 or drawn(row).area < 1.05 * shadow.area
    hanging = output.layer("hanging")
    for row, (inside, outside) in zip(hanging, turned(hanging, [[0, 0.1, 0], [0, -0.1, 0]]), strict=True):
        assert drawn(row).contains(shapely.Point(inside)) and not drawn(row).contains(shapely.Point(outside))
