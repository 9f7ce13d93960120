"""NumPy's and xarray's arrays as rasters."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._given import Raster, UnfitError

_EAST = ("x", "lon", "long", "longitude", "easting", "east")
_NORTH = ("y", "lat", "latitude", "northing", "north")


def is_dataset(value: object) -> bool:
    return hasattr(value, "data_vars")


def is_labelled(value: object) -> bool:
    """True for an xarray DataArray or Dataset."""
    return hasattr(value, "dims") and hasattr(value, "coords")


def raster_of(name: str, value: Any, options: Mapping[Any, Any], may_be_grey: bool) -> Raster:
    """`options` are the keys beside it."""
    if not is_labelled(value):
        return _plain_raster(name, value, may_be_grey)
    array = _upright(_chosen(value, options), options)
    about = array.attrs
    scale, offset = about.get("scale_factor", 1), about.get("add_offset", 0)
    marks = [about[key] for key in ("_FillValue", "missing_value", "nodata", "nodatavals") if key in about]
    stored = np.asarray(array)
    marks = [mark for some in marks for mark in np.ravel(some) if mark is not None]
    with np.errstate(over="ignore"):
        missing = np.isin(stored, np.array(marks, stored.dtype if stored.dtype.kind == "f" else float))
    values = stored if (scale, offset) == (1, 0) else stored * float(scale) + float(offset)
    raster = _plain_raster(name, np.ma.masked_array(values, missing), may_be_grey)
    if may_be_grey and not raster.white and scale == array.encoding.get("scale_factor", 1) == 1:
        # To mask its no-data, xarray makes floats of a file's whole numbers.
        raster.white = _white_of(np.dtype(array.encoding.get("rasterio_dtype", array.encoding.get("dtype", float))))
    mapping = _grid_mapping(array, value)
    raster.placement = _placement(array, mapping, "extent" in options)
    raster.crs = str(mapping.get("crs_wkt") or mapping.get("spatial_ref") or about.get("crs") or _implied_crs(array))
    raster.unit = str(about.get("units", ""))
    raster.is_depth = str(about.get("positive", "")).lower() == "down"
    return raster


def _white_of(kind: np.dtype[Any]) -> float:
    return np.iinfo(kind).max if kind.kind == "u" and kind.itemsize <= 2 else 0


def _plain_raster(name: str, value: Any, may_be_grey: bool) -> Raster:
    try:
        array = np.asanyarray(value)
    except ValueError:
        raise UnfitError("the rows of this array differ in length") from None
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "biuf":
        raise UnfitError(
            "needs a 2D array of real numbers, with row 0 in the north, "
            f"not one of shape {array.shape} and type {array.dtype}"
        )
    with np.errstate(over="ignore"):
        pixels = np.array(array, dtype=np.float32, order="C")
    pixels[np.ma.getmaskarray(array) | ~(np.abs(pixels) < 1e30)] = np.nan
    return Raster(name, pixels, _white_of(array.dtype) if may_be_grey else 0)


def _chosen(value: Any, options: Mapping[Any, Any]) -> Any:
    if not is_dataset(value):
        return value
    names = [name for name, array in value.data_vars.items() if array.ndim >= 2]
    name = options.get("variable", names[0] if len(names) == 1 else None)
    if name not in names:
        wrong = "needs a `variable`" if name is None else f"has no variable '{name}'"
        raise UnfitError(f"{wrong}; it has: {', '.join(map(str, names))}")
    return value[name]


def _dimension(array: Any, names: tuple[str, ...], axis: str) -> Any:
    for name in array.dims:
        if str(name).lower() in names or (name in array.coords and array[name].attrs.get("axis") == axis):
            return name
    return None


def _upright(array: Any, options: Mapping[Any, Any]) -> Any:
    """Of two dimensions, with north first and east last."""
    north, east = _dimension(array, _NORTH, "Y"), _dimension(array, _EAST, "X")
    array = array.transpose(..., north, east) if north is not None and east is not None else array
    band = options.get("band", 1)
    for place, name in enumerate(array.dims[:-2]):
        if place == 0 and band not in range(1, array.sizes[name] + 1):
            raise UnfitError(f"has no band {band}; it has {array.sizes[name]} along '{name}'")
        array = array.isel({name: band - 1 if place == 0 else 0})
    for name, way in zip(array.dims, (-1, 1), strict=False):
        if name in array.coords and name in (north, east) and way * float(array[name][-1] - array[name][0]) < 0:
            array = array.isel({name: slice(None, None, -1)})
    return array


def _grid_mapping(array: Any, whole: Any) -> Mapping[str, Any]:
    """The attributes that the CF conventions keep a coordinate system in."""
    named = array.attrs.get("grid_mapping", array.encoding.get("grid_mapping"))
    for name in (named, "spatial_ref", "crs"):
        if name in array.coords or (is_dataset(whole) and name in whole.variables):
            attributes: Mapping[str, Any] = whole[name].attrs
            return attributes
    return {}


def _implied_crs(array: Any) -> str:
    east = array.dims[1]
    in_degrees = east in array.coords and array[east].attrs.get("units") == "degrees_east"
    return "EPSG:4326" if in_degrees or str(east).lower().startswith("lon") else ""


def _placement(array: Any, mapping: Mapping[str, Any], has_extent: bool) -> tuple[float, ...] | None:
    if has_extent or _dimension(array, _EAST, "X") is None:
        return None
    if not all(name in array.coords and array.sizes[name] > 1 for name in array.dims):
        return tuple(map(float, mapping["GeoTransform"].split())) if "GeoTransform" in mapping else None
    edges = []
    for name in array.dims:
        centres = np.asarray(array[name], float)
        step = (centres[-1] - centres[0]) / (len(centres) - 1)
        if not np.abs(centres - np.linspace(centres[0], centres[-1], len(centres))).max() <= 0.1 * abs(step):
            raise UnfitError(f"its coordinates '{name}' are not evenly spaced; resample it to a regular grid")
        edges.append((float(centres[0] - step / 2), float(step)))
    (top, down), (left, across) = edges
    return left, across, 0, top, 0, down
