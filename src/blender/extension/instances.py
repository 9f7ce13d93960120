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
    mesh[MADE_BY_STREW] = True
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


def _part_group(matrix: Floats, is_metaball: bool) -> Any:
    """From an object to one instance of it."""
    tree = Tree(".Strew part", "Object")  # The dot keeps it out of menus.
    tree.group[MADE_BY_STREW] = True
    inputs = {"Object": tree.add("NodeGroupInput", 4).outputs[0], "As Instance": not is_metaball}
    instance = tree.add("GeometryNodeObjectInfo", 3, inputs).outputs["Geometry"]
    if is_metaball:  # Blender does not draw an instance of the object itself.
        instance = tree.add("GeometryNodeGeometryToInstance", 2, {"Geometry": instance}).outputs[0]
    cells = {f"Column {j + 1} Row {i + 1}": matrix[i, j] for i in range(4) for j in range(4)}
    inputs = {"Instances": instance, "Transform": tree.add("FunctionNodeCombineMatrix", 2, cells).outputs[0]}
    return tree.finish(tree.add("GeometryNodeSetInstanceTransform", 1, inputs).outputs[0])


def _prototypes(tree: Tree, assets: list[Asset], objects: dict[int, Any]) -> list[Any]:
    """A socket for each asset. Blender goes over a whole tree at each change, so a part is only one node of it."""
    # The objects are inputs of the modifier. Blender crashes when an object is removed that a node itself names.
    uids = dict.fromkeys(uid for asset in assets for uid, _ in asset.parts if uid in objects)
    for uid in uids:
        tree.group.interface.new_socket(objects[uid].name, socket_type="NodeSocketObject").default_value = objects[uid]
    sockets = dict(zip(uids, tree.add("NodeGroupInput", 5).outputs[1:], strict=False))
    groups: dict[tuple[bytes, bool], Any] = {}

    def part(uid: int, matrix: Floats) -> Any:
        is_metaball = uid in objects and objects[uid].type == "META"
        key = matrix.tobytes(), is_metaball
        if key not in groups:
            groups[key] = _part_group(matrix, is_metaball)
        return tree.add("GeometryNodeGroup", 4, {"Object": sockets.get(uid)}, node_tree=groups[key]).outputs[0]

    def joined(parts: list[Any]) -> Any:
        return parts[0] if len(parts) == 1 else tree.add("GeometryNodeJoinGeometry", 3, {"Geometry": parts}).outputs[0]

    return [joined([part(uid, matrix) for uid, matrix in asset.parts]) for asset in assets]


def _instancer(layer: Layer, objects: dict[int, Any]) -> Any:
    tree = Tree(f"Strew {layer.name}")
    tree.group[MADE_BY_STREW] = True

    def column(name: str, kind: str) -> Any:
        return tree.add("GeometryNodeInputNamedAttribute", 2, {"Name": name}, data_type=kind).outputs["Attribute"]

    prototypes = _prototypes(tree, layer.assets, objects)
    inputs = {
        "Points": tree.add("NodeGroupInput", 6).outputs[0],
        # This gives one instance for each asset even if its objects are deleted, so the others keep their indices.
        "Instance": tree.add("GeometryNodeGeometryToInstance", 2, {"Geometry": prototypes}).outputs[0],
        "Pick Instance": True,
        "Instance Index": column("asset", "INT"),
        "Rotation": column("rotation", "QUATERNION"),
        "Scale": column("scale", "FLOAT"),
    }
    return tree.finish(tree.add("GeometryNodeInstanceOnPoints", 1, inputs).outputs[0])


def _remove_unused() -> None:
    """What earlier results were made of, unless a copy of one still uses it."""
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups)
    while unused := [block for kind in kinds for block in kind if block.users == 0 and MADE_BY_STREW in block]:
        bpy.data.batch_remove(unused)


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
    modifier.node_group = None  # Else it would keep its earlier inputs.
    holder.data, modifier.node_group = mesh, group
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
                bpy.data.objects.remove(holder)
    collection = scene.strew.result_collection
    if collection is not None and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)
    _remove_unused()
    for entry in results:  # Only now are these names free.
        entry.object.data.name = entry.object.modifiers[_MODIFIER].node_group.name = f"Strew {entry.name}"
