"""Floors that meet, within 1 cm in plan and in height, are one floor."""

import numpy as np
import pytest
import shapely
from relief import place_and_verify
from test_output import read_csv
from venues import FLOOR_PAIRS, boxes, plane, sheet, write_mesh

ASSETS = {"person": {"radius": 0.2, "height": 1.8}, "crate": {"size": [0.6, 0.4], "height": 0.3}}


def scene_of(surfaces, **keys):
    layer = {"name": "it", "assets": "person", "collision": "disabled", **keys}
    return {"seed": 19, "surfaces": surfaces, "assets": ASSETS, "layers": [layer]}


def reasons_of(output):
    return [line["reason"] for line in read_csv(output.folder / "refusals.csv")]


@pytest.mark.parametrize("pair", FLOOR_PAIRS)
def test_a_crowd_covers_a_seam_and_keeps_its_margin_from_real_edges(strew, pair):
    crack = 0.008
    surfaces = FLOOR_PAIRS[pair](strew, crack, 0.005)
    rows = place_and_verify(strew, scene_of(surfaces, count=1500, margin=0.3)).rows
    floor = shapely.box(-4, 0, 0, 4) | shapely.box(0, 0, 4, 3)
    assert len(rows) == 1500
    assert shapely.distance(shapely.points(rows["x"], rows["y"]), floor.boundary).min() > 0.5 - crack - 1e-6
    strips, _ = np.histogram(rows["x"][rows["y"] < 2.5], np.arange(-1.25, 1.3, 0.5))
    assert strips.min() > 0.6 * strips.mean()


@pytest.mark.parametrize("pair", FLOOR_PAIRS)
@pytest.mark.parametrize(("crack", "rise"), [(0, 0), (0.004, 0.004), (0.009, -0.009)])
def test_a_body_may_stand_anywhere_across_a_seam(strew, pair, crack, rise):
    points = [[x, 1.3] for x in np.linspace(-0.25, 0.25, 101).tolist()]
    assert len(place_and_verify(strew, scene_of(FLOOR_PAIRS[pair](strew, crack, rise), at=points)).rows) == len(points)


@pytest.mark.parametrize("pair", FLOOR_PAIRS)
@pytest.mark.parametrize(("crack", "rise"), [(0.02, 0), (0, 0.02)])
def test_floors_that_are_further_apart_are_not_one(strew, pair, crack, rise):
    surfaces = FLOOR_PAIRS[pair](strew, crack, rise)
    rows = place_and_verify(strew, scene_of(surfaces, at=[[-0.1, 1], [-1, 1], [1, 1]])).rows
    assert rows["id"].tolist() == [1, 2]


@pytest.mark.parametrize("pair", FLOOR_PAIRS)
def test_a_point_in_a_crack_stands_and_a_walker_crosses_it(strew, pair):
    scene = scene_of(FLOOR_PAIRS[pair](strew, 0.006, 0.004), at=[[0.003, 1], [2, 1]])
    scene["layers"][0]["reach"] = {"to": {"rect": [-3, 1, -2, 2]}, "step": 0}
    rows = place_and_verify(strew, scene).rows
    assert rows["id"].tolist() == [0, 1] and abs(rows["z"][0]) < 0.01


def test_a_row_names_the_surface_under_its_pivot(strew):
    surfaces = {"west": plane(-4, 0, 0, 4), "ramp": plane(0, 0, 4, 4, 0, 0.4)}
    rows = place_and_verify(strew, scene_of(surfaces, at=[[-0.05, 2], [0.05, 2]])).rows
    assert rows["surface"].tolist() == [0, 1] and rows["z"] == pytest.approx([0, 0.005])


def test_a_footprint_may_cover_four_floors_but_not_a_missing_one(strew):
    tiles = {f"tile{x}{y}": plane(x, y, x + 1, y + 1) for x in range(3) for y in range(2) if (x, y) != (2, 1)}
    assert place_and_verify(strew, scene_of(tiles, at=[[1, 1], [1.9, 0.9]])).rows["id"].tolist() == [0]


def test_bodies_on_floors_that_meet_collide(strew):
    scene = scene_of(FLOOR_PAIRS["planes"](strew, 0, 0.005), at=[[-0.1, 1], [0.1, 1]], collision="bounds")
    scene["assets"] = {"person": {"radius": 0.2}}
    assert reasons_of(place_and_verify(strew, scene)) == ["collision"]


def test_a_layer_keeps_to_its_own_surface(strew):
    scene = scene_of(FLOOR_PAIRS["planes"](strew, 0, 0), count=300, surface="west")
    assert -0.3 < place_and_verify(strew, scene).rows["x"].max() <= -0.2


def test_the_nogo_of_the_floor_beyond_a_seam_holds(strew):
    write_mesh(strew, "east.obj", boxes((0, 0, -0.2, 4, 4, 0)))
    strew.write("east.obj", "usemtl lava\n" + (strew.folder / "east.obj").read_text())
    surfaces = {"west": plane(-4, 0, 0, 4), "east": {"mesh": "east.obj", "nogo": ["lava"]}}
    output = place_and_verify(strew, scene_of(surfaces, at=[[-0.1, 2], [-0.3, 2]]))
    assert output.rows["id"].tolist() == [1]


@pytest.mark.parametrize(("key", "end"), [("max_gap", -1), ("max_sink", 1)])
def test_gaps_and_sinking_are_judged_on_both_floors(strew, key, end):
    """The crates overhang the ramp by 0.1 and 0.25 m, where it is 0.025 and 0.0625 m off the level."""
    surfaces = {"west": plane(-4, 0, 0, 4), "ramp": plane(0, 0, 4, 4, 0, end)}
    scene = scene_of(surfaces, assets="crate", yaw=0, at=[[-0.2, 1], [-0.05, 2]], **{key: 0.04})
    output = place_and_verify(strew, scene)
    assert output.rows["id"].tolist() == [0] and reasons_of(output) == ["grounding"]


def test_embed_sinks_a_crate_onto_the_floor_beyond_a_seam(strew):
    surfaces = {"west": plane(-4, 0, 0, 4), "ramp": plane(0, 0, 4, 4, 0, -1)}
    rows = place_and_verify(strew, scene_of(surfaces, assets="crate", yaw=0, at=[[-0.05, 2]], embed=True)).rows
    assert rows["z"] == pytest.approx([-0.0625], abs=0.011)


@pytest.mark.parametrize("kind", ["mesh", "plane"])
@pytest.mark.parametrize("rises", [(0, 0.3), (0.6, 0.6), (0.3, 0), (-0.3, 0.3)])
def test_a_slope_in_two_surfaces_takes_what_it_takes_in_one(strew, kind, rises):
    """The eastern mesh also has a cellar, which lies under both."""
    west, east, cellar = (-4, 0, 0, 4, -4 * rises[0], 0), (0, 0, 4, 4, 0, 4 * rises[1]), sheet(-4, 0, 4, 4, -5)
    write_mesh(strew, "whole.obj", sheet(*west), sheet(*east), cellar)
    write_mesh(strew, "west.obj", sheet(*west))
    write_mesh(strew, "east.obj", sheet(*east), cellar)
    parts = {"west": {"mesh": "west.obj"} if kind == "mesh" else plane(*west), "east": {"mesh": "east.obj"}}
    rules = [{}, {"max_sink": 0.04}, {"max_gap": 0.04}, {"embed": True}, {"align": 1, "max_gap": 0.02}]
    points = [[x, 1.3] for x in np.linspace(-0.2511, 0.2511, 40).tolist()]

    def rows_on(surfaces):
        scene = scene_of(surfaces, at=points)
        scene["layers"] = [scene["layers"][0] | keys | {"name": f"rule{i}"} for i, keys in enumerate(rules)]
        return place_and_verify(strew, scene).rows.copy()

    whole, joined = rows_on({"whole": {"mesh": "whole.obj"}}), rows_on(parts)
    assert 80 <= len(whole) < 200
    assert joined[["layer", "id"]].tolist() == whole[["layer", "id"]].tolist()
    assert joined["z"] == pytest.approx(whole["z"], abs=1e-3)
