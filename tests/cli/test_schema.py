"""docs/scene.schema.json against the parser, whose errors list what it allows."""

import copy
import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import getitem
from subprocess import run

import pytest
import yaml
from conftest import ROOT
from jsonschema import Draft7Validator

SCHEMA = json.loads((ROOT / "docs/scene.schema.json").read_text())
VALIDATOR = Draft7Validator(SCHEMA)
SQUARE = [[0, 0], [9, 0], [9, 9], [0, 9]]
EXTENT = {"extent": [0, 0, 9, 9]}
BAND = {"band": 1, "variable": "wet", **EXTENT}
MESH = {"mesh": "wedge.obj", "up": "z", "unit_scale": 1}
FILES = {
    "wedge.obj": "v 0 0 0\nv 4 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
    "flat.r16": "zz" * 4,
    "floor.nav": "3 0 0 9 0 0 9  0  0  hall 1  3 3  3 0 1 2  0 0 0  0  0",
    "named.vrt": '<VRTDataset rasterXSize="2" rasterYSize="2"><VRTRasterBand dataType="Float32" band="1">'
    "<Description>wet</Description></VRTRasterBand></VRTDataset>",
    "guests.csv": "id\nada\n",
    "replies.csv": "id,name,group,link,avoid,status,table,seat,asset\nada,,,,,,,,\n",
    "library.yaml": "{}",
    "map.geojson": '{"type": "Feature", "properties": {"a":1}, "geometry": {"type": "Point", "coordinates": [99, 99]}}',
    "plots.csv": "x,y,a\n1,1,1\n",
}


def with_layer(*earlier, **keys):
    return {"layers": [*earlier, {"name": "last", **keys}]}


def with_surface(**keys):
    return {"surfaces": {"ground": keys}} | with_layer(at=[[1, 1]])


def with_shape(**keys):
    return {"zones": {"zone": keys}, "obstacles": {"thing": dict(keys)}} | with_layer(at=[[1, 1]])


def with_asset(**keys):
    return {"assets": {"thing": keys}} | with_layer(at=[[1, 1]], assets="thing")


def with_tables(**keys):
    tables = {"name": "tables", "at": [[1, 1]], "assets": {"table": 1}}
    return {"assets": {"table": {"radius": 1, "seats": "round"}}} | with_layer(tables, **keys)


def with_field(**keys):
    return {"zones": {"plots": {"file": "plots.csv", "radius": 2}}, "fields": {"it": keys}} | with_layer(at=[[1, 1]])


def with_species(**keys):
    things = {"assets": {"thing": {}}, "obstacles": {"shed": {"rect": [3, 3, 4, 4]}}}
    return things | with_layer(at=[[1, 1]], assets={"thing": keys})


# Between them, these have every key.
SCENES = [
    {"strew": 1, "seed": 2, "units": "m", "crs": "EPSG:25832", "include": ["library.yaml"], "level_gap": 2}
    | with_layer(zone={"rect": [0, 0, 9, 9]}, count=[1, 2], per_zone=True, arrange="random", contain="pivot", margin=1),
    with_surface(plane=0, zone={"rect": [0, 0, 9, 9]}),
    with_surface(heightmap="flat.r16", z=[0, 1], size=[2, 2], interpolation="bilinear", voids="fill", **EXTENT),
    with_surface(plane=0, classes={"file": "flat.r16", "names": {"7": "water"}, **EXTENT}, nogo=["water"]),
    with_surface(offset=[0, 0, 0], **MESH),
    with_surface(navmesh="floor.nav", unit_scale=1),
    with_shape(rect=[0, 0, 1, 1]),
    with_shape(circle=[0, 0, 1]),
    with_shape(polygon=SQUARE, holes=[[[1, 1], [2, 1], [2, 2]]]),
    with_shape(line=[[0, 0], [1, 1]], width=1),
    with_shape(points=[[0, 0]], radius=1),
    with_shape(wkt="POINT (0 0)", width=1, radius=1),
    with_shape(file="map.geojson", layer="map", where="a = 1", closed="area"),
    with_layer(at={"file": "map.geojson", "layer": "map", "where": "a = 1"}),
    {"obstacles": {"shed": {"offset": [0, 0, 0], **MESH}}} | with_layer(at=[[1, 1]]),
    {
        "obstacles": {
            "shed": {"shapes": [{"rect": [3, 3, 4, 4]}], "pad": 1, "solid": True, "tags": ["wall"], "z": [0, 1]}
        }
    }
    | with_layer(at=[[1, 1]], keep_away={"shed": 1}, within={"shed": {"distance": 9, "mode": "center"}}),
    with_asset(radius=1, height=1, seats={"style": "round", "pitch": 1, "count": 4, "depth": 1}),
    with_asset(size=[1, 1], z=[0, 1], rotate=[0, 0, 9], model="Crate", **{"class": "prop"}),
    with_asset(semicircle=1, settings={"speed": 1}),
    with_asset(polygon=SQUARE),
    with_asset(**MESH),
    with_layer(zone={"circle": [0, 0, 2]}, fill=True, spacing={"distance": 1, "mode": "center"}, collision="bounds"),
    with_layer(
        zone={"circle": [0, 0, 2]},
        density=1,
        mask={"file": "flat.r16", "range": [0, 60000], **EXTENT},
        exclude={"circle": [0, 0, 1]},
    ),
    with_layer(zone={"circle": [0, 0, 2]}, hex={"pitch": 1, "origin": [0, 0], "rotation": 9}, face=[0, 0]),
    with_layer(grid={"origin": [0, 0], "step": [1, 1], "shape": [2, 2], "rotation": 9}, jitter=0.1, attempts=2),
    with_layer(at=[[1, 1]], yaw=[0, 9], scale=1, relax=0.1, required=False, grounding="pivot", align=1, embed=True),
    with_layer(at=[[1, 1]], max_gap=1, max_sink=1, slope=[0, 9], altitude=[0, 9], headroom=1, surface="ground"),
    with_layer(at=[[1, 1]], context={"radius": 1, "require": ["open_field"], "avoid": "near_wall", "elevation": 1}),
    with_layer(at=[[1, 1]], hints={"level": "all", "nav_mesh": "hall"}),
    with_tables(around={"layer": "tables", "radius": [2, 3]}, total=2),
    with_tables(on_top_of="tables", count=1),
    with_tables(on_seats_of=["tables"], occupants="guests.csv"),
    with_tables(
        on_seats_of="tables",
        occupants={
            "file": "replies.csv",
            "columns": {key: key for key in FILES["replies.csv"].split()[0].split(",")},
            "declined": ["No"],
            "accepted": "Maybe",
        },
    ),
    with_field(noise=9, octaves=2, seed=1, range=[0, 1], ramp={"0": 0, "1": 1}, times=2),
    with_field(terrain="aspect", ramp=[[0, 0], [9, 1]], default=1),
    with_field(file="flat.r16", smooth=True, **EXTENT),
    with_field(distance="plots", ramp={"0": 1}),
    with_field(edge="plots", ramp={"0": 1}),
    with_field(attribute="a", of="plots", values={"1": 2}),
    *(with_field(**{key: [1, 2]}) for key in ["field", "product", "sum", "min", "max"]),
    with_species(weight=1, mask=1, spacing=1, scale=1, yaw=1, slope=[0, 9], altitude=[0, 9], align=1, embed=True),
    with_species(keep_away={"shed": 1}, within={"shed": 9}, context={"radius": 1}, lean=[0, 9], sink=[0, 1]),
    with_layer(at=[[1, 1]], scale={"range": [1, 2], "by": 2}, yaw={"step": 9, "range": [0, 90]}, lean=1, sink=1),
    with_layer(at=[[1, 1]], attributes={"tint": [0, 1]}, pinned=True),
    with_shape(arc=[0, 0, 1, 0, 90], width=1),
    with_shape(file="plots.csv", radius={"attribute": "a", "values": {"1": 2}, "default": 1}),
    with_layer(along={"of": {"circle": [0, 0, 2]}, "every": [1, 2], "side": "outside", "offset": 1, "turn": "away"}),
    with_layer(along={"of": {"circle": [0, 0, 2]}, "gap": 1, "rows": {"count": 2, "step": 1}}, count=2),
    with_layer(zone={"rect": [0, 0, 9, 9]}, grid={"step": 2, "rotation": "longest_edge"}),
    with_layer(
        count={"attribute": "a", "of": {"file": "plots.csv", "radius": 2}, "values": {"1": 2}, "times": 2, "default": 1}
    ),
    {"gap": 0.1, "retries": 2, "origin": [1, 2, 3]} | with_surface(yaw=9, **MESH),
    {"obstacles": {"shed": {"yaw": 9, **MESH}}} | with_layer(at=[[9, 9]], lift=[1, 2], tumble=True),
    with_asset(pivot="base", fit=1, front="-y", **MESH),
    with_asset(**MESH, **{"class": "a"})
    | with_layer(at=[[1, 1]], assets="thing", rest="stable", balance="class", unique=True),
    {"surfaces": {"ground": MESH}} | with_layer(on_faces=["ground"], count=1),
    with_tables(around={"layer": "tables", "radius": [2, 3], "angle": [0, 90]}, total=2),
    with_tables(around={"layer": "tables", "radius": 3, "in_sight": True}, count=[1, 2], total=2),
    with_layer(at=[[1, 1]], reach={"to": {"circle": [3, 3, 1]}, "step": 0.1, "width": 1, "slope": 9}),
    # GDAL is slow to load, so these come last, and count only for their bands and variables.
    with_surface(heightmap=["named.vrt"], band=1, variable="wet", **EXTENT),
    with_surface(plane=0, classes={"file": "named.vrt", "names": {}, **BAND}),
    with_layer(zone={"circle": [0, 0, 2]}, density=1, mask={"file": "named.vrt", **BAND}),
]


def forms_of(schema):
    """The schemas that a value may fit, with references followed."""
    if "$ref" in schema:
        return forms_of(reduce(getitem, schema["$ref"].split("/")[1:], SCHEMA))
    choices = schema.get("anyOf", schema.get("allOf"))
    return [form for choice in choices for form in forms_of(choice)] if choices else [schema]


def walk(value, schema=SCHEMA, path=()):
    """Each value in a scene, with its path and the form that it fits. Of a list of points, only the first."""
    form = next(form for form in forms_of(schema) if VALIDATOR.evolve(schema=form).is_valid(value))
    yield path, value, form
    if isinstance(value, dict):
        for key, child in value.items():
            yield from walk(child, form.get("properties", {}).get(key, form["additionalProperties"]), (*path, key))
    elif isinstance(value, list):
        for i, child in enumerate(value if path == ("layers",) else value[:1]):
            yield from walk(child, form["items"], (*path, i))


def replaced(scene, path, value):
    holder = [copy.deepcopy(scene)]
    *way, last = 0, *path
    reduce(getitem, way, holder)[last] = value
    return holder[0]


@pytest.fixture
def complaints(strew):
    """For each scene, why the parser rejects it, or None."""
    for name, text in FILES.items():
        strew.write(name, text)

    def complaint(number, scene):
        path = strew.write(f"{number}.yaml", scene)
        process = run([strew.build / "strew", "probe", path, "1", "1"], capture_output=True, text=True)
        assert process.returncode in (0, 2), process.stderr
        return process.stderr if process.returncode else None

    with ThreadPoolExecutor(4) as pool:
        yield lambda scenes: list(pool.map(complaint, range(len(scenes)), scenes))


def allowed_by(complaint):
    return set(complaint.partition("Allowed: ")[2].strip().split(", "))


PLACES = [(scene, *place) for scene in SCENES for place in walk(scene)]


def test_both_take_scenes_that_use_every_key_of_the_schema(complaints):
    def maps_in(node):
        children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
        return ([node] if "properties" in node else []) + [
            found for child in children if isinstance(child, dict | list) for found in maps_in(child)
        ]

    Draft7Validator.check_schema(SCHEMA)
    assert complaints(SCENES) == [None] * len(SCENES)
    for form in maps_in(SCHEMA):
        used = {key for _, _, value, fitted in PLACES if fitted is form for key in value or ()}
        assert used == set(form["properties"])
        assert all("description" in key or "$ref" in key for key in form["properties"].values())


def test_the_schema_has_every_key_and_mode_that_the_parser_lists(complaints):
    cases = {}
    for scene, path, value, form in PLACES:
        if form.get("additionalProperties") is False:
            cases.setdefault((id(form), *value), (replaced(scene, path, value | {"nonsense": 1}), form))
        elif "enum" in form and isinstance(value, str):
            cases[id(form), path[-1]] = replaced(scene, path, "nonsense"), form
    scenes, forms = zip(*cases.values(), strict=True)
    listed = {}
    for scene, form, complaint in zip(scenes, forms, complaints(scenes), strict=True):
        assert not VALIDATOR.is_valid(scene)
        listed.setdefault(id(form), (form, set()))[1].update(allowed_by(complaint))
    for form, words in listed.values():
        assert words == set(form.get("enum") or form["properties"])


def test_the_parser_rejects_the_types_ranges_and_omissions_that_the_schema_does(complaints):
    cases = {}
    for scene, path, value, form in PLACES:
        wrong = [[[[["deep"]]]]] if not isinstance(value, dict) else []
        wrong += [form[end] + step for end, step in [("minimum", -0.01), ("maximum", 1)] if end in form]
        wrong += [value + value[:1]] if "maxItems" in form else []
        wrong += [{key: value[key] for key in value if key != needed} for needed in form.get("required", [])]
        for i, other in enumerate(wrong):
            cases.setdefault((path[0:1], path[2:] or path, id(form), i), replaced(scene, path, other))
    scenes = [scene for scene in cases.values() if not VALIDATOR.is_valid(scene)]
    assert len(scenes) > 0.9 * len(cases) > 300
    assert [scene for scene, complaint in zip(scenes, complaints(scenes), strict=True) if not complaint] == []


def test_the_samples_and_the_manuals_scenes_fit_the_schema():
    texts = [path.read_text() for path in ROOT.glob("samples/*.yaml")]
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        texts += re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    scenes = [scene for scene in map(yaml.safe_load, texts) if scene]
    assert len(scenes) > 9
    assert [error.message for scene in scenes for error in VALIDATOR.iter_errors(scene)] == []


def test_the_manuals_schema_is_the_one_that_the_table_of_keys_gives(strew):
    printed = run([strew.build / "strew", "schema"], capture_output=True, text=True, check=True).stdout
    assert printed == (ROOT / "docs/scene.schema.json").read_text(), "run: build/strew schema > docs/scene.schema.json"


def test_the_manual_names_every_key():
    pages = "".join(page.read_text() for page in ROOT.glob("docs/*.md") if page.name != "design.md")
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", pages))))
    keys = {key for form in [SCHEMA, *SCHEMA["definitions"].values()] for key in form.get("properties", ())}
    assert len(keys) > 80
    assert keys - named == set()
