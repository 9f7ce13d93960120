import csv
import gc
import io
import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from scenes import crowded, scatter, world

import strew

pytestmark = pytest.mark.filterwarnings("ignore::strew.StrewWarning")


def lines_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def named_refusals(result):
    layers, assets = ([entry["name"] for entry in result.manifest[key]] for key in ("layers", "assets"))
    return [(layers[r["layer"]], r["id"], [*assets, ""][r["asset"]], r["reason"]) for r in result.refusals]


@pytest.mark.parametrize(
    ("call", "flags"),
    [
        (lambda **more: strew.run("s.json", seed=9, **more), ["run", "--seed", 9]),
        (lambda **more: strew.run("s.json", window=(9, 9, 40, 30), **more), ["run", "--window", "9,9,40,30"]),
        (lambda **more: strew.batch("s.json", range(3, 6), **more), ["batch", "--seeds", "3:6"]),
    ],
)
def test_every_way_to_a_result_gives_what_the_command_writes(command, call, flags):
    Path("s.json").write_text(json.dumps(world(60)))
    command(*flags, "s.json", "-o", "cli", "--quiet")
    rows, manifest = np.load("cli/placements.npy"), json.loads(Path("cli/manifest.json").read_text())
    refusals = [
        (line["layer"].lstrip("'"), int(line["id"]), line["asset"].lstrip("'"), line["reason"])
        for line in lines_of("cli/refusals.csv")
    ]
    assert len(rows) > 20 and len(refusals) > 5
    results = [call(), call(out="python", preview=False), strew.open("cli")]
    for result in results + pickle.loads(pickle.dumps(results)):
        assert result.rows.dtype == rows.dtype and result.rows.tobytes() == rows.tobytes() and len(result) == len(rows)
        assert named_refusals(result) == refusals
        for key in manifest.keys() - {"run", "scene"}:
            assert result.manifest[key] == manifest[key]
    for result in results:
        assert np.array_equal(Image.open(io.BytesIO(result._repr_png_())), Image.open("cli/preview.png"))


def test_columns_are_views_that_outlive_their_result():
    result = strew.run(scatter(count=100_000))
    x, expected = result["x"], result["x"].copy()
    assert np.shares_memory(x, result.rows) and not result.rows.flags.owndata and not x.flags.writeable
    del result
    gc.collect()
    strew.run(scatter(count=100_000), seed=1)
    assert np.array_equal(x, expected)


def test_dlpack_lends_one_aligned_copy_of_each_column():
    result = strew.batch("samples/kitchen.yaml", range(3))
    for field in result.rows.dtype.names:
        first, second = (np.from_dlpack(result.dlpack(field)) for _ in range(2))
        assert first.dtype == result[field].dtype and np.array_equal(first, result[field], equal_nan=True)
        assert first.flags.c_contiguous and first.ctypes.data % 256 == 0 and first.ctypes.data == second.ctypes.data


def test_dlpack_gives_a_copy_of_ones_own_signed_integers_and_whole_poses():
    result = strew.run("samples/kitchen.yaml")
    result.dlpack("x")
    result.dlpack("x", copy=True)[:] = 0
    assert np.array_equal(result.dlpack("x"), result["x"])
    for field in "id", "layer", "asset":
        signed = result.dlpack(field, signed=True)
        assert signed.dtype == np.int64 and signed.tolist() == result[field].tolist()
    assert result.dlpack("scale", signed=True).dtype == np.float32
    assert np.array_equal(result.dlpack("positions"), result.dlpack("matrices")[:, :3, 3])


def test_a_result_with_no_rows_has_every_form():
    result = strew.run(scatter(), "out", window=(100, 100, np.inf, np.inf), preview=False)
    for empty in result, strew.run(scatter(count=0)):
        assert empty.matrices().shape == (0, 4, 4) and empty.quaternions().shape == (0, 4)
        assert len(empty.refusals) == len(np.from_dlpack(empty.dlpack("x"))) == 0
        assert empty._repr_png_().startswith(b"\x89PNG")
        empty.to_parquet("empty.parquet")
        table = pq.read_table("empty.parquet")
        assert len(table) == 0 and table.column_names == [*empty.rows.dtype.names, "radius", "level"]
    assert strew.verify(result)


def test_one_known_pose_as_a_matrix_and_in_both_orders():
    strew.run(scatter(count=1), "out")
    rows = np.load("out/placements.npy")
    rows[["x", "y", "z", "qw", "qx", "qy", "qz", "scale"]] = (1, 2, 3, 6 / 9, 2 / 9, 4 / 9, 5 / 9, 2)
    np.save("out/placements.npy", rows)
    result = strew.open("out")
    assert np.allclose(result.quaternions(order="wxyz") * 9, [[6, 2, 4, 5]])
    assert np.allclose(result.quaternions(order="xyzw") * 9, [[2, 4, 5, 6]])
    rigid = np.array([[-1, -44, 68, 81], [76, 23, 16, 162], [-28, 64, 41, 243], [0, 0, 0, 81]]) / 81
    assert np.allclose(result.matrices(scaled=False), [rigid], atol=1e-6)
    assert np.allclose(result.matrices(), [rigid @ np.diag([2, 2, 2, 1])], atol=1e-6)
    assert [violation.rule for violation in strew.verify("out").violations].count("digest") == 1
    assert not strew.verify("out")


def test_parquet_has_the_csv_files_names_numbers_and_further_columns():
    stored = strew.run("samples/banquet.yaml", "out", formats="csv", preview=False)
    lines = lines_of("out/placements.csv")
    for result in stored, strew.run("samples/banquet.yaml"):
        result.to_parquet("rows.parquet")
        table = pq.read_table("rows.parquet")
        assert set(table.column_names) == lines[0].keys() - {"yaw", "dominant"} > set(result.rows.dtype.names)
        assert json.loads(table.schema.metadata[b"strew"])["units"] == result.manifest["units"]
        for line, row in zip(lines, table.to_pylist(), strict=True):
            for key, value in row.items():
                if isinstance(value, float):
                    assert np.float32(value) == np.float32(line[key])
                else:
                    assert ("" if value is None else str(value)) == line[key]


def test_an_export_warns_of_what_its_format_cannot_hold():
    strew.run({"layers": [{"name": "people", "at": [[0, 0]]}]}, "out", preview=False)
    with pytest.warns(strew.StrewWarning, match="have no goal") as caught:
        strew.export("out", "menge")
    assert caught[0].filename == __file__


def test_refusals_warn_and_required_or_strict_ones_raise_with_the_result():
    with pytest.warns(strew.StrewWarning, match="'dots' has refusals") as caught:
        loose = strew.run(crowded())
    assert caught[0].filename == __file__
    for scene, strict in (crowded(required=True), False), (crowded(), True):
        with pytest.raises(strew.RefusedError, match=f"refused {len(loose.refusals)},") as raised:
            strew.run(scene, "out", strict=strict, preview=False)
        assert pickle.loads(pickle.dumps(raised.value)).result.rows.tobytes() == loose.rows.tobytes()
    with pytest.warns(strew.StrewWarning, match="dropped"):
        assert len(strew.batch(crowded(required=True), range(2)).manifest["dropped"]) == 2
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        strew.run(scatter(), strict=True)


def test_a_result_does_not_mix_its_rows_with_a_later_runs_refusals():
    first = strew.run(crowded(), "out", seed=1, preview=False)
    strew.run(crowded(), "out", seed=2, preview=False)
    assert first.rows.tobytes() == strew.run(crowded(), seed=1).rows.tobytes()
    with pytest.raises(RuntimeError, match="replaced by another run"):
        len(first.refusals)


def test_probe_export_view_and_verify_agree_with_the_command(command):
    assert strew.probe("samples/forest.yaml", 250, 235, radius=7, seed=3) == json.loads(
        command("probe", "samples/forest.yaml", 250, 235, "--radius", 7, "--seed", 3, "--json")
    )
    result = strew.run(scatter(spacing=1), "out", preview=False)
    written = {path: path.read_bytes() for path in [*strew.export(result, "csv,ply"), strew.view("out")]}
    assert len(written) == 3
    for path in written:
        path.unlink()
    command("export", "out", "--format", "csv,ply")
    command("view", "out")
    assert all(path.read_bytes() == content for path, content in written.items())
    assert strew.verify(scatter(spacing=1), "out/placements.csv").checked == 50
    assert strew.verify(scatter(spacing=4), "out/placements.csv").violations[0].rule == "spacing"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: strew.run("nowhere.yaml"), "nowhere.yaml"),
        (lambda: strew.run(7), "a Scene, a path or a dict"),
        (lambda: strew.run(scatter(), seed=-1), "seed must be a whole number"),
        (lambda: strew.run(scatter(), seed=1.5), "seed must be a whole number"),
        (lambda: strew.run(scatter(), backend="gpu"), "unknown back end 'gpu'"),
        (lambda: strew.run(scatter(), window=(0, 0, 1)), "four numbers"),
        (lambda: strew.run(scatter(), window=(0, 0, np.nan, 1)), "xmin below xmax"),
        (lambda: strew.run(scatter(), memory="lots"), "such as '2G'"),
        (lambda: strew.run(scatter(), formats="csv"), "need a folder"),
        (lambda: strew.run(scatter(), "out", formats="cvs"), "unknown format 'cvs'"),
        (lambda: strew.batch(scatter(), 5), "such as range"),
        (lambda: strew.batch(scatter(), []), "at least one seed"),
        (lambda: strew.batch(scatter(), range(3, 3)), "at least one seed"),
        (lambda: strew.batch(scatter(), [1, -1]), "each seed must be a whole number"),
        (lambda: strew.batch(scatter(), np.ones(2)), "each seed must be a whole number"),
        (lambda: strew.batch(scatter(), [4, 2]).scene(0), "not one of this batch's seeds"),
        (lambda: strew.run(scatter()).scene(0), "is no batch"),
        (lambda: strew.run(scatter()).quaternions("wzyx"), "'wxyz' or 'xyzw'"),
        (lambda: strew.verify(strew.run(scatter())), "only in memory"),
        (lambda: strew.verify(scatter()), "with `placements`"),
        (lambda: strew.open("samples"), "manifest.json"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(strew.InputError, match=message):
        call()


def test_a_run_never_replaces_a_file_that_it_reads(tmp_path):
    layers = [{"name": "dots", "zone": {"rect": [0, 0, 30, 30]}, "count": 20}]
    strew.run({"layers": layers}, tmp_path / "out", formats="csv")
    scene = strew.Scene({"obstacles": {"before": {"file": "out/placements.csv"}}, "layers": layers}, tmp_path)
    with pytest.raises(strew.InputError, match="is an input of the scene"):
        strew.run(scene, tmp_path / "out")
    assert (tmp_path / "out/placements.csv").exists()


def test_matrices_can_start_from_the_meshs_file():
    vertices = np.array([[1, 1, 1, 1], [3, 1, 1, 1], [1, 2, 1, 1], [1, 1, 5, 1]])
    faces = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    Path("wedge.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z, _ in vertices) + faces)
    layers = [{"name": "it", "at": [[10, 20]], "assets": "wedge", "yaw": 0}, {"name": "mark", "at": [[0, 0]]}]
    wedge = {"mesh": "wedge.obj", "up": "y", "unit_scale": 0.5}
    scene = strew.Scene({"assets": {"wedge": wedge | {"pivot": "base"}}, "layers": layers})
    strew.run(scene, "out")
    for result in strew.run(scene), strew.open("out"), strew.batch(scene, [3]), strew.batch(scene, [3, 4]).scene(4):
        placed, mark = result.matrices(frame="file")
        assert np.allclose((vertices @ placed.T)[:, :3], [[9.5, 21, 0], [10.5, 21, 0], [9.5, 21, 0.5], [9.5, 19, 0]])
        assert np.array_equal(mark, result.matrices()[1])

    expected = strew.run(strew.Scene({"assets": {"wedge": wedge}, "layers": layers}), "old").matrices(frame="file")
    manifest = json.loads(Path("old/manifest.json").read_text())
    del manifest["assets"][0]["frame"]
    Path("old/manifest.json").write_text(json.dumps(manifest))
    assert np.array_equal(strew.open("old").matrices(frame="file"), expected)
    with pytest.raises(strew.InputError, match="'pivot' or 'file'"):
        result.matrices(frame="world")
