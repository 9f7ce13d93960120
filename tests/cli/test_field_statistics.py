"""Layers that fields drive, against what NumPy expects of them."""

import numpy as np
import pytest
from field_scenes import counts_in_strips, of_asset, pairs_within, places_of, plan_of, rising_east, square, strips
from relief import place_and_verify
from scipy.spatial import KDTree

SEEDLINGS = {name: {"radius": 0.01, "height": 0.1} for name in ["ash", "birch", "cedar"]}


def one_layer(side, **keys):
    """Altitude is x / `side`."""
    return {"seed": 3, "surfaces": rising_east(side, 1), "assets": SEEDLINGS, "layers": [{"name": "it", **keys}]}


def eastwards(*values):
    """Linear between the values, from the west side to the east."""
    knots = np.column_stack([np.linspace(0, 1, len(values)), values])
    return {"terrain": "altitude", "ramp": knots.tolist()}


def rows_of(strew, scene):
    return strew.place(scene, "--no-preview").rows


@pytest.mark.parametrize("keys", [{}, {"spacing": 1.2}], ids=["free", "spaced"])
def test_each_band_of_a_density_field_holds_what_was_asked(strew, keys):
    output = place_and_verify(strew, one_layer(1000, density=eastwards(0.02, 0.2), **keys))
    expected = np.interp(np.arange(0.1, 1, 0.2), [0, 1], [0.02, 0.2]) * 1000**2 / 5
    assert counts_in_strips(output.rows, 5, 1000) == pytest.approx(expected, rel=0.03)


def test_a_mask_and_a_density_field_multiply(strew):
    mask = strips(strew, [1, 0.25, 0, 1.5], 1000)
    rows = place_and_verify(strew, one_layer(1000, density=eastwards(0.16, 0.08), mask=mask)).rows
    assert counts_in_strips(rows, 4, 1000) == pytest.approx([37500, 8125, 0, 22500], rel=0.03)


def test_values_of_noise_under_a_threshold_cover_that_share_of_the_ground(strew):
    mask = {"noise": 4, "ramp": [[0.2999, 1], [0.3001, 0]]}
    assert len(place_and_verify(strew, one_layer(1000, density=0.1, mask=mask)).rows) == pytest.approx(30000, rel=0.03)


@pytest.mark.parametrize("request_keys", [{"density": 0.2}, {"count": 200000}], ids=["density", "count"])
def test_weights_are_shared_out_at_each_place_among_the_species_that_may_stand_there(strew, request_keys):
    assets = {"ash": 1, "birch": {"weight": eastwards(0.5, 3)}, "cedar": {"weight": 2, "altitude": [0.5, 1]}}
    output = place_and_verify(strew, one_layer(1000, assets=assets, **request_keys))
    east = (np.arange(4000) + 0.5) / 4000
    weights = np.array([np.ones_like(east), 0.5 + 2.5 * east, 2 * (east > 0.5)])
    expected = 50000 * (weights / weights.sum(0)).reshape(3, 4, -1).mean(2)
    for name, counts in zip(assets, expected, strict=True):
        assert counts_in_strips(of_asset(output, name), 4, 1000) == pytest.approx(counts, rel=0.03), name


def test_an_assets_mask_thins_only_that_asset(strew):
    assets = {"ash": 1, "birch": {"mask": strips(strew, [1, 0.4, 0], 900)}}
    output = place_and_verify(strew, one_layer(900, assets=assets, density=0.2))
    assert counts_in_strips(of_asset(output, "ash"), 3, 900) == pytest.approx([27000] * 3, rel=0.03)
    assert counts_in_strips(of_asset(output, "birch"), 3, 900) == pytest.approx([27000, 10800, 0], rel=0.03)


@pytest.mark.parametrize("request_keys", [{"density": 0.2}, {"count": 20000}, {"fill": True, "spacing": 1.7}], ids=str)
@pytest.mark.parametrize("assets", [["ash", "birch", "cedar"], {"ash": 1, "birch": {"slope": [0, 80]}, "cedar": 1}])
def test_assets_are_dealt_in_no_pattern_along_ids_or_among_neighbours(strew, request_keys, assets):
    rows = rows_of(strew, one_layer(320, assets=assets, **request_keys))
    dealt = rows["asset"]
    neighbours = KDTree(plan_of(rows)).query(plan_of(rows), 2)[1][:, 1]
    alike = [np.mean(dealt[lag:] == dealt[:-lag]) for lag in range(1, 130)] + [np.mean(dealt == dealt[neighbours])]
    assert alike == pytest.approx([1 / 3] * 130, abs=0.02)
    assert [np.mean(part == 0) for part in np.array_split(dealt, 8)] == pytest.approx([1 / 3] * 8, abs=0.04)


@pytest.mark.parametrize("request_keys", [{"fill": True}, {"density": 0.3}, {"count": 3000}], ids=str)
def test_every_pair_keeps_the_mean_of_its_two_spacings(strew, request_keys):
    assets = {"ash": 3, "birch": {"spacing": 2}}
    output = place_and_verify(
        strew, one_layer(200, assets=assets, spacing={"distance": eastwards(0.8, 8)}, **request_keys)
    )
    rows = output.rows
    own = np.where(np.isin(rows["id"], of_asset(output, "birch")["id"]), 2, 0.8 + 7.2 * rows["x"] / 200)
    one, other, distance = pairs_within(rows, 8)
    kept = distance / ((own[one] + own[other]) / 2)
    assert 1 - 1e-9 < kept.min() < 1.01
    assert (distance < 0.8 * np.maximum(own[one], own[other])).any(), "the wider of the two is kept"


def test_a_fill_is_as_full_at_each_of_its_spacings_as_a_uniform_one(strew):
    spacings = np.array([1, 3, 10])
    rows = place_and_verify(strew, one_layer(450, fill=True, spacing={"distance": strips(strew, spacings, 450)})).rows
    uniform = len(rows_of(strew, one_layer(450, fill=True, spacing=3))) * 3**2 / 3
    assert counts_in_strips(rows, 3, 450) * spacings**2 == pytest.approx([uniform] * 3, rel=0.05)


# Some lie just under a power of two, where a grid of cells would change its size.
@pytest.mark.parametrize("density", [0.03, 0.0007, 0.0155, 0.0311, 0.0622, 0.1245, 0.249, 0.996, 1.99, 3.98, 37])
@pytest.mark.parametrize("spacing", [0, 0.5], ids=["free", "spaced"])
def test_a_density_raised_by_1_percent_keeps_its_ids_and_positions(strew, density, spacing):
    keys = {"name": "it", "zone": square((4000 / density) ** 0.5), "spacing": spacing / density**0.5}
    before, after = (places_of(rows_of(strew, {"layers": [keys | {"density": density * by}]})) for by in (1, 1.01))
    assert len(before) == pytest.approx(4000, rel=0.03) and len(before) < len(after) < 1.02 * len(before)
    assert len(before & after) >= 0.95 * len(before)


@pytest.mark.parametrize("strength", [0.124, 0.3, 0.498, 0.99])
def test_a_mask_or_a_density_field_made_1_percent_stronger_keeps_ids_and_positions(strew, strength):
    def masked(by):
        return {"density": 0.125, "mask": {"noise": 40, "times": strength * by}}

    def by_field(by):
        return {"density": {"noise": 40, "times": 0.125 * strength * by}}

    for keys in [masked, by_field]:
        before, after = (places_of(rows_of(strew, one_layer(400, spacing=1.4, **keys(by)))) for by in (1, 1.01))
        assert len(after) > len(before) > 1000 and len(before & after) >= 0.95 * len(before)


@pytest.mark.parametrize("spacing", [0, 1.5])
def test_a_count_follows_its_mask_while_there_is_room(strew, spacing):
    mask = strips(strew, [0.02, 0.1, 0.5, 1], 1000)
    output = place_and_verify(strew, one_layer(1000, count=81000, mask=mask, spacing=spacing))
    assert len(output.rows) == 81000 and output.manifest["warnings"] == []
    assert counts_in_strips(output.rows, 4, 1000) == pytest.approx([1000, 5000, 25000, 50000], rel=0.05)


def test_a_count_with_no_room_where_its_mask_puts_it_says_how_many_went_elsewhere(strew):
    output = place_and_verify(strew, one_layer(100, count=2200, mask=strips(strew, [0.1, 1], 100), spacing=1.5))
    west, east = counts_in_strips(output.rows, 2, 100)
    displaced = output.manifest["layers"][0]["displaced"]
    assert west + east == 2200 and east < 1700
    assert displaced == pytest.approx(west - 200, rel=0.15)
    (warning,) = output.manifest["warnings"]
    assert f"{displaced:,} " in warning and warning in output.process.stderr


def test_a_thinned_fill_is_a_part_of_the_whole_one(strew):
    whole = rows_of(strew, one_layer(600, fill=True, spacing=1.5))
    thinned = place_and_verify(strew, one_layer(600, fill=True, spacing=1.5, mask=strips(strew, [1, 0.3, 0], 600))).rows
    assert places_of(thinned) < places_of(whole)
    assert counts_in_strips(thinned, 3, 600) / counts_in_strips(whole, 3, 600) == pytest.approx([1, 0.3, 0], rel=0.03)


def test_a_packed_count_follows_its_mask(strew):
    layer = {"name": "crowd", "zone": square(45), "assets": "person", "count": 4050, "arrange": "packed"}
    scene = {
        "assets": {"person": {"radius": 0.2, "height": 1.8}},
        "layers": [layer | {"mask": strips(strew, [1, 0.5, 0], 45)}],
    }
    rows = place_and_verify(strew, scene).rows
    assert len(rows) == 4050 and pairs_within(rows, 1)[2].min() >= 0.4
    assert counts_in_strips(rows, 3, 45) == pytest.approx([2700, 1350, 0], rel=0.05)
