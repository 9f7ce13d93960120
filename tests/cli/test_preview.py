"""What preview.png shows."""

import zlib

import numpy as np
import pytest
from PIL import Image
from plan_files import colours_of

BORDER, LEGEND = 24, 290
SQUARE = {"rect": [0, 0, 100, 100]}


def picture_of(output):
    return np.asarray(Image.open(output.folder / "preview.png")).astype(int)


class Map:
    """The picture of a scene that spans SQUARE, which has a rim of 3 about it."""

    def __init__(self, output):
        picture = picture_of(output)
        side = picture.shape[1] - 3 * BORDER - LEGEND
        self.pixels = picture[BORDER : BORDER + side, BORDER : BORDER + side]
        self.scale = side / 106
        self.x, self.y = np.meshgrid(
            (np.arange(side) + 0.5) / self.scale - 3, 103 - (np.arange(side) + 0.5) / self.scale
        )

    def at(self, x, y):
        return self.pixels[int((103 - y) * self.scale), int((x + 3) * self.scale)]

    def where(self, colour):
        return (self.pixels == colour).all(axis=2)

    def check(self, shown, depth, pixels):
        """That a shape is shown wherever `depth` is positive and nowhere else, but for so many pixels at its edge."""
        assert shown[depth > pixels / self.scale].all() and not shown[depth < -pixels / self.scale].any()
        assert shown.sum() > 1000

    def depth_in(self, xmin, ymin, xmax, ymax):
        return np.minimum.reduce([self.x - xmin, xmax - self.x, self.y - ymin, ymax - self.y])


def scatter(count, **keys):
    return {"name": "all", "zone": SQUARE, "count": count} | keys


def test_the_preview_shows_north_up_with_each_thing_in_its_place(strew):
    scene = {
        "obstacles": {"shed": {"rect": [0, 20, 10, 30]}},
        "assets": {"ball": {"radius": 4}},
        "layers": [
            {"name": "all", "zone": {"rect": [0, 0, 30, 30]}, "count": 0},
            {"name": "ball", "zone": {"circle": [25, 5, 0.01]}, "contain": "pivot", "assets": "ball", "count": 1},
        ],
    }
    picture = Image.open(strew.place(scene).folder / "preview.png")
    side = picture.height - 72
    shed, ball, bare = (
        picture.getpixel((24 + u * side, 24 + v * side)) for u, v in [(0.2, 0.2), (0.8, 0.8), (0.8, 0.2)]
    )
    assert max(shed) < 140 and max(shed) - min(shed) < 30
    assert max(ball) - min(ball) > 80
    assert min(bare) > 230
    assert not (strew.place(scene, "--no-preview").folder / "preview.png").exists()


def test_the_preview_draws_a_table_without_the_room_for_its_chairs(strew):
    def coloured_pixels(table):
        layers = [
            {"name": "all", "zone": {"rect": [0, 0, 10, 10]}, "count": 0},
            {"name": "tables", "at": [[5, 5]], "assets": "table"},
        ]
        picture = np.asarray(
            Image.open(strew.place({"assets": {"table": table}, "layers": layers}).folder / "preview.png")
        )
        return np.count_nonzero(np.ptp(picture[..., :3], axis=2) > 80)

    for top, style in [({"radius": 1}, "round"), ({"size": [2, 1]}, "rect")]:
        assert coloured_pixels(top | {"seats": style}) == coloured_pixels(top) > 10_000


@pytest.mark.parametrize("count", [7, 150])
def test_every_footprint_is_drawn_where_it_lies(strew, count):
    assets = {"disc": {"radius": 2}, "plank": {"size": [5, 2]}}
    layers = [scatter(count, name=name, assets=name) for name in assets]
    output = strew.place({"assets": assets, "layers": layers}, "--format", "svg")
    shown, colours = Map(output), colours_of(output)
    discs, planks = np.full((2, *shown.x.shape), -np.inf)
    for row in output.rows:
        near = np.ix_(abs(shown.y[:, 0] - row["y"]) < 4, abs(shown.x[0] - row["x"]) < 4)
        offset = shown.x[near] - row["x"] + 1j * (shown.y[near] - row["y"])
        offset *= np.exp(-2j * np.arctan2(row["qz"], row["qw"]))
        if row["layer"] == 0:
            discs[near] = np.maximum(discs[near], 2 - abs(offset))
        else:
            planks[near] = np.maximum(planks[near], np.minimum(2.5 - abs(offset.real), 1 - abs(offset.imag)))
    shown.check(shown.where(colours["disc"]), discs, 2)
    shown.check(shown.where(colours["plank"]), planks, 2)


def test_an_obstacle_has_smooth_edges_that_add_up_to_its_area(strew):
    def area_shown(obstacle):
        shown = Map(strew.place({"obstacles": {"it": obstacle}, "layers": [scatter(0)]}))
        red = shown.pixels[..., 0][shown.depth_in(1, 1, 99, 99) > 0]
        assert len(np.unique(red)) > 20
        return (red.max() - red).sum() / np.ptp(red) / shown.scale**2

    assert area_shown({"circle": [40, 60, 20]}) == pytest.approx(np.pi * 20**2, rel=2e-3)
    assert area_shown({"polygon": [[10, 10], [90, 20], [40, 40], [20, 90]]}) == pytest.approx(2100, rel=2e-3)


@pytest.mark.parametrize("kind", ["plane", "mesh", "heightmap"])
def test_ground_is_shown_as_far_as_it_reaches(strew, kind):
    strew.write("deck.obj", "v 20 10 1\nv 70 10 1\nv 70 60 1\nv 20 60 1\nf 1 2 3 4\n")
    Image.new("L", (8, 8)).save(strew.folder / "deck.png")
    deck = {
        "plane": {"plane": 1, "zone": {"rect": [20, 10, 70, 60]}},
        "mesh": {"mesh": "deck.obj", "up": "z"},
        "heightmap": {"heightmap": "deck.png", "extent": [20, 10, 70, 60], "z": [0, 1]},
    }[kind]
    corners = {"name": "off_the_deck", "at": [[0, 0], [100, 100]]}
    shown = Map(strew.place({"surfaces": {"deck": deck}, "layers": [corners]}))
    shown.check(~shown.where(255), shown.depth_in(20, 10, 70, 60), 1.5)


@pytest.mark.parametrize("cells", [40, 250, 700])
def test_a_hill_is_lit_from_the_north_west(strew, cells):
    x, y = np.meshgrid(*2 * [np.linspace(-1, 1, cells)])
    Image.fromarray(np.uint16(65535 * np.exp(-4 * (x**2 + y**2)))).save(strew.folder / "hill.png")
    hill = {"heightmap": "hill.png", "extent": SQUARE["rect"], "z": [0, 10]}
    shown = Map(strew.place({"surfaces": {"hill": hill}, "layers": [scatter(0)]}))
    north_west, north_east, south_west, south_east = (shown.at(x, y)[0] for y in (62, 38) for x in (38, 62))
    assert north_west - 15 > north_east > south_east + 15 and abs(north_east - south_west) < 4


def test_classes_show_as_water_and_as_no_go(strew):
    Image.fromarray(np.uint8([[1, 2], [3, 3]])).save(strew.folder / "classes.png")
    classes = {"file": "classes.png", "names": {1: "water", 2: "bog", 3: "grass"}}
    ground = {"plane": 0, "zone": SQUARE, "classes": classes, "nogo": ["bog"]}
    shown = Map(strew.place({"surfaces": {"ground": ground}, "layers": [scatter(0)]}))
    red, green, blue = shown.pixels.transpose(2, 0, 1)
    shown.check(blue > red + 30, shown.depth_in(0, 50, 50, 100), 1)
    shown.check(red > green + 20, shown.depth_in(50, 50, 100, 100), 1)


def test_only_floors_that_overlap_get_panels_of_their_own(strew):
    def shape_with(left):
        surfaces = {
            "low": {"plane": 0, "zone": {"rect": [0, 0, 50, 100]}},
            "high": {"plane": 3, "zone": {"rect": [left, 0, 100, 100]}},
        }
        height, width, _ = picture_of(strew.place({"surfaces": surfaces, "layers": [scatter(5)]})).shape
        return round(np.log2((width - LEGEND) / height))

    assert shape_with(50) == 0 and abs(shape_with(30)) == 1


def test_a_multitude_is_shaded_by_its_density(strew):
    halves = [scatter(400_000, name="dense", zone={"rect": [0, 0, 50, 100]}), scatter(0, name="none")]
    shown = Map(strew.place({"layers": [*halves, scatter(50_000, name="sparse", zone={"rect": [50, 0, 100, 50]})]}))
    dense, sparse, bare = (
        shown.pixels[shown.depth_in(*box) > 2].mean(axis=0)
        for box in [(0, 0, 50, 100), (50, 0, 100, 50), (50, 50, 100, 100)]
    )
    colours = colours_of(
        strew.place({"layers": [scatter(1, name=name) for name in ("dense", "sparse")]}, "--format", "svg")
    )
    strengths = [
        (bare - mean).sum() / (bare - colours[name]).sum() for name, mean in [("dense", dense), ("sparse", sparse)]
    ]
    assert strengths[0] > 0.7 and strengths[0] - 0.3 > strengths[1] > 0.08 and bare.min() > 230


def test_the_page_grows_to_hold_the_legend(strew):
    layers = [scatter(1, name=f"layer{i}", zone={"rect": [0, 0, 100, 5]}) for i in range(24)]
    swatches = picture_of(strew.place({"layers": layers}))[:, -BORDER - LEGEND + 7]
    coloured = np.ptp(swatches, axis=1) > 30
    assert np.count_nonzero(coloured[1:] & ~coloured[:-1]) == len(layers)


@pytest.mark.parametrize("count", [20, 40_000])
def test_the_file_is_sound_and_the_same_on_any_threads(strew, count):
    heights = np.random.default_rng(1).integers(0, 256, (60, 60), np.uint8)
    Image.fromarray(heights).save(strew.folder / "rough.png")
    rough = {"heightmap": "rough.png", "extent": SQUARE["rect"], "z": [0, 1]}
    scene = {"surfaces": {"rough": rough}, "layers": [scatter(count)]}
    file, other = ((strew.place(scene, "--threads", n).folder / "preview.png").read_bytes() for n in (1, 4))
    assert file == other

    at, packed = 8, b""
    while at < len(file):
        end = at + 8 + int.from_bytes(file[at : at + 4], "big")
        assert zlib.crc32(file[at + 4 : end]) == int.from_bytes(file[end : end + 4], "big")
        packed += file[at + 8 : end] if file[at + 4 : at + 8] == b"IDAT" else b""
        at = end + 4
    width, height = Image.open(strew.folder / "out/preview.png").size
    assert len(zlib.decompress(packed)) == height * (1 + 3 * width)


@pytest.mark.parametrize("window", ["1e308,1e308,1.7e308,1.7e308", "-1.7e308,500,1.7e308,600"])
def test_a_window_too_far_off_to_frame_shows_the_scene(strew, window):
    scene = {"surfaces": {"ramp": {"plane": [[0, 0, 0], [9, 0, 1], [0, 9, 0]]}}, "layers": [scatter(0)]}
    assert np.array_equal(picture_of(strew.place(scene)), picture_of(strew.place(scene, f"--window={window}")))
