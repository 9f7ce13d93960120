"""A map's columns stay with their features through repairs, cuts and reprojection."""

import numpy as np
import pytest
import shapely
from shapely import LineString, MultiPolygon, Point, Polygon, box


def write_map(strew, features, crs="EPSG:25832"):
    collection = {"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": crs}}}
    collection["features"] = [
        {"type": "Feature", "properties": {"n": n}, "geometry": shape and shapely.geometry.mapping(shape)}
        for shape, n in features
    ]
    strew.write("map.geojson", collection)


def column_under(strew, points, scene=None, **shape):
    """The column `n`, as an attribute of objects at the points."""
    attributes = {"n": {"attribute": "n", "of": "map", "default": -1}}
    layers = [{"name": "it", "at": np.asarray(points).tolist(), "attributes": attributes}]
    output = strew.place({"zones": {"map": {"file": "map.geojson", **shape}}, "layers": layers} | (scene or {}))
    strew("verify", "out")
    return output.rows["n"]


def test_the_last_feature_under_a_point_gives_its_value(strew):
    bow_tie = Polygon([(0, 0), (20, 20), (20, 0), (0, 20)])
    features = [
        (Point(30, 10), 6),
        (bow_tie, 2),
        (None, 99),
        (LineString([(0, 10), (25, 12), (38, 30)]), 3),
        (MultiPolygon([box(15, 5, 28, 25), box(0, 30, 9, 39)]), 4),
        (box(5, 8, 17, 35), None),
        (box(0, 0, 40, 40).difference(box(2, 2, 38, 38)), 7),
    ]
    write_map(strew, features)
    points = np.random.default_rng(1).uniform(0, 40, (3000, 2))
    expected = np.full(len(points), -1)
    for shape, n in features[:2] + features[3:]:
        reach = {"Point": n, "LineString": 1.5}.get(shape.geom_type, 0)
        expected[shapely.dwithin(shapely.make_valid(shape), shapely.points(points), reach)] = n or -1
    assert set(expected) == {-1, 2, 3, 4, 6, 7}
    by_column = {"attribute": "n", "default": 0}
    assert column_under(strew, points, width=by_column, radius=by_column).tolist() == expected.tolist()


def test_outlines_that_become_areas_keep_their_columns(strew):
    shared_side = [(0, 0), (9, 0)]
    north, south = (LineString([*shared_side, (9, y), (0, y), (0, 0)]) for y in (9, -9))
    write_map(strew, [(LineString([(20, 0), (30, 0)]), 1), (north, 2), (south, 3)])
    assert column_under(strew, [[4, 4], [4, -4], [15, 5]], closed="area").tolist() == [2, 3, -1]


def test_a_map_of_the_world_keeps_its_columns_when_it_is_cut_to_the_scene(strew):
    features = [(box(-120, 10, -100, 40), 1), (box(-60, 40, 9, 60), 2), (Point(100, 0), 3), (box(9, 40, 12, 60), 4)]
    write_map(strew, features, "OGC:CRS84")
    points = [[400_000, 5_500_000], [560_000, 5_500_000], [560_000, 3_000_000]]
    assert column_under(strew, points, {"crs": "EPSG:25832"}).tolist() == [2, 4, -1]


def test_a_tables_numbers_may_have_decimal_commas(strew):
    strew.write("posts.csv", "x;y;r\n10;10;2,5\n30;10;0,5\n")
    zone = {"file": "posts.csv", "radius": {"attribute": "r"}}
    rows = strew.place({"layers": [{"name": "it", "zone": zone, "count": 2000}]}).rows
    furthest = [np.hypot(rows["x"] - x, rows["y"] - 10)[abs(rows["x"] - x) < 9].max() for x in (10, 30)]
    assert furthest == pytest.approx([2.5, 0.5], rel=0.03)


def test_each_of_many_features_gets_its_count_within_the_zone(strew):
    cells = [box(10 * (i % 40), 10 * (i // 40), 10 * (i % 40) + 9, 10 * (i // 40) + 9) for i in range(1200)]
    cells[41] = Point(14.5, 14.5).buffer(4)
    counts = np.random.default_rng(2).integers(0, 4, len(cells))
    write_map(strew, zip(cells, counts.tolist(), strict=True))
    zone = box(4, 4, 396, 296)
    layer = {"name": "it", "zone": {"rect": zone.bounds}, "count": {"attribute": "n", "of": {"file": "map.geojson"}}}
    output = strew.place({"layers": [layer]}, "--no-preview")
    pivots = shapely.points(output.rows["x"], output.rows["y"])
    _, holders = shapely.STRtree(cells).query(pivots, "intersects")
    assert np.bincount(holders, minlength=len(cells)).tolist() == counts.tolist()
    assert len(pivots) == counts.sum() and shapely.covers(zone, pivots).all()
    strew("verify", "out")


@pytest.mark.parametrize(("start", "end"), [(30, 200), (200, 30), (-90, 270)])
def test_an_arc_is_a_line_on_its_circle(strew, start, end):
    layer = {"name": "it", "zone": {"arc": [5, 7, 20, start, end], "width": 0.2}, "count": 3000}
    rows = strew.place({"layers": [layer]}, "--no-preview").rows
    assert abs(np.hypot(rows["x"] - 5, rows["y"] - 7) - 20).max() == pytest.approx(0.099, abs=0.001)
    angles = (np.degrees(np.arctan2(rows["y"] - 7, rows["x"] - 5)) - min(start, end) + 1) % 360 - 1
    assert angles.max() - angles.min() == pytest.approx(abs(end - start), abs=1)
