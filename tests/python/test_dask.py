import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from distributed import Client, WorkerPlugin
from scenes import crammed_strip, scatter, with_attributes, world

import strew
import strew.dask
from strew._cluster import local_cluster

pytestmark = pytest.mark.filterwarnings("ignore::strew.StrewWarning")


@pytest.fixture(scope="module")
def client():
    with local_cluster(3, gpus=["4", "7", "9"]) as cluster, Client(cluster) as client:
        yield client


def assert_same(spread, single):
    assert len(single) > 0 and spread.rows.tobytes() == single.rows.tobytes()
    assert spread.refusals.tobytes() == single.refusals.tobytes()
    for key in single.manifest.keys() - {"run", "digest", "layers", "scene"}:
        assert spread.manifest[key] == single.manifest[key]
    assert single.manifest["scene"].items() <= spread.manifest["scene"].items()
    for ours, theirs in zip(spread.manifest["layers"], single.manifest["layers"], strict=True):
        assert json.dumps(ours | {"advice": bool(ours["advice"])}) == json.dumps(
            theirs | {"advice": bool(theirs["advice"])}
        )
    files = {"manifest.json", "placements", "refusals", "resolved.json", "scene.yaml"}
    assert set(os.listdir(spread.folder)) - {"resolved.bin"} == files
    table = pq.read_table(spread.folder / "placements")
    assert np.array_equal(np.sort(table["x"]), np.sort(single["x"]))


def test_each_worker_is_shown_a_gpu_of_its_own(client):
    assert sorted(client.run(os.getenv, "CUDA_VISIBLE_DEVICES").values()) == ["4", "7", "9"]


@pytest.mark.parametrize("window", [None, (20, -np.inf, 110, 90)])
def test_windows_hold_every_row_and_refusal_once(client, window):
    scene = world(160) | {"surfaces": {"hill": {"heightmap": np.eye(9), "extent": [0, 0, 160, 160]}}}
    single = strew.run(scene, seed=3, window=window)
    spread = strew.dask.run(scene, "out", seed=3, window=window, cluster=client.scheduler.address, parts=23)
    assert len(spread.manifest["parts"]) == 23 and {"zone", "spacing"} <= set(single.refusals["reason"])
    assert_same(spread, single)
    part = max(spread.manifest["parts"], key=lambda part: part["placed"])
    assert strew.run(scene, seed=3, window=part["window"]).manifest["digest"] == part["digest"]


def test_parts_keep_their_attributes_and_add_up_their_displaced_objects(client):
    scene = {"layers": [crammed_strip(100)["layers"][0] | {"name": "strip"}, *with_attributes()["layers"]]}
    scene["layers"].append({"name": "local", "zone": {"rect": [0, 0, 40, 10]}, "density": 0.1})
    single = strew.run(scene)
    assert single.manifest["warnings"] and single.manifest["attributes"]
    assert_same(strew.dask.run(scene, "out", cluster=client, parts=3), single)
    assert_same(strew.dask.batch(scene, range(4), "out", cluster=client, parts=2), strew.batch(scene, range(4)))


def test_ranges_of_seeds_make_up_the_batch_and_its_dropped_scenes(client):
    scene = scatter(count=9, spacing=6, attempts=10, required=True)
    scene["layers"].append(scatter(name="more", spacing=3, attempts=5)["layers"][0])
    single = strew.batch(scene, range(10, 110))
    assert 0 < len(single.manifest["dropped"]) < 100 and len(single.refusals) > 0
    assert_same(strew.dask.batch(scene, range(10, 110), "out", cluster=client), single)


def test_only_an_earlier_cluster_output_is_replaced_and_only_by_a_whole_one(client):
    strew.dask.run(world(40), "out", cluster=client, parts=5)
    with pytest.raises(strew.InputError, match=r"^layers\[0\].*memory"):
        strew.dask.run(scatter(count=10**7, spacing=0.001), "out", cluster=client, parts=1, memory="8M")
    assert_same(strew.open("out"), strew.run(world(40)))
    assert_same(strew.dask.run(scatter(), "out", cluster=client), strew.run(scatter()))
    strew.run(scatter(), "plain", preview=False)
    for call in (
        lambda: strew.dask.run(scatter(), "plain", cluster=client),
        lambda: strew.run(scatter(), "out"),
    ):
        with pytest.raises(strew.InputError, match="left alone"):
            call()
    assert strew.verify("out")


def test_an_input_that_changed_since_the_scene_was_read_is_an_error(client):
    Path("zone.wkt").write_text("POLYGON((0 0, 9 0, 0 9, 0 0))")
    scene = strew.Scene(scatter(zone={"file": "zone.wkt"}))
    Path("zone.wkt").write_text("POLYGON((0 0, 8 0, 0 8, 0 0))")
    with pytest.raises(strew.InputError, match=r"zone\.wkt has changed"):
        strew.dask.run(scene, "out", cluster=client)
    assert not Path("out").exists()


def test_a_worker_that_is_killed_midway_costs_no_row(client, scratch):
    class Stall(WorkerPlugin):
        """The first worker to begin its third part stops there, with two results that only it holds."""

        begun = 0

        def transition(self, key, start, finish, **more):
            self.begun += finish == "executing" and key[0] == "strew-part"
            if self.begun == 3 and not os.path.lexists(mark := scratch / "stalled"):
                mark.symlink_to(str(os.getpid()))
                time.sleep(600)

    client.register_plugin(Stall(), name="stall")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(strew.dask.run, world(300), "out", cluster=client, parts=24)
        while not os.path.lexists("stalled") and not running.done():
            time.sleep(0.01)
        os.kill(int(os.readlink("stalled")), signal.SIGKILL)
        assert_same(running.result(timeout=200), strew.run(world(300)))
