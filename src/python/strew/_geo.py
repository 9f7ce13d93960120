"""The coordinate system of a table of rows, and the rows' points."""

import math
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._extras import extra
from ._troubles import StrewWarning

_UNIT_TOLERANCE = 1e-5  # It takes in the US survey foot.
_WKB_POINT = np.dtype([("byte_order", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8"), ("z", "<f8")])
_LITTLE_ENDIAN, _POINT_Z = 1, 1001


def system_of(name: str | None, units: str, stacklevel: int) -> Any:
    """The pyproj CRS that the rows are in: the scene's, less a vertical part that their heights are not in.

    This is the rule of src/write/export/true_crs.hpp, with no need of GDAL. It gives None for a scene on no map, and
    with a warning for a name that cannot be looked up.
    """
    if not name:
        return None
    crs = _looked_up(name)
    if crs is None:
        message = f"the `crs` {name} is not a system for a map that PROJ knows, so the points have none"
        warnings.warn(message, StrewWarning, stacklevel=stacklevel)
        return None
    plan, *others = crs.axis_info
    if not crs.is_geographic and not _are_same(plan.unit_conversion_factor, _native.metres_per_unit(units)):
        raise _native.InputError(
            f"the `crs` {name} has a unit of {plan.unit_conversion_factor:g} m, but the scene's `units` are {units}, "
            "so no table can name it; set one to match the other"
        )
    has_other_heights = any(
        axis.direction == "down" or not _are_same(axis.unit_conversion_factor, plan.unit_conversion_factor)
        for axis in others
    )
    return _looked_up(crs.sub_crs_list[0].to_string()) if crs.is_compound and has_other_heights else crs


def _are_same(one_unit: float, other_unit: float) -> bool:
    return math.isclose(one_unit, other_unit, rel_tol=_UNIT_TOLERANCE)


def _looked_up(name: str) -> Any:
    with extra("parquet", "a table with a `crs`"):
        import pyproj
    try:
        crs = pyproj.CRS(name)
    except pyproj.exceptions.CRSError:
        return None
    return None if len(crs.axis_info) < 2 or crs.is_geocentric else crs


def geometry_name(columns: Iterable[str]) -> str:
    """`geometry`, unless the user's own lists or attributes have that name."""
    name, taken = "geometry", {column.lower() for column in columns}
    while name in taken:
        name += "_"
    return name


def wkb_points(x: NDArray[np.float64], y: NDArray[np.float64], z: NDArray[np.float64]) -> NDArray[np.void]:
    """Each item is the bytes of one point, in ISO's well-known binary."""
    points = np.empty(len(x), _WKB_POINT)
    points["byte_order"], points["type"], points["x"], points["y"], points["z"] = _LITTLE_ENDIAN, _POINT_Z, x, y, z
    return points
