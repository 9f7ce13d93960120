"""A result as a DataFrame, a GeoDataFrame, an Arrow stream and GeoParquet."""

import json
import pickle
import sys
from pathlib import Path

import duckdb
import geopandas
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pyproj
import pytest
import shapely
from scenes import scatter

import strew
import strew.dask

pytestmark = pytest.mark.filterwarnings("ignore::strew.StrewWarning")

EAST, NORTH = 500_000, 5_500_000


@pytest.fixture
def small_chunks(monkeypatch):
    """So that a few hundred rows are many chunks and row groups."""
    for module in "_tables", "_parquet":
        monkeypatch.setattr(f"strew.{module}.ROWS_PER_CHUNK", 101)


@pytest.fixture
def estate():
    """On a map, with two point lists, guests, attributes, children, bare points, and local and global layers."""
    Path("posts.csv").write_text(f"x,y,id,volts,note\n{EAST + 5},{NORTH + 5},007,230,é\n{EAST + 50},{NORTH + 9},8,,\n")
    Path("tables.csv").write_text(f"x,y,volts,width\n{EAST + 20},{NORTH + 40},12,1.5\n")
    Path("guests.csv").write_text("id,diet\nada,vegan\nbob,\ncy,fish\n")
    zone = {"rect": [EAST, NORTH, EAST + 60, NORTH + 60]}
    return {
        "crs": "EPSG:25832",
        "surfaces": {"hill": {"heightmap": np.eye(4), "extent": zone["rect"]}},
        "assets": {"oak": {"radius": 0.4}, "ash, old": {"radius": 0.3}, "table": {"radius": 1, "seats": "round"}},
        "layers": [
            {"name": "posts", "at": "posts.csv"},
            {"name": "tables", "at": "tables.csv", "assets": "table"},
            {"name": "guests", "on_seats_of": "tables", "occupants": "guests.csv"},
            {"name": "rocks", "count": 90, "attributes": {"tint": [0, 1]}},
            {"name": "trees", "assets": ["oak", "ash, old"], "density": 0.1, "scale": [1, 2]},
            {"name": "young", "around": {"layer": "trees", "radius": 2}, "count": 1},
        ],
    }


def cells_of(column):
    return [None if pd.isna(cell) else cell for cell in column.tolist()]


def test_a_data_frame_has_what_the_commands_csv_file_has(estate, small_chunks):
    frame = strew.run(estate, "out", formats="csv", preview=False).to_pandas()
    lines = pd.read_csv("out/placements.csv", dtype=str).drop(columns=["yaw", "dominant"])
    assert set(frame) == set(lines) >= {"guest", "diet", "source_id", "volts", "tint", "radius", "level"}
    assert len(frame) > 500 and frame["id"].max() > 2**53
    for name, column in frame.items():
        parse = {"f": column.dtype.type, "i": int, "u": int}.get(column.dtype.kind, str)
        assert cells_of(column) == [cell and parse(cell) for cell in cells_of(lines[name])], name
    assert [str(frame[name].dtype) for name in ("id", "layer", "volts")] == ["uint64", "category", "Int64"]
    frame.iloc[0] = frame.iloc[-1]  # It is the caller's own to change.


@pytest.mark.parametrize("seeds", [None, range(2**63, 2**63 + 3)])
def test_every_kind_of_result_gives_one_table_to_every_reader(estate, small_chunks, threads, seeds):
    name, more = ("run", ()) if seeds is None else ("batch", (seeds,))
    in_memory = getattr(strew, name)(estate, *more)
    expected = in_memory.to_pandas()
    assert expected["id"].tolist() == in_memory["id"].tolist()
    stored = getattr(strew, name)(estate, *more, "out", preview=False)
    spread = getattr(strew.dask, name)(estate, *more, "spread", cluster=threads, parts=3)
    for result in in_memory, pickle.loads(pickle.dumps(in_memory)), stored, spread:
        pd.testing.assert_frame_equal(result.to_pandas(), expected)
        chunks = list(pa.RecordBatchReader.from_stream(result))
        assert len(chunks) > 4 and max(map(len, chunks)) <= 3 * 101
        for read in pa.table(result).to_pydict(), polars.DataFrame(result).to_dict(as_series=False):
            assert {name: cells_of(pd.Series(cells, dtype=object)) for name, cells in read.items()} == {
                name: cells_of(column) for name, column in expected.items()
            }
        assert duckdb.sql("select id, layer from result").fetchall() == list(
            zip(expected["id"], expected["layer"], strict=True)
        )
    if seeds:
        assert expected["scene"].unique().tolist() == list(seeds)
        pd.testing.assert_frame_equal(stored.scene(seeds[1]).to_pandas(), strew.run(estate, seed=seeds[1]).to_pandas())


def test_a_result_with_no_rows_has_the_same_columns(estate, threads):
    whole, nowhere = strew.run(estate), (0, 0, 1, 1)
    for empty in strew.run(estate, window=nowhere), strew.dask.run(estate, "out", window=nowhere, cluster=threads):
        assert len(pa.table(empty)) == len(polars.DataFrame(empty)) == 0 and pa.schema(empty) == pa.schema(whole)
        empty.to_parquet("empty.parquet")
        for frame in empty.to_geopandas(), geopandas.read_parquet("empty.parquet"):
            assert frame.empty and frame.crs == "EPSG:25832" and list(frame) == [*whole.to_pandas(), "geometry"]


def test_geoparquet_opens_in_its_system_as_the_geopackage_does(estate, threads):
    result = strew.run(estate, "out", formats="gpkg", preview=False)
    result.to_parquet("one.parquet")
    strew.dask.run(estate, "spread", cluster=threads, parts=3).to_parquet("joined.parquet")
    expected = pyogrio.read_dataframe("out/placements.gpkg").sort_values(["x", "y"])
    frames = [geopandas.read_parquet(path) for path in ("one.parquet", "joined.parquet", "spread/placements")]
    for frame in result.to_geopandas(), *frames:
        assert frame.crs == expected.crs == "EPSG:25832" and list(frame) == [*result.to_pandas(), "geometry"]
        assert shapely.equals_identical(frame.sort_values(["x", "y"]).geometry.array, expected.geometry.array).all()
    assert expected.geometry.z.max() > 0.5
    assert "geometry" not in pq.read_table("spread/refusals").column_names


@pytest.mark.parametrize(
    ("crs", "units", "true"),
    [
        ("EPSG:2263", "ft", "EPSG:2263"),
        ("EPSG:25832+7837", "m", "EPSG:25832+7837"),
        ("EPSG:26910+6360", "m", "EPSG:26910"),  # Its heights are in feet.
        ("EPSG:25832+5715", "m", "EPSG:25832"),  # It has depths.
        ("WGS 84 / UTM zone 33N", "m", "EPSG:32633"),
        ("+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598,73,418 +units=m", "m", None),
    ],
)
def test_a_table_names_the_system_that_its_numbers_are_in(crs, units, true):
    result = strew.run(scatter() | {"crs": crs, "units": units})
    result.to_parquet("it.parquet")
    assert result.to_geopandas().crs == geopandas.read_parquet("it.parquet").crs == pyproj.CRS(true or crs)


def test_a_system_in_other_units_is_refused_before_anything_is_written(threads):
    scene = scatter() | {"crs": "EPSG:25832", "units": "cm"}
    for call in strew.run(scene).to_geopandas, lambda: strew.dask.run(scene, "out", cluster=threads):
        with pytest.raises(strew.InputError, match="`units` are cm"):
            call()
    assert not Path("out").exists() and len(strew.run(scene).to_pandas()) == 50


@pytest.mark.parametrize("crs", ["EPSG:0", "EPSG:5703"])
def test_points_in_an_unknown_system_have_none(crs):
    result = strew.run(scatter() | {"crs": crs})
    with pytest.warns(strew.StrewWarning, match="the points have none") as caught:
        result.to_parquet("it.parquet")
        assert result.to_geopandas().crs is geopandas.read_parquet("it.parquet").crs is None
    assert [warning.filename for warning in caught if warning.category is strew.StrewWarning] == [__file__] * 2


def test_a_scene_on_no_map_gives_plain_parquet_and_points_with_no_system():
    result = strew.run(scatter())
    result.to_parquet("it.parquet")
    assert list(pq.read_schema("it.parquet").metadata) == [b"strew"] and result.to_geopandas().crs is None


def test_a_lists_own_geometry_column_stays(threads):
    Path("posts.csv").write_text("x,y,geometry\n1,2,round\n")
    scene = {"crs": "EPSG:25832", "layers": [{"name": "posts", "at": "posts.csv"}]}
    spread = strew.dask.run(scene, "out", cluster=threads)
    for frame in strew.run(scene).to_geopandas(), spread.to_geopandas(), geopandas.read_parquet("out/placements"):
        assert frame["geometry"].tolist() == ["round"] and frame.geometry.tolist() == [shapely.Point(1, 2, 0)]


def test_a_clusters_folder_that_is_damaged_or_replaced_is_an_error(threads):
    result = strew.dask.run(scatter(), "out", cluster=threads, parts=2)
    part = Path("out/placements", json.loads(Path("out/manifest.json").read_text())["parts"][1]["file"])
    pq.write_table(pq.read_table(part)[1:], part)
    with pytest.raises(strew.InputError, match=f"{part.name}: has .* rows, and its manifest says"):
        result.to_pandas()
    part.write_text("cut short")
    with pytest.raises(strew.InputError, match=f"{part.name}: cannot be read"):
        result.to_pandas()
    strew.dask.run(scatter(), "out", cluster=threads, seed=1)
    with pytest.raises(RuntimeError, match="replaced by another run"):
        result.to_pandas()


@pytest.mark.parametrize(
    ("missing", "call", "extra"),
    [
        ("pandas", lambda result: result.to_pandas(), "pandas"),
        ("pyarrow", lambda result: result.to_pandas(), "pandas"),
        ("geopandas", lambda result: result.to_geopandas(), "geopandas"),
        ("pyproj", lambda result: result.to_parquet("it.parquet"), "parquet"),
    ],
)
def test_a_missing_library_names_its_extra(monkeypatch, missing, call, extra):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(ImportError, match=rf"needs {missing};.*strew\[{extra}\]"):
        call(strew.run(scatter() | {"crs": "EPSG:25832"}))


def test_importing_and_placing_need_only_numpy(script):
    script("""
        import sys
        sys.modules.update(dict.fromkeys(["pyarrow", "pandas", "geopandas", "pyproj", "shapely", "tqdm", "trimesh"]))
        import strew
        result = strew.run({"layers": [{"name": "one", "at": [[0, 0]]}]})
        for call in result.__arrow_c_stream__, lambda: result.to_parquet("it.parquet"):
            try:
                sys.exit(f"no error, but {call()}")
            except ImportError as error:
                assert "strew[parquet]" in str(error), error
    """)
