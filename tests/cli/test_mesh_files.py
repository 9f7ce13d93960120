"""Mesh files are read as their formats say. Each holds a shape whose true corners are known."""

import io
import json
import subprocess
import zipfile

import numpy as np
import pytest
import shapely
import trimesh
from gltf_files import Gltf
from PIL import Image
from relief import heights_off_mesh, place_and_verify, plans_of, scatter_on
from scipy.spatial.transform import Rotation
from test_meshes import box, error_of, export

# With y up, and no symmetry that would hide a swap or a mirror.
SHAPE = trimesh.convex.convex_hull(np.random.default_rng(1).uniform([0, 0, 0], [0.5, 1, 0.25], (30, 3)))
CORNERS, FACES = np.array(SHAPE.vertices), np.array(SHAPE.faces)
TURN = Rotation.from_euler("xyz", [20, 50, 70], degrees=True)


def save(strew, name, content):
    (strew.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def z_up(corners):
    return corners[..., [0, 2, 1]] * [1, -1, 1]


def assert_holds(strew, name, corners, faces=FACES, units="m", **keys):
    """As an asset and as ground. `corners` are in the scene's terms, with a list of them for each copy."""
    mesh = {"mesh": name, **keys}
    scene = scatter_on(mesh, 200) | {"assets": {"thing": mesh}, "units": units}
    output = place_and_verify(strew, scene)
    (asset,), points = output.manifest["assets"], corners.reshape(-1, 3)
    error = 1e-3 * np.ptp(points, axis=0).max()
    assert np.allclose(asset["z"], [points[:, 2].min(), points[:, 2].max()], rtol=0, atol=error)
    assert shapely.hausdorff_distance(shapely.Polygon(asset["polygon"]), plans_of(points)) < error
    triangles = corners[..., faces, :].reshape(-1, 3, 3)
    assert len(output.rows) == 200 and np.quantile(heights_off_mesh(triangles, output.rows), 0.95) < 5 * error


def quantised(gltf):
    gltf.require("KHR_mesh_quantization")
    positions = gltf.accessor(np.round(CORNERS * 8000), "uint16", padding=1)
    node = gltf.node(gltf.primitive(CORNERS, FACES, POSITION=positions), scale=[1 / 8000] * 3)
    return [node], CORNERS


def normalised(gltf):
    positions = gltf.accessor(np.round((CORNERS - 0.5) * 32767), "int16", padding=1, normalized=True)
    return [gltf.node(gltf.primitive(CORNERS, FACES, POSITION=positions))], CORNERS - 0.5


def meshopt(gltf, mode="TRIANGLES", exponential=False):
    positions = gltf.meshopt_accessor(CORNERS, "ATTRIBUTES", exponential)
    primitive = {"attributes": {"POSITION": positions}, "indices": gltf.meshopt_accessor(FACES.ravel(), mode)}
    return [gltf.node(primitive)], CORNERS


def meshopt_filtered(gltf):
    return meshopt(gltf, "INDICES", exponential=True)


def draco(gltf):
    return [gltf.node(gltf.draco_primitive(CORNERS, FACES))], CORNERS


def instanced(gltf):
    gltf.require("EXT_mesh_gpu_instancing")
    moves, scales = np.array([[0, 0, 0], [1, 0.5, 0], [0, 0, 2]]), np.array([[1, 1, 1], [2, 1, -1], [1, 3, 1]])
    turns = Rotation.from_euler("y", [[0], [40], [200]], degrees=True)
    attributes = {
        "TRANSLATION": gltf.accessor(moves),
        "ROTATION": gltf.accessor(np.round(turns.as_quat() * 32767), "int16", normalized=True),
        "SCALE": gltf.accessor(scales),
    }
    keys = {"extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}, "rotation": TURN.as_quat().tolist()}
    copies = [TURN.apply(turns[i].apply(CORNERS * scales[i]) + moves[i]) for i in range(3)]
    return [gltf.node(gltf.primitive(CORNERS, FACES), **keys)], np.array(copies)


def skinned(gltf):
    """A rig in centimetres with one joint bent. The matrix of the mesh's own node counts for nothing."""
    share = np.round(CORNERS[:, 1:2] * 255) / 255
    hip = gltf.add("nodes", {"children": [1]})
    knee = gltf.add("nodes", {"translation": [0, 50, 0], "rotation": TURN.as_quat().tolist()})
    inverses = np.array([np.diag([100.0, 100, 100, 1])] * 2)
    inverses[1, 1, 3] = -50
    skin = {"joints": [hip, knee], "inverseBindMatrices": gltf.accessor(inverses.transpose(0, 2, 1))}
    none = np.zeros((len(CORNERS), 3))
    influences = {}
    for number, weights in enumerate([1 - share, share]):
        influences[f"JOINTS_{number}"] = gltf.accessor(np.hstack([0 * share + number, none]), "uint8")
        stored = np.round(np.hstack([weights, none]) * 255)
        influences[f"WEIGHTS_{number}"] = gltf.accessor(stored, "uint8", normalized=True)
    body = gltf.node(gltf.primitive(CORNERS, FACES, **influences), skin=gltf.add("skins", skin), translation=[9, 9, 9])
    rig = gltf.add("nodes", {"scale": [0.01] * 3, "children": [hip, body]})
    return [rig], (1 - share) * CORNERS + share * (TURN.apply(CORNERS - [0, 0.5, 0]) + np.array([0, 0.5, 0]))


def morphed(gltf, **keys):
    targets = [{"POSITION": gltf.accessor(CORNERS)}, {"POSITION": gltf.sparse_accessor(len(CORNERS), [2], [[0, 4, 0]])}]
    first, second = keys.get("own", [0.5, 0.25])
    moved = CORNERS * (1 + first)
    moved[2, 1] += 4 * second
    node = gltf.node(gltf.primitive(CORNERS, FACES) | {"targets": targets}, [0.5, 0.25])
    gltf.root["nodes"][node] |= {"weights": keys["own"]} if keys else {}
    return [node], moved


def morphed_by_its_node(gltf):
    return morphed(gltf, own=[2, 0])


def among_what_does_not_count(gltf):
    """A node outside the scene, lines, and a required extension for textures that are missing."""
    gltf.require("KHR_texture_basisu")
    gltf.add("images", {"uri": "missing.ktx2"})
    gltf.node(gltf.primitive(CORNERS * 9, FACES))
    lines = gltf.node(gltf.primitive(CORNERS * 9, FACES) | {"mode": 1})
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([TURN.as_matrix(), [1, 2, 3]])
    node = gltf.node(gltf.primitive(CORNERS, FACES), matrix=matrix.T.ravel().tolist())
    return [lines, node], TURN.apply(CORNERS) + np.array([1, 2, 3])


KINDS = [quantised, normalised, meshopt, meshopt_filtered, draco, instanced, skinned, morphed, morphed_by_its_node]


@pytest.mark.parametrize("kind", [*KINDS, among_what_does_not_count])
def test_gltf_is_read_as_its_specification_says(strew, kind):
    gltf = Gltf()
    roots, corners = kind(gltf)
    assert_holds(strew, save(strew, "it.glb", gltf.binary(roots)), z_up(corners))


def test_gltf_may_keep_its_bytes_anywhere(strew):
    gltf = Gltf()
    roots, corners = quantised(gltf)
    save(strew, "my bytes.bin", gltf.data)
    assert_holds(strew, save(strew, "a.gltf", gltf.embedded(roots)), z_up(corners))
    assert_holds(strew, save(strew, "b.gltf", "\ufeff" + gltf.text(roots, uri="my%20bytes.bin")), z_up(corners))
    assert_holds(strew, save(strew, "c.glb", gltf.binary(roots, padded=False)), z_up(corners))


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_gltf_strips_and_fans_are_triangles(strew, mode, order):
    gltf, corners = Gltf(), np.array([[0, 0, 0], [0, 0, 2], [1, 1, 2], [1, 1, 0]])
    node = gltf.node({"attributes": {"POSITION": gltf.accessor(corners[order])}, "mode": mode})
    assert_holds(strew, save(strew, "it.glb", gltf.binary([node])), z_up(corners), [[0, 1, 2], [0, 2, 3]])


def test_a_required_extension_that_is_not_read_is_named(strew):
    gltf = Gltf()
    roots, _ = quantised(gltf)
    gltf.require("ACME_bent_space")
    error = error_of(strew, scatter_on({"mesh": save(strew, "it.gltf", gltf.embedded(roots))}))
    assert "ACME_bent_space" in error and "damaged" not in error


@pytest.mark.parametrize("kind", ["glb", "glb-nodes"])
def test_strews_own_export_is_an_obstacle(strew, kind):
    layer = {"name": "crates", "zone": {"rect": [0, 0, 30, 30]}, "assets": "crate", "count": 40}
    scene = {"assets": {"crate": {"size": [2, 1], "height": 1}}, "layers": [layer]}
    crates = strew.place(scene, "--format", kind, out="first").rows
    (path,) = (strew.folder / "first").glob("*.glb")
    points = np.column_stack([crates["x"], crates["y"]]).tolist()
    scene = {"obstacles": {"old": {"mesh": str(path)}}, "layers": [{"name": "it", "at": [*points, [-5, -5]]}]}
    assert strew.place(scene).rows["x"].tolist() == [-5]


def obj_of(corners, faces, vertex="v {} {} {}", corner="{}", end="\n"):
    lines = [vertex.format(*point) for point in corners]
    return end.join(lines + ["f " + " ".join(corner.format(i + 1) for i in face) for face in faces]) + end


PLAIN = obj_of(CORNERS, FACES)
OBJ_FILES = {
    "texture coordinates that it lacks": obj_of(CORNERS, FACES, corner="{0}/{0}/{0}"),
    "colours": obj_of(CORNERS, FACES, vertex="v {} {} {} 0.5 0.5 0.5"),
    "decimal commas": PLAIN.replace(".", ","),
    "a byte-order mark and CRLF": "\ufeff" + obj_of(CORNERS, FACES, end="\r\n"),
    "continued lines": obj_of(CORNERS, FACES, vertex="v {} \\\n{} {}", corner="\\\n {}"),
    "comments": "# C:\\models\\\n" + obj_of(CORNERS, FACES, end=" # 9 9\n"),
    "counting back": obj_of(CORNERS, FACES - len(CORNERS) - 1),
    "faces first": "\n".join(sorted(PLAIN.splitlines(), key=lambda line: line[0])),
}


@pytest.mark.parametrize("kind", OBJ_FILES)
def test_obj_files_as_people_save_them_give_the_same_rows(strew, kind):
    expected = strew.place(scatter_on({"mesh": save(strew, "plain.obj", PLAIN)}, 50)).rows
    rows = strew.place(scatter_on({"mesh": save(strew, "it.obj", OBJ_FILES[kind])}, 50)).rows
    assert len(rows) == 50 and rows.tobytes() == expected.tobytes()


@pytest.mark.parametrize("line", ["v 1 2", "v 1 nan 3", "v one two three", "f 1 2 99", "f 0 1 2"])
def test_a_bad_line_of_an_obj_file_is_named(strew, line):
    name = save(strew, "it.obj", f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{line}\nf 1 2 3\n")
    assert "it.obj is truncated or damaged at line 4" in error_of(strew, scatter_on({"mesh": name}))


def test_an_obj_file_keeps_map_coordinates(strew):
    far = CORNERS + np.array([500000, 5800000, 300])
    rows = place_and_verify(strew, scatter_on({"mesh": save(strew, "it.obj", obj_of(far, FACES))}, 200)).rows
    assert len(rows) == 200 and np.quantile(heights_off_mesh(far[FACES], rows), 0.95) < 1e-4


def collada_of(corners, faces, about=""):
    numbers, indices = " ".join(map(str, np.ravel(corners))), " ".join(map(str, np.ravel(faces)))
    return f"""<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{about}</asset><library_geometries><geometry id="g"><mesh><source id="s">
<float_array id="a" count="{np.size(corners)}">{numbers}</float_array><technique_common>
<accessor source="#a" count="{len(corners)}" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<polylist count="{len(faces)}"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>{" ".join(str(len(face)) for face in faces)}</vcount><p>{indices}</p></polylist></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="w"><node id="n"><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


def fbx_of(corners, faces, centimetres, up):
    axes = {"UpAxis": up, "FrontAxis": 3 - up, "FrontAxisSign": 1 if up == 1 else -1, "CoordAxis": 0}
    settings = "".join(f'P: "{key}", "int", "Integer", "",{value}\n' for key, value in axes.items())
    indices = ",".join(str(i) for face in faces for i in [*face[:-1], ~face[-1]])
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\nFBXVersion: 7400\n}}
GlobalSettings: {{\nProperties70: {{\n{settings}P: "UnitScaleFactor", "double", "Number", "",{centimetres}\n}}\n}}
Objects: {{
Geometry: 1, "Geometry::it", "Mesh" {{
Vertices: *{np.size(corners)} {{\na: {",".join(map(str, np.ravel(corners)))}\n}}
PolygonVertexIndex: *{np.size(faces)} {{\na: {indices}\n}}
}}
Model: 2, "Model::it", "Mesh" {{\nVersion: 232\n}}
}}
Connections: {{\nC: "OO",2,0\nC: "OO",1,2\n}}
"""


@pytest.mark.parametrize("up", "YZ")
@pytest.mark.parametrize("kind", ["dae", "fbx"])
def test_units_and_the_up_axis_are_as_the_file_states_unless_given(strew, kind, up):
    inches = CORNERS * 40
    about = f'<unit meter="0.0254"/><up_axis>{up}_UP</up_axis>'
    content = collada_of(inches, FACES, about) if kind == "dae" else fbx_of(inches, FACES, 2.54, "XYZ".index(up))
    name, upright = save(strew, f"it.{kind}", content), z_up(inches) if up == "Y" else inches
    assert_holds(strew, name, upright * 0.0254)
    assert_holds(strew, name, upright * 2.54, units="cm")
    assert_holds(strew, name, inches * 0.1, up="z", unit_scale=0.1)


def outlines():
    star = np.random.default_rng(2).uniform(2, 9, 60)[:, None] * [[np.cos(a), np.sin(a)] for a in np.arange(60) / 9.55]
    comb = [[0, 0], *([x + east, y] for x in range(0, 20, 4) for east, y in [(0, 9), (2, 9), (2, 1), (4, 1)]), [20, 0]]
    tee = [[0, 12], [12, 12], [12, 8], [8, 8], [8, 0], [4, 0], [4, 8], [0, 8]]
    slit = [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0], [3, 3], [3, 6], [6, 6], [6, 3], [3, 3]]
    return {"star": star, "comb": comb, "tee": tee, "slit": slit, "dart": [[0, 0], [5, 3], [10, 0], [5, 9]]}


@pytest.mark.parametrize("kind", ["obj", "ply", "dae", "fbx"])
@pytest.mark.parametrize("shape", outlines())
def test_a_concave_face_is_floor_exactly_within_its_outline(strew, kind, shape):
    ring = np.array(outlines()[shape], float)
    corners, face = np.column_stack([ring, np.zeros(len(ring))]), np.roll(np.arange(len(ring)), len(kind + shape))
    ply = f"ply\nformat ascii 1.0\nelement vertex {len(ring)}\nproperty float x\nproperty float y\nproperty float z\n"
    ply += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    ply += obj_of(corners, [], vertex="{} {} {}") + " ".join(map(str, [len(ring), *face])) + "\n"
    files = {"obj": obj_of(corners, [face]), "ply": ply, "dae": collada_of(corners, [face])}
    name = save(strew, f"it.{kind}", files.get(kind) or fbx_of(corners, [face], 100, 2))
    grid = {"origin": [-9.013, -9.017], "step": 0.25, "shape": [120, 90]}
    scene = {"surfaces": {"it": {"mesh": name, "up": "z"}}, "layers": [{"name": "it", "grid": grid}]}
    rows = place_and_verify(strew, scene).rows
    x, y = np.meshgrid(-9.013 + 0.25 * np.arange(120), -9.017 + 0.25 * np.arange(90))
    inside = shapely.contains_xy(shapely.make_valid(shapely.Polygon(ring), method="structure"), x, y)
    assert rows["id"].tolist() == np.flatnonzero(inside).tolist()


def three_mf():
    picture, archive = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in CORNERS)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in FACES)
    kind = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    with zipfile.ZipFile(archive, "w") as parts:
        parts.writestr("[Content_Types].xml", "<Types/>")
        parts.writestr(
            "_rels/.rels", f'<Relationships><Relationship Target="/3D/it.model" Id="a" Type="{kind}"/></Relationships>'
        )
        parts.writestr("Metadata/thumbnail.png", picture.getvalue())
        parts.writestr(
            "3D/it.model",
            f'<model unit="meter"><resources><object id="1" type="model"><mesh><vertices>{vertices}</vertices>'
            f"<triangles>{triangles}</triangles></mesh></object></resources>"
            '<build><item objectid="1"/></build></model>',
        )
    return archive.getvalue()


def test_a_3mf_file_with_a_thumbnail_is_read(strew):
    assert_holds(strew, save(strew, "it.3mf", three_mf()), CORNERS)


def test_a_binary_stl_file_may_have_bytes_after_its_faces(strew):
    assert_holds(strew, save(strew, "it.stl", SHAPE.export(file_type="stl") + bytes(7)), CORNERS)


def sound_files():
    files = {"it.obj": PLAIN.encode(), "it.dae": collada_of(CORNERS, FACES).encode(), "it.3mf": three_mf()}
    files |= {"it.fbx": fbx_of(CORNERS, FACES, 100, 2).encode(), "it.ply": SHAPE.export(file_type="ply")}
    for kind in KINDS:
        gltf = Gltf()
        files[f"{kind.__name__}.glb"] = gltf.binary(kind(gltf)[0])
    return files


@pytest.mark.parametrize("name", sound_files())
def test_no_damage_to_a_file_crashes_the_process(strew, name):
    random, content = np.random.default_rng(3), sound_files()[name]
    digits = [i for i, byte in enumerate(content) if chr(byte).isdigit()]
    scene = strew.write("scene.yaml", scatter_on({"mesh": name}, 5))
    for trial in range(12):
        damaged = bytearray(content)
        for place in random.choice(digits if trial % 2 else len(content), 2):
            damaged[place] = random.integers(48, 58) if trial % 2 else random.integers(256)
        save(strew, name, damaged)
        command = [strew.build / "strew", "run", scene, "-o", "out", "--no-preview"]
        process = subprocess.run(command, cwd=strew.folder, capture_output=True, errors="replace", timeout=120)
        assert process.returncode == 0 or (process.returncode == 2 and "scene.yaml:" in process.stderr), process.stderr


def asset_scene(strew, mesh, zone=30, **keys):
    layer = {"name": "it", "zone": {"rect": [0, 0, zone, zone]}, "assets": "thing", "count": 3}
    return {"assets": {"thing": {"mesh": export(strew, mesh, "obj").name, **keys}}, "layers": [layer]}


def test_a_height_beside_a_mesh_keeps_its_bottom(strew):
    output = place_and_verify(strew, asset_scene(strew, box([-1, -1, -1], [1, 1, 1]), height=2))
    assert set(output.rows["z"]) == {1} and output.manifest["warnings"] == []


@pytest.mark.parametrize(
    ("low", "high", "zone", "words"),
    [
        ([-135, -624, 0], [135, 624, 370], 100, "270 x 1248 x 370 m"),
        ([0, 0, 0], [0.005, 0.003, 0.018], 30, "0.005 x 0.003 x 0.018 m"),
        ([1.47, -0.03, 0], [1.53, 0.03, 0.1], 1, "1.5 m from its"),
    ],
)
def test_an_odd_size_or_pivot_is_told_with_its_asset(strew, low, high, zone, words):
    output = strew.place(asset_scene(strew, box(low, high), zone))
    (warning,) = output.manifest["warnings"]
    assert "'thing'" in warning and words in warning
    (layer,) = output.manifest["layers"]
    assert layer["refused"] == 0 or "'thing'" in layer["advice"], json.dumps(layer)
