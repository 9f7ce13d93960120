"""Shows rows as Geometry Nodes instances: an object for each layer, with a vertex for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .assets import MADE_BY_STREW, Asset
from .geometry import Floats
from .nodes import Tree

_MODIFIER = "Strew"
_BLENDERS_OWN = ("position", "rotation", "material_index", "sharp_face", "sharp_edge", "custom_normal")


@dataclass
class Layer:
    name: str
    rows: NDArray[np.void]
    positions: Floats  # In Blender's units.
    choices: NDArray[np.intp]  # For each row, an index into `assets`.
    assets: list[Asset]


def _points(layer: Layer, attributes: Sequence[str]) -> Any:
    rows = layer.rows
    mesh = bpy.data.meshes.new(f"Strew {layer.name}")
    mesh.vertices.add(len(rows))
    mesh.attributes["position"].data.foreach_set("vector", layer.positions.astype(np.float32).ravel())
    columns = [
        ("rotation", "QUATERNION", np.stack([rows["q" + part] for part in "wxyz"], axis=1)),
        ("scale", "FLOAT", rows["scale"]),
        ("asset", "INT", layer.choices.astype(np.int32)),
        # Blender draws an instance's random colour from its id, which therefore outlasts an edit elsewhere.
        ("id", "INT", ((rows["id"] ^ (rows["id"] >> np.uint64(31))) & np.uint64(2**31 - 1)).astype(np.int32)),
    ]
    for name in attributes:
        if not np.isnan(rows[name]).all():
            columns.append((f"source_{name}" if name in _BLENDERS_OWN else name, "FLOAT", rows[name]))
    for name, kind, values in columns:
        mesh.attributes.new(name, kind, "POINT").data.foreach_set("value", np.ascontiguousarray(values).ravel())
    return mesh


def _prototype(tree: Tree, asset: Asset, sockets: dict[int, Any]) -> Any:
    parts = []
    for uid, matrix in asset.parts:
        source = tree.add("GeometryNodeObjectInfo", 5, {"Object": sockets.get(uid), "As Instance": True})
        cells = {f"Column {j + 1} Row {i + 1}": matrix[i, j] for i, j in np.argwhere(matrix != np.eye(4))}
        transform = tree.add("FunctionNodeCombineMatrix", 5, cells, hide=True)
        inputs = {"Instances": source.outputs["Geometry"], "Transform": transform.outputs[0]}
        parts.append(tree.add("GeometryNodeSetInstanceTransform", 4, inputs).outputs[0])
    return tree.add("GeometryNodeJoinGeometry", 3, {"Geometry": parts}).outputs[0]


def _instancer(layer: Layer, objects: dict[int, Any]) -> Any:
    tree = Tree(f"Strew {layer.name}")

    def column(name: str, kind: str) -> Any:
        return tree.add("GeometryNodeInputNamedAttribute", 2, {"Name": name}, data_type=kind).outputs["Attribute"]

    # The objects are inputs of the modifier. Blender crashes when an object is removed that a node itself names.
    uids = dict.fromkeys(uid for asset in layer.assets for uid, _ in asset.parts if uid in objects)
    for uid in uids:
        socket = tree.group.interface.new_socket(objects[uid].name, socket_type="NodeSocketObject")
        socket.default_value = objects[uid]
    points, *sockets = tree.add("NodeGroupInput", 6).outputs
    prototypes = [_prototype(tree, asset, dict(zip(uids, sockets, strict=False))) for asset in layer.assets]
    inputs = {
        "Points": points,
        # This gives one instance for each asset even if its objects are deleted, so the others keep their indices.
        "Instance": tree.add("GeometryNodeGeometryToInstance", 2, {"Geometry": prototypes}).outputs[0],
        "Pick Instance": True,
        "Instance Index": column("asset", "INT"),
        "Rotation": column("rotation", "QUATERNION"),
        "Scale": column("scale", "FLOAT"),
    }
    return tree.finish(tree.add("GeometryNodeInstanceOnPoints", 1, inputs).outputs[0])


def _remove_if_unused(mesh: Any, group: Any | None) -> None:
    """A copy of a result may still use them."""
    if mesh.users == 0:
        bpy.data.meshes.remove(mesh)
    if group is not None and group.users == 0:
        bpy.data.node_groups.remove(group)


def _collection(scene: Any) -> Any:
    settings = scene.strew
    if settings.result_collection is None:
        settings.result_collection = bpy.data.collections.new("Strew")
        settings.result_collection[MADE_BY_STREW] = True
    if settings.result_collection not in scene.collection.children_recursive:
        scene.collection.children.link(settings.result_collection)
    return settings.result_collection


def _replace(scene: Any, name: str, mesh: Any, group: Any) -> None:
    """An earlier object stays, with whatever visibility and further modifiers the user has given it."""
    results = scene.strew.results
    entry = next((entry for entry in results if entry.name == name), None) or results.add()
    entry.name = name
    if entry.object is None:
        entry.object = bpy.data.objects.new(f"Strew {name}", mesh)
        entry.object[MADE_BY_STREW] = True
    holder = entry.object
    modifier = holder.modifiers.get(_MODIFIER) or holder.modifiers.new(_MODIFIER, "NODES")
    earlier = holder.data, modifier.node_group
    modifier.node_group = None  # Else it would keep its earlier inputs.
    holder.data, modifier.node_group = mesh, group
    _remove_if_unused(*earlier)
    mesh.name = group.name = f"Strew {name}"
    holder.matrix_world.identity()
    if scene not in holder.users_scene:
        _collection(scene).objects.link(holder)


def show(scene: Any, layers: Sequence[Layer], attributes: Sequence[str] = ()) -> None:
    """Replaces the scene's earlier result."""
    objects = {item.session_uid: item for item in bpy.data.objects}
    for layer in layers:
        _replace(scene, layer.name, _points(layer, attributes), _instancer(layer, objects))
    results, names = scene.strew.results, {layer.name for layer in layers}
    for index in reversed(range(len(results))):
        holder = results[index].object
        if results[index].name not in names:
            results.remove(index)
            if holder is not None:
                earlier = holder.data, getattr(holder.modifiers.get(_MODIFIER), "node_group", None)
                bpy.data.objects.remove(holder)
                _remove_if_unused(*earlier)
    collection = scene.strew.result_collection
    if collection is not None and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)
    stand_ins = [item for item in bpy.data.objects if item.users == 0 and MADE_BY_STREW in item]
    bpy.data.batch_remove([*stand_ins, *(item.data for item in stand_ins if item.data.users == 1)])
