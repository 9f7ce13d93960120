"""`verify`, `export` and `view` on the folders of strew.dask."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import BUILD
from scenes import scatter, with_attributes, world

import strew
import strew.dask
from strew import _sorting

pytestmark = pytest.mark.filterwarnings("ignore::strew.StrewWarning")

FORMATS = "csv,jsonl,geojson,glb,usda,ply,godot,unreal,svg,mjcf"
HILL = {"crs": "EPSG:25832", "surfaces": {"hill": {"heightmap": np.eye(9), "extent": [0, 0, 60, 60]}}}


@pytest.fixture(autouse=True)
def temporary_folders_are_removed(scratch, monkeypatch):
    (scratch / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch / "temporary"))
    monkeypatch.setenv("TMPDIR", str(scratch / "temporary"))
    yield
    assert not list((scratch / "temporary").glob("strew-*"))


@pytest.fixture(scope="module")
def placed(threads, tmp_path_factory):
    return strew.dask.run(world(60) | HILL, tmp_path_factory.mktemp("dask") / "out", cluster=threads, parts=5).folder


@pytest.fixture
def part(placed):
    """The largest of the parts of a copy of the folder, in `out`."""
    shutil.copytree(placed, "out")
    return max(Path("out/placements").iterdir(), key=lambda path: pq.read_metadata(path).num_rows)


def assert_same_exports(formats, **options):
    ours, theirs = (strew.export(folder, formats, **options) for folder in ("out", "plain"))
    assert [path.relative_to("out") for path in ours] == [path.relative_to("plain") for path in theirs] != []
    for one, other in zip(ours, theirs, strict=True):
        assert one.read_bytes() == other.read_bytes(), one


def test_a_worlds_exports_equal_those_of_a_plain_run(part, threads, monkeypatch):
    monkeypatch.setattr(_sorting, "ROWS_PER_BUCKET", 64)
    plain = strew.run(world(60) | HILL, "plain", preview=False)
    assert len(plain) > 5 * 64 and len(plain.refusals) > 0
    assert strew.verify("out") == strew.verify("plain") and strew.verify("out").checked == len(plain)
    assert_same_exports(FORMATS)
    assert_same_exports("glb,csv", tile=25, layers=["rocks", "young"], origin=(5, 5, 0), ground=True)
    assert strew.view("out") == Path("out/view.html")

    Path("out/mine.txt").touch()
    strew.dask.run(scatter(), "out", cluster=threads)
    kept = {"manifest.json", "mine.txt", "placements", "refusals", "resolved.json", "scene.yaml"}
    assert set(os.listdir("out")) == kept


def test_a_batchs_exports_and_view_equal_those_of_a_plain_one(threads):
    scene = scatter(name="first", count=9, spacing=6, attempts=10, required=True)
    listed = pd.DataFrame({"x": [1, 3], "y": [2, 4], "name": ["=a", "b"], "width": [1.5, None]})
    scene["layers"] += [*with_attributes()["layers"], {"name": "listed", "at": listed}]
    plain = strew.batch(scene, range(10, 40), "plain", preview=False)
    spread = strew.dask.batch(scene, range(10, 40), "out", cluster=threads, parts=4)
    assert 0 < len(plain.manifest["dropped"]) < 30
    assert strew.verify(spread) == strew.verify(plain) and strew.verify(spread)
    assert_same_exports("csv,glb")
    assert_same_exports("csv", scene=int(plain["scene"][-1]))
    assert strew.view(spread).read_bytes() == strew.view(plain).read_bytes()


def test_a_part_that_is_saved_again_as_it_was_still_passes(part):
    pd.read_parquet(part).to_parquet(part, compression="zstd", row_group_size=7)
    Path("out/placements/_SUCCESS").touch()
    assert strew.verify("out")


def test_the_rules_are_checked_on_the_rows_that_a_part_now_has(part):
    frame = pd.read_parquet(part)
    one, other = frame.index[frame["layer"] == "+trees"][:2]
    frame.loc[one, ["x", "y", "z"]] = frame.loc[other, ["x", "y", "z"]]
    frame.to_parquet(part)
    violations = dict(strew.verify("out").violations)
    assert str(part) in violations["digest"] and violations.keys() & {"spacing", "collision"}


def test_each_kind_of_change_to_the_files_is_caught(part):
    frame, refusals = pd.read_parquet(part), next(Path("out/refusals").iterdir())
    changes = [
        ("digest", "digest is not", lambda: frame.assign(attempt=frame["attempt"] + 1).to_parquet(part)),
        ("digest", "digest is not", lambda: frame[1:].to_parquet(part)),
        ("digest", "'radius'", lambda: frame.assign(radius=9.0).to_parquet(part)),
        ("digest", "'geometry'", lambda: frame.assign(geometry=frame["geometry"][0]).to_parquet(part)),
        ("record", "'oak'", lambda: frame.assign(asset="oak").to_parquet(part)),
        ("record", "'id'", lambda: frame.assign(id=-1).to_parquet(part)),
        ("record", "'x'", lambda: frame.drop(columns="x").to_parquet(part)),
        ("record", "cannot be read", lambda: part.write_bytes(b"PAR1")),
        ("record", "is missing", part.unlink),
        ("record", "is missing", lambda: (frame.to_parquet(part), refusals.unlink())),
        ("record", "not one of", lambda: frame.to_parquet("out/placements/more.parquet")),
    ]
    for rule, words, change in changes:
        change()
        assert any(one.rule == rule and words in one.message for one in strew.verify("out").violations), words
        with pytest.raises(strew.InputError, match="--edited" if rule == "digest" else words):
            strew.export("out", "csv", edited=rule == "record")
    assert not Path("out/placements.csv").exists()


def test_edited_parts_are_exported_in_order_with_the_columns_that_were_added(part):
    before = pd.read_csv(strew.export("out", "csv")[0])
    frame = pd.read_parquet(part)
    frame = frame[frame["layer"] != "young"][::-1].assign(height=7, owner="Åsa")
    frame.to_parquet(part)
    after = pd.read_csv(strew.export("out", "csv", edited=True)[0])
    assert len(after) < len(before) and after["x"].tolist() == before["x"][before["x"].isin(after["x"])].tolist()
    assert ((after["height"] == 7) & (after["owner"] == "Åsa")).sum() == after["height"].count() == len(frame)

    pq.write_table(pa.Table.from_pandas(frame.assign(scale=-1.0)), part)
    with pytest.raises(strew.InputError, match=r"^out/placements: is damaged"):
        strew.export("out", "csv", edited=True)


def test_a_folder_of_the_first_release_opens_and_says_why_it_does_no_more(part):
    manifest = json.loads(Path("out/manifest.json").read_text())
    del manifest["scene"]["resolved_digest"], manifest["origin"]
    Path("out/manifest.json").write_text(json.dumps(manifest))
    for path in Path("out").glob("resolved.*"):
        path.unlink()
    assert len(strew.open("out").rows) == len(pq.read_table("out/placements"))
    for call in (strew.verify, strew.view, lambda folder: strew.export(folder, "csv")):
        with pytest.raises(strew.InputError, match=r"earlier release.*run it again"):
            call("out")


def test_the_packages_command_takes_a_dask_folder_and_the_bare_one_says_so(part):
    def command(*arguments):
        return subprocess.run([sys.executable, "-m", "strew", *arguments], capture_output=True, text=True)

    exported = command("export", "--format", "csv", "out", "--layers", "rocks")
    assert (exported.returncode, exported.stdout) == (0, "wrote out/placements.csv\n"), exported.stderr
    assert len(pd.read_csv("out/placements.csv")) == 40
    pd.read_parquet(part)[1:].to_parquet(part)
    verified = command("verify", "out")
    assert verified.returncode == 1 and f"digest: {part}: " in verified.stdout
    bare = subprocess.run([BUILD / "strew", "verify", "out"], capture_output=True, text=True)
    assert bare.returncode == 2 and "Python package" in bare.stderr


@pytest.mark.parametrize("options", [{"origin": (1, 2)}, {"tile": "wide"}, {"layers": []}, {"scene": -1}], ids=str)
def test_an_option_of_the_wrong_form_is_named(options):
    with pytest.raises(strew.InputError, match=f"^{next(iter(options))} must be"):
        strew.export("out", "glb", **options)
