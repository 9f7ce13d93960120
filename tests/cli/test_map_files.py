"""Maps as they are published: drawings, archives, files of several layers, the whole world, and lists of points."""

import json
import zipfile

import ezdxf
import geopandas
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from map_files import scatter_in
from relief import place_and_verify
from test_meshes import error_of
from test_output import read_csv

PLOT = shapely.box(500_000, 5_500_000, 500_100, 5_500_060)


def pivots_of(rows):
    return shapely.points(rows["x"], rows["y"])


def frame_of(geometries, crs=25832, **columns):
    return geopandas.GeoDataFrame(columns, geometry=list(geometries), crs=crs)


@pytest.fixture
def drawing(strew):
    """Returns its hall and its furniture as areas."""
    file = ezdxf.new()
    space = file.modelspace()
    hall, furniture = {"layer": "Hall"}, {"layer": "Furniture"}
    for ring in [
        shapely.box(0, 0, 40, 20),
        shapely.box(5, 5, 15, 15),
        shapely.box(8, 8, 12, 12),
        shapely.box(0, 0, 40, 20),
    ]:
        space.add_lwpolyline(ring.exterior.coords[:-1], close=True, dxfattribs=hall)
    space.add_lwpolyline([(36, 16), (40, 16), (40, 20), (36, 20)], close=True, dxfattribs=hall)
    space.add_circle((22, 10), 4, dxfattribs=furniture)
    for start, end in [((30, 2), (36, 2)), ((30, 8), (30, 2)), ((36, 2), (36, 8)), ((1, 18), (9, 18))]:
        space.add_line(start, end, dxfattribs=furniture)
    space.add_arc((33, 8), 3, 0, 180, dxfattribs=furniture)
    file.layout().add_lwpolyline([(-9, -9), (99, -9), (99, 99)], close=True, dxfattribs=hall)
    file.saveas(strew.folder / "it.dxf")
    floor = shapely.box(0, 0, 40, 20) - shapely.box(5, 5, 15, 15) - shapely.box(36, 16, 40, 20) | shapely.box(
        8, 8, 12, 12
    )
    return floor, shapely.Point(22, 10).buffer(4, 512) | shapely.box(30, 2, 36, 8) | shapely.Point(33, 8).buffer(3, 512)


def test_a_drawings_closed_outlines_are_areas_with_holes(strew, drawing):
    scene = scatter_in("it.dxf", layer="hall")
    scene["layers"][0]["count"] = 20_000
    scene["obstacles"] = {"things": {"file": "it.dxf", "layer": "Furniture", "closed": "area"}}
    points = pivots_of(place_and_verify(strew, scene).rows)
    legal = drawing[0] - drawing[1]
    assert len(points) == 20_000 and legal.contains(points).all()
    assert shapely.box(8, 8, 12, 12).contains(points).mean() == pytest.approx(16 / legal.area, rel=0.15)


def test_an_obstacles_outlines_stay_lines_with_a_warning_that_names_the_key(strew, drawing):
    for keys, warnings in [({}, 1), ({"closed": "line"}, 0), ({"width": 0.1}, 0)]:
        scene = scatter_in("it.dxf", layer="Hall") | {
            "obstacles": {"things": {"file": "it.dxf", "layer": "Furniture", **keys}}
        }
        output = place_and_verify(strew, scene)
        assert drawing[1].contains(pivots_of(output.rows)).sum() > 40
        assert sum("`closed: area`" in warning for warning in output.manifest["warnings"]) == warnings
    assert "it has: Furniture, Hall" in error_of(strew, scatter_in("it.dxf", layer="Stage"))


def test_nobody_stands_inside_the_gallerys_obstacles(strew, shared):
    path = shared / "data/cad/Gallery.dxf"
    lines = ezdxf.readfile(path).modelspace().query('LWPOLYLINE[layer=="jps-obstacles"]')
    solids = shapely.union_all([shapely.make_valid(shapely.Polygon(line.get_points("xy"))) for line in lines])
    scene = {
        "obstacles": {"solids": {"file": str(path), "layer": "jps-obstacles", "closed": "area"}},
        "layers": [{"name": "it", "zone": {"rect": list(solids.bounds)}, "count": 3000}],
    }
    rows = place_and_verify(strew, scene).rows
    assert solids.area > 20 and len(rows) == 3000 and not solids.contains(pivots_of(rows)).any()


@pytest.mark.parametrize("name", ["plot.shp", "in/a/folder/plot.shp", "plot.gpkg", "plot.geojson", "doc.kml"])
def test_the_map_inside_an_archive_gives_the_same_rows(strew, name):
    path = strew.folder / "files" / name
    path.parent.mkdir(parents=True)
    frame_of([PLOT]).to_crs(4326).to_file(path, driver="KML" if name.endswith("kml") else None)
    archive = "it.kmz" if name.endswith("kml") else "it.ZIP"
    with zipfile.ZipFile(strew.folder / archive, "w", zipfile.ZIP_DEFLATED) as file:
        for part in path.parent.iterdir():
            file.write(part, part.relative_to(strew.folder / "files"))
        file.writestr("read me.csv", "what,who\nplot,us\n")
    expected = strew.place(scatter_in(path)).rows
    assert len(expected) == 500 and place_and_verify(strew, scatter_in(archive)).rows.tobytes() == expected.tobytes()
    content = (strew.folder / archive).read_bytes()
    (strew.folder / archive).write_bytes(content[: len(content) // 2])
    assert "truncated" in error_of(strew, scatter_in(archive))


def test_the_only_layer_with_shapes_needs_no_name(strew):
    path = strew.folder / "it.gpkg"
    pyogrio.write_dataframe(pd.DataFrame({"style": ["red"]}), path, layer="layer_styles")
    frame_of([PLOT]).iloc[:0].to_file(path, layer="empty")
    frame_of([PLOT]).to_file(path, layer="plot")
    assert PLOT.contains(pivots_of(strew.place(scatter_in(path)).rows)).sum() == 500
    frame_of([PLOT]).to_file(path, layer="second")
    assert "needs a `layer`" in error_of(strew, scatter_in(path))


@pytest.mark.parametrize("crs", [4326, 3857])
def test_only_features_near_the_scene_need_to_be_reprojectable(strew, crs):
    lake = frame_of([shapely.Point(500_050, 5_500_030).buffer(20)]).to_crs(4326).geometry[0]
    land = shapely.box(-179, -80, 179, 80).segmentize(1) - lake
    frame_of([land, shapely.Point(99, 0), shapely.LineString([(-81, 0), (-171, 1)])], 4326).to_crs(crs).to_file(
        strew.folder / "world.gpkg"
    )
    frame_of([PLOT]).to_crs(4326).to_file(strew.folder / "plot.gpkg")
    scene = {"obstacles": {"land": {"file": "world.gpkg"}}} | scatter_in("plot.gpkg")
    output = place_and_verify(strew, scene | ({} if crs == 4326 else {"crs": "EPSG:32632"}))
    distances = shapely.distance(pivots_of(output.rows), shapely.Point(500_050, 5_500_030))
    assert len(distances) == 500 and 19.5 < distances.max() < 20.01 and output.manifest["crs"] == "EPSG:32632"


TREES = {
    "asset": ["oak", "elm", None],
    "yaw": [0.0, 90.5, None],
    "scale": [1, 2, 3],
    "girth": [0.25, 0.00001, None],
    "name": ["=first", "zweite Eiche", "third"],
}
POINTS = np.array([[500_010.25, 5_500_010.5], [500_020, 5_500_030], [500_060, 5_500_020]])


def listed(at):
    assets = {"oak": {"radius": 1}, "elm": {"radius": 0.5}}
    return {"assets": assets, "layers": [{"name": "it", "assets": "oak", "at": at}]}


@pytest.mark.parametrize(
    ("name", "crs"), [("it.gpkg", 25832), ("it.shp", 25832), ("it.geojson", 4326), ("it.sqlite", 25833)]
)
def test_at_takes_a_map_of_points_as_it_takes_a_table(strew, name, crs):
    pd.DataFrame({"x": POINTS[:, 0], "y": POINTS[:, 1]} | TREES).to_csv(
        strew.folder / "it.csv", index=False, float_format="%.5f"
    )
    frame_of(shapely.points(POINTS), **TREES).to_crs(crs).to_file(strew.folder / name)
    expected = strew.place(listed("it.csv"), out="table").rows
    output = place_and_verify(strew, listed(name) | {"crs": "EPSG:25832"}, "--format", "csv,jsonl")
    assert all(np.allclose(output.rows[field], expected[field], rtol=0, atol=2e-4) for field in expected.dtype.names)
    records = [json.loads(line) for line in (output.folder / "placements.jsonl").read_text().splitlines()]
    assert [[one[key] for one in records] for key in ("girth", "name")] == [TREES["girth"], TREES["name"]]
    assert read_csv(output.folder / "placements.csv")[0]["name"] == "'=first"


def test_at_chooses_by_layer_and_where_and_names_a_bad_feature(strew):
    frame_of(shapely.points(POINTS), **TREES).to_file(strew.folder / "it.gpkg", layer="trees")
    frame_of([PLOT]).to_file(strew.folder / "it.gpkg", layer="plot")
    output = strew.place(listed({"file": "it.gpkg", "layer": "trees", "where": "scale > 1"}))
    assert output.rows["x"].tolist() == POINTS[1:, 0].tolist() and output.manifest["crs"] == "EPSG:25832"
    assert "takes only points" in error_of(strew, listed({"file": "it.gpkg", "layer": "plot"}))
    frame_of(shapely.points(POINTS), asset=["oak", "ash", "oak"]).to_file(strew.folder / "bad.gpkg")
    assert "bad.gpkg, feature 2: unknown asset 'ash'" in error_of(strew, listed("bad.gpkg"))
