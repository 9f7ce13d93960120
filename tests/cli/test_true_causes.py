"""Messages name the true cause, and exports say nothing false and lose nothing."""

import json

import numpy as np
import pyogrio
import pyproj
import pytest
from numpy.lib import recfunctions
from plyfile import PlyData
from test_meshes import error_of
from test_output import read_csv


def wood(side=200, **keys):
    layer = {"name": "trees", "zone": {"rect": [0, 0, side, side]}, "assets": "tree", **keys}
    return {"assets": {"tree": {"radius": 0.4}}, "layers": [layer]}


def test_a_density_that_was_meant_per_hectare_is_told_before_the_work(strew):
    error = error_of(strew, wood(density=600))
    assert "302 times the ground" in error and "`600/ha`" in error
    assert "`600/ha`" in strew.place(wood(4, density=600)).process.stderr


@pytest.mark.parametrize(
    ("units", "written", "plain"), [("m", "625/ha", 0.0625), ("cm", "625 / m2", 0.0625), ("m", "62500/km2", 0.0625)]
)
def test_a_density_may_have_a_unit(strew, units, written, plain):
    expected = strew.place(wood(density=plain) | {"units": units}).rows
    assert (
        len(expected) > 2000
        and strew.place(wood(density=written) | {"units": units}).rows.tobytes() == expected.tobytes()
    )
    assert "600/ha" in error_of(strew, wood(density="600/acre"))


def test_a_trivial_loss_gets_one_short_line(strew):
    points = [[x, y] for x in range(1, 30) for y in range(1, 30)]
    output = strew.place(wood(at=[*points, [1, 1.5]]))
    assert output.process.stderr == "warning: layer 'trees' refused 1 of 842 (1 collision)\n"
    assert output.manifest["layers"][0]["advice"] in strew.place(wood(at=[[1, 1], [1, 1.5]])).process.stderr


def test_a_key_is_suggested_only_if_it_is_close(strew):
    for key, suggestion in [("mass", None), ("hieght", "height"), ("heights", "height"), ("colour", None)]:
        error = error_of(strew, wood(count=1) | {"assets": {"tree": {"radius": 1, key: 2}}})
        assert (
            (f"did you mean '{suggestion}'" in error)
            if suggestion
            else ("mean" not in error and "nearest" not in error)
        )


@pytest.mark.parametrize("kind", ["gpkg", "geojson", "ply", "glb", "usda", "svg", "godot"])
def test_no_export_names_a_system_in_other_units(strew, kind):
    strew.place(wood(count=3) | {"units": "cm", "crs": "EPSG:32632"})
    assert "`units` are cm" in strew("export", "out", "--format", kind, status=2).stderr


def test_an_export_leaves_out_a_vertical_system_that_its_heights_are_not_in(strew):
    for crs, expected in [("EPSG:26910+6360", "EPSG:26910"), ("EPSG:26910+5703", "EPSG:26910+5703")]:
        output = strew.place(wood(count=3) | {"crs": crs}, "--format", "gpkg")
        assert pyproj.CRS(pyogrio.read_info(output.folder / "placements.gpkg")["crs"]).equals(expected)


def test_columns_that_were_added_to_the_rows_are_exported(strew):
    output = strew.place(wood(count=3))
    added = {
        "girth": np.array([0.5, np.nan, 2], "f4"),
        "age": np.array([-3, 0, 200], "i2"),
        "note": np.array(["Öl, roh", "", "=1+1"], "U70"),
        "yaw": np.array([True, False, True]),
    }
    rows = recfunctions.append_fields(output.rows, list(added), list(added.values()), usemask=False)
    np.save(output.folder / "placements.npy", rows)
    strew("export", "out", "--edited", "--format", "csv,jsonl,gpkg,ply")
    expected = {
        "girth": [0.5, None, 2],
        "age": [-3, 0, 200],
        "note": ["Öl, roh", None, "=1+1"],
        "source_yaw": [1, 0, 1],
    }
    records = [json.loads(line) for line in (output.folder / "placements.jsonl").read_text().splitlines()]
    assert {key: [record[key] for record in records] for key in expected} == expected
    assert [line["note"] for line in read_csv(output.folder / "placements.csv")] == ["Öl, roh", "", "'=1+1"]
    assert pyogrio.read_dataframe(output.folder / "placements.gpkg")["age"].tolist() == expected["age"]
    assert PlyData.read(output.folder / "placements.ply")["vertex"]["age"].tolist() == expected["age"]
