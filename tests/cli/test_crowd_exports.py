"""A crowd as simulators get it, and the tables' `radius` and `level`."""

import json
import re
from collections import Counter

import numpy as np
import pytest
import shapely
from folders import write_csv
from menge_files import Menge
from readers import READERS

PERSON = {"radius": 0.2, "height": 1.8}
FLOOR = {"floor": {"plane": 0, "zone": {"rect": [0, 0, 20, 10]}}}


def export(strew, scene):
    output = strew.place(scene, "--format", "menge,walkable", "--no-preview")
    return output, Menge(output.folder), output.process.stdout + output.process.stderr


def walkable(output):
    return shapely.from_wkt((output.folder / "placements.walkable.wkt").read_text())


def assert_same_crowd(output, menge, radius, metres=1.0, layer="people"):
    rows, agents = output.layer(layer), [agent for agent in menge.agents if agent.layer == layer]
    assert [agent.id for agent in agents] == list(rows["id"]) != []
    found = [[*agent.at, menge.nodes[agent.node].height(agent.at)] for agent in agents]
    expected = (np.column_stack([rows["x"], rows["y"], rows["z"]]) - menge.origin) * metres
    np.testing.assert_allclose(found, expected, atol=1.5e-3)
    np.testing.assert_allclose([agent.radius for agent in agents], radius * rows["scale"], rtol=1e-6)
    turn = np.radians([agent.heading for agent in agents]) - 2 * np.arctan2(rows["qz"], rows["qw"])
    assert np.abs(np.exp(1j * turn) - 1).max() < 2e-4
    assert all(menge.has_route(agent) for agent in agents if agent.goal)
    menge.check_walls()


def test_a_plan_in_centimetres_on_a_map_gives_the_same_crowd_among_its_walls_and_props(strew):
    east, north = 67_740_000, 55_370_000
    plan = shapely.box(east, north, east + 2000, north + 1000) - shapely.Point(east + 500, north + 500).buffer(100, 2)
    strew.write("plan.wkt", plan.wkt)
    people = {"name": "people", "zone": {"file": "plan.wkt"}, "assets": "person", "count": 150, "scale": [0.9, 1.25]}
    scene = {
        "units": "cm",
        "obstacles": {"wall": {"line": [[east + 1000, north], [east + 1000, north + 800]]}},
        "assets": {"person": {"radius": 20, "height": 180}, "kiosk": {"size": [200, 100], "height": 250}},
        "layers": [
            {"name": "goals", "at": [[east + 1900, north + 100]]},
            {"name": "shop", "at": [[east + 1500, north + 500]], "assets": "kiosk", "yaw": 90},
            people,
        ],
    }
    output, menge, printed = export(strew, scene)
    assert "warning" not in printed and len(menge.agents) == 150 and all(agent.goal for agent in menge.agents)
    assert_same_crowd(output, menge, 0.2, metres=0.01)
    ground = plan - shapely.box(east + 1450, north + 400, east + 1550, north + 600)
    wall = shapely.LineString(scene["obstacles"]["wall"]["line"])
    walls = shapely.transform(shapely.MultiLineString(menge.obstacles), lambda at: at * 100 + menge.origin[:2])
    for found in walls, walkable(output).boundary:
        assert shapely.hausdorff_distance(found, ground.boundary | wall, densify=0.1) < 0.3
    assert sorted(ring.is_ccw for ring in menge.obstacles) == [False, True, True]

    scene["layers"] = [people | {"count": 1, "margin": 150}]
    assert list(export(strew, scene)[1].origin) == list(menge.origin) != [0, 0, 0]


def spiral(reverse_walls):
    """One group that climbs twice round a square well, as the text of a nav mesh."""
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    vertices = [(x * size, y * size) for x, y in corners * 2 + corners[:1] for size in (1, 4)]
    portals = [(2 * i, 2 * i + 1, i - 1, i) for i in range(1, 8)]
    walls = [(0, 1, 0), (17, 16, 7)] + [
        wall for i in range(8) for wall in [(2 * i + 2, 2 * i, i), (2 * i + 1, 2 * i + 3, i)]
    ]
    walls = [(*((a, b) if reverse_walls else (b, a)), node, -1) for a, b, node in walls]
    nodes = [(0, 0, 4, 2 * i, 2 * i + 1, 2 * i + 3, 2 * i + 2, 0, 0, 0.8 * i, 0, 0) for i in range(8)]
    lines = [[len(vertices)], *vertices, [len(portals)], *portals, [len(walls)], *walls, ["tower"], [8], *nodes]
    return "\n".join(" ".join(map(str, line)) for line in lines)


@pytest.mark.parametrize("reverse_walls", [False, True])
def test_agents_and_goals_keep_their_levels_in_a_group_that_lies_over_itself(strew, reverse_walls):
    strew.write("tower.nav", spiral(reverse_walls))
    layers = [
        {"name": "goals", "at": [[0, -3]], "hints": {"level": "lowest"}},
        {"name": "people", "assets": "person", "count": 60, "hints": {"level": "all"}},
    ]
    scene = {"surfaces": {"ground": {"navmesh": "tower.nav"}}, "assets": {"person": PERSON}, "layers": layers}
    output, menge, printed = export(strew, scene)
    assert len(set(output.layer("people")["z"])) == 8 and "under another floor" in printed
    assert_same_crowd(output, menge, 0.2)
    assert {agent.goal for agent in menge.agents} == {(0, -3)}
    (portal,) = menge.nodes[menge.node_at((0, -3))].portals
    assert 0 in [menge.nodes[node].height((0, -3)) for node in menge.portals[portal][2:]]
    for node in menge.nodes[:-1]:  # No wall of the other storey is in an agent's way.
        assert all(abs(menge.nodes[menge.walls[wall][2]].plane[2] - node.plane[2]) < 3 for wall in node.walls)


@pytest.mark.parametrize(
    "file",
    [
        "aircraft/aircraft.nav",
        "navMesh/simple.nav",
        "navMeshPlacement/simple_NM.txt",
        "stadium/stadium.nav",
        "tradeshow/tradeshow.nav",
    ],
)
def test_everyone_has_a_route_on_menges_own_nav_meshes(strew, shared, file):
    layers = [
        {"name": "goals", "count": 1, "margin": 0.2},
        {"name": "people", "assets": "person", "count": 15, "hints": {"level": "all"}},
    ]
    surfaces = {"ground": {"navmesh": str(shared / "data/menge" / file)}}
    output, menge, _ = export(strew, {"surfaces": surfaces, "assets": {"person": {"radius": 0.1}}, "layers": layers})
    assert_same_crowd(output, menge, 0.1)
    assert all(agent.goal for agent in menge.agents)


def test_only_those_who_fit_a_gap_are_sent_through_it_and_a_full_goal_takes_no_more(strew):
    write_csv(strew.folder / "goals.csv", [["x", "y", "capacity"], [12, 1, 3], [19, 9, "many"]])
    left = {"rect": [0, 0, 8, 10]}
    layers = [
        {"name": "goals", "at": "goals.csv"},
        {"name": "people", "zone": left, "assets": "person", "count": 10},
        {"name": "riders", "zone": left, "assets": "wheelchair", "count": 4},
    ]
    scene = {
        "surfaces": FLOOR,
        "obstacles": {"wedge": {"polygon": [[10, 0.6], [11, 10], [9, 10]]}},
        "assets": {"person": PERSON, "wheelchair": {"radius": 0.4, "height": 1.3}},
        "layers": layers,
    }
    output, menge, printed = export(strew, scene)
    assert_same_crowd(output, menge, 0.2)
    goals = Counter((agent.layer, agent.goal) for agent in menge.agents)
    assert goals == {("people", (12, 1)): 3, ("people", (19, 9)): 7, ("riders", None): 4}
    assert "4 of layer 'riders' stand still" in printed
    assert [goal.get("capacity") for goal in menge.behavior.iter("Goal")] == ["3", None]


@pytest.mark.parametrize("target", ["doors", "stand", {"rect": [18, 0, 25, 3]}])
def test_a_layer_and_its_companions_walk_to_its_reach_target(strew, target):
    layers = [
        {"name": "doors", "at": [[19, 1]]},
        {"name": "stand", "at": [[15, 8]], "assets": "counter", "yaw": 0},
        {"name": "hosts", "zone": {"rect": [0, 0, 9, 9]}, "assets": "person", "count": 5, "reach": {"to": target}},
        {"name": "friends", "around": {"layer": "hosts", "radius": 1}, "assets": "person", "count": 1},
    ]
    assets = {"person": PERSON, "counter": {"size": [2, 1], "height": 1}}
    _, menge, _ = export(strew, {"surfaces": FLOOR, "assets": assets, "layers": layers})
    shapes = {"doors": shapely.Point(19, 1), "stand": shapely.box(14, 7.5, 16, 8.5).boundary}
    shape = shapes.get(str(target), shapely.box(18, 0, 25, 3).boundary)
    walkers = [agent for agent in menge.agents if agent.layer in ("hosts", "friends")]
    assert len(walkers) == 10 and all(menge.has_route(agent) for agent in walkers)
    assert max(shape.distance(shapely.Point(agent.goal)) for agent in walkers) < 0.01


def test_a_zone_that_holds_no_goal_is_no_wall(strew):
    layers = [
        {"name": "exits", "at": [[30, 5]]},
        {"name": "people", "zone": {"rect": [0, 0, 5, 5]}, "assets": "person", "count": 9},
    ]
    output, menge, printed = export(strew, {"assets": {"person": PERSON}, "layers": layers})
    assert_same_crowd(output, menge, 0.2)
    assert [agent.goal for agent in menge.agents] == [(30, 5)] * 9 and "warning" not in printed


def test_steps_join_floors_and_ledges_part_them(strew):
    heights = {"low": 0, "step": 0.15, "stage": 1}
    surfaces = {
        name: {"plane": z, "zone": {"rect": [5 * i, 0, 5 * i + 5, 4]}} for i, (name, z) in enumerate(heights.items())
    }
    layers = [{"name": "goals", "at": [[1, 1]]}, {"name": "people", "assets": "person", "count": 40}]
    output, menge, printed = export(strew, {"surfaces": surfaces, "assets": {"person": PERSON}, "layers": layers})
    assert_same_crowd(output, menge, 0.2)
    assert [agent.goal is not None for agent in menge.agents] == list(output.layer("people")["x"] < 10)
    assert sorted(round(part.area) for part in walkable(output).geoms) == [20, 40] and "2 separate parts" in printed


def test_a_low_wall_blocks_a_ramp_only_where_it_rises_above_it(strew):
    scene = {
        "surfaces": {"ramp": {"plane": [[0, 0, 0], [20, 0, 4], [0, 4, 0]], "zone": {"rect": [0, 0, 20, 4]}}},
        "obstacles": {"wall": {"rect": [1, 1, 19, 2], "z": [0, 2.2]}},
        "layers": [{"name": "people", "at": [[1, 3]]}],
    }
    (hole,) = walkable(export(strew, scene)[0]).interiors
    assert hole.bounds == pytest.approx((1, 1, 10, 2), abs=0.01)


def test_settings_and_attributes_become_properties_and_the_rest_is_named(strew):
    settings = {"speed": 0.7, "max_neighbors": 4, "tau": "slow", "PedVO.factor": 1.5, "mood": '<"calm">'}
    assets = {
        "slow": PERSON | {"settings": settings},
        "wheelchair": {"size": [1.2, 0.7], "height": 1.3},
        "dancer": PERSON,
        "keg": PERSON | {"class": "prop"},
    }
    layers = [{"name": name, "assets": name, "count": 3} for name in assets]
    layers.append({"name": "brisk", "assets": "slow", "count": 3, "attributes": {"speed": [2, 3]}})
    output = strew.place({"surfaces": FLOOR, "assets": assets, "layers": layers}, "--no-preview")
    printed = strew("export", "out", "--format", "menge,jsonl").stderr
    menge = Menge(output.folder)
    assert {agent.layer for agent in menge.agents} == {"slow", "wheelchair", "dancer", "brisk"}
    expected = {"pref_speed": "0.7", "max_neighbors": "4", "tau": "3", "factor": "1.5"}
    assert expected.items() <= menge.agents[0].profile.items()
    for agent, speed in zip(menge.agents[-3:], output.layer("brisk")["speed"], strict=True):
        assert np.float32(agent.profile["pref_speed"]) == speed < float(agent.profile["max_speed"])
    for words in ["have no goal", "setting 'mood'", "'tau'", "asset 'wheelchair'", "say so: 3 of layer 'dancer'"]:
        assert printed.count(words) == 1, words
    records = [json.loads(line) for line in (output.folder / "placements.jsonl").read_text().splitlines()]
    assert [record["settings"] for record in records[2:4]] == [settings, {}]


def test_the_manuals_recipe_evacuates_its_hall_in_jupedsim(strew, monkeypatch):
    recipe = (strew.root / "docs/recipes.md").read_text().split("## An evacuation in JuPedSim")[1].split("\n## ")[0]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", recipe, re.DOTALL))
    strew.write("hall.yaml", blocks["yaml"])
    strew(*blocks["sh"].split()[1:])
    monkeypatch.chdir(strew.folder)
    names = {}
    exec(blocks["python"], names)
    assert names["people"] == 80 and names["simulation"].agent_count() == 0
    assert len(names["floor"].interiors) == 6
    assert names["simulation"].elapsed_time() > 15  # Some start 20 m from an exit.


DECK = "v 0 0 {0}\nv 6 0 {0}\nv 6 10 {0}\nv 0 10 {0}\nf -4 -3 -2 -1\n"


@pytest.mark.parametrize("name", ["csv", "jsonl", "gpkg", "geojson"])
def test_tables_give_each_rows_radius_and_level(strew, name):
    strew.write("decks.obj", DECK.format(3) + DECK.format(6))
    scene = {
        "level_gap": 2,
        "surfaces": FLOOR
        | {"decks": {"mesh": "decks.obj", "up": "z"}, "roof": {"plane": 9, "zone": {"rect": [0, 0, 12, 10]}}},
        "assets": {"person": PERSON, "crate": {"size": [0.6, 0.8], "z": [-0.3, 0.3]}},
        "layers": [
            {"name": "all", "assets": ["person", "crate"], "count": 80, "scale": [0.5, 1.5], "hints": {"level": "all"}},
            {"name": "marks", "at": [[12, 5]]},
        ],
    }
    found = READERS[name](strew.place(scene, "--format", name, "--no-preview").folder)
    for one in found:
        x, _, z = one.position
        floors = [0, 3, 6, 9] if x < 6 else [0, 9]
        assert int(one.columns["level"]) == sum(floor < z + 0.01 for floor in floors)
        radius = {"person": 0.2, "crate": 0.5, "": 0}[one.asset]
        assert float(one.columns["radius"]) == pytest.approx(radius * float(one.columns["scale"]))
    assert {int(one.columns["level"]) for one in found} == {1, 2, 3, 4}


def test_a_lists_own_radius_stands_in_the_tables(strew):
    write_csv(strew.folder / "points.csv", [["x", "y", "Radius"], [0, 0, 7]])
    scene = {"assets": {"person": PERSON}, "layers": [{"name": "it", "at": "points.csv", "assets": "person"}]}
    folder = strew.place(scene, "--format", "csv,gpkg", "--no-preview").folder
    for name in "csv", "gpkg":
        (one,) = READERS[name](folder)
        assert {key: int(value) for key, value in one.columns.items() if "radius" in key.lower()} == {"Radius": 7}
