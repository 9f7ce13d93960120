"""The origin of exports, their tiles, and a choice of layers or of a scene."""

import json
import shutil
from xml.etree import ElementTree

import mujoco
import numpy as np
import plyfile
import pygltflib
import pytest
from folders import GROVE, files_up_to, save_rows, tree
from numpy.lib import recfunctions
from readers import READERS, table_of

EAST, NORTH = 385_000, 6_671_000
WOODS = {"name": "woods", "zone": {"rect": [EAST, NORTH, EAST + 800, NORTH + 400]}, "assets": "fir", "count": 40}
ON_A_MAP = {
    "surfaces": {"hill": {"plane": [[EAST, NORTH, 0], [EAST + 800, NORTH, 80], [EAST, NORTH + 400, 0]]}},
    "assets": {"fir": {"radius": 0.5, "height": 9}, "hut": {"size": [4, 3], "height": 3}},
    "layers": [
        WOODS | {"attributes": {"age": [1, 90]}},
        {"name": "huts", "at": [[EAST + 200, NORTH + 200], [EAST + 600, NORTH + 100]], "assets": "hut"},
        {"name": "gardens", "around": {"layer": "huts", "radius": [5, 20]}, "count": 4, "assets": "fir"},
    ],
}


def position_in(name, row, origin):
    """Where a format's readers should find a row, in its own axes."""
    x, y, z = row["x"], row["y"], row["z"]
    if name == "unreal":
        return 100 * (np.array([x, y, z]) - origin) * [1, -1, 1]
    return np.array([x, z, -y] if name in ("glb", "glb-nodes", "godot") else [x, y, z])


def read_tile(strew, file, name):
    """The readers know a format by the name of its whole file."""
    alone = strew.folder / "alone"
    alone.mkdir(exist_ok=True)
    shutil.copy(file, alone / ("placements." + file.name.split(".", 1)[1]))
    return READERS[name](alone)


def index_of(folder):
    return json.loads((folder / "tiles/index.json").read_text())


def origins_in(folder, stem="placements"):
    """As each format states it, in the scene's axes."""
    gltf = pygltflib.GLTF2.load(folder / f"{stem}.glb")
    x, z, south = gltf.nodes[gltf.scenes[gltf.scene].nodes[0]].translation
    ply = (folder / f"{stem}.ply").read_bytes().split(b"comment origin ")[1].split(b"\n")[0]
    return [[x, -south, z], list(map(float, ply.split()))]


def test_tiles_reassemble_to_the_whole_about_one_origin(strew):
    output = strew.place(ON_A_MAP, "--no-preview")
    origin = [EAST + 50, NORTH - 25.5, 10]
    strew("export", "out", "--format", ",".join(READERS), "--tile", 200, "--origin", ",".join(map(str, origin)))
    index, layers = index_of(output.folder), [layer["name"] for layer in output.manifest["layers"]]
    assert index["origin"] == index["unreal_origin"] == origin and index["size"] == 200 and len(index["tiles"]) > 4
    listed = [file for tile in index["tiles"] for file in tile["files"].values()]
    assert sorted(path.name for path in (output.folder / "tiles").iterdir()) == sorted([*listed, "index.json"])
    for tile in index["tiles"]:
        column, row = tile["column"], tile["row"]
        assert tile["bounds"] == [200 * column, 200 * row, 200 * column + 200, 200 * row + 200]
        assert origins_in(output.folder / "tiles", f"placements_{column}_{row}") == [origin, origin]
        # One hut stands on a corner of four tiles, and its gardens are in the others.
        own = output.rows[(output.rows["x"] // 200 == column) & (output.rows["y"] // 200 == row)]
        expected = {(layers[one["layer"]], int(one["id"])): one for one in own}
        for name in READERS:
            found = read_tile(strew, output.folder / "tiles" / tile["files"][name], name)
            assert sorted((one.layer, one.id) for one in found) == sorted(expected), name
            for one in found:
                assert one.position == pytest.approx(position_in(name, expected[one.layer, one.id], origin), abs=1e-4)
                if one.layer == "woods":
                    age = one.columns["_AGE" if name == "glb" else "age"]
                    assert np.float32(age) == expected[one.layer, one.id]["age"], name
    assert sum(tile["count"] for tile in index["tiles"]) == len(output.rows) == 50


def test_the_default_origin_holds_still_under_edits_of_rules_and_a_window(strew):
    def origin_of(scene, *flags):
        output = strew.place(scene, "--no-preview", "--format", "glb,ply,unreal", *flags)
        assert origins_in(output.folder) == [output.manifest["origin"]] * 2
        first = READERS["unreal"](output.folder)[0]
        assert first.position == pytest.approx(position_in("unreal", output.rows[0], [0, 0, 0]), abs=1e-3)
        return output.manifest["origin"]

    middle = [EAST + 400, NORTH + 200, 0]
    assert origin_of(ON_A_MAP) == middle
    assert origin_of(ON_A_MAP, "--window", f"{EAST},{NORTH},{EAST + 300},{NORTH + 300}", "--seed", 4) == middle
    assert origin_of(ON_A_MAP | {"layers": [WOODS | {"altitude": [0, 15], "margin": 20}]}) == middle
    zones = {"west": {"rect": [EAST, NORTH, EAST + 99, NORTH + 99]}, "all": WOODS["zone"]}
    assert origin_of(ON_A_MAP | {"zones": zones, "layers": [WOODS | {"zone": "west"}]}) == middle
    assert origin_of(GROVE) == [0, 0, 0]


def test_a_stated_origin_reaches_each_format_that_has_one_and_changes_no_row(strew):
    plain = strew.place(ON_A_MAP, "--no-preview", out="plain")
    key, flag = [EAST, NORTH, 5], [EAST + 1, NORTH - 2, 0.5]
    text = ",".join(map(str, flag))
    for of_run, of_export, origin in ((), (), key), (("--origin", text), (), flag), ((), ("--origin", text), flag):
        output = strew.place(ON_A_MAP | {"origin": key}, "--no-preview", *of_run)
        assert output.manifest["origin"] == (flag if of_run else key)
        assert output.manifest["digest"] == plain.manifest["digest"]
        strew("export", "out", "--format", "glb,ply,unreal,menge", *of_export)
        menge = ElementTree.parse(output.folder / "placements.xml").getroot().get("origin")
        assert [*origins_in(output.folder), list(map(float, menge.split()))] == [origin] * 3
        first = READERS["unreal"](output.folder)[0]
        assert first.position == pytest.approx(position_in("unreal", output.rows[0], origin), abs=1e-3)
        strew("verify", "out")
    assert "floats step by 0.5 m" in strew("export", "out", "--format", "ply", "--origin", "0,0,0").stderr


def test_one_scene_of_a_batch_is_exported_as_its_own_run_would_be(strew):
    flags = "--format", "csv,glb,usda,svg,mjcf,jsonl", "--layers", "gardens,woods"
    alone = strew.place(ON_A_MAP, "--seed", 6, "--no-preview", *flags, out="alone")
    strew("batch", "scene.yaml", "--seeds", "5:8", "-o", "out", "--no-preview")
    printed = strew("export", "out", "--scene", 6, *flags).stdout.split()[1::2]
    assert len(printed) == 6
    for path in printed:
        assert (strew.folder / path).read_bytes() == (alone.folder / path.removeprefix("out/")).read_bytes(), path
    found = [(one.layer, one.id) for one in READERS["csv"](alone.folder)]
    assert found == [(name, id) for name in ("woods", "gardens") for id in alone.layer(name)["id"]]


def test_a_batchs_tiles_keep_their_scenes_and_the_columns_that_were_added(strew):
    strew.write("scene.yaml", GROVE)
    strew("batch", "scene.yaml", "--seeds", "0:3", "-o", "out", "--no-preview")
    rows = np.load(strew.folder / "out/placements.npy")
    rows = recfunctions.append_fields(rows, "note", [f"n{i}" for i in range(len(rows))], "<U5", usemask=False)
    np.save(strew.folder / "out/placements.npy", rows[list(reversed(rows.dtype.names))].astype(rows.dtype.descr[::-1]))
    assert "--edited" in strew("export", "out", "--format", "csv", "--tile", 16, status=2).stderr
    strew("export", "out", "--format", "csv,svg,mjcf", "--tile", 16, "--layers", "litter", "--edited")
    tiles = index_of(strew.folder / "out")["tiles"]
    assert min(tile["column"] for tile in tiles) == -2
    found = [one for tile in tiles for one in table_of(strew.folder / "out/tiles" / tile["files"]["csv"])]
    expected = rows[rows["layer"] == 1][["scene", "id", "x", "note"]].tolist()
    assert sorted((int(one["scene"]), int(one["id"]), float(one["x"]), one["note"]) for one in found) == expected


def test_a_row_on_an_edge_is_within_the_bounds_that_the_index_gives(strew):
    grid = {"origin": [-3, 0], "step": [0.1, 1], "shape": [61, 1]}
    output = strew.place({"layers": [{"name": "posts", "grid": grid}]}, "--no-preview")
    output.rows["x"] = np.arange(-30, 31) / 10
    save_rows(output, output.rows)
    strew("export", "out", "--format", "csv", "--tile", 0.1, "--edited")
    tiles = index_of(output.folder)["tiles"]
    assert sum(tile["count"] for tile in tiles) == 61
    for tile in tiles:
        for one in table_of(output.folder / "tiles" / tile["files"]["csv"]):
            assert tile["bounds"][0] <= float(one["x"]) < tile["bounds"][2]


def test_more_rows_than_are_held_at_once_keep_their_order_in_each_tile(strew):
    scene = {"layers": [{"name": "dots", "zone": {"rect": [0, 0, 90, 60]}, "count": 250_000}]}
    output = strew.place(scene, "--no-preview", "--format", "ply", "--tile", 30)
    tiles = index_of(output.folder)["tiles"]
    assert len(tiles) == 6
    for tile in tiles:
        vertices = plyfile.PlyData.read(output.folder / "tiles" / tile["files"]["ply"])["vertex"]
        own = output.rows[(output.rows["x"] // 30 == tile["column"]) & (output.rows["y"] // 30 == tile["row"])]
        assert np.array_equal(vertices["id_low"], own["id"]) and np.array_equal(vertices["x"], own["x"].astype("f4"))


def test_earlier_tiles_never_linger_and_the_users_own_files_stay(strew):
    tiles = strew.place(GROVE, "--no-preview", "--format", "csv,ply", "--tile", 10).folder / "tiles"
    before = tree(tiles.parent)
    strew("export", "out", "--format", "usda", "--tile", 30, status=1, preexec_fn=files_up_to(2048))
    assert tree(tiles.parent) == before
    assert not (strew.place(GROVE, "--no-preview").folder / "tiles").exists()

    strew("export", "out", "--format", "csv", "--tile", 10)
    own = {"placements_0_0.csv.import": b"an engine's", "placements_0.csv": b"mine"}
    for name, data in own.items():
        (tiles / name).write_bytes(data)
    for again in (["export", "out"], ["run", "scene.yaml", "-o", "out", "--no-preview"]):
        strew(*again, "--format", "ply", "--tile", 1000)
        assert tree(tiles).keys() == {"index.json", "placements_-1_0.ply", "placements_0_0.ply", *own}
    strew.place(GROVE, "--no-preview")
    assert tree(tiles) == own

    (tiles / "index.json").write_text("{}")
    assert "left alone" in strew("export", "out", "--format", "csv", "--tile", 10, status=2).stderr
    strew.place(GROVE, "--no-preview")
    assert tree(tiles) == own | {"index.json": b"{}"}


def test_a_run_does_not_remove_a_tile_that_it_reads(strew):
    strew.place(GROVE, "--no-preview", "--format", "csv", "--tile", 100)
    scene = strew.write("more.yaml", GROVE | {"layers": [{"name": "again", "at": "out/tiles/placements_0_0.csv"}]})
    assert "would replace it" in strew("run", scene, "-o", "out", status=2).stderr


def test_what_stands_on_an_object_that_is_left_out_does_not_fall_in_mujoco(strew):
    scene = {
        "assets": {"table": {"size": [2, 1], "height": 0.8}, "cup": {"radius": 0.04, "height": 0.1}},
        "layers": [
            {"name": "tables", "at": [[0, 0]], "assets": "table"},
            {"name": "cups", "on_top_of": "tables", "count": 3, "assets": "cup"},
        ],
    }
    path = strew.place(scene, "--no-preview", "--format", "mjcf").folder / "placements.mjcf.xml"
    assert mujoco.MjModel.from_xml_path(str(path)).njnt == 3
    strew("export", "out", "--format", "mjcf", "--layers", "cups")
    model = mujoco.MjModel.from_xml_path(str(path))
    assert (model.nbody, model.njnt) == (4, 0)


def test_options_that_make_no_sense_are_refused_and_change_nothing(strew):
    crowded = {"name": "a,b", "zone": {"rect": [0, 0, 9, 9]}, "count": 3, "spacing": 99, "required": True}
    strew("batch", strew.write("dropped.yaml", {"layers": [crowded]}), "--seeds", "3:5", "-o", "batch", status=3)
    scene = {"layers": [{"name": "dots", "zone": {"rect": [0, 0, 90, 60]}, "count": 21_000}]}
    before = tree(strew.place(scene, "--no-preview").folder)
    for arguments, message in {
        "export out --format csv --tile 0": "--tile must be from",
        "export out --format csv --tile 1km": "--tile must be a number",
        "export out --format csv --tile 0.001": "over 20,000 tiles",
        "export out --format glb --tile 0.001 --ground": "over 20,000 tiles",
        "export out --format glb,menge --tile 9": "menge cannot be cut into tiles",
        "export out --format ply --ground": "--ground needs one of the formats usda, glb",
        "export out --format csv --origin 1,2,3": "--origin needs one of the formats",
        "export out --format glb --origin 1,2": "three numbers",
        "export out --format glb --origin 1e9,0,0": "--origin must be within",
        "export out --format csv --layers dots,dost": "did you mean 'dots'",
        "export out --format csv --scene 0": "this is a single run",
        "export batch --format csv --scene 5": "whose seeds are 3 to 4",
        "export batch --format csv --scene 4 --layers a,b": "it was dropped",
        "run scene.yaml -o out --tile 9": "--tile needs one of the formats",
        "run scene.yaml -o out --format csv --layers trees": "unknown layer 'trees'",
    }.items():
        assert message in strew(*arguments.split(), status=2).stderr, arguments
    assert tree(strew.folder / "out") == before
