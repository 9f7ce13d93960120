"""Zones of many circles are held in another form than those of few. Nothing but their cost may show it."""

import json
import math
import random

import numpy as np
import pytest
import shapely

RADIUS = 5
CIRCLES = 600  # Over the 512 from which a zone keeps circles as such.


def centres(pitch, origin=(0, 0), count=CIRCLES):
    """At random, so that at a pitch of 30 most circles are alone, and at 9 nearly all are one polygon with holes."""
    dice, side = random.Random(pitch), pitch * math.sqrt(count)
    return [[round(start + side * dice.random(), 3) for start in origin] for _ in range(count)]


def circles(pitch, origin=(0, 0)):
    return {"points": centres(pitch, origin), "radius": RADIUS}


def on_a_grid(pitch, count=CIRCLES):
    return {"points": [[i % 100 * pitch, i // 100 * pitch] for i in range(count)], "radius": RADIUS}


def scene_of(zone, asset=None, surfaces=None, **keys):
    layer = {"name": "things", "zone": zone, "assets": "thing", **(keys or {"count": 3000})}
    scene = {"assets": {"thing": {"height": 1, **(asset or {"radius": 0.5})}}, "layers": [layer]}
    return scene | ({"surfaces": surfaces} if surfaces else {})


def coast(corners):
    dice = random.Random(corners)
    reaches = [1000 + 100 * math.sin(i * 40 / corners) + dice.random() for i in range(corners)]
    angles = [2 * math.pi * i / corners for i in range(corners)]
    return [[round(r * math.cos(a), 3), round(r * math.sin(a), 3)] for r, a in zip(reaches, angles, strict=True)]


SCENES = {
    "grid": lambda: scene_of(on_a_grid(12)),
    "touching": lambda: scene_of(on_a_grid(10)),
    "scattered": lambda: scene_of(circles(30), {"size": [3, 1]}, count=3000, margin=0.3),
    "merged": lambda: scene_of(circles(9), {"semicircle": 1}),
    "on_half_ticks": lambda: scene_of(circles(20, (-2e7, -3e7))),
    "off_centre": lambda: scene_of(circles(20, (5e5, 9e6)), {"polygon": [[1, 0], [2, 0], [2, 1]]}),
    "many_radii": lambda: scene_of([{"circle": [*at, 1 + i % 37]} for i, at in enumerate(centres(90))]),
    "with_others": lambda: scene_of(
        [circles(20), {"rect": [90, 90, 200, 150]}, {"line": [[0, 0], [400, 300], [0, 450]], "width": 6}]
    ),
    "lines": lambda: scene_of([{"line": [[x, y], [x + 7, y + 3]], "width": 4} for x, y in centres(25, count=1100)]),
    "coast": lambda: scene_of({"polygon": coast(70000)}),
    "cut_by_ground": lambda: scene_of(circles(30), surfaces={"deck": {"plane": 0, "zone": {"rect": [9, 9, 500, 600]}}}),
    "per_zone": lambda: scene_of([{"rect": [-90, -90, -50, -50]}, circles(30)], count=400, per_zone=True),
    "fill": lambda: scene_of(circles(20), fill=True, spacing=3),
    "hex": lambda: scene_of(circles(20), hex={"pitch": 3}),
}

# From a release that made strokes, trapezoids and patches of every polygon, and merged whole polygons.
DIGESTS = {
    "grid": "10142a7b95520e144ac2021c0d3bd3b0",
    "touching": "301c076de7f4760870d85144e4ae45f7",
    "scattered": "ca0a86239441dbb5e0e50404d1a82138",
    "merged": "999f0cf84187fa81c6ae01e63ca569f4",
    "on_half_ticks": "b4e7958ff93b53657fe261a16478c303",
    "off_centre": "2dd032dea106b93fcf948527651c1a77",
    "many_radii": "98b4c1ec341a61acefcd7df6f67765a6",
    "with_others": "1926c5a9a49650400aa6d863b41aad1f",
    "lines": "a00e2c30a3ce2fb2a2cc552f7001ec87",
    "coast": "07d8ddedf1ef2429e038aca04273d889",
    "cut_by_ground": "16e4a7ec20b5fdeac8a963d6f1b9cc0e",
    "per_zone": "c8924228f45f10be1e4a807a34033412",
    "fill": "79df226e62ffa6814fada773bbd6729e",
    "hex": "7dd12c61523e2edd68264bfaf424f64f",
}


@pytest.mark.parametrize("name", SCENES)
def test_the_rows_are_those_of_the_plain_form_and_verify(strew, name):
    output = strew.place(SCENES[name](), "--no-preview")
    assert len(output.rows) >= 800
    assert output.manifest["digest"] == DIGESTS[name]
    assert "ok" in strew("verify", "out").stdout


def test_a_density_has_the_same_rows_in_few_circles_and_among_many(strew):
    few = {"points": centres(20, count=400), "radius": RADIUS}
    plain = strew.place(scene_of(few, density=0.1), "--no-preview").rows
    rows = strew.place(scene_of([few, circles(20, (900, 0))], density=0.1), "--no-preview").rows
    assert len(plain) >= 800 and rows[rows["x"] < 800].tobytes() == plain.tobytes()
    assert "ok" in strew("verify", "out").stdout


@pytest.mark.parametrize("pitch", [30, 9])
def test_discs_lie_in_the_union_and_overlaps_are_no_denser(strew, pitch):
    rows = strew.place(scene_of(circles(pitch), {"radius": 0.05}, count=20000), "--no-preview").rows
    points, middles = shapely.points(rows["x"], rows["y"]), shapely.points(centres(pitch))
    discs = shapely.buffer(middles, RADIUS, quad_segs=64)
    union = shapely.union_all(discs)
    inner = union.buffer(-0.049)
    shapely.prepare(inner)
    assert shapely.contains(inner, points).all()

    tree = shapely.STRtree(discs)
    first, second = tree.query(discs, "intersects")
    overlaps = shapely.union_all(shapely.intersection(discs[first[first < second]], discs[second[first < second]]))
    in_two = np.bincount(tree.query(points, "intersects")[0]) > 1
    assert in_two.mean() == pytest.approx(overlaps.area / union.area, abs=0.015)


def test_verify_holds_footprints_to_lone_circles(strew):
    strew.write("scene.yaml", scene_of(on_a_grid(12), count=1))
    for x, status in [(4.49, 0), (4.52, 1), (6, 1)]:
        strew.write("rows.csv", f"x,y\n{120 + x},12\n")
        strew("verify", "scene.yaml", "--placements", "rows.csv", status=status)


def test_the_plan_shows_every_circle(strew):
    strew.place(scene_of(on_a_grid(12), {"size": [1, 1]}, count=1), "--format", "svg")
    (plan,) = (strew.folder / "out").glob("*.svg")
    assert plan.read_text().count("<circle") >= CIRCLES


def test_memory_and_the_folder_take_little_for_each_circle(strew):
    count = 20000
    strew.write("scene.yaml", scene_of({"points": centres(30, count=count), "radius": RADIUS}))
    assert strew.peak_memory("run", "scene.yaml", "-o", "out", "--backend", "cpu", "--threads", "2") < 6400 * count
    assert sum(path.stat().st_size for path in (strew.folder / "out").glob("resolved.*")) < 1000 * count
    assert strew.peak_memory("verify", "out") < 6400 * count


@pytest.mark.parametrize("start", [8, 2**40, -1, "x"])
def test_a_stored_list_that_is_not_where_it_says_is_damage(strew, start):
    strew.place(scene_of(on_a_grid(12, count=5000), count=1), "--no-preview")
    path = strew.folder / "out/resolved.json"
    stored = json.loads(path.read_text())
    stored["areas"][0]["round_parts"]["start"] = start
    path.write_text(json.dumps(stored))
    assert "is damaged" in strew("verify", "out", status=1).stdout
