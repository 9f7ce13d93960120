"""What a scene file places."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from blends import box, collection, instances, matrices, messages, poses, positions
from conftest import ROOT


def scatter(settings, scene):
    Path("scene.yaml").write_text(json.dumps(scene, indent=1))
    settings.source, settings.file = "FILE", "scene.yaml"
    return bpy.ops.strew.scatter()


def field(rect=(0, 0, 50, 50), **keys):
    layer = {"name": "trees", "zone": {"rect": rect}, "assets": "pine", "count": 30}
    return {"assets": {"pine": {"radius": 0.5, "height": 2}}, "layers": [layer | keys]}


def test_the_forest_sample_has_the_commands_rows_and_stand_ins_for_what_is_missing(settings, command):
    forest = ROOT / "samples/forest.yaml"
    box("Spruce", size=(3, 3, 24))
    box("Leaves", collection("beech"), size=(3, 3, 2))
    settings.source, settings.file, settings.use_seed, settings.seed = "FILE", str(forest), True, 3
    bpy.ops.strew.scatter()
    rows, manifest = command(forest, "--seed", "3")

    trees = rows[rows["layer"] == 1]
    shown = {"spruce": "Spruce", "beech": "Leaves", "alder": "Strew stand-in alder"}
    names = [shown[manifest["assets"][index]["name"]] for index in trees["asset"]]
    assert [each.name for each in instances() if each.layer == "trees"] == names
    assert np.allclose(matrices("trees"), poses(trees), atol=1e-4)
    assert [tint.value for tint in bpy.data.objects["Strew trees"].data.attributes["tint"].data] == list(trees["tint"])
    assert "named 'boulder', 'alder', 'shrub'" in messages("WARNING")
    assert "'beech' is 2 tall" in messages("WARNING")
    assert np.allclose(bpy.data.objects["Strew stand-in alder"].dimensions, (2.6, 2.6, 12))


def test_map_coordinates_are_brought_near_zero_and_keep_their_precision(settings, command):
    box("pine")
    scatter(settings, field((677400, 5537700, 677450, 5537750)))
    rows, manifest = command("scene.yaml")
    assert abs(positions()).max() < 5000 and f"{manifest['origin'][1]:.0f}" in messages("INFO")
    assert np.allclose(matrices(), poses(rows, manifest["origin"]), rtol=0, atol=1e-3)
    settings.use_origin, settings.origin = True, (677400, 5537700, 10)
    bpy.ops.strew.scatter()
    assert np.allclose(matrices(), poses(rows, (677400, 5537700, 10)), rtol=0, atol=1e-5)


def test_the_scenes_unit_becomes_blenders(settings, command):
    box("pine", size=(0.1, 0.1, 0.2))
    bpy.context.scene.unit_settings.scale_length = 0.1
    scatter(settings, field() | {"units": "cm"})
    assert np.allclose(matrices(), poses(command("scene.yaml")[0], unit=0.1), atol=1e-5) and not messages("WARNING")


@pytest.mark.parametrize("name", ["crate.glb", "crate.fbx"])
def test_an_object_is_fitted_as_the_scene_fits_its_mesh(settings, command, name):
    crate = box("crate", size=(1, 2, 4))
    for vertex in crate.data.vertices:
        vertex.co.x += 3
    (bpy.ops.export_scene.gltf if name.endswith("glb") else bpy.ops.export_scene.fbx)(filepath=name)
    asset = {"mesh": name, "fit": 2, "front": "y", "pivot": "center"}
    scatter(settings, field(yaw=0, assets="thing") | {"assets": {"thing": asset}})
    rows, _ = command("scene.yaml")
    corners = np.array([vertex.co.to_4d() for vertex in crate.data.vertices]) @ matrices()[0].T
    middle = np.array([rows[0][axis] for axis in "xyz"])
    assert np.allclose(corners.min(axis=0)[:3] - middle, (-0.5, -0.25, -1), atol=1e-4)
    assert np.allclose(corners.max(axis=0)[:3] - middle, (0.5, 0.25, 1), atol=1e-4)


def test_bare_points_get_markers_and_attributes_keep_clear_of_blenders_own(settings):
    scene = field(attributes={"rotation": [1, 2], "position": [3, 4]})
    del scene["layers"][0]["assets"]
    scatter(settings, scene)
    attributes = bpy.data.objects["Strew trees"].data.attributes
    assert len(positions()) == 30 and not messages("WARNING")
    assert (
        1 <= attributes["source_rotation"].data[0].value <= 2 and 3 <= attributes["source_position"].data[0].value <= 4
    )


def test_a_path_may_start_from_the_blend_file(settings):
    Path("project").mkdir()
    Path("project/scene.yaml").write_text(json.dumps(field()))
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("project/wood.blend").absolute()))
    settings.source, settings.file = "FILE", "//scene.yaml"
    bpy.ops.strew.scatter()
    assert len(positions()) == 30


def test_errors_name_the_file_and_line_and_a_required_layers_result_is_still_shown(settings):
    with pytest.raises(RuntimeError, match=r"scene.yaml:\d+.*spacnig"):
        scatter(settings, field(spacnig=3))
    with pytest.raises(RuntimeError, match="it is required"):
        scatter(settings, field(spacing=20, required=True))
    assert 0 < len(positions()) < 30
    settings.file = "absent.yaml"
    with pytest.raises(RuntimeError, match=r"absent\.yaml"):
        bpy.ops.strew.scatter()


def test_too_many_instances_are_refused(settings, extension, monkeypatch):
    monkeypatch.setattr(extension.scattering, "_MOST_INSTANCES", 29)
    with pytest.raises(RuntimeError, match="the limit in Blender is 29"):
        scatter(settings, field())
    assert not instances()
