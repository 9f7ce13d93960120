"""Exports as other people's libraries read them. Each reader gives poses in its format's own space."""

import csv
import json
import re
from dataclasses import dataclass, field

import numpy as np
import plyfile
import pygltflib
import pyogrio.raw
import shapely
from pxr import Gf, Usd, UsdGeom


@dataclass
class Instance:
    scene: int | None
    layer: str
    id: int
    asset: str
    position: np.ndarray
    rotation: np.ndarray  # A 3x3 matrix, with the scale.
    model: str = ""
    kind: str = ""
    columns: dict = field(default_factory=dict)


def matrix_of(x, y, z, w, scale=1.0):
    return np.array(Gf.Matrix3d(Gf.Quatd(float(w), float(x), float(y), float(z)).GetNormalized())).T * float(scale)


def seed_in(name):
    return int(name.removeprefix("scene_")) if name.startswith("scene_") else None


def of_record(record, position=None):
    position = [float(record[axis]) for axis in "xyz"] if position is None else position
    rotation = matrix_of(*(record[name] for name in ("qx", "qy", "qz", "qw", "scale")))
    labels = [record.get(name) or "" for name in ("asset", "model", "class")]
    scene = int(record["scene"]) if "scene" in record else None
    return Instance(
        scene, record["layer"], int(record["id"]), labels[0], np.array(position), rotation, *labels[1:], record
    )


def table_of(path):
    """With the apostrophes gone that keep a spreadsheet from running a cell."""
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [{name: re.sub(r"^'(?=[-=+@])", "", text) for name, text in row.items()} for row in rows]


def read_csv(folder):
    return [of_record(record) for record in table_of(folder / "placements.csv")]


def read_jsonl(folder):
    return [of_record(json.loads(line)) for line in (folder / "placements.jsonl").read_bytes().splitlines()]


def features_of(path):
    meta, _, points, columns = pyogrio.raw.read(path)
    records = [dict(zip(meta["fields"], values, strict=True)) for values in zip(*columns, strict=True)]
    return zip(records, shapely.get_coordinates(shapely.from_wkb(points), include_z=True), strict=True)


def read_gpkg(folder):
    return [of_record(*feature) for feature in features_of(folder / "placements.gpkg")]


def read_geojson(folder):
    return [of_record(*feature) for feature in features_of(folder / "placements.geojson")]


def read_ply(folder):
    ply = plyfile.PlyData.read(folder / "placements.ply")
    notes = [line.split(" ", 2) for line in ply.comments]
    names = {
        (note[0], int(note[1])): json.loads(note[2]) for note in notes if note[0] not in ("origin", "units", "crs")
    }
    origin = np.array(ply.comments[0].split()[1:], float)
    found = []
    for vertex in ply["vertex"].data:
        record = dict(zip(vertex.dtype.names, vertex.tolist(), strict=True))
        for name in (
            name for name in ("id", "scene") if f"{name}_low" in record
        ):  # Through floats, as Blender has them.
            parts = [int(np.float32(record[name + end])) for end in ("_low", "_mid", "_top")]
            record[name] = parts[0] + (parts[1] << 24) + (parts[2] << 48)
        record |= {name: names.get((name, record["asset"])) for name in ("asset", "model", "class")}
        record["layer"] = names["layer", record["layer"]]
        found.append(of_record(record, origin + np.array([record[axis] for axis in "xyz"])))
    return found


def read_usda(folder):
    stage = Usd.Stage.Open(str(folder / "placements.usda"))
    stage.Reload()
    now = Usd.TimeCode.Default()
    found = []
    for instancer in filter(None, map(UsdGeom.PointInstancer, stage.Traverse())):
        prim = instancer.GetPrim()
        world = instancer.ComputeLocalToWorldTransform(now)
        prototypes = [stage.GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
        labels = [
            [one.GetAttribute(f"strew:{key}").Get() or "" for key in ("asset", "model", "class")] for one in prototypes
        ]
        primvars = UsdGeom.PrimvarsAPI(prim).GetAuthoredPrimvars()
        columns = {primvar.GetAttr().GetDisplayName(): primvar.Get() for primvar in primvars}
        where = seed_in(prim.GetParent().GetName()), prim.GetAttribute("strew:layer").Get()
        ids, indices = instancer.GetIdsAttr().Get(), instancer.GetProtoIndicesAttr().Get()
        for i, local in enumerate(instancer.ComputeInstanceTransformsAtTime(now, now)):
            matrix = np.array(local * world).T
            asset, model, kind = labels[indices[i]]
            own = {name: values[i] for name, values in columns.items()}
            found.append(Instance(*where, ids[i], asset, matrix[:3, 3], matrix[:3, :3], model, kind, own))
    return found


def values_of(gltf, index):
    accessor = gltf.accessors[index]
    view = gltf.bufferViews[accessor.bufferView]
    kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor.componentType]
    width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor.type]
    data = memoryview(gltf.binary_blob())[view.byteOffset : view.byteOffset + view.byteLength]
    return np.frombuffer(data, kind, accessor.count * width, accessor.byteOffset).reshape(-1, width)


def read_glb(folder):
    gltf = pygltflib.GLTF2.load(folder / "placements.glb")
    found = []

    def visit(node, shift, scene):
        shift = shift + np.array(node.translation or [0, 0, 0])
        for child in node.children:
            visit(gltf.nodes[child], shift, seed_in(node.name) if scene is None else scene)
        if node.mesh is None:
            return
        attributes = node.extensions["EXT_mesh_gpu_instancing"]["attributes"]
        lists = [values_of(gltf, attributes[name]) for name in ("TRANSLATION", "ROTATION", "SCALE", "_ID")]
        layer, asset, model, kind, columns = (
            node.extras[key] for key in ("layer", "asset", "model", "class", "columns")
        )
        scalars = [name for name in attributes if gltf.accessors[attributes[name]].type == "SCALAR"]
        columns = columns | {name: values_of(gltf, attributes[name])[:, 0] for name in scalars}
        for i, (position, rotation, scale, shorts) in enumerate(zip(*lists, strict=True)):
            own = {name: values[i] for name, values in columns.items()}
            pose = shift + position, matrix_of(*rotation) * scale
            found.append(Instance(scene, layer, int(shorts.view("<u8")[0]), asset, *pose, model, kind, own))

    for root in gltf.scenes[gltf.scene].nodes:
        visit(gltf.nodes[root], np.zeros(3), None)
    return found


def read_glb_nodes(folder):
    gltf = pygltflib.GLTF2.load(folder / "placements.nodes.glb")
    assert not gltf.extensionsUsed
    parents = {child: index for index, node in enumerate(gltf.nodes) for child in node.children}
    shift = np.array(gltf.nodes[gltf.scenes[gltf.scene].nodes[0]].translation)
    found = []
    for index, group in enumerate(gltf.nodes):
        if "asset" not in group.extras:
            continue
        scene = seed_in(gltf.nodes[parents[parents[index]]].name)
        layer, asset, model, kind, columns = (
            group.extras[key] for key in ("layer", "asset", "model", "class", "columns")
        )
        for i, node in enumerate(gltf.nodes[child] for child in group.children):
            assert gltf.meshes[node.mesh].extras["asset"] == asset
            own = {name: values[i] for name, values in columns.items()}
            own |= {name: value for name, value in node.extras.items() if name != "id"}
            pose = shift + node.translation, matrix_of(*node.rotation) * node.scale
            found.append(Instance(scene, layer, int(node.extras["id"]), asset, *pose, model, kind, own))
    return found


def read_unreal(folder):
    number = r"(-?\d+\.\d+)"
    xyz = f"X={number},Y={number},Z={number}"
    transform = re.compile(rf"\(Rotation=\({xyz},W={number}\),Translation=\({xyz}\),Scale3D=\({xyz}\)\)")
    rows = table_of(folder / "placements.unreal.csv")
    assert len({row["Name"].lower() for row in rows}) == len(rows)
    found = []
    for row in rows:
        values = np.array(transform.fullmatch(row["Transform"]).groups(), float)
        scene = int(row["Scene"]) if "Scene" in row else None
        pose = values[4:7], matrix_of(*values[:4]) * values[7:]
        found.append(
            Instance(scene, row["Layer"], int(row["Id"]), row["Asset"], *pose, row["Model"], row["Class"], row)
        )
    return found


def godot_sections(folder, name="placements.tscn"):
    """Each section's heading and properties. Its values are JSON, once `Type(...)` is read as a list."""
    text = (folder / name).read_text(encoding="utf-8")
    text = re.sub(r'("(?:[^"\\]|\\.)*")|\w+\(([^()]*)\)', lambda found: found[1] or f"[{found[2]}]", text)
    sections = []
    for block in text.split("\n\n"):
        heading, _, body = block.partition("\n")
        section = dict(re.findall(r'(\w+)="([^"]*)"', heading))
        for entry in filter(None, re.split(r"\n(?=[\w/]+ = )", body)):
            key, value = entry.split(" = ", 1)
            section[key] = json.loads(value)
        sections.append(section)
    return sections


def read_godot(folder):
    sections = godot_sections(folder)
    resources = {section["id"]: section for section in sections if "id" in section}
    root, *nodes = (section for section in sections if "name" in section)
    by_path = {f"{node['parent']}/{node['name']}".removeprefix("./"): node for node in nodes}
    assert len(by_path) == len(nodes)
    found = []
    for node in (node for node in nodes if node["type"] == "MultiMeshInstance3D"):
        multimesh = resources[node["multimesh"][0]]
        assert multimesh["transform_format"] == 1 and resources[multimesh["mesh"][0]]["type"] == "ArrayMesh"
        where = seed_in(node["parent"].split("/")[0]), by_path[node["parent"]]["metadata/layer"]
        asset, model, kind, ids, columns = (
            node[f"metadata/{key}"] for key in ("asset", "model", "class", "ids", "columns")
        )
        lines = 4 if multimesh.get("use_custom_data") else 3
        for i, matrix in enumerate(np.reshape(multimesh["buffer"], (multimesh["instance_count"], lines, 4))[:, :3]):
            own = {name: values[i] for name, values in columns.items()}
            pose = matrix[:, 3] + root["transform"][9:], matrix[:, :3]
            found.append(Instance(*where, ids[i], asset, *pose, model, kind, own))
    return found


READERS = {
    "csv": read_csv,
    "jsonl": read_jsonl,
    "gpkg": read_gpkg,
    "geojson": read_geojson,
    "ply": read_ply,
    "usda": read_usda,
    "glb": read_glb,
    "glb-nodes": read_glb_nodes,
    "unreal": read_unreal,
    "godot": read_godot,
}
