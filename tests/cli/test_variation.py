"""Scale by a field, lean, sink, stepped yaws, pinned scenery and attributes, against NumPy."""

import numpy as np
import pytest
from field_scenes import of_asset, pairs_within, plan_of, rising_east, square
from relief import place_and_verify, turned

ASSETS = {"post": {"radius": 0.3, "height": 2}, "slab": {"size": [2, 1], "height": 0.3}}
RISE = 0.3
NORMAL = np.array([-RISE, 0, 1]) / np.hypot(RISE, 1)


def on_a_slope(*layers):
    named = [{"name": f"layer{i}", **layer} for i, layer in enumerate(layers)]
    return {"seed": 2, "surfaces": rising_east(200, 200 * RISE), "assets": ASSETS, "layers": named}


def assert_even(values, low, high):
    shares = (np.sort(values) - low) / (high - low)
    assert shares[0] > -1e-4 and shares[-1] < 1 + 1e-4
    assert abs(shares - np.linspace(0, 1, len(shares))).max() < 2 / len(shares) ** 0.5


def axes_of(rows):
    ends = turned(rows, [[0, 0, 0], [0, 0, 1]])
    return (ends[:, 1] - ends[:, 0]) / rows["scale"][:, None]


def yaws_of(rows):
    return np.degrees(2 * np.arctan2(rows["qz"].astype(float), rows["qw"])) % 360


def test_the_drawn_scale_is_multiplied_by_its_field_and_collisions_see_it(strew):
    by = {"terrain": "altitude", "ramp": {"0": 0.5, "60": 4}}
    rows = place_and_verify(
        strew, on_a_slope({"assets": "post", "count": 3000, "scale": {"range": [1, 2], "by": by}})
    ).rows
    small = rows[rows["x"] < 40]
    assert_even(small["scale"] / (0.5 + 3.5 * small["x"] / 200), 1, 2)
    one, other, distance = pairs_within(rows, 5)
    assert 1 - 1e-6 < (distance / (0.3 * (rows["scale"][one] + rows["scale"][other]))).min() < 1.01


@pytest.mark.parametrize(("align", "upright"), [(0, np.array([0, 0, 1])), (1, NORMAL)])
def test_objects_lean_evenly_in_any_direction_from_where_align_puts_them(strew, align, upright):
    rows = place_and_verify(strew, on_a_slope({"assets": "post", "count": 2000, "align": align, "lean": [5, 20]})).rows
    axes = axes_of(rows)
    assert_even(np.degrees(np.arccos(axes @ upright)), 5, 20)
    assert_even(np.arctan2(axes[:, 1], axes @ np.cross([0, 1, 0], upright)), -np.pi, np.pi)


@pytest.mark.parametrize("embed", [False, True])
def test_objects_sink_evenly_below_where_embed_puts_them(strew, embed):
    rows = place_and_verify(
        strew, on_a_slope({"assets": "post", "count": 2000, "embed": embed, "sink": [0.1, 0.5]})
    ).rows
    assert_even(RISE * rows["x"] - rows["z"] - (0.3 * RISE if embed else 0), 0.1, 0.5)
    assert rows["clearance"] == pytest.approx(rows["z"] - RISE * rows["x"], abs=1e-5)


@pytest.mark.parametrize(
    ("yaw", "steps"),
    [
        ({"step": 90}, [0, 90, 180, 270]),
        ({"step": 100}, [0, 100, 200, 300]),
        ({"step": 15, "range": [10, 40]}, [10, 25, 40]),
    ],
)
def test_a_stepped_yaw_takes_each_step_equally_often(strew, yaw, steps):
    rows = place_and_verify(strew, on_a_slope({"assets": "slab", "count": 2000, "yaw": yaw})).rows
    found, counts = np.unique(yaws_of(rows).round(3) % 360, return_counts=True)
    assert list(found) == steps and counts == pytest.approx([2000 / len(steps)] * len(steps), rel=0.15)


def test_a_species_settings_replace_the_layers_and_its_limits_add_to_them(strew):
    slab = {"scale": 0.5, "yaw": 30, "align": 1, "lean": 0, "sink": 0, "altitude": [20, 100]}
    layer = {"assets": {"post": 1, "slab": slab}, "density": 0.03, "altitude": [0, 40]}
    output = place_and_verify(strew, on_a_slope(layer | {"scale": [1, 2], "lean": 10, "sink": 0.2}))
    posts, slabs = of_asset(output, "post"), of_asset(output, "slab")
    assert_even(posts["scale"], 1, 2)
    assert np.degrees(np.arccos(axes_of(posts)[:, 2])) == pytest.approx(10, abs=0.01)
    assert posts["clearance"] == pytest.approx(-0.2) and (slabs["clearance"] == 0).all()
    assert (slabs["scale"] == 0.5).all() and yaws_of(slabs) == pytest.approx(30, abs=1e-3)
    assert axes_of(slabs) == pytest.approx(np.tile(NORMAL, (len(slabs), 1)), abs=1e-5)
    assert [posts["z"].min(), slabs["z"].min(), slabs["z"].max()] == pytest.approx([0, 20, 40], abs=1)


def test_pinned_scenery_is_only_grounded_and_later_layers_keep_clear_of_it(strew):
    points = [[50, 50], [50.2, 50], [100, 100], [0.1, 20]]
    scene = on_a_slope(
        {"assets": "post", "at": [[50, 50.1]]},
        {"assets": "post", "at": points, "pinned": True, "scale": 5, "embed": True},
        {"assets": "post", "fill": True, "zone": square(110), "spacing": 1},
    )
    output = place_and_verify(strew, scene | {"obstacles": {"hut": {"circle": [100, 100, 0.5]}}})
    pinned = output.layer("layer1")
    assert plan_of(pinned).tolist() == points
    assert pinned["z"][:3] == pytest.approx(RISE * (pinned["x"][:3] - 1.5), abs=1e-4)
    gaps = np.linalg.norm(plan_of(output.layer("layer2"))[:, None] - points, axis=2).min(0) - 1.8
    assert (gaps > 0).all() and (gaps < 0.5).all()


def test_attributes_are_even_draws_or_their_fields_and_nan_in_other_layers(strew):
    attributes = {"tint": [2, 5], "age": [0, 1], "height": {"terrain": "altitude", "times": 2}}
    output = place_and_verify(strew, on_a_slope({"count": 2000, "attributes": attributes}, {"count": 10}))
    rows = output.layer("layer0")
    assert_even(rows["tint"], 2, 5)
    assert abs(np.corrcoef([rows["tint"], rows["age"], rows["x"], yaws_of(rows)]) - np.eye(4)).max() < 0.08
    assert rows["height"] == pytest.approx(2 * RISE * rows["x"], rel=1e-6)
    assert all(np.isnan(output.layer("layer1")[name]).all() and rows[name].dtype == "f4" for name in attributes)
