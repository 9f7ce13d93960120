"""Which objects make up an asset, and where its pivot is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from . import geometry
from .geometry import Floats, Mesh

MADE_BY_STREW = "strew"  # A custom property of all that a result is made of. Such things never become inputs.
_NEVER_DRAWN = ("ARMATURE", "CAMERA", "LATTICE", "SPEAKER")


@dataclass
class Asset:
    """In Blender's units, about its pivot. It holds no object, because an undo would leave that dangling."""

    parts: list[tuple[int, Floats]]  # Each object's `session_uid` and matrix.
    mesh: Mesh


def _is_input(block: Any) -> bool:
    return MADE_BY_STREW not in block


def sources_in(collection: Any) -> list[Any]:
    """The collection's assets: each object that has no parent there, and each child collection."""
    inside = set(collection.all_objects)
    roots = [item for item in collection.objects if item.parent not in inside]
    return sorted(filter(_is_input, [*roots, *collection.children]), key=lambda source: source.name)


def _is_drawn(item: Any) -> bool:
    return item.instance_collection is not None if item.type == "EMPTY" else item.type not in _NEVER_DRAWN


def parts_of(source: Any) -> list[Any]:
    """A collection's objects, or an object and its children. Helpers that renders leave out are left out."""
    is_collection = isinstance(source, bpy.types.Collection)
    members = source.all_objects if is_collection else [source, *source.children_recursive]
    drawn = [item for item in members if _is_input(item) and _is_drawn(item)]
    return [item for item in drawn if not item.hide_render or item == source] or drawn


def _roots_of(source: Any) -> list[Any]:
    if not isinstance(source, bpy.types.Collection):
        return [source]
    inside = set(source.all_objects)
    return [item for item in source.all_objects if item.parent not in inside]


def _pivot_of(source: Any, root_matrices: list[Floats], mesh: Mesh) -> Floats:
    offset = np.array(getattr(source, "instance_offset", (0, 0, 0)), np.float64)
    if len(root_matrices) == 1 and not offset.any():
        return root_matrices[0][:3, 3]
    if offset.any() or len(mesh.vertices) == 0:
        return offset
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    return np.array([*(low[:2] + high[:2]) / 2, low[2]])


def measure(context: Any, sources: Iterable[Any]) -> dict[Any, Asset]:
    """An asset keeps its objects' rotation and scale, and loses their place in the scene."""
    members = {source: (parts_of(source), _roots_of(source)) for source in sources}
    shapes = geometry.shapes_of(context, [item for parts, roots in members.values() for item in (*parts, *roots)])
    assets = {}
    for source, (parts, roots) in members.items():
        mesh = geometry.join([shapes[part].mesh for part in parts])
        shift = np.eye(4)
        shift[:3, 3] = -_pivot_of(source, [shapes[root].matrix for root in roots], mesh)
        assets[source] = Asset(
            [(part.session_uid, shift @ shapes[part].matrix) for part in parts],
            Mesh(mesh.vertices + shift[:3, 3], mesh.faces),
        )
    return assets


class Finder:
    """Looks up objects and collections within a collection, or in the whole file. Objects come first."""

    def __init__(self, within: Any | None) -> None:
        if within is None:
            everything = [*bpy.data.objects, *bpy.data.collections]
        else:
            everything = [*within.all_objects, *within.children_recursive]
        self._exact = {source.name: source for source in reversed(everything) if _is_input(source)}
        self._folded = {name.casefold(): source for name, source in self._exact.items()}

    def find(self, names: Sequence[str]) -> Any | None:
        """What has the first of these names, in the same case or else in any."""
        matches = [*map(self._exact.get, names), *(self._folded.get(name.casefold()) for name in names)]
        return next(filter(None, matches), None)
