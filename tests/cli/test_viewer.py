"""`strew view`, in headless Chromium."""

import itertools
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from browser import HEIGHT, WIDTH, Viewer
from folders import GROVE, HOSTILE, as_batch, write_csv
from PIL import Image
from plan_files import NAMES, colours_of, plan_of, wedding
from relief import turned
from shapely import affinity
from test_output import read_csv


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
        swatches, picture = viewer.swatches(), viewer.picture()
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


def labels_on(browser, output):
    """Each text of the plan as Chromium sets it: its outline in the scene's metres, and its font's size in pixels."""
    page = browser.new_page(offline=True)
    page.goto((output.folder / "placements.svg").as_uri())
    labels = page.evaluate(
        """() => [...document.querySelectorAll(".names text, .places text")].map((text) => {
          const [root, { x, y, width, height }] = [text.ownerSVGElement, text.getBBox()];
          const [left, top] = root.dataset.origin.split(" ").map(Number);
          const toPage = root.getScreenCTM().inverse().multiply(text.getScreenCTM());
          const corners = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]]
            .map(([u, v]) => new DOMPoint(u, v).matrixTransform(toPage))
            .map((at) => [left + at.x / 100, top - at.y / 100]);
          return [text.textContent, corners, text.getAttribute("font-size") * root.getScreenCTM().a];
        })"""
    )
    page.close()
    return {name: (shapely.Polygon(corners), pixels) for name, corners, pixels in labels}


def test_the_plan_has_the_room_and_every_name_legible_and_in_the_clear(strew, browser):
    scene = wedding(strew, 18)
    ell = [[9, 7], [15, 7], [15, 13], [13, 13], [13, 8], [9, 8]]
    scene["obstacles"] = {
        "stage <main>": {"polygon": ell},
        "pillar": {"circle": [20, 5, 0.2]},
        "a folding partition that is seldom drawn back": {"line": [[24, 0], [26, 6]]},
    }
    scene["zones"] = {"dining": {"rect": [1, 1, 11, 6.5]}, "dance floor": {"circle": [5, 11, 2]}}
    output = strew.place(scene, "--format", "svg", "--no-preview")
    plan = plan_of(output)
    left, top = map(float, plan.get("data-origin").split())
    (room,) = plan.find(".//*[@class='floors']")
    corners = np.array([pair.split() for pair in room.get("d").strip("MZ").split("L")], float)
    assert (corners > 0).all() and (corners < np.array(plan.get("viewBox").split()[2:], float)).all()
    drawn = shapely.Polygon(corners * [0.01, -0.01] + [left, top])
    assert drawn.hausdorff_distance(shapely.Polygon(scene["surfaces"]["room"]["zone"]["polygon"])) < 1e-3

    labels = labels_on(browser, output)
    guests = [line["Full name"] for line in read_csv(output.folder / "seating.csv")]
    assert set(labels) == {*guests, *scene["obstacles"], *scene["zones"], "Rose", "The Bride's Oldest Friends"}
    assert min(pixels for _, pixels in labels.values()) > 9.9
    boxes = {name: box for name, (box, _) in labels.items()}
    assert not any(a.intersection(b).area > 0.02 * a.area for a, b in itertools.permutations(boxes.values(), 2))
    for name, row in zip(guests, output.layer("guests"), strict=True):
        assert boxes[name].centroid.distance(shapely.Point(row["x"], row["y"])) < 0.05
    assert shapely.Polygon(ell).contains(boxes["stage <main>"]) and shapely.box(1, 1, 11, 6.5).contains(boxes["dining"])
    assert shapely.Point(5, 11).buffer(2).contains(boxes["dance floor"])
    assert 0.2 < shapely.Point(20, 5).distance(boxes["pillar"]) < 0.5
    assert shapely.LineString([[24, 0], [26, 6]]).distance(boxes[list(scene["obstacles"])[2]]) < 0.3


def test_a_guest_is_found_by_name_with_their_table_or_the_reason_for_none(strew, view):
    output = strew.place(wedding(strew, 19), "--no-preview")
    seated = {line["Full name"]: line for line in read_csv(output.folder / "seating.csv")}
    (seatless,) = read_csv(output.folder / "unseated.csv")
    viewer = view(output)
    viewer.toggle("layers", 1)
    for query, name in [("emile zola", "Émile Zola"), ("10 LIECHT", f"{NAMES[4]} 10"), ("<b>bo 11", f"{NAMES[5]} 11")]:
        line = seated[name]
        assert viewer.find(query)[0] == (name, f"table {line['table']}, seat {line['seat']}")
        assert [viewer.record()[key] for key in ("Full name", "table", "seat")] == [name, line["table"], line["seat"]]
        (row,) = output.rows[output.rows["id"] == int(line["id"])]
        assert viewer.point_under(WIDTH / 2, HEIGHT / 2) == pytest.approx((row["x"], row["y"]), abs=0.02)
    assert viewer.ticks("layers") == [True, True] and viewer.page.locator("b").count() == 0
    assert (seatless["Full name"], "not seated: no seat is left") in viewer.find(seatless["id"])
    assert len(viewer.find("bride")) == 1 + 9 and viewer.find("nobody") == []


def test_a_batch_finds_a_guest_in_the_scene_that_is_shown(strew, view):
    scene = wedding(strew, 12)
    scene["layers"][0] = {"name": "tables", "count": [1, 2], "assets": "table"}
    strew("batch", strew.write("scene.yaml", scene), "--seeds", "1:5", "-o", "out")
    seatless = read_csv(strew.folder / "out/unseated.csv")[0]
    seated = next(line for line in read_csv(strew.folder / "out/seating.csv") if line["id"] == seatless["id"])
    viewer = view(SimpleNamespace(folder=strew.folder / "out"))
    for line, note in [(seatless, "not seated: no seat is left"), (seated, "table {table}, seat {seat}")]:
        viewer.choose("scene", line["scene"])
        assert viewer.find(line["id"]) == [(line["Full name"], note.format(**line))]


@pytest.mark.parametrize("kind", ["planes", "mesh"])
@pytest.mark.parametrize(
    ("floors", "panels"),
    [
        ({0: [0, 0, 300, 300], 4: [9, 9, 15, 15]}, [0, 1]),
        ({0: [0, 0, 20, 20], 4: [0, 0, 20, 20], 30: [0, 0, 20, 20]}, [0, 1, 2]),
        ({0: [0, 0, 40, 20], 4: [0, 0, 4, 20], 8: [0, 0, 40, 20]}, [0, 1, 2]),
        ({0: [0, 0, 20, 20], 4: [20, 0, 40, 20]}, [0, 0]),
    ],
    ids=["small gallery", "under a high roof", "mezzanine", "side by side"],
)
def test_floors_a_storey_apart_are_never_one_level(strew, view, kind, floors, panels):
    surfaces = {f"at {z}": {"plane": z, "zone": {"rect": rect}} for z, rect in floors.items()}
    if kind == "mesh":
        faces = [
            f"g at{z}\nv {a} {b} {z}\nv {c} {b} {z}\nv {c} {d} {z}\nv {a} {d} {z}\nf -4 -3 -2 -1\n"
            for z, (a, b, c, d) in floors.items()
        ]
        surfaces = {"all": {"mesh": strew.write("floors.obj", "".join(faces)).name, "up": "z"}}
    names = list(surfaces) if kind == "planes" else [f"all/at{z}" for z in floors]
    layers = [{"name": f"on {i}", "surface": name, "count": i + 1} for i, name in enumerate(names)]
    output = strew.place({"surfaces": surfaces, "layers": layers}, "--no-preview", "--format", "svg")
    viewer = view(output)
    assert viewer.counts("levels") == {f"{i + 1}: at {z} m": i + 1 for i, z in enumerate(floors)}
    assert viewer.ticks("levels") == [panel == 0 for panel in panels]
    drawn = [len(panel.findall(".//*[@data-id]")) for panel in plan_of(output).findall("*[@data-level]")]
    assert drawn == np.bincount(panels, range(1, len(panels) + 1)).tolist()


def test_an_asset_keeps_its_colour_in_every_picture_whatever_else_the_scene_has(strew, view):
    def place(names, seed):
        layers = [{"name": name, "zone": {"rect": [0, 0, 20, 20]}, "assets": name, "count": 1} for name in names]
        assets = {name: {"radius": 1} for name in names}
        return strew.place({"seed": seed, "assets": assets, "layers": layers}, "--format", "svg")

    colours = colours_of(place(["oak", "fir"], 1))
    output = place([*(f"shrub {i}" for i in range(14)), "fir", "oak"], 2)
    preview = np.asarray(Image.open(output.folder / "preview.png"))
    for shown in [colours_of(output), view(output).swatches()]:
        assert {name: shown[name] for name in colours} == colours and len(set(map(tuple, shown.values()))) == 16
    assert all((preview == colour).all(axis=2).sum() > 2000 for colour in colours.values())
