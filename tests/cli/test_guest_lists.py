"""Guest lists with their own column names and words, seat pins and assets."""

import itertools
from collections import defaultdict

import numpy as np
import pytest
from folders import write_csv
from relief import place_and_verify
from test_output import read_csv

RADII = {"person": 0.22, "wheelchair": 0.45}
RING = 1.15  # From a table's middle to its seats.
SEATS, ASSETS = {"columns": {"seat": "seat"}}, {"columns": {"asset": "asset"}}
PINS = {"columns": {"seat": "seat", "asset": "asset"}}


def hall(strew, guests, occupants=None, tables=2, seats=10, **keys):
    """Round tables T0, T1, ... in a row, 4 m apart. With 10 seats, a wheelchair fits beside a person; with 12 not."""
    write_csv(strew.folder / "tables.csv", [["name", "x", "y"], *([f"T{i}", 4 * i, 0] for i in range(tables))])
    strew.write("guests.csv", guests) if isinstance(guests, str) else write_csv(strew.folder / "guests.csv", guests)
    assets = {name: {"radius": radius, "height": 1.3} for name, radius in RADII.items()}
    assets["table"] = {"radius": 0.9, "height": 0.75, "seats": {"style": "round", "count": seats}}
    listed = {"file": "guests.csv"} | occupants if occupants is not None else "guests.csv"
    layers = [
        {"name": "tables", "at": "tables.csv", "assets": "table"},
        {"name": "guests", "on_seats_of": "tables", "assets": "person", "occupants": listed},
    ]
    return {"assets": assets, "layers": layers} | keys


def seats_of(output):
    return {line["id"]: (line["table"], int(line["seat"])) for line in read_csv(output.folder / "seating.csv")}


def reasons_of(output):
    path = output.folder / "unseated.csv"
    return {line["id"]: line["reason"] for line in read_csv(path)} if path.exists() else {}


def test_a_list_under_its_own_names_seats_as_the_plain_one(strew):
    people = [[f"Guest {i}", f"h{i // 2}", f"side {i % 3}", "Guest 0" if i == 9 else ""] for i in range(16)]
    replies = ["Yes", "yes", "No", " REGRETS", "", "no"]
    plain = [[*one, "declined" if i % 6 in (2, 3, 5) else ""] for i, one in enumerate(people)]
    expected = strew.place(hall(strew, [["id", "link", "group", "avoid", "status"], *plain]), "--no-preview")
    columns = {"id": "Name", "link": "Household", "group": "Side", "avoid": "Not with", "status": "RSVP"}
    lines = ["Wedding list", "", ";".join(columns.values())]
    lines += [";".join([*one, replies[i % 6]]) for i, one in enumerate(people)]
    output = place_and_verify(
        strew, hall(strew, "\r\n".join(lines), {"columns": columns, "declined": ["No", "Regrets"]})
    )
    assert output.rows.tobytes() == expected.rows.tobytes() and output.manifest["warnings"] == []
    assert set(seats_of(output)) == {f"Guest {i}" for i in range(16) if i % 6 in (0, 1, 4)}


def test_an_unknown_status_is_never_seated_in_silence(strew):
    guests = "id,status\nA,Yes\nB,No\nC,no\nD,Maybe\nE,\nF,declined\n"
    output = strew.place(hall(strew, guests), "--quiet", "--no-preview")
    (warning,) = output.manifest["warnings"]
    assert "guests.csv:3" in warning and "'No' (2), 'Maybe' (1);" in warning and warning in output.process.stderr
    assert set(seats_of(output)) == set("ABCDE")
    (warning,) = strew.place(hall(strew, guests, {"declined": "No"}), "--no-preview").manifest["warnings"]
    assert "'Maybe' (1)" in warning and "'No'" not in warning
    output = strew.place(hall(strew, guests, {"declined": "No", "accepted": "maybe"}), "--no-preview")
    assert output.manifest["warnings"] == [] and set(seats_of(output)) == set("ADE")
    assert "'RSVP' is not read" in strew.place(hall(strew, "id,RSVP\nA,No\n"), "--no-preview").process.stderr


def test_whole_numbers_as_pandas_writes_them_name_the_same_guests_and_tables(strew):
    def rows_with(guests):
        return strew.place(hall(strew, "id,avoid,table,seat,link\n" + guests, SEATS), "--no-preview").rows.tobytes()

    assert rows_with("1,2.0,,,\n2,,1.0,3.0,7.0\n3,,,,7\n") == rows_with("1,2,,,\n2,,1,3,7\n3,,,,7\n")


def test_an_id_wins_over_a_name_that_is_spelled_otherwise(strew):
    scene = hall(strew, "id,table\nA,1\nB,01\nC,3\n")
    strew.write("tables.csv", "name,x,y\n01,0,0\n03,4,0\n")
    output = strew.place(scene, "--no-preview")
    assert [table for table, _ in seats_of(output).values()] == ["03", "01", "03"]
    assert "guests.csv:2" in output.process.stderr and "named '01'" in output.process.stderr


@pytest.mark.parametrize("seed", range(8))
def test_pins_links_avoids_and_wheelchairs_all_hold(strew, seed):
    random = np.random.default_rng(seed)
    count, tables = [10, 12][seed % 2], 5
    pins = iter(random.permutation(tables * count))
    guests = []
    for link, size in enumerate(random.integers(1, 4, 18 + 2 * seed)):
        for i in range(size):
            table, seat = divmod(next(pins), count) if i == 0 and random.random() < 0.2 else (None, "")
            guests.append({"id": len(guests), "link": link, "group": link // 3, "seat": seat})
            guests[-1]["table"] = "" if table is None else f"T{table}"
            guests[-1]["asset"] = "wheelchair" if random.random() < 0.12 else ""
            guests[-1]["avoid"] = 0 if link > 0 and random.random() < 0.1 else ""
    wall = {"wall": {"rect": [-5, 1.45, 30, 2]}}  # It leaves room for a person, but not for a wheelchair.
    table_rows = [list(guests[0]), *(list(guest.values()) for guest in guests)]
    output = place_and_verify(strew, hall(strew, table_rows, PINS, tables, count, obstacles=wall, seed=seed))
    rows = output.layer("guests")
    names = [asset["name"] for asset in output.manifest["assets"]]
    radii = np.array([RADII[names[asset]] for asset in rows["asset"]])
    at = rows["x"] + 1j * rows["y"]
    turns = np.angle(at - 4 * rows["parent"]) / (2 * np.pi) * count
    assert np.allclose(abs(at - 4 * rows["parent"]), RING) and np.allclose(turns, np.round(turns), atol=1e-4)
    assert (abs(at[:, None] - at) + 9 * np.eye(len(at)) >= radii[:, None] + radii).all()
    assert (rows["y"] + radii <= 1.45).all() and (radii > 0.4).any() and len(rows) > min(0.8 * len(guests), 40)
    seats = {int(row["id"]): (f"T{row['parent']}", round(turn) % count) for row, turn in zip(rows, turns, strict=True)}
    assert {str(id): seat for id, seat in seats.items()} == seats_of(output)
    assert len(seats) + len(reasons_of(output)) == len(guests)
    links = defaultdict(list)
    for guest in guests:
        links[guest["link"]].append(seats.get(guest["id"]))
    for row in rows:
        guest, (table, seat) = guests[row["id"]], seats[row["id"]]
        assert names[row["asset"]] == (guest["asset"] or "person")
        assert guest["table"] in ("", table) and guest["seat"] in ("", seat)
        assert guest["avoid"] == "" or seats.get(0, [None])[0] != table
        link = links[guest["link"]]
        assert None not in link and {mate[0] for mate in link} == {table}
        ring = [one in link for one in sorted(seats.values()) if one[0] == table]
        assert sum(a != b for a, b in itertools.pairwise([*ring, ring[0]])) <= 2  # No stranger sits among them.


def test_a_wheelchair_gets_the_only_seat_with_room_in_a_full_hall(strew):
    guests = [["id", "asset"], *([i, ""] for i in range(9)), [9, "Wheelchair"]]
    angles = np.delete(np.arange(10), 7) * np.pi / 5
    posts = {"posts": {"points": (1.55 * np.c_[np.cos(angles), np.sin(angles)]).tolist(), "radius": 0.05}}
    output = place_and_verify(strew, hall(strew, guests, ASSETS, tables=1, obstacles=posts))
    assert len(seats_of(output)) == 10 and seats_of(output)["9"] == ("T0", 7)


def test_a_wide_asset_empties_the_seats_that_it_covers_and_its_link_sits_beyond_them(strew):
    guests = [["id", "asset", "link"], ["W", "wheelchair", "pair"], ["P", "", "pair"], *([i, "", ""] for i in range(9))]
    output = place_and_verify(strew, hall(strew, guests, ASSETS, tables=1, seats=12))
    seats = seats_of(output)
    apart = {name: min(gap := (seat - seats["W"][1]) % 12, 12 - gap) for name, (_, seat) in seats.items()}
    assert len(seats) == 10 and apart["P"] == 2 and 1 not in apart.values()


def test_a_pin_that_cannot_be_kept_is_refused_with_its_reason(strew):
    guests = "id,table,seat,link,asset\nA,T0,0,,\nB,T1,0,far,\nC,T1,5,far,\nD,T0,5,,wheelchair\nE,T0,3,,\n"
    scene = hall(strew, guests, PINS, obstacles={"post": {"circle": [-1.55, 0, 0.05]}})
    scene["layers"][1]["exclude"] = {"circle": [RING, 0, 0.1]}
    output = place_and_verify(strew, scene)
    reasons = reasons_of(output)
    assert seats_of(output) == {"E": ("T0", 3)} and "side by side" in reasons["B"]
    assert "their seat is blocked" in reasons["A"] and "no room for their asset" in reasons["D"]


def test_seat_and_asset_columns_are_only_passed_on_unless_named(strew):
    output = strew.place(hall(strew, "id,seat,asset\nA,window,pram\n"), "--no-preview")
    (line,) = read_csv(output.folder / "seating.csv")
    assert (line["source_seat"], line["asset"]) == ("window", "pram")


@pytest.mark.parametrize(
    ("guests", "occupants", "where", "cause"),
    [
        ("id,table,seat,asset\nA,T0,10,\n", PINS, "guests.csv:2", "at most 10 seats"),
        ("id,table,seat,asset\nA,T0,1,\nB,T0,1,\n", PINS, "guests.csv:3", "which 'A' of line 2 has"),
        ("id,table,seat,asset\nA,,1,\n", PINS, "guests.csv:2", "but to no table"),
        ("id,table,seat,asset\nA,T0,aisle,\n", PINS, "guests.csv:2", "the seat 'aisle'"),
        ("id,table,seat,asset\nA,,,wheelchiar\n", PINS, "guests.csv:2", "'wheelchair'"),
        ("Name,Reply\nA,No\n", {"columns": {"id": "Name", "status": "RSVP"}}, "guests.csv", "rsvp"),
        ("id,Reply\nA,No\n", {"declined": "No"}, "scene.yaml", "needs a column of statuses"),
        ("id,status\nA,No\n", {"declined": "No", "accepted": "no"}, "scene.yaml", "under both"),
        ("id\nA\n", {"columns": {"stats": "id"}}, "scene.yaml", "'status'"),
    ],
)
def test_a_bad_list_is_named_with_its_cause(strew, guests, occupants, where, cause):
    error = strew("run", strew.write("scene.yaml", hall(strew, guests, occupants)), "-o", "out", status=2).stderr
    assert where in error and cause in error


@pytest.mark.parametrize(
    ("fault", "report"), [("seat", "seat of their pin"), ("asset", "the asset that"), ("link", "side by side")]
)
def test_verify_finds_a_guest_off_their_seat_or_without_their_asset(strew, fault, report):
    guests = "id,table,seat,asset,link\n1,T0,2,,\n2,T0,6,wheelchair,pair\n3,,,,pair\n"
    output = place_and_verify(strew, hall(strew, guests, PINS, seats=12))
    rows = output.rows.copy()
    pinned, wheelchair, mate = range(len(rows) - 3, len(rows))
    if fault == "asset":
        rows["asset"][wheelchair] = rows["asset"][pinned]
    else:
        moved, seat = (pinned, 1) if fault == "seat" else (mate, 9)
        angle = seat * np.pi / 6
        rows["x"][moved], rows["y"][moved] = RING * np.cos(angle), RING * np.sin(angle)
        rows["qz"][moved], rows["qw"][moved] = np.sin((angle + np.pi) / 2), np.cos((angle + np.pi) / 2)
    np.save(output.folder / "placements.npy", rows)
    assert report in strew("verify", "out", status=1).stdout


def test_pins_and_assets_give_the_same_bytes_on_every_back_end(strew):
    guests = [[i, i // 2, "wheelchair" if i % 7 == 0 else "", *(["T1", 4] if i == 5 else ["", ""])] for i in range(30)]
    scene = hall(strew, [["id", "link", "asset", "table", "seat"], *guests], PINS, tables=4, seats=12)
    scene["layers"][1] |= {"scale": [0.9, 1.1], "yaw": [-10, 10]}
    flags = [["--backend", "reference"], ["--backend", "cpu", "--threads", 1], ["--backend", "cpu", "--threads", 3]]
    results = {strew.place(scene, "--no-preview", *some).rows.tobytes() for some in flags}
    assert len(results) == 1 and len(seats_of(place_and_verify(strew, scene))) == 30
