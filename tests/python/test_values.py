import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely
import yaml
from PIL import Image
from scenes import scatter

import strew

pytestmark = pytest.mark.filterwarnings("ignore::strew.StrewWarning")
EXTENT = [0, 0, 20, 20]


def on_ground(heightmap, layer=None, **surface):
    return {"surfaces": {"hill": {"heightmap": heightmap, "extent": EXTENT} | surface}} | scatter(**layer or {})


@pytest.mark.parametrize("sample", ["forest", "kitchen", "banquet"])
def test_a_dict_gives_the_rows_of_its_file(sample):
    path = Path(f"samples/{sample}.yaml")
    scene = strew.Scene(yaml.safe_load(path.read_text()), "samples")
    assert strew.run(scene).manifest["digest"] == strew.run(path).manifest["digest"]


def test_objects_stand_on_an_array_and_their_folder_verifies_alone(command):
    north, east = np.mgrid[19.5:0:-1, 0.25:20:0.5]
    heights = np.ma.masked_where(east > 15, np.asfortranarray(0.1 * east + 0.3 * north))
    heights[:5] = np.nan
    scene = strew.Scene(on_ground(heights, {"count": 400, "margin": 0.6, "mask": east > 4}))
    heights[:] = 0
    result = strew.run(pickle.loads(pickle.dumps(scene)), "out")
    assert len(result) == 400 and np.allclose(result["z"], 0.1 * result["x"] + 0.3 * result["y"], atol=1e-5)
    assert 3.7 < result["x"].min() < 5 and 14 < result["x"].max() < 15 and 13 < result["y"].max() < 15
    assert "400 placements" in command("verify", "out")
    with pytest.raises(strew.InputError, match="was an array"):
        strew.run("out/scene.yaml")


def test_arrays_of_grey_levels_and_classes_give_the_rows_of_their_pictures():
    levels = np.random.default_rng(1).integers(0, 65536, (12, 9), np.uint16)
    arrays = {"ground": levels, "mask": (levels >> 8).astype(np.uint8), "classes": (levels % 3).astype(np.uint8)}
    for name, array in arrays.items():
        Image.fromarray(array).save(f"{name}.png")

    def rows(ground, mask, classes):
        classes = {"file": classes, "names": {2: "water"}}
        return strew.run(on_ground(ground, {"mask": {"file": mask}}, z=[3, 5], classes=classes, nogo="water")).rows

    assert len(rows(**arrays)) == 50
    assert rows(**arrays).tobytes() == rows(*(Path(f"{name}.png") for name in arrays)).tobytes()
    assert set(strew.run(on_ground(np.full((3, 3), 700, np.uint16)))["z"]) == {700}


def test_shapely_agrees_with_what_is_placed_among_its_geometry(command):
    field = shapely.box(0, 0, 40, 40) - shapely.Point(20, 20).buffer(8)
    road, posts = shapely.LineString([(0, 5, 1), (40, 9, 1)]), shapely.points([(5, 30), (30, 35)])
    result = strew.run(
        {
            "obstacles": {
                "road": {"line": road, "width": 4},
                "posts": {"wkt": posts, "radius": np.float32(3)},
                "line": [shapely.box(33, 15, 40, 20), shapely.box(0, 15, 5, 20).exterior],
            },
            "assets": {"crate": {"polygon": shapely.box(-0.1, -0.1, 0.1, 0.1)}},
            "layers": [
                {"name": "crates", "zone": [field], "assets": "crate", "count": np.int64(2000)},
                {"name": "pin", "at": shapely.Point(0.1 + 0.2, -7), "face": shapely.Point(0.1 + 0.2, 0)},
            ],
        },
        "out",
    )
    crates, (pin,) = shapely.points(result["x"][:-1], result["y"][:-1]), result.rows[-1:]
    assert len(crates) == 2000 and field.contains(crates).all()
    assert 2 < road.distance(crates).min() < 2.3 and 3 < shapely.multipoints(posts).distance(crates).min() < 3.4
    assert not shapely.box(33, 15, 40, 20).intersects(crates).any()
    assert pin["x"] == 0.1 + 0.2 and pin["qz"] == pytest.approx(0.5**0.5)
    command("verify", "out")


def test_geometry_keeps_every_bit_of_its_coordinates():
    corners = np.array([[0.1 + 0.2, 1 / 3e5], [5e5 + 1 / 3, 0], [1, 5.4e6 + 1 / 7]])
    strew.run(scatter(zone=shapely.Polygon(corners)), "a", preview=False)
    strew.run(scatter(zone={"polygon": corners}), "b", preview=False)
    assert Path("a/resolved.json").read_bytes() == Path("b/resolved.json").read_bytes()


def test_names_may_be_any_text():
    name = 'tree \U0001f332 "#1": \\ \n\u00e9'
    assert strew.Scene(scatter(name=name)).layers == [name]


def holding_itself():
    scene = scatter()
    scene["layers"][0]["exclude"] = scene["layers"]
    return scene


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (scatter(spacng=1), r"^layers\[0\]\.spacng: unknown key 'spacng'.*'spacing'"),
        (scatter(spacing=float("nan")), r"^layers\[0\]\.spacing: .*finite"),
        (scatter(zone={1, 2}), r"^layers\[0\]\.zone: .*type set"),
        (scatter(zone=shapely.box(0, 0, 1, 1e30)), r"^layers\[0\]\.zone.*coordinates must be finite"),
        (scatter(zone={"wkt": shapely.box(0, 0, 1, 1), "line": shapely.box(0, 0, 1, 1)}), "repeats"),
        (scatter(count=10**9), r"^layers\[0\].*: layer 'dots'"),
        (scatter() | {"zones": {"dots": shapely.box(0, 0, 1, 1)}}, r"^zones\.dots: .*used at layers\[0\]\.name;"),
        (on_ground(np.zeros((4, 4, 3))), r"^surfaces\.hill\.heightmap: needs a 2D array.*\(4, 4, 3\)"),
        (on_ground([[1, 2], [3]]), r"^surfaces\.hill\.heightmap: the rows"),
        (on_ground(np.full((4, 4), np.nan)), r"^surfaces\.hill\.heightmap: .*no data"),
        (on_ground(np.full((4, 4), 30.0), z=[0, 1]), r"^surfaces\.hill\.z: .*holds heights as they are"),
        (scatter() | {"surfaces": {"hill": {"heightmap": np.eye(3)}}}, r"^surfaces\.hill\.heightmap: .*`extent"),
        (holding_itself(), "holds itself"),
        ({}, r"^scene: the scene has no `layers`"),
    ],
)
def test_errors_name_the_key(scene, message):
    with pytest.raises(strew.InputError, match=message):
        strew.run(strew.Scene(scene, Path.cwd() / "my scenes"), memory="1G")
