"""What every format promises: the rows, in its own space, and users' text as it was."""

import copy
import math
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest
from folders import GROVE, HOSTILE, as_batch, write_csv
from PIL import Image
from readers import READERS, matrix_of
from scipy import ndimage

every_format = pytest.mark.parametrize("name", READERS)

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
# Their axes, and their unit in metres.
SPACES = {"glb": (Y_UP, 1), "glb-nodes": (Y_UP, 1), "godot": (Y_UP, 1), "unreal": (np.diag([1, -1, 1]), 0.01)}


def check_against_rows(output, name, metres=1.0, to_map=None):
    axes, unit = SPACES.get(name, (np.eye(3), metres))
    found = {(one.scene, one.layer, one.id): one for one in READERS[name](output.folder)}
    assert len(found) == len(output.rows) > 0
    for row in output.rows:
        scene = int(row["scene"]) if "scene" in row.dtype.names else None
        one = found[scene, output.manifest["layers"][row["layer"]]["name"], int(row["id"])]
        asset = output.manifest["assets"][row["asset"]] if row["asset"] >= 0 else {}
        assert [one.asset, one.model, one.kind] == [asset.get(key, "") for key in ("name", "model", "class")]
        position = axes.T @ (to_map(*one.position) if to_map else one.position) * unit
        assert math.dist(position, [row[axis] * metres for axis in "xyz"]) < 1e-4
        rotation = matrix_of(*(row[field] for field in ("qx", "qy", "qz", "qw", "scale")))
        assert np.abs(axes.T @ one.rotation @ axes - rotation).max() < 1e-5


@every_format
def test_one_pose_comes_out_in_each_formats_own_convention(strew, name):
    rows = np.array([[-1, -44, 68], [76, 23, 16], [-28, 64, 41]]) / 81
    angles = np.degrees([np.arctan2(64, 41), np.arcsin(28 / 81), np.arctan2(76, -1)]).tolist()
    scene = {
        "surfaces": {"floor": {"plane": 3}},
        "assets": {"box": {"size": [1, 1], "height": 1, "rotate": angles}},
        "layers": [{"name": "one", "at": [[1, 2]], "assets": "box", "grounding": "pivot"}],
    }
    y_up = [1, 3, -2], matrix_of(2, 5, -4, 6)
    expected = {"glb": y_up, "glb-nodes": y_up, "godot": y_up, "unreal": ([100, -200, 300], matrix_of(-2, 4, -5, 6))}
    position, rotation = expected.get(name, ([1, 2, 3], rows))
    (found,) = READERS[name](strew.place(scene, "--format", name, "--no-preview").folder)
    assert found.position.tolist() == position
    assert found.rotation == pytest.approx(rotation, abs=1e-6)


@every_format
def test_every_row_is_there_with_its_pose_and_labels(strew, name):
    output = strew.place(GROVE, "--format", name, "--no-preview")
    assert output.rows["id"].max() > 2**32
    check_against_rows(output, name)


def test_leaning_and_sunken_objects_along_a_line_need_no_zone(strew):
    layer = {"name": "posts", "assets": "fir", "along": {"of": {"arc": [300, 40, 30, 0, 200]}, "every": 6}}
    scene = GROVE | {"layers": [layer | {"lean": [5, 10], "sink": [0.1, 0.3]}]}
    output = strew.place(scene, "--format", ",".join([*READERS, "svg", "menge"]))
    for name in READERS:
        check_against_rows(output, name)
    plan = ElementTree.parse(output.folder / "placements.svg").find(".//*[@data-layer='posts']")
    assert len(plan) == len(output.rows) > 15
    picture = np.asarray(Image.open(output.folder / "preview.png").convert("RGB")).astype(int)
    assert ndimage.label(np.ptp(picture, axis=-1) > 45)[1] >= len(output.rows)
    strew("view", "out")


@every_format
@pytest.mark.parametrize(("units", "metres"), [("cm", 0.01), ("ft", 0.3048)])
def test_units_are_kept_or_converted(strew, name, units, metres):
    check_against_rows(strew.place(GROVE | {"units": units}, "--format", name, "--no-preview"), name, metres)


@every_format
def test_map_coordinates_stay_good_to_a_tenth_of_a_millimetre(strew, name):
    layer = {"name": "trees", "zone": {"rect": [683210, 5535110, 683510, 5535410]}, "count": 200}
    scene = {"crs": "EPSG:25832", "surfaces": {"ground": {"plane": 351.25}}, "layers": [layer]}
    to_map = pyproj.Transformer.from_crs("OGC:CRS84", "EPSG:25832").transform if name == "geojson" else None
    check_against_rows(strew.place(scene, "--format", name, "--no-preview"), name, to_map=to_map)


@every_format
def test_a_batchs_scenes_stay_apart(strew, name):
    output = as_batch(strew, GROVE, [0, 7, 2**40 + 1])
    strew("export", "out", "--format", name, "--edited")
    check_against_rows(output, name)


def hostile_scene(strew):
    points = [[i, 0, name, name, "007", 1.5 * i, f"-{i + 1}"] for i, name in enumerate(HOSTILE)]
    write_csv(strew.folder / "points.csv", [["x", "y", "asset", "note", "code", "speed", "ID"], *points])
    write_csv(strew.folder / "odd.csv", [["x", "y", "NOTE", "fid", *HOSTILE], [9, 9, "other", "f", *HOSTILE]])
    alike = ["a b", "a_b", "A_B", "point", "_assets", "Prototypes"]  # As identifiers, some would be the same.
    names = HOSTILE + alike
    layers = [{"name": name, "at": [[i, 5]], "assets": name} for i, name in enumerate(names)]
    return {
        "assets": {name: {"radius": 0.2, "model": name, "class": name} for name in names},
        "layers": [*layers, {"name": "listed", "at": "points.csv"}, {"name": "odd", "at": "odd.csv"}],
    }


@every_format
def test_users_text_stays_text(strew, name):
    output = strew.place(hostile_scene(strew), "--format", name, "--no-preview")
    check_against_rows(output, name)
    found = READERS[name](output.folder)
    listed = sorted((one for one in found if one.layer == "listed"), key=lambda one: one.id)
    assert [float(one.columns["speed"]) for one in listed] == [0, 1.5, 3, 4.5]
    assert [int(one.columns.get("source_ID", one.columns.get("ID"))) for one in listed] == [-1, -2, -3, -4]
    if name != "ply":
        assert [(one.columns["note"], one.columns["code"]) for one in listed] == [(text, "007") for text in HOSTILE]
        (odd,) = (one for one in found if one.layer == "odd")
        assert {"other", "f", *HOSTILE} <= set(odd.columns.values())


@every_format
def test_a_column_may_have_a_name_that_means_something_to_the_format(strew, name):
    columns = ["the end_header", "end header", "indices", "rowid", "geom", "geometry", "xmlns", "Transform", "id low"]
    write_csv(strew.folder / "points.csv", [["x", "y", *columns], [0, 0, *range(10, 10 + len(columns))]])
    output = strew.place({"layers": [{"name": "it", "at": "points.csv"}]}, "--format", name, "--no-preview")
    check_against_rows(output, name)
    (found,) = READERS[name](output.folder)
    assert set(range(10, 10 + len(columns))) <= {float(one) for one in found.columns.values() if str(one)[:1] == "1"}
    if name == "ply":
        assert (output.folder / "placements.ply").read_bytes().count(b"end_header") == 1


def test_a_zero_byte_does_not_end_a_name(strew):
    scene = {"layers": [{"name": "a\0b", "at": [[0, 0]]}]}
    folder = strew.place(scene, "--format", "gpkg,usda,jsonl", "--no-preview").folder
    assert [READERS[name](folder)[0].layer for name in ["gpkg", "usda", "jsonl"]] == ["a\ufffdb", "a\ufffdb", "a\0b"]


@pytest.mark.parametrize("name", ["gpkg", "geojson"])
def test_a_map_export_names_the_crs_that_it_does_not_know(strew, name):
    strew.place(GROVE | {"crs": "EPSG:0"}, "--no-preview")
    assert "`crs` EPSG:0 is not" in strew("export", "out", "--format", name, status=2).stderr


def test_users_text_stays_text_in_xml(strew):
    folder = strew.place(hostile_scene(strew), "--format", "svg,menge", "--no-preview").folder
    plan = ElementTree.parse(folder / "placements.svg")
    assert set(HOSTILE) <= {group.get("data-asset") for group in plan.iter()}
    crowd = ElementTree.parse(folder / "placements.xml")
    assert set(HOSTILE) <= {group.get("layer") for group in crowd.iter("AgentGroup")}
    assert set(HOSTILE) <= {agent.get("note") for agent in crowd.iter("Agent")}


def test_no_cell_is_a_formula(strew):
    folder = strew.place(hostile_scene(strew), "--format", "csv,unreal", "--no-preview").folder
    for file in ["placements.csv", "placements.unreal.csv"]:
        text = (folder / file).read_text()
        assert text.count("=1+1") == text.count("'=1+1") > 0


def test_characters_that_are_not_text_leave_every_file_readable(strew):
    (strew.folder / "points.csv").write_bytes(b"x,y,name\n0,0,M\xef\xbf\xbdller \x01\xef\xbf\xbf\n")
    names = ["jsonl", "gpkg", "geojson", "usda", "glb", "godot"]
    scene = {"layers": [{"name": "guests", "at": "points.csv"}]}
    folder = strew.place(scene, "--format", ",".join([*names, "svg", "menge"]), "--no-preview").folder
    assert {READERS[name](folder)[0].columns["name"] for name in names} == {"M\ufffdller \x01\uffff"}
    label = ElementTree.parse(folder / "placements.svg").find(".//*[@class='names']/*")
    agent = ElementTree.parse(folder / "placements.xml").find(".//Agent")
    assert "".join(label.itertext()) == agent.get("name") == "M\ufffdller \ufffd\ufffd"


def test_an_empty_output_gives_files_that_open(strew):
    scene = copy.deepcopy(GROVE)
    scene["layers"] = [scene["layers"][1] | {"exclude": {"rect": [-50, -50, 50, 50]}}]
    folder = strew.place(scene, "--format", ",".join([*READERS, "svg", "menge"]), "--no-preview").folder
    assert {name: read(folder) for name, read in READERS.items()} == {name: [] for name in READERS}
    roots = [ElementTree.parse(folder / f"placements.{end}").getroot().tag for end in ("svg", "xml", "behavior.xml")]
    assert roots == ["{http://www.w3.org/2000/svg}svg", "Experiment", "BFSM"]
