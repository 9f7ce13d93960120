"""The 3D exports carry each mesh's normals, materials and textures, or say what they have lost."""

import ctypes
import ctypes.util
import io
import shutil

import DracoPy
import numpy as np
import pygltflib
import pytest
import trimesh
from folders import tree
from gltf_files import Gltf
from looks import FILES, Z_UP, image_of, linear, pixels_in, surfaces_in, transformed
from PIL import Image
from pxr import Sdf, Usd, UsdGeom, UsdShade, UsdUtils, UsdValidation

ALL = ",".join(FILES)

# Two leaves in different planes, with normals that are not their faces'. The texture's quarters all differ.
POINTS = np.array([[0, 0, 0], [2, 0, 0], [0, 1, 3], [1, 2, 0], [1, 4, 1], [0, 2, 2]], "f4")
NORMALS = np.array([[0, -3, 4], [3, -4, 0], [0, -5, 0], [5, 0, 0], [4, 0, 3], [4, -3, 0]], "f4") / 5
UV = np.array([[0.1, 0.1], [0.4, 0.1], [0.1, 0.4], [0.6, 0.1], [0.9, 0.1], [0.6, 0.4]], "f4")  # With v down.
FACES = np.arange(6).reshape(2, 3)
PIXELS = (
    np.array([[[200, 0, 0, 255], [0, 200, 0, 255]], [[0, 0, 200, 255], [9, 9, 9, 0]]], "u1").repeat(8, 0).repeat(8, 1)
)


def encoded(pixels=PIXELS, kind="png", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def textured_gltf(draco=False, **info):
    gltf = Gltf()
    gltf.root["images"] = [{"uri": "maps/a%20leaf.png"}]
    gltf.root["textures"] = [{"source": 0}]
    pbr = {"baseColorTexture": {"index": 0, **info}}
    gltf.root["materials"] = [{"name": "leaf", "pbrMetallicRoughness": pbr, "alphaMode": "MASK", "doubleSided": True}]
    primitive = gltf.primitive(POINTS, FACES, NORMAL=gltf.accessor(NORMALS), TEXCOORD_0=gltf.accessor(UV))
    if draco:
        packed = DracoPy.encode(POINTS, FACES, 20, tex_coord=UV.astype("f8"), normals=NORMALS.astype("f8"))
        ids = {one["attribute_type"]: one["unique_id"] for one in DracoPy.decode(packed).attributes}
        attributes = {"POSITION": ids[0], "NORMAL": ids[1], "TEXCOORD_0": ids[3]}
        view = gltf.add("bufferViews", gltf.part(packed))
        primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": attributes}}
        gltf.require("KHR_draco_mesh_compression")
    return gltf, primitive | {"material": 0}


def rows_of(keyword, values):
    return "".join(f"{keyword} {' '.join(map(str, row))}\n" for row in values)


def write_obj(folder, material="map_Kd maps\\a leaf.png\n"):
    lists = rows_of("v", POINTS) + rows_of("vt", UV * [1, -1] + [0, 1]) + rows_of("vn", NORMALS)
    faces = "f 1/1/1 2/2/2 3/3/3\nf -3/-3/-3 -2/-2/-2 -1/-1/-1\n"
    (folder / "a tree.mtl").write_text("newmtl leaf\r\nKd 0.6 0.6 0.6\r\n" + material)
    (folder / "tree.obj").write_text(f"mtllib a tree.mtl\n{lists}usemtl leaf\n{faces}")


def convert(source, target):
    """By Assimp's own writers."""
    library = ctypes.CDLL(ctypes.util.find_library("assimp"))
    library.aiImportFile.restype = ctypes.c_void_p
    scene = ctypes.c_void_p(library.aiImportFile(bytes(source), 0))
    assert library.aiExportScene(scene, {".fbx": b"fbxa", ".dae": b"collada"}[target.suffix], bytes(target), 0) == 0


def write_tree(folder, kind):
    """Returns the file's name, and its keys that give it z up in metres."""
    (folder / "maps").mkdir()
    (folder / "maps/a leaf.png").write_bytes(encoded())
    if kind == "obj":
        write_obj(folder)
        return {"mesh": "tree.obj"}
    gltf, primitive = textured_gltf(draco=kind == "draco")
    if kind == "glb":
        gltf.root["images"] = [{"bufferView": gltf.add("bufferViews", gltf.part(encoded())), "mimeType": "image/png"}]
        (folder / "tree.glb").write_bytes(gltf.binary([gltf.node(primitive)]))
        return {"mesh": "tree.glb", "up": "z"}
    (folder / "tree.gltf").write_text(gltf.text([gltf.node(primitive)], uri="tree.bin"))
    (folder / "tree.bin").write_bytes(gltf.data)
    if kind in ("gltf", "draco"):
        return {"mesh": "tree.gltf", "up": "z"}
    write_obj(folder, "map_Kd C:\\elsewhere\\leaf.png\n")
    (folder / "leaf.png").write_bytes(encoded())
    convert(folder / "tree.obj", folder / f"tree.{kind}")
    return {"mesh": f"tree.{kind}", "up": "z", "unit_scale": 1}


def scene_of(asset, **keys):
    return {"assets": {"tree": asset}, "layers": [{"name": "trees", "at": [[0, 0]], "assets": "tree"}], **keys}


def in_order(surface, points):
    """The indices that put the surface's corners in the order of `points`."""
    return np.linalg.norm(surface.corners.reshape(-1, 1, 3) - points, axis=2).argmin(0)


@pytest.mark.parametrize("kind", ["obj", "glb", "gltf", "draco", "fbx", "dae"])
def test_a_moved_folder_alone_gives_the_files_looks_in_the_frame_of_placing(strew, kind):
    (strew.folder / "source").mkdir()
    asset = write_tree(strew.folder / "source", kind) | {"front": "y", "fit": 800, "pivot": "base"}
    scene = strew.write("source/scene.yaml", scene_of(asset, units="cm"))
    own = strew.place(scene, "--format", ALL, "--no-preview", out="own")
    strew.place(scene, "--no-preview")
    shutil.rmtree(strew.folder / "source")
    folder = (strew.folder / "out").rename(strew.folder / "moved")
    assert strew("export", folder, "--format", ALL).stderr == "" == own.process.stderr
    assert tree(folder) | {"manifest.json": 0} == tree(own.folder) | {"manifest.json": 0}
    turn = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    points = 2 * (POINTS - [1, 2, 0]) @ turn
    for name in FILES:
        (surface,) = surfaces_in(folder, name)
        order = in_order(surface, points)
        assert surface.corners.reshape(-1, 3)[order] == pytest.approx(points, abs=1e-4)
        assert surface.normals.reshape(-1, 3)[order] == pytest.approx(NORMALS @ turn, abs=0.01)
        assert surface.uv.reshape(-1, 2)[order] == pytest.approx(UV, abs=1e-3)
        assert (np.einsum("ij,ij->i", surface.vector_areas(), surface.normals.mean(1)) > 0).all()
        assert np.array_equal(surface.image, PIXELS) and surface.colour == pytest.approx([1, 1, 1])
        assert surface.cutoff == 0.5 and surface.two_sided


def test_gltf_keeps_its_materials_under_a_node_that_mirrors_and_stretches(strew):
    transform = {"offset": [0.2, 0.1], "rotation": 0.5, "scale": [2, 3]}
    gltf, leaf = textured_gltf(extensions={"KHR_texture_transform": transform})
    write_tree(strew.folder, "obj")
    maps = {key: {"index": 0} for key in ("normalTexture", "occlusionTexture", "emissiveTexture")}
    coat = {"KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": 0}}}
    gltf.root["materials"][0] |= maps | {
        "emissiveFactor": [1, 0.5, 0],
        "extensions": coat | {"MY_own": {"accessor": 9}},
    }
    bark = gltf.add(
        "materials", {"pbrMetallicRoughness": {"baseColorFactor": [0.3, 0.2, 0.1, 1], "roughnessFactor": 0.25}}
    )
    tints = np.uint8(np.arange(24).reshape(6, 4) * 10)
    painted = gltf.primitive(POINTS + 9, FACES, COLOR_0=gltf.accessor(tints, "uint8", normalized=True))
    mesh = gltf.add("meshes", {"primitives": [leaf, gltf.primitive(POINTS + 5, FACES) | {"material": bark}, painted]})
    strew.write("tree.gltf", gltf.embedded([gltf.add("nodes", {"mesh": mesh, "scale": [-1, 2, 4]})]))
    output = strew.place(scene_of({"mesh": "tree.gltf"}), "--format", ALL, "--no-preview")
    assert output.process.stderr == ""
    normals = NORMALS / [-1, 2, 4] @ Z_UP
    for name in FILES:
        leaves, trunk, paint = surfaces_in(output.folder, name)
        order = in_order(leaves, POINTS * [-1, 2, 4] @ Z_UP)
        assert leaves.normals.reshape(-1, 3)[order] * np.linalg.norm(normals, axis=1)[:, None] == pytest.approx(
            normals, abs=1e-3
        )
        assert (np.einsum("ij,ij->i", leaves.vector_areas(), leaves.normals.mean(1)) > 0).all()
        assert leaves.uv.reshape(-1, 2)[order] == pytest.approx(transformed(UV, **transform), abs=1e-5)
        assert trunk.colour == pytest.approx([0.3, 0.2, 0.1], abs=1e-3) and not trunk.two_sided and trunk.image is None
        order = in_order(paint, (POINTS + 9) * [-1, 2, 4] @ Z_UP)
        assert paint.tints.reshape(-1, 3)[order] * paint.colour == pytest.approx(tints[:, :3] / 255, abs=1e-3)
    written = pygltflib.GLTF2.load(output.folder / "placements.nodes.glb")
    assert written.materials[0].extensions == coat and len(written.images) == 1
    assert (
        written.extensionsUsed == ["KHR_materials_clearcoat", "KHR_texture_transform"]
        and not written.extensionsRequired
    )
    assert all(view.byteOffset % 4 == 0 for view in written.bufferViews)
    loaded = trimesh.load_scene(output.folder / "placements.nodes.glb").geometry["tree"].visual.material
    assert all(np.array_equal(getattr(loaded, key), PIXELS) for key in maps)
    stage = Usd.Stage.Open(str(output.folder / "placements.usda"))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    faults = [error.GetErrorAsString() for error in UsdValidation.ValidationContext(validators).Validate(stage)]
    assert [fault for fault in faults if "not found in sdrRegistry" not in fault] == []  # usd-core has no shaders.
    surface = UsdShade.Shader.Get(stage, "/strew/trees/Prototypes/tree/leaf/surface")
    assert all(
        surface.GetInput(key).HasConnectedSource() for key in ("normal", "occlusion", "emissiveColor", "opacity")
    )


@pytest.mark.parametrize(
    ("kind", "options"),
    [("tga", {}), ("tga", {"rle": True, "orientation": 1}), ("bmp", {}), ("jpeg", {"quality": 100, "subsampling": 0})],
)
def test_separate_maps_in_other_formats_become_gltfs(strew, kind, options):
    (strew.folder / f"leaf.{kind}").write_bytes(encoded(PIXELS[..., :3], kind, **options))
    (strew.folder / f"cover.{kind}").write_bytes(encoded(PIXELS[::2, ::2, 3], kind, **options))
    (strew.folder / "rough.png").write_bytes(encoded(PIXELS[..., 0].astype("u2") * 257))
    write_obj(
        strew.folder, f"map_Kd -s 2 1 1 -o 0 0.25 leaf.{kind}\nmap_d cover.{kind}\nmap_Pr rough.png\nbump rough.png\n"
    )
    output = strew.place(scene_of({"mesh": "tree.obj"}), "--format", "glb", "--no-preview")
    assert output.process.stderr.count("warning") == 1 and "bump map rough.png" in output.process.stderr
    (surface,) = surfaces_in(output.folder, "glb")
    assert np.abs(surface.image.astype(int) - PIXELS).max() <= (3 if kind == "jpeg" else 0) and surface.cutoff == 0.5
    assert surface.uv.reshape(-1, 2) == pytest.approx(UV * [2, 1] - [0, 0.25])
    gltf = pygltflib.GLTF2.load(output.folder / "placements.glb")
    pbr = gltf.materials[0].pbrMetallicRoughness
    assert np.array_equal(image_of(gltf, vars(pbr.metallicRoughnessTexture))[..., 1], PIXELS[..., 0])
    assert (pbr.roughnessFactor, pbr.metallicFactor) == (1, 0)


@pytest.mark.parametrize("kind", ["obj", "fbx", "dae"])
def test_a_plain_material_keeps_its_colour(strew, kind):
    write_obj(strew.folder, "Kd 0.7 0.2 0.1\n")
    if kind != "obj":
        convert(strew.folder / "tree.obj", strew.folder / f"tree.{kind}")
    folder = strew.place(scene_of({"mesh": f"tree.{kind}"}), "--format", ALL, "--no-preview").folder
    for name in FILES:
        assert surfaces_in(folder, name)[0].colour == pytest.approx([0.7, 0.2, 0.1], abs=1e-3)


@pytest.mark.parametrize("kind", ["ply", "obj"])
def test_vertex_colours_come_out_linear(strew, kind):
    tints = np.uint8(np.arange(18).reshape(6, 3) * 15)
    trimesh.Trimesh(POINTS, FACES, vertex_colors=tints).export(strew.folder / f"scan.{kind}")
    folder = strew.place(scene_of({"mesh": f"scan.{kind}"}), "--format", "glb", "--no-preview").folder
    (surface,) = surfaces_in(folder, "glb")
    assert surface.tints.reshape(-1, 3) * surface.colour == pytest.approx(linear(tints / 255), abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "lost", "content"),
    [
        ("obj", "maps/a leaf.png", None),
        ("obj", "maps/a leaf.png", encoded()[:-20]),
        ("obj", "maps/a leaf.png", b"a secret, and no image"),
        ("obj", "a tree.mtl", None),
        ("obj", "a tree.mtl", b"a secret, and no library"),
        ("gltf", "maps/a leaf.png", None),
    ],
    ids=["missing", "cut", "no image", "no library", "other library", "gltf"],
)
def test_what_is_lost_is_named_by_the_export_and_is_not_white(strew, kind, lost, content):
    scene = scene_of(write_tree(strew.folder, kind))
    (strew.folder / lost).write_bytes(content) if content else (strew.folder / lost).unlink()
    output = strew.place(scene, "--no-preview")
    assert output.process.stderr == ""
    (warning,) = strew("export", "out", "--format", ALL).stderr.splitlines()
    assert f"tree.{kind}" in warning and lost.split()[-1] in warning
    for name in FILES:
        (surface,) = surfaces_in(output.folder, name)
        assert surface.image is None and surface.colour.min() < 0.7 and surface.normals is not None
    assert not any(b"secret" in data for name, data in tree(output.folder).items() if name.startswith("placements"))


def test_large_files_are_not_copied_and_a_change_to_them_is_told(strew):
    home = strew.folder / "home"
    home.mkdir()
    scene = strew.write("home/scene.yaml", scene_of(write_tree(home, "gltf")))
    for name in ["maps/a leaf.png", "tree.bin"]:
        with (home / name).open("ab") as file:
            file.truncate(17 << 20)
    strew.place(scene, "--no-preview", out="home/out")
    assert sum(map(len, tree(home / "out").values())) < 1 << 20
    home = home.rename(strew.folder / "moved")

    def exported():
        return strew("export", home / "out", "--format", "glb").stderr, *surfaces_in(home / "out", "glb")

    warnings, surface = exported()
    assert warnings == "" and np.array_equal(surface.image, PIXELS)
    (home / "maps/a leaf.png").write_bytes(encoded(PIXELS[::-1]))
    warnings, surface = exported()
    assert "maps/a leaf.png has changed" in warnings and np.array_equal(surface.image, PIXELS[::-1])
    (home / "maps/a leaf.png").unlink()
    warnings, surface = exported()
    assert "leaf.png, which is no longer at" in warnings and surface.image is None
    with (home / "tree.bin").open("r+b") as file:
        file.write(bytes(99))
    warnings, surface = exported()
    assert "tree.bin, which has changed" in warnings and surface.corners.reshape(-1, 3) == pytest.approx(POINTS)


@pytest.mark.parametrize("damage", ["missing", "index", "copy"])
def test_a_folder_without_sound_looks_gives_the_placed_mesh_and_says_so(strew, damage):
    path = strew.place(scene_of(write_tree(strew.folder, "glb")), "--no-preview").folder / "looks.bin"
    data = path.read_bytes()
    path.unlink() if damage == "missing" else path.write_bytes(data[: 60 if damage == "index" else -1])
    warnings = strew("export", "out", "--format", "glb").stderr
    assert "looks.bin" in warnings and "tree.glb" in warnings
    assert surfaces_in(path.parent, "glb")[0].corners.reshape(-1, 3) == pytest.approx(POINTS)


def test_tiles_share_their_textures_and_the_next_run_removes_them(strew):
    scene = scene_of(write_tree(strew.folder, "obj"))
    scene["layers"][0]["at"] = [[5, 5], [15, 5]]
    folder = strew.place(scene, "--format", "usda,godot", "--tile", 10, "--no-preview").folder
    assert len(list(folder.rglob("*.png"))) == 1
    for name, stem in [("usda", "placements_0_0"), ("godot", "placements_1_0")]:
        assert np.array_equal(surfaces_in(folder / "tiles", name, stem)[0].image, PIXELS)
    strew.place({"layers": [{"name": "none", "at": [[0, 0]]}]}, "--no-preview")
    assert not list(folder.rglob("*.png")) and not (folder / "looks.bin").exists()


def write_usd(path, up, unit, default=True):
    """The leaves, in metres with z up once its own settings and its root's transform are applied."""
    layer = path.with_suffix(".usdc") if path.suffix == ".usdz" else path
    stage = Usd.Stage.CreateNew(str(layer))
    root = UsdGeom.Xform.Define(stage, "/Tree")
    root.AddScaleOp().Set((2, 2, 2))
    UsdGeom.Mesh.Define(stage, "/Tree/leaves").CreatePointsAttr((POINTS @ Z_UP.T if up == "Y" else POINTS) / unit / 2)
    UsdGeom.SetStageUpAxis(stage, up)
    UsdGeom.SetStageMetersPerUnit(stage, unit)
    if default:
        stage.SetDefaultPrim(root.GetPrim())
    stage.Save()
    if layer != path:
        UsdUtils.CreateNewUsdzPackage(Sdf.AssetPath(str(layer)), str(path))


@pytest.mark.parametrize(
    ("name", "up", "unit", "default", "mesh"),
    [("a.usda", "Y", 0.01, False, True), ("a@b.usd", "Z", 1, True, True), ("a.usdz", "Y", 0.0254, True, False)],
)
def test_a_usd_model_is_referenced_in_the_frame_of_placing(strew, name, up, unit, default, mesh):
    (strew.folder / "home").mkdir()
    write_usd(strew.folder / "home" / name, up, unit, default)
    asset = write_tree(strew.folder / "home", "glb") | {"front": "y", "fit": 800, "pivot": "base"} if mesh else {}
    scene = strew.write("home/scene.yaml", scene_of(asset | {"model": name}, units="cm"))
    assert strew.place(scene, "--format", "usda", "--no-preview", out="home/out/a").process.stderr == ""
    home = (strew.folder / "home").rename(strew.folder / "moved")
    strew("export", home / "out/a", "--format", "usda", "--tile", 10)
    for file in ["placements.usda", "tiles/placements_0_0.usda"]:
        stage = Usd.Stage.Open(str(home / "out/a" / file))
        (leaves,) = filter(None, map(UsdGeom.Mesh, stage.Traverse()))
        matrix = np.array(leaves.ComputeLocalToWorldTransform(0))
        expected = 2 * (POINTS - [1, 2, 0]) @ [[0, -1, 0], [1, 0, 0], [0, 0, 1]] if mesh else POINTS
        assert np.array(leaves.GetPointsAttr().Get()) @ matrix[:3, :3] + matrix[3, :3] == pytest.approx(
            100 * expected, abs=1e-3
        )
    (home / name).unlink()
    assert f"the model {name} was not found" in strew("export", home / "out/a", "--format", "usda").stderr


def test_the_forest_sample_is_textured(strew):
    output = strew.place(strew.root / "samples/forest.yaml", "--format", "glb", "--no-preview")
    surfaces = surfaces_in(output.folder, "glb")
    assert output.process.stderr == "" and all(surface.image is not None for surface in surfaces)
    assert {surface.owner for surface in surfaces if surface.cutoff} == {"spruce", "beech", "alder", "shrub"}


def test_real_models_keep_their_textures(strew, shared):
    files = ["kaykit/bench.gltf", "kenney/grass-trees.glb"]
    textures = ["kaykit/citybits_texture.png", "kenney/Textures/colormap.png"]
    for file, texture in zip(files, textures, strict=True):
        path = shared / "data/meshes" / file
        folder = strew.place(scene_of({"mesh": str(path)}), "--format", "glb", "--no-preview").folder
        (surface,) = surfaces_in(folder, "glb")
        given = trimesh.load_scene(path).to_geometry()
        assert np.array_equal(surface.image, pixels_in(shared / "data/meshes" / texture))
        assert surface.corners == pytest.approx(given.triangles @ Z_UP, abs=1e-5)
        assert surface.uv == pytest.approx(given.visual.uv[given.faces] * [1, -1] + [0, 1], abs=1e-5)
