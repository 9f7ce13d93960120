"""Seeded random scenes, checked pair by pair from the scene's own text."""

import random

import numpy as np
import pytest
import shapely
from plan import footprints_of, gaps, pivots_of, shape_of

ASSETS = {
    "dot": {},
    "disc": {"radius": 0.6},
    "box": {"size": [2.5, 0.9]},
    "half": {"semicircle": 0.9},
    "aside": {"polygon": [[0.3, 0], [1.8, -0.4], [1.2, 0.9]]},
}


def random_shape(dice, origin, size):
    x, y = (corner + dice.uniform(0, 40 - size) for corner in origin)

    def at(*pairs):
        return [[x + u * size, y + v * size] for u, v in pairs]

    return dice.choice(
        [
            {"rect": [x, y, x + size, y + size]},
            {"circle": [x + size / 2, y + size / 2, size / 2]},
            {"line": at((0, 0.1), (1, 0.8)), "width": size / 2},
            {"points": at((0.5, 0.5)), "radius": size / 2},
            {
                "polygon": at((0, 0), (1, 0.1), (0.6, 0.5), (1, 1), (0, 0.9)),
                "holes": [at((0.1, 0.3), (0.4, 0.4), (0.2, 0.6))],
            },
        ]
    )


def random_scene(seed):
    dice = random.Random(seed)
    origin = dice.choice([(0, 0), (-20, -20), (385000, 6671000)])

    def measured(least, most):
        return {"distance": dice.uniform(least, most), "mode": dice.choice(["center", "footprint"])}

    layers = []
    for index in range(3):
        targets = ["rock", *(layer["name"] for layer in layers)]
        requests = [{"count": 90, "relax": 0.3}, {"density": 0.08}, {"fill": True, "spacing": measured(2, 3)}]
        options = {
            "exclude": random_shape(dice, origin, 9),
            "spacing": measured(0.3, 3),
            "margin": 0.7,
            "contain": "pivot",
            "scale": [0.6, 1.4],
            "keep_away": {dice.choice(targets): measured(0.5, 2.5)},
            "within": {dice.choice(targets): measured(4, 14)},
        }
        layers.append(
            {
                "name": f"layer{index}",
                "zone": random_shape(dice, origin, 34),
                "assets": dice.sample(sorted(ASSETS), 2),
                "collision": "disabled" if dice.random() < 0.2 else "bounds",
                "attempts": 25,
                **{key: value for key, value in options.items() if dice.random() < 0.5},
                **dice.choice(requests),
            }
        )
    obstacles = {"rock": {**random_shape(dice, origin, 7), "pad": dice.choice([0, 1.5])}}
    return {"seed": seed, "assets": ASSETS, "obstacles": obstacles, "layers": layers}


def room_inside(shapes, zone):
    core, radius = shape_of(zone)
    if radius == 0:
        return np.where(shapely.contains(core, shapes[0]), shapely.distance(core.boundary, shapes[0]), -1) - shapes[1]
    furthest = [shapely.distance(core, shapely.points(shapely.get_coordinates(one))).max() for one in shapes[0]]
    return radius - np.array(furthest) - shapes[1]


def check_layer(scene, output, index):
    layer = scene["layers"][index]
    rows = output.layer(layer["name"])
    assets = [ASSETS[asset["name"]] for asset in output.manifest["assets"]]
    share = rows["relaxed"].astype(float)
    rock = scene["obstacles"]["rock"]
    others = ~np.eye(len(rows), dtype=bool)

    def shapes(name=layer["name"], mode="footprint"):
        if name == "rock":
            return shape_of(rock)
        return pivots_of(output.layer(name)) if mode == "center" else footprints_of(output.layer(name), assets)

    contained = shapes(mode="center" if "contain" in layer else "footprint")
    assert (room_inside(contained, layer["zone"]) > layer.get("margin", 0)).all()
    assert (gaps(shapes(), shape_of(rock)) > rock["pad"]).all()
    assert (share <= layer.get("relax", 0)).all()
    if "exclude" in layer:
        assert (gaps(shapes(), shape_of(layer["exclude"])) > 0).all()
    for name, rule in layer.get("within", {}).items():
        nearest = gaps(shapes(mode=rule["mode"]), shapes(name, rule["mode"])).min(axis=1, initial=np.inf)
        assert (nearest <= rule["distance"] + 1e-4).all()  # For the inscribed semicircles.
    for name, rule in layer.get("keep_away", {}).items():
        kept = rule["distance"] * (1 - share[:, None])
        assert (gaps(shapes(mode=rule["mode"]), shapes(name, rule["mode"])) > kept).all()
    if rule := layer.get("spacing"):
        kept = rule["distance"] * (1 - np.maximum.outer(share, share))
        assert (gaps(shapes(mode=rule["mode"]), shapes(mode=rule["mode"])) > kept)[others].all()
    for earlier in scene["layers"][: index + 1]:
        if layer["collision"] == earlier["collision"] == "bounds":
            clear = gaps(shapes(), shapes(earlier["name"])) > 0
            assert clear[others].all() if earlier is layer else clear.all()


@pytest.mark.parametrize("seed", range(24))
def test_no_placement_breaks_a_rule(strew, seed):
    scene = random_scene(seed)
    output = strew.place(scene, "--no-preview")
    assert len(output.rows) > 5
    for index in range(len(scene["layers"])):
        check_layer(scene, output, index)
    strew("verify", "out")
