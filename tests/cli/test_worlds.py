"""Windows, memory caps, resuming and batches, from the command line."""

import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import BUILD, ROOT, Output
from test_output import read_csv

WORLD = """
assets: {tree: {radius: 0.8}, rock: {size: [6, 4]}}
layers:
  - {name: rocks, zone: {rect: [0, 0, SIDE, SIDE]}, assets: rock, density: 0.0005}
  - {name: trees, zone: {rect: [0, 0, SIDE, SIDE]}, assets: tree, density: 0.05, spacing: 3, attempts: 6}
"""
LARGE = WORLD.replace("SIDE", "7000")
KITCHEN = ROOT / "samples/kitchen.yaml"


def stable(output):
    return {key: value for key, value in output.manifest.items() if key != "run"}


def same_files(a, b, names=("placements.npy", "refusals.csv")):
    return all((a.folder / name).read_bytes() == (b.folder / name).read_bytes() for name in names)


def stop_after_a_checkpoint(strew, *arguments):
    process = subprocess.Popen([BUILD / "strew", *map(str, arguments)], cwd=strew.folder, stdout=subprocess.DEVNULL)
    while not any(strew.folder.glob(".out.*/checkpoint")):
        assert process.poll() is None, "it ended before it could be stopped"
        time.sleep(0.005)
    process.send_signal(signal.SIGKILL)
    process.wait()


def test_a_window_holds_the_whole_runs_rows_and_verifies(strew):
    scene = WORLD.replace("SIDE", "600").replace("[0, 0,", "[-100, -100,")
    whole = strew.place(scene, out="whole")
    rows = whole.rows
    low, high = sorted(rows["x"][[5000, 9000]])
    part = strew.place(scene, f"--window={low},-50.5,{high},300", out="part")
    inside = rows[(rows["x"] >= low) & (rows["x"] < high) & (rows["y"] >= -50.5) & (rows["y"] < 300)]
    assert len(inside) > 100 and part.rows.tobytes() == inside.tobytes()
    assert part.manifest["window"] == [low, -50.5, high, 300]
    assert sum(layer["placed"] for layer in part.manifest["layers"]) == len(inside)
    strew("verify", "part")
    assert len(strew.place(scene, "--window", "-900,-900,-800,-800", out="nothing").rows) == 0


def test_a_cap_bounds_the_process_and_changes_nothing(strew):
    free = strew.place(LARGE, out="free")
    arguments = [BUILD / "strew", "run", "scene.yaml", "-o", "capped", "--memory", "96M", "-q"]
    # A small process stands between, since a child starts with its parent's high-water mark.
    measure = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    done = subprocess.run(
        [sys.executable, "-c", measure, *arguments], cwd=strew.folder, capture_output=True, check=True
    )
    capped = Output(strew.folder / "capped", done)
    assert len(free.rows) > 2_000_000 and same_files(free, capped) and stable(free) == stable(capped)
    assert int(done.stdout) < 96 * 1024


on_the_simulator = pytest.mark.skipif(
    "cudasim" not in os.environ.get("STREW_GPU_RUNNER", ""), reason="needs the simulator's --memory"
)


def run_on_a_small_gpu(strew, memory):
    command = [*os.environ["STREW_GPU_RUNNER"].split(), "--memory", memory, BUILD / "strew", "run", "scene.yaml"]
    flags = ["-o", "out", "--backend", "cuda", "--no-preview"]
    return subprocess.run([*command, *flags], cwd=strew.folder, capture_output=True, text=True)


@on_the_simulator
def test_a_gpu_that_runs_out_of_memory_gets_smaller_tiles(strew):
    expected = strew.place(WORLD.replace("SIDE", "500"), "--no-preview", out="expected")
    process = run_on_a_small_gpu(strew, "600K")
    assert process.returncode == 0, process.stderr
    assert same_files(expected, Output(strew.folder / "out", process))

    # A count is never cut into tiles, and as many objects do not fit in one piece.
    whole = {"name": "it", "zone": {"rect": [0, 0, 500, 500]}, "count": len(expected.layer("trees")), "spacing": 3}
    strew.write("scene.yaml", {"layers": [whole]})
    failed = run_on_a_small_gpu(strew, "600K")
    assert failed.returncode == 1 and "out of memory" in failed.stderr
    assert same_files(expected, Output(strew.folder / "out", process))


@on_the_simulator
def test_a_full_gpu_gives_up_the_earlier_layers_that_it_holds(strew):
    """The last layer fits alone, but not beside the three that were kept for the fourth."""
    zone = {"rect": [0, 0, 200, 200]}
    layers = [{"name": name, "zone": zone, "count": 2000} for name in "abc"]
    layers.append({"name": "near", "zone": zone, "count": 1, "keep_away": dict.fromkeys("abc", 0.1)})
    layers.append({"name": "last", "zone": zone, "count": 4000, "attempts": 2, "spacing": 0.5})
    expected = strew.place({"layers": layers}, "--no-preview", out="expected")
    process = run_on_a_small_gpu(strew, "900K")
    assert process.returncode == 0, process.stderr
    assert same_files(expected, Output(strew.folder / "out", process))


def test_a_count_that_cannot_fit_says_so_and_writes_nothing(strew):
    strew.write("scene.yaml", "layers: [{name: crowd, zone: {rect: [0, 0, 9000, 9000]}, count: 9e6, spacing: 1}]")
    error = strew("run", "scene.yaml", "-o", "out", "--memory", "100M", status=2).stderr
    assert "scene.yaml:1: layer 'crowd' needs about" in error and os.listdir(strew.folder) == ["scene.yaml"]


@pytest.mark.parametrize(
    "flags", [["--window", "0,0,1"], ["--window", "2,0,1,1"], ["--window", "0,0,nan,1"], ["--memory", "lots"]]
)
def test_a_bad_window_or_cap_is_bad_usage(strew, flags):
    assert flags[0][2:] in strew("run", KITCHEN, "-o", "out", *flags, status=2).stderr


def test_a_killed_run_leaves_the_earlier_output_and_resumes_to_the_same_bytes(strew):
    expected = strew.place(LARGE, out="expected")
    earlier = strew.place(KITCHEN)
    stop_after_a_checkpoint(strew, "run", "scene.yaml", "-o", "out", "--memory", "64M", "--threads", "1")
    assert stable(Output(earlier.folder, None)) == stable(earlier)
    (partial,) = strew.folder.glob(".out.*")
    assert not (partial / "manifest.json").exists()
    assert "another scene" in strew("run", "scene.yaml", "-o", "out", "--resume", "--seed", "1", status=2).stderr

    resumed = strew.place(LARGE, "--resume")
    assert 0 < resumed.manifest["run"]["resumed"] < len(expected.rows) and not partial.exists()
    assert same_files(expected, resumed, ["placements.npy", "refusals.csv", "preview.png"])
    assert stable(expected) == stable(resumed)
    assert "resumed" not in strew.place(KITCHEN, "--resume").manifest["run"]


def test_a_resumed_run_keeps_its_attributes_and_its_count_of_displaced_objects(strew):
    scene = """
fields: {strip: {distance: west, ramp: {0: 1, 0.1: 0.01}}}
zones: {west: {rect: [0, 0, 4, 10]}}
layers:
  - {name: few, zone: {rect: [0, 0, 40, 10]}, count: 100, spacing: 0.9, attempts: 200, mask: strip}
  - {name: many, zone: {rect: [0, 0, 5000, 5000]}, density: 0.05, spacing: 3, attempts: 6, attributes: {tint: [0, 1]}}
"""
    expected = strew.place(scene, out="expected")
    stop_after_a_checkpoint(strew, "run", "scene.yaml", "-o", "out", "--memory", "64M", "--threads", "1")
    resumed = strew.place(scene, "--resume")
    assert resumed.manifest["run"]["resumed"] >= 100 and "went elsewhere" in resumed.process.stderr
    assert same_files(expected, resumed, ["placements.npy", "preview.png"]) and stable(expected) == stable(resumed)


def test_a_damaged_partial_run_is_never_resumed(strew):
    strew.write("scene.yaml", LARGE)
    stop_after_a_checkpoint(strew, "run", "scene.yaml", "-o", "out", "--memory", "64M", "--threads", "1")
    with open(next(strew.folder.glob(".out.*/placements.npy")), "r+b") as file:
        file.seek(500)
        file.write(b"damage")
    assert "damaged" in strew("run", "scene.yaml", "-o", "out", "--resume", status=1).stderr
    assert os.listdir(strew.folder) == ["scene.yaml"]


def test_a_full_disk_leaves_a_run_that_resumes(strew):
    expected = strew.place(LARGE, "--no-preview", out="expected")
    limit = (expected.folder / "placements.npy").stat().st_size - 1000
    flags = ["run", "scene.yaml", "-o", "out", "--no-preview", "--memory", "32M", "--backend", "reference"]
    failed = strew(*flags, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit // 4,) * 2))
    assert "--resume" in failed.stderr and not (strew.folder / "out").exists()
    assert same_files(expected, strew.place(LARGE, "--resume"))


def batch(strew, scene, seeds, *flags, out="out", status=0):
    return Output(strew.folder / out, strew("batch", scene, "--seeds", seeds, "-o", out, *flags, status=status))


def test_a_batch_is_its_single_runs_with_offsets(strew):
    output = batch(strew, KITCHEN, "30:130", "--format", "csv")
    starts = np.load(output.folder / "scenes.npy")
    assert starts.tolist() == np.searchsorted(output.rows["scene"], np.arange(30, 131)).tolist()
    alone = strew.place(KITCHEN, "--seed", "37", out="alone").rows
    own = output.rows[starts[7] : starts[8]]
    assert all(own[name].tobytes() == alone[name].tobytes() for name in alone.dtype.names) and set(own["scene"]) == {37}
    assert output.manifest["seeds"] == [30, 130] and output.manifest["dropped"] == []
    assert sum(layer["placed"] for layer in output.manifest["layers"]) == len(output.rows)
    assert [int(line["scene"]) for line in read_csv(output.folder / "placements.csv")] == output.rows["scene"].tolist()
    strew("verify", "out")
    assert "--seeds" in strew("batch", KITCHEN, "--seeds", "5:5", "-o", "out", status=2).stderr


def test_a_scene_that_misses_a_required_layer_is_dropped_and_listed(strew):
    layer = "{name: NAME, zone: {rect: [0, 0, 3, 3]}, count: 6, spacing: 1, attempts: 4"
    scene = f"layers: [{layer.replace('NAME', 'a')}, required: true}}, {layer.replace('NAME', 'b')}}}]"
    output = batch(strew, strew.write("scene.yaml", scene), "0:60", status=3)
    dropped = {one["scene"] for one in output.manifest["dropped"]}
    assert 5 < len(dropped) < 55 and set(output.rows["scene"]) == set(range(60)) - dropped
    assert {(one["layer"], one["reason"]) for one in output.manifest["dropped"]} == {("a", "spacing")}
    refusals = read_csv(output.folder / "refusals.csv")
    assert refusals and not {int(line["scene"]) for line in refusals} & dropped
    strew("run", "scene.yaml", "-o", "alone", "--seed", min(dropped), status=3)
    strew("verify", "out")


def test_a_batch_seats_each_scenes_guests(strew):
    banquet = ROOT / "samples/banquet.yaml"
    seating = read_csv(batch(strew, banquet, "4:6").folder / "seating.csv")
    alone = read_csv(strew.place(banquet, "--seed", "5", out="alone").folder / "seating.csv")
    assert [line for line in seating if line.pop("scene") == "5"] == alone
    strew("verify", "out")


def test_a_killed_batch_resumes_to_the_same_bytes(strew):
    expected = batch(strew, KITCHEN, "0:4000", out="expected")
    stop_after_a_checkpoint(strew, "batch", KITCHEN, "--seeds", "0:4000", "-o", "out", "--threads", "1")
    resumed = batch(strew, KITCHEN, "0:4000", "--resume")
    assert resumed.manifest["run"]["resumed"] > 0 and stable(resumed) == stable(expected)
    assert same_files(expected, resumed, ["placements.npy", "refusals.csv", "scenes.npy"])
