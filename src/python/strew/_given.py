"""Rasters, shapes, meshes and lists that a scene gets from memory, and names in place of files."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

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


class MeshPart(NamedTuple):
    group: str
    material: str


@dataclass
class Mesh:
    vertices: NDArray[np.floating[Any]]  # Of float32 or float64, as they were given.
    triangles: NDArray[np.uint32]
    parts: list[MeshPart]
    triangle_parts: NDArray[np.uint32]  # For each triangle, an index into `parts`.


@dataclass
class CellList:
    """A point list or a guest list."""

    names: list[str]
    columns: list[list[str]]  # The cells, as a CSV file would have them.


@dataclass
class Given:
    """A scene's text names these by their place in each list, from 1: <array 1>, <table 1>, <mesh 1> and <list 1>."""

    rasters: list[Raster] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    meshes: list[Mesh] = field(default_factory=list)
    lists: list[CellList] = field(default_factory=list)


class UnfitError(ValueError):
    """A value that a scene cannot take. Whoever knows its key words the InputError."""
