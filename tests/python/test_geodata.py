"""GeoPandas, xarray and pandas objects give what the same data give from a file."""

import json
import pickle

import geopandas
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pyproj
import pytest
import rasterio
import rioxarray
import shapely
import xarray as xr

import strew

PLOT = geopandas.GeoDataFrame(
    {"kind": ["wood", "lake"]},
    geometry=[shapely.box(500_010, 5_500_010, 500_190, 5_500_110), shapely.Point(500_100, 5_500_060).buffer(30)],
    crs=25832,
)
HILLS = np.random.default_rng(1).integers(2, 250, (12, 20))
HILLS[4:7, 5:9] = 255


def rows_of(scene):
    rows = strew.run(pickle.loads(pickle.dumps(strew.Scene(scene)))).rows
    assert len(rows) > 2
    return rows.tobytes()


def scattered(**keys):
    return [{"name": "it", "count": 300, **keys}]


@pytest.mark.parametrize("stated", [{}, {"crs": pyproj.CRS(25833)}, {"crs": rasterio.CRS.from_epsg(25832)}])
@pytest.mark.parametrize("crs", [4326, 25832, "+proj=laea +lat_0=50 +lon_0=9 +ellps=GRS80"])
def test_geopandas_objects_keep_their_system(crs, stated):
    frame = PLOT.to_crs(crs)
    frame.to_file("it.gpkg")
    files = [{"file": "it.gpkg", "where": f"kind = '{kind}'"} for kind in frame["kind"]]
    expected = rows_of({"obstacles": {"lake": files[1] | {"pad": 2}}, "layers": scattered(zone=files[0]), **stated})
    for zone, lake in [
        (frame.geometry[:1], {"polygon": frame.geometry[1:]}),
        ([frame[:1]], {"shapes": frame.geometry.values[1:]}),
        ({"file": frame, "where": "kind = 'wood'"}, {"wkt": frame[1:]}),
    ]:
        assert rows_of({"obstacles": {"lake": lake | {"pad": 2}}, "layers": scattered(zone=zone), **stated}) == expected


def test_points_keep_their_columns_and_are_read_by_name():
    table = pd.DataFrame({"y": [5_500_010.5, 5_500_020, 5_500_030], "X": [500_001.0, 500_009, 500_003]})
    table = table.assign(asset=["oak", "elm", None], yaw=[10, np.nan, 30], girth=[1.5, 2.5, 3.5])
    table.to_csv("it.csv", index=False)
    points = geopandas.GeoDataFrame(
        table.drop(columns=["X", "y"]), geometry=shapely.points(table[["X", "y"]]), crs=25832
    )
    lon_lat = points.to_crs(4326)
    lon_lat.to_file("it.gpkg")
    by_degrees = pd.DataFrame(lon_lat.drop(columns="geometry")).assign(lat=lon_lat.geometry.y, lon=lon_lat.geometry.x)

    def scene(at):
        return {"assets": {"oak": {"radius": 1}, "elm": {}}, "layers": [{"name": "it", "assets": "oak", "at": at}]}

    assert rows_of(scene(table)) == rows_of(scene(points)) == rows_of(scene("it.csv"))
    assert rows_of(scene(lon_lat)) == rows_of(scene(by_degrees)) == rows_of(scene("it.gpkg"))
    assert strew.run(scene(table[["y", "X"]]))["x"].tolist() == table["X"].tolist()
    strew.run(scene(points), "out", formats=["csv"])
    assert pd.read_csv("out/placements.csv")["girth"].tolist() == [1.5, 2.5, 3.5]
    with pytest.raises(strew.InputError, match=r"layers\[0\].at: needs the columns x and y; it has: y, asset"):
        strew.Scene(scene(table.drop(columns="X")))


def test_a_frames_corners_and_a_geo_interface_are_shapes():
    class Triangle:
        @property
        def __geo_interface__(self):
            return {"type": "Polygon", "coordinates": [[[0, 0], [50, 0], [0, 20], [0, 0]]]}

    expected = rows_of({"layers": scattered(zone={"polygon": [[0, 0], [50, 0], [0, 20]]})})
    assert (
        rows_of({"layers": scattered(zone={"polygon": pd.DataFrame({"y": [0, 0, 20], "x": [0, 50, 0]})})}) == expected
    )
    assert rows_of({"layers": scattered(zone=Triangle())}) == expected


def views_of(array):
    """The same raster, as people hold it."""
    plain = array.squeeze("band")
    return [
        array,
        plain.sortby("y"),
        plain.transpose("x", "y"),
        plain.sortby("x", ascending=False),
        array.to_dataset(name="it"),
    ]


@pytest.mark.filterwarnings("ignore::strew.StrewWarning")
@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("crs", ["EPSG:25832", "EPSG:25833"])
@pytest.mark.parametrize("kind", ["uint8", "int16", "float32"])
def test_data_arrays_keep_their_place_no_data_and_unit(kind, crs, masked):
    place = rasterio.Affine(10, 0, 500_000, 0, -10, 5_500_120)
    with rasterio.open("it.tif", "w", "GTiff", 20, 12, 1, "EPSG:25832", place, kind, nodata=255) as file:
        file.write(HILLS.astype(kind), 1)
        file.units = ["ft"]

    def scene(raster):
        return {"crs": crs, "surfaces": {"it": {"heightmap": raster}}, "layers": scattered(mask=raster)}

    expected = rows_of(scene("it.tif"))
    assert all(rows_of(scene(view)) == expected for view in views_of(rioxarray.open_rasterio("it.tif", masked=masked)))


def test_a_dataset_in_degrees_is_read_as_its_file_is():
    coordinates = {"lat": 45 + np.arange(12) / 1024, "lon": 9 + np.arange(20) / 1024}
    data = xr.Dataset(
        {name: (["lat", "lon"], HILLS * sign) for name, sign in [("up", 1.0), ("down", -1.0)]}, coordinates
    )
    data["lat"].attrs["units"], data["lon"].attrs["units"] = "degrees_north", "degrees_east"
    data.to_netcdf("it.nc")

    def scene(raster, **keys):
        return {"surfaces": {"it": {"heightmap": raster, **keys}}, "layers": scattered()}

    expected = rows_of(scene("it.nc", variable="down"))
    assert rows_of(scene(data, variable="down")) == rows_of(scene(data["down"])) == expected
    assert rows_of(scene([data["down"][:, :8], data["down"][:, 8:]])) == expected
    with pytest.raises(strew.InputError, match="it has: up, down"):
        strew.Scene(scene(data))
    with pytest.raises(strew.InputError, match="not evenly spaced"):
        strew.Scene(scene(data["up"][:, [0, 1, 2, 9]]))


def test_parquet_names_no_system_that_its_numbers_are_not_in():
    scene = {"crs": "EPSG:26910+6360", "layers": [{"name": "one", "at": [[0, 0]]}]}
    strew.run(scene).to_parquet("it.parquet")
    assert json.loads(pq.read_schema("it.parquet").metadata[b"strew"])["crs"] == "EPSG:26910"
    with pytest.raises(strew.InputError, match="`units` are cm"):
        strew.run(scene | {"units": "cm"}).to_parquet("it.parquet")
