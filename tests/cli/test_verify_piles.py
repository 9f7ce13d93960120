"""Other tools' files at their worst. Comparing every pair would outlast the command's time limit in these."""

import numpy as np
import pytest

ROWS = 200_000
SCENE = """
assets: {disc: {radius: 0.4}, plank: {size: [9, 0.1]}}
layers:
  - {name: first, zone: {rect: [-1e6, -1e6, 1e6, 1e6]}, count: 1, assets: [disc, plank], scale: [1, 1e5]}
  - {name: it, count: 1, assets: [disc, plank], scale: [1, 1e5], KEYS}
"""
ZONE = "zone: {rect: [-1e6, -1e6, 1e6, 1e6]}"
random = np.random.default_rng(5)
steps = random.permutation(ROWS).astype(float)
blur = random.uniform(0, 1e-3, ROWS)
half = np.where(np.arange(ROWS) < ROWS // 2, "first", "it")


def verify(strew, keys, status, **columns):
    """Returns how many violations there are, and of which rules."""
    columns = {"layer": "it", "asset": "", "x": 0, "y": 0} | columns
    cells = [map(str, np.broadcast_to(values, ROWS).tolist()) for values in columns.values()]
    strew.write("rows.csv", "\n".join(map(",".join, [columns, *zip(*cells, strict=True)])))
    strew.write("scene.yaml", SCENE.replace("KEYS", keys if "around" in keys else f"{ZONE}, {keys}"))
    *shown, last = strew("verify", "scene.yaml", "--placements", "rows.csv", status=status).stdout.splitlines()
    assert len(shown) <= 30
    return status and int(last.split()[1].replace(",", "")), {line.split(":")[0] for line in shown}


@pytest.mark.parametrize(
    ("keys", "columns"),
    [
        ("spacing: 0", {"x": blur / 1e4}),
        ("spacing: 1", {"y": steps, "x": blur}),
        ("spacing: 1, collision: disabled", {"x": steps, "asset": "disc", "scale": 1e5}),
        ("keep_away: {first: 1}", {"layer": half, "x": (half == "it") * 0.9 + blur, "y": (half == "it") * 0.9}),
        ("around: {layer: first, radius: 2}", {"layer": half, "x": (half == "it") + blur}),
        ("face: first", {"layer": half, "x": (half == "it") * -1.0, "yaw": 0}),
    ],
    ids=["a pile", "a line", "huge crowns", "two piles", "a pile of parents", "a pile to face"],
)
def test_what_is_legal_passes(strew, keys, columns):
    verify(strew, keys, 0, **columns)


@pytest.mark.parametrize("x", [0, blur], ids=["equal", "blurred"])
def test_each_row_of_a_pile_but_the_first_is_a_violation(strew, x):
    assert verify(strew, "spacing: 1", 1, x=x) == (ROWS - 1, {"spacing"})


def test_one_huge_footprint_is_met_by_all_that_it_covers(strew):
    scale = np.where(np.arange(ROWS) == 0, 1e5, 1)
    covered = np.count_nonzero(np.abs(steps - steps[0]) < 0.4e5 + 0.4) - 1
    assert verify(strew, "spacing: 0", 1, asset="disc", x=steps, scale=scale) == (covered, {"collision"})


def test_two_piles_that_nearly_touch_fail_for_their_own_overlaps(strew):
    count, rules = verify(strew, "spacing: 0", 1, layer=half, asset="plank", y=(half == "it") + blur)
    assert (count, rules) == (ROWS - 2, {"collision"})


def test_coordinates_out_of_all_range_are_named(strew):
    assert verify(strew, "spacing: 1", 1, x=1e300) == (ROWS, {"pose"})
    assert verify(strew, "spacing: 0", 1, x=1e11) == (ROWS, {"zone"})
    strew.write("rows.csv", "x,y\n1,1\nnan,1\n")
    assert "rows.csv:3" in strew("verify", "scene.yaml", "--placements", "rows.csv", status=2).stderr


@pytest.mark.parametrize(
    ("keys", "kept", "broken"),
    [
        ("at: [[1, 2], [30, 4]]", ["30,4", "1,2"], ["1,2.001", "15,3"]),
        ("at: [[1, 2], [30, 4]], jitter: 5", ["33,7.99"], ["33,8.01"]),
        ("grid: {origin: [1, 1], step: [2, -3], shape: [3, 2]}", ["1,1", "5,-2"], ["7,1", "1,4", "2,1"]),
        ("grid: {origin: [1, 1], step: [2, 3], shape: [3, 2], rotation: 90}, jitter: 0.5", ["-2,5.4"], ["4,1", "1,2"]),
    ],
)
def test_rows_must_be_at_the_listed_or_grid_points(strew, keys, kept, broken):
    strew.write("scene.yaml", f"layers: [{{name: it, {keys}}}]")
    strew.write("rows.csv", "\n".join(["x,y", *kept, *broken]))
    shown = strew("verify", "scene.yaml", "--placements", "rows.csv", status=1).stdout.splitlines()[:-1]
    assert [line.split(" at ")[0] for line in shown] == [
        f"site: it line {2 + len(kept) + i}" for i in range(len(broken))
    ]
