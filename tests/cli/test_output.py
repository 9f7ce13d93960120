import csv
import json
import os
import pty
import shutil
import subprocess

import numpy as np
import pytest
from folders import files_up_to, tree

YARD = """\
strew: 1
seed: 4
obstacles: {shed: {rect: [0, 20, 10, 30]}}
assets: {crate: {size: [2, 1], z: [-0.25, 0.75], model: SM_Crate, class: cargo}}
layers:
  - {name: crates, zone: {rect: [0, 0, 30, 30]}, assets: crate, count: 60, scale: [0.8, 1.2]}
  - {name: pegs, zone: {rect: [15, 0, 30, 30]}, count: 200, spacing: 2, attempts: 20, relax: 0.2}
"""


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_array_has_the_promised_fields(strew):
    rows = strew.place(YARD).rows
    promised = "id u8 layer u2 asset i4 x f8 y f8 z f8 qx f4 qy f4 qz f4 qw f4 scale f4 attempt u4 relaxed f4"
    words = f"{promised} surface i4 clearance f4 tags u1 parent i8".split()
    assert {name: rows.dtype[name].str[1:] for name in words[::2]} == dict(zip(words[::2], words[1::2], strict=True))
    assert (np.lexsort((rows["id"], rows["layer"])) == np.arange(len(rows))).all()
    assert set(rows["parent"]) == {-1}
    assert set(rows["asset"]) == {0, -1}


def test_the_manifest_accounts_for_every_request(strew):
    output = strew.place(YARD)
    manifest = output.manifest
    refusals = read_csv(output.folder / "refusals.csv")
    pegs = manifest["layers"][1]
    assert (manifest["strew"], manifest["seed"], manifest["units"], manifest["crs"]) == (1, 4, "m", None)
    assert manifest["assets"][0].items() >= {"size": [2, 1], "height": 1, "model": "SM_Crate", "class": "cargo"}.items()
    assert manifest["layers"][0]["assets"] == {"crate": {"requested": 60, "placed": 60}}
    assert (pegs["requested"], pegs["placed"], pegs["refused"]) == (200, len(output.layer("pegs")), len(refusals))
    assert pegs["relaxed"] == (output.layer("pegs")["relaxed"] > 0).sum() > 0
    assert pegs["reasons"] == {"spacing": len(refusals)}
    assert sorted([int(line["id"]) for line in refusals] + list(output.layer("pegs")["id"])) == list(range(200))
    assert pegs["advice"] in output.process.stderr
    assert set(manifest["run"]["seconds"]) == {"load", "solve", "write"}
    assert (output.folder / "scene.yaml").read_text() == YARD


def test_only_the_run_entry_differs_between_back_ends_and_places(strew):
    first = strew.place(YARD, "--backend", "reference", out="a")
    (strew.folder / "moved").mkdir()
    second = strew.place(strew.write("moved/scene.yaml", YARD), "--threads", "1", out="b/c")
    assert (first.manifest.pop("run")["backend"], second.manifest.pop("run")["backend"]) == ("reference", "cpu")
    assert first.manifest == second.manifest
    assert tree(first.folder) | {"manifest.json": 0} == tree(second.folder) | {"manifest.json": 0}
    assert strew.place(YARD, "--seed", 2**64 - 1).manifest["digest"] != first.manifest["digest"]


def test_csv_numbers_round_trip_and_verify_as_another_tools(strew):
    output = strew.place(YARD, "--format", "csv")
    lines = read_csv(output.folder / "placements.csv")
    for name in ["x", "y", "z", "qz", "qw", "scale", "relaxed", "id", "attempt"]:
        assert [float(line[name]) for line in lines] == output.rows[name].astype(float).tolist()
    assert np.allclose([np.sin(np.radians(float(line["yaw"])) / 2) for line in lines], output.rows["qz"], atol=1e-6)
    assert {(line["layer"], line["asset"]) for line in lines} == {("crates", "crate"), ("pegs", "")}
    strew("verify", "scene.yaml", "--placements", "out/placements.csv")


def test_names_stay_text_in_spreadsheets(strew):
    layer = {"name": '=1+1,"x"', "zone": {"rect": [0, 0, 3, 3]}, "assets": "@ä\nb", "count": 3}
    output = strew.place({"assets": {"@ä\nb": {"radius": 1}}, "layers": [layer]}, "--format", "csv")
    for name in ["placements.csv", "refusals.csv"]:
        assert {(line["layer"], line["asset"]) for line in read_csv(output.folder / name)} == {('\'=1+1,"x"', "'@ä\nb")}
    strew("verify", "out")
    strew("verify", "scene.yaml", "--placements", "out/placements.csv")


def test_refusals_fail_a_strict_or_required_run_but_it_is_still_written(strew):
    assert len(strew.place(YARD, "--strict", out="strict", status=3).rows) > 60
    assert len(strew.place(YARD.replace("relax: 0.2", "required: true"), out="required", status=3).rows) > 60
    quiet = strew.place(YARD.replace("count: 200", "count: 5"), "--strict", "--quiet").process
    assert quiet.stdout + quiet.stderr == ""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("spacing", "spaceing", "bad.yaml:7: unknown key"),
        ("rect: [0, 20, 10, 30]", "file: absent.shp", "bad.yaml:3: cannot read"),
        ("count: 200, spacing: 2, attempts: 20, relax: 0.2", "fill: true, spacing: 1e-5", "bad.yaml:7: layer 'pegs'"),
    ],
)
def test_bad_input_leaves_an_earlier_output_untouched(strew, old, new, message):
    before = tree(strew.place(YARD).folder)
    strew.write("bad.yaml", YARD.replace(old, new))
    assert message in strew("run", "bad.yaml", "-o", "out", status=2).stderr
    assert message in strew("run", "bad.yaml", "-o", "new/deep", status=2).stderr
    assert tree(strew.folder / "out") == before
    assert sorted(os.listdir(strew.folder)) == ["bad.yaml", "out", "scene.yaml"]


def test_a_failed_write_leaves_an_earlier_output_untouched(strew):
    before = tree(strew.place(YARD).folder)
    assert "cannot write" in strew("run", "scene.yaml", "-o", "out", status=1, preexec_fn=files_up_to(4000)).stderr
    assert tree(strew.folder / "out") == before
    assert sorted(os.listdir(strew.folder)) == ["out", "scene.yaml"]


def test_a_run_replaces_only_its_own_files(strew):
    folder = strew.place(YARD, "--format", "csv").folder
    (folder / "notes").mkdir()
    strew.write("out/notes/mine.txt", "keep")
    (strew.folder / ".out.strew-partial-1").mkdir()
    strew.write(".out.strew-partial-1/placements.npy", "left by a killed run")
    assert strew.place(YARD, "--seed", 9, out="out/").manifest["seed"] == 9
    assert (folder / "notes/mine.txt").read_text() == "keep"
    assert not (folder / "placements.csv").exists()
    assert sorted(os.listdir(strew.folder)) == ["out", "scene.yaml"]

    strew.write("out/notes/manifest.json", {"name": "another program's"})
    assert "not a strew output" in strew("run", "scene.yaml", "-o", "out/notes", status=2).stderr
    assert "is a file" in strew("run", "scene.yaml", "-o", "scene.yaml", status=2).stderr


@pytest.mark.parametrize(
    "arguments",
    ["", "fly", "run scene.yaml", "run absent.yaml -o out", "verify absent", "verify scene.yaml"]
    + [f"run scene.yaml -o out {flag}" for flag in ["--seed -1", "--backend gpu", "--format xls", "--threads -2"]],
)
def test_bad_usage_exits_2(strew, arguments):
    strew.write("scene.yaml", YARD)
    assert strew(*arguments.split(), status=2).stderr
    assert os.listdir(strew.folder) == ["scene.yaml"]


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        ("veiw out", "'view'"),
        ("run scene.yaml -o out --fromat csv", "'--format'"),
        ("batch scene.yaml -o out --seed 1", "'--seeds'"),
        ("run scene.yaml -o out --backend gpu", "'cuda'"),
    ],
)
def test_a_mistyped_command_line_names_what_was_meant(strew, arguments, meant):
    assert meant in strew(*arguments.split(), status=2).stderr.partition("Allowed")[0]


def test_cuda_with_no_device_is_an_error_not_a_fallback(strew):
    strew.write("scene.yaml", YARD)
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "no device" in strew("run", "scene.yaml", "-o", "out", "--backend", "cuda", status=1, env=hidden).stderr
    assert "cuda device: none" in strew("info", env=hidden).stdout
    assert not (strew.folder / "out").exists()


def test_progress_shows_on_a_terminal_only(strew):
    assert "attempt " not in strew.place(YARD).process.stderr
    screen, terminal = pty.openpty()
    subprocess.run(
        [strew.build / "strew", "run", "scene.yaml", "-o", "out"], cwd=strew.folder, stderr=terminal, check=True
    )
    assert b"[1/2] crates: attempt 1" in os.read(screen, 4096)


def test_verify_needs_no_inputs_and_notices_any_change(strew):
    strew.write("posts.csv", "x,y\n20,20\n")
    output = strew.place(YARD.replace("rect: [0, 20, 10, 30]", "file: posts.csv, radius: 4"))
    (strew.folder / "posts.csv").unlink()
    (strew.folder / "scene.yaml").unlink()
    assert "ok" in strew("verify", "out").stdout

    def after(change):
        copy = strew.folder / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        change(shutil.copytree(output.folder, copy))
        return {line.split(":")[0] for line in strew("verify", "copy", status=1).stdout.splitlines()}

    moved = output.rows.copy()
    moved["x"][0] = moved["y"][0] = 20
    lying = json.dumps(output.manifest).replace('"requested": 200', '"requested": 199')
    assert after(lambda copy: np.save(copy / "placements.npy", moved)) >= {"digest", "obstacle"}
    assert after(lambda copy: (copy / "refusals.csv").write_text("layer,id,asset,reason,attempts\n")) >= {
        "digest",
        "count",
    }
    assert "digest" in after(lambda copy: (copy / "scene.yaml").write_text(""))
    assert "count" in after(lambda copy: (copy / "manifest.json").write_text(lying))
    assert "record" in after(lambda copy: os.truncate(copy / "placements.npy", 1000))


def test_the_working_folder_is_filled_not_swapped(strew):
    (strew.folder / "here").mkdir()
    scene = strew.write("scene.yaml", YARD)
    strew.folder /= "here"
    identity = strew.folder.stat().st_ino
    strew("run", scene, "-o", ".", "--format", "csv")
    strew("run", "scene.yaml", "-o", ".", "--no-preview", "--seed", 3)
    assert strew.folder.stat().st_ino == identity
    assert set(tree(strew.folder)) == {
        "manifest.json",
        "placements.npy",
        "refusals.csv",
        "resolved.json",
        "scene.yaml",
    }
    strew("verify", ".")


def test_odd_names_survive_json_and_csv(strew):
    layer = {"name": "\N{EVERGREEN TREE}", "zone": {"rect": [0, 0, 3, 3]}, "assets": " a ", "count": 3}
    output = strew.place({"assets": {" a ": {"radius": 1}}, "layers": [layer]})
    assert output.manifest["layers"][0]["name"] == layer["name"]
    assert "refused" in output.process.stderr
    strew("verify", "out")
