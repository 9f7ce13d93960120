"""A listed point may touch what it must keep off, but not lie on a seam inside it."""

import numpy as np
import pytest
from test_output import read_csv

# Each forbids the rectangle from (0, 0) to (2, 1), in two parts that meet at x = 1.
QUADS = "v 0 0 Z\nv 1 0 Z\nv 2 0 Z\nv 2 1 Z\nv 1 1 Z\nv 0 1 Z\nusemtl lava\nf 1 2 5 6\nf 2 3 4 5\n"
FLOOR = "usemtl tile\nv 0 0 0\nv 2 0 0\nv 2 -1 0\nv 0 -1 0\nf 10 9 8 7\n"
CLASSES = "classes: {file: classes.r16, extent: [0, -1, 2, 1], names: {7: lava}}, nogo: [lava]"
HALVES = "[{rect: [0, 0, 1, 1]}, {rect: [1, 0, 2, 1]}]"
SCENES = {
    "obstacle": (f"obstacles: {{it: {{shapes: {HALVES}}}}}", ""),
    "excluded": ("", f", exclude: {HALVES}"),
    "nogo": (f"surfaces: {{ground: {{plane: 0, {CLASSES}}}}}", ""),
    "nogo faces": ("surfaces: {ground: {mesh: floor.obj, nogo: [lava]}}", ""),
    "headroom": ("surfaces: {ground: {plane: 0}, roof: {mesh: roof.obj}}", ", surface: ground, headroom: 3"),
}


@pytest.mark.parametrize("kind", SCENES)
def test_a_point_on_an_inner_seam_is_refused_and_one_on_the_edge_is_not(strew, kind):
    np.array([[7, 7], [0, 0]], "<u2").tofile(strew.folder / "classes.r16")
    strew.write("floor.obj", QUADS.replace("Z", "0") + FLOOR)
    strew.write("roof.obj", QUADS.replace("Z", "2"))
    head, keys = SCENES[kind]
    output = strew.place(f"{head}\nlayers: [{{name: points, at: [[1, 0.5], [0.5, 0.5], [0.5, -0.5]]{keys}}}]")
    assert output.rows["id"].tolist() == [2]
    assert {line["reason"] for line in read_csv(output.folder / "refusals.csv")} == {kind.split()[0]}
    for point, status in [("1,0.5", 1), ("0.5,-0.5", 0)]:
        strew.write("other.csv", f"x,y\n{point}\n")
        strew("verify", "scene.yaml", "--placements", "other.csv", status=status)
    if kind != "nogo faces":  # There the edge's point may take either floor.
        assert len(strew.place(f"{head}\nlayers: [{{name: points, at: [[0.5, 0]]{keys}}}]").rows) == 1
