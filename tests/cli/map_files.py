"""Small maps, written by other builds of GDAL, and scenes that use one."""

import numpy as np
import pyogrio.raw
import rasterio
import shapely

NORTH_UP = rasterio.Affine(10, 0, 500000, 0, -10, 5000040)


def scatter_in(file, **keys):
    return {"layers": [{"name": "it", "count": 500, "zone": {"file": str(file), **keys}}]}


def scatter_on(file, kind="heightmap", **keys):
    return {"surfaces": {"ground": {kind: str(file), **keys}}, "layers": [{"name": "it", "count": 500}]}


def write_vectors(path, geometries, crs="EPSG:25832", **options):
    ranks = np.arange(len(geometries), dtype="i4")
    pyogrio.raw.write(path, shapely.to_wkb(geometries), [ranks], ["rank"], geometry_type="Polygon", crs=crs, **options)


def write_raster(path, values, crs="EPSG:25832", transform=NORTH_UP, unit=None, tags=None, **options):
    rows, columns = values.shape
    with rasterio.open(path, "w", "GTiff", columns, rows, 1, crs, transform, values.dtype, **options) as raster:
        raster.write(values, 1)
        raster.update_tags(**tags or {})
        if unit:
            raster.units = [unit]
