"""Small scenes with fields whose values NumPy knows, and the ways to read their results."""

import numpy as np
import rasterio
from map_files import write_raster
from scipy.spatial import KDTree


def square(side):
    return {"rect": [0, 0, side, side]}


def rising_east(side, rise):
    """Ground whose altitude is `rise` times x / `side`."""
    return {"ground": {"plane": [[0, 0, 0], [side, 0, rise], [0, side, 0]], "zone": square(side)}}


def strips(strew, values, side, name="strips.tif"):
    """A field of equally wide strips from west to east, over a square."""
    place = rasterio.Affine(side / len(values), 0, 0, 0, -side, side)
    write_raster(strew.folder / name, np.array([values], "f4"), crs=None, transform=place)
    return {"file": name, "extent": [0, 0, side, side], "times": 1}


def counts_in_strips(rows, number, side):
    return np.histogram(rows["x"], number, (0, side))[0]


def sampled(strew, scene, name, *flags):
    """The field's GeoTIFF: its values, and the x and y of the pixels' middles."""
    strew("field", strew.write("scene.yaml", scene), name, "-o", "field.tif", *flags)
    with rasterio.open(strew.folder / "field.tif") as raster:
        assert raster.dtypes == ("float32",)
        columns, rows = np.meshgrid(np.arange(raster.width) + 0.5, np.arange(raster.height) + 0.5)
        return (
            raster.read(1).astype(float),
            raster.bounds.left + columns * raster.res[0],
            raster.bounds.top - rows * raster.res[1],
        )


def plan_of(rows):
    return np.column_stack([rows["x"], rows["y"]])


def pairs_within(rows, reach):
    """Both indices of each pair of pivots so near, and their distance."""
    points = plan_of(rows)
    one, other = KDTree(points).query_pairs(reach, output_type="ndarray").T
    return one, other, np.linalg.norm(points[one] - points[other], axis=1)


def places_of(rows):
    return set(zip(rows["id"].tolist(), rows["x"].tolist(), rows["y"].tolist(), strict=True))


def of_asset(output, name):
    names = [asset["name"] for asset in output.manifest["assets"]]
    return output.rows[output.rows["asset"] == names.index(name)]
