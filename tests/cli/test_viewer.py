"""`strew view`, in headless Chromium."""

import os
import re
import shutil
from collections import Counter

import numpy as np
import pytest
import shapely
from browser import HEIGHT, WIDTH, Viewer
from folders import GROVE, HOSTILE, as_batch, write_csv
from playwright.sync_api import sync_playwright
from relief import turned
from shapely import affinity


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if "STREW_NO_SKIPS" in os.environ else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def view(strew, browser):
    """Opens an output's page, alone in a folder. No page may raise an error or ask for another file."""
    page = browser.new_page(offline=True)
    page.set_default_timeout(120_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
    page.on("request", lambda request: None if request.is_navigation_request() else faults.append(request.url))

    def open_page(output, *flags):
        warning = strew("view", output.folder, *flags).stderr
        page.goto("about:blank")
        viewer = Viewer(page, (output.folder / "view.html").rename(strew.folder / "alone.html"))
        assert warning.removeprefix("warning: ").strip() == viewer.text("#notice")
        return viewer

    yield open_page
    page.close()
    assert faults == []


def is_coloured(picture):
    return np.ptp(picture, axis=-1) > 45


def test_users_text_stays_text(strew, view):
    names = [*HOSTILE, "<!--<script>", "{{data}}"]
    write_csv(
        strew.folder / "points.csv",
        [["x", "y", "asset", names[0]], *([i, 0, name, name] for i, name in enumerate(names))],
    )
    layers = [{"name": names[0], "at": "points.csv", "hints": {names[0]: "unread"}}]
    scene = strew.write(
        "<b>.yaml", {"assets": {name: {"radius": 0.4, "model": name} for name in names}, "layers": layers}
    )
    viewer = view(strew.place(scene, "--no-preview"))
    assert viewer.counts("legend") == dict.fromkeys(names, 1) and viewer.counts("layers") == {
        "</script><b>": len(names)
    }
    assert viewer.text("#title") == "<b>.yaml" and "</script><b>" in viewer.text("#warnings")
    pixel = viewer.look_at(2, 0, 10)
    for i, name in enumerate(names):
        record = viewer.record_at(*pixel(i, 0))
        assert [record["asset"], record["model"], record[names[0]]] == [name] * 3
        assert viewer.page.locator("b").count() == 0


def test_near_objects_have_their_true_footprints_at_map_coordinates(strew, view):
    x, y = 683210, 5535110
    disc = shapely.Point(0, 0).buffer(1, 64)
    plans = [
        ({"radius": 1}, disc),
        ({"size": [3, 1]}, shapely.box(-1.5, -0.5, 1.5, 0.5)),
        ({"semicircle": 1}, disc & shapely.box(-1, 0, 1, 1)),
        ({"polygon": [[0, 0], [2, 0], [0, 1]]}, shapely.Polygon([[0, 0], [2, 0], [0, 1]])),
        ({"size": [1, 1], "height": 2, "rotate": [0, 90, 0]}, shapely.box(0, -0.5, 2, 0.5)),
    ]
    assets = {f"a{i}": asset for i, (asset, _) in enumerate(plans)}
    layer = {"name": "all", "zone": {"rect": [x - 12, y - 8, x + 12, y + 8]}, "assets": list(assets), "count": 30}
    output = strew.place({"assets": assets, "layers": [layer | {"scale": [0.7, 1.3]}]}, "--no-preview")
    shapes = []
    for row in output.rows:
        yaw = 2 * np.arctan2(row["qz"], row["qw"]) if row["asset"] < 4 else 2 * np.arctan2(-row["qx"], row["qy"])
        turned = affinity.rotate(plans[row["asset"]][1], yaw, (0, 0), use_radians=True)
        shapes.append(
            affinity.translate(affinity.scale(turned, *[row["scale"]] * 2, origin=(0, 0)), row["x"], row["y"])
        )
    viewer = view(output)
    viewer.look_at(x, y, 32)
    columns, lines = np.meshgrid(np.arange(80, WIDTH - 80), np.arange(90, HEIGHT - 90))
    points = x + (columns + 0.5 - WIDTH / 2) / 25, y - (lines + 0.5 - HEIGHT / 2) / 25
    coloured = is_coloured(viewer.picture())[lines, columns]
    inside, near = (shapely.contains_xy(shapely.union_all(shapes).buffer(by), *points) for by in (-0.06, 0.06))
    assert inside.sum() > 20_000 and coloured[inside].mean() > 0.99 and not coloured[~near].any()


def test_a_record_shows_its_layers_attributes(strew, view):
    layers = [
        {"name": "one", "at": [[0, 0], [2, 0]], "attributes": {"tint": [0, 1], "level": 7}},
        {"name": "other", "at": [[4, 0]], "attributes": {"level": 9}},
    ]
    output = strew.place({"layers": layers}, "--no-preview")
    viewer = view(output)
    pixel = viewer.look_at(2, 0, 10)
    for row in output.rows:
        record = viewer.record_at(*pixel(row["x"], 0))
        assert float(record["level"]) == row["level"] and ("tint" in record) == (row["layer"] == 0)
        assert float(record.get("tint", "nan")) == pytest.approx(row["tint"], nan_ok=True)


def test_a_click_gives_the_objects_own_row(strew, view):
    output = strew.place(GROVE, "--no-preview")
    viewer = view(output)
    pixel = viewer.look_at(0, 15, 70)
    for row in [*output.layer("firs")[:3], *output.layer("litter")[:3], output.layer("marks")[1]]:
        record = viewer.record_at(*pixel(row["x"], row["y"]))
        assert [int(record["id"]), *(float(record[axis]) for axis in "xyz")] == list(row[["id", "x", "y", "z"]].item())
        assert record["layer"] == output.manifest["layers"][row["layer"]]["name"]
        assert float(record["scale"]) == pytest.approx(row["scale"])
    assert viewer.record_at(*pixel(28, 20)) == {}


def test_zoom_keeps_the_point_under_the_cursor_and_a_drag_carries_it(strew, view):
    viewer = view(strew.place(GROVE, "--no-preview"))
    viewer.look_at(0, 15, 80)
    assert viewer.point_under(600, 200) == (20, 25)
    viewer.page.mouse.wheel(0, -700)
    assert viewer.point_under(600, 200) == pytest.approx((20, 25), abs=0.02)
    assert 20 < viewer.point_under(700, 200)[0] < 24  # It was 30.
    viewer.page.mouse.move(600, 200)
    viewer.page.mouse.down()
    viewer.page.mouse.move(300, 400, steps=3)
    viewer.page.mouse.up()
    assert viewer.point_under(300, 400) == pytest.approx((20, 25), abs=0.02)
    assert viewer.page.is_hidden("#record")


def test_layers_and_levels_can_be_hidden(strew, view):
    floors = {name: {"plane": z, "zone": {"rect": [0, 0, 10, 10]}} for name, z in [("low", 0), ("high", 4)]}
    places = [("low", 2), ("high", 5), ("high", 8)]
    layers = [{"name": f"at {x}", "surface": name, "at": [[x, 5]], "assets": "disc"} for name, x in places]
    viewer = view(
        strew.place({"surfaces": floors, "assets": {"disc": {"radius": 1}}, "layers": layers}, "--no-preview")
    )
    pixel = viewer.look_at(5, 5, 16)

    def shown():
        coloured = is_coloured(viewer.picture())
        return [x for _, x in places if coloured[HEIGHT // 2 - 20, int(pixel(x, 5)[0])]]

    assert shown() == [2] and list(viewer.counts("levels").values()) == [1, 2]
    viewer.toggle("levels", 1)
    assert shown() == [2, 5, 8]
    viewer.toggle("layers", 2)
    assert shown() == [2, 5] and viewer.record_at(*pixel(8, 5)) == {}
    viewer.toggle("levels", 0)
    assert shown() == [5] and viewer.in_view() == 1


def test_colours_and_refusals_agree_with_the_folder(strew, view):
    layer = {"name": "crowd", "zone": {"rect": [0, 0, 20, 20]}, "assets": {"a": 2, "b": 1}, "count": 200}
    layer |= {"spacing": 1.8, "relax": 0.2, "attempts": 30, "context": {"radius": 3}}
    scene = {
        "obstacles": {"wall": {"line": [[0, -1], [20, -1]]}},
        "assets": {"a": {"radius": 0.5}, "b": {"radius": 0.6}},
    }
    output = strew.place(scene | {"layers": [layer, {"name": "lost", "at": [[5, -1]], "assets": "a"}]}, "--no-preview")
    rows, viewer = output.rows, view(output)
    refusals = (output.folder / "refusals.csv").read_text().splitlines()[1:]
    assert viewer.counts("refusals") == Counter(line.split(",")[3] for line in refusals) and len(refusals) > 20
    pixel = viewer.look_at(10, 10, 36)
    steps = np.ceil(np.round(rows["relaxed"].astype(float) * 20, 4)).astype(int)
    for scheme, entries in {
        "asset": ["ab"[asset] for asset in rows["asset"]],
        "tag": ["near_wall" if y < 2 else "open_field" for y in rows["y"]],
        "relaxation": [f"by up to {5 * step}%" if step else "not relaxed" for step in steps],
    }.items():
        viewer.choose("colour", scheme)
        legend = viewer.counts("legend")
        assert legend == Counter(entries) and len(legend) > 1
        styles = viewer.page.locator("#legend .swatch").evaluate_all("(all) => all.map((one) => one.style.background)")
        swatches = {name: list(map(int, re.findall(r"\d+", style))) for name, style in zip(legend, styles, strict=True)}
        picture = viewer.picture()
        for row, entry in zip(rows, entries, strict=True):
            x, y = map(int, pixel(row["x"], row["y"]))
            assert np.median(picture[y - 4 : y + 5, x - 4 : x + 5], axis=(0, 1)).tolist() == swatches[entry]


def test_a_million_objects_are_density_from_afar_and_all_there_when_near(strew, view):
    layers = [
        {"name": "thick", "zone": {"rect": [0, 0, 1000, 1000]}, "count": 900_000, "assets": "pin"},
        {"name": "thin", "zone": {"rect": [1000, 0, 2000, 1000]}, "count": 100_000, "assets": "pin"},
    ]
    layers = [layer | {"collision": "disabled"} for layer in layers]
    output = strew.place({"assets": {"pin": {"radius": 0.1}}, "layers": layers}, "--no-preview")
    viewer = view(output)
    assert viewer.in_view() == 1_000_000 and "density" in viewer.text("#in-view")
    strength = np.ptp(viewer.picture(), axis=-1)[200:400]
    assert strength[:, 100:380].mean() > 1.5 * strength[:, 420:700].mean() > 45
    last = output.rows[-1]
    viewer.look_at(last["x"], last["y"], 40)
    apart = np.maximum(abs(output.rows["x"] - last["x"]) - 20, abs(output.rows["y"] - last["y"]) - 15)
    assert (apart < 0).sum() <= viewer.in_view() <= (apart < 0.11).sum() and "density" not in viewer.text("#in-view")
    assert viewer.record_at(WIDTH / 2, HEIGHT / 2)["id"] == str(last["id"])


def test_too_many_objects_are_thinned_evenly_and_a_window_is_whole(strew, view):
    zone = {"rect": [-50, -50, 50, 50]}
    layers = [{"name": "grass", "zone": zone, "density": 2}, {"name": "huts", "zone": zone, "count": 30}]
    output = strew.place({"layers": layers}, "--no-preview")
    viewer = view(output, "--limit", 4030)
    assert viewer.counts("layers") == {"grass": 4000, "huts": 30} and "Thinned to 4,030" in viewer.text("#notice")
    for x, y in [(-30, -30), (30, 30)]:
        viewer.look_at(x, y, 40)
        assert viewer.in_view() == pytest.approx(4030 * 0.12, rel=0.2)
    inside = (abs(output.rows["x"]) < 10) & (abs(output.rows["y"]) < 20)
    assert view(output, "--limit", 4030, "--window", "-10,-20,10,20").in_view() == inside.sum()


def test_a_batch_is_shown_a_scene_at_a_time(strew, view):
    seeds = [0, 7, 2**60 + 1]
    output = as_batch(strew, {"layers": [{"name": "all", "zone": {"rect": [0, 0, 9, 9]}, "count": [5, 50]}]}, seeds)
    sizes = Counter(output.rows["scene"].tolist())
    viewer = view(output, "--edited")
    for seed in seeds:
        viewer.choose("scene", str(seed))
        row = output.rows[output.rows["scene"] == seed][0]
        assert viewer.counts("layers") == {"all": sizes[seed]}
        assert float(viewer.record_at(*viewer.look_at(4, 4, 20)(row["x"], row["y"]))["x"]) == row["x"]
        viewer.look_at(0, 0, 1)
    viewer = view(output, "--edited", "--scene", 1, "--limit", sizes[7] + 1)
    assert viewer.page.locator("#scene option").all_text_contents() == ["7"] and viewer.in_view() == sizes[7]
    assert "1 of 3 scenes" in viewer.text("#notice")


@pytest.mark.parametrize("points", [[], [[3, 4]]])
def test_a_page_of_one_point_or_none_opens(strew, view, points):
    assert view(strew.place({"layers": [{"name": "few", "at": points}]}, "--no-preview")).in_view() == len(points)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "is not a folder"),
        ("out --limit 0", "limit"),
        ("out --limit many", "--limit"),
        ("out --window 0,0,1", "XMIN,YMIN,XMAX,YMAX"),
        ("out --window 5,0,1,1", "XMIN below XMAX"),
        ("out --scene 3", "is no batch"),
    ],
)
def test_bad_usage_is_named(strew, arguments, message):
    folder = strew.place(GROVE, "--no-preview").folder
    assert message in strew("view", *arguments.split(), status=2).stderr
    assert not (folder / "view.html").exists()


def test_what_lies_on_its_side_is_drawn_and_picked_as_it_lies(strew, view):
    layer = {"name": "it", "at": [[0, 0]], "assets": "plank", "rest": "stable", "yaw": 30}
    output = strew.place({"assets": {"plank": {"size": [0.02, 0.3], "height": 2}}, "layers": [layer]}, "--no-preview")
    viewer = view(output)
    pixel_of = viewer.look_at(0, 0, 8)
    end, beyond = turned(output.rows, [[0, 0, 1.9], [0, 0, 2.2]])[0, :, :2]
    assert float(viewer.record_at(*pixel_of(*end))["yaw"]) == pytest.approx(30, abs=0.01)
    assert viewer.record_at(*pixel_of(*beyond)) == {}
