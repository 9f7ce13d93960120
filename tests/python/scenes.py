def scatter(**layer):
    """A layer of points in a square, with the given keys on top."""
    return {"layers": [{"name": "dots", "zone": {"rect": [0, 0, 20, 20]}, "count": 50} | layer]}


def crowded(**layer):
    return scatter(count=200, spacing=3, attempts=20, **layer)


def world(side):
    """Local and global layers, children, and refusals whose first draws lie far outside every zone."""
    zone = {"rect": [0, 0, side, side]}
    return {
        "seed": 5,
        "assets": {"=rock": {"size": [3, 2]}, "tree": {"radius": 0.5}, "bush, low": {"radius": 0.3}},
        "layers": [
            {"name": "pins", "zone": zone, "at": [[side / 2, side / 2], [-9e4, 5], [5, 9e4], [9e4, -9e4], [0, 0]]},
            {"name": "rocks", "zone": zone, "assets": "=rock", "count": 40},
            {"name": "+trees", "zone": zone, "assets": {"tree": 2, "bush, low": 1}, "density": 0.08, "spacing": 3},
            {"name": "young", "around": {"layer": "+trees", "radius": 2}, "count": 1, "assets": "tree", "attempts": 2},
        ],
    }


def with_attributes():
    """Layers with different attributes, one of which measures to an earlier layer, and a layer with none."""
    zone = {"rect": [0, 0, 20, 20]}
    near = {"distance": "hubs", "ramp": {0: 0, 6: 6}}
    return {
        "layers": [
            {"name": "hubs", "zone": zone, "count": 4, "attributes": {"tint": [0, 1]}},
            {"name": "plain", "zone": zone, "count": 3},
            {"name": "dots", "zone": zone, "count": 70, "attributes": {"near": near, "grain": {"noise": 5}, "tint": 2}},
        ]
    }


def crammed_strip(count):
    """The mask asks for 10 of every 11 objects in a strip that has room for about 40."""
    mask = {"file": [[0.9] + [0.01] * 9], "extent": [0, 0, 40, 10]}
    return scatter(zone={"rect": [0, 0, 40, 10]}, count=count, spacing=0.9, mask=mask, attempts=40)
