"""strew packs a GeoPackage's spatial index itself. SQLite must find it sound, and true to the rows."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest


# No node, one, two, three levels, and more than one batch.
@pytest.mark.parametrize("count", [0, 1, 51, 52, 3000, 420000])
def test_the_index_is_sound_and_finds_the_points_in_a_box(strew, count):
    layer = {"name": "dots", "zone": {"rect": [-500, 5e6, 500, 5e6 + 1000]}, "count": count}
    output = strew.place({"layers": [layer]}, "--format", "gpkg", "--no-preview")
    x, y = output.rows["x"], output.rows["y"]
    with closing(sqlite3.connect(output.folder / "placements.gpkg")) as database:
        assert database.execute("SELECT rtreecheck('rtree_placements_geom')").fetchone() == ("ok",)
        assert database.execute("SELECT count(*) FROM rtree_placements_geom").fetchone() == (count,)
        query = """SELECT fid, x, y, minx, maxx, miny, maxy FROM rtree_placements_geom AS box
                   JOIN placements ON fid = box.id WHERE maxx >= -100 AND minx <= 50 AND maxy >= 5000300 ORDER BY fid"""
        found = np.array(database.execute(query).fetchall()).reshape(-1, 7)
    assert np.isin(np.flatnonzero((x >= -100) & (x <= 50) & (y >= 5000300)) + 1, found[:, 0]).all()
    points, lows, highs = found[:, 1:3], found[:, 3::2], found[:, 4::2]
    assert (lows <= points).all() and (points <= highs).all() and (highs - lows <= 0.5).all()


def test_the_index_follows_edits_to_the_table(strew):
    layer = {"name": "dots", "zone": {"rect": [0, 0, 100, 100]}, "count": 3000}
    output = strew.place({"layers": [layer]}, "--format", "gpkg", "--no-preview")
    with closing(sqlite3.connect(output.folder / "placements.gpkg")) as database:
        database.create_function("ST_IsEmpty", 1, lambda _: 0)
        for name in ["ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"]:
            database.create_function(name, 1, lambda _: 777)
        database.execute("DELETE FROM placements WHERE fid <= 2000")
        database.execute("UPDATE placements SET geom = NULL WHERE fid = 2001")
        database.execute("UPDATE placements SET geom = geom WHERE fid = 2002")
        database.execute("UPDATE placements SET fid = 5000 WHERE fid = 2003")
        database.execute("INSERT INTO placements (geom) SELECT geom FROM placements WHERE fid = 2004")
        assert database.execute("SELECT rtreecheck('rtree_placements_geom')").fetchone() == ("ok",)
        assert database.execute("SELECT count(*) FROM rtree_placements_geom").fetchone() == (1000,)
        assert database.execute("SELECT count(*) FROM rtree_placements_geom WHERE minx = 777").fetchone() == (3,)
