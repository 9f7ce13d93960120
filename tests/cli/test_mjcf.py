"""`--format mjcf`, as MuJoCo loads and runs it."""

import mujoco
import numpy as np
import pytest
import trimesh
from conftest import ROOT
from folders import GROVE, HOSTILE, write_csv
from PIL import Image
from relief import turned
from simulation import Simulation

KITCHEN = ROOT / "samples/kitchen.yaml"
MESHES = ROOT / "samples/data/kitchen"
CAN = {"radius": 0.04, "height": 0.1}


def simulate(strew, scene, *flags):
    output = strew.place(scene, "--format", "mjcf", "--no-preview", *flags)
    return output, Simulation(output)


def test_one_pose_comes_out_as_it_is(strew):
    angles = np.degrees([np.arctan2(64, 41), np.arcsin(28 / 81), np.arctan2(76, -1)]).tolist()
    scene = {
        "surfaces": {"floor": {"plane": 3}},
        "assets": {"box": {"size": [1, 1], "height": 1, "rotate": angles}},
        "layers": [{"name": "one", "at": [[1, 2]], "assets": "box", "grounding": "pivot"}],
    }
    (position,), (rotation,) = simulate(strew, scene)[1].poses()
    assert position.tolist() == [1, 2, 3] and 9 * rotation == pytest.approx([6, 2, 4, 5], abs=1e-5)


def test_the_kitchens_props_are_free_and_held_by_contact_and_its_furniture_is_fixed(strew):
    stays = []
    for seed in range(3):
        output, simulation = simulate(strew, KITCHEN, "--seed", seed)
        assert simulation.bodies.tolist() == list(range(1, len(output.rows) + 1))
        stays += simulation.stays()[simulation.is_free].tolist()
        is_furniture = np.isin(simulation.layers, ["table", "shelf", "stools"])
        assert np.array_equal(simulation.falls_without_contacts(), ~is_furniture)
        weighed = simulation.layers == "clutter"
        assert simulation.model.body_mass[simulation.bodies[weighed]] == pytest.approx(output.rows["mass"][weighed])
    assert len(stays) > 50 and np.mean(stays) >= 0.98


@pytest.mark.parametrize("name", ["bowl", "crate", "shelf", "table"])
def test_what_holds_others_collides_as_its_own_mesh_from_every_side(strew, name):
    scene = {
        "assets": {"holder": {"mesh": str(MESHES / f"{name}.obj")}},
        "layers": [{"name": "it", "at": [[0, 0]], "assets": "holder", "yaw": 0, "lift": 5, "collision": "mesh"}],
    }
    output, simulation = simulate(strew, scene)
    a, b, c = np.moveaxis(
        turned(output.rows, trimesh.load_mesh(MESHES / f"{name}.obj").triangles.reshape(-1, 3)).reshape(-1, 3, 3), 1, 0
    )
    dice = np.random.default_rng(1)
    hits = 0
    for target, way in zip(
        dice.uniform(a.min(axis=0), a.max(axis=0), (300, 3)), trimesh.unitize(dice.normal(size=(300, 3))), strict=True
    ):
        start = target - 2 * way
        systems = np.stack([np.broadcast_to(-way, a.shape), b - a, c - a], axis=2)
        solvable = abs(np.linalg.det(systems)) > 1e-15
        along, u, v = np.linalg.solve(systems[solvable], (start - a)[solvable, :, None])[..., 0].T
        expected = along[(u >= 0) & (v >= 0) & (u + v <= 1)].min(initial=3.5)
        found = simulation.distance_along(start, way)
        assert (found if 0 <= found < 3.5 else 3.5) == pytest.approx(expected, abs=2e-4)
        hits += expected < 3.5
    assert hits > 100


@pytest.mark.parametrize(("units", "metre"), [("m", 1), ("cm", 100)])
def test_mass_and_inertia_are_those_of_the_solid_in_metres(strew, units, metre):
    mesh = trimesh.load_mesh(MESHES / "props/bottles/oil.obj").apply_transform(
        trimesh.transformations.euler_matrix(1, 2, 3)
    )
    mesh.export(strew.folder / "bottle.obj")
    scene = {
        "units": units,
        "assets": {"bottle": {"mesh": "bottle.obj", "unit_scale": metre}},
        "layers": [{"name": "it", "at": [[metre, 0]], "assets": "bottle", "scale": 2}],
    }
    simulation = simulate(strew, scene)[1]
    body = simulation.model.body(1)
    mesh.apply_scale(2).density = 500
    axes = trimesh.transformations.quaternion_matrix(body.iquat)[:3, :3]
    assert body.pos[0] == 1 and body.mass[0] == pytest.approx(mesh.mass, rel=1e-4)
    assert body.ipos == pytest.approx(mesh.center_mass, abs=1e-6)
    assert axes @ np.diag(body.inertia) @ axes.T == pytest.approx(mesh.moment_inertia, abs=1e-3 * body.inertia.max())


def test_only_what_physics_would_keep_in_place_is_free(strew):
    trimesh.creation.box(bounds=[[5, 0, 0], [6, 1, 2]]).export(strew.folder / "pillar.obj")
    manners = {
        "small": {},
        "heavy": {"assets": "chest", "attributes": {"mass": [20, 30]}},
        "lying": {"assets": "chest", "rest": "stable"},
        "large": {"assets": "chest"},
        "massless": {"attributes": {"mass": [0, 0]}},
        "floating": {"lift": [1, 2], "tumble": True},
        "pinned": {"pinned": True},
        "sunk": {"sink": 0.02},
        "ghost": {"collision": "disabled"},
    }
    layers = [
        {"name": name, "at": [[0, 2 * i]], "assets": "can", "surface": "floor"} | keys
        for i, (name, keys) in enumerate(manners.items())
    ]
    scene = {
        "surfaces": {"floor": {"plane": 0}, "pillar": {"mesh": "pillar.obj"}},
        "assets": {"can": CAN, "chest": {"size": [0.9, 0.5], "height": 0.6}},
        "layers": [
            *layers,
            {"name": "stuck", "on_faces": "pillar", "assets": "can", "count": 5},
            {"name": "mark", "at": [[3, 3]]},
        ],
    }
    simulation = simulate(strew, scene)[1]
    assert set(simulation.layers) == {*manners, "stuck", "mark"}
    assert simulation.layers[simulation.is_free].tolist() == ["small", "heavy", "lying"]
    assert simulation.stays().all()


GROUNDS = {
    "slope": {"plane": [[0, 0, 1], [10, 0, 2], [0, 10, 0.5]]},
    "deck": {"plane": 0.7, "zone": {"polygon": [[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]]}},
    "mesh": {"mesh": str(MESHES / "shelf.obj"), "unit_scale": 3},
    "sheet": {"mesh": "sheet.obj"},
    "heightmap": {"heightmap": "ramp.png", "extent": [-1, -1, 7, 5], "z": [1, 2]},
}


@pytest.mark.parametrize("ground", GROUNDS)
def test_every_kind_of_ground_holds_what_stands_on_it(strew, ground):
    strew.write("sheet.obj", "v 0 0 1\nv 5 0 1\nv 0 5 1.2\nf 1 2 3\n")
    Image.fromarray((np.add.outer(7 * np.arange(12), 3 * np.arange(16))).astype(np.uint8)).save(
        strew.folder / "ramp.png"
    )
    layer = {"name": "it", "zone": {"rect": [0, 0, 4, 4]}, "assets": "box", "count": 6, "attempts": 1000, "align": 1}
    scene = {"surfaces": {"ground": GROUNDS[ground]}, "assets": {"box": {"size": [0.1, 0.15], "height": 0.05}}}
    output, simulation = simulate(strew, scene | {"layers": [layer | {"hints": {"level": "all"}}]})
    assert len(output.rows) == 6 and simulation.is_free.all() and simulation.stays().all()
    if ground == "deck":
        assert simulation.distance_along([2, 2, 5], [0, 0, -1]) == -1


def test_an_obstacle_is_there_if_it_has_heights(strew):
    obstacles = {
        "wall": {"line": [[2, -1], [2, 1]], "z": [0, 2]},
        "road": {"rect": [-3, -1, -2, 1]},
        "post": {"circle": [0, 3, 0.5], "z": [0, 2]},
    }
    simulation = simulate(strew, {"obstacles": obstacles, "layers": [{"name": "it", "at": [[0, 0]]}]})[1]
    found = [simulation.distance_along([0, 0, 1], way) for way in ([1, 0, 0], [-1, 0, 0], [0, 1, 0])]
    assert found == pytest.approx([2, -1, 2.5], abs=1e-3)


def test_a_batch_gives_its_first_scene_and_a_later_export_equals_the_runs_own(strew):
    own = (simulate(strew, KITCHEN, "--seed", 5)[0].folder / "placements.mjcf.xml").read_text()
    strew("batch", KITCHEN, "--seeds", "5:9", "-o", "batch", "--no-preview")
    strew("export", "batch", "--format", "mjcf")
    assert (strew.folder / "batch/placements.mjcf.xml").read_text() == own.replace('"strew"', '"scene_5"', 1)


def test_users_names_stay_text(strew):
    layers = [{"name": name, "at": [[i, 0]], "assets": name} for i, name in enumerate(HOSTILE)]
    assert len(simulate(strew, {"assets": dict.fromkeys(HOSTILE, CAN), "layers": layers})[1].bodies) == len(HOSTILE)
    alike = {"layers": [{"name": name, "at": [[i, 0]]} for i, name in enumerate(["a\1", "a\2"])]}
    path = strew.place(alike, "--format", "mjcf", "--no-preview").folder / "placements.mjcf.xml"
    assert mujoco.MjModel.from_xml_path(str(path)).nbody == 3


def test_any_scene_loads_even_an_empty_one(strew):
    assert len(simulate(strew, GROVE)[1].bodies) > 50
    assert simulate(strew, GROVE, "--window", "900,900,901,901")[1].model.nbody == 1


def test_a_point_lists_mass_counts_and_a_negative_one_is_named(strew):
    scene = {"assets": {"can": CAN}, "layers": [{"name": "cans", "at": "points.csv", "assets": "can"}]}
    write_csv(strew.folder / "points.csv", [["x", "y", "mass"], [0, 0, 0.25]])
    assert simulate(strew, scene)[1].model.body("cans/0").mass == 0.25
    write_csv(strew.folder / "points.csv", [["x", "y", "mass"], [0, 0, -1]])
    assert (
        "`mass` -1, as object 0 of layer 'cans'"
        in strew("run", "scene.yaml", "-o", "out", "--format", "mjcf", status=2).stderr
    )
