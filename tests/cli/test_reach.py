"""The placer's `reach` agrees with an independent flood fill, both on who is placed and on what is left bare."""

import numpy as np
import pytest
import shapely
from relief import place_and_verify
from test_output import read_csv
from venues import REAL_VENUES, SLAB, VENUES, boxes, of_plan, plane, sealed_room, write_mesh


def spots_of(rows):
    return rows[["x", "y", "z"]].tolist()


def check_against_flood_fill(strew, venue, cut_off):
    """The same bodies are offered with and without `reach`."""
    probes = strew.place(venue.with_probes(False), "--no-preview").layer("probes")
    placed = set(spots_of(place_and_verify(strew, venue.with_probes(True)).layer("probes")))
    assert placed <= set(spots_of(probes))
    is_placed = np.array([spot in placed for spot in spots_of(probes)])
    has_way, has_none = venue.flood(venue.width, probes)
    assert has_way.mean() > 0.1 and cut_off[0] <= has_none.mean() <= cut_off[1]
    assert not spots_of(probes[has_none & is_placed]), "placed where cut off"
    assert not spots_of(probes[has_way & ~is_placed]), "left bare"


@pytest.mark.parametrize("name", VENUES)
def test_bodies_stand_just_where_they_can_walk_out(strew, name):
    make, cut_off = VENUES[name]
    check_against_flood_fill(strew, make(strew), cut_off)


@pytest.mark.parametrize("name", REAL_VENUES)
def test_bodies_stand_just_where_they_can_walk_out_of_real_places(strew, shared, name):
    make, cut_off = REAL_VENUES[name]
    check_against_flood_fill(strew, make(shared), cut_off)


@pytest.mark.parametrize("seed", range(3))
def test_bodies_stand_just_where_they_can_walk_out_of_a_maze(strew, seed):
    random = np.random.default_rng(seed)
    starts = random.uniform([2, 0], [12, 9], (30, 2))
    walls = np.stack([starts, starts + random.normal(0, 1.8, starts.shape)], axis=1).tolist()
    check_against_flood_fill(strew, of_plan(shapely.box(-2, 0, 12, 9), [-1, 1], 0.5, walls=walls), (0.005, 0.8))


def test_each_asset_of_a_layer_passes_a_door_by_its_own_width(strew):
    venue = of_plan(shapely.box(0, 0, 16, 9), [1, 1], walls=[[[8, 0], [8, 4]], [[8, 4.7], [8, 9]]])
    assets = {"walker": {"radius": 0.2, "height": 1.8}, "wheelchair": {"size": [1.2, 0.75], "height": 1.3}}
    crowd = {"name": "crowd", "assets": list(assets), "count": 40, "reach": {"to": "exits"}}
    scene = venue.scene | {"assets": assets, "layers": [{"name": "exits", "at": [venue.exit]}, crowd]}
    rows = place_and_verify(strew, scene).layer("crowd")
    walkers, wheelchairs = (rows["x"][rows["asset"] == asset] for asset in (0, 1))
    assert len(walkers) == len(wheelchairs) == 20
    assert (walkers > 8).sum() > 5 and (wheelchairs < 8).all()


def test_a_point_that_is_cut_off_is_refused_as_unreachable(strew):
    scene = sealed_room(strew).with_probes(True)
    scene["layers"][1] = {"name": "probes", "assets": "body", "at": [[7, 4], [3, 4]], "reach": {"to": "exits"}}
    output = place_and_verify(strew, scene)
    assert output.layer("probes")["id"].tolist() == [1]
    assert [line["reason"] for line in read_csv(output.folder / "refusals.csv")] == ["unreachable"]


@pytest.mark.parametrize("floor", [plane(0, 0, 8, 5), {"mesh": "slab.obj"}], ids=["plane", "mesh"])
@pytest.mark.parametrize("target", ["exits", {"rect": [20, 0, 21, 1]}], ids=["layer", "region"])
def test_a_target_on_no_floor_is_an_error_that_says_so(strew, floor, target):
    write_mesh(strew, "slab.obj", boxes(SLAB))
    layers = [{"name": "exits", "at": [[20, 0]]}, {"name": "crowd", "count": 5, "reach": {"to": target}}]
    strew.write("scene.yaml", {"surfaces": {"floor": floor}, "layers": layers})
    error = strew("run", "scene.yaml", "-o", "out", status=2).stderr
    assert "scene.yaml:" in error and "no floor" in error


@pytest.mark.parametrize("gap", [0.005, 0.016, 0.05])
def test_an_exit_at_the_foot_of_a_stage_is_not_reached_from_the_stage(strew, gap):
    surfaces = {"hall": plane(0, 0, 4, 4), "stage": plane(4, 0, 8, 4, 0.39)}
    walkers = {"name": "crowd", "at": [[2, 2], [6, 2]], "reach": {"to": "exits", "width": 0.9}}
    layers = [{"name": "exits", "at": [[4 - gap, 2]]}, walkers]
    output = place_and_verify(strew, {"surfaces": surfaces, "layers": layers})
    assert output.layer("crowd")["id"].tolist() == [0]
