"""What each source and each key of a field gives, as `strew field` and `strew probe` show it."""

import json
import os
import re

import numpy as np
import pytest
import rasterio
import shapely
from field_scenes import rising_east, sampled, square
from map_files import write_raster
from PIL import Image
from plan import footprints_of
from relief import bilinear
from scipy import ndimage

POND = [[20, 20], [70, 25], [60, 70], [40, 45], [15, 60]]
LANE = [[0, 90], [50, 80], [100, 95]]


def scene_of(fields, side=100, **keys):
    return {"seed": 5, "fields": fields, "layers": [{"name": "it", "zone": square(side), "count": 1}], **keys}


def test_a_raster_gives_its_nearest_pixel_or_a_bilinear_value_and_its_default_elsewhere(strew):
    values = np.random.default_rng(1).uniform(-500, 3000, (8, 8)).astype("f4")
    values[2, 3] = np.nan
    write_raster(strew.folder / "soil.tif", values, crs=None, transform=rasterio.Affine(10, 0, 0, 0, -10, 80))
    source = {"file": "soil.tif", "extent": [0, 0, 80, 80], "default": -7}
    scene = scene_of({"nearest": source, "smooth": source | {"smooth": True}})
    found, x, y = sampled(strew, scene, "nearest", "--pixel", 1)
    inside = (x < 80) & (y < 80)
    columns, rows = x[inside] / 10, (80 - y[inside]) / 10
    nearest = np.nan_to_num(values[rows.astype(int), columns.astype(int)], nan=-7)
    assert (found[inside] == nearest).all() and (found[~inside] == -7).all()
    between = bilinear(values.astype(float), columns, rows)
    smooth = sampled(strew, scene, "smooth", "--pixel", 1)[0]
    assert smooth[inside] == pytest.approx(np.where(np.isnan(between), nearest, between), abs=1e-3)
    in_parts = os.environ | {"STREW_TEST_RASTER_PIXELS": "4"}
    strew("field", "scene.yaml", "smooth", "-o", "large.tif", "--pixel", 1, env=in_parts)
    assert (strew.folder / "large.tif").read_bytes() == (strew.folder / "field.tif").read_bytes()


@pytest.mark.parametrize(("east", "north", "aspect"), [(0, -1, 0), (-1, 0, 90), (1, 1, 225), (0, 0, -1)])
def test_terrain_is_the_floors_height_its_slope_and_its_bearing_downhill(strew, east, north, aspect):
    ground = {"plane": [[0, 0, 3], [10, 0, 3 + 4 * east], [0, 10, 3 + 4 * north]], "zone": square(100)}
    fields = {name: {"terrain": name} for name in ["altitude", "slope"]}
    scene = scene_of(fields | {"aspect": {"terrain": "aspect", "default": -1}}, surfaces={"ground": ground})
    found = json.loads(strew("probe", strew.write("scene.yaml", scene), 30, 20, "--json").stdout)["fields"]
    slope = np.degrees(np.arctan(0.4 * np.hypot(east, north)))
    assert found == pytest.approx({"altitude": 3 + 12 * east + 8 * north, "slope": slope, "aspect": aspect}, abs=1e-5)


def test_distances_and_edges_are_shapelys(strew):
    ramp = {"ramp": [[0, 0], [15, 15]]}
    crate = {"size": [6, 2], "height": 3}
    scene = scene_of(
        {
            "to_pond": {"distance": "pond", **ramp},
            "shore": {"edge": "pond", **ramp},
            "to_lane": {"distance": "lane", **ramp},
            "to_crates": {"distance": "crates", **ramp},
        },
        zones={"pond": {"polygon": POND}},
        obstacles={"lane": {"line": LANE, "width": 4, "pad": 1}},
        assets={"crate": crate},
        layers=[{"name": "crates", "zone": square(100), "assets": "crate", "density": 0.002, "scale": [0.5, 2]}],
    )
    crates = shapely.union_all(footprints_of(strew.place(scene, "--no-preview", "--seed", 8).rows, [crate])[0])
    pond = shapely.Polygon(POND)
    shapes = [("to_pond", pond, 0), ("shore", pond.boundary, 0), ("to_lane", shapely.LineString(LANE), 2)]
    for name, shape, radius in [*shapes, ("to_crates", crates, 0)]:
        found, x, y = sampled(strew, scene, name, "--pixel", 1, "--seed", 8, "--window", "10,30,90,100")
        expected = np.clip(shapely.distance(shapely.points(x, y), shape) - radius, 0, 15)
        assert found == pytest.approx(expected, abs=1e-3), name
        assert (expected < 0.1).any() and (expected == 15).any()
        probed = json.loads(strew("probe", "scene.yaml", x[9, 30], y[9, 30], "--json", "--seed", 8).stdout)
        assert probed["fields"][name] == pytest.approx(found[9, 30])


def test_an_attribute_is_that_of_the_last_feature_under_the_point(strew):
    boxes = [((0, 0, 60, 60), "wood", 2.5), ((40, 40, 90, 90), "field", 7), ((70, 0, 90, 20), "yard", None)]
    features = [
        {"type": "Feature", "properties": {"use": use, "depth": depth}, "geometry": shapely.box(*box).__geo_interface__}
        for box, use, depth in boxes
    ]
    system = {"type": "name", "properties": {"name": "EPSG:25832"}}
    strew.write("land.geojson", {"type": "FeatureCollection", "crs": system, "features": features})
    use = {"attribute": "use", "of": "land", "values": {"wood": 1, "field": 2}, "default": 9}
    scene = scene_of(
        {"use": use, "depth": {"attribute": "depth", "of": "land"}}, zones={"land": {"file": "land.geojson"}}
    )
    for name, (wood, field, other) in {"use": (1, 2, 9), "depth": (2.5, 7, 0)}.items():
        found, x, y = sampled(strew, scene, name, "--pixel", 2)
        in_field = (abs(x - 65) < 25) & (abs(y - 65) < 25)
        assert (found == np.select([in_field, (x < 60) & (y < 60)], [field, wood], other)).all()
    with rasterio.open(strew.folder / "field.tif") as raster:
        # By its code, since rasterio misnames the datum when it is given the tables of a later PROJ, as under pixi.
        assert raster.crs.to_wkt().endswith('AUTHORITY["EPSG","25832"]]') and raster.bounds == (0, 0, 100, 100)


def test_range_ramp_and_times_apply_in_that_order_and_fields_combine(strew):
    shaped = {"field": "x", "range": [80, 20], "ramp": {"0.2": 1, "0.5": 4, "0.9": -2}, "times": 3}
    fields = {"x": {"terrain": "altitude"}, "shaped": shaped, "product": ["x", "shaped", 0.5]}
    fields |= {name: {name: ["x", "shaped", 10]} for name in ["sum", "min", "max"]}
    scene = scene_of(fields, surfaces=rising_east(100, 100))
    found, x, _ = sampled(strew, scene, "shaped", "--pixel", 1)
    own = 3 * np.interp(np.clip((80 - x) / 60, 0, 1), [0.2, 0.5, 0.9], [1, 4, -2])
    assert found == pytest.approx(own, abs=1e-5)
    parts = np.array([x, own, np.full_like(x, 10)])
    combined = {"product": x * own / 2, "sum": parts.sum(0), "min": parts.min(0), "max": parts.max(0)}
    for name, expected in combined.items():
        assert sampled(strew, scene, name, "--pixel", 1)[0] == pytest.approx(expected, abs=1e-3), name


def noise(strew, octaves, pixel, size, corner=(0, 0), seed=0, run_seed=5):
    """With a wavelength of 1."""
    window = ",".join(map(str, [*corner, corner[0] + pixel * size, corner[1] + pixel * size]))
    scene = scene_of({"it": {"noise": 1, "octaves": octaves, "seed": seed}})
    return sampled(strew, scene, "it", "--pixel", pixel, f"--window={window}", "--seed", run_seed)[0]


@pytest.mark.parametrize(("octaves", "corner"), [(1, (0, 0)), (3, (-300, -300)), (6, (677400, 5537700))])
def test_noise_is_even_over_0_to_1(strew, octaves, corner):
    values = np.sort(noise(strew, octaves, 1.37, 400, corner).ravel())
    assert values[0] >= 0 and values[-1] <= 1
    assert abs(values - np.linspace(0, 1, len(values))).max() < 0.012


@pytest.mark.parametrize("octaves", [1, 3])
def test_noise_is_smooth_and_shows_no_grid(strew, octaves):
    values = noise(strew, octaves, 0.125, 768) - 0.5
    assert np.corrcoef(values[:, 1:].ravel(), values[:, :-1].ravel())[0, 1] > 0.8
    south, east = (ndimage.gaussian_filter(values, 1, order) for order in ([1, 0], [0, 1]))
    bearings = np.histogram(np.arctan2(south, east) % np.pi, 12, (0, np.pi))[0]
    assert abs(bearings / bearings.mean() - 1).max() < 0.08
    # A lattice would show as spikes in the spectrum of the values or of their spread. In their steepness it leaves a
    # ripple of about 3%, which the eye does not see.
    window = np.outer(*[np.hanning(len(values))] * 2)

    def share_in_spikes(picture):
        power = abs(np.fft.fft2((picture - picture.mean()) * window)) ** 2
        return power[power > 20 * ndimage.uniform_filter(power, 21, mode="wrap")].sum() / power.sum()

    assert share_in_spikes(values) == share_in_spikes(values**2) == 0
    assert share_in_spikes(np.hypot(south, east)) < 0.01


def test_noise_is_fixed_to_the_world_and_follows_both_seeds(strew):
    whole = noise(strew, 3, 0.5, 120)
    assert (noise(strew, 3, 0.5, 40, corner=(10, 10)) == whole[60:100, 20:60]).all()
    for other in [noise(strew, 3, 0.5, 120, seed=1), noise(strew, 3, 0.5, 120, run_seed=6)]:
        assert abs(np.corrcoef(whole.ravel(), other.ravel())[0, 1]) < 0.08


def test_a_picture_covers_the_ground_from_black_to_white_and_says_so(strew):
    ground = {"plane": [[0, 0, 10], [600, 0, 10], [0, 300, 34]], "zone": {"rect": [0, 0, 600, 300]}}
    scene = strew.write("scene.yaml", scene_of({"height": {"terrain": "altitude"}}, surfaces={"ground": ground}))
    assert strew("field", scene, "height", "-o", "new/height.png").stdout == (
        "wrote new/height.png: 1200 x 600 pixels of 0.5, over 0,0,600,300\nvalues from 10.02 (black) to 33.98 (white)\n"
    )
    greys = np.array(Image.open(strew.folder / "new/height.png").convert("L"))
    assert greys.shape == (600, 1200) and abs(greys - np.linspace(255, 0, 600)[:, None]).max() <= 0.51


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stnds", "-o", "a.png"], "unknown field 'stnds'.*stands.*soil"),
        (["stands", "-o", "a.jpg"], "must end in .png, .tif or .tiff"),
        (["stands", "-o", "soil.tif"], "is one of the scene's inputs"),
        (["stands", "-o", "a.png", "--pixel", 0], "must be above 0"),
        (["stands", "-o", "a.png", "--pixel", 1e-4], "over the limit of 67,108,864"),
        (["stands", "-o", "a.png", "--window", "5,0,1,1"], "XMIN below XMAX"),
        (["stands", "-o", "a.png", "--window", "0,0,1e30,1"], "must be within"),
    ],
)
def test_a_field_that_cannot_be_written_is_refused_by_its_cause(strew, arguments, message):
    write_raster(strew.folder / "soil.tif", np.ones((2, 2), "f4"))
    scene = strew.write("scene.yaml", scene_of({"stands": {"noise": 30}, "soil": {"file": "soil.tif"}}))
    before = sorted((path.name, path.read_bytes()) for path in strew.folder.iterdir())
    assert re.search(message, strew("field", scene, *arguments, status=2).stderr, re.DOTALL)
    assert sorted((path.name, path.read_bytes()) for path in strew.folder.iterdir()) == before


def test_a_probe_follows_masks_densities_and_species(strew):
    def from_x(start):
        return {"field": "x", "ramp": [[start, 0], [start + 1000, 1]]}

    mix = {"oak": {"weight": from_x(60)}, "fir": {"altitude": [0, 10]}, "yew": {"mask": from_x(50)}}
    layers = {
        "masked": {"count": 5, "mask": from_x(20)},
        "dense": {"density": from_x(30)},
        "thinned": {"fill": True, "spacing": 9, "mask": from_x(40)},
        "mixed": {"density": 0.001, "assets": mix},
        "high": {"count": 5, "assets": {"fir": {"altitude": [70, 100]}}},
    }
    scene = {
        "surfaces": rising_east(100, 100),
        "fields": {"x": {"terrain": "altitude"}},
        "assets": {name: {"radius": 0.1, "height": 1} for name in mix},
        "layers": [{"name": name, "collision": "disabled", **keys} for name, keys in layers.items()],
    }
    path = strew.write("scene.yaml", scene)
    expected = {
        5: ["mask", "mask", "mask", None, "altitude"],
        21: [None, "mask", "mask", "mask", "altitude"],
        31: [None, None, "mask", "mask", "altitude"],
        51: [None, None, None, None, "altitude"],
        71: [None] * 5,
    }
    for x, reasons in expected.items():
        assert [
            layer["reason"] for layer in json.loads(strew("probe", path, x, 50, "--json").stdout)["layers"]
        ] == reasons
    assert "field x: 12.5\n" in strew("probe", path, 12.5, 50).stdout
