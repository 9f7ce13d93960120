"""A scene that asks for too much is turned down before the work or the memory is spent."""

import base64
import resource
import struct

import numpy as np
import pytest
from map_files import scatter_in, scatter_on

SQUARE = {"rect": [0, 0, 100, 100]}


def one_layer(**keys):
    return {"layers": [{"name": "it", "zone": SQUARE, **keys}]}


def nested(root, depth, **keys):
    names = ["it", *map(str, range(depth))]
    around = [{"name": names[i + 1], "around": {"layer": names[i], "radius": 5}, **keys} for i in range(depth)]
    return {"layers": root["layers"] + around}


def in_zones(zones):
    return {"zones": zones} | one_layer(count=5, zone="z0")


def blank_raster(side, kind="Float32", block=128):
    band = f'<VRTRasterBand dataType="{kind}" band="1" blockXSize="{block}" blockYSize="{block}"/>'
    placement = f"<GeoTransform>0, 0.1, 0, {side / 10}, 0, -0.1</GeoTransform>"
    return f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}">{placement}{band}</VRTDataset>'


def gltf(nodes, triangles=1, **accessor):
    data = np.tile(np.array([0, 0, 0, 0, 0, 9, 9, 0, 0], "f4"), triangles).tobytes()
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3 * triangles, "type": "VEC3", **accessor}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode(), "byteLength": len(data)}],
    }


def chain(length, times):
    return [{"children": [i + 1] * times} for i in range(length)] + [{"mesh": 0}]


def assert_turned_down(strew, scene, cause, *flags):
    def hold_back():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    strew.write("scene.json", scene)
    message = strew("run", "scene.json", "-o", "out", *flags, status=2, preexec_fn=hold_back).stderr
    assert message.startswith("strew: scene.json:") and cause in message
    assert not (strew.folder / "out").exists()


TURNS = np.linspace(0, 6.28, 5000)
TOO_MUCH = {
    "overfull": (one_layer(count=2 * 10**6, spacing=5, attempts=10**6), "draws"),
    "all excluded": (one_layer(count=2 * 10**6, exclude=SQUARE, attempts=10**6), "draws"),
    "overfull density": (one_layer(density=10**7, spacing=1), "draws"),
    "fine fill of nothing": (one_layer(fill=True, spacing=3e-4, exclude=SQUARE), "draws"),
    "overfull groups": (nested(one_layer(count=2000), 1, count=1000, spacing=1, attempts=10**6), "draws"),
    "fine fill": (one_layer(fill=True, spacing=1e-5), "2^40 slots"),
    "fine lattice": (one_layer(hex={"pitch": 1e-4}), "slots"),
    "groups of groups": (nested(one_layer(density=0.01), 8, count=100), "rows would take"),
    "deep groups": (nested(one_layer(count=1), 101, count=1), "deeper than the limit"),
    "doubling names": (in_zones({f"z{i}": [f"z{i + 1}"] * 2 for i in range(40)} | {"z40": SQUARE}), "repeats"),
    "chained names": (in_zones({f"z{i}": f"z{i + 1}" for i in range(200)} | {"z200": SQUARE}), "through each other"),
    "scribble": (in_zones({"z0": {"polygon": np.random.default_rng(1).random((3000, 2)).tolist()}}), "crosses itself"),
    "deep WKT": (in_zones({"z0": {"wkt": "GEOMETRYCOLLECTION(" * 999 + "POINT(0 0)" + ")" * 999}}), "nests more"),
    "many circles": (in_zones({"z0": {"points": [[0, 0]] * 50_000, "radius": 10**5}}), "million vertices"),
    "fine hull": (
        one_layer(count=5) | {"assets": {"a": {"polygon": np.c_[np.cos(TURNS), np.sin(TURNS)].tolist()}}},
        "4096 corners",
    ),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_scene_past_a_limit_is_bad_input(strew, name):
    assert_turned_down(strew, *TOO_MUCH[name])


ON_MESH = scatter_on("a.gltf", "mesh")
FILES = {
    "wide raster": ("a.vrt", blank_raster(2 * 10**9), scatter_on("a.vrt"), "each way"),
    "many pixels": (
        "a.vrt",
        blank_raster(10**6),
        scatter_on("a.vrt") | one_layer(density=1e-6, zone={"circle": [0, 0, 1e5]}),
        "pixels",
    ),
    "vast mask": ("a.vrt", blank_raster(10**6, "Byte"), one_layer(count=5, mask="a.vrt"), "only 0 and 1"),
    "large blocks": ("a.vrt", blank_raster(10**5, "Float64", 16384), scatter_on("a.vrt"), "blocks of"),
    "doubling nodes": ("a.gltf", gltf(chain(40, 2)), ON_MESH, "nodes"),
    "deep nodes": ("a.gltf", gltf(chain(5000, 1)), ON_MESH, "nesting"),
    "deep JSON": ("a.gltf", "[" * 10**5, ON_MESH, "nests more"),
    "lying accessor": ("a.gltf", gltf(chain(0, 1), count=2 * 10**9), ON_MESH, "vertices"),
    "many instances": (
        "a.gltf",
        gltf([{"children": [*range(1, 9001)]}, *[{"mesh": 0}] * 9000], 9000),
        ON_MESH,
        "limit",
    ),
    "lying PLY": (
        "a.ply",
        "ply\nformat ascii 1.0\nelement vertex 2000000000\nend_header\n",
        scatter_on("a.ply", "mesh"),
        "truncated",
    ),
    "lying OFF": ("a.off", "# Big\nCOFF\n3 900000000 0\n0 0 0\n", scatter_on("a.off", "mesh"), "is truncated, or"),
    "many features": (
        "a.vrt",
        '<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>a.csv</SrcDataSource>'
        "<FeatureCount>60000000</FeatureCount></OGRVRTLayer></OGRVRTDataSource>",
        scatter_in("a.vrt"),
        "million features",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_small_file_that_claims_too_much_is_bad_input(strew, name):
    file, content, scene, cause = FILES[name]
    strew.write(file, content)
    strew.write("a.csv", "WKT,name\nPOINT (0 0),a\n")
    assert_turned_down(strew, scene, cause)


def test_too_many_pixels_at_once_name_their_layer(strew):
    strew.write("a.vrt", blank_raster(47_000))
    scene = scatter_on("a.vrt") | one_layer(count=5, zone={"rect": [0, 0, 4700, 4700]})
    assert_turned_down(strew, scene, "needed at once", "--memory", "100G", "--no-preview")


def test_a_mesh_file_is_measured_before_it_is_read(strew):
    with (strew.folder / "a.stl").open("wb") as file:
        file.write(bytes(80) + struct.pack("<I", 10**8))
        file.truncate(84 + 50 * 10**8)
    assert_turned_down(strew, scatter_on("a.stl", "mesh"), "over 4 GiB")


def test_a_tiff_whose_header_lies_is_not_given_the_memory(strew):
    # Width, height, bits, Deflate, grey, the strip's start, rows and bytes, and floats.
    tags = {256: 16000, 257: 16000, 258: 32, 259: 8, 262: 1, 273: 200, 278: 16000, 279: 50, 339: 3}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    (strew.folder / "a.tif").write_bytes((b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries).ljust(250, b"\0"))
    assert_turned_down(strew, scatter_on("a.tif", extent=[0, 0, 9, 9]), "too short for its pixels")


def test_large_numbers_that_cost_little_are_no_error(strew):
    strew.write("a.vrt", blank_raster(10**6))
    strew.write("a.gltf", gltf(chain(200, 1)))
    road = {"line": [[0, 0], [10**7, 0]], "width": 0.01}
    for scene, flags in [
        (one_layer(count=1_100_000, zone=road, spacing=0.5, attempts=10**6), ["--window", "0,-1,1000,1"]),
        (one_layer(density=10**7, spacing=1e-4), ["--window", "0,0,0.01,0.01"]),
        (scatter_on("a.vrt") | one_layer(density=0.1, zone={"circle": [0, 0, 1e5]}), ["--window", "0,0,99,99"]),
        (nested(one_layer(count=1), 100, count=1), []),
        (ON_MESH, ["--threads", "65536"]),
    ]:
        assert len(strew.place(scene, "--no-preview", *flags).rows) > 100


def test_a_batch_that_no_disk_holds_is_bad_input(strew):
    strew.write("scene.json", one_layer(count=1000))
    assert "rows would take" in strew("batch", "scene.json", "--seeds", f"0:{10**12}", "-o", "out", status=2).stderr
