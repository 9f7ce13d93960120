"""A stored layer whose lists do not suit its kind of request, or a field that cannot be, is reported as damaged."""

import json
import shutil
from functools import reduce
from operator import getitem

import pytest
from conftest import ROOT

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


@pytest.mark.parametrize(
    ("place", "change"),
    [
        (("fields", -1), {"source": "sum", "parts": [99]}),
        (("fields", 0), {"source": "sum", "parts": [0]}),
        (("fields", 0), {"source": "sum", "parts": [-1]}),
        (("fields", 0), {"source": "sum", "parts": []}),
        (("fields", -1), {"source": "sum", "parts": [0] * 257}),
        (("fields", 0), {"source": "raster"}),
        (("fields", 0), {"octaves": 99}),
        (("fields", 0), {"wavelength": 0}),
        (("fields", 0), {"ramp": [[1, 0], [0, 1]]}),
        (("fields", 0), {"source": "distance", "target": "zone", "index": 99}),
        (("fields", 0), {"source": "distance", "target": "layer", "index": 5}),
        (("fields", 0), {"features": {"start": 1 << 40}}),
        (("fields", 0), {"outline": {"polygons": [[]]}}),
        (("layers", 0), {"face": {"to": "zone", "layer": 99}}),
        (("layers", 1, "along"), {"rows": 1 << 30}),
        (("layers", 1, "along"), {"shape": {"polygons": [[[]]]}}),
        (("layers", 2, "lattice"), {"step": [0, 1]}),
        (("layers", 3), {"count_ends": [5, 2]}),
        (("layers", 3), {"count_ends": [5]}),
        (("layers", 4), {"density_field": 99}),
        (("layers", 4), {"species": [{}]}),
        (("layers", 4, "footing"), {"mask_field": -2}),
        (("layers", 4, "species", 0), {"scale_by": 99}),
        (("layers", 4, "species", 0), {"within": [{"target": "layer", "index": 4}]}),
        (("layers", 4, "attributes", 0), {"field": 99}),
        (("layers", 4, "attributes", 0), {"name": "x"}),
    ],
)
def test_a_field_a_species_or_a_line_that_cannot_be_is_damage(strew, place, change):
    folder = shutil.copytree(ROOT / "tests/stored/grove", strew.folder / "out")
    resolved = json.loads((folder / "resolved.json").read_text())
    reduce(getitem, place, resolved).update(change)
    strew.write("out/resolved.json", resolved)
    assert "resolved.json: is damaged" in strew("verify", "out", status=1).stdout
