"""`verify` passes bodies in three dimensions as they are placed, and names the rule that a tampered row breaks."""

import csv

import numpy as np
import pytest
import trimesh
from relief import place_and_verify
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from test_verify_in_parts import TINY, index_of, rules_in, shown_by, verify_as, violations_in

TURN = ["qx", "qy", "qz", "qw"]


def boxes(*bounds):
    return trimesh.util.concatenate([trimesh.creation.box(bounds=[one[:3], one[3:]]) for one in bounds])


def open_box(half, height, wall=0.02):
    inner = half - wall
    return [
        (-half, -half, 0, half, half, wall),
        (-half, -half, wall, -inner, half, height),
        (inner, -half, wall, half, half, height),
        (-inner, -half, wall, inner, -inner, height),
        (-inner, inner, wall, inner, half, height),
    ]


LEGS = [(x - 0.03, y - 0.03, 0, x + 0.03, y + 0.03, 0.7) for x in (-0.9, 0.9) for y in (-0.5, 0.5)]
SIDES = [(x - 0.01, -0.3, 0, x + 0.01, 0.3, 1.02) for x in (-0.51, 0.51)]
MESHES = {
    "brick": boxes((-0.02, -0.04, 0, 0.02, 0.04, 0.16)),
    "ball": trimesh.creation.icosphere(1, 0.05).apply_translation([0, 0, 0.05]),
    "stool": boxes((-0.1, -0.1, 0, 0.1, 0.1, 0.4)),
    "block": boxes((-0.5, -0.5, 0, 0.5, 0.5, 1)),
    "table": boxes((-1, -0.6, 0.7, 1, 0.6, 0.75), *LEGS),
    "crate": boxes(*open_box(0.4, 0.3)),
    "bowl": trimesh.creation.revolve([[0, 0], [0.3, 0], [0.3, 0.15], [0.28, 0.15], [0, 0.02]], sections=12),
    "shelves": boxes(*[(-0.5, -0.3, z, 0.5, 0.3, z + 0.02) for z in (0, 0.5, 1)], *SIDES),
    # A slab, with a tower that is sunk into it and a canopy on that.
    "yard": boxes((-5, -5, -1, 5, 5, 0), (-1, -1, -0.5, 1, 1, 4), (-2, -2, 4, 2, 2, 4.5)),
}
PRISMS = {"can": {"radius": 0.03, "height": 0.1}, "tray": {"size": [0.3, 0.3], "height": 0.02}}
ROOM = {"rect": [-4, -4, 4, 4]}
YARD = {"yard": {"mesh": "yard.obj"}}


def scene_of(strew, *layers, **keys):
    """Writes the meshes that the scene names."""
    named = [name for name in MESHES if name in str([layers, keys])]
    for name in named:
        MESHES[name].export(strew.folder / f"{name}.obj")
    assets = {name: {"mesh": f"{name}.obj"} for name in named if name != "yard"} | PRISMS | keys.pop("assets", {})
    layers = [{"name": f"layer{i}", **layer} for i, layer in enumerate(layers)]
    return {"seed": 18, "assets": assets, "layers": layers, **keys}


def placed(strew, *layers, **keys):
    return place_and_verify(strew, scene_of(strew, *layers, **keys)).rows


def one(asset):
    return {"assets": asset, "at": [[0, 0]], "yaw": 0}


def on_it(asset, count=1, **keys):
    return {"on_top_of": "layer0", "assets": asset, "count": count, **keys}


def in_room(asset, count=1, **keys):
    return {"zone": ROOM, "assets": asset, "count": count, **keys}


def rules_broken(strew, rows, **changes):
    """With the last row changed. The digest, which never fits, is left out."""
    rows = rows.copy()
    for column, value in changes.items():
        rows[column][-1] = value
    rules = set(rules_in(verify_as(strew, rows)))
    assert "digest" in rules
    return rules - {"digest"}


def raised(rows, height):
    return {"z": rows["z"][-1] + height, "clearance": rows["clearance"][-1] + height}


def turn(axis, degrees, rows=None):
    """The columns of a rotation about a world axis, after the last row's own if there are rows."""
    own = Rotation.identity() if rows is None else Rotation.from_quat([rows[name][-1] for name in TURN])
    return dict(zip(TURN, (Rotation.from_euler(axis, degrees, degrees=True) * own).as_quat(), strict=True))


def ramp(degrees):
    return {"ramp": {"plane": [[0, 0, 0], [1, 0, np.tan(np.radians(degrees))], [0, 1, 0]]}}


@pytest.mark.parametrize("degrees", [0, 8])
def test_a_resting_body_is_in_one_of_its_poses_and_on_its_floor(strew, degrees):
    rows = placed(strew, in_room({"brick": 1, "ball": 1, "can": 1}, 60, rest="stable"), surfaces=ramp(degrees))
    assert rules_broken(strew, rows, **turn("x", 3, rows)) == {"pose"}
    assert rules_broken(strew, rows, **raised(rows, 0.002)) == {"grounding"}


def test_a_pose_that_would_tip_over_on_its_slope_is_found(strew):
    rows = placed(strew, in_room("stool", rest="stable"), surfaces=ramp(30))
    assert rules_broken(strew, rows, x=0, z=0, **turn("y", -30)) == {"slope"}  # On end, it tips at 27 degrees.


def test_a_resting_body_may_not_hang_over_an_edge(strew):
    shelf = {"shelf": {"plane": 1, "zone": ROOM}}
    rows = placed(strew, in_room("brick", rest="stable", contain="pivot"), surfaces=shelf)
    assert rules_broken(strew, rows, x=3.999) == {"no_ground"}


def test_a_child_touches_its_parents_floor_and_cuts_no_wall(strew):
    rows = placed(strew, one("crate"), on_it("can", hints={"level": "lowest"}))
    middle = {"x": 0, "y": 0, "z": 0.02, "clearance": 0}
    assert rules_broken(strew, rows, **middle) == set()
    assert rules_broken(strew, rows, **middle | {"z": 0.0215, "clearance": 0.0015}) == {"grounding"}
    assert rules_broken(strew, rows, **middle | {"z": 0.0198, "clearance": -0.0002}) == {"collision"}
    assert rules_broken(strew, rows, **middle | {"x": 0.3498}) == set()
    assert rules_broken(strew, rows, **middle | {"x": 0.3503}) == {"collision"}
    assert rules_broken(strew, rows, **middle | {"z": 0.3}) == {"grounding"}  # On the top of the crate's prism.


def test_a_child_keeps_its_level_and_its_margin(strew):
    rows = placed(strew, one("shelves"), on_it("can", hints={"level": "2"}, margin=0.05))
    assert rules_broken(strew, rows, x=0.41, y=0.21) == set()
    assert rules_broken(strew, rows, z=0.02) == {"grounding"}
    assert rules_broken(strew, rows, x=0.43, y=0) == {"zone"}
    assert rules_broken(strew, rows, x=0, y=0.23) == {"zone"}


@pytest.mark.parametrize("keys", [{}, {"align": 1}, {"rest": "stable"}, {"sink": 0.01}, {"embed": True}])
def test_children_settle_in_a_bowl(strew, keys):
    rows = placed(strew, in_room("bowl", 6, scale=[1, 2]), on_it({"brick": 1, "can": 1}, 3, **keys))
    assert np.count_nonzero(rows["layer"] == 1) > 6
    assert rules_broken(strew, rows, **raised(rows, 0.002)) == {"grounding"}


def test_a_grandchild_may_not_cut_the_mesh_that_holds_its_parent(strew):
    trays = on_it("tray", hints={"level": "lowest"})
    rows = placed(strew, one("shelves"), trays, on_it("can", on_top_of="layer1", scale=[1, 4.9]))
    centred = {"x": rows["x"][1], "y": rows["y"][1]}
    assert rules_broken(strew, rows, **centred, scale=4.5) == set()
    assert rules_broken(strew, rows, **centred, scale=4.7) == {"collision"}


@pytest.mark.parametrize("is_obstacle", [False, True])
def test_true_shapes_keep_their_distance(strew, is_obstacle):
    stool = in_room("stool", collision="mesh", yaw=0)
    if is_obstacle:
        rows = placed(strew, stool, obstacles={"desk": {"mesh": "table.obj", "pad": 0.01}})
    else:
        rows = placed(strew, one("table"), stool, gap=0.01)
    assert rules_broken(strew, rows, x=0.759, y=0.5) == set()
    assert rules_broken(strew, rows, x=0.761, y=0.5) == {"obstacle" if is_obstacle else "collision"}


def test_a_true_shape_may_not_be_inside_a_solid_or_flush_with_it(strew):
    rows = placed(strew, one("block") | {"scale": 2}, in_room("stool", 2, collision="mesh", yaw=0))
    assert rules_broken(strew, rows, x=0, y=0) == {"collision"}
    rows["x"][1] = rows["y"][1] = 3
    assert rules_broken(strew, rows, x=3.2, y=3) == set()
    assert rules_broken(strew, rows, x=3.15, y=3) == {"collision"}
    assert rules_broken(strew, rows, x=3, y=3) == {"collision"}


def test_a_true_shape_stands_about_the_walls_of_a_surface_but_not_through_them(strew):
    boxes((-5, -5, -1, 5, 5, 0), (-0.1, -0.1, 0, 0.1, 0.1, 0.5)).export(strew.folder / "stump.obj")
    table = in_room("table", collision="mesh", yaw=0, hints={"level": "lowest"})
    rows = placed(strew, table, surfaces={"ground": {"mesh": "stump.obj"}})
    assert rules_broken(strew, rows, x=0.5, y=0, z=0) == set()
    assert rules_broken(strew, rows, x=0.9, y=0.5, z=0) == {"obstacle"}


def test_the_gap_holds_within_a_layer_and_between_layers(strew):
    rows = placed(strew, one("can"), in_room("can", 2), gap=0.1)
    rows["x"][1] = rows["y"][1] = 1
    for x, rules in [(0.161, set()), (0.159, {"collision"})]:
        assert rules_broken(strew, rows, x=x, y=0) == rules
        assert rules_broken(strew, rows, x=1 + x, y=1) == rules


def test_a_tumbling_body_is_at_its_lift_and_clear_of_the_surfaces(strew):
    floating = in_room("stool", 40, lift=[1, 3], tumble=True, hints={"level": "lowest"})
    rows = placed(strew, floating, surfaces=YARD)
    upside_down = {"x": 3, "y": 3, "z": 1.4, "clearance": 1} | turn("x", 180)
    assert rules_broken(strew, rows, **upside_down) == set()
    assert rules_broken(strew, rows, **upside_down | {"z": 1.39, "clearance": 0.99}) == {"grounding"}
    assert rules_broken(strew, rows, **upside_down | {"z": 1.5}) == {"grounding"}
    assert rules_broken(strew, rows, **upside_down | {"x": 1.05, "y": 0}) == {"obstacle"}


@pytest.mark.parametrize(
    ("keys", "legal", "illegal", "rule"),
    [
        ({}, 1.001, 0.999, "collision"),
        ({"keep_away": {"layer0": {"distance": 1, "mode": "footprint"}}}, 2.001, 1.999, "keep_away"),
        ({"keep_away": {"layer0": {"distance": 2, "mode": "center"}}}, 2.001, 1.999, "keep_away"),
        ({"within": {"layer0": {"distance": 1.5, "mode": "footprint"}}}, 2.499, 2.501, "within"),
        ({"keep_away": {"beam": {"distance": 0.5, "mode": "footprint"}}}, 2.399, 2.401, "keep_away"),
        ({}, 2.899, 2.901, "obstacle"),
    ],
)
def test_distances_to_a_floating_body_are_in_three_dimensions(strew, keys, legal, illegal, rule):
    beam = {"beam": {"rect": [-4, -0.1, 4, 0.1], "z": [3, 3.2]}}
    rows = placed(strew, one("block"), in_room("can", lift=[0, 4], **keys), obstacles=beam)
    assert rules_broken(strew, rows, x=0, y=0, z=legal, clearance=legal) == set()
    assert rules_broken(strew, rows, x=0, y=0, z=illegal, clearance=illegal) == {rule}


def test_a_floating_child_does_not_cut_its_parent(strew):
    rows = placed(strew, one("shelves"), on_it("can", lift=[0.1, 0.45], hints={"level": "lowest"}))
    assert rules_broken(strew, rows, x=0, y=0, z=0.39, clearance=0.37) == set()
    assert rules_broken(strew, rows, x=0, y=0, z=0.41, clearance=0.39) == {"collision"}


def test_a_body_on_faces_is_on_an_open_face_and_along_its_normal(strew):
    rows = placed(strew, {"on_faces": "yard", "assets": "can", "count": 1, "slope": [0, 120]}, surfaces=YARD)
    on_wall = {"x": 1, "y": 0, "z": 2} | turn("y", 90)
    assert rules_broken(strew, rows, **on_wall) == set()
    assert rules_broken(strew, rows, **on_wall | {"x": 1.002}) == {"no_ground"}
    assert rules_broken(strew, rows, **on_wall | {"x": 1.002, "clearance": 0.002}) == {"grounding"}
    assert rules_broken(strew, rows, **on_wall | turn("y", 88)) == {"pose"}
    assert rules_broken(strew, rows, **on_wall | {"z": -0.25}) == {"no_ground"}  # Buried in the slab.
    assert rules_broken(strew, rows, **on_wall | {"z": 3.98}) == {"obstacle"}  # Into the canopy.
    assert rules_broken(strew, rows, x=1.5, y=0, z=4, **turn("x", 180)) == {"slope"}


def test_the_density_of_a_layer_on_faces_is_read_at_its_pivots(strew):
    low = {"terrain": "altitude", "ramp": [[1, 5], [2, 0]]}
    rows = placed(strew, {"on_faces": "yard", "density": low}, surfaces=YARD)
    assert rules_broken(strew, rows, x=1, y=0, z=0.5, **turn("y", 90)) == set()
    assert rules_broken(strew, rows, x=1, y=0, z=3, **turn("y", 90)) == {"mask"}


def test_every_pair_that_is_too_close_on_a_wall_is_found_in_any_memory(strew):
    boxes((0, 0, 0, 30, 1, 20)).export(strew.folder / "wall.obj")
    layer = {"on_faces": "wall", "fill": True, "spacing": 0.5, "slope": [80, 100]}
    rows = placed(strew, layer, surfaces={"wall": {"mesh": "wall.obj"}})
    strew("verify", "out", *TINY)
    rows["z"] = np.clip(rows["z"] + np.random.default_rng(1).uniform(-0.02, 0.02, len(rows)), 0.01, 19.99)
    pairs = cKDTree(np.column_stack([rows["x"], rows["y"], rows["z"]])).query_pairs(0.5)
    later = {max(pair, key=lambda i: rows["id"][i]) for pair in pairs}
    whole = verify_as(strew, rows)
    assert len(rows) > 2500
    assert violations_in(whole) - 1 == len(later) > 20
    assert shown_by(verify_as(strew, rows, *TINY)) == shown_by(whole)


def test_a_child_is_in_its_sector(strew):
    around = {"around": {"layer": "layer0", "radius": [1, 2], "angle": [-30, 60]}, "assets": "can", "count": 1}
    rows = placed(strew, one("stool") | {"yaw": 90}, around)
    for degrees, rules in [(59.9, {"parent"}), (60.1, set()), (149.9, set()), (150.1, {"parent"})]:
        x, y = 1.5 * np.cos(np.radians(degrees)), 1.5 * np.sin(np.radians(degrees))
        assert rules_broken(strew, rows, x=x, y=y) == rules


KINDS = {
    f"{kind}{i}": {"radius": 0.01, "class": kind} for kind, size in [("a", 1), ("b", 4), ("c", 7)] for i in range(size)
}


@pytest.mark.parametrize("keys", [{"balance": "class"}, {"unique": True}, {"balance": "class", "unique": True}])
def test_balanced_and_unique_batches_verify(strew, keys):
    layers = [in_room(dict.fromkeys(KINDS, 1), count, **keys) for count in ([1, 4], [2, 8])]
    strew("batch", strew.write("scene.yaml", scene_of(strew, *layers, assets=KINDS)), "--seeds", "0:200", "-o", "out")
    strew("verify", "out")


def test_an_asset_that_two_unique_layers_share_is_found(strew):
    layer = in_room(dict.fromkeys(KINDS, 1), 3, unique=True)
    rows = placed(strew, layer, layer, assets=KINDS)
    assert rules_broken(strew, rows, asset=rows["asset"][0]) == {"asset", "count"}


def test_classes_that_are_out_of_balance_are_found(strew):
    output = strew.place(scene_of(strew, in_room(dict.fromkeys(KINDS, 1), 9, balance="class"), assets=KINDS))
    rows = output.rows
    names = [asset["name"] for asset in output.manifest["assets"]]
    rows["asset"][np.argmax(rows["asset"] == names.index("a0"))] = rows["asset"].max()
    assert "is not the number or the mix" in verify_as(strew, rows).stdout


def busy_scene(strew, count):
    return scene_of(
        strew,
        {"zone": {"rect": [0, 0, 60, 60]}, "assets": "crate", "density": count / 3600},
        on_it({"brick": 1, "ball": 1}, 3, rest="stable", collision="mesh", hints={"level": "lowest"}),
        on_it("can", lift=[0.1, 0.5], tumble=True),
        gap=0.02,
    )


def test_bodies_verify_in_patches_and_in_windows(strew):
    scene = busy_scene(strew, 300)
    output = strew.place(scene, "--no-preview")
    rows = output.rows
    assert len(rows) > 1300
    (children,) = np.nonzero(rows["layer"] == index_of(output, "layer1"))
    rows["z"][children[::100]] -= 0.001
    rows["clearance"][children[::100]] -= 0.001
    whole = verify_as(strew, rows)
    assert rules_in(whole)["collision"] == violations_in(whole) - 1 == len(children[::100])
    assert shown_by(verify_as(strew, rows, *TINY)) == shown_by(whole)
    place_and_verify(strew, scene, "--window", "10,10,30,30")


def verify_columns(strew, columns, status=0, **changes):
    """As another tool's rows: the exported ones, with only these columns, and the last row changed."""
    with (strew.folder / "out" / "placements.csv").open() as file:
        rows = list(csv.DictReader(file))
    rows[-1] |= {column: float(rows[-1][column]) + change for column, change in changes.items()}
    lines = [columns, *([str(row[column]) for column in columns] for row in rows)]
    strew.write("theirs.csv", "".join(",".join(line) + "\n" for line in lines))
    return strew("verify", "scene.yaml", "--placements", "theirs.csv", status=status)


def test_another_tools_bodies_are_checked_by_their_quaternions(strew):
    strew.place(busy_scene(strew, 10), "--no-preview", "--format", "csv")
    columns = ["layer", "asset", "x", "y", "z", "yaw"]
    verify_columns(strew, columns + TURN)
    assert "grounding" in rules_in(verify_columns(strew, columns + TURN, status=1, z=0.5))
    assert "rows of 'layer1' need the columns `qx`" in verify_columns(strew, columns, status=2).stderr


def test_another_tools_rows_are_settled_and_turned_to_their_faces(strew):
    layers = in_room("bowl", 3, zone={"rect": [2.5, -4, 4, 4]}), on_it("can", 3)
    strew.place(scene_of(strew, *layers, surfaces=YARD), "--no-preview", "--format", "csv")
    verify_columns(strew, ["layer", "x", "y", "yaw"])
    layer = {"on_faces": "yard", "assets": "can", "count": 100, "slope": [80, 180], "sink": [0, 0.02]}
    strew.place(scene_of(strew, layer, surfaces=YARD), "--no-preview", "--format", "csv")
    verify_columns(strew, ["x", "y", "z"])
    assert set(rules_in(verify_columns(strew, ["x", "y", "z"], status=1, z=20))) == {"no_ground"}
