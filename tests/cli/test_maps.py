import json
import os
import sqlite3

import numpy as np
import pyproj
import pytest
import shapely
from map_files import scatter_in
from plan import footprints_of, nearest_gaps, pivots_of

FIELD = shapely.box(24.940, 60.170, 24.942, 60.171)


def projected(geometry, crs):
    transformer = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    return shapely.transform(geometry, transformer.transform, interleaved=False)


def collection(*geometries, crs=None):
    features = [
        {"type": "Feature", "properties": {"rank": rank}, "geometry": one and shapely.geometry.mapping(one)}
        for rank, one in enumerate(geometries)
    ]
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    return {"type": "FeatureCollection", **named, "features": features}


def assert_fills(output, polygon):
    assert len(output.rows) == 500
    assert shapely.contains_xy(polygon, output.rows["x"], output.rows["y"]).all()
    assert shapely.MultiPoint(pivots_of(output.rows)[0]).convex_hull.area > 0.9 * polygon.area


# EPSG:2393 lists northing first.
@pytest.mark.parametrize(("stated", "used"), [(None, "EPSG:32635"), ("EPSG:3067",) * 2, ("EPSG:2393",) * 2])
def test_lon_lat_is_reprojected_with_x_east(strew, stated, used):
    strew.write("field.geojson", collection(FIELD))
    output = strew.place(scatter_in("field.geojson") | ({"crs": stated} if stated else {}))
    assert output.manifest["crs"] == used
    assert [one["path"] for one in output.manifest["inputs"]] == ["field.geojson"]
    assert_fills(output, projected(FIELD, used).buffer(2 if stated == "EPSG:2393" else 0))  # Datum shifts vary.


def test_the_first_projected_input_sets_the_crs(strew):
    strew.write("field.geojson", collection(FIELD))
    strew.write("posts.geojson", collection(shapely.Point(0, 0), crs="EPSG:3067"))
    output = strew.place(scatter_in("field.geojson") | {"obstacles": {"posts": {"file": "posts.geojson"}}})
    assert output.manifest["crs"] == "EPSG:3067"
    assert_fills(output, projected(FIELD, "EPSG:3067"))


def test_features_are_filtered_and_bad_ones_counted(strew):
    bow_tie = shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])
    strew.write("plan.geojson", collection(shapely.box(0, 200, 10, 210), bow_tie, None))
    output = strew.place(scatter_in("plan.geojson", where="rank = 0"))
    assert_fills(output, shapely.box(0, 200, 10, 210))
    warnings = " ".join(strew.place(scatter_in("plan.geojson")).manifest["warnings"])
    assert "repaired 1 invalid polygon" in warnings and "skipped 1 null" in warnings and "used as they are" in warnings


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        (scatter_in("field.geojson", layer="roads"), "has no layer 'roads'; it has: field"),
        (scatter_in("field.geojson", where="nonsense ="), "cannot be filtered"),
        (scatter_in("broken.geojson"), "broken.geojson"),
        (scatter_in("field.geojson") | {"crs": "EPSG:4326"}, "is in degrees"),
        (scatter_in("field.geojson") | {"crs": "EPSG:0"}, "not a coordinate system"),
        (scatter_in("field.geojson") | {"units": "ft"}, "the scene's units are ft"),
    ],
)
def test_a_map_that_cannot_be_used_is_bad_input(strew, scene, cause):
    strew.write("field.geojson", collection(FIELD))
    strew.write("broken.geojson", json.dumps(collection(FIELD))[:150])
    message = strew("run", strew.write("scene.json", scene).name, "-o", "out", status=2).stderr
    assert message.startswith("strew: scene.json:") and cause in message


def test_gdal_is_loaded_only_for_a_scene_that_needs_it(strew):
    def loads_gdal(file):
        scene = strew.write("scene.json", scatter_in(file))
        return "libgdal" in strew("run", scene, "-o", "out", env=os.environ | {"LD_DEBUG": "files"}).stderr

    assert loads_gdal(strew.write("field.geojson", collection(FIELD)))
    assert not loads_gdal(strew.write("field.wkt", shapely.box(0, 0, 9, 9).wkt))


def read_lon_lat(path, crs):
    def repaired(geometry):
        polygons = geometry["coordinates"] if geometry["type"] == "MultiPolygon" else [geometry["coordinates"]]
        for rings in polygons:
            padded = [ring + ring[-1:] * (4 - len(ring)) for ring in rings]
            yield shapely.make_valid(projected(shapely.Polygon(padded[0], padded[1:]), crs))

    return np.array(
        [one for feature in json.loads(path.read_text())["features"] for one in repaired(feature["geometry"])]
    )


def read_geopackage(path, table):
    with sqlite3.connect(f"file:{path}?immutable=1", uri=True) as database:
        blobs = [blob for (blob,) in database.execute(f"SELECT geom FROM {table}")]
    return shapely.from_wkb([blob[8 + [0, 32, 48, 48, 64][blob[3] >> 1 & 7] :] for blob in blobs])


def bare(geometries):
    return geometries, np.zeros(len(geometries))


def test_helsinkis_cars_and_crowd_keep_clear_of_its_buildings_and_each_other(strew, shared):
    output = strew.place(shared / "scenes/town.yaml")
    assert len(output.rows) == 312_000
    buildings = bare(read_lon_lat(shared / "data/geo/helsinki/buildings.geojson", "EPSG:3067"))
    assets = [{"size": [4.5, 1.8]}, {"size": [12, 2.6]}, {"radius": 0.22}]
    vehicles, crowd = (footprints_of(output.layer(name), assets) for name in ["vehicles", "crowd"])
    people = pivots_of(output.layer("crowd"))
    for gap, least in [
        (nearest_gaps(buildings, vehicles, 1), 0.5),
        (nearest_gaps(buildings, crowd, 1), 0.5),
        (nearest_gaps(vehicles, vehicles, 1), 0.6),
        (nearest_gaps(vehicles, crowd, 1), 0),
        (nearest_gaps(people, people, 0.81), 0.8),
    ]:
        assert least < gap.min() < least + 0.01
    strew("verify", "out")


def test_bayreuths_trees_stand_in_its_forests_and_off_its_roads(strew, shared):
    output = strew.place(shared / "scenes/woods.yaml")
    assert 1_750_000 < len(output.rows) < 1_850_000
    data = shared / "data/geo/bayreuth"
    forest = shapely.union_all(read_lon_lat(data / "forest_lonlat.geojson", "EPSG:25832"))
    rows = output.rows[::10]
    trees = footprints_of(rows, [{"radius": 0.8}, {"radius": 1.3}])
    assert shapely.contains_xy(forest, rows["x"], rows["y"]).all()
    assert nearest_gaps(bare(shapely.get_parts(forest.boundary)), trees, 2).min() > 0
    assert 7 < nearest_gaps(bare(read_geopackage(data / "osm.gpkg", "roads")), pivots_of(rows), 8).min() < 7.01
    assert nearest_gaps(bare(read_geopackage(data / "osm.gpkg", "buildings")), trees, 7).min() > 5
    strew("verify", "out")


def test_every_real_vector_file_takes_a_scatter(strew, shared):
    files = [path for kind in ["shp", "geojson", "wkt"] for path in (shared / "data").rglob(f"*.{kind}")]
    assert len(files) > 12
    for path in files:
        assert len(strew.place(scatter_in(path, width=4), "--no-preview").rows) == 500, path
        strew("verify", "out")


def test_a_plan_that_is_taken_for_lon_lat_gets_a_warning(strew):
    strew.write("house.geojson", collection(shapely.box(10, 10, 60, 60)))
    layers = [{"name": "it", "count": 5, "zone": {"rect": [0, 0, 200, 200]}}]
    output = strew.place({"obstacles": {"house": {"file": "house.geojson"}}, "layers": layers})
    assert "another coordinate system" in output.process.stderr
