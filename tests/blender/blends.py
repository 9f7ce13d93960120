"""Builds Blender scenes as a user would, and reads back what Blender draws."""

from collections import namedtuple

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

Instance = namedtuple("Instance", "layer name matrix")


def collection(name, parent=None):
    made = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(made)
    return made


def add(name, data, into=None, **properties):
    made = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(made)
    for key, value in properties.items():
        setattr(made, key, value)
    return made


def mesh(vertices, faces):
    made = bpy.data.meshes.new("mesh")
    made.from_pydata(vertices, [], faces)
    return made


def box(name, into=None, size=(1, 1, 2), **properties):
    """Its origin is in the middle of its bottom."""
    corners = [(x * size[0] / 2, y * size[1] / 2, z * size[2]) for z in (0, 1) for y in (-1, 1) for x in (-1, 1)]
    faces = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (1, 3, 7, 5), (3, 2, 6, 7), (2, 0, 4, 6)]
    return add(name, mesh(corners, faces), into, **properties)


def terrain(name="Terrain", side=100, steps=30, relief=6, **properties):
    axis = np.linspace(-side / 2, side / 2, steps + 1)
    vertices = [(x, y, relief * np.sin(x / 13) * np.cos(y / 17)) for y in axis for x in axis]
    corners = [row * (steps + 1) + column for row in range(steps) for column in range(steps)]
    return add(name, mesh(vertices, [(i, i + 1, i + steps + 2, i + steps + 1) for i in corners]), **properties)


def curve(name, *splines, is_closed=False, **properties):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    for points in splines:
        spline = data.splines.new("POLY")
        spline.points.add(len(points) - 1)
        spline.points.foreach_set("co", [value for x, y in points for value in (x, y, 0, 1)])
        spline.use_cyclic_u = is_closed
    return add(name, data, **properties)


def square(half):
    return [(-half, -half), (half, -half), (half, half), (-half, half)]


def entry(entries, **properties):
    made = entries.add()
    for key, value in properties.items():
        setattr(made, key, value)
    return made


def wood(settings, **rules):
    """A terrain, and a layer of two assets."""
    entry(settings.ground, object=terrain())
    trees = collection("Trees")
    box("Pine", trees, location=(200, 0, 0))
    box("Oak", trees, size=(2, 1, 3), location=(210, 5, 1))
    return entry(settings.layers, name="trees", assets=trees, **rules)


def instances():
    """Every instance of an object, in the order of the rows within each layer."""
    return [
        Instance(each.parent.name.removeprefix("Strew "), each.object.original.name, np.array(each.matrix_world))
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.parent.name.startswith("Strew ")
    ]


def matrices(layer=None, name=None):
    return np.array([each.matrix for each in instances() if layer in (None, each.layer) and name in (None, each.name)])


def positions(layer=None, name=None):
    return matrices(layer, name)[:, :3, 3]


def poses(rows, origin=(0, 0, 0), unit=1):
    """The rows' matrices, by Blender's own arithmetic."""
    return np.array(
        [
            Matrix.LocRotScale(
                Vector((np.array([row["x"], row["y"], row["z"]]) - origin) * unit),
                Quaternion([row["q" + part] for part in "wxyz"]),
                Vector([row["scale"]] * 3),
            )
            for row in rows
        ]
    )


def ground_under(ground, points):
    """The heights and the slopes in degrees, by Blender's own rays."""
    evaluated = ground.evaluated_get(bpy.context.evaluated_depsgraph_get())
    to_world = evaluated.matrix_world
    to_local = to_world.inverted()
    heights, slopes = [], []
    for x, y, z in points:
        start = to_local @ Vector((x, y, z + 50))
        is_hit, place, normal, _ = evaluated.ray_cast(start, to_local.to_3x3() @ Vector((0, 0, -1)))
        assert is_hit
        heights.append((to_world @ place).z)
        slopes.append(np.degrees(np.arccos(abs((to_local.to_3x3().transposed() @ normal).normalized().z))))
    return np.array(heights), np.array(slopes)


def messages(level):
    return "\n".join(message.text for message in bpy.context.scene.strew.messages if message.level == level)
