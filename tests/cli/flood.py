"""Flood fills in shapely and SciPy: a third opinion on `reach`, beside the placer's and the verifier's.

Each gives two masks over some rows: those that surely have a way to the target, and those that surely have none.
"""

import numpy as np
import shapely
from relief import faces_over, normals_of
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import cKDTree


def flood_plan(floor, target, width, rows):
    """`floor` is all the walkable area, and `target` a geometry."""

    def near_the_way(radius, arrival, tolerance):
        parts = shapely.get_parts(floor.buffer(-radius))
        joined = shapely.union_all(parts[shapely.dwithin(parts, target, arrival)])
        shapely.prepare(joined)
        return shapely.dwithin(joined, shapely.points(rows["x"], rows["y"]), tolerance)

    radius = width / 2
    return near_the_way(1.04 * radius, radius, 0), ~near_the_way(0.96 * radius, 2.5 * radius + 0.1, 0.01)


def points_on(triangles, spacing):
    """Points all over the triangles, no further apart than `spacing`."""
    sides = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2)
    order = (sides.argmax(axis=1)[:, None] + [1, 2, 3]) % 3  # From the corner that faces the longest side.
    found = [np.empty((0, 3))]
    for corner, first, second in np.take_along_axis(triangles, order[..., None], axis=1):
        u, v = (np.linspace(0, 1, int(np.linalg.norm(end - corner) / spacing) + 2) for end in (first, second))
        u, v = (shares.ravel() for shares in np.meshgrid(u, v))
        found.append(corner + np.outer(u / np.maximum(u + v, 1), first - corner))
        found[-1] += np.outer(v / np.maximum(u + v, 1), second - corner)
    return np.concatenate(found)


class Columns:
    """Triangles, as a grid of verticals meets them. A key sorts by column, and then by height."""

    def __init__(self, triangles, cell):
        self.cell, self.triangles = cell, triangles
        self.low = triangles.min(axis=(0, 1)) - [1.137 * cell, 1.291 * cell, 10]
        size = triangles.max(axis=(0, 1)) - self.low
        self.shape, self.pitch = (size[:2] // cell).astype(int) + 3, size[2] + 10
        x, y = (self.low[:2] + (np.indices(self.shape).reshape(2, -1).T + 0.5) * cell).T
        column, face, z = faces_over(triangles, x, y)
        points = np.column_stack([x[column], y[column], z])
        order = np.argsort(self.key(points))
        self.points, self.faces = points[order], face[order]
        self.normals = normals_of(triangles)
        self.walls = np.sort(self.key(points_on(triangles[abs(self.normals[:, 2]) < 0.26], 0.7 * cell)))

    def key(self, points):
        east, north = ((points[:, :2] - self.low[:2]) // self.cell).T
        return (east * self.shape[1] + north) * self.pitch + points[:, 2] - self.low[2]

    def floors(self, step, height, slope, leeway):
        """The points that can be stood on, and their gradients. `leeway` is what a wall may rise within a cell."""
        keys, normals = self.key(self.points), self.normals[self.faces]
        walkable = normals[:, 2] >= np.cos(np.radians(slope))
        if leeway > 0:
            walkable |= (normals[:, 2] > 0) & (np.ptp(self.triangles[self.faces, :, 2], axis=1) <= step)
        gradients = -normals[:, :2] / normals[:, 2:]

        def is_under(others, low, high):
            return np.searchsorted(others, keys + high) > np.searchsorted(others, keys + low)

        walkable &= ~is_under(keys, step, height)
        walkable &= ~is_under(self.walls, step + leeway * np.linalg.norm(gradients, axis=1), height)
        walkable &= ~is_under(keys[walkable], 0, step) | (np.diff(keys, append=np.inf) > step)
        walkable &= ~is_under(keys[walkable], 1e-9, step)
        return self.points[walkable], gradients[walkable]

    def flood(self, target, radius, step, height, slope, leeway):
        """The points of the grid that a body can reach from near a point `target`."""
        points, gradients = self.floors(step, height, slope, leeway)
        keys, count = self.key(points), len(points)
        links, degrees = [], np.zeros(count, int)
        for way in self.cell * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]]):
            wanted = self.key(points + np.append(way, 0)) + gradients @ way
            after = np.searchsorted(keys, wanted).clip(1, count - 1)
            other = np.where(wanted - keys[after - 1] < keys[after] - wanted, after - 1, after)
            crease = (gradients[other] - gradients) @ way  # The floors may meet anywhere between the two points.
            joined = abs(keys[other] - wanted - crease / 2) <= step + abs(crease) / 2
            links.append([np.flatnonzero(joined), other[joined]])
            degrees += joined
        ends = np.concatenate(links, axis=1)
        graph = sparse.csr_array((np.full(ends.shape[1], self.cell), ends), (count, count))
        borders = np.flatnonzero(degrees < 4)
        *_, border = csgraph.dijkstra(graph, False, borders, True, limit=1.5 * radius, min_only=True)
        free = (border < 0) | (np.linalg.norm(points[:, :2] - points[border.clip(0), :2], axis=1) >= radius)
        _, labels = csgraph.connected_components(graph[free][:, free], directed=False)
        points = points[free]
        return points[labels == labels[np.linalg.norm(points - target, axis=1).argmin()]]


def flood_mesh(triangles, target, width, rows, step=0.2, height=1.8, slope=45, cell=0.05):
    """The triangles face outwards, and `target` is a point in the open."""
    columns, step = Columns(triangles, cell), max(step, 0.01)
    strict = columns.flood(target, width / 2 + 1.5 * cell, 0.95 * step, height + 0.05, slope - 1, 0)
    lenient = columns.flood(target, max(width / 2 - 2 * cell, 0), 1.05 * step, height - 0.05, slope + 1, cell)
    feet = np.column_stack([rows["x"], rows["y"], rows["z"]])
    return cKDTree(strict).query(feet)[0] < 0.75 * cell, cKDTree(lenient).query(feet)[0] > 2 * cell
