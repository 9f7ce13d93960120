"""Rasters as published: with colour tables, units and depths, in tiles and archives, and of the whole world."""

import zipfile

import netCDF4
import numpy as np
import pyproj
import pytest
import rasterio
from map_files import write_raster
from PIL import Image
from relief import MILLIMETRE, bilinear, place_and_verify, raster_heights, scatter_on
from test_meshes import error_of

WEST, NORTH = 500_000, 5_000_040
HILLS = np.random.default_rng(1).uniform(10, 90, (24, 30)).astype("f4")
HALVES = np.repeat([[1, 0]], 4, axis=0).repeat(2, axis=1).astype("u1")


def grid(column=0, row=0, pixel=10):
    return rasterio.Affine(pixel, 0, WEST + 10 * column, 0, -pixel, NORTH - 10 * row)


def masked(mask, zone=(WEST, NORTH - 40, WEST + 40, NORTH), **scene):
    return {"layers": [{"name": "it", "zone": {"rect": list(zone)}, "density": 2, "mask": mask}], **scene}


@pytest.mark.parametrize("colours", [{0: (200, 0, 0), 255: (0, 90, 0)}, {0: (255, 255, 255), 255: (0, 0, 0)}])
def test_a_maps_values_count_and_not_its_colour_table(strew, colours):
    write_raster(strew.folder / "it.tif", HALVES * 255)
    with rasterio.open(strew.folder / "it.tif", "r+") as file:
        file.write_colormap(1, colours)
    output = place_and_verify(strew, masked("it.tif"))
    assert 1450 < len(output.rows) < 1750 and output.rows["x"].max() < WEST + 20 and not output.manifest["warnings"]


def test_a_pictures_palette_of_greys_is_its_grey_levels(strew):
    picture = Image.fromarray(1 - HALVES).convert("P")
    picture.putpalette([255] * 3 + [0] * 3)
    picture.save(strew.folder / "it.png")
    rows = place_and_verify(strew, masked({"file": "it.png", "extent": [0, 0, 40, 40]}, (0, 0, 40, 40))).rows
    assert 1450 < len(rows) < 1750 and rows["x"].max() < 20


def test_a_mask_of_percentages_gets_a_warning_until_it_has_a_range(strew):
    write_raster(strew.folder / "it.tif", HALVES * 100)
    (warning,) = strew.place(masked("it.tif")).manifest["warnings"]
    output = place_and_verify(strew, masked({"file": "it.tif", "range": [0, 100]}))
    assert "`range: [0, 100]`" in warning and 1450 < len(output.rows) < 1750 and not output.manifest["warnings"]
    assert strew.place(masked({"file": "it.tif", "range": [100, 0]})).rows["x"].min() > WEST + 20


FOOT, SURVEY_FOOT = 0.3048, 1200 / 3937


@pytest.mark.parametrize(
    ("crs", "unit", "metres"),
    [
        *(("EPSG:25832", unit, SURVEY_FOOT) for unit in ["ftUS", "US survey foot", "us-ft", "Foot_US"]),
        *(("EPSG:25832", unit, FOOT) for unit in ["ft", "Feet", "feet above sea level"]),
        ("EPSG:25832", "centimetres", 0.01),
        ("EPSG:25832", "m a.s.l.", 1),
        (None, "dm", 0.1),
        ("EPSG:25832+5715", None, -1),
        ("EPSG:25832+6360", None, SURVEY_FOOT),
        ("EPSG:25832+6358", None, -SURVEY_FOOT),
    ],
)
def test_heights_are_converted_from_their_unit_and_exported_under_a_true_system(strew, crs, unit, metres):
    write_raster(strew.folder / "it.tif", np.full((4, 4), 1000, "f4"), crs, unit=unit)
    output = place_and_verify(strew, scatter_on({"heightmap": "it.tif"}, 5))
    assert output.rows["z"] == pytest.approx(1000 * metres, rel=2e-7)
    assert output.manifest["crs"] == (crs and "EPSG:25832") and not output.manifest["warnings"]


def test_an_unknown_unit_gets_a_warning(strew):
    write_raster(strew.folder / "it.tif", HILLS, unit="cubits")
    (warning,) = strew.place(scatter_on({"heightmap": "it.tif"}, 5)).manifest["warnings"]
    assert "it.tif" in warning and "'cubits'" in warning


def write_tiles(strew, overlap=0, **last):
    (strew.folder / "tiles").mkdir()
    for number, (row, column) in enumerate([(12, 10), (0, 0), (0, 10), (12, 0)]):
        values = HILLS[row : row + 12 + overlap, column : column + (20 if column else 10 + overlap)]
        options = {"transform": grid(column, row)} | (last if number == 3 else {})
        write_raster(strew.folder / f"tiles/{number}.tif", values, **options)
    strew.write("tiles/0.tif.aux.xml", "<PAMDataset/>")


@pytest.mark.parametrize("crs", ["EPSG:25832", "EPSG:25833"])
@pytest.mark.parametrize(("named", "overlap"), [("tiles/*", 0), ([f"tiles/{i}.tif" for i in (3, 1, 0, 2)], 1)])
def test_tiles_give_the_rows_of_the_whole_raster(strew, named, overlap, crs):
    write_raster(strew.folder / "whole.tif", HILLS, transform=grid())
    write_tiles(strew, overlap)
    keys = {"assets": "disc", "embed": True, "slope": [0, 70]}
    more = {"crs": crs, "assets": {"disc": {"radius": 1}}}
    expected = strew.place(scatter_on({"heightmap": "whole.tif"}, 500, **keys) | more).rows
    output = place_and_verify(strew, scatter_on({"heightmap": named}, 500, **keys) | more)
    assert len(expected) == 500 and output.rows.tobytes() == expected.tobytes()
    assert len([one for one in output.manifest["inputs"] if one["path"].endswith(".tif")]) == 4


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ({"crs": "EPSG:25833"}, "system"),
        ({"transform": grid(0, 12, 5)}, "size"),
        ({"transform": grid(0.5, 12)}, "grid"),
    ],
)
def test_a_tile_that_does_not_fit_is_named(strew, last, cause):
    write_tiles(strew, **last)
    error = error_of(strew, scatter_on({"heightmap": "tiles/*.tif"}))
    assert "3.tif" in error and cause in error


def test_tiles_as_separate_surfaces_get_a_warning(strew):
    write_tiles(strew)
    scene = scatter_on({"heightmap": "tiles/1.tif"}, 5)
    scene["surfaces"]["east"] = {"heightmap": "tiles/2.tif"}
    (warning,) = strew.place(scene).manifest["warnings"]
    assert "`heightmap: [tiles/1.tif, tiles/2.tif]`" in warning


def test_voids_are_filled_alike_in_a_small_raster_and_a_large_one(strew, monkeypatch):
    slope = np.add.outer(np.arange(1300) / 8, np.arange(1200) / 4).astype("f4")
    holed = slope.copy()
    holed[900:1100, 950:1150] = holed[:3, 500:520] = holed[np.random.default_rng(2).random(slope.shape) < 0.01] = -9999
    holed[[0, 0, -1, -1], [0, -1, 0, -1]] = slope[[0, 0, -1, -1], [0, -1, 0, -1]]
    write_raster(strew.folder / "it.tif", holed, transform=grid(), nodata=-9999)
    scene = scatter_on({"heightmap": "it.tif", "voids": "fill"}, 5000, attempts=1)
    rows = place_and_verify(strew, scene).rows
    assert abs(rows["z"] - bilinear(slope, (rows["x"] - WEST) / 10, (NORTH - rows["y"]) / 10)).max() < MILLIMETRE
    assert len(rows) == 5000 and (np.hypot(rows["x"] - WEST - 10500, NORTH - rows["y"] - 10000) < 900).sum() > 40
    monkeypatch.setenv("STREW_TEST_RASTER_PIXELS", "1000")
    assert place_and_verify(strew, scene).rows.tobytes() == rows.tobytes()


def test_z_takes_floats_from_0_to_1_and_r32_is_read(strew):
    shares = HILLS[:, :24] / 90
    shares.tofile(strew.folder / "it.r32")
    Image.fromarray(shares).save(strew.folder / "it.tif")
    for name, z, heights in [
        ("it.r32", [5, 95], shares * 90 + 5),
        ("it.tif", [0, 9], shares * 9),
        ("it.r32", None, shares),
    ]:
        surface = {"heightmap": name, "extent": [0, 0, 24, 24]} | ({"z": z} if z else {})
        rows = place_and_verify(strew, scatter_on(surface, 300)).rows
        assert abs(rows["z"] - bilinear(heights, rows["x"], 24 - rows["y"])).max() < MILLIMETRE


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_variable_chooses_among_a_files_rasters(strew, kind):
    with netCDF4.Dataset(strew.folder / "it.nc", "w", format=kind) as file:
        for name, unit, first, count in [("lat", "degrees_north", 45, 24), ("lon", "degrees_east", 9, 30)]:
            file.createDimension(name, count)
            file.createVariable(name, "f8", [name])[:] = first + np.arange(count) / 1000
            file[name].units = unit
        file.createVariable("cover", "f4", ["lat", "lon"])[:] = 7
        file.createVariable("depth", "f4", ["lat", "lon"])[:] = HILLS
        file["depth"].setncatts({"positive": "down", "units": "fathoms"})
    rows = place_and_verify(strew, scatter_on({"heightmap": "it.nc", "variable": "depth"}, 300)).rows
    lon, lat = pyproj.Transformer.from_crs(32632, 4326, always_xy=True).transform(rows["x"], rows["y"])
    expected = -1.8288 * bilinear(HILLS, (lon - 9) * 1000 + 0.5, (lat - 45) * 1000 + 0.5)
    assert len(rows) == 300 and abs(rows["z"] - expected).max() < MILLIMETRE
    for keys in [{}, {"variable": "height"}]:
        assert "it has: cover, depth" in error_of(strew, scatter_on({"heightmap": "it.nc", **keys}))


def test_a_raster_is_read_from_an_archive(strew):
    write_raster(strew.folder / "it.tif", HILLS, transform=grid())
    Image.new("L", (4, 4)).save(strew.folder / "preview.png")
    with zipfile.ZipFile(strew.folder / "it.zip", "w") as archive:
        archive.write(strew.folder / "it.tif", "download/dem.tif")
        archive.write(strew.folder / "preview.png", "preview.png")
        archive.writestr("__MACOSX/download/._dem.tif", "?")
    expected = strew.place(scatter_on({"heightmap": "it.tif"}, 50)).rows
    output = place_and_verify(strew, scatter_on({"heightmap": "it.zip"}, 50))
    assert output.rows.tobytes() == expected.tobytes() and output.manifest["inputs"][0]["path"] == "it.zip"


@pytest.mark.parametrize(
    ("west", "lon", "lat", "crs"),
    [(-180, 11, 50, 32632), (0, -70, -33, 32719), (0, 0, 51, 27700), (-180, 180, -17, 32760)],
)
def test_a_raster_of_the_whole_world_serves_a_small_site(strew, west, lon, lat, crs):
    heights = np.random.default_rng(3).uniform(0, 3000, (360, 720)).astype("f4")
    write_raster(strew.folder / "it.tif", heights, "EPSG:4326", rasterio.Affine(0.5, 0, west, 0, -0.5, 90))
    to_site = pyproj.Transformer.from_crs(pyproj.CRS(crs).geodetic_crs, crs, always_xy=True)
    x, y = to_site.transform(lon, lat)
    scene = scatter_on({"heightmap": "it.tif"}, 500, zone={"circle": [x, y, 30_000]})
    rows = place_and_verify(strew, scene | {"crs": f"EPSG:{crs}"}).rows
    lons, lats = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(rows["x"], rows["y"])
    expected = bilinear(np.tile(heights, 3), 720 + (lons - west) % 360 * 2, (90 - lats) * 2)
    # Builds of PROJ may take Britain's datum a few metres apart.
    assert len(rows) == 500 and abs(rows["z"] - expected).max() < (0.5 if crs == 27700 else MILLIMETRE)
    assert "give the scene a `crs`" in error_of(strew, scene)
    assert "`zone`" in error_of(strew, scatter_on({"heightmap": "it.tif"}) | {"crs": f"EPSG:{crs}"})


def test_real_voids_are_filled_and_the_rest_is_as_it_was(strew, shared):
    path = shared / "data/geo/monaco/dem_utm32n.tif"
    rows = place_and_verify(strew, scatter_on({"heightmap": str(path), "voids": "fill"}, 20_000)).rows
    errors = rows["z"] - raster_heights(path, rows["x"], rows["y"])
    assert np.isnan(errors).sum() > 50 and np.nanmax(abs(errors)) < MILLIMETRE
