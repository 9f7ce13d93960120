"""One scatter: reads Blender's data, starts a job, and shows its result."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from strew import InputError, Result

from . import file_assets, geometry, instances
from .assets import Asset
from .job import Job
from .panel_scene import PanelScene

Message = tuple[str, str]  # A level of Operator.report, and a text.

_MOST_INSTANCES = 10_000_000
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
_BARE_POINT = {"name": ""}  # Stands for the asset -1.


def _troubles(manifest: dict[str, Any]) -> list[str]:
    troubles = list(manifest["warnings"])
    for layer in manifest["layers"]:
        if layer["refused"]:
            reasons = ", ".join(f"{count:,} for {reason}" for reason, count in layer["reasons"].items())
            text = f"layer '{layer['name']}' refused {layer['refused']:,} of {layer['requested']:,} ({reasons})"
            is_slight = layer["refused"] <= layer["requested"] / 100  # As for the command, it then needs no advice.
            troubles.append(text if is_slight else f"{text}: {layer['advice']}")
        elif layer["advice"]:
            troubles.append(f"layer '{layer['name']}' placed nothing: {layer['advice']}")
    return troubles


class Scattering:
    """It keeps no reference to Blender's data, so the user may edit and undo while the job runs."""

    def __init__(self, context: Any) -> None:
        settings = context.scene.strew
        self._scene_uid = context.scene.session_uid
        self._metres = geometry.metres_per_unit(context.scene)
        self._assets: dict[str, Asset] | None = None  # Those of a file are known only once it has been read.
        self._origin: tuple[float, ...] | None = (0, 0, 0)
        self._warnings: list[str] = []
        if settings.source == "PANEL":
            panel = PanelScene(context)
            self._assets, self._warnings = panel.assets, panel.warnings
            self.job = Job(panel.values, None)
        elif settings.file:
            self._origin = tuple(settings.origin) if settings.use_origin else None
            self.job = Job(Path(bpy.path.abspath(settings.file)), settings.seed if settings.use_seed else None)
        else:
            raise InputError("there is no scene file; choose one under File")

    def can_finish(self, context: Any) -> bool:
        """A mesh cannot be replaced while it is being edited."""
        return bool(context.mode == "OBJECT" and context.scene.session_uid == self._scene_uid)

    def finish(self, context: Any) -> list[Message]:
        """Waits for the job, and raises what it raised. The earlier result then stays."""
        result, error = self.job.outcome.result()
        if len(result) > _MOST_INSTANCES:
            raise InputError(f"{len(result):,} objects were placed, and the limit in Blender is {_MOST_INSTANCES:,}")
        manifest = result.manifest
        origin = self._origin or manifest["origin"]
        instances.show(context.scene, self._layers(context, result, origin), manifest.get("attributes", ()))

        messages = [("INFO", f"Placed {len(result):,} objects")]
        if any(origin):
            place = ", ".join(f"{coordinate:.12g}" for coordinate in origin)
            messages.append(("INFO", f"Blender's origin is the scene's {place}"))
        messages += [("WARNING", text) for text in (*self._warnings, *_troubles(manifest))]
        return messages + ([("ERROR", error)] if error else [])

    def _layers(self, context: Any, result: Result, origin: tuple[float, ...]) -> list[instances.Layer]:
        manifest = result.manifest
        metres = _METRES[manifest["units"]]
        blender_units = metres / self._metres
        entries = [*manifest["assets"], _BARE_POINT]
        assets = self._assets
        if assets is None:
            used = [entries[index] for index in np.unique(result["asset"])]
            assets, self._warnings = file_assets.assets_for(context, used, blender_units, metres)
        layers = []
        starts = np.searchsorted(result["layer"], np.arange(1, len(manifest["layers"])))
        for layer, rows in zip(manifest["layers"], np.split(result.rows, starts), strict=True):
            if len(rows) > 0:
                positions = (np.stack([rows[axis] for axis in "xyz"], axis=1) - origin) * blender_units
                indices, choices = np.unique(rows["asset"], return_inverse=True)
                chosen = [assets[entries[index]["name"]] for index in indices]
                layers.append(instances.Layer(layer["name"], rows, positions, choices, chosen))
        return layers
