import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import strew

pytestmark = pytest.mark.filterwarnings("ignore::strew.StrewWarning")

# Some seeds miss the plates, and most have refusals among the things.
TABLE = {
    "surfaces": {"table": {"plane": 0.75, "zone": {"rect": [-0.5, -0.3, 0.5, 0.3]}}},
    "assets": {"plate": {"radius": 0.12}, "mug": {"radius": 0.04}, "tin": {"size": [0.14, 0.06]}},
    "layers": [
        {"name": "plates", "assets": "plate", "count": [2, 4], "attempts": 12, "required": True},
        {"name": "things", "assets": ["mug", "tin"], "count": 14, "attempts": 9},
    ],
}
SEEDS = [2**64 - 1, 0, *(i * 7919 % 101 for i in range(1, 30))]


def kept_by(batch):
    dropped = {entry["scene"] for entry in batch.manifest["dropped"]}
    assert dropped
    return [seed for seed in SEEDS if seed not in dropped]


def without_advice(result):
    return [layer | {"advice": ""} for layer in result.manifest["layers"]]


@pytest.mark.parametrize("out", [None, "out"])
def test_each_scene_of_listed_seeds_is_the_run_of_its_seed(out):
    scene = strew.Scene(TABLE)
    batch = strew.batch(scene, np.array(SEEDS, np.uint64), out)
    assert batch.manifest["seeds"] == {"listed": SEEDS} and len(batch.refusals) > 0
    assert list(dict.fromkeys(batch["scene"].tolist())) == kept_by(batch)
    for seed in SEEDS:
        one = batch.scene(seed)
        if seed not in kept_by(batch):
            assert len(one) == len(one.refusals) == 0 and one.manifest["dropped"][0]["scene"] == seed
            continue
        alone = strew.run(scene, seed=seed)
        assert one.rows.dtype == alone.rows.dtype and one.rows.tobytes() == alone.rows.tobytes()
        assert one.refusals.tolist() == alone.refusals.tolist()
        assert one.manifest["seed"] == seed and without_advice(one) == without_advice(alone)


def test_a_scene_of_a_range_is_found_by_its_seed_and_has_every_form():
    scene = strew.Scene.load("samples/kitchen.yaml")
    one, alone = strew.batch(scene, range(5, 9)).scene(7), strew.run(scene, seed=7)
    assert np.array_equal(pickle.loads(pickle.dumps(one)).matrices(), alone.matrices())
    assert one._repr_png_() == alone._repr_png_()
    assert strew.batch(scene, range(9, 4, -2)).scene(7).rows.tobytes() == alone.rows.tobytes()


def test_a_repeated_seed_is_placed_once_with_a_warning():
    with pytest.warns(strew.StrewWarning, match="more than once"):
        batch = strew.batch("samples/kitchen.yaml", [8, 2, 8])
    assert batch.rows.tobytes() == strew.batch("samples/kitchen.yaml", [8, 2]).rows.tobytes()


def test_a_folder_of_listed_seeds_verifies_exports_and_shows():
    batch = strew.batch(TABLE, SEEDS, "out")
    assert strew.verify(batch)
    starts = np.load("out/scenes.npy")
    assert np.diff(starts).tolist() == [np.count_nonzero(batch["scene"] == np.uint64(seed)) for seed in SEEDS]
    (plan,) = strew.export(batch, "svg")
    assert [int(seed) for seed in re.findall(r"; scene (\d+)", plan.read_text())] == kept_by(batch)
    with pytest.warns(strew.StrewWarning, match=f"Only 3 of .* seeds {kept_by(batch)[-3]} to {kept_by(batch)[-1]};"):
        strew.view(batch, first_scene=kept_by(batch)[-3])

    Path("out/manifest.json").write_text(json.dumps(batch.manifest | {"seeds": {"listed": sorted(SEEDS)}}))
    assert any("not in order" in violation.message for violation in strew.verify("out").violations)
