"""The pantry of real meshes, judged by FCL on the original files, and by MuJoCo.

STREW_PANTRY_SEEDS and STREW_PANTRY_SIMULATED raise the numbers of seeds. With -s, the tests print their figures.
"""

import os
from collections import Counter
from itertools import combinations, product

import fcl
import numpy as np
import shapely
import trimesh
from conftest import Output
from relief import faces_over, turned
from simulation import Simulation

SEEDS = int(os.environ.get("STREW_PANTRY_SEEDS", "20"))
SIMULATED = int(os.environ.get("STREW_PANTRY_SIMULATED", "3"))

MAX_CUT, MAX_GAP = 1e-4, 1e-3
WAYS = [np.array(way) / np.linalg.norm(way) for way in product([0, 1, -1], repeat=3) if any(way)]
SUPPORTS = {"crate": "table", "plate": "table", "beside": "table", "clutter": "table", "packed": "crate"}
ON_THE_GROUND = ["table", "cabinet", "stools"]


class Body:
    def __init__(self, row, layer, mesh, frame):
        self.layer = layer
        self.points = turned(row[None], trimesh.transform_points(mesh.vertices, frame))[0]
        self.triangles = self.points[mesh.faces]
        self.low, self.high = self.points.min(axis=0), self.points.max(axis=0)
        self.tree = fcl.BVHModel()
        self.tree.beginModel(len(self.points), len(mesh.faces))
        self.tree.addSubModel(self.points, mesh.faces)
        self.tree.endModel()

    def at(self, shift=(0, 0, 0)):
        return fcl.CollisionObject(self.tree, fcl.Transform(np.array(shift, float)))

    def holds(self, point):
        """By the solid angle of its faces (Van Oosterom and Strackee, 1983)."""
        a, b, c = np.moveaxis(trimesh.unitize((self.triangles - point).reshape(-1, 3)).reshape(-1, 3, 3), 1, 0)
        angles = 2 * np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
        return angles.sum() > 0.9 * 4 * np.pi

    def cuts(self, other):
        """True unless a shift by MAX_CUT parts their faces, or if one is inside the other."""
        if (self.low > other.high).any() or (other.low > self.high).any():
            return False
        tops = [body.points[body.points[:, 2].argmax()] for body in (self, other)]
        if other.holds(tops[0]) or self.holds(tops[1]):
            return True
        return all(fcl.collide(self.at(), other.at(MAX_CUT * way)) for way in [np.zeros(3), *WAYS])

    def gap_to(self, other):
        return max(fcl.distance(self.at(), other.at()), 0)

    def plan(self):
        return shapely.multipoints(self.points[:, :2]).convex_hull


def scenes_of(output, folder):
    assets, layers = output.manifest["assets"], output.manifest["layers"]
    meshes = [trimesh.load_scene(folder / one["mesh"], process=False, skip_materials=True).to_mesh() for one in assets]
    for seed in range(SEEDS):
        rows = output.rows[output.rows["scene"] == seed]
        shapes = [(meshes[asset], assets[asset]["frame"]) for asset in rows["asset"]]
        yield seed, [Body(row, layers[row["layer"]]["name"], *shape) for row, shape in zip(rows, shapes, strict=True)]


def test_nothing_cuts_and_all_that_rests_touches_its_support(strew, shared):
    process = strew("batch", shared / "scenes/pantry.yaml", "--seeds", f"0:{SEEDS}", "-o", "out", "--no-preview")
    output = Output(strew.folder / "out", process)
    assert output.manifest["dropped"] == [] and len(set(output.rows["scene"])) == SEEDS
    counts, faults, widest = Counter(), [], 0
    for seed, bodies in scenes_of(output, shared / "scenes"):
        of_layer = {body.layer: body for body in bodies}
        table, crate = of_layer["table"], of_layer["crate"]
        faults += [(seed, a.layer, "cuts", b.layer) for a, b in combinations(bodies, 2) if a.cuts(b)]
        for body in bodies:
            counts[body.layer] += 1
            if body.low[2] < -MAX_CUT or abs(body.points[:, :2]).max() > 2 + MAX_CUT:
                faults.append((seed, body.layer, "cuts the room"))
            if body.layer != "floating":
                gap = body.low[2] if body.layer in ON_THE_GROUND else body.gap_to(of_layer[SUPPORTS[body.layer]])
                widest = max(widest, gap)
            if body.layer == "stools" and not (body.plan().intersects(table.plan()) and body.high[2] < table.high[2]):
                faults.append((seed, "a stool is not under the table"))
            if body.layer == "packed":
                middle = (crate.low + crate.high) / 2
                floor = faces_over(crate.triangles, middle[:1], middle[1:2])[2].max()
                if abs(body.low[2] - floor) > MAX_GAP or not crate.plan().contains(body.plan()):
                    faults.append((seed, "a packed prop is not on the crate's floor"))
    print(f"{SEEDS} seeds: {dict(counts)}; the widest gap is {1000 * widest:.3f} mm; faults: {faults}")
    assert faults == [] and widest <= MAX_GAP
    assert counts["stools"] >= 1.5 * SEEDS and counts["packed"] >= 2 * SEEDS and counts["clutter"] >= 5 * SEEDS


def test_resting_props_stay_put_in_mujoco(strew, shared):
    props, moved = 0, []
    for seed in range(SIMULATED):
        output = strew.place(shared / "scenes/pantry.yaml", "--seed", seed, "--format", "mjcf", "--no-preview")
        simulation = Simulation(output)
        rests = np.isin(simulation.layers, list(SUPPORTS))
        moved += [(seed, str(layer)) for layer in simulation.layers[~simulation.stays()]]
        assert np.array_equal(simulation.falls_without_contacts(), rests)
        props += rests.sum()
    print(f"{SIMULATED} seeds: {len(moved)} of {props} resting props moved: {moved}")
    assert props >= 10 * SIMULATED and len(moved) <= 0.02 * props
