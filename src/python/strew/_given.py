"""Rasters and shapes that a scene gets from memory, and names in place of files."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass
class Raster:
    name: str
    pixels: NDArray[np.float32]  # Row 0 is north, unless `placement` says otherwise. NaN: no data.
    white: float = 0  # If they are grey levels.
    placement: tuple[float, ...] | None = None  # As GDAL's geotransform.
    crs: str = ""
    unit: str = ""
    is_depth: bool = False


@dataclass
class Table:
    name: str
    geojson: str
    crs: str


class UnfitError(ValueError):
    """A value that a scene cannot take. Whoever knows its key words the InputError."""
