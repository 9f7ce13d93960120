"""What a map file says of itself is obeyed, and one that is cut short is an error."""

import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.shutil
import shapely
from map_files import scatter_in, scatter_on, write_raster, write_vectors

RAMP = np.tile(np.arange(4, dtype="f4"), (4, 1))


def rows_of(strew, scene):
    rows = strew.place(scene, "--no-preview").rows
    assert len(rows) == 500
    return rows


@pytest.mark.parametrize("meaning", ["Area", "Point"])
def test_values_lie_at_pixel_centres_whichever_way_the_file_counts(strew, meaning):
    write_raster(strew.folder / "ramp.tif", RAMP, tags={"AREA_OR_POINT": meaning})
    rows = rows_of(strew, scatter_on("ramp.tif"))
    assert rows["z"] == pytest.approx(np.clip((rows["x"] - 500005) / 10, 0, 3), abs=1e-5)


@pytest.mark.parametrize(
    ("crs", "unit", "units", "height"),
    [
        ("EPSG:26914+6360", None, "m", 30.48006),  # Metres across, and US feet up.
        ("EPSG:26914", "ft", "m", 30.48),
        ("EPSG:2277", "metre", "ft", 328.084),
        ("EPSG:2277+6360", None, "ft", 100),
        ("EPSG:2277", None, "ft", 100),
    ],
)
def test_heights_are_in_the_unit_that_the_file_states(strew, crs, unit, units, height):
    write_raster(strew.folder / "flat.tif", np.full((4, 4), 100, "f4"), crs=crs, unit=unit)
    assert rows_of(strew, scatter_on("flat.tif") | {"units": units})["z"] == pytest.approx(height, abs=1e-3)


@pytest.mark.parametrize("west", [250, 179.998])
def test_longitudes_may_run_past_180(strew, west):
    placement = rasterio.Affine(0.001, 0, west, 0, -0.001, 40)
    write_raster(strew.folder / "ramp.tif", RAMP, crs="EPSG:4326", transform=placement)
    output = strew.place(scatter_on("ramp.tif"), "--no-preview")
    to_degrees = pyproj.Transformer.from_crs(output.manifest["crs"], "OGC:CRS84")
    longitudes = to_degrees.transform(output.rows["x"], output.rows["y"])[0] % 360
    assert len(output.rows) == 500
    assert output.rows["z"] == pytest.approx(np.clip((longitudes - west) * 1000 - 0.5, 0, 3), abs=1e-3)


def test_the_local_zone_is_found_from_grads_east_of_paris(strew):
    write_vectors(strew.folder / "field.gpkg", [shapely.box(5, 54, 5.001, 54.001)], crs="EPSG:4807")
    assert strew.place(scatter_in("field.gpkg"), "--no-preview").manifest["crs"] == "EPSG:32632"  # 6.8 degrees east.


@pytest.mark.parametrize(("kind", "void", "declared"), [("i1", -128, True), ("f4", 1e20, False)])
def test_negative_heights_and_marks_for_no_data_are_read_as_such(strew, kind, void, declared):
    values = np.full((4, 4), -5, kind)
    values[:, 3] = void
    write_raster(strew.folder / "low.tif", values, nodata=void if declared else None)
    rows = rows_of(strew, scatter_on("low.tif"))
    assert set(rows["z"]) == {-5} and rows["x"].max() <= 500025


@pytest.mark.parametrize("crs", ["EPSG:4978", "EPSG:5703"])
def test_a_system_with_no_east_and_north_is_bad_input(strew, crs):
    write_raster(strew.folder / "ramp.tif", RAMP)
    strew.write("scene.json", scatter_on("ramp.tif") | {"crs": crs})
    assert "no east and north" in strew("run", "scene.json", "-o", "out", status=2).stderr


def test_nothing_stands_between_an_arc_and_its_chords(strew):
    ring = "COMPOUNDCURVE ZM (CIRCULARSTRING ZM (9000 0 1 2, 0 9000 1 2, -9000 0 1 2), (-9000 0 1 2, 9000 0 1 2))"
    strew.write("lake.csv", f'WKT,name\n"CURVEPOLYGON ZM ({ring})",lake\n')
    layer = '<OGRVRTLayer name="lake"><SrcDataSource>lake.csv</SrcDataSource></OGRVRTLayer>'
    strew.write("lake.vrt", f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
    layers = [{"name": "it", "count": 500, "zone": {"rect": [0, 8999, 80, 9000.5]}}]
    rows = rows_of(strew, {"obstacles": {"lake": {"file": "lake.vrt"}}, "layers": layers})
    assert 9000 < np.hypot(rows["x"], rows["y"]).min() < 9000.15


def assert_only_whole_is_read(strew, scene, path, lengths):
    strew("run", strew.write("scene.json", scene).name, "-o", "out", "--no-preview")
    whole = path.read_bytes()
    for length in lengths(whole):
        path.write_bytes(whole[:length])
        assert strew("run", "scene.json", "-o", "out", status=2).stderr.startswith("strew: scene.json:")


@pytest.mark.parametrize("name", ["a.shp", "a.shx", "a.dbf", "a.gpkg", "a.geojson", "a.gml", "a.fgb"])
def test_a_truncated_vector_file_is_an_error_and_not_fewer_features(strew, name):
    main = "a.shp" if name in ["a.shx", "a.dbf"] else name
    write_vectors(strew.folder / main, [shapely.box(10 * i, 0, 10 * i + 8, 8) for i in range(500)])

    def lengths(whole):
        # FlatGeobuf's features each start with their length, and a cut between two leaves no half of one.
        last = next(n for n in range(8, 400) if whole[-n : 4 - n] == (n - 4).to_bytes(4, "little")) if fgb else 0
        return [len(whole) * 7 // 10] + [len(whole) - last] * fgb

    fgb = name == "a.fgb"
    assert_only_whole_is_read(strew, scatter_in(main), strew.folder / name, lengths)


@pytest.mark.parametrize("name", ["GTiff.tif", "PNG.png", "JPEG.jpg", "ENVI.dat", "netCDF.nc", "AAIGrid.asc"])
def test_a_truncated_raster_is_an_error_and_not_flat_ground(strew, name):
    write_raster(strew.folder / "noise.tif", np.random.default_rng(1).integers(0, 99, (200, 200), "u1"))
    rasterio.shutil.copy(strew.folder / "noise.tif", strew.folder / name, driver=name.split(".")[0])
    assert_only_whole_is_read(strew, scatter_on(name), strew.folder / name, lambda whole: [len(whole) * 7 // 10])


def test_a_damaged_prj_file_is_not_passed_over_in_silence(strew):
    write_vectors(strew.folder / "field.shp", [shapely.box(0, 0, 9, 9)])
    assert_only_whole_is_read(strew, scatter_in("field.shp"), strew.folder / "field.prj", lambda _: [200])
    write_raster(strew.folder / "ramp.tif", RAMP)
    rasterio.shutil.copy(strew.folder / "ramp.tif", strew.folder / "ramp.asc", driver="AAIGrid")
    assert not strew.place(scatter_on("ramp.asc"), "--no-preview").manifest["warnings"]
    strew.write("ramp.prj", (strew.folder / "ramp.prj").read_text()[:200])
    assert ".prj" in strew.place(scatter_on("ramp.asc"), "--no-preview").process.stderr


@pytest.mark.parametrize(("start", "point"), [("\ufeff", "."), ("", ",")])
def test_an_obj_file_may_have_a_byte_order_mark_or_decimal_commas(strew, start, point):
    corners = ["683000 5535000.5 2", "683009 5535000 2", "683000.5 5535009 2", "683009 5535009 5"]
    text = "".join(f"v {corner.replace('.', point)}\n" for corner in corners) + "f 1 2 3\n"
    (strew.folder / "floor.obj").write_text(start + text, encoding="utf-8")
    rows = rows_of(strew, scatter_on("floor.obj", "mesh"))
    floor = shapely.Polygon([[float(word) for word in corner.split()] for corner in corners[:3]])
    assert set(rows["z"]) == {2} and shapely.contains_xy(floor, rows["x"], rows["y"]).all()


def test_ewkt_is_reprojected_as_a_map_file_is(strew):
    field = shapely.box(9, 50, 9.001, 50.001)
    write_vectors(strew.folder / "field.gpkg", [field], crs="EPSG:4326")
    strew.write("field.wkt", f"SRID=4326;{field.wkt}")
    rows = rows_of(strew, scatter_in("field.wkt") | {"crs": "EPSG:25832"})
    assert np.array_equal(rows, rows_of(strew, scatter_in("field.gpkg") | {"crs": "EPSG:25832"}))
    back = pyproj.Transformer.from_crs(25832, 4326, always_xy=True)
    assert shapely.contains_xy(field.buffer(1e-8), *back.transform(rows["x"], rows["y"])).all()
    scene = strew.write("feet.json", scatter_in("field.wkt") | {"crs": "EPSG:25832", "units": "ft"})
    assert "not in its units" in strew("run", scene, "-o", "out", status=2).stderr
