"""Lattices that fill a zone or turn to each of its polygons, and counts for each feature."""

import numpy as np
import pytest
import shapely
from map_files import write_vectors
from relief import place_and_verify
from shapely import affinity
from test_lines import assert_turned, points_of

TURNS = [20, 75, 130]
PLOTS = [
    affinity.translate(affinity.rotate(shapely.box(0, 0, 30, 20), turn, (0, 0)), 60 * i) for i, turn in enumerate(TURNS)
]


def rows_of(strew, zone, **keys):
    return place_and_verify(strew, {"layers": [{"name": "it", "zone": zone, **keys}]}).rows


def places_of(rows):
    return rows["x"] + 1j * rows["y"]


def test_a_grid_with_no_shape_is_its_legal_points(strew):
    grid = {"step": [3, 5], "origin": [0.3, 0.1], "rotation": 30}
    layer = {"name": "it", "zone": {"circle": [0, 0, 40]}, "grid": grid, "assets": "tree"}
    scene = {"assets": {"tree": {"radius": 1}}, "obstacles": {"pond": {"circle": [9, 0, 8]}}, "layers": [layer]}
    output = place_and_verify(strew, scene)
    rows, columns = np.mgrid[-30:30, -30:30]
    points = (0.3 + 0.1j + (3 * columns + 5j * rows) * np.exp(1j * np.radians(30))).ravel()
    assert output.manifest["layers"][0]["refused"] == 0
    assert np.allclose(places_of(output.rows), points[(abs(points) < 39) & (abs(points - 9) > 9)], atol=1e-6)


def test_rows_run_along_each_polygons_longest_edge_half_a_step_inside_it(strew):
    rows = rows_of(strew, [{"wkt": plot.wkt} for plot in PLOTS], grid={"step": [3, 5], "rotation": "longest_edge"})
    expected = {(1.5 + 3 * column, 2.5 + 5 * row) for column in range(10) for row in range(4)}
    assert len(rows) == 120 and (np.diff(rows["id"].astype(np.int64)) > 0).all()
    for i, (plot, turn) in enumerate(zip(PLOTS, TURNS, strict=True)):
        own = rows[shapely.contains(plot, points_of(rows))]
        local = np.round((places_of(own) - 60 * i) / np.exp(1j * np.radians(turn)), 4)
        assert set(zip(local.real, local.imag, strict=True)) == expected
        assert_turned(own, np.where(own["qz"] * own["qw"] * np.sin(np.radians(turn)) > 0, turn, turn + 180))


def test_neighbours_keep_their_own_hexagonal_lattices_and_ids(strew):
    wide, tall = {"rect": [0, 0, 30, 10]}, {"rect": [30, 0, 40, 25]}
    hexagons = {"pitch": 2, "rotation": "longest_edge"}
    both, alone = rows_of(strew, [wide, tall], hex=hexagons), rows_of(strew, tall, hex=hexagons)
    assert both[both["x"] > 30.001].tobytes() == alone[alone["x"] > 30.001].tobytes()
    assert np.allclose(np.diff(np.unique(both["y"][both["x"] < 29.9].round(5))), np.sqrt(3), atol=1e-4)
    assert np.allclose(np.diff(np.unique(alone["x"].round(5))), np.sqrt(3), atol=1e-4)


def test_where_polygons_overlap_the_last_ones_lattice_holds(strew):
    grid = {"step": 2, "rotation": "longest_edge"}
    rows = rows_of(strew, [{"rect": [-30, -10, 50, 50]}, {"wkt": PLOTS[0].wkt}], grid=grid)
    inside = rows[shapely.contains(PLOTS[0], points_of(rows))]
    assert len(inside) == 150 and len(rows) > 1100
    assert_turned(inside, 20 if inside["qw"][0] ** 2 > 0.5 else 200)


@pytest.mark.parametrize(
    "keys",
    [{}, {"arrange": "packed", "spacing": 1}, {"hex": {"pitch": 2}}, {"grid": {"step": 3, "rotation": "longest_edge"}}],
)
def test_each_feature_gets_the_count_in_its_column(strew, keys):
    plots = [*PLOTS, *(shapely.box(10 * i, 100, 10 * i + 10, 130) for i in range(20))]
    write_vectors(strew.folder / "plots.gpkg", plots)
    layer = {"name": "it", "count": {"attribute": "rank", "of": "plots"}, **keys}
    rows = place_and_verify(strew, {"zones": {"plots": {"file": "plots.gpkg"}}, "layers": [layer]}).rows
    owners = np.repeat(plots, np.arange(len(plots)))
    assert len(rows) == len(owners) and shapely.distance(points_of(rows), owners).max() < 1e-6
