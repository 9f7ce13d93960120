"""Turns the panel's settings into a strew scene, in metres."""

import math
from collections.abc import Container
from typing import Any

import numpy as np

from strew import InputError

from . import assets, geometry
from .assets import Asset
from .geometry import Floats, Mesh, as_typed

# About a micrometre. Multiples of it pass through an OBJ file unchanged, so a saved scene gives the same rows.
_GRID = 2.0**-20


def unused_name(name: str, taken: Container[str]) -> str:
    choice, number = name, 1
    while choice in taken:
        number += 1
        choice = f"{name} {number}"
    return choice


def _degrees(radians: float) -> float:
    return round(math.degrees(radians), 4)


def _holds(ring: Floats, point: Floats) -> bool:
    start, end = ring[:-1] - point, ring[1:] - point
    crosses = (start[:, 1] > 0) != (end[:, 1] > 0)
    turn = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
    return bool(np.count_nonzero(crosses & ((turn > 0) == (end[:, 1] > 0))) % 2)


def _polygons(rings: list[Floats]) -> list[dict[str, Any]]:
    """A ring inside another is a hole, as when Blender fills a curve."""
    around = [
        [i for i, outer in enumerate(rings) if outer is not ring and all(_holds(outer, point) for point in ring)]
        for ring in rings
    ]
    polygons = []
    for i, ring in enumerate(rings):
        if len(around[i]) % 2 == 0:
            holes = [rings[j] for j, outer in enumerate(around) if i in outer and len(outer) == len(around[i]) + 1]
            polygons.append({"polygon": ring.tolist()} | ({"holes": [h.tolist() for h in holes]} if holes else {}))
    return polygons


class PanelScene:
    """`values` has the keys of a scene file, with a Mesh for each mesh. `assets` goes by the scene's asset names."""

    def __init__(self, context: Any) -> None:
        settings = context.scene.strew
        self._context = context
        self._metres = geometry.metres_per_unit(context.scene)
        self._names: set[str] = set()  # Layers and obstacles share one set.
        self._asset_names: dict[tuple[Any, float], str] = {}
        self._asset_values: dict[str, Any] = {}
        self.assets: dict[str, Asset] = {}
        self.warnings: list[str] = []

        enabled = [layer for layer in settings.layers if layer.enabled]
        if not enabled:
            raise InputError("there is no layer to place; add one under Layers")
        ground = self._chosen(settings.ground, "Ground")
        self._ground = [entry.object for entry in ground]
        layers = [self._layer(layer) for layer in enabled]
        parts = {
            "surfaces": self._surfaces(),
            "obstacles": self._obstacles(self._chosen(settings.obstacles, "Obstacles"))
            | dict(map(self._curve, self._chosen(settings.curves, "Curves"))),
            "assets": self._asset_values,
            "layers": layers,
        }
        self.values = {"strew": 1, "seed": settings.seed} | {key: part for key, part in parts.items() if part}

    def _chosen(self, entries: Any, title: str) -> list[Any]:
        """The entries that name an object, each object once. A list keeps an object alive that the user has deleted."""
        chosen = {}
        for entry in entries:
            if entry.object is not None and (entry.object.users_collection or entry.object.library):
                chosen[entry.object] = entry
            else:
                self.warnings.append(f"an entry under {title} is empty, or its object was deleted")
        return list(chosen.values())

    def _name(self, wanted: str) -> str:
        name = unused_name(wanted, self._names)
        self._names.add(name)
        return name

    def _length(self, length: float) -> float:
        return as_typed(length * self._metres)

    def _coordinates(self, points: Floats) -> Floats:
        snapped: Floats = np.round(points * (self._metres / _GRID)) * _GRID
        return snapped

    def _mesh(self, mesh: Mesh, what: str) -> Mesh:
        if len(mesh.faces) == 0:
            raise InputError(f"{what} has no faces")
        return Mesh(self._coordinates(mesh.vertices), mesh.faces)

    def _surfaces(self) -> dict[str, Any]:
        surfaces: dict[str, Any] = {}
        for item, shape in geometry.shapes_of(self._context, self._ground, with_instances=False).items():
            mesh = shape.mesh
            if len(mesh.faces) == 0:  # Only then are its children and instances the ground, and not things upon it.
                parts = geometry.shapes_of(self._context, assets.parts_of(item))
                mesh = geometry.join([part.mesh for part in parts.values()])
            # In a scene, a slash parts a surface from its group.
            name = unused_name(item.name.replace("/", " "), surfaces)
            surfaces[name] = {"mesh": self._mesh(mesh, f"the ground '{item.name}'")}
        return surfaces

    def _obstacles(self, entries: list[Any]) -> dict[str, Any]:
        parts = [assets.parts_of(entry.object) for entry in entries]
        shapes = geometry.shapes_of(self._context, [part for group in parts for part in group])
        obstacles = {}
        for entry, group in zip(entries, parts, strict=True):
            mesh = self._mesh(
                geometry.join([shapes[part].mesh for part in group]), f"the obstacle '{entry.object.name}'"
            )
            obstacles[self._name(entry.object.name)] = {"mesh": mesh, "pad": self._length(entry.pad)}
        return obstacles

    def _lines(self, curve: Any) -> list[Floats]:
        lines = [self._coordinates(line) for line in geometry.lines_of(self._context, curve)]
        if not lines:
            raise InputError(f"the curve '{curve.name}' has no length")
        return lines

    def _area(self, curve: Any) -> list[dict[str, Any]]:
        rings = self._lines(curve)
        if any((ring[0] != ring[-1]).any() for ring in rings):
            raise InputError(f"the curve '{curve.name}' is open, so it has no inside; close it with Toggle Cyclic")
        return _polygons(rings)

    def _curve(self, entry: Any) -> tuple[str, dict[str, Any]]:
        if entry.role == "CLEARING":
            shapes = self._area(entry.object)
        else:
            shapes = [{"line": line.tolist(), "width": self._length(entry.width)} for line in self._lines(entry.object)]
        return self._name(entry.object.name), {"shapes": shapes}

    def _weights(self, layer: Any) -> dict[str, float]:
        if layer.assets is None:
            raise InputError(f"layer '{layer.name}' has no asset collection; choose one under Assets")
        weights = {}
        sources = [source for source in assets.sources_in(layer.assets) if source.strew_weight > 0]
        for source, asset in assets.measure(self._context, sources).items():
            if source in self._ground:
                self.warnings.append(f"layer '{layer.name}' leaves out '{source.name}', which is the ground")
            elif len(asset.mesh.faces) == 0:
                self.warnings.append(f"layer '{layer.name}' leaves out '{source.name}', which has no faces")
            else:
                weights[self._asset_name(source, asset, self._length(layer.radius))] = as_typed(source.strew_weight)
        if not weights:
            raise InputError(f"layer '{layer.name}': '{layer.assets.name}' holds nothing with faces and a weight")
        return weights

    def _asset_name(self, source: Any, asset: Asset, radius: float) -> str:
        """Layers that give one object different footprints need an asset each."""
        if (source, radius) not in self._asset_names:
            name = self._asset_names[source, radius] = unused_name(source.name, self.assets)
            self.assets[name] = asset
            values: dict[str, Any] = {"mesh": self._mesh(asset.mesh, f"the asset '{source.name}'")}
            if radius > 0:
                values["radius"] = radius
            if name != source.name:
                values["model"] = source.name
            self._asset_values[name] = values
        return self._asset_names[source, radius]

    def _amount(self, layer: Any) -> dict[str, Any]:
        if layer.amount == "ALONG":
            if layer.line is None:
                raise InputError(f"layer '{layer.name}' has no curve to follow; choose one under Curve")
            lines = [{"line": line.tolist()} for line in self._lines(layer.line)]
            along = {"of": lines, "every": self._length(layer.every), "side": layer.side}
            return {"along": along | ({} if layer.side == "center" else {"offset": self._length(layer.offset)})}
        amounts = {"DENSITY": as_typed(layer.density), "COUNT": layer.count, "FILL": True}
        values: dict[str, Any] = {layer.amount.lower(): amounts[layer.amount]}
        if layer.attempts > 0:
            values["attempts"] = layer.attempts
        if not layer.turn:
            values["yaw"] = 0
        if layer.noise > 0:
            # The noise is even from 0 to 1, so the ground where it is under `bare` is that share of the whole.
            bare = as_typed(layer.noise)
            ramp = [[bare, 0], [as_typed(bare + max(layer.noise_fade * (1 - bare), 0.001)), 1]]
            values["mask"] = {"noise": self._length(layer.noise_size), "seed": layer.noise_seed, "ramp": ramp}
        if layer.area is not None:
            values["zone"] = self._area(layer.area)
        elif not self._ground:
            raise InputError(f"layer '{layer.name}' has nowhere to go; add an object under Ground, or choose an Area")
        return values

    def _layer(self, layer: Any) -> dict[str, Any]:
        # Each key, with its value and the value at which it may be left out.
        rules = {
            "spacing": (self._length(layer.spacing), 0),
            "collision": ("bounds" if layer.collide else "disabled", "bounds"),
            "slope": ([*map(_degrees, layer.slope)], [0, 90]),
            "altitude": ([*map(self._length, layer.altitude)] if layer.use_altitude else None, None),
            "scale": ([*map(as_typed, layer.scale)], [1, 1]),
            "align": (as_typed(layer.align), 0),
            "lean": ([0, _degrees(layer.lean)], [0, 0]),
            "grounding": (layer.grounding, "bounds_bottom"),
            "embed": (layer.embed, False),
        }
        values = {"name": self._name(layer.name or "Layer"), "assets": self._weights(layer)} | self._amount(layer)
        return values | {key: value for key, (value, default) in rules.items() if value != default}
