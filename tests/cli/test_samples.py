import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image
from plan import nearest_gaps, pivots_of
from relief import place_and_verify
from test_groups import distances, parents_of
from test_output import read_csv

SAMPLES = ROOT / "samples"

# A change here changes what users' seeds give: raise kLayout with it.
DIGESTS = {
    "arena": "683b4a60241b859807a366bdeea9109f",
    "banquet": "7ce7ce2fbcac9e8f0cff5f1ced5e792b",
    "carpark": "a29ba569dcf3d682255b40c3f531b2c4",
    "crowd": "03529d1ade7de88eb2689a1457ad9b60",
    "forest": "529cab79367699af3193ad109346228f",
    "kitchen": "2899a6d09b8ef54394b66e2aced83baa",
    "squads": "4874737fd11297ab3cbb8c4ae87aa44f",
}


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_sample_places_what_it_asks_for(strew, path):
    manifest = place_and_verify(strew, path).manifest
    assert all(layer["placed"] > 0.97 * layer["requested"] > 0 for layer in manifest["layers"])
    assert manifest["warnings"] == []
    assert manifest["digest"] == DIGESTS[path.stem]


@pytest.mark.parametrize("name", ["meadow", "level", "valley", "scree", "tiers", "parties"])
def test_real_ground_takes_the_tuned_engines(strew, shared, name):
    manifest = strew.place(shared / f"scenes/real/{name}.yaml", "--no-preview", "--backend", "cpu").manifest
    engine = "discs" if name in ("meadow", "level") else "buckets"
    expected = [(layer["name"], engine) for layer in manifest["layers"]]
    assert [(layer["name"], layer["engine"]) for layer in manifest["run"]["layers"]] == expected


def test_the_samples_inputs_are_what_their_script_makes(tmp_path):
    subprocess.run([sys.executable, SAMPLES / "generate.py", tmp_path], check=True)
    names = {path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")}
    assert names == {path.relative_to(SAMPLES / "data") for path in (SAMPLES / "data").rglob("*.*")}
    for name in names:
        made, kept = tmp_path / name, SAMPLES / "data" / name
        if made.suffix == ".png":  # Versions of zlib pack the same pixels differently.
            assert np.array_equal(Image.open(made), Image.open(kept))
        else:
            assert made.read_text() == kept.read_text()


def test_the_arena_holds_exactly_18000_in_parties_on_three_levels(strew):
    output = strew.place(SAMPLES / "arena.yaml", "--no-preview")
    rows, friends = output.rows, output.layer("friends")
    hosts = parents_of(friends, output.layer("hosts"))
    assert len(rows) == 18_000 and set(rows["z"]) == {0, 5, 12}
    assert set(np.bincount(friends["parent"])) == {3}
    assert (friends["z"] == hosts["z"]).all() and distances(friends, hosts).max() <= 0.85
    for z in [0, 5, 12]:
        level = pivots_of(rows[rows["z"] == z])
        assert nearest_gaps(level, level, 0.5).min() > 0.44


def test_the_banquet_keeps_its_links_avoids_and_pins(strew):
    seating = read_csv(strew.place(SAMPLES / "banquet.yaml", "--no-preview").folder / "seating.csv")
    seated = {line["id"]: line for line in seating}
    coming = [guest for guest in read_csv(SAMPLES / "data/guests.csv") if guest["status"] != "declined"]
    assert list(seated) == [guest["id"] for guest in coming]
    assert len({(line["table"], line["seat"]) for line in seating}) == len(coming)
    links, groups = defaultdict(list), defaultdict(list)
    for guest in coming:
        own = seated[guest["id"]]
        assert guest["table"] in ("", own["table"]) and guest["meal"] == own["meal"]
        assert seated.get(guest["avoid"], {}).get("table") != own["table"]
        links[guest["link"]].append(own)
        groups[guest["group"]].append(own["table"])
    couples = [pair for link, pair in links.items() if link and len(pair) == 2]
    assert len(couples) > 30
    for one, other in couples:
        apart = abs(int(one["seat"]) - int(other["seat"]))
        assert one["table"] == other["table"] and (apart == 1 or (apart == 8 and one["table"] != "top/0"))
    assert all(len(set(tables)) <= len(tables) // 9 + 2 for group, tables in groups.items() if group)
