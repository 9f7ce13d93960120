"""Reading fields, species and lines: what each spelling means, and the file, line and cause of each mistake."""

import json
import os
import re

import numpy as np
import pytest
import rasterio
from map_files import write_raster

START = """\
zones: {wood: {rect: [0, 0, 40, 40]}, plots: {file: plots.csv, radius: 5}}
obstacles: {road: {line: [[0, 20], [40, 20]], width: 2}}
assets: {oak: {radius: 0.5}, ash: {radius: 0.3}}
"""
PLOTS = "x,y,use,trees\n10,10,park,3\n30,30,farm,4\n"
DEEP = ", ".join(f"f{i}: {{field: f{i + 1}}}" for i in range(5000))
DOUBLING = ", ".join(f"f{i}: [f{i + 1}, f{i + 1}]" for i in range(12))
MANY = ", ".join(f"a{i}: 1" for i in range(65))


def field(definition):
    return f"fields: {{it: {definition}}}\nlayers: [{{name: trees, zone: wood, count: 1}}]"


def fields(entries):
    return f"fields: {{{entries}}}\nlayers: [{{name: trees, zone: wood, count: 1}}]"


def layer(keys):
    return f"layers: [{{name: trees, zone: wood, {keys}}}, {{name: later, zone: wood, count: 1}}]"


MISTAKES = [
    (fields("a: [2, b], b: {sum: [c]}, c: {field: a}"), "in the cycle a -> b -> c -> a"),
    (fields("a: a"), "in the cycle a -> a"),
    (fields("glades: {noise: 9}, b: [1, glade]"), "unknown field 'glade'; did you mean 'glades'?"),
    (fields("5: {noise: 9}"), "cannot be named '5'"),
    (fields(DEEP + ", f5000: 1"), "deeper than the limit of 16"),
    (fields(DOUBLING + ", f12: {noise: 9}"), "limit of 256 sources"),
    (field("{distance: road}"), "needs a `ramp`"),
    (field("{edge: wood, range: [0, 5]}"), "needs a `ramp`"),
    (field("{distance: rod, ramp: {0: 0, 5: 1}}"), "did you mean 'road'?"),
    (field("{edge: trees, ramp: {0: 0, 5: 1}}"), "a region takes no layers"),
    (field("{ramp: {0: 0}}"), "needs a source"),
    (field("{noise: 9, terrain: slope}"), "cannot both be given"),
    (field("{noise: 0}"), "must be above 0"),
    (field("{noise: 9, octaves: 13}"), "from 1 to 12"),
    (field("{terrain: height}"), "Allowed: altitude, slope, aspect"),
    (field("{terrain: slope, smooth: true}"), "unknown key 'smooth'"),
    (field("{terrain: slope, range: [3, 3]}"), "two different values"),
    (field("{terrain: slope, ramp: {flat: 1}}"), "'flat' is no number"),
    (field("{terrain: slope, ramp: [[1, 0], [1, 1]]}"), "the input 1 twice"),
    (field("{terrain: slope, ramp: [0, 1]}"), "pairs as [in, out]"),
    (field(f"{{terrain: slope, ramp: {[[i, 0] for i in range(257)]}}}"), "limit of 256 pairs"),
    (field("{noise: 9, times: 3/acre}"), "600/ha"),
    (field("{sum: []}"), "lists no field"),
    (field("{file: absent.tif}"), "cannot read absent.tif"),
    (field("{attribute: usage, of: plots}"), "unknown column 'usage'. Allowed: x, y, use, trees"),
    (field("{attribute: use, of: wood}"), "unknown column 'use'"),
    (field("{attribute: use, of: plots}"), "feature 1 of plots.csv has 'park' as its 'use'; that is no number"),
    (field("{attribute: use}"), "needs `of`"),
    (layer("density: {terrain: altitude}"), "needs a `ramp` or a `range`"),
    (layer("count: 1, spacing: {distance: {terrain: altitude}}"), "needs a `ramp` or a `range`"),
    (layer("count: 1, scale: {by: {terrain: altitude}}"), "needs a `ramp` or a `range`"),
    (layer("count: 1, assets: {oak: {weight: {terrain: altitude}}}"), "needs a `ramp` or a `range`"),
    (layer("density: [2, -1]"), "comes to -2"),
    (layer("count: 1, scale: {by: {noise: 9, times: -1}}"), "never above 0"),
    (layer("count: 1, mask: {distance: later, ramp: {0: 0, 5: 1}}"), "'later', which is not an earlier layer"),
    (layer("count: 1, attributes: {d: {distance: trees, ramp: {0: 0, 5: 1}}}"), "not an earlier layer"),
    (layer("fill: true, spacing: {distance: {noise: 9}}"), "reaches 0, where a `fill` would never end"),
    (layer("fill: true, assets: oak, spacing: {distance: {noise: 9, ramp: {0: 0, 1: 3}}}"), "reaches 0"),
    (layer("fill: true, spacing: {distance: {attribute: trees, of: plots}}"), "give the field a `default`"),
    (layer("fill: true, spacing: {distance: {terrain: aspect, ramp: {0: 1, 360: 2}}}"), "a `default`"),
    (layer("fill: true, assets: oak, scale: {by: {noise: 9}}"), "a `scale` that stays above 0"),
    (layer("count: 1, assets: {oak: {count: 3}}"), "unknown key 'count'"),
    (layer("count: 1, assets: {oak: [0, 1]}"), "needs a weight above 0"),
    (layer("count: 1, spacing: 1, assets: {oak: {spacing: {distance: 1, mode: footprint}}}"), "another `mode`"),
    (layer("count: 1, assets: {oak: {spacing: 1}, ash: {spacing: {distance: 1, mode: footprint}}}"), "another `mode`"),
    (layer("count: 1, lean: [0, 61]"), "from 0 to 60"),
    (layer("count: 1, sink: -1"), "must not be negative"),
    (layer("count: 1, yaw: {range: [0, 90]}"), "needs a `step`"),
    (layer("count: 1, pinned: true"), "goes with `at` only"),
    (layer("count: 1, attributes: {Scale: [0, 1]}"), "one of strew's own columns"),
    (layer("count: 1, attributes: {'a b': [0, 1]}"), "digits and underscores"),
    (layer("count: 1, attributes: {tint: 1, Tint: 2}"), "only in case"),
    (layer("count: 1, attributes: {tint: [1, 0]}"), "min 1 above its max 0"),
    (layer(f"count: 1, attributes: {{{MANY}}}"), "limit of 64"),
    (layer("along: {of: road}"), "needs a `count`, or `every`"),
    (layer("along: {every: 3}"), "needs `of`"),
    (layer("along: {of: road, every: 3}, count: 2"), "does not go with `every`"),
    (layer("along: {of: road}, density: 2"), "does not go with `along`"),
    (layer("along: {of: road, every: 0}"), "must be above 0"),
    (layer("along: {of: road, every: 3, offset: 1, gap: 1}"), "cannot both be given"),
    (layer("along: {of: road, every: 3, offset: 1, side: center}"), "does not go with `side: center`"),
    (layer("along: {of: road, every: 3, side: centre}"), "did you mean 'center'?"),
    (layer("along: {of: road, every: 3, side: left, rows: {count: 10001, step: 1}}"), "from 1 to 10000"),
    (layer("along: {of: road, every: 3, turn: away}, face: [0, 0]"), "does not go with `turn`"),
    (layer("along: {of: {arc: [0, 0, 5, 0, 361]}, every: 3}"), "at most 360 degrees"),
    (layer("along: {of: {arc: [0, 0, 0, 0, 90]}, every: 3}"), "must be above 0"),
    (layer("along: {of: road}, count: {attribute: trees, of: plots}"), "cannot be for each feature with `along`"),
    (layer("count: 1, face: rod"), "did you mean 'road'?"),
    (layer("count: 1, face: later"), "not an earlier layer"),
    (layer("grid: {step: [1, 0]}"), "above 0 both ways"),
    (layer("grid: {step: 1, shape: [2, 2], rotation: longest_edge}"), "only in a grid with no `shape`"),
    (layer("hex: {pitch: 1, rotation: longest}"), "Allowed: longest_edge"),
    (layer("count: {attribute: tree, of: plots}"), "did you mean 'trees'?"),
    (layer("count: {attribute: trees, of: plots, times: 1e9}"), "past the limit of 2147483648"),
    (layer("count: {attribute: trees, of: plots}, per_zone: true"), "for each feature"),
    (layer("count: 1, exclude: {file: plots.csv, radius: {attribute: size}}"), "Allowed: x, y, use, trees"),
    (layer("count: 1, exclude: {file: plots.csv, radius: {attribute: use, values: {park: -1}}}"), "not be negative"),
]


@pytest.mark.parametrize(("text", "cause"), MISTAKES, ids=[str(i) for i in range(len(MISTAKES))])
def test_a_mistake_is_named_with_its_file_line_and_cause(strew, text, cause):
    strew.write("plots.csv", PLOTS)
    strew.write("scene.yaml", START + text)
    error = strew("run", "scene.yaml", "-o", "out", status=2).stderr
    assert "scene.yaml:4: " in error and cause in error


def values_at(strew, x, y, **options):
    return json.loads(strew("probe", "scene.yaml", x, y, "--json", **options).stdout)["fields"]


def test_each_spelling_of_a_field_gives_its_value(strew):
    strew.write("plots.csv", PLOTS)
    strew.write("more.yaml", "fields: {near: {distance: road, ramp: {10: 1, 0: 0}}, twice: [near, two]}")
    definitions = """
include: more.yaml
fields:
  alias: near
  two: {sum: [1, [0.5, 2]]}
  pairs: {distance: road, ramp: [[0, 100/ha], [8, 300/ha]], times: 2}
  falling: {field: {edge: wood, ramp: {0: 0, 20: 20}}, range: [20, 0]}
  least: {min: [near, 0.25, {max: [two, 3]}]}
  trees: {attribute: TREES, of: [road, plots]}
  filled: {field: trees, times: 10, default: 7}
  use: {attribute: use, of: plots, values: {farm: 9}, default: 2/m2}
  coded: {attribute: trees, of: plots, values: {3.0: 5}}
layers: [{name: it, zone: wood, count: 1}]
"""
    strew.write("scene.yaml", START + definitions)
    assert values_at(strew, 9, 14) == pytest.approx(
        {"near": 0.5, "twice": 1, "alias": 0.5, "two": 2, "pairs": 0.045, "falling": 0.55, "least": 0.25}
        | {"trees": 3, "filled": 30, "use": 2, "coded": 5},
        abs=1e-6,
    )
    assert values_at(strew, 30, 30).items() >= {"trees": 4, "use": 9, "coded": 0}.items()
    assert values_at(strew, 30, 5).items() >= {"trees": 0, "filled": 7, "use": 2}.items()


@pytest.mark.parametrize("pixels_held", ["100", "2"])
def test_only_a_bare_mask_is_scaled_and_a_raster_bounds_a_density(strew, pixels_held):
    grey = np.array([[0, 51], [102, 255]], np.uint8)
    write_raster(strew.folder / "grey.tif", grey, transform=rasterio.Affine(50, 0, 500000, 0, -50, 5000100))
    zone = {"rect": [500000, 5000000, 500100, 5000100]}
    layers = {
        "bare": {"density": 1, "mask": "grey.tif"},
        "released": {"density": 1, "mask": {"file": "grey.tif", "band": 1}},
        "own": {"density": {"file": "grey.tif", "times": 1 / 255}},
        "listed": {"density": 1, "mask": ["grey.tif"]},
    }
    scene = {"layers": [{"name": name, "zone": zone, "collision": "disabled"} | keys for name, keys in layers.items()]}
    strew.write("scene.yaml", scene)
    held = os.environ | {"STREW_TEST_RASTER_PIXELS": pixels_held}
    process = strew("run", "scene.yaml", "-o", "out", "--no-preview", env=held)
    manifest = json.loads((strew.folder / "out/manifest.json").read_text())
    assert manifest["crs"] == "EPSG:25832"
    assert [layer["placed"] for layer in manifest["layers"]] == pytest.approx([4000, 4000, 4000, 7500], rel=0.04)
    assert ("the mask reaches 255" in process.stderr) == (pixels_held == "100")  # A large mask is not read for that.
    strew("verify", "out", env=held)


def test_a_constant_field_and_species_that_are_alike_give_the_rows_of_plain_numbers(strew):
    strew.write("plots.csv", PLOTS)
    plain = "density: 0.25, spacing: 1.5, scale: [1, 2], assets: {oak: 3, ash: 1}"
    spelled = (
        "density: [half, half], scale: {range: [2, 4], by: half}, "
        "assets: {oak: {weight: {sum: [1, 2]}, spacing: {distance: [3, half]}}, ash: {spacing: 1.5}}"
    )
    expected = strew.place(START + layer(plain), "--no-preview").rows
    rows = strew.place(START + "fields: {half: 0.5}\n" + layer(spelled), "--no-preview").rows
    assert len(expected) > 100 and rows.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (field("{attribute: use, of: plots, values: {park: 1, frm: 2}}"), "`values` has 'frm', which no feature has"),
        (field("{sum: [{noise: 9}, 1], default: 3}"), "this `default` has no effect"),
        (layer("density: [0.01, 0.02]"), "a list is a product and not a range"),
        (layer("density: {noise: 9, times: 0}"), "nowhere above 0"),
        (layer("count: {attribute: use, of: plots, values: {park: 2}}"), "1 of the features have no value"),
        (
            layer("at: [[1, 1]], pinned: true, assets: {oak: {slope: [9, 20]}}, spacing: 2"),
            "`slope`, `spacing`, `zone`",
        ),
    ],
)
def test_what_is_probably_a_mistake_gets_a_warning_with_its_line(strew, text, warning):
    strew.write("plots.csv", PLOTS)
    output = strew.place(START + text, "--no-preview")
    assert re.search(rf"scene\.yaml:4: .*{re.escape(warning)}", output.process.stderr)
