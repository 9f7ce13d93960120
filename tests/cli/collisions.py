"""Judges rows against the triangles of a mesh file, with FCL and NumPy. It shares nothing with strew's readers."""

import fcl
import numpy as np
from relief import MILLIMETRE, faces_over, normals_of, turned

SKIN = 1.1 * MILLIMETRE  # Heights within a millimetre are one to strew.
TOLERANCE = 2.5 * MILLIMETRE


class Judge:
    """For boxes that stand on their pivots. The triangles point outwards."""

    def __init__(self, triangles):
        self.triangles = triangles[np.linalg.norm(normals_of(triangles), axis=1) > 0.5]
        sides = self.triangles - np.roll(self.triangles, 1, axis=1)
        widths = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / np.linalg.norm(sides, axis=2).max(axis=1)
        self.is_sliver = widths < MILLIMETRE  # trimesh cuts polygons into fans, whose slivers may point any way.
        self.normals = normals_of(self.triangles)
        self.slopes = np.degrees(np.arccos(np.minimum(abs(self.normals[:, 2]), 1)))
        corners = self.triangles.reshape(-1, 3)
        self.origin = corners.mean(axis=0)
        tree = fcl.BVHModel()
        tree.beginModel(len(corners), len(self.triangles))
        tree.addSubModel(corners - self.origin, np.arange(len(corners)).reshape(-1, 3))
        tree.endModel()
        self.mesh = fcl.CollisionObject(tree)

    def floor_slopes(self, rows):
        """Of the face that each row says it stands on."""
        point, face, z = faces_over(self.triangles, rows["x"], rows["y"])
        is_floor = abs(z - (rows["z"] - rows["clearance"])[point]) < TOLERANCE
        slopes = np.full(len(rows), -1.0)
        np.maximum.at(slopes, point[is_floor], self.slopes[face[is_floor]])
        return slopes

    def faces_cut(self, row, size):
        inner = np.maximum(np.asarray(size) * row["scale"] - 2 * TOLERANCE, 1e-6)
        middle = turned(row[None], [[0, 0, size[2] / 2]])[0, 0] - self.origin
        turn = np.array([row["qw"], row["qx"], row["qy"], row["qz"]], float)
        box = fcl.CollisionObject(fcl.Box(*inner), fcl.Transform(turn / np.linalg.norm(turn), middle))
        result = fcl.CollisionResult()
        fcl.collide(self.mesh, box, fcl.CollisionRequest(num_max_contacts=10**5), result)
        return np.array([contact.b1 for contact in result.contacts if not self.is_sliver[contact.b1]], int)

    def in_walls_or_ceilings(self, rows, size):
        """The ids of the rows that cut one, or stand on nothing."""
        wrong = []
        for row, floor in zip(rows, self.floor_slopes(rows), strict=True):
            cut = self.faces_cut(row, size)
            is_wall = self.slopes[cut] > min(75, floor + 45) + 0.01
            if floor < 0 or is_wall.any() or (self.normals[cut, 2] < 0).any():
                wrong.append(int(row["id"]))
        return wrong

    def gaps(self, rows, size):
        """For each row, the most that its base is over the ground. Infinite if some of it is over nothing."""
        shares = np.linspace(-0.499, 0.499, 7)
        points = turned(rows, [[size[0] * a, size[1] * b, 0] for a in shares for b in shares]).reshape(-1, 3)
        points[:, 2] += SKIN  # A base that only grazes an underside has not come out of it.
        point, face, z = faces_over(self.triangles, points[:, 0], points[:, 1])
        rise = z - points[point, 2]
        below = np.full(len(points), -np.inf)
        np.maximum.at(below, point[rise <= 0], rise[rise <= 0])
        # Under a steep sheet it is at least not over nothing.
        steep = (rise > 0) & (rise < 2 * max(size[:2])) & (self.normals[face, 2] > 0) & (self.slopes[face] > 5)
        np.maximum.at(below, point[steep], -1e9)
        # A point is buried if the next face above it points up, or more of them do than down.
        order = np.lexsort((-self.normals[face, 2], np.round(rise, 6), point))
        order = order[rise[order] > 0]
        nearest = order[np.unique(point[order], return_index=True)[1]]
        below[point[nearest[self.normals[face[nearest], 2] > 0]]] = 0
        below[np.bincount(point[order], np.sign(self.normals[face[order], 2]), len(points)) > 0] = 0
        return -SKIN - below.reshape(len(rows), len(shares) ** 2).min(axis=1)
