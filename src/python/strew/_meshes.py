"""Meshes from trimesh, and from whatever has `vertices` and `faces`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._given import Mesh, MeshPart, UnfitError


def _is_scene(value: object) -> bool:
    """True for a trimesh Scene, which is what trimesh makes of a file of several parts."""
    return hasattr(value, "graph") and hasattr(value, "dump")


def _has_faces(value: object) -> bool:
    return hasattr(value, "vertices") and hasattr(value, "faces")


def is_mesh(value: object) -> bool:
    return _has_faces(value) or _is_scene(value)


def mesh_of(value: Any) -> Mesh:
    """A copy. Each of a scene's meshes is a part of it, at the place that the scene gives it."""
    pieces = list(filter(_has_faces, value.dump())) if _is_scene(value) else [value]
    if not pieces:
        raise UnfitError("this trimesh scene has no mesh")
    vertices, triangles, first = [], [], 0
    for piece in pieces:
        own = _rows_of_three("vertices", piece.vertices, "iuf", "x, y and z")
        faces = _rows_of_three("faces", piece.faces, "iu", "the indices of a triangle's corners")
        if len(wrong := np.flatnonzero(((faces < 0) | (faces >= len(own))).any(axis=1))):
            raise UnfitError(f"face {wrong[0]} is {faces[wrong[0]].tolist()}, but there are {len(own):,} vertices")
        vertices.append(own if own.dtype == np.float32 else own.astype(np.float64, copy=False))
        triangles.append(faces.astype(np.uint32) + np.uint32(first))
        first += len(own)
    owners = np.repeat(np.arange(len(pieces), dtype=np.uint32), [len(faces) for faces in triangles])
    return Mesh(np.concatenate(vertices), np.concatenate(triangles), list(map(_part_of, pieces)), owners)


def _rows_of_three(name: str, values: Any, kinds: str, meaning: str) -> NDArray[Any]:
    try:
        array = np.ascontiguousarray(values)
    except ValueError:
        raise UnfitError(f"the rows of its `{name}` differ in length; each needs {meaning}") from None
    if array.size == 0:
        return np.empty((0, 3), np.uint32)
    if array.ndim != 2 or array.shape[1] != 3 or array.dtype.kind not in kinds:
        raise UnfitError(f"its `{name}` need {meaning} in each row, not the shape {array.shape} and type {array.dtype}")
    return array


def _part_of(piece: Any) -> MeshPart:
    material = getattr(getattr(piece, "visual", None), "material", None)
    return MeshPart(str(getattr(piece, "metadata", {}).get("node", "")), str(getattr(material, "name", None) or ""))
