"""`verify` finds each row that breaks a rule of a field or a species, and no other."""

import os

import numpy as np
import pytest
import shapely
from field_scenes import of_asset, pairs_within, rising_east, sampled, square, strips
from map_files import write_vectors
from relief import place_and_verify
from test_verify_in_parts import TINY, rules_in, shown_by, verify_as, violations_in

ASSETS = {name: {"radius": 0.2, "height": 2} for name in ["ash", "birch"]}
WEST = {"distance": "west", "ramp": [[0, 1], [0.5, 0]]}


def flat(*layers, side=100, **keys):
    named = [{"name": f"layer{i}", "zone": square(side), **layer} for i, layer in enumerate(layers)]
    places = {
        "zones": {"west": {"rect": [0, 0, side / 2, side]}},
        "obstacles": {"road": {"line": [[0, 0], [0, side]], "solid": False}},
    }
    return {"seed": 4, "assets": ASSETS, "layers": named, **places, **keys}


def own(**keys):
    return {"assets": {"ash": keys, "birch": 1}, "count": 40}


def faults_in(strew, rows, *flags):
    """The rules that are broken, and how often in all. The digest, which never fits, is left out."""
    process = verify_as(strew, rows, *flags)
    return set(rules_in(process)) - {"digest"}, violations_in(process) - 1


@pytest.mark.parametrize(
    ("layer", "rule"),
    [
        ({"assets": "ash", "count": 40, "mask": WEST}, "mask"),
        ({"assets": "ash", "density": WEST | {"times": 0.01}}, "mask"),
        ({"assets": "ash", "fill": True, "spacing": 12, "mask": WEST}, "mask"),
        (own(mask=WEST), "mask"),
        (own(weight=WEST), "asset"),
        (own(within={"west": 0.5}), "within"),
        (own(keep_away={"east": 1}), "keep_away"),
        (own(context={"radius": 25, "require": ["near_road"]}), "context"),
        (own(scale={"by": {"sum": [WEST, 1]}}, within={"road": 100}), "pose"),
    ],
)
def test_a_row_that_is_moved_out_of_its_place_is_found(strew, layer, rule):
    scene = flat(layer | {"collision": "disabled"})
    scene["zones"]["east"] = {"rect": [90, 0, 100, 100]}
    output = place_and_verify(strew, scene)
    rows = output.rows
    ashes = of_asset(output, "ash")
    rows["x"][rows["id"] == ashes[ashes["x"] < 50]["id"][0]] = 95
    assert faults_in(strew, rows) == ({rule}, 1)


def test_a_species_own_slope_and_altitude_are_checked(strew):
    for limit, rule in [({"altitude": [0, 10]}, "altitude"), ({"slope": [0, 5]}, "slope")]:
        output = place_and_verify(strew, flat(own(**limit), surfaces=rising_east(100, 20)))
        rows = output.rows
        rows["asset"][np.argmax(rows["x"])] = 0
        assert faults_in(strew, rows) == ({rule, "count"}, 2)


@pytest.mark.parametrize(
    ("keys", "changes", "rule"),
    [
        ({"scale": [1, 1.5]}, {"scale": 1.6}, "pose"),
        ({"yaw": {"step": 90}}, {"qz": np.sin(0.1), "qw": np.cos(0.1)}, "pose"),
        ({"lean": [5, 10]}, {"qx": 0, "qy": 0, "qz": 0, "qw": 1}, "pose"),
        ({"lean": [5, 10]}, {"qx": np.sin(0.09), "qy": 0, "qz": 0, "qw": np.cos(0.09)}, "pose"),
        ({"sink": [0.1, 0.2]}, {"z": -0.09, "clearance": -0.09}, "grounding"),
        ({"sink": [0.1, 0.2]}, {"z": -0.21, "clearance": -0.21}, "grounding"),
        ({"sink": [0.1, 0.2], "embed": True}, {"z": -0.21, "clearance": -0.21}, "grounding"),
        ({"sink": 0.1, "embed": True, "lean": 30}, {"z": -0.15, "clearance": -0.15}, "grounding"),
    ],
)
def test_a_pose_that_its_species_does_not_allow_is_found(strew, keys, changes, rule):
    rows = place_and_verify(strew, flat(own(**keys) | {"spacing": 5, "margin": 2})).rows
    for column, value in changes.items():
        rows[column][np.argmax(rows["asset"] == 0)] = value
    assert faults_in(strew, rows) == ({rule}, 1)


def test_pinned_rows_are_held_to_their_points_and_their_ground_and_later_rows_to_them(strew):
    pinned = {"name": "old", "assets": "ash", "at": [[10, 10], [10.1, 10]], "pinned": True}
    scene = flat({"assets": "birch", "count": 1})
    rows = place_and_verify(strew, scene | {"layers": [pinned, *scene["layers"]]}).rows
    rows["z"][0] = rows["clearance"][0] = 1
    rows["y"][1] = 10.1
    rows["x"][2] = rows["y"][2] = 10.2
    assert faults_in(strew, rows) == ({"grounding", "site", "collision"}, 3)


@pytest.mark.parametrize("flags", [(), TINY], ids=["whole", "patches"])
def test_each_wrong_attribute_is_found(strew, flags):
    attributes = {"tint": [0, 1], "stand": {"noise": 30}, "shade": {"distance": "layer0", "ramp": [[0, 1], [12, 0]]}}
    scene = flat({"assets": "ash", "density": 0.003}, {"density": 0.04, "attributes": attributes}, side=400)
    rows = place_and_verify(strew, scene, "--seed", 77).rows
    strew("verify", "out", *flags)
    rows["tint"][[0, -1, -900]] = [0.5, 1.001, np.nan]
    rows["stand"][-3000::100] += 3e-4
    rows["shade"][-2999::100] += 1e-3
    assert faults_in(strew, rows, *flags) == ({"attribute"}, 63)


def test_every_pair_that_is_closer_than_the_mean_of_its_spacings_is_found(strew):
    spacings = np.array([1, 10, 2, 5])
    scene = flat({"fill": True, "spacing": {"distance": strips(strew, spacings, 160)}}, side=160)
    rows = place_and_verify(strew, scene).rows
    rows["y"] = np.clip(rows["y"] + np.random.default_rng(1).uniform(-0.2, 0.2, len(rows)), 0.01, 159.99)
    kept = spacings[(rows["x"] // 40).astype(int)]
    one, other, distance = pairs_within(rows, 10)
    answers = np.where(kept[one] > kept[other], one, other)[distance < (kept[one] + kept[other]) / 2]
    assert len(set(answers)) > 300
    assert faults_in(strew, rows) == ({"spacing"}, len(set(answers)))
    assert shown_by(verify_as(strew, rows, *TINY)) == shown_by(verify_as(strew, rows))


def test_a_distance_to_rows_beyond_a_window_is_left_open(strew):
    near = {"distance": "layer0", "ramp": [[0, 1], [6, 0]]}
    scene = flat({"assets": "ash", "density": 0.003}, {"density": 0.3, "mask": near, "attributes": {"near": near}})
    rows = strew.place(scene, "--no-preview", "--window", "20,20,80,80").rows
    assert "what a field's `distance` is measured to may lie outside" in strew("verify", "out").stderr
    rows["near"][np.argmin(np.where(rows["layer"] == 1, np.hypot(rows["x"] - 50, rows["y"] - 50), 99))] += 0.01
    assert faults_in(strew, rows) == ({"attribute"}, 1)


def test_noise_is_checked_by_the_seed_of_the_run_or_of_each_scene_of_a_batch(strew):
    scene = flat({"count": 300, "mask": "clearings"}, fields={"clearings": {"noise": 20, "ramp": [[0.5, 0], [0.6, 1]]}})
    rows = place_and_verify(strew, scene, "--seed", 9, "--format", "csv").rows
    strew("verify", "scene.yaml", "--placements", "out/placements.csv", "--seed", 9)
    found = violations_in(strew("verify", "scene.yaml", "--placements", "out/placements.csv", status=1))
    by_own_seed = sampled(strew, scene, "clearings", "--pixel", 0.25)[0]
    bare = by_own_seed[((100 - rows["y"]) * 4).astype(int), (rows["x"] * 4).astype(int)] == 0
    assert found == pytest.approx(bare.sum(), abs=8) and found > 80
    strew("batch", "scene.yaml", "--seeds", "20:24", "-o", "out", "--format", "csv", "--no-preview")
    strew("verify", "out")
    strew("verify", "scene.yaml", "--placements", "out/placements.csv")


def test_the_edge_of_a_pixel_or_a_feature_counts_in_the_rows_favour(strew):
    """The raster is read in parts, and the middle point lies where two pixels and two features meet."""
    halves = [shapely.box(0, 0, 50, 100), shapely.box(50, 0, 100, 100)]
    write_vectors(strew.folder / "land.gpkg", halves)
    attributes = {"pixel": strips(strew, [0, 1], 100), "feature": {"attribute": "rank", "of": "land"}}
    layer = {"name": "it", "at": [[49.99, 30], [50, 30], [50.01, 30]], "attributes": attributes}
    scene = strew.write("scene.yaml", {"zones": {"land": {"file": "land.gpkg"}}, "layers": [layer]})
    strew("run", scene, "-o", "out", "--no-preview", env=os.environ | {"STREW_TEST_RASTER_PIXELS": "1"})
    strew("verify", "out")
    rows = np.load(strew.folder / "out/placements.npy")
    rows["pixel"], rows["feature"] = 1 - rows["pixel"], 1 - rows["feature"]
    assert faults_in(strew, rows) == ({"attribute"}, 4)
