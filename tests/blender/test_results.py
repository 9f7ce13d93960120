"""How a result lives in the .blend file."""

import bpy
import numpy as np
from blends import add, box, collection, curve, entry, instances, matrices, messages, positions, square, wood
from PIL import Image


def census():
    kinds = ("objects", "meshes", "curves", "node_groups", "collections")
    return {kind: len(getattr(bpy.data, kind)) for kind in kinds}


def test_a_run_replaces_the_last_and_leaves_nothing_behind(settings):
    layer = wood(settings, area=curve("Area", square(40), is_closed=True))
    untouched = census()
    bpy.ops.strew.scatter()
    first, once = positions(), census()
    holder = bpy.data.objects["Strew trees"]
    holder.hide_select, holder.location = True, (5, 5, 5)
    settings.seed = 1
    bpy.ops.strew.scatter()
    assert census() == once and holder.hide_select and not np.array_equal(positions(), first)
    settings.seed, layer.name = 0, "wood"
    bpy.ops.strew.scatter()
    assert {each.layer for each in instances()} == {"wood"}
    layer.name = "trees"
    bpy.ops.strew.scatter()
    bpy.data.objects["Strew trees"].location = (5, 5, 5)
    assert not np.array_equal(positions(), first)
    bpy.ops.strew.scatter()
    assert np.array_equal(positions(), first)
    bpy.ops.strew.clear()
    assert census() == untouched


def test_a_new_asset_takes_its_own_place_among_the_earlier_ones(settings):
    layer = wood(settings)
    bpy.ops.strew.scatter()
    box("Ash", layer.assets).strew_weight = 8
    bpy.ops.strew.scatter()
    assert len(positions(name="Ash")) > 3 * len(positions(name="Oak")) > 0 < len(positions(name="Pine"))


def test_a_copy_is_kept_and_a_deleted_result_comes_back(settings):
    wood(settings)
    bpy.ops.strew.scatter()
    first = positions()
    copy = bpy.data.objects["Strew trees"].copy()
    copy.name = "Strew kept"
    bpy.context.scene.collection.objects.link(copy)
    with bpy.context.temp_override(selected_objects=[bpy.data.objects["Strew trees"]]):
        bpy.ops.object.delete()
    settings.seed = 1
    bpy.ops.strew.scatter()
    assert np.array_equal(positions("kept"), first) and len(positions("trees")) > 100


def test_deleting_one_asset_leaves_the_others_in_place_and_a_deleted_obstacle_stops_nothing(settings):
    wood(settings)
    wall = box("Wall", size=(50, 200, 40), location=(25, 0, -20))
    entry(settings.obstacles, object=wall)
    bpy.ops.strew.scatter()
    pines = matrices(name="Pine")
    bpy.data.objects.remove(bpy.data.objects["Oak"])
    assert np.array_equal(matrices(), pines) and positions()[:, 0].max() < 0
    with bpy.context.temp_override(selected_objects=[wall]):
        bpy.ops.object.delete()
    bpy.ops.strew.scatter()
    assert positions()[:, 0].max() > 40 and "Obstacles" in messages("WARNING")


def test_undo_and_redo_bring_back_each_result(settings):
    wood(settings)
    results = []
    for seed in range(2):
        settings.seed = seed
        bpy.ops.strew.scatter()
        bpy.ops.ed.undo_push()  # Blender leaves this to a script.
        results.append(matrices())
    bpy.ops.ed.undo()
    assert np.array_equal(matrices(), results[0])
    bpy.ops.ed.redo()
    assert np.array_equal(matrices(), results[1])
    bpy.ops.ed.undo()
    bpy.ops.strew.scatter()
    assert np.array_equal(matrices(), results[0])


def test_a_saved_file_shows_the_result_without_the_extension_and_keeps_its_settings(settings, extension, tmp_path):
    wood(settings, spacing=3)
    bpy.ops.strew.scatter()
    before = matrices()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wood.blend"))
    bpy.ops.preferences.addon_disable(module=extension.__name__)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wood.blend"))
        assert not hasattr(bpy.context.scene, "strew") and np.array_equal(matrices(), before)
    finally:
        bpy.ops.preferences.addon_enable(module=extension.__name__)
    bpy.ops.strew.scatter()
    assert np.array_equal(matrices(), before)


def test_a_render_shows_hidden_assets_with_their_textures(settings, tmp_path):
    image = bpy.data.images.new("green", 1, 1)
    image.pixels = (0, 1, 0, 1)
    material = bpy.data.materials.new("leaves")
    material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs["Color"], material.node_tree.nodes["Material Output"].inputs[0])
    bushes = collection("Bushes")
    bushes.hide_render = True
    box("Bush", bushes, hide_render=True).data.materials.append(material)
    area = curve("Area", square(5), is_closed=True)
    entry(settings.layers, name="bushes", assets=bushes, amount="COUNT", count=20, area=area)
    bpy.ops.strew.scatter()

    scene = bpy.context.scene
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 20))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 10
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(tmp_path / "top.png"))
    pixels = np.array(Image.open("top.png"))
    assert 0.17 < np.mean((pixels[..., 1] > 200) & (pixels[..., 0] < 50)) < 0.23
