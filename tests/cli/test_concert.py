"""A concert from end to end, and how probes and previews show what is cut off."""

import json

import numpy as np
from test_preview import SQUARE, Map

CUT_OFF = (0xE0, 0x73, 0x6A)
STORE = {
    "surfaces": {"floor": {"plane": 0, "zone": SQUARE}},
    "obstacles": {"store": {"line": [[60, 100], [60, 70], [100, 70]], "width": 0.2}},
    "assets": {"person": {"radius": 0.2, "height": 1.8}},
    "layers": [{"name": "people", "assets": "person", "count": 200, "reach": {"to": {"circle": [5, 5, 1]}}}],
}


def test_the_concert_is_placed_whole_with_a_graded_pit_and_nobody_in_the_store(strew, shared):
    x, y = np.meshgrid(np.arange(0.05, 80, 0.1), np.arange(0.05, 50, 0.1))
    to_stage = np.hypot(np.maximum(x - 8, 0), np.maximum(np.abs(y - 25) - 10, 0))
    mask = np.interp(to_stage, [10, 60], [1, 0.2]) * (to_stage > 0)
    bands = np.arange(0, 81, 10)
    expected = 9000 * np.histogram(x, bands, weights=mask)[0] / mask.sum()
    for seed in range(3):
        output = strew.place(shared / "scenes/concert.yaml", "--seed", seed, "--no-preview")
        assert [layer["placed"] for layer in output.manifest["layers"]] == [2, 9000, 1700, 4300]
        assert not ((output.rows["x"] > 140) & (output.rows["y"] > 50)).any()
        assert np.abs(np.histogram(output.layer("pit")["x"], bands)[0] / expected - 1).max() < 0.1
        hosts, sizes = np.unique(output.layer("friends")["parent"], return_counts=True)
        assert len(hosts) == 1700 and set(sizes) == {1, 2, 3, 4}


def test_a_probe_says_where_a_layer_is_cut_off(strew):
    path = strew.write("scene.yaml", STORE)
    reasons = [
        json.loads(strew("probe", path, x, 80, "--json").stdout)["layers"][0].get("reason") for x in (50, 60, 70)
    ]
    assert [reason or None for reason in reasons] == [None, "obstacle", "unreachable"]


def test_the_preview_hatches_what_is_cut_off_and_nothing_else(strew):
    picture = Map(strew.place(STORE))
    hatched, depth = picture.where(CUT_OFF), picture.depth_in(60, 70, 100, 100)
    assert not hatched[depth < -0.2].any()
    for edge in (1, 5, 10):
        assert 0.25 < hatched[(depth > edge) & (depth < edge + 3)].mean() < 0.32
