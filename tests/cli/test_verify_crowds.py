"""`verify` flags a crowd that breaks `reach`, an edge, `in_sight` or the size of a party, and only such a crowd."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from relief import place_and_verify
from test_verify_in_parts import TINY, rules_in, verify_as, violations_in
from venues import FLOOR_PAIRS, SLAB, VENUES, boxes, plane, sealed_room, write_mesh

PERSON = {"person": {"radius": 0.2, "height": 1.8}}


def verify_points(strew, scene, points, status):
    """Each point is a layer's name, x, y and perhaps z."""
    strew.write("rules.yaml", scene)
    lines = [",".join(map(str, [*point, ""][:4])) for point in points]
    strew.write("other.csv", "\n".join(["layer,x,y,z", *lines]) + "\n")
    return strew("verify", "rules.yaml", "--placements", "other.csv", status=status)


def rules_against(strew, scene, *points):
    return set(rules_in(verify_points(strew, scene, points, 1)))


@pytest.mark.parametrize("name", VENUES)
def test_just_the_bodies_that_are_cut_off_are_flagged(strew, name):
    venue = VENUES[name][0](strew)
    probes = strew.place(venue.with_probes(False), "--no-preview").layer("probes")
    for rows, are_flagged in zip(venue.flood(venue.width, probes), [False, True], strict=True):
        points = [("exits", *venue.exit[:2])] + [("probes", *spot) for spot in probes[rows][["x", "y", "z"]].tolist()]
        count = rows.sum() if are_flagged else 0
        process = verify_points(strew, venue.with_probes(True), points, int(count > 0))
        assert violations_in(process) == count and set(rules_in(process)) <= {"unreachable"} and not process.stderr


def test_a_folder_has_the_same_findings_in_any_memory(strew):
    venue = sealed_room(strew)
    venue.pitch = 0.09
    rows = strew.place(venue.with_probes(False), "--no-preview").rows
    place_and_verify(strew, venue.with_probes(True))
    roomy, tiny = verify_as(strew, rows), verify_as(strew, rows, *TINY)
    sealed_in = ((rows["x"] > 5) & (rows["y"] > 2)).sum()
    assert len(rows) > 3000 and violations_in(roomy) == sealed_in + 2  # The digest and the count are wrong too.
    assert roomy.stdout == tiny.stdout


def crossing(target, *layers, **keys):
    """A corridor from x = 0 to 10, with a crowd that must reach a target."""
    crowd = {"name": "crowd", "assets": "person", "count": 1, "reach": {"to": target}, "hints": {"level": "all"}}
    return {"surfaces": {"floor": plane(0, 0, 10, 2)}, "assets": PERSON, "layers": [*layers, crowd]} | keys


WEST_END = {"rect": [0, 0, 1, 2]}
GATE = {"rect": [5, 0, 5.2, 2]}


@pytest.mark.parametrize(
    ("gate", "is_open"),
    [
        (GATE, False),
        (GATE | {"z": [0, 0.15]}, True),
        (GATE | {"z": [1.9, 3]}, True),
        (GATE | {"z": [1.5, 3]}, False),
        (GATE | {"solid": False}, True),
        ({"rect": [5, 0, 5.2, 1.5]}, True),
        ({"rect": [5, 0, 5.2, 1.5], "pad": 0.2}, False),
    ],
)
def test_an_obstacle_bars_the_way_by_its_heights_and_its_pad(strew, gate, is_open):
    scene = crossing(WEST_END, obstacles={"gate": gate})
    process = verify_points(strew, scene, [("crowd", 3, 1), ("crowd", 8, 1)], int(not is_open))
    assert rules_in(process) == ({} if is_open else {"unreachable": 1})


def test_listed_furniture_bars_the_way_and_scattered_furniture_does_not(strew):
    assets = PERSON | {"desk": {"size": [1, 1.8], "height": 0.8}}
    points = [("desks", 5, 1), ("crowd", 8, 1)]
    listed, scattered = (
        {"name": "desks", "assets": "desk", "yaw": 0} | how for how in [{"at": [[5, 1]]}, {"count": 1}]
    )
    assert rules_against(strew, crossing(WEST_END, listed, assets=assets), *points) == {"unreachable"}
    verify_points(strew, crossing(WEST_END, scattered, assets=assets), points, 0)


def test_nogo_and_voids_bar_the_way(strew):
    values = np.zeros((4, 20), "<f4")
    values[:, 10] = 7
    np.where(values > 0, np.nan, 0).astype("<f4").tofile(strew.folder / "heights.r32")
    size = {"size": [20, 4], "extent": [0, 0, 10, 2]}
    river = plane(0, 0, 10, 2) | {"classes": {"file": "classes.png", "names": {"7": "water"}}}
    Image.fromarray(values.astype("u1")).save(strew.folder / "classes.png")
    verify_points(strew, crossing(WEST_END, surfaces={"floor": river}), [("crowd", 8, 1)], 0)
    for floor in [river | {"nogo": ["water"]}, {"heightmap": "heights.r32", **size}]:
        process = verify_points(
            strew, crossing(WEST_END, surfaces={"floor": floor}), [("crowd", 3, 1), ("crowd", 8, 1)], 1
        )
        assert rules_in(process) == {"unreachable": 1}


def test_a_target_is_not_reached_through_a_wall_or_from_another_level(strew):
    exits = {"name": "exits", "at": [[4.9, 1]]}
    walled = crossing("exits", exits, obstacles={"wall": {"rect": [5, 0, 5.05, 2]}})
    assert rules_against(strew, walled, ("exits", 4.9, 1), ("crowd", 5.3, 1)) == {"unreachable"}
    floors = {"floor": plane(0, 0, 10, 2), "loft": plane(0, 0, 10, 2, 3)}
    verify_points(strew, crossing(WEST_END, surfaces=floors), [("crowd", 8, 1, 0)], 0)
    assert rules_against(strew, crossing(WEST_END, surfaces=floors), ("crowd", 8, 1, 3)) == {"unreachable"}
    upstairs = crossing("door", surfaces=floors, obstacles={"door": WEST_END | {"z": [3, 5], "solid": False}})
    verify_points(strew, upstairs, [("crowd", 8, 1, 3)], 0)
    assert rules_against(strew, upstairs, ("crowd", 8, 1, 0)) == {"unreachable"}


def test_a_target_at_the_foot_of_a_stage_is_not_reached_from_the_stage(strew):
    floors = {"floor": plane(0, 0, 6, 2), "stage": plane(6, 0, 10, 2, 1.2)}
    process = verify_points(
        strew, crossing({"rect": [5, 0, 6, 1]}, surfaces=floors), [("crowd", 2, 1), ("crowd", 8, 1)], 1
    )
    assert rules_in(process) == {"unreachable": 1} and "(8, 1)" in process.stdout


def test_a_target_that_is_not_among_the_rows_gets_a_note(strew):
    scene = crossing("exits", {"name": "exits", "at": [[1, 1]]}, obstacles={"gate": GATE})
    assert "'exits' is not among the rows" in verify_points(strew, scene, [("crowd", 8, 1)], 0).stderr
    scene["layers"][1] |= {"count": 20}
    strew.place(scene, "--no-preview", "--window", "3,0,10,2")
    assert "'exits' may lie outside the window" in strew("verify", "out").stderr


def test_a_mesa_in_a_wide_terrain_is_flagged(strew):
    y, x = np.indices((200, 200)) * 50 + 25
    heights = 100.0 * (np.hypot(x - 6000, y - 5000) < 2000) + 5 * np.sin(x / 300) * np.sin(y / 200)
    heights.astype("<f4").tofile(strew.folder / "land.r32")
    scene = crossing(
        {"rect": [500, 500, 501, 501]}, surfaces={"land": {"heightmap": "land.r32", "extent": [0, 0, 1e4, 1e4]}}
    )
    process = verify_points(strew, scene, [("crowd", 9000, 9000), ("crowd", 6000, 5000)], 1)
    assert rules_in(process) == {"unreachable": 1} and "(6000, 5000)" in process.stdout and not process.stderr


def on_floors(surfaces, **keys):
    layer = {"name": "it", "assets": "person", "count": 1, "collision": "disabled", **keys}
    return {"surfaces": surfaces, "assets": PERSON, "layers": [layer]}


@pytest.mark.parametrize("pair", FLOOR_PAIRS)
def test_a_footprint_and_its_margin_may_cross_a_seam_but_no_real_edge(strew, pair):
    anywhere = {"zone": {"rect": [-9, -9, 9, 9]}, "margin": 0.3}
    scene = on_floors(FLOOR_PAIRS[pair](strew, 0.004, 0.004), **anywhere)
    verify_points(strew, scene, [("it", x, y) for x in (-0.4, -0.1, 0.1, 0.4) for y in (0.51, 2.49)], 0)
    for x, y in [(-0.1, 2.6), (0.1, 2.6), (-0.4, 3.4), (-0.1, 0.45)]:
        assert "no_ground" in rules_against(strew, scene, ("it", x, y))
    for crack, rise in [(0.02, 0), (0, 0.02)]:
        assert rules_against(strew, on_floors(FLOOR_PAIRS[pair](strew, crack, rise), **anywhere), ("it", -0.1, 1))


def test_the_floor_beyond_a_seam_counts_for_gaps_and_for_nogo(strew):
    down, up = ({"west": plane(-4, 0, 0, 4), "ramp": plane(0, 0, 4, 4, 0, end)} for end in (-2, 2))
    for scene in [on_floors(down, max_gap=0.04), on_floors(up, max_sink=0.04)]:
        verify_points(strew, scene, [("it", -0.15, 2)], 0)
        assert rules_against(strew, scene, ("it", -0.05, 2)) == {"grounding"}
    strew.write("east.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nusemtl lava\nf 1 2 3 4\n")
    scene = on_floors({"west": plane(-4, 0, 0, 4), "east": {"mesh": "east.obj", "nogo": ["lava"]}})
    assert rules_against(strew, scene, ("it", -0.1, 2)) == {"nogo"}


def test_a_folder_of_an_earlier_layout_may_not_straddle_a_seam(strew):
    scene = on_floors(FLOOR_PAIRS["planes"](strew, 0, 0), count=100)
    manifest = place_and_verify(strew, scene).manifest
    strew.write("out/manifest.json", json.dumps(manifest | {"layout": 5}))
    assert set(rules_in(strew("verify", "out", status=1))) == {"no_ground"}


def party(friends=None, **keys):
    around = {"layer": "hosts", "radius": 2, "in_sight": True}
    layers = [{"name": "hosts", "count": 1}, {"name": "friends", "around": around, "count": 1, **(friends or {})}]
    layers = [layer | {"assets": "person", "hints": {"level": "lowest"}} for layer in layers]
    return {"surfaces": {"floor": plane(0, 0, 8, 5)}, "assets": PERSON, "layers": layers} | keys


SLIT = {"wkt": "POLYGON ((0 0, 4 0, 4 3, 4.1 3, 4.1 0, 8 0, 8 5, 0 5, 0 0))"}
SCREEN = {"rect": [4, 0, 4.1, 3]}


@pytest.mark.parametrize(
    ("scene", "hides"),
    [
        (party(obstacles={"screen": SCREEN}), True),
        (party(obstacles={"screen": SCREEN | {"solid": False}}), False),
        (party(obstacles={"beam": SCREEN | {"z": [2, 3]}}), False),
        (party(surfaces={"floor": {"mesh": "wall.obj"}}), True),
        (party(surfaces={"floor": {"mesh": "kerb.obj"}}), False),
        (party(surfaces={"floor": {"plane": 0, "zone": SLIT}}), True),
        (party(surfaces={"floor": {"plane": 0, "zone": SLIT}, "strip": plane(4, 0, 4.1, 3)}), False),
        (party({"zone": SLIT}), True),
    ],
)
def test_a_child_must_be_in_sight_of_its_parent(strew, scene, hides):
    for name, height in [("wall", 2), ("kerb", 0.15)]:
        write_mesh(strew, f"{name}.obj", boxes(SLAB, (4, 0, 0, 4.1, 3, height)))
    verify_points(strew, scene, [("hosts", 3.5, 3.5), ("friends", 4.6, 3.5)], 0)
    process = verify_points(strew, scene, [("hosts", 3.5, 2), ("friends", 4.6, 2)], int(hides))
    assert process.stdout.count("is not in sight of its parent") == violations_in(process) == hides
    verify_points(strew, scene, [("hosts", 3.5, 2), ("hosts", 6.2, 2), ("friends", 4.6, 2)], 0)


def test_a_folder_of_parties_that_a_wall_splits_is_flagged(strew):
    scene = party({"count": 4}, obstacles={"screen": {"rect": [4, 0, 4.1, 5]}})
    scene["layers"][0]["count"] = 12
    place_and_verify(strew, scene)
    blind = json.loads(json.dumps(scene).replace('"in_sight": true', '"in_sight": false'))
    output = strew.place(blind, "--no-preview", out="blind")
    friends = output.layer("friends")
    split = (friends["x"] < 4) != (output.layer("hosts")["x"][friends["parent"]] < 4)
    assert verify_as(strew, output.rows).stdout.count("is not in sight") == split.sum() > 0


def parties_of(count, total=30):
    friends = {"name": "friends", "around": {"layer": "hosts", "radius": 1}, "count": count, "total": total}
    return {"layers": [{"name": "hosts", "zone": {"rect": [0, 0, 50, 50]}, "count": 10}, friends]}


@pytest.mark.parametrize(
    ("rules", "broken"),
    [(parties_of([1, 3]), "parent"), (parties_of([3, 6]), "count"), (parties_of([1, 6], 31), "count")],
)
def test_each_party_is_within_its_count_and_all_come_to_the_total(strew, rules, broken):
    sizes = np.bincount(place_and_verify(strew, parties_of([1, 6])).layer("friends")["parent"])
    assert sizes.sum() == 30 and sizes.min() < 3 < sizes.max()
    strew.place(rules, "--no-preview", out="other")
    for file in (strew.folder / "other").glob("resolved.*"):
        shutil.copy(file, strew.folder / "out")
    assert set(rules_in(strew("verify", "out", status=1))) - {"digest"} == {broken}


def test_a_packed_crowd_keeps_off_where_its_mask_is_0(strew):
    layer = {"name": "it", "zone": {"rect": [0, 0, 10, 5]}, "assets": "person", "count": 100, "arrange": "packed"}
    scene = {"obstacles": {"stage": {"rect": [-1, 0, 0, 5]}}, "assets": PERSON, "layers": [layer]}
    everywhere = strew.place(scene, "--no-preview").rows
    layer["mask"] = {"distance": "stage", "ramp": {"2": 1, "8": 0}}
    assert place_and_verify(strew, scene).rows["x"].max() < 8
    assert set(rules_in(verify_as(strew, everywhere))) == {"digest", "mask"}


def test_a_round_body_may_all_but_touch_a_wall_with_a_corner_of_its_prism(strew):
    write_mesh(strew, "wall.obj", boxes(SLAB, (4, 0, 0, 4.1, 3, 2)))
    layer = {"name": "it", "assets": "tub", "at": [[2.99995, 1.5]], "yaw": 180 / 64, "collision": "mesh"}
    scene = {"surfaces": {"floor": {"mesh": "wall.obj"}}, "assets": {"tub": {"radius": 1, "height": 1}}}
    assert len(place_and_verify(strew, scene | {"layers": [layer]}).rows) == 1
