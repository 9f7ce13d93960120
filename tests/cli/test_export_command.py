"""`strew export`, and what it does to a folder."""

import subprocess

import numpy as np
import pytest
from folders import GROVE, files_up_to, save_rows, tree

ALL = "csv,usda,glb,glb-nodes,ply,gpkg,geojson,jsonl,svg,menge,walkable,unreal,godot,mjcf"


def test_a_later_export_equals_the_runs_own_and_a_later_run_removes_it(strew):
    own = tree(strew.place(GROVE, "--format", ALL, out="own").folder)
    folder = strew.place(GROVE).folder
    before = tree(folder)
    (strew.folder / "scene.yaml").unlink()
    printed = strew("export", "out", "--format", ALL).stdout
    added = {name: data for name, data in tree(folder).items() if name not in before}
    assert len(added) == 16 and added == {name: own[name] for name in own if name not in before}
    assert sorted(printed.splitlines()) == sorted(f"wrote out/{name}" for name in added)
    strew("verify", "out")
    assert tree(strew.place(GROVE, "--seed", 9).folder).keys() == before.keys()


def test_exports_at_once_take_turns(strew):
    own = tree(strew.place(GROVE, "--format", ALL, out="own").folder)
    folder = strew.place(GROVE).folder
    commands = [[strew.build / "strew", "export", folder, "-q", "--format", name] for name in ALL.split(",")]
    assert [process.wait() for process in list(map(subprocess.Popen, commands))] == [0] * len(commands)
    assert [name for name, data in tree(folder).items() if data != own[name]] == ["manifest.json"]


@pytest.mark.parametrize("name", ["usda", "gpkg"])
def test_a_failed_export_leaves_the_folder_as_it_was(strew, name):
    folder = strew.place(GROVE, "--format", name).folder
    before = tree(folder)
    (folder / ".strew-unfinished").write_text("of an export that was killed")
    assert "cannot write" in strew("export", "out", "--format", name, status=1, preexec_fn=files_up_to(4096)).stderr
    assert tree(folder) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere --format csv", "is not a folder"),
        ("scene.yaml --format csv", "is not a folder"),
        (". --format csv", "is not a strew output"),
        ("out --format gltf", "glb"),
        ("out", "--format"),
    ],
)
def test_bad_usage_is_named(strew, arguments, message):
    strew.place(GROVE)
    assert message in strew("export", *arguments.split(), status=2).stderr


@pytest.mark.parametrize("file", ["manifest.json", "resolved.json", "placements.npy", "refusals.csv"])
@pytest.mark.parametrize("damage", ["missing", "cut", "changed"])
def test_a_damaged_folder_is_refused(strew, file, damage):
    path = strew.place(GROVE, "--no-preview").folder / file
    data = path.read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(data[: len(data) // 2] if damage == "cut" else data[:-2] + bytes([data[-2] ^ 1]) + data[-1:])
    assert file in strew("export", "out", "--format", "glb", status=2).stderr
    assert not (path.parent / "placements.glb").exists()


@pytest.mark.parametrize(
    ("field", "value"),
    [("layer", 3), ("layer", 2), ("asset", 3), ("asset", -2), ("surface", 1), ("z", np.nan), ("qw", 9)],
)
def test_edited_rows_must_still_make_sense(strew, field, value):
    output = strew.place(GROVE, "--no-preview")
    output.rows[field][4] = value
    save_rows(output, output.rows)
    assert "--edited" in strew("export", "out", "--format", "ply", status=2).stderr
    assert "is damaged: row" in strew("export", "out", "--format", "ply", "--edited", status=2).stderr


def test_a_formats_limit_is_named(strew):
    layer = {"name": "many", "zone": {"rect": [0, 0, 1000, 1000]}, "count": 400_001}
    folder = strew.place({"layers": [layer]}, "--no-preview").folder
    assert "at most 400,000 objects" in strew("export", "out", "--format", "svg", status=2).stderr
    assert not (folder / "placements.svg").exists()
