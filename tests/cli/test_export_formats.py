"""What single formats promise beyond the poses."""

import shutil
from collections import Counter
from xml.etree import ElementTree

import jupedsim
import numpy as np
import pygltflib
import pyogrio
import pytest
import shapely
import trimesh
from folders import GROVE, as_batch, write_csv
from pxr import Usd, UsdGeom, UsdValidation
from readers import godot_sections, read_glb, read_jsonl, table_of, values_of

SVG = "{http://www.w3.org/2000/svg}"
WEDGE = "v 0 0 0\nv 4 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def triangles_in(folder, name):
    """Of the file's only mesh, with z up, in metres, and anticlockwise from outside."""
    if name == "usda":
        stage = Usd.Stage.Open(str(folder / "placements.usda"))
        (mesh,) = filter(None, map(UsdGeom.Mesh, stage.Traverse()))
        points = np.array(mesh.GetPointsAttr().Get()) * UsdGeom.GetStageMetersPerUnit(stage)
        return points[np.reshape(mesh.GetFaceVertexIndicesAttr().Get(), (-1, 3))]
    if name == "glb":
        gltf = pygltflib.GLTF2.load(folder / "placements.glb")
        (primitive,) = gltf.meshes[0].primitives
        points, accessor = values_of(gltf, primitive.attributes.POSITION), gltf.accessors[primitive.attributes.POSITION]
        assert [accessor.min, accessor.max] == [points.min(0).tolist(), points.max(0).tolist()]
        triangles = points[values_of(gltf, primitive.indices).reshape(-1, 3)]
    else:
        (surface,) = next(section for section in godot_sections(folder) if "_surfaces" in section)["_surfaces"]
        assert len(surface["vertex_data"]) == 20 * surface["vertex_count"]
        points = np.frombuffer(bytes(surface["vertex_data"]), "<f4", 3 * surface["vertex_count"])
        triangles = points.reshape(-1, 3, 3)[:, ::-1]
    return triangles[..., [0, 2, 1]] * [1, -1, 1]


@pytest.mark.parametrize("name", ["usda", "glb", "godot"])
@pytest.mark.parametrize(
    ("asset", "low", "high", "volume"),
    [
        ({"mesh": "wedge.obj", "unit_scale": 100, "rotate": [90, 0, 0]}, [0, 0, 0], [4, 2, 1], 8 / 6),
        ({"mesh": "wedge.obj", "unit_scale": 100, "up": "y", "radius": 10}, [0, -1, 0], [4, 0, 2], 8 / 6),
        ({"size": [400, 200], "z": [-50, 100], "rotate": [0, 90, 0]}, [-2, -1, -0.5], [2, 1, 1], 12),
        ({"semicircle": 100, "height": 200}, [-1, 0, 0], [1, 1, 2], np.pi),
        ({"radius": 100, "height": 75, "seats": "round"}, [-1, -1, 0], [1, 1, 0.75], 0.75 * np.pi),
    ],
)
def test_the_folder_alone_gives_an_assets_mesh_or_a_stand_in(strew, name, asset, low, high, volume):
    wedge = strew.write("wedge.obj", WEDGE)
    scene = {"units": "cm", "assets": {"thing": asset}, "layers": [{"name": "one", "at": [[0, 0]], "assets": "thing"}]}
    folder = strew.place(scene, "--no-preview").folder
    wedge.unlink()
    strew("export", "out", "--format", name)
    triangles = triangles_in(folder, name)
    assert [*triangles.min((0, 1)), *triangles.max((0, 1))] == pytest.approx(low + high, abs=1e-6)
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(volume, rel=0.02)


def test_usd_passes_its_own_validators_and_bounds_its_instances(strew):
    stage = Usd.Stage.Open(str(strew.place(GROVE, "--format", "usda").folder / "placements.usda"))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert [error.GetErrorAsString() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []
    assert UsdGeom.GetStageUpAxis(stage) == "Z"
    litter = UsdGeom.PointInstancer.Get(stage, "/strew/litter")
    stated, found = np.array(litter.GetExtentAttr().Get()), np.array(litter.ComputeExtentAtTime(0, 0))
    assert np.abs(stated - found).max() < 3
    positions = np.array(litter.GetPositionsAttr().Get())
    assert np.all(stated[0] < positions.min(0)) and np.all(stated[1] > positions.max(0))
    halves, floats = litter.GetOrientationsAttr().Get(), litter.GetOrientationsfAttr().Get()
    assert np.array(halves, float) == pytest.approx(np.array(floats), abs=1e-3)


def test_glb_keeps_the_order_of_more_rows_than_are_held_at_once(strew):
    layer = {
        "name": "all",
        "zone": {"rect": [0, 0, 4000, 4000]},
        "count": 1_200_000,
        "assets": {"a": 5, "b": 3, "c": 2},
    }
    output = strew.place({"assets": {name: {} for name in "abc"}, "layers": [layer]}, "--format", "glb", "--no-preview")
    gltf = pygltflib.GLTF2.load(output.folder / "placements.glb")
    for asset, node in enumerate(gltf.nodes[:3]):
        attributes = node.extensions["EXT_mesh_gpu_instancing"]["attributes"]
        rows = output.rows[output.rows["asset"] == asset]
        assert np.array_equal(values_of(gltf, attributes["_ID"]).view("<u8")[:, 0], rows["id"])
        assert np.array_equal(values_of(gltf, attributes["TRANSLATION"])[:, 0], rows["x"].astype("f4"))


def test_a_reader_with_no_instancing_puts_every_node_in_its_place(strew):
    output = strew.place(GROVE, "--format", "glb-nodes", "--no-preview")
    scene = trimesh.load_scene(output.folder / "placements.nodes.glb")
    assert len(scene.graph.nodes_geometry) == len(output.rows)
    for row in output.layer("firs"):
        matrix, geometry = scene.graph[f"fir_{row['id']}"]
        low, high = scene.geometry[geometry].copy().apply_transform(matrix).bounds
        assert (low + high)[::2] / 2 == pytest.approx([row["x"], -row["y"]], abs=1e-4)
        assert [low[1], high[1]] == pytest.approx([row["z"], row["z"] + 5 * row["scale"]], abs=1e-4)


def test_map_formats_name_their_system(strew):
    layers = [{"name": "trees", "at": [[683210, 5535110]]}]
    folder = strew.place({"crs": "EPSG:25832", "layers": layers}, "--format", "gpkg,geojson").folder
    assert pyogrio.read_info(folder / "placements.gpkg")["crs"] == "EPSG:25832"
    assert pyogrio.read_info(folder / "placements.gpkg")["capabilities"]["fast_spatial_filter"]
    assert pyogrio.read_info(folder / "placements.geojson")["crs"] in ("EPSG:4326", "EPSG:4979", "OGC:CRS84")
    strew.place({"units": "cm", "layers": layers}, "--format", "gpkg,geojson")
    for file in ["placements.gpkg", "placements.geojson"]:
        crs = pyogrio.read_info(folder / file)["crs"]
        assert crs.startswith("LOCAL_CS") and "0.01" in crs


def test_jupedsim_accepts_a_crowd_in_a_real_floor_plan(strew, shared):
    plan = shared / "data/wkt/BUW.wkt"
    layer = {"name": "agents", "zone": {"file": str(plan)}, "assets": "person", "count": 3000}
    scene = {"assets": {"person": {"radius": 0.2, "height": 1.8}}, "layers": [layer]}
    folder = strew.place(scene, "--format", "jsonl", "--strict", "--no-preview").folder
    simulation = jupedsim.Simulation(
        model=jupedsim.CollisionFreeSpeedModel(), geometry=shapely.from_wkt(plan.read_text())
    )
    agents = [tuple(agent.position[:2]) for agent in read_jsonl(folder)]
    stage = simulation.add_waypoint_stage(agents[0], 1)
    journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))

    def add(position):
        parameters = jupedsim.CollisionFreeSpeedModelAgentParameters
        simulation.add_agent(parameters(position=position, radius=0.2, journey_id=journey, stage_id=stage))

    for position in agents:
        add(position)
    assert simulation.agent_count() == 3000
    with pytest.raises(RuntimeError, match="too close"):  # So it does check.
        add((agents[5][0] + 0.01, agents[5][1]))


def test_menge_gets_agents_and_goals_by_nav_mesh_group(strew, shared):
    shutil.copy(shared / "data/menge/navMeshPlacement/simple_NM.txt", strew.folder / "floors.nav")
    write_csv(strew.folder / "goals.csv", [["x", "y", "capacity"], [-2.975, -0.868, 4]])
    twins = {"at": [[-2.037, -0.908]], "assets": "person", "collision": "disabled", "contain": "pivot", "headroom": 0}
    layers = [
        twins | {"name": "below", "hints": {"nav_mesh": "ramp"}},
        twins | {"name": "above"},
        {"name": "Exit goals", "at": "goals.csv"},
        {"name": "flags", "assets": "flag", "count": 30, "hints": {"level": "all"}},
    ]
    assets = {"person": {"radius": 0.21}, "flag": {"class": "goal"}}
    scene = {"surfaces": {"hall": {"navmesh": "floors.nav"}}, "assets": assets, "layers": layers}
    output = strew.place(scene, "--format", "menge", "--strict")

    crowd = ElementTree.parse(output.folder / "placements.xml").getroot()
    assert [one.get("group_name") for one in crowd.iter("Generator")] == ["ramp", "upper"]
    assert [(agent.get("p_x"), agent.get("p_y")) for agent in crowd.iter("Agent")] == [("-2.037", "-0.908")] * 2
    radii = {profile.get("name"): profile.find("Common").get("r") for profile in crowd.iter("AgentProfile")}
    assert [radii[selector.get("name")] for selector in crowd.iter("ProfileSelector")] == ["0.21"] * 2

    behavior = ElementTree.parse(output.folder / "placements.behavior.xml").getroot()
    assert {one.get("name") for one in crowd.iter("StateSelector")} <= {
        one.get("name") for one in behavior.iter("State")
    }
    exits, *flags = behavior.iter("GoalSet")
    assert [(goal.get("x"), goal.get("capacity")) for goal in exits] == [("-2.975", "4")]
    surfaces = [surface["name"] for surface in output.manifest["surfaces"]]
    expected = {(surfaces[row["surface"]], np.float32(row["x"]), np.float32(row["y"])) for row in output.layer("flags")}
    assert {
        (one.get("surface"), np.float32(goal.get("x")), np.float32(goal.get("y"))) for one in flags for goal in one
    } == expected
    assert len(flags) > 1


def on_plan(root, element, x, y):
    """In the scene's centimetres."""
    left, top = map(float, root.get("data-origin").split())
    return left + float(element.get(x)), top - float(element.get(y))


def test_a_floor_plan_has_every_seat_and_each_name_on_its_own(strew):
    names = ["Ada King, Countess of Lovelace", "<b>Bo</b> & Co", "Émile", "D"]
    write_csv(
        strew.folder / "guests.csv", [["id", "name"], *([f"g{i}", name] for i, name in enumerate(names)), ["g9", ""]]
    )
    write_csv(strew.folder / "tables.csv", [["x", "y", "name"], [200, 300, "Rose"], [700, 450, "Tulip"]])
    table = {"radius": 80, "height": 75, "seats": {"style": "round", "count": 6}}
    layers = [
        {"name": "tables", "at": "tables.csv", "assets": "table"},
        {"name": "guests", "on_seats_of": "tables", "assets": "chair", "occupants": "guests.csv"},
    ]
    scene = {"units": "cm", "assets": {"table": table, "chair": {"radius": 20}}, "layers": layers}
    output = strew.place(scene, "--format", "svg,jsonl")
    root = ElementTree.parse(output.folder / "placements.svg").getroot()
    seats = np.array(
        [on_plan(root, one, "cx", "cy") for one in root.iter(f"{SVG}circle") if one.get("class") == "seat"]
    )
    labels = {"".join(one.itertext()): on_plan(root, one, "x", "y") for one in root.find(".//*[@class='names']")}
    assert len(seats) == 12 and set(labels) == {*names, "g9", "Rose", "Tulip"}
    assert labels["Tulip"] == pytest.approx((700, 450), abs=12)
    guests = {str(row["id"]): (row["x"], row["y"]) for row in output.layer("guests")}
    for guest in table_of(output.folder / "seating.csv"):
        assert labels[guest["name"] or guest["id"]] == pytest.approx(guests[guest["placement"]], abs=8)
        assert np.linalg.norm(seats - guests[guest["placement"]], axis=1).min() < 0.02
    assert {one.columns["guest"] for one in read_jsonl(output.folder)} == {None, "g0", "g1", "g2", "g3", "g9"}


def test_plans_and_crowds_keep_levels_and_scenes_apart(strew):
    floors = {name: {"plane": z, "zone": {"rect": [0, 0, 10, 10]}} for name, z in [("low", 0), ("high", 4)]}
    layers = [{"name": f"on {name}", "surface": name, "count": count} for name, count in [("low", 5), ("high", 8)]]
    folder = as_batch(strew, {"surfaces": floors, "layers": layers}, [3, 4]).folder
    strew("export", "out", "--format", "svg,menge,glb", "--edited")
    panels = ElementTree.parse(folder / "placements.svg").findall(f"{SVG}g")
    found = [(one.get("data-scene"), one.get("data-level"), len(one.findall(".//*[@data-id]"))) for one in panels]
    assert found == [("3", "1", 5), ("3", "2", 8), ("4", "1", 5), ("4", "2", 8)]
    assert len({one.get("transform") for one in panels}) == 4
    groups = ElementTree.parse(folder / "placements.xml").findall("AgentGroup")
    found = Counter(
        (one.get("scene"), one.find("Generator").get("group_name")) for one in groups for _ in one.iter("Agent")
    )
    assert found == {("3", "low"): 5, ("3", "high"): 8, ("4", "low"): 5, ("4", "high"): 8}
    assert len(read_glb(folder)) == 26
