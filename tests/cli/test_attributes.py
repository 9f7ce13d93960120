"""A layer's `attributes` as columns of the folder, and of every export."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import Output
from folders import save_rows, write_csv
from numpy.lib import recfunctions
from readers import READERS, godot_sections

ZONE = {"rect": [0, 0, 40, 30]}
NAMES = ["tint", "height", "Wear", "shade", "tiny", "last"]
STAND = {
    "seed": 4,
    "surfaces": {"slope": {"plane": [[0, 0, 1], [10, 0, 3], [0, 10, 2]]}},
    "assets": {"fir": {"radius": 0.4}, "oak": {"radius": 0.5}, "rock": {"size": [1, 0.5]}},
    "layers": [
        {
            "name": "trees",
            "zone": ZONE,
            "assets": ["fir", "oak"],
            "density": 0.05,
            "attributes": {"tint": [0, 1], "height": {"terrain": "altitude", "times": 2}},
        },
        {"name": "marks", "at": [[50, 1], [51, 2]]},
        {
            "name": "rocks",
            "zone": ZONE,
            "assets": "rock",
            "count": 25,
            "attributes": {"Wear": [-3, -2], "tint": 0.25, "shade": [0, 1], "tiny": [0, 1e-7], "last": [5, 6]},
        },
    ],
}


def columns_of(output):
    """By scene, layer and id, the attributes that are not NaN."""
    names = output.manifest["attributes"]
    return {
        (
            int(row["scene"]) if "scene" in row.dtype.names else None,
            output.manifest["layers"][row["layer"]]["name"],
            int(row["id"]),
        ): {name: float(row[name]) for name in names if not math.isnan(row[name])}
        for row in output.rows
    }


def numbers_in(columns, names):
    """Each format has its own empty cell. glTF's instance attributes are in capitals."""
    cells = {name: columns.get(name, columns.get("_" + name.upper())) for name in names}
    return {name: float(cell) for name, cell in cells.items() if cell not in (None, "") and not math.isnan(float(cell))}


def test_the_columns_are_all_layers_names_and_nan_where_a_layer_has_none(strew):
    output = strew.place(STAND, "--no-preview")
    assert output.rows.dtype.descr[17:] == [(name, "<f4") for name in NAMES] and output.manifest["attributes"] == NAMES
    trees, marks, rocks = map(output.layer, ("trees", "marks", "rocks"))
    assert trees["height"] == pytest.approx(2 * (1 + 0.2 * trees["x"] + 0.1 * trees["y"]), rel=1e-6)
    assert 0 <= trees["tint"].min() < 0.2 and 0.8 < trees["tint"].max() <= 1
    assert set(rocks["tint"]) == {0.25} and np.all((rocks["Wear"] >= -3) & (rocks["Wear"] <= -2))
    for rows, absent in (trees, NAMES[2:]), (marks, NAMES), (rocks, ["height"]):
        assert len(rows) > 1 and [name for name in NAMES if np.isnan(rows[name]).any()] == absent
        assert all(np.isnan(rows[name]).all() for name in absent)
    strew("verify", "out")


def test_attributes_move_nothing_and_count_in_the_digest(strew):
    layers = [{key: layer[key] for key in layer if key != "attributes"} for layer in STAND["layers"]]
    plain = strew.place(STAND | {"layers": layers}, "--no-preview", out="plain")
    output = strew.place(STAND, "--no-preview")
    assert plain.rows.dtype.itemsize == 83 and "attributes" not in plain.manifest
    assert recfunctions.repack_fields(output.rows[list(plain.rows.dtype.names)]).tobytes() == plain.rows.tobytes()
    output.rows["tint"][0] /= 2
    save_rows(output, output.rows)
    assert "digest" in strew("verify", "out", status=1).stdout
    assert "--edited" in strew("export", "out", "--format", "csv", status=2).stderr


def test_the_most_columns_with_the_longest_names_load_in_numpy(strew):
    names = [f"a{i:062}" for i in range(64)]
    output = strew.place(
        {"layers": [{"name": "it", "at": [[0, 0]], "attributes": dict(zip(names, range(64), strict=True))}]}
    )
    assert output.rows[names].tolist() == [tuple(range(64))]
    strew("verify", "out")


def test_windows_and_batches_have_the_whole_runs_values(strew):
    whole = strew.place(STAND, "--no-preview", out="whole").rows
    window = strew.place(STAND, "--no-preview", "--window", "5,5,30,20").rows
    inside = whole[(whole["x"] >= 5) & (whole["x"] < 30) & (whole["y"] >= 5) & (whole["y"] < 20)]
    assert len(inside) > 10 and window.tobytes() == inside.tobytes()
    for flags, expected in ([], whole), (["--window", "5,5,30,20"], inside):
        strew("batch", "scene.yaml", "--seeds", "3:6", "-o", "batch", *flags)
        rows = np.load(strew.folder / "batch/placements.npy")
        assert rows.dtype.names == (*whole.dtype.names, "scene")
        own = rows[rows["scene"] == 4][list(whole.dtype.names)]
        assert recfunctions.repack_fields(own).tobytes() == expected.tobytes()
        strew("verify", "batch")


@pytest.mark.parametrize("command", [["run"], ["batch", "--seeds", "7:9"]])
def test_every_export_has_each_objects_values_exactly(strew, command):
    strew(*command, strew.write("scene.yaml", STAND), "-o", "out", "--format", ",".join([*READERS, "menge"]))
    output = Output(strew.folder / "out", None)
    expected = columns_of(output)
    for name, read in READERS.items():
        found = {(one.scene, one.layer, one.id): numbers_in(one.columns, NAMES) for one in read(output.folder)}
        assert found == expected, name
    found = {
        (group.get("scene") and int(group.get("scene")), group.get("layer"), int(agent.get("id"))): numbers_in(
            agent.attrib, NAMES
        )
        for group in ElementTree.parse(output.folder / "placements.xml").iter("AgentGroup")
        for agent in group.iter("Agent")
    }
    assert found == expected
    assert "e-" not in (output.folder / "placements.unreal.csv").read_text()


def test_godots_custom_data_are_a_layers_first_four_attributes(strew):
    output = strew.place(STAND, "--format", "godot", "--no-preview")
    sections = godot_sections(output.folder)
    resources = {section["id"]: section for section in sections if "id" in section}
    expected = {"trees": ["tint", "height"], "marks": [], "rocks": ["tint", "Wear", "shade", "tiny"]}
    nodes = [section for section in sections if section.get("type") == "MultiMeshInstance3D"]
    assert {node["parent"] for node in nodes} == set(expected)
    for node in nodes:
        names, multimesh = expected[node["parent"]], resources[node["multimesh"][0]]
        assert node.get("metadata/custom_data", []) == names and multimesh.get("use_custom_data", False) == bool(names)
        rows = output.layer(node["parent"])
        rows = rows[np.isin(rows["id"], np.array(node["metadata/ids"], np.uint64))]
        custom = np.array(multimesh["buffer"], np.float32).reshape(len(rows), -1)[:, 12:]
        assert custom.tolist() == [[*(row[name] for name in names), 0, 0, 0][:4] if names else [] for row in rows]


def test_edited_and_added_columns_reach_every_export(strew):
    output = strew.place(STAND, "--no-preview")
    rows = recfunctions.drop_fields(output.rows, "last", usemask=False)
    rows["tint"][::2] = np.nan
    rows["height"] = np.arange(len(rows))
    save_rows(output, recfunctions.append_fields(rows, "plot", np.arange(len(rows)) % 7, usemask=False))
    names = output.manifest["attributes"] = [*NAMES[:-1], "plot"]
    strew("export", "out", "--format", ",".join(READERS), "--edited")
    for name, read in READERS.items():
        found = {(None, one.layer, one.id): numbers_in(one.columns, names) for one in read(output.folder)}
        assert found == columns_of(output), name


def test_a_lists_column_makes_way_for_an_attribute_of_its_name(strew):
    write_csv(strew.folder / "points.csv", [["x", "y", "Tint"], [0, 0, 7]])
    scene = {"layers": [{"name": "it", "at": "points.csv", "attributes": {"tint": 0.5}}]}
    folder = strew.place(scene, "--format", ",".join(READERS), "--no-preview").folder
    for name, read in READERS.items():
        assert numbers_in(read(folder)[0].columns, ["tint", "source_Tint"]) == {"tint": 0.5, "source_Tint": 7}, name
