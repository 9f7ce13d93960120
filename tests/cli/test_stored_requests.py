"""A stored layer whose lists do not suit its kind of request is reported as damaged."""

import json

import pytest

SCENE = """
assets: {crate: {radius: 1}}
layers:
  - {name: crates, assets: crate, at: [[0, 0], [9, 0]]}
  - {name: litter, around: {layer: crates, radius: 3}, count: 2}
"""


@pytest.mark.parametrize(
    ("layer", "change"),
    [
        (0, {"request": "heap"}),
        (0, {"request": "count"}),
        (0, {"request": "on_seats_of"}),
        (1, {"request": "fill"}),
        (1, {"parents": []}),
        (1, {"parents": [0, 0]}),
        (1, {"parents": [1]}),
    ],
)
def test_a_request_that_cannot_be_is_damage(strew, layer, change):
    strew.write("scene.yaml", SCENE)
    strew("run", "scene.yaml", "-o", "out")
    resolved = json.loads((strew.folder / "out/resolved.json").read_text())
    resolved["layers"][layer] |= change
    strew.write("out/resolved.json", resolved)
    assert "resolved.json: is damaged" in strew("verify", "out", status=1).stdout
