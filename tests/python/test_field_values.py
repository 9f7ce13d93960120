"""Arrays and tables as the sources of fields."""

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
import xarray as xr
from scenes import scatter

import strew

pytestmark = pytest.mark.filterwarnings("ignore::strew.StrewWarning")
EXTENT = [0, 0, 20, 20]
PIXELS = np.random.default_rng(2).uniform(0.5, 1, (4, 5)).astype(np.float32)
LABELLED = xr.DataArray(PIXELS, {"y": [17.5, 12.5, 7.5, 2.5], "x": [2, 6, 10, 14, 18]}, ("y", "x"))
FIELD = {"file": PIXELS, "extent": EXTENT}


def under(rows, pixels=PIXELS):
    return pixels[3 - (rows["y"] // 5).astype(int), (rows["x"] // 4).astype(int)]


@pytest.mark.parametrize(
    ("field", "times"),
    [
        (FIELD, 1),
        (FIELD | {"file": PIXELS.tolist(), "times": 3}, 3),
        (LABELLED, 1),
        ({"file": LABELLED.T.to_dataset(name="it").assign(other=LABELLED * 0), "variable": "it"}, 1),
        ([LABELLED, 4], 4),
        ({"sum": [LABELLED, FIELD, {"max": [0, [LABELLED, 2]]}]}, 4),
    ],
)
def test_an_array_gives_a_field_its_own_values(field, times):
    scene = scatter(attributes={"named": "it", "own": field, "drawn": np.array([2, 3])}) | {"fields": {"it": field}}
    rows = strew.run(scene).rows
    assert rows["named"] == pytest.approx(times * under(rows)) and np.array_equal(rows["own"], rows["named"])
    assert 2 <= rows["drawn"].min() < rows["drawn"].max() <= 3
    assert strew.probe(scene, 1, 1)["fields"] == {"it": pytest.approx(times * PIXELS[3, 0])}


def test_whole_numbers_are_no_grey_levels_and_no_data_takes_the_default():
    levels = np.ma.masked_greater((PIXELS * 200).astype(np.uint8), 170)
    rows = strew.run(scatter(attributes={"it": {"file": levels, "extent": EXTENT, "default": -1}})).rows
    assert np.array_equal(rows["it"], under(rows, levels.astype(float).filled(-1))) and -1 in rows["it"]


@pytest.mark.parametrize(
    "keys_with",
    [
        lambda field: {"count": 60, "mask": [field, 0.5]},
        lambda field: {"density": field},
        lambda field: {"count": 60, "spacing": {"distance": field}},
        lambda field: {"count": 60, "scale": {"range": [1, 2], "by": field}},
        lambda field: {"count": 60, "assets": {"a": {"weight": field}, "b": 1}},
        lambda field: {"density": 0.3, "assets": {"a": {"mask": field, "spacing": {"distance": field}}}},
        lambda field: {"count": 60, "assets": {"a": {"scale": {"range": [1, 2], "by": field}}}},
    ],
)
def test_an_array_may_stand_wherever_a_field_may(keys_with):
    def rows_with(field):
        layer = {"name": "it", "zone": {"rect": EXTENT}} | keys_with(field)
        assets = {"a": {"radius": 0.1}, "b": {"radius": 0.2}}
        return strew.run({"fields": {"named": FIELD}, "assets": assets, "layers": [layer]}).rows.tobytes()

    assert rows_with(LABELLED) == rows_with(FIELD | {"times": 1}) == rows_with("named") != rows_with(0.75)


def test_a_field_that_is_written_out_has_its_arrays_pixels():
    about = strew.write_field(scatter() | {"fields": {"it": FIELD}}, "it", "it.tif", pixel=1, window=EXTENT)
    assert about == {"extent": EXTENT, "pixel": 1, "min": PIXELS.min(), "max": PIXELS.max()}
    with rasterio.open("it.tif") as file:
        assert np.array_equal(file.read(1), PIXELS.repeat(5, axis=0).repeat(4, axis=1))


def test_an_unfit_array_is_named_by_its_keys():
    with pytest.raises(strew.InputError, match=r"^fields\.it\.sum: needs a 2D array"):
        strew.Scene(scatter() | {"fields": {"it": {"sum": [1, np.ones((2, 2, 2))]}}})


class Features:
    def __init__(self, frame):
        self.frame = frame

    @property
    def __geo_interface__(self):
        collection = self.frame.__geo_interface__
        for feature in collection["features"]:
            feature["properties"]["trees"] = np.int64(feature["properties"]["trees"])
        return collection


@pytest.mark.parametrize("given", [lambda frame: frame, Features])
def test_tables_keep_their_columns_for_attributes_counts_and_widths(given):
    x, y = 500_000, 5_500_000
    plots = geopandas.GeoDataFrame(
        {"use": ["wood", "field"], "trees": [30, 12]},
        geometry=[shapely.box(x, y, x + 40, y + 40), shapely.box(x + 50, y, x + 90, y + 40)],
        crs=25832,
    )
    roads = plots.set_geometry(
        [shapely.LineString([(x + east, y - 5), (x + east, y + 45)]) for east in (20, 70)], crs=25832
    )
    layer = {
        "name": "it",
        "zone": "plots",
        "count": {"attribute": "trees", "of": "plots"},
        "attributes": {"wooded": {"attribute": "use", "of": "plots", "values": {"wood": 1, "field": 0.5}}},
    }
    scene = {
        "crs": "EPSG:25832",
        "zones": {"plots": given(plots)},
        "obstacles": {"roads": {"file": given(roads), "width": {"attribute": "trees"}}},
        "layers": [layer],
    }
    rows = strew.run(scene).rows
    west, east = rows[rows["x"] < x + 45], rows[rows["x"] > x + 45]
    assert west["wooded"].tolist() == [1] * 30 and east["wooded"].tolist() == [0.5] * 12
    assert np.abs(west["x"] - x - 20).min() > 14.999 and 5.999 < np.abs(east["x"] - x - 70).min() < 15
