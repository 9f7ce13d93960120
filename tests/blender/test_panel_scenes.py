"""What the panel's settings place."""

import math

import bpy
import numpy as np
import pytest
from blends import (
    add,
    box,
    collection,
    curve,
    entry,
    ground_under,
    instances,
    matrices,
    messages,
    poses,
    positions,
    square,
    terrain,
    wood,
)
from mathutils import Euler, Matrix


def least_distance(points):
    distances = np.linalg.norm(points[:, None, :2] - points[None, :, :2], axis=2)
    return distances[np.triu_indices(len(points), 1)].min()


def test_the_instances_are_the_rows_that_the_command_gives_for_the_saved_scene(settings, command):
    layer = wood(settings, density=0.05, spacing=2.5, slope=(0, 0.35), noise=0.2, scale=(0.7, 1.3), align=0.5, lean=0.1)
    settings.ground[0].object.rotation_euler = (0.02, 0, 0.3)
    entry(settings.layers, name="posts", assets=layer.assets, amount="COUNT", count=40, radius=0.3, embed=True)
    entry(settings.curves, object=curve("Road", [(-60, -10), (0, 5.3), (60, 0)]))
    entry(settings.obstacles, object=box("House", size=(12, 8, 30), location=(10, 20, -10)), pad=1.5)
    settings.seed, settings.layers[0].attempts = 7, 2
    assert bpy.ops.strew.scatter() == {"FINISHED"}
    bpy.ops.strew.save_scene(filepath="wood.yaml")
    rows, manifest = command("wood.yaml")

    assert manifest["seed"] == 7 and manifest["warnings"] == [] and rows["attempt"][rows["layer"] == 0].max() == 1
    models = np.array([asset.get("model") or asset["name"] for asset in manifest["assets"]])
    for index, name in enumerate(("trees", "posts")):
        own = rows[rows["layer"] == index]
        assert len(own) >= 40
        assert [each.name for each in instances() if each.layer == name] == list(models[own["asset"]])
        assert np.allclose(matrices(name), poses(own), rtol=0, atol=1e-5)
        assert (positions(name) == np.stack([own[axis] for axis in "xyz"], axis=1).astype(np.float32)).all()

    from_panel = matrices()
    settings.source, settings.file = "FILE", "wood.yaml"
    bpy.ops.strew.scatter()
    assert np.array_equal(matrices(), from_panel)


@pytest.mark.parametrize("scale", [(1.5, 0.8, 2), (-1, 1, 1), (1, 1, -1)])
def test_objects_stand_on_the_ground_as_it_is_drawn(settings, scale):
    wood(settings, slope=(math.radians(5), math.radians(15)), spacing=4, use_altitude=True, altitude=(7, 100))
    ground = settings.ground[0].object
    ground.parent = add("Site", None, location=(300, -200, 7), rotation_euler=(0, 0, 1))
    ground.scale = scale
    ground.modifiers.new("lift", "DISPLACE").strength = 4
    ground.modifiers.new("split", "TRIANGULATE")
    bpy.ops.strew.scatter()
    points = positions()
    heights, slopes = ground_under(ground, points)
    assert len(points) > 15
    assert np.allclose(points[:, 2], heights, atol=1e-3) and heights.min() > 7 - 1e-3
    assert slopes.min() > 4.99 and slopes.max() < 15.01 and least_distance(points) > 4 - 1e-3


def test_an_empty_stands_for_the_ground_below_it_and_ground_does_not_include_its_props(settings):
    wood(settings, density=0.05)
    site = add("Site", None)
    terrain("Field", side=40, relief=0, parent=site, location=(-300, 0, 3))
    entry(settings.ground, object=site)
    box("Roof", size=(60, 60, 1), parent=settings.ground[0].object, location=(0, 0, 40))
    bpy.ops.strew.scatter()
    points = positions()
    assert points[:, 2].max() < 7
    assert np.count_nonzero((points[:, 0] < -280) & (points[:, 2] == 3)) > 40


def test_curves_and_obstacles_are_kept_clear(settings):
    area = curve("Area", square(40), square(10), square(4), is_closed=True)
    area.data.dimensions, area.data.fill_mode = "2D", "BOTH"
    wood(settings, amount="FILL", spacing=1, radius=0.1, area=area)
    road = curve("Road", [(-50, 0), (50, 0)], [(-50, 10), (50, 10)], location=(0, 20, 0))
    road.data.bevel_depth = 2
    entry(settings.curves, object=road, width=3)
    bpy.ops.curve.primitive_bezier_circle_add(radius=3, location=(-25, -25, 0))
    bpy.context.object.scale = (2, 2, 2)
    entry(settings.curves, object=bpy.context.object, role="CLEARING")
    house = add("House", None, location=(25, -25, -10))
    box("Walls", size=(8, 8, 30), parent=house)
    entry(settings.obstacles, object=house, pad=2)
    bpy.ops.strew.scatter()

    x, y, _ = positions().T
    ring = np.maximum(abs(x), abs(y))
    assert 39 < ring.max() < 40 and not ((ring > 4) & (ring < 10)).any() and (ring < 4).any()
    assert 1.59 < abs(y - 20).min() < 2 and 1.59 < abs(y - 30).min() < 2
    assert 6 < np.hypot(x + 25, y + 25).min() < 6.6
    assert 2.09 < np.hypot(*np.maximum([abs(x - 25) - 4, abs(y + 25) - 4], 0)).min() < 2.6


def test_a_layer_follows_a_curve(settings):
    wood(settings, amount="ALONG", line=curve("Lane", [(-20, 0), (20, 0)]), every=10, side="left", offset=3)
    bpy.ops.strew.scatter()
    assert np.allclose(positions()[:, :2], [(x, 3) for x in range(-20, 21, 10)], atol=1e-4)


def test_noise_leaves_its_share_bare_and_weights_set_the_mix(settings):
    layer = wood(settings, density=0.2, collide=False, radius=0.01, noise_size=5, noise_fade=0)
    bpy.data.objects["Pine"].strew_weight = 3
    bpy.ops.strew.scatter()
    assert len(positions(name="Pine")) == pytest.approx(1500, rel=0.1)
    assert len(positions(name="Oak")) == pytest.approx(500, rel=0.15)
    layer.noise = 0.6
    bpy.ops.strew.scatter()
    assert len(positions()) == pytest.approx(800, rel=0.2)


def test_lengths_are_in_blenders_units_and_a_density_is_for_a_square_metre(settings, command):
    wood(settings, density=5, spacing=2.5, radius=0.5)
    bpy.context.scene.unit_settings.scale_length = 0.1  # The terrain is 10 m across.
    bpy.ops.strew.scatter()
    bpy.ops.strew.save_scene(filepath="small.yaml")
    assert len(positions()) == pytest.approx(500, rel=0.1)
    assert 2.499 < least_distance(positions()) < 2.6
    assert np.allclose(matrices(), poses(command("small.yaml")[0], unit=10), atol=1e-4)


def test_assets_keep_their_parts_turn_and_scale_even_from_an_excluded_collection(settings, command, tmp_path):
    things = collection("Things")
    mirrored = box("Mirrored", things, location=(90, 0, 4), rotation_euler=(0.3, 0, 1), scale=(-2, 1, 0.5))
    trunk = box("Trunk", things, location=(0, 70, 0), scale=(1, 2, 1))
    box("Crown", things, parent=trunk, location=(0, 0, 2), rotation_euler=(0, 0, 0.7))
    box("Cutter", things, parent=trunk, hide_render=True)
    pair = collection("Pair", things)
    box("Left", pair, location=(40, 0, 1))
    box("Right", pair, location=(44, 0, 1))
    shifted = collection("Shifted", things)
    shifted.instance_offset = (7, 7, 0)
    box("Off", shifted, location=(8, 7, 0))
    stack = box("Stack", things, size=(1, 1, 1), hide_viewport=True)
    stack.modifiers.new("stack", "ARRAY").relative_offset_displace = (0, 0, 1)
    add("Sun", bpy.data.lights.new("Sun", "SUN"), things)
    expected = {
        "Mirrored": ("Mirrored", Matrix.LocRotScale(None, Euler((0.3, 0, 1)), mirrored.scale)),
        "Trunk": ("Trunk", Matrix.Diagonal((1, 2, 1, 1))),
        "Crown": ("Trunk", Matrix.Diagonal((1, 2, 1, 1)) @ Matrix.LocRotScale((0, 0, 2), Euler((0, 0, 0.7)), None)),
        "Left": ("Pair", Matrix.Translation((-2, 0, 0))),
        "Right": ("Pair", Matrix.Translation((2, 0, 0))),
        "Off": ("Shifted", Matrix.Translation((1, 0, 0))),
        "Stack": ("Stack", Matrix()),
    }
    entry(settings.layers, name="things", assets=things, area=curve("Area", square(30), is_closed=True))
    bpy.context.view_layer.layer_collection.children["Things"].exclude = True
    # In a file that has just been opened, Blender has never evaluated them.
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "things.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "things.blend"))
    bpy.ops.strew.scatter()
    assert "leaves out 'Sun'" in messages("WARNING")
    bpy.ops.strew.save_scene(filepath="things.yaml")
    rows, manifest = command("things.yaml")

    names = [asset["name"] for asset in manifest["assets"]]
    assert manifest["assets"][names.index("Stack")]["height"] == 2
    assert {each.name for each in instances()} == set(expected)
    for part, (asset, matrix) in expected.items():
        assert np.allclose(matrices(name=part), poses(rows[rows["asset"] == names.index(asset)]) @ matrix, atol=1e-4)


def test_an_assets_own_instances_count_in_its_size(settings, command):
    layer = wood(settings)
    library = bpy.data.collections.new("Library")
    box("Tower", library, size=(1, 1, 9))
    add("Linked", None, layer.assets, instance_type="COLLECTION", instance_collection=library, scale=(1, 1, 2))
    bpy.ops.strew.scatter()
    bpy.ops.strew.save_scene(filepath="linked.yaml")
    rows, manifest = command("linked.yaml")
    assert (manifest["assets"][0]["name"], manifest["assets"][0]["height"]) == ("Linked", 18)
    assert np.allclose(matrices(name="Tower"), poses(rows[rows["asset"] == 0]) @ np.diag([1, 1, 2, 1]), atol=1e-4)


@pytest.mark.parametrize("name", ['a/b: "*" #\\', "Fichte 🌲 é", "null", "1e3", "x" * 63])
def test_any_name_will_do(settings, command, name):
    layer = wood(settings, amount="COUNT", count=20)
    layer.name = settings.ground[0].object.name = name
    box("Part", collection(name, layer.assets))
    entry(settings.obstacles, object=box(name))
    layer.assets.objects.link(settings.ground[0].object)
    for _ in range(2):
        bpy.ops.strew.scatter()
    assert f"'{name}', which is the ground" in messages("WARNING")
    bpy.ops.strew.save_scene(filepath="a b*.yaml")
    rows, manifest = command("a b*.yaml")
    assert name in [asset["name"] for asset in manifest["assets"]] and manifest["layers"][0]["name"] == name
    assert np.allclose(matrices(), poses(rows), atol=1e-4)


def test_refusals_are_told_with_their_reason(settings):
    wood(settings, amount="COUNT", count=100, spacing=30, attempts=5)
    bpy.ops.strew.scatter()
    assert f"layer 'trees' refused {100 - len(positions())} of 100" in messages("WARNING")
    assert "for spacing): zone too small" in messages("WARNING")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda settings, _: settings.layers.clear(), "no layer"),
        (lambda settings, _: settings.ground.clear(), "layer 'trees' has nowhere to go"),
        (lambda settings, _: entry(settings.ground, object=add("Nothing", None)), "'Nothing' has no faces"),
        (lambda _, layer: setattr(layer, "assets", None), "no asset collection"),
        (lambda _, layer: setattr(layer, "assets", collection("Bare")), "'Bare' holds nothing"),
        (lambda _, layer: setattr(layer, "area", curve("Open", square(9))), "'Open' is open"),
        (lambda _, layer: setattr(layer, "area", curve("Blank")), "'Blank' has no length"),
        (lambda _, layer: setattr(layer, "amount", "ALONG"), "no curve to follow"),
        (lambda _, layer: setattr(layer, "scale", (2, 1)), r"layers\[0\].scale"),
        (lambda settings, _: setattr(settings, "source", "FILE"), "no scene file"),
    ],
)
def test_an_error_names_its_cause_and_keeps_the_last_result(settings, spoil, cause):
    layer = wood(settings)
    bpy.ops.strew.scatter()
    before = matrices()
    spoil(settings, layer)
    objects = set(bpy.data.objects)
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.strew.scatter()
    assert messages("ERROR") and np.array_equal(matrices(), before) and set(bpy.data.objects) == objects
