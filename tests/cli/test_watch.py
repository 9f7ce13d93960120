"""`--watch` keeps its folder equal to that of a plain run of the files as they are now."""

import json
import os
import queue
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress

import numpy as np
import pyproj
import pytest
import rasterio
import shapely
import trimesh
from browser import Viewer
from folders import HOSTILE, tree
from map_files import scatter_in, scatter_on, write_raster, write_vectors
from playwright.sync_api import expect

PATIENCE = 60  # Seconds. Only a test that fails waits so long.


def dots(count, **keys):
    return {"layers": [{"name": "dots", "zone": {"rect": [0, 0, 30, 30]}, "count": count, **keys}]}


def plot(side):
    return [shapely.box(500000, 5000000, 500000 + side, 5000000 + side)]


class Watch:
    """The command in a process group of its own, as a shell starts it."""

    def __init__(self, strew, arguments):
        self.strew, self.arguments = strew, arguments
        self.out = strew.folder / "out"
        self.lines = queue.SimpleQueue()
        self.process = subprocess.Popen(
            [strew.build / "strew", *arguments, "-o", "out", "--watch"],
            cwd=strew.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        threading.Thread(target=lambda: [*map(self.lines.put, self.process.stdout), self.lines.put(None)]).start()

    def read_until(self, start):
        """Returns what it prints up to a line with this start, or with None up to the end of all its processes."""
        text = ""
        while (line := self.lines.get(timeout=PATIENCE)) is not None:
            text += line
            if start and line.startswith(start):
                return text
        assert start is None, text
        return text

    def next_run(self):
        return self.read_until("watching ")

    def result(self, folder="out"):
        path = self.strew.folder / folder / "manifest.json"
        return path.exists() and json.loads(path.read_text()) | {"run": None}

    def catches_up(self):
        """Waits for the run that gives what a plain one does, which must be news. A save may set off several."""
        text, before = self.next_run(), self.result("plain")
        self.strew(*self.arguments, "-o", "plain")
        assert self.result("plain") != before
        while self.result() != self.result("plain"):
            text += self.next_run()
        return text

    def fails(self, cause):
        text = self.next_run()
        while cause not in text:
            text += self.next_run()


@pytest.fixture
def watch(strew):
    started = []

    def start(scene, *flags, command="run"):
        strew.write("scene.yaml", scene)
        started.append(Watch(strew, [command, "scene.yaml", "--no-preview", *flags]))
        return started[-1]

    yield start
    for one in started:
        with suppress(ProcessLookupError):
            os.killpg(one.process.pid, signal.SIGKILL)
        one.process.wait()


def test_every_way_of_saving_is_seen_and_an_error_keeps_the_last_output(strew, watch):
    watching = watch(dots(10), "--seed", "7", "--format", "csv", "--memory", "1G", "--window", "0,0,30,20")
    scene = strew.folder / "scene.yaml"
    watching.catches_up()

    before = scene.stat()
    os.utime(strew.write("saved", dots(20)), ns=(before.st_atime_ns, before.st_mtime_ns))
    (strew.folder / "saved").replace(scene)  # The same size and time.
    watching.catches_up()

    def output():
        return tree(watching.out) | {"view.live.js": None}

    good, text = output(), json.dumps(dots(30))
    scene.unlink()
    watching.fails("No such file")
    with scene.open("w") as file:
        print(text[:40], end="", file=file, flush=True)
        watching.fails("scene.yaml:1:")
        assert output() == good
        file.write(text[40:])
    watching.catches_up()
    assert (watching.out / "placements.csv").read_bytes() == (strew.folder / "plain/placements.csv").read_bytes()
    strew("verify", "out")


def test_missing_inputs_are_waited_for_in_missing_folders_and_through_links(strew, watch):
    watching = watch({"include": "parts/more.yaml"}, "--seeds", "0:3", command="batch")
    watching.fails("parts/more.yaml")
    assert not watching.out.exists()
    (strew.folder / "parts").mkdir()
    strew.write("parts/more.yaml", {"layers": [{"name": "listed", "at": "points.csv"}]})
    watching.fails("points.csv")
    (strew.folder / "parts/points.csv").symlink_to(strew.write("real.csv", "x,y\n1,2\n"))
    watching.catches_up()
    strew.write("real.csv", "x,y\n1,2\n3,4\n")
    watching.catches_up()


def test_a_side_file_that_appears_is_seen(strew, watch):
    write_vectors(strew.folder / "plot.shp", plot(50))
    (strew.folder / "plot.prj").unlink()
    watching = watch(scatter_in("plot.shp"))
    watching.catches_up()
    strew.write("plot.prj", pyproj.CRS(25833).to_wkt("WKT1_ESRI"))
    watching.catches_up()
    assert watching.result()["crs"] == "EPSG:25833"


def test_an_edit_to_a_geopackage_that_is_still_open_is_seen(strew, watch):
    write_vectors(strew.folder / "plot.gpkg", plot(20) + plot(50), SPATIAL_INDEX="NO")
    with closing(sqlite3.connect(strew.folder / "plot.gpkg", isolation_level=None)) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        watching = watch(scatter_in("plot.gpkg"))
        watching.catches_up()
        editor.execute("DELETE FROM plot WHERE rank = 1")
        assert "plot.gpkg-wal changed" in watching.catches_up()


def test_a_set_of_tiles_that_gains_or_loses_a_file_is_seen(strew, watch):
    def write_tile(column):
        corner = rasterio.Affine(10, 0, 500000 + 40 * column, 0, -10, 5000040)
        write_raster(strew.folder / f"dem {column}.tif", np.full((4, 4), column, "f4"), transform=corner)

    write_tile(0)
    watching = watch(scatter_on("dem *.tif"))
    watching.catches_up()
    write_tile(1)
    watching.catches_up()
    (strew.folder / "dem 0.tif").unlink()
    watching.catches_up()


def test_a_buffer_that_only_its_mesh_names_is_seen(strew, watch):
    def parts(side):
        return trimesh.exchange.gltf.export_gltf(trimesh.creation.box([side] * 3), merge_buffers=True)

    (strew.folder / "box.gltf").write_bytes(parts(1)["model.gltf"])
    watching = watch(dots(5, assets="box") | {"assets": {"box": {"mesh": "box.gltf"}}})
    watching.fails("gltf_buffer.bin")
    for side in 1, 2:
        (strew.folder / "gltf_buffer.bin").write_bytes(parts(side)["gltf_buffer.bin"])
        watching.catches_up()


def test_a_material_that_appears_reaches_the_export(strew, watch):
    strew.write("wedge.obj", "mtllib paints.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    scene = dots(5, assets="wedge") | {"assets": {"wedge": {"mesh": "wedge.obj"}}}
    watching = watch(scene, "--format", "glb", "--tile", "100")
    watching.next_run()
    (tile,) = watching.out.glob("tiles/*.glb")
    before = tile.read_bytes()
    strew.write("saved", "newmtl paint\nKd 1 0 0\n").replace(strew.folder / "paints.mtl")
    assert "paints.mtl changed" in watching.next_run()
    strew(*watching.arguments, "-o", "plain")
    assert before != tile.read_bytes() == (strew.folder / "plain/tiles" / tile.name).read_bytes()


def test_nothing_that_a_run_writes_starts_another(strew, watch):
    strew.place(dots(5, assets="disc") | {"assets": {"disc": {"radius": 1}}})
    write_vectors(strew.folder / "out/plot.gml", [shapely.box(0, 0, 30, 30)], crs="EPSG:25832")
    (strew.folder / "out/plot.xsd").unlink()
    watching = watch(scatter_in("out/plot.gml") | {"obstacles": {"earlier": {"file": "out"}}})
    assert "wrote out" in watching.next_run()
    for _ in range(2):
        (strew.folder / "scene.yaml").touch()
        assert watching.next_run().startswith("\nscene.yaml changed\n")


def test_a_change_during_a_run_stops_it_for_a_new_one(strew, watch):
    os.mkfifo(strew.folder / "never.csv")
    watching = watch({"layers": [{"name": "stuck", "at": "never.csv"}]})
    with (strew.folder / "never.csv").open("w"):  # It opens once the run is reading, and holds the run there.
        strew.write("scene.yaml", dots(10))
        assert "wrote out" in watching.catches_up()


@pytest.mark.parametrize("is_running", [False, True])
def test_ctrl_c_ends_every_process_and_leaves_only_the_last_output(strew, watch, is_running):
    watching = watch(dots(10), "--format", "geojson")
    watching.next_run()
    good = tree(watching.out)
    del good["view.live.js"]
    if is_running:
        strew.write("scene.yaml", dots(2_000_000))
        deadline = time.monotonic() + PATIENCE
        while not any(strew.folder.glob(".out*/placements.npy")):
            assert time.monotonic() < deadline
            os.sched_yield()
    os.killpg(watching.process.pid, signal.SIGINT)
    assert watching.read_until(None).count("strew: stopped") == 1
    assert watching.process.wait() == -signal.SIGINT
    assert tree(watching.out) == good
    assert sorted(os.listdir(strew.folder)) == ["out", "scene.yaml"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scene.yaml -o out --resume", "cannot --resume"),
        ("scene.yaml -o out --format cvs", "'csv'"),
        ("scene.yaml -o out --seed x", "--seed must be"),
        ("scene.yaml -o out --window 9,9,0,0", "XMIN below XMAX"),
        ("scene.yaml -o .", "copy of its scene"),
        ("out/scene.yaml -o out", "copy of its scene"),
        ("out/scene.yaml -o .", "not a strew output"),
        ("/dev/stdin -o out", "not a plain file"),
    ],
)
def test_what_no_edit_can_mend_is_refused_at_the_start(strew, arguments, cause):
    strew.place(dots(1), "--no-preview")
    assert cause in strew("run", "--watch", *arguments.split(), status=2, input="").stderr


def test_an_open_page_follows_the_watch_and_keeps_its_view(strew, watch, browser):
    def scene(count):
        return {"layers": [*dots(count)["layers"], {"name": "marks", "at": [[1, 1]]}][:: -1 if count > 10 else 1]}

    def shows(count):
        expect(page.locator("#subtitle")).to_contain_text(f"{count + 1} objects", timeout=PATIENCE * 1000)
        viewer.settle()

    def says(text):
        expect(page.locator("#watch")).to_contain_text(text, timeout=PATIENCE * 1000)

    watching = watch(scene(10))
    watching.next_run()
    with browser.new_page(offline=True) as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        viewer = Viewer(page, watching.out / "view.html")
        viewer.look_at(12, 7, 20)
        viewer.toggle("layers", 1)
        viewer.choose("colour", "layer")
        page.keyboard.press("ArrowLeft")
        corners = [viewer.point_under(*pixel) for pixel in [(100, 100), (700, 400)]]

        strew.write("scene.yaml", scene(20))
        shows(20)
        assert [viewer.point_under(*pixel) for pixel in [(100, 100), (700, 400)]] == corners
        assert viewer.ticks("layers") == [False, True] and page.input_value("#colour") == "layer"

        strew.write("scene.yaml", {HOSTILE[0]: 1})
        says(HOSTILE[0])
        shows(20)

        watching.process.send_signal(signal.SIGTERM)
        says("has stopped")
        watching.process.wait()
        watch(scene(30))
        shows(30)
        assert faults == []

    strew("view", "out")
    assert "view.live.js" not in (watching.out / "view.html").read_text()
