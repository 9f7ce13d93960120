"""However a file was saved, it gives what its plain form gives, or a message that names the cause."""

import csv
import io
import json

import pytest

NBSP = "\u00a0"
MINUS = "\u2212"
POINTS = [
    ["name", "x", "y", "yaw", "asset", "speed"],
    ["Müller; Süd", "1234.5", "-2.25", "90", "Föhre", "1.5"],
    ['the "Oak",\nby the gate', "3.125", "4", "10.5", "fir", "2"],
    ["€", "-7.5", "8.75", "0", "fir", ""],
]
GUESTS = [
    ["id", "group", "link", "avoid", "status", "table"],
    ["Zoë", "old friends", "a", "", "", "1"],
    ["Bo", "old friends", "a", "Cy;Di", "", ""],
    ["Cy", "work", "", "", "", ""],
    ["Di", "work", "", "", "accepted", ""],
    ["Ed", "old friends", "", "", "declined", ""],
]
WKT = "POLYGON ((-9 0, 5.5 0, 5 9, -9 0))\nLINESTRING (-4 -3, -9 -9)\nPOINT (20 20)\n"
NAV = "3\n-9 0\n4.5 0\n4 7\n0\n0\nFöyer\n1\n0 2\n3 0 1 2\n0 0.25 1\n0\n0\n"
ASSETS = {"Föhre": {"radius": 0.5}, "fir": {"radius": 0.3}, "table": {"radius": 0.5, "seats": "round"}}
SCENE = """\
# Föhren
include: [Bäume.yaml]
layers:
  - name: Süd
    zone: {rect: [-9, 0, 9, 9]}
    assets: Föhre
    count: 9
"""


def table(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def with_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


SAVES = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "windows": lambda text: text.encode("cp1252"),
    **{
        f"{encoding} {bool(mark)}": lambda text, e=encoding, m=mark: (m + text.replace("\n", "\r\n")).encode(e)
        for encoding in ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
        for mark in ["", "\ufeff"]
    },
}
LAYOUTS = {
    "semicolons": lambda rows: table(with_commas(rows), ";"),
    "tabs": lambda rows: table(rows, "\t"),
    "tabs and commas": lambda rows: table(with_commas(rows), "\t"),
    "quoted commas": lambda rows: table(with_commas(rows)),
    "all quoted": lambda rows: table(rows, quoting=csv.QUOTE_ALL),
    "sep": lambda rows: "sep=:\n" + table(rows, ":"),
    "title": lambda rows: 'The 6" plan, north, south, east, west, up, down\n;;\n# x, y, id\n\n' + table(rows, ";"),
    "commented header": lambda rows: "# " + table(rows),
    "reversed": lambda rows: table([row[::-1] for row in rows]),
    "empty columns": lambda rows: table([["", *row, "", ""] for row in rows]),
    "blank rows": lambda rows: "".join(f"\n,,\n {NBSP}\n" + table([row]) for row in rows),
    "padding": lambda rows: table([[f"{NBSP} {c} " if c.isalnum() else c for c in row] for row in rows]),
    "joined": lambda rows: table(rows[:2]) + "\ufeff" + table(rows[:1] + rows[2:]),
    "minus": lambda rows: table(rows).replace("-", MINUS),
    "thousands": lambda rows: table(with_commas(rows), ";").replace("1234,5", "1.234,5"),
    "spaced thousands": lambda rows: table(rows).replace("1234.5", f"1{NBSP}234.5"),
    "header case": lambda rows: table([[c.upper() if c in ("x", "yaw", "id") else c for c in rows[0]], *rows[1:]]),
}


class Site:
    """A scene and the one file that it reads, in a folder whose name has a space and an accent."""

    def __init__(self, strew, kind):
        self.strew, self.kind = strew, kind
        self.folder = strew.folder / "Mes données"
        self.folder.mkdir()
        self.name = {"wkt": "it.wkt", "nav": "it.nav"}.get(kind, "it.csv")
        field = {"name": "it", "count": 20}
        layers = {
            "points": [{"name": "it", "at": self.name}],
            "guests": [
                {"name": "tables", "at": [[0, 0], [9, 0]], "assets": "table"},
                {"name": "it", "on_seats_of": "tables", "occupants": self.name},
            ],
            "nav": [field],
            "placements": [field | {"zone": {"rect": [100, 100, 101, 101]}, "assets": ["Föhre", "fir"]}],
        }.get(kind, [field | {"zone": {"file": self.name, "radius": 1, "width": 1}}])
        self.scene = {"assets": ASSETS, "layers": layers}
        if kind == "nav":
            self.scene["surfaces"] = {"floor": {"navmesh": self.name}}

    def run(self, content, status=0):
        (self.folder / self.name).write_bytes(content.encode() if isinstance(content, str) else content)
        scene = self.folder / "scene.json"
        scene.write_text(json.dumps(self.scene))
        if self.kind == "placements":
            return self.strew("verify", scene, "--placements", self.folder / self.name, status=status or 1)
        return self.strew("run", scene, "-o", "out", "--no-preview", "--format", "csv", status=status)

    def result(self, content):
        process = self.run(content)
        if self.kind == "placements":  # Each row is out of the zone, and is named with its position.
            return [line.partition(" at ")[2] for line in process.stdout.splitlines()]
        with open(self.strew.folder / "out/placements.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))


def test_a_point_list_is_read_as_it_is_written(strew):
    rows = Site(strew, "points").result(SAVES["utf-16-be False"](LAYOUTS["semicolons"](POINTS)))
    assert [(row["name"], float(row["x"]), float(row["y"]), row["asset"], row["speed"]) for row in rows] == [
        (name, float(x), float(y), asset, speed) for name, x, y, _, asset, speed in POINTS[1:]
    ]


@pytest.mark.parametrize("kind", ["points", "shapes", "guests", "placements"])
def test_a_table_gives_the_same_however_it_is_saved(strew, kind):
    site, rows = Site(strew, kind), GUESTS if kind == "guests" else POINTS
    plain = site.result(table(rows))
    assert len([row for row in plain if row]) >= 3
    for name, layout in LAYOUTS.items():
        assert site.result(layout(rows)) == plain, name
    for name, save in SAVES.items():
        assert site.result(save(table(rows))) == plain, name


@pytest.mark.parametrize(
    ("kind", "text", "spellings"),
    [
        ("wkt", WKT, [WKT.lower(), WKT.replace("\n", ";"), "".join(f"SRID=25832;{w}\n" for w in WKT.splitlines())]),
        ("nav", NAV, [NAV.replace(".", ","), NAV.replace(" ", "\t")]),
    ],
    ids=["wkt", "nav"],
)
def test_geometry_gives_the_same_however_it_is_saved(strew, kind, text, spellings):
    site = Site(strew, kind)
    plain = site.result(text)
    assert len(plain) == 20
    typeset = text.replace(" ", NBSP).replace("-", MINUS)
    for content in [typeset, *spellings, *(save(text) for save in SAVES.values())]:
        assert site.result(content) == plain, content


def test_a_scene_and_its_includes_give_the_same_however_they_are_saved(strew):
    def digest(save):
        (strew.folder / "Bäume.yaml").write_bytes(save(json.dumps({"assets": ASSETS}, ensure_ascii=False, indent="\t")))
        (strew.folder / "scene.yaml").write_bytes(save(SCENE))
        output = strew.place(strew.folder / "scene.yaml", "--no-preview")
        assert len(output.layer("Süd")) == 9
        strew("verify", "out")
        return output.manifest["digest"]

    plain = digest(str.encode)
    assert digest(lambda text: text.replace(" ", NBSP).replace("-9", MINUS + "9").encode()) == plain
    for name, save in SAVES.items():
        assert digest(save) == plain, name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_file_is_whole_wherever_its_parts_end(strew, encoding):
    rows = [[f"😀ä\n{'.' * (i % 7)}.", str(i), "0"] for i in range(15000)]
    text = table([["name", "x", "y"], *rows]).replace("\n", "\r\n")
    site = Site(strew, "points")
    assert [[row["name"], row["x"], row["y"]] for row in site.result(text.encode(encoding))] == rows
    assert "it.csv:30002: y must be" in site.run((text + "a,1,b").encode(encoding), status=2).stderr


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("name,x,y\nAnaïs,1,2\n".encode(), ["Anaïs"]),
        ("name;x;y\nSøren;1;2\nKowalski;3;4\nNowak;5;6\n".encode("cp1252"), ["Søren", "Kowalski", "Nowak"]),
        ("name,x,y\nZoë,1,2\n".encode() + "José,3,4\n".encode("cp1252"), ["Zoë", "José"]),
        ("Список деревьев северного сада\nname,x,y\n松,1,2\n".encode("utf-16-le"), ["松"]),
    ],
    ids=["short UTF-8", "short Windows-1252", "joined", "unmarked UTF-16 under a title"],
)
def test_names_survive_in_texts_that_a_guess_by_language_would_misread(strew, content, names):
    assert [row["name"] for row in Site(strew, "points").result(content)] == names


def test_a_note_in_any_code_page_does_not_stop_the_numbers(strew):
    site = Site(strew, "shapes")
    plain = site.result("x,y,note\n1,2,a\n")
    assert site.result(b"x,y,note\n1,2," + bytes(range(128, 256))) == plain
    assert "it.csv:2: this text is not UTF-8" in site.run("x,y,note\n1,2,\u677e\u3001\n".encode("shift_jis")).stderr


@pytest.mark.parametrize("name", ["=a", "'=a"])
def test_a_name_may_start_like_a_formula_or_like_its_guard(strew, name):
    """Either is spelled '=a in a CSV file that strew writes."""
    strew.write("tables.csv", f"name,x,y,asset,surface\nb,0,0,'=a,'=a\n{name},9,0,'=a,'=a\n")
    strew.write("guests.csv", "id,table,avoid\n'=a,'=a,\nb,b,\nc,,b;'=a\n")
    layers = [{"name": name, "at": "tables.csv"}, {"name": "guests", "on_seats_of": name, "occupants": "guests.csv"}]
    scene = {"surfaces": {name: {"plane": 0}}, "assets": {name: ASSETS["table"]}, "layers": layers}
    output = strew.place(scene, "--no-preview", "--format", "csv")
    assert output.layer(name)["asset"].tolist() == [0, 0]
    assert output.layer("guests")["parent"].tolist() == [1, 0]  # The third avoids both tables.
    scene["layers"] = [{"name": name, "assets": name, "count": 1, "zone": {"rect": [0, 0, 9, 9]}}]
    strew.place(scene, "--no-preview", "--format", "csv")
    strew("verify", "scene.yaml", "--placements", "out/placements.csv")


def test_refusals_keep_names_that_a_users_file_would_lose(strew):
    layers = [{"name": name, "at": [[0, 0], [0, 0]], "spacing": 1} for name in [f"a{NBSP}", "a", "b\r\nc", "\ufeffa"]]
    assert all(layer["refused"] for layer in strew.place({"layers": layers}, "--no-preview").manifest["layers"])
    strew("verify", "out")


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("points", 'x,y\n"1,234",2\n', "it.csv:2: '1,234' may be a decimal or mean thousands"),
        ("points", "x;y\n2.5;1\n1,234;2\n", "it.csv:3: '1,234' may be a decimal or mean thousands, since line 2"),
        ("shapes", "x;y\n1.234;2\n2,5;1\n", "it.csv:2: '1.234' may be a decimal or mean thousands, since line 3"),
        ("placements", "x;y\n52.123.456;2\n", "it.csv:2: x must be a finite number"),
        ("points", "x;y\n12 34;2\n", "it.csv:2: x must be a finite number"),
        ("points", "Title\nx,y,X\n1,2,3\n", "it.csv:2: has two columns named 'x'"),
        ("points", "x,y\n1,5,2,5\n", "it.csv:2: has 4 fields under 2 column names"),
        ("points", "1,2\nx,y\n3,4\n", "it.csv:1: looks like data"),
        ("points", "Title\n\neast;north\n1;2\n", "it.csv:3: has no column 'x'; its columns are: east, north"),
        ("guests", 'id,name\n1,"Al\n2,Bo\n', "it.csv:2: has a quote that is never closed"),
        ("guests", 'id,name\n1,"Al\n2,"Bo\n', "it.csv:2: has a quote that runs on"),
        ("guests", "id\nann\nbob\n".encode("utf-16")[:-3], "it.csv:3: starts as UTF-16"),
        ("guests", b"id\nann\0\n", "it.csv:2: holds a zero byte"),
        ("guests", b"PK\x03\x04\x14\0", "it.csv: is a workbook"),
        ("wkt", "POINT (1 2)\n\nPOINT (1,5 2,5)\n", "it.wkt:3: this is not valid WKT"),
        ("wkt", "POINT (1 2)\rSRID=1;POINT (1 2)\r", "it.wkt:2: from EPSG:1 to EPSG:25832: is not a coordinate system"),
        ("wkt", "SRID=4326;POINT (5 200)", "it.wkt:1: from EPSG:4326 to EPSG:25832: has points that cannot be"),
        ("nav", NAV.replace("-9", "1,250"), "it.nav:2: '1,250' may be a decimal or mean thousands"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(strew, kind, content, message):
    site = Site(strew, kind)
    site.scene["crs"] = "EPSG:25832"
    assert message in site.run(content, status=2).stderr


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("points", "x\ty\n1,234\t2\n", "it.csv:2: '1,234' may be a decimal or mean thousands; it was read as a"),
        ("points", "x,y,yaw\n1,2,3\n4,5\n", "it.csv:3: has 2 fields under 3 column names"),
        ("points", "x,y,Yaw (deg)\n1,2,3\n", "it.csv:1: the column 'Yaw (deg)' is not read as 'yaw'"),
        ("placements", "name,x,y\na,1,2\nTotal,1,2\n", "it.csv:3: this last row looks like a total"),
        ("guests", "id\nZoë\n".encode("cp1252"), "it.csv:2: this text is not UTF-8, and was read as Windows-1252"),
        ("guests", "id,avoid,meal\na,b,c,\nb,,\n", "it.csv:2: has 4 fields under 3 column names"),
        ("guests", "ann\nid\nzoe\n", "it.csv:2: all above these column names was taken for a title"),
        ("guests", "id,link\na,Zoë\nb,zoe\u0308\n", "it.csv:3: the link 'zoe\u0308' differs from 'Zoë' of line 2"),
        ("guests", "id,status\na,Decline\n", "it.csv:2: the status 'Decline' is not 'declined'"),
        ("wkt", "SRID=4326;POINT (1 2)", "SRID=4326 was used as it is"),
    ],
)
def test_what_is_assumed_is_said(strew, kind, content, message):
    assert message in Site(strew, kind).run(content).stderr


@pytest.mark.parametrize("content", ["x;y\n1,234;2\n", "x\ty\n1,234\t2,5\n", "Title\nx;y\n1.234;2\n"])
def test_three_decimals_are_no_cause_for_doubt_where_the_file_tells(strew, content):
    site = Site(strew, "points")
    assert site.run(content).stderr == ""
    assert float(site.result(content)[0]["x"]) == 1.234


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("layers:\n  - name: a\n\tcount: 1\n", "scene.yaml:3: is not valid YAML: indent with spaces"),
        ("layers:\n  - name: a\n    count:1\n    spacing: 2\n", "scene.yaml:3: is not valid YAML: put a space after"),
        ("layers:\n  - name: a\n    count:1\n", "scene.yaml:3: put a space after the colon in 'count:1'"),
        ("layers:\n  - {name: a, count:1}\n", "scene.yaml:2: put a space after the colon in 'count:1'"),
        ('// mine\n{\n"seed": 1}', "scene.yaml:1: is not valid YAML: a comment starts with #"),
        ("level_gap: 2,5\n", "scene.yaml:1: 'level_gap' must be a finite number, not '2,5'; use a decimal point"),
        ('{"layers": [{"name": "a", "at": []}]},\n"seed": 4}', "scene.yaml:1: is not valid YAML: something stray"),
        ("layers: [{name: a, at: []}]\n---\n---\nseed: 4\n", "scene.yaml:4: a second document"),
    ],
)
def test_a_scenes_slips_are_named(strew, text, message):
    assert message in strew("run", strew.write("scene.yaml", text), "-o", "out", status=2).stderr
