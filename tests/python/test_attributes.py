"""Attributes, and the count of objects that left their mask, in results on the host and on a GPU."""

import pickle
import warnings

import numpy as np
import pyarrow.parquet as pq
import pytest
from gpu import download
from scenes import crammed_strip, with_attributes

import strew

NAMES = ["tint", "near", "grain"]
ON_EACH_BACKEND = ["reference", "cpu", pytest.param("cuda", marks=pytest.mark.cuda)]


@pytest.fixture(params=ON_EACH_BACKEND)
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("needs_gpu")
    return request.param


def test_a_result_has_the_columns_of_its_folder(backend):
    scene = strew.Scene(with_attributes())
    stored = strew.run(scene, "out", backend="cpu", preview=False)
    result = strew.run(scene, backend=backend)
    assert scene.attributes == NAMES and result.rows.dtype.names[-3:] == tuple(NAMES)
    for one in result, pickle.loads(pickle.dumps(result)), strew.run(scene, "again", backend=backend, preview=False):
        assert one.rows.tobytes() == stored.rows.tobytes() and one.manifest["digest"] == stored.manifest["digest"]
    assert strew.run(scene, backend=backend).manifest["digest"] == stored.manifest["digest"]  # Before any rows.
    assert result._repr_png_().startswith(b"\x89PNG")

    hubs, dots = (result.rows[result["layer"] == i] for i in (0, 2))
    nearest = np.hypot(dots["x"][:, None] - hubs["x"], dots["y"][:, None] - hubs["y"]).min(axis=1)
    assert dots["near"] == pytest.approx(np.minimum(nearest, 6), abs=1e-4) and (nearest < 6).any()


def test_a_batchs_scenes_have_the_values_of_their_runs(backend):
    scene = strew.Scene(with_attributes())
    batch = strew.batch(scene, [9, 2, 5], backend=backend)
    assert backend != "cuda" or {layer["engine"] for layer in batch.manifest["run"]["layers"]} == {"cuda_scenes"}
    for seed in 9, 2, 5:
        assert batch.scene(seed).rows.tobytes() == strew.run(scene, seed=seed, backend="cpu").rows.tobytes()


def test_dlpack_lends_an_attribute_where_it_was_made(backend):
    result, expected = (strew.run(with_attributes(), backend=one) for one in (backend, "cpu"))
    for name in NAMES:
        lent = result.dlpack(name)
        values = download(lent.__dlpack__()) if backend == "cuda" else np.from_dlpack(lent)
        assert values.dtype == np.float32 and np.array_equal(values, expected[name], equal_nan=True)


def test_parquet_has_the_columns():
    result = strew.run(with_attributes())
    result.to_parquet("rows.parquet")
    table = pq.read_table("rows.parquet")
    assert all(table[name].to_numpy().tobytes() == result[name].tobytes() for name in NAMES)


def displaced_in(place):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = place()
    count = result.manifest["layers"][0].get("displaced", 0)
    text = f"layer 'dots': {count} objects found no room where the mask put them, and went elsewhere"
    assert result.manifest["warnings"] == ([text] if count else [])
    assert any(text in str(one.message) for one in caught) == bool(count)
    return count, result


def test_a_warning_counts_the_objects_that_left_their_mask(backend):
    scene = strew.Scene(crammed_strip(100))
    count, result = displaced_in(lambda: strew.run(scene, seed=1, backend=backend))
    # The mask asks for 91 in the strip, and few of the others' own places lie in it.
    missing = 91 - np.count_nonzero(result["x"] < 4)
    assert len(result) == 100 and missing > 30 and abs(count - missing) <= 10
    assert count == displaced_in(lambda: strew.run(scene, "out", seed=1, backend=backend, preview=False))[0]
    assert count == displaced_in(lambda: strew.run(scene, seed=1, backend="cpu"))[0]
    both = count + displaced_in(lambda: strew.run(scene, seed=2, backend="cpu"))[0]
    assert displaced_in(lambda: strew.batch(scene, [1, 2], backend=backend))[0] == both


def test_windows_share_out_the_displaced_objects_and_a_mask_with_room_has_none():
    scene = strew.Scene(crammed_strip(100))
    halves = (-1, -1, 20, 11), (20, -1, 41, 11)
    counts = [displaced_in(lambda half=half: strew.batch(scene, [1, 2], window=half))[0] for half in halves]
    assert min(counts) > 0 and sum(counts) == displaced_in(lambda: strew.batch(scene, [1, 2]))[0]
    assert displaced_in(lambda: strew.run(crammed_strip(5)))[0] == 0
