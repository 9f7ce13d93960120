"""Heights as rasterio, trimesh and NumPy find them: a third opinion, beside the kernels' and the verifier's."""

import numpy as np
import pyproj
import rasterio
import shapely
import trimesh

MILLIMETRE = 1e-3


def place_and_verify(strew, scene, *flags):
    output = strew.place(scene, "--no-preview", *flags)
    strew("verify", "out")
    return output


def scatter_on(ground, count=2000, **keys):
    return {"surfaces": {"ground": ground}, "layers": [{"name": "it", "count": count, **keys}]}


def bilinear(values, columns, rows):
    """Positions are in pixels from the north-west corner. NaN where one of the four pixels is."""
    padded = np.pad(values, 1, mode="edge")
    (across, column), (down, row) = np.modf(columns + 0.5), np.modf(rows + 0.5)
    column, row = column.astype(int), row.astype(int)
    north, south = (padded[r, column] * (1 - across) + padded[r, column + 1] * across for r in (row, row + 1))
    return north * (1 - down) + south * down


def raster_heights(path, x, y, crs=None):
    with rasterio.open(path) as raster:
        values = raster.read(1, masked=True).astype(float).filled(np.nan) * raster.scales[0] + raster.offsets[0]
        if crs:
            x, y = pyproj.Transformer.from_crs(crs, raster.crs, always_xy=True).transform(x, y)
        a, b, c, d, e, f = (~raster.transform)[:6]
    return bilinear(values, a * x + b * y + c, d * x + e * y + f)


def triangles_of(path, up="z", unit_scale=1):
    triangles = trimesh.load_scene(path, process=False, skip_materials=True).triangles * unit_scale
    return triangles[..., [0, 2, 1]] * [1, -1, 1] if up == "y" else triangles


def normals_of(triangles):
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)


def faces_over(triangles, x, y):
    """For each face that a point's vertical passes through: the point's index, the face's, and its height there."""
    (kept,) = np.nonzero(abs(normals_of(triangles)[:, 2]) > 1e-6)
    tree = shapely.STRtree(shapely.polygons(triangles[kept, :, :2]))
    point, face = tree.query(shapely.points(x, y), predicate="intersects")
    normal, corner = normals_of(triangles)[kept[face]], triangles[kept[face], 0]
    rise = normal[:, 0] * (x[point] - corner[:, 0]) + normal[:, 1] * (y[point] - corner[:, 1])
    return point, kept[face], corner[:, 2] - rise / normal[:, 2]


def faces_under(triangles, rows):
    row, _, z = faces_over(triangles, rows["x"], rows["y"])
    return row, z


def heights_off_mesh(triangles, rows):
    """How far each pivot is above or below the nearest face."""
    row, z = faces_under(triangles, rows)
    least = np.full(len(rows), np.inf)
    np.minimum.at(least, row, abs(z - rows["z"][row]))
    return least


def turned(rows, points):
    """Points of an asset, as each row's pose puts them in the world."""
    axis = np.column_stack([rows["qx"], rows["qy"], rows["qz"]]).astype(float)[:, None]
    points = np.asarray(points, float)[None] * rows["scale"][:, None, None]
    points = points + 2 * np.cross(axis, np.cross(axis, points) + rows["qw"][:, None, None] * points)
    return points + np.column_stack([rows["x"], rows["y"], rows["z"]])[:, None]


def plans_of(points):
    return shapely.convex_hull(shapely.multipoints(points[..., :2]))


def box_corners(x, y, height):
    return [[east * x / 2, north * y / 2, z] for z in (0, height) for east in (-1, 1) for north in (-1, 1)]
