"""The folders in tests/stored are of format 1, and never written again: every release must open them as they are."""

import json
import shutil
from itertools import product

import numpy as np
import pytest
import shapely
from conftest import ROOT
from plan import footprints_of, gaps, pivots_of
from relief import turned
from test_output import read_csv

STORED = ROOT / "tests/stored"
NAMES = sorted(path.parent.name for path in STORED.glob("*/manifest.json"))

# For a scene whose rows a later layout has moved: the last layout that gives the stored ones.
LAST_LAYOUT = {"flat": 3, "ledges": 2, "yard": 3}


def stored(name):
    return np.load(STORED / name / "placements.npy"), json.loads((STORED / name / "manifest.json").read_text())


def old_footprints(name, rows, manifest):
    if name != "larder":
        return footprints_of(rows, manifest["assets"])
    # Its chests lie on any side.
    corners = np.array(list(product([-0.6, 0.6], [-0.4, 0.4], [0, 0.5])))
    chests = shapely.multipoints(turned(rows[rows["layer"] == 0], corners)[..., :2])
    return shapely.convex_hull(chests), np.zeros(len(chests))


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_folder_verifies_exports_and_is_viewed(strew, name):
    folder = shutil.copytree(STORED / name, strew.folder / "out")
    rows, _ = stored(name)
    assert f"{len(rows)} placements" in strew("verify", "out").stdout
    strew("export", "out", "--format", strew("info").stdout.partition("formats: ")[2].strip().replace(" ", ""))
    assert [float(line["x"]) for line in read_csv(folder / "placements.csv")] == rows["x"].tolist()
    strew("view", "out")
    assert (folder / "view.html").stat().st_size > 0


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_folder_is_an_obstacle_to_the_run_that_replaces_it(strew, name):
    shutil.copytree(STORED / name, strew.folder / "out")
    rows, manifest = stored(name)
    layer = {"name": "seeds", "zone": {"rect": [0, 0, 12, 12]}, "count": 3000}
    output = strew.place({"obstacles": {"old": {"file": "out", "pad": 0.1}}, "layers": [layer]}, "--no-preview")
    nearest = gaps(pivots_of(output.rows), old_footprints(name, rows, manifest)).min()
    assert 0.09 < nearest < 0.15  # Some of the old objects lean a little.


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_scene_runs_and_gives_its_rows_until_a_layout_moves_them(strew, name):
    _, then = stored(name)
    command = ["batch", "--seeds", "{}:{}".format(*then["seeds"])] if "seeds" in then else ["run"]
    if "window" in then:
        command += ["--window", ",".join(map(str, then["window"]))]
    strew(*command, STORED / f"inputs/{name}.yaml", "-o", "out", "--no-preview")
    strew("verify", "out")
    now = json.loads((strew.folder / "out/manifest.json").read_text())
    assert now["digest"] == then["digest"] or now["layout"] > LAST_LAYOUT.get(name, now["layout"])


def test_a_stored_origin_is_that_of_later_exports(strew):
    folder = shutil.copytree(STORED / "cairns", strew.folder / "out")
    strew("export", "out", "--format", "ply")
    assert b"comment origin 6 6 1.5\n" in (folder / "placements.ply").read_bytes()
