"""Scenes and rows as Shapely sees them: a third opinion, beside the kernels' and the verifier's.

A shape is a core geometry and a radius about it, so that circles and round ends stay exact.
"""

import numpy as np
import shapely


def shape_of(entry):
    if "rect" in entry:
        return shapely.box(*entry["rect"]), 0
    if "circle" in entry:
        return shapely.Point(entry["circle"][:2]), entry["circle"][2]
    if "line" in entry:
        return shapely.LineString(entry["line"]), entry.get("width", 0) / 2
    if "points" in entry:
        return shapely.MultiPoint(entry["points"]), entry.get("radius", 0)
    return shapely.Polygon(entry["polygon"], entry.get("holes")), 0


def corners_of(asset):
    if "size" in asset:
        return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * np.array(asset["size"]) / 2
    if "semicircle" in asset:  # Inscribed, and 2e-5 of its radius short.
        angles = np.linspace(0, np.pi, 257)
        return asset["semicircle"] * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.array(asset["polygon"]) if "polygon" in asset else None


def footprints_of(rows, assets):
    """`assets` are the scene's definitions, in the manifest's order."""
    cores = shapely.points(rows["x"], rows["y"])
    radii = np.zeros(len(rows))
    for index, asset in enumerate(assets):
        chosen = rows["asset"] == index
        own = rows[chosen]
        scale = own["scale"].astype(float)
        radii[chosen] = asset.get("radius", 0) * scale
        if (corners := corners_of(asset)) is not None and len(own):
            turn = scale * np.exp(2j * np.arctan2(own["qz"].astype(float), own["qw"].astype(float)))
            points = (own["x"] + 1j * own["y"])[:, None] + turn[:, None] * (corners[:, 0] + 1j * corners[:, 1])
            cores[chosen] = shapely.polygons(np.stack([points.real, points.imag], axis=-1))
    return cores, radii


def pivots_of(rows):
    return shapely.points(rows["x"], rows["y"]), np.zeros(len(rows))


def gaps(these, those):
    """Every one of these against every one of those."""
    cores, radii = np.atleast_1d(those[0]), np.atleast_1d(those[1])
    return shapely.distance(these[0][:, None], cores[None, :]) - these[1][:, None] - radii[None, :]


def nearest_gaps(these, those, reach):
    """For each of these, its least gap to those with cores within `reach`, itself aside."""
    mine, theirs = shapely.STRtree(those[0]).query(these[0], predicate="dwithin", distance=reach)
    if these is those:
        mine, theirs = mine[mine != theirs], theirs[mine != theirs]
    least = np.full(len(these[0]), np.inf)
    np.minimum.at(least, mine, shapely.distance(these[0][mine], those[0][theirs]) - these[1][mine] - those[1][theirs])
    return least
