"""`along`, measured with Shapely."""

import numpy as np
import pytest
import shapely
from plan import footprints_of, pivots_of
from relief import place_and_verify
from test_groups import assert_facing, yaws_of
from test_maps import read_geopackage

BENDS = [[0, 0], [40, 0], [60, 25], [55, 60], [100, 70]]
FIELD = {"polygon": [[0, 0], [60, 0], [60, 40], [35, 22], [0, 40]], "holes": [[[10, 8], [20, 8], [15, 16]]]}
FINE = 256  # Chords to a quarter turn, where Shapely rounds a corner.


def along(strew, options, layer=None, **scene):
    output = place_and_verify(strew, scene | {"layers": [{"name": "it", "along": options} | (layer or {})]})
    return output.rows, output.manifest["layers"][0]


def points_of(rows):
    return pivots_of(rows)[0]


def assert_turned(rows, degrees, give=1e-3):
    assert abs((yaws_of(rows) - degrees + 180) % 360 - 180).max() < give


def test_stations_run_from_the_start_of_a_line_to_its_end(strew):
    rows, _ = along(strew, {"of": {"line": [[0, 0], [30, 0], [30, 20]], "width": 4}, "every": 10})
    assert np.column_stack([rows["x"], rows["y"]]).tolist() == [[0, 0], [10, 0], [20, 0], [30, 0], [30, 10], [30, 20]]
    assert_turned(rows, np.array([0, 0, 0, 90, 90, 90]))


@pytest.mark.parametrize("east", [0, 5_500_000])
@pytest.mark.parametrize(("side", "sign", "turn"), [("left", 1, "toward"), ("right", -1, "away")])
def test_steps_are_measured_along_the_offset_line(strew, east, side, sign, turn):
    line = {"line": (np.array(BENDS) + east).tolist(), "width": 6}
    rows, _ = along(strew, {"of": line, "every": 1.7, "offset": 2, "side": side, "turn": turn}, {"yaw": 10})
    rows["x"] -= east
    rows["y"] -= east
    axis = shapely.LineString(BENDS)
    track = axis.offset_curve(5 * sign, quad_segs=FINE)
    expected = shapely.line_interpolate_point(track, np.arange(0, track.length, 1.7))
    assert shapely.distance(points_of(rows), expected).max() < 1e-3
    feet = shapely.get_coordinates(shapely.get_point(shapely.shortest_line(axis, points_of(rows)), 0))
    assert_facing(rows, *feet.T, 10 if turn == "toward" else 190)


@pytest.mark.parametrize(("side", "offset"), [("outside", 3), ("inside", 2), ("center", 0)])
def test_each_closed_line_is_divided_evenly(strew, side, offset):
    rows, _ = along(strew, {"of": FIELD, "every": 2.3, "side": side} | ({"offset": offset} if offset else {}))
    grown = shapely.Polygon(FIELD["polygon"], FIELD["holes"]).buffer(-offset if side == "inside" else offset, FINE)
    found = 0
    for ring in shapely.get_rings(grown):
        own = points_of(rows)[shapely.distance(points_of(rows), ring) < 1e-4]
        steps = np.diff(np.sort(shapely.line_locate_point(ring, own)))
        assert len(own) == round(ring.length / 2.3) and np.allclose(steps, ring.length / len(own), atol=1e-3)
        found += len(own)
    assert found == len(rows) > 50


def test_an_inset_that_falls_apart_is_two_closed_lines(strew):
    dumbbell = shapely.union_all([shapely.box(0, 0, 20, 20), shapely.box(30, 0, 47, 20), shapely.box(0, 9, 40, 11)])
    rows, _ = along(strew, {"of": {"wkt": dumbbell.wkt}, "every": 3, "offset": 2, "side": "inside"})
    for part in dumbbell.buffer(-2, FINE).geoms:
        own = points_of(rows)[shapely.distance(points_of(rows), part.exterior) < 1e-4]
        steps = np.diff(np.sort(shapely.line_locate_point(part.exterior, own)))
        assert len(own) == round(part.length / 3) and np.ptp(steps) < 1e-3


def test_rows_on_an_arc_follow_the_true_circle(strew):
    options = {"of": {"arc": [5, 7, 10, 20, 160]}, "every": 0.9, "rows": {"count": 3, "step": 1.5}, "turn": "toward"}
    rows, _ = along(strew, options)
    spokes = rows["x"] - 5 + 1j * (rows["y"] - 7)
    expected = [r * np.exp(1j * np.arange(np.radians(20), np.radians(160), 0.9 / r)) for r in (10, 11.5, 13)]
    assert np.allclose(spokes, np.concatenate(expected), atol=1e-6, rtol=0)
    assert_facing(rows, 5, 7)


def test_a_range_of_steps_varies_with_the_seed_within_its_ends(strew):
    options = {"of": {"line": [[0, 0], [3000, 0]]}, "every": [4, 8]}
    first, second = (along(strew, options, seed=seed)[0]["x"] for seed in (1, 2))
    assert 4 <= np.diff(first).min() < 4.5 and 7.5 < np.diff(first).max() <= 8
    assert abs(first - second).mean() > 0.3


def test_a_count_is_drawn_evenly_by_length(strew):
    lines = [{"line": [[0, 0], [10, 0], [100, 0]]}, {"line": [[0, 50], [300, 50]]}]
    rows, _ = along(strew, {"of": lines, "offset": 1}, {"count": 8000})
    assert set(np.round(rows["y"], 4)) == {-1, 1, 49, 51}
    counts = np.histogram2d(rows["x"], rows["y"], [[0, 50, 100, 200, 300], [-5, 0, 25, 50, 55]])[0]
    expected = 10 * np.array([[50, 50, 50, 50], [50, 50, 50, 50], [0, 0, 100, 100], [0, 0, 100, 100]])
    assert (abs(counts - expected) <= 4 * np.sqrt(expected)).all()


@pytest.mark.parametrize("gap", [0, 0.4])
@pytest.mark.parametrize("turned", [{}, {"yaw": [0, 360], "scale": [0.6, 1.2]}, {"face": [70, 20]}])
def test_a_gap_holds_to_every_footprint_beside_a_solid_road(strew, gap, turned):
    assets = {
        "bin": {"radius": 0.4},
        "car": {"size": [4.5, 1.8]},
        "half": {"semicircle": 1},
        "sign": {"polygon": [[0.2, 0.1], [1.5, 0.3], [0.4, 1]]},
    }
    layer = {"assets": list(assets), "count": 600, "collision": "disabled"} | turned
    road = {"line": BENDS, "width": 5}
    rows, summary = along(strew, {"of": "road", "gap": gap}, layer, assets=assets, obstacles={"road": road})
    cores, radii = footprints_of(rows, assets.values())
    found = shapely.distance(cores, shapely.LineString(BENDS)) - radii - 2.5
    assert summary["refused"] == 0 and found.min() >= gap and found.max() < gap + 2e-4


@pytest.mark.parametrize("side", ["inside", "outside"])
def test_a_gap_holds_on_a_circle(strew, side):
    assets = {"bench": {"size": [3, 1]}}
    options = {"of": {"circle": [0, 0, 8]}, "gap": 0.5, "side": side, "every": 4}
    rows, summary = along(strew, options, {"assets": "bench"}, assets=assets)
    found = shapely.distance(footprints_of(rows, assets.values())[0], shapely.Point(0, 0).buffer(8, 1024).exterior)
    assert summary["refused"] == 0 and np.allclose(found, 0.5, atol=1e-4)
    assert ((np.hypot(rows["x"], rows["y"]) < 8) == (side == "inside")).all() and len(rows) > 10


@pytest.mark.parametrize("amount", [{"every": 2}, {}])
def test_points_may_stand_on_the_edge_of_a_solid_shape(strew, amount):
    options = {"of": "lake", "side": "outside"} | amount
    rows, summary = along(strew, options, {} if amount else {"count": 99}, obstacles={"lake": FIELD})
    outline = shapely.Polygon(FIELD["polygon"], FIELD["holes"]).boundary
    assert summary["refused"] == 0 and len(rows) > 90 and shapely.distance(points_of(rows), outline).max() < 1e-5


def test_stations_keep_their_step_across_a_junction_and_stay_off_the_other_road(strew):
    roads = [{"line": [[0, 0], [100, 0]], "width": 6}, {"line": [[50, -40], [50, 40]], "width": 20}]
    rows, summary = along(strew, {"of": roads, "every": 8, "offset": 1, "side": "left"})
    assert summary["refused"] == 0
    assert rows["x"][rows["y"] == 4].tolist() == [x for x in range(0, 101, 8) if abs(x - 50) >= 11]
    assert rows["y"][rows["x"] == 39].tolist() == [y for y in range(-40, 41, 8) if abs(y) >= 4]


def test_pieces_of_one_road_are_joined_and_keep_their_directions(strew):
    pieces = [{"line": [[0, 0], [13, 0]]}, {"line": [[50, 0], [31, 0]]}, {"line": [[13, 0], [31, 0]]}]
    rows, _ = along(strew, {"of": pieces, "every": 5})
    assert rows["x"].tolist() == list(range(0, 51, 5))
    assert_turned(rows, np.where(rows["x"] > 31, 180, 0))
    rows, _ = along(strew, {"of": pieces, "every": 5, "offset": 2, "side": "left"})
    assert (rows["y"] == np.where(rows["x"] > 31, -2, 2)).all()


def test_neighbours_share_one_fence_and_an_overlap_has_none(strew):
    parts = [[0, 0, 20, 20], [20, 3, 41, 17], [-10, 8, 5, 12]]
    layer = {"assets": "post"}
    options = {"of": [{"rect": part} for part in parts], "every": 1.3}
    rows, summary = along(strew, options, layer, assets={"post": {"radius": 0.01}})
    left = shapely.box(*parts[0]).union(shapely.box(*parts[2]))
    fences = left.boundary.union(shapely.box(*parts[1]).boundary)
    assert summary["refused"] == 0 and shapely.distance(points_of(rows), fences).max() < 2e-3
    assert abs(len(rows) - fences.length / 1.3) < 4


def test_closed_lines_that_start_at_one_point_keep_their_own_insides(strew):
    rings = [[[0, 0], [20, 0], [20, 20], [0, 20], [0, 0]], [[0, 0], [-20, 0], [-20, 20], [0, 20], [0, 0]]]
    rows, _ = along(strew, {"of": [{"line": ring} for ring in rings], "every": 2, "offset": 3, "side": "inside"})
    insets = shapely.union_all([shapely.Polygon(ring).buffer(-3).exterior for ring in rings])
    assert len(rows) == 56 and shapely.distance(points_of(rows), insets).max() < 1e-6


def test_neighbours_go_round_a_common_corner_once(strew):
    fans = [[[0, 0], [30, 9], [21, 20]], [[0, 0], [21, 20], [7, 33]], [[0, 0], [7, 33], [-3, 25]]]
    rows, _ = along(strew, {"of": [{"polygon": fan} for fan in fans], "every": 0.1, "offset": 4, "side": "outside"})
    outline = shapely.union_all([shapely.Polygon(fan) for fan in fans]).buffer(4, FINE).exterior
    assert shapely.distance(points_of(rows), outline).max() < 1e-4 and abs(len(rows) - outline.length / 0.1) < 5


def test_a_blocked_station_is_refused_with_its_reason(strew):
    layer = {"zone": {"rect": [-1, -1, 85, 1]}}
    options = {"of": {"line": [[0, 0], [100, 0]]}, "every": 10}
    _, summary = along(strew, options, layer, obstacles={"house": {"rect": [15, -5, 45, 5]}})
    assert (summary["requested"], summary["placed"], summary["reasons"]) == (11, 6, {"zone": 2, "obstacle": 3})


def test_an_open_line_has_no_inside(strew):
    layer = {"name": "it", "along": {"of": {"line": BENDS}, "every": 3, "side": "inside"}}
    path = strew.write("scene.yaml", {"layers": [layer]})
    message = strew("run", path, "-o", "out", status=2).stderr
    assert "scene.yaml:3" in message and "no inside or outside" in message


def test_a_shape_too_detailed_for_its_rows_is_refused(strew):
    line = [[i / 100, i % 2] for i in range(3000)]
    options = {"of": {"line": line}, "every": 3, "offset": 50, "rows": {"count": 50, "step": 1}}
    path = strew.write("scene.yaml", {"layers": [{"name": "it", "along": options}]})
    assert "too many corners" in strew("run", path, "-o", "out", status=2).stderr


def test_objects_face_the_nearest_point_of_a_region(strew):
    layer = {"name": "it", "zone": {"rect": [-20, -20, 80, 60]}, "count": 300, "face": "lake"}
    rows = place_and_verify(strew, {"obstacles": {"lake": FIELD}, "layers": [layer]}).rows
    lake = shapely.Polygon(FIELD["polygon"], FIELD["holes"])
    assert_facing(rows, *shapely.get_coordinates(shapely.get_point(shapely.shortest_line(lake, points_of(rows)), 0)).T)


def test_a_towns_lamps_and_cars_keep_their_distances_from_its_streets(strew, shared):
    text = (shared / "scenes/streets.yaml").read_text().replace("../data", str(shared / "data"))
    output = place_and_verify(strew, text[: text.index("  - {name: fences")])
    streets = shapely.STRtree(
        read_geopackage(shared / "data/geo/bayreuth/osm.gpkg", "roads WHERE highway = 'residential'")
    )
    lamps, cars = output.layer("lamps"), output.layer("cars")
    bodies = footprints_of(cars, output.manifest["assets"])[0]
    assert len(lamps) > 500 and len(cars) == 3000
    assert np.allclose(streets.query_nearest(points_of(lamps), return_distance=True)[1], 3.5, atol=2e-3)
    assert np.allclose(streets.query_nearest(bodies, return_distance=True)[1], 3.2, atol=2e-3)
