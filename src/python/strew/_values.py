"""Writes Python values as a scene's text, and remembers which value each line came from."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _fields, _frames, _meshes, _rasters
from ._given import CellList, Given, Table, UnfitError
from ._native import InputError

Keys: TypeAlias = tuple[str | int, ...]

_DEEPEST = 64
_RASTERS = ("heightmap", "classes")
_WITH_MESHES = ("surfaces", "obstacles", "assets")
_SHAPES = ("wkt", "polygon", "line", "points")


def spelled(keys: Keys) -> str:
    """Such as layers[0].zone."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".") or "scene"


def _is_geometry(value: object) -> bool:
    return hasattr(value, "geom_type") and hasattr(value, "wkb") and not hasattr(value, "__array__")


def _is_list(value: object) -> bool:
    if hasattr(value, "__array__"):
        return np.ndim(value) > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _are_tiles(value: Any) -> bool:
    """Else a list holds the rows of one raster."""
    if not isinstance(value, list | tuple) or not value:
        return False
    return isinstance(value[0], str | os.PathLike) or (_rasters.is_labelled(value[0]) and len(value[0].dims) > 1)


def _geometries_in(value: Any) -> list[Any]:
    """Empty unless it is a geometry, or a list of them."""
    if _is_geometry(value):
        return [value]
    items = list(value) if _is_list(value) and _is_geometry(next(iter(value), None)) else []
    return items if all(map(_is_geometry, items)) else []


def _wkt_of(geometries: list[Any]) -> str:
    import shapely

    # The default of 16 places loses the last bit of small numbers.
    return " ".join(shapely.to_wkt(geometries, rounding_precision=30, output_dimension=2))


def _points_of(geometries: list[Any]) -> Any:
    import shapely

    return shapely.get_coordinates(geometries).tolist()


class Document:
    """JSON with each key on a line of its own."""

    def __init__(self, scene: Mapping[str, Any]) -> None:
        self.given = Given()
        self._crs = scene.get("crs")
        self.places: list[str] = []  # By line, from 0.
        self._lines: list[str] = []
        self._write(self._plain_map(scene, ()), (), "", "")
        self.text = "\n".join(self._lines).encode() + b"\n"

    def _write(self, value: Any, keys: Keys, before: str, after: str) -> None:
        indent = " " * len(keys)
        if isinstance(value, dict):
            ends, items = "{}", [(key, f"{json.dumps(key)}: ", item) for key, item in value.items()]
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            ends, items = "[]", [(index, "", item) for index, item in enumerate(value)]
        else:
            self._add_line(indent + before + json.dumps(value) + after, keys)
            return
        self._add_line(indent + before + ends[0], keys)
        for count, (key, label, item) in enumerate(items, 1):
            self._write(item, (*keys, key), label, "," if count < len(items) else "")
        self._add_line(indent + ends[1] + after, keys)

    def _add_line(self, line: str, keys: Keys) -> None:
        self._lines.append(line)
        self.places.append(spelled(keys))

    def _plain(self, value: Any, keys: Keys) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if len(keys) > _DEEPEST:
            raise InputError(f"{spelled(keys[:4])}: nests more than {_DEEPEST} deep, or holds itself")
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if _fields.is_field(keys) and _fields.is_raster(value, keys):
            return self._add_raster(value, {}, may_be_grey="mask" in keys[2:])
        if isinstance(value, Mapping):
            return self._plain_map(value, keys)
        if _is_geometry(value):
            return {"wkt": _wkt_of([value])}
        if _frames.is_geodata(value):
            return {"file": self._add_table(_frames.table_of(self._next_table, value))}
        if keys == ("crs",) and hasattr(value, "to_string"):
            return value.to_string()
        if _frames.is_frame(value):
            points = _frames.points_or_table_of(self._next_table, value, str(keys[-1]))
            if isinstance(points, CellList):
                return {"file": self._add_list(points)}
            return {"file": self._add_table(points)} if isinstance(points, Table) else points
        if hasattr(value, "__array__"):
            array = np.asarray(value)
            if array.dtype.kind in "biufU" and array.dtype.char != "g":
                return array.tolist()
            if array.ndim > 0:
                value = list(array)
        if _is_list(value):
            return [self._plain(item, (*keys, index)) for index, item in enumerate(value)]
        raise InputError(
            f"{spelled(keys)}: a scene cannot hold a value of type {type(value).__name__}; it takes dicts, lists, "
            "text, numbers, paths, Shapely geometry, meshes, and NumPy, pandas, GeoPandas and xarray objects"
        )

    def _plain_map(self, entries: Mapping[Any, Any], keys: Keys) -> dict[str, Any]:
        plain: dict[str, Any] = {}
        for given, value in entries.items():
            if given == "variable" and any(map(_rasters.is_dataset, entries.values())):
                continue
            try:
                key, item = self._plain_entry(entries, (*keys, str(given)), value)
            except UnfitError as error:
                raise InputError(f"{spelled((*keys, str(given)))}: {error}") from None
            if key in plain:
                raise InputError(f"{spelled(keys)}: '{given}' repeats an earlier key or shape")
            plain[key] = item
        return plain

    def _plain_entry(self, entries: Mapping[Any, Any], keys: Keys, value: Any) -> tuple[str, Any]:
        key = str(keys[-1])
        # Nearer the top, keys are the user's own names.
        is_setting = len(keys) > 2
        if _fields.is_field(keys):
            return key, self._plain(value, keys)
        if keys[0] in _WITH_MESHES and keys[2:] in ((), ("mesh",)) and _meshes.is_mesh(value):
            self.given.meshes.append(_meshes.mesh_of(value))
            name = f"<mesh {len(self.given.meshes)}>"
            return key, name if is_setting else {"mesh": name}
        if keys[0] == "layers" and keys[2:] in (("occupants",), ("occupants", "file")) and _frames.is_frame(value):
            return key, self._add_list(_frames.list_of(value))
        is_raster = (len(keys) == 3 and key in _RASTERS) or (len(keys) == 4 and key == "file" and keys[2] in _RASTERS)
        is_raster = is_raster or (key == "file" and _fields.is_field(keys[:-1]))
        if is_raster and (_rasters.is_labelled(value) or _is_list(value)):
            may_be_grey = "mask" in keys[2:] or "z" in entries
            if _are_tiles(value):
                return key, [self._add_raster(tile, entries, may_be_grey) for tile in value]
            return key, self._add_raster(value, entries, may_be_grey)
        if _frames.is_geodata(value):
            is_target = is_setting and key == "face"
            if not is_target and (keys[0], key) != ("assets", "polygon"):
                return self._shape_entry(keys, self._plain(value, keys))
            value = self._in_scenes_system(value) if is_target else value
            value = list(getattr(value, "geometry", value))
        elif _frames.is_frame(value):
            return self._shape_entry(keys, self._plain(value, keys))
        if geometries := _geometries_in(value):
            if is_setting and (key == "at" or (keys[0], key) == ("assets", "polygon")):
                return key, _points_of(geometries)
            if is_setting and key == "face" and len(points := _points_of(geometries)) == 1:
                return key, points[0]
            if is_setting and key in _SHAPES:
                return "wkt", _wkt_of(geometries)
            if len(keys) == 2:
                return key, {"wkt": _wkt_of(geometries)}
        return key, self._plain(value, keys)

    @staticmethod
    def _shape_entry(keys: Keys, plain: Any) -> tuple[str, Any]:
        """A table takes the place of a shape's own key."""
        is_own_key = len(keys) > 2 and keys[-1] in (*_SHAPES, "file")
        return ("file", plain["file"]) if is_own_key and isinstance(plain, dict) else (str(keys[-1]), plain)

    def _in_scenes_system(self, value: Any) -> Any:
        if getattr(value, "crs", None) is None:
            return value
        if self._crs is None and value.crs.is_geographic:
            raise UnfitError("is in longitude and latitude, so the scene needs a `crs`")
        return value if self._crs is None else value.to_crs(self._crs)

    @property
    def _next_table(self) -> str:
        return f"<table {len(self.given.tables) + 1}>"

    def _add_table(self, table: Table) -> str:
        self.given.tables.append(table)
        return table.name

    def _add_list(self, cells: CellList) -> str:
        self.given.lists.append(cells)
        return f"<list {len(self.given.lists)}>"

    def _add_raster(self, value: Any, options: Mapping[Any, Any], may_be_grey: bool) -> str:
        if isinstance(value, str | os.PathLike):
            return os.fsdecode(value)
        rasters = self.given.rasters
        rasters.append(_rasters.raster_of(f"<array {len(rasters) + 1}>", value, options, may_be_grey))
        return rasters[-1].name
