"""Finds the objects that show a scene file's assets."""

from pathlib import PurePath
from typing import Any

import bpy
import numpy as np

from . import assets
from .assets import Asset
from .geometry import Floats, Mesh

_MARKER_METRES = 0.2  # The size of a stand-in that has no footprint or no height.
_ROUND_SIDES = 12
_STATE_THEIR_UNIT = (".fbx", ".dae")
_Z_UP_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], np.float64)


def _names_for(entry: dict[str, Any]) -> list[str]:
    model = [entry["model"]] if entry.get("model") else []
    files = [PurePath(entry[key]).stem for key in ("model", "mesh") if entry.get(key)]
    return [*model, entry["name"], entry["name"].rpartition("/")[2], *files]


def _height_of(vertices: Floats) -> float:
    return float(np.ptp(vertices[:, 2])) if len(vertices) else 0.0


def _frame_for(entry: dict[str, Any], asset: Asset, blender_units: float) -> Floats:
    """The scene's `unit_scale`, `front`, `fit` and `pivot`, for a mesh that Blender has imported upright."""
    if "frame" not in entry:
        return np.eye(4)
    frame = np.array(entry["frame"], np.float64)
    if entry["up"] == "y":
        frame = frame @ _Z_UP_TO_Y_UP
    height = _height_of(asset.mesh.vertices)
    if entry["mesh"].lower().endswith(_STATE_THEIR_UNIT) and height > 0:
        # Blender has applied the file's unit already, and the manifest does not tell it apart from a `fit`.
        frame[:3, :3] *= entry["height"] / height / entry["unit_scale"]
    frame[:3] *= blender_units
    return frame


def _stand_in(entry: dict[str, Any], blender_units: float, metres: float) -> Asset:
    """A prism on the asset's footprint."""
    marker = _MARKER_METRES / metres
    angles = np.linspace(0, 2 * np.pi, _ROUND_SIDES, endpoint=False)
    disc = np.stack([np.cos(angles), np.sin(angles)], axis=1) * (entry.get("radius") or marker / 2)
    outline = np.array(entry.get("polygon", disc))
    bottom, top = entry.get("z", (0, 0))
    sides = len(outline)
    vertices = np.array([(x, y, z) for z in (bottom, top if top > bottom else bottom + marker) for x, y in outline])
    walls = [(i, (i + 1) % sides, sides + (i + 1) % sides, sides + i) for i in range(sides)]
    mesh = bpy.data.meshes.new(f"Strew stand-in {entry['name']}")
    mesh.from_pydata(vertices * blender_units, [], [*walls, range(sides)[::-1], range(sides, 2 * sides)])
    stand_in = bpy.data.objects.new(mesh.name, mesh)
    stand_in[assets.MADE_BY_STREW] = mesh[assets.MADE_BY_STREW] = True
    return Asset([(stand_in.session_uid, np.eye(4))], Mesh(vertices * blender_units, np.empty((0, 3), np.int32)))


def assets_for(
    context: Any, entries: list[dict[str, Any]], blender_units: float, metres: float
) -> tuple[dict[str, Asset], list[str]]:
    """The assets by name, and warnings. The scene's unit is `blender_units` of Blender's, and `metres` long."""
    finder = assets.Finder(context.scene.strew.file_assets)
    sources = [finder.find(_names_for(entry)) if entry["name"] else None for entry in entries]
    measured = assets.measure(context, filter(None, sources))
    found, missing, warnings = {}, [], []
    for entry, source in zip(entries, sources, strict=True):
        name = entry["name"]
        if source is None or not measured[source].parts:
            found[name] = _stand_in(entry, blender_units, metres)
            missing += [f"'{name}'"] if name else []
            continue
        asset = measured[source]
        frame = _frame_for(entry, asset, blender_units)
        found[name] = Asset([(uid, frame @ matrix) for uid, matrix in asset.parts], asset.mesh)
        height = _height_of(asset.mesh.vertices @ frame[:3, :3].T) / blender_units
        stated = entry.get("height", 0)
        if height > 0 and stated > 0 and "rotate" not in entry and not 0.5 < height / stated < 2:
            warnings.append(f"'{source.name}' is {height:.3g} tall, but the scene's asset '{name}' is {stated:.3g}")
    if missing:
        warnings.append(f"no object or collection is named {', '.join(missing)}, so stand-ins are shown")
    return found, warnings
