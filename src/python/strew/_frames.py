"""Shapes, points and guest lists from pandas, GeoPandas and whatever has a `__geo_interface__`."""

import json
import math
from typing import Any

import numpy as np

from ._given import CellList, Table, UnfitError

_LON_LAT = "EPSG:4326"
_AXES = [("x", "y", ""), ("easting", "northing", ""), ("east", "north", "")] + [
    (lon, lat, _LON_LAT) for lon in ("longitude", "lon", "long", "lng") for lat in ("latitude", "lat")
]


def is_geodata(value: Any) -> bool:
    """False for bare shapes that Shapely can write, with no system or columns to lose."""
    if hasattr(type(value), "crs") and hasattr(value, "geom_type"):
        return value.crs is not None or hasattr(value, "columns")
    return hasattr(type(value), "__geo_interface__") and not hasattr(value, "wkb")


def is_frame(value: object) -> bool:
    """True for a table with named columns."""
    return hasattr(value, "columns") and any(isinstance(name, str) for name in value.columns)


def _plain_cell(value: Any) -> Any:
    """For what JSON has no type for. NumPy's numbers stay numbers."""
    return value.item() if isinstance(value, np.bool_ | np.integer | np.float16 | np.float32) else str(value)


def table_of(name: str, value: Any) -> Table:
    if not hasattr(value, "geom_type"):
        return Table(name, json.dumps(value.__geo_interface__, default=_plain_cell), "")
    import shapely

    texts = shapely.to_geojson(np.asarray(getattr(value, "geometry", value), object))
    rest = value.drop(columns=value.geometry.name) if hasattr(value, "columns") else None
    return Table(
        name, _collection([text or "null" for text in texts], rest), value.crs.to_string() if value.crs else ""
    )


def points_or_table_of(name: str, frame: Any, key: str) -> list[list[float]] | CellList | Table:
    """A frame under `key`, by its columns' names. Pairs would lose a list's further columns, or a table's system."""
    columns = {str(column).strip().lower(): column for column in frame.columns}
    found = [(columns[x], columns[y], crs) for x, y, crs in _AXES if x in columns and y in columns]
    if not found and len(frame.columns) != 2:
        raise UnfitError(f"needs the columns x and y; it has: {', '.join(map(str, frame.columns))}")
    x, y, crs = found[0] if found else (*frame.columns, "")
    try:
        pairs = np.asarray(frame[[x, y]], float)
    except (TypeError, ValueError):
        raise UnfitError(f"the columns {x} and {y} must hold only numbers") from None
    if len(lacking := np.flatnonzero(~np.isfinite(pairs).all(axis=1))):
        raise UnfitError(f"row {lacking[0]} has no finite {x} or {y}")
    points: list[list[float]] = pairs.tolist()
    rest = frame.drop(columns=[x, y])
    if key == "at" and not crs and (len(rest.columns) or rest.index.name):
        listed = list_of(rest)
        names = [f"source_{column}" if column.lower() in ("x", "y") else column for column in listed.names]
        return CellList(["x", "y", *names], [*(list(map(repr, axis)) for axis in pairs.T.tolist()), *listed.columns])
    if key == "at" and crs:
        shapes = [json.dumps({"type": "Point", "coordinates": point}) for point in points]
        return Table(name, _collection(shapes, rest), crs)
    if not crs:
        return points
    kind, coordinates = {"line": ("LineString", points), "polygon": ("Polygon", [points + points[:1]])}.get(
        key, ("MultiPoint", points)
    )
    return Table(name, json.dumps({"type": kind, "coordinates": coordinates}), crs)


def list_of(frame: Any) -> CellList:
    frame = _with_named_index(frame)
    cells = [column.astype(str).mask(column.isna(), "").tolist() for _, column in frame.items()]
    return CellList([str(name).strip() for name in frame.columns], cells)


def _with_named_index(frame: Any) -> Any:
    """An index with a name is one more column."""
    return frame.reset_index() if frame.index.name and frame.index.name not in frame.columns else frame


def _collection(geometries: list[str], frame: Any) -> str:
    """GeoJSON, with the frame's columns as properties."""
    columns: dict[str, list[Any]] = {}
    if frame is not None:
        for name, column in _with_named_index(frame).items():
            cells = zip(column.tolist(), column.isna().tolist(), strict=True)
            columns[str(name)] = [None if lacks or cell in (math.inf, -math.inf) else cell for cell, lacks in cells]
    features = [
        f'{{"type":"Feature","geometry":{geometry},"properties":'
        + json.dumps({name: cells[row] for name, cells in columns.items()}, default=_plain_cell)
        + "}"
        for row, geometry in enumerate(geometries)
    ]
    return '{"type":"FeatureCollection","features":[' + ",".join(features) + "]}"
