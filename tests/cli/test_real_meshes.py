"""Placements on real meshes, judged against the files themselves."""

import numpy as np
import pytest
from collisions import TOLERANCE, Judge
from relief import place_and_verify, scatter_on, triangles_of
from test_meshes import REAL_MESHES

# In shares of the mesh's width: a can, a low slab and a tall post.
SIZES = {"can": [0.04, 0.04, 0.08], "slab": [0.16, 0.07, 0.006], "post": [0.02, 0.03, 0.3]}
MANNERS = {
    "upright": {},
    "embedded": {"embed": True},
    "aligned": {"align": 1},
    "leaning": {"align": 0.5, "embed": True},
    "snug": {"max_gap": 0.01, "max_sink": 0.02},
}


@pytest.mark.parametrize(("name", "keys"), REAL_MESHES.items(), ids=REAL_MESHES)
def test_no_body_cuts_a_wall_or_a_ceiling_and_nothing_embedded_hangs(strew, shared, name, keys):
    path = shared / "data/meshes" / name
    triangles = triangles_of(path, **keys)
    width = np.ptp(triangles.reshape(-1, 3), axis=0)[:2].max()
    sizes = {asset: np.maximum(width * np.array(size), 0.01).tolist() for asset, size in SIZES.items()}
    common = {"count": 40, "attempts": 40, "collision": "disabled", "hints": {"level": "all"}}
    scene = scatter_on({"mesh": str(path), **keys})
    scene["assets"] = {asset: {"size": size[:2], "height": size[2]} for asset, size in sizes.items()}
    scene["layers"] = [
        {"name": f"{manner} {asset}", "assets": asset, **common, **rules}
        for manner, rules in MANNERS.items()
        for asset in SIZES
    ]
    output = place_and_verify(strew, scene)
    assert len(output.rows) > 100

    judge = Judge(triangles)
    for layer in scene["layers"]:
        rows, size = output.layer(layer["name"]), sizes[layer["assets"]]
        assert judge.in_walls_or_ceilings(rows, size) == [], layer["name"]
        allowed = 0 if "embed" in layer else layer.get("max_gap", np.finfo(float).max)
        assert rows["id"][judge.gaps(rows, size) > allowed + TOLERANCE].tolist() == [], layer["name"]
