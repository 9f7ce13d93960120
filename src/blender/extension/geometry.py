"""Reads objects as Blender evaluates them, into arrays in world coordinates."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .nodes import Tree

Floats = NDArray[np.float64]


@dataclass
class Mesh:
    """What strew takes in place of a mesh's file."""

    vertices: Floats
    faces: NDArray[np.int32]


@dataclass
class Shape:
    """One object. `mesh` is in the world, and `matrix` is what took it there."""

    matrix: Floats
    mesh: Mesh


def metres_per_unit(scene: Any) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else as_typed(units.scale_length)


def as_typed(number: float) -> float:
    """Undoes a property's rounding to float32, so that 0.1 is 0.1."""
    return float(f"{number:.7g}")


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)], dtype=np.int32)
    return Mesh(
        np.concatenate([np.empty((0, 3)), *(mesh.vertices for mesh in meshes)]),
        np.concatenate([np.empty((0, 3), np.int32), *(mesh.faces + starts[i] for i, mesh in enumerate(meshes))]),
    )


def _array(items: Any, name: str, width: int, kind: type) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def _vertices(mesh: Any, matrix: Floats) -> Floats:
    if not mesh.vertices:
        return np.empty((0, 3))
    local = _array(mesh.attributes["position"].data, "vector", 3, np.float32).astype(np.float64)
    return local @ matrix[:3, :3].T + matrix[:3, 3]


@contextmanager
def _evaluated(context: Any, objects: Sequence[Any], node: str | None) -> Iterator[list[tuple[Floats, Any]]]:
    """Each object's world matrix, and its evaluated geometry as a mesh, after passing through `node`.

    Blender does not evaluate an object that is hidden or outside the scene, as assets often are, unless another depends
    on it. So each is read through a temporary object's Geometry Nodes, as the result will read it.
    """
    with ExitStack() as temporary:
        probes = []
        for source in objects:
            tree = Tree("strew probe")
            geometry = tree.add("GeometryNodeObjectInfo", 2, {"Object": source}).outputs["Geometry"]
            if node is not None:
                last = tree.add(node, 1)
                tree.group.links.new(geometry, last.inputs[0])
                geometry = last.outputs[0]
            probe = bpy.data.objects.new("strew probe", bpy.data.meshes.new("strew probe"))
            probe.modifiers.new("strew", "NODES").node_group = tree.finish(geometry)
            context.scene.collection.objects.link(probe)
            probes.append(probe)
        made = [block for probe in probes for block in (probe, probe.data, probe.modifiers[0].node_group)]
        temporary.callback(bpy.data.batch_remove, made)
        graph = context.evaluated_depsgraph_get()
        yield [
            (np.array(source.evaluated_get(graph).matrix_world, np.float64), probe.evaluated_get(graph).data)
            for source, probe in zip(objects, probes, strict=True)
        ]


def shapes_of(context: Any, objects: Sequence[Any], with_instances: bool = True) -> dict[Any, Shape]:
    shapes = {}
    objects = list(dict.fromkeys(objects))
    with _evaluated(context, objects, "GeometryNodeRealizeInstances" if with_instances else None) as evaluated:
        for source, (matrix, mesh) in zip(objects, evaluated, strict=True):
            faces = _array(mesh.loop_triangles, "vertices", 3, np.int32)
            is_mirrored = np.linalg.det(matrix) < 0
            shapes[source] = Shape(matrix, Mesh(_vertices(mesh, matrix), faces[:, ::-1] if is_mirrored else faces))
    return shapes


def lines_of(context: Any, curve: Any) -> list[Floats]:
    """Each spline's centre line from above, before any modifier. A closed one ends with its first point."""
    with ExitStack() as temporary:
        bare = curve.copy()
        bare.data = curve.data.copy()
        temporary.callback(bpy.data.batch_remove, [bare, bare.data])
        bare.modifiers.clear()
        if bare.type == "CURVE":
            data = bare.data
            data.bevel_object, data.bevel_depth, data.extrude, data.offset = None, 0, 0, 0
            if data.dimensions == "2D":
                data.fill_mode = "NONE"
        ((matrix, mesh),) = temporary.enter_context(_evaluated(context, [bare], "GeometryNodeCurveToMesh"))
        points = _vertices(mesh, matrix)[:, :2]
        edges = _array(mesh.edges, "vertices", 2, np.int32)
    splines = np.split(edges, np.flatnonzero(edges[1:, 0] != edges[:-1, 1]) + 1)
    return [points[np.append(spline[:, 0], spline[-1, 1])] for spline in splines if len(spline)]
