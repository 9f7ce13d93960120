"""Rows as quaternions and matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import Manifest, Records
from ._native import InputError


def quaternions(rows: Records, order: str) -> NDArray[np.float32]:
    if order not in ("wxyz", "xyzw"):
        raise InputError(f"order must be 'wxyz' or 'xyzw', not {order!r}")
    return np.stack([rows["q" + part] for part in order], axis=1)


def matrices(rows: Records, scaled: bool) -> NDArray[np.float64]:
    w, x, y, z = (rows["q" + part].astype(np.float64) for part in "wxyz")
    # Dividing by the squared length takes out the rounding to float32, so the axes are orthogonal to the last digits.
    factor = (rows["scale"] if scaled else 1) / (w * w + x * x + y * y + z * z)
    turn = (
        (w * w + x * x - y * y - z * z, 2 * (x * y - w * z), 2 * (x * z + w * y)),
        (2 * (x * y + w * z), w * w - x * x + y * y - z * z, 2 * (y * z - w * x)),
        (2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z),
    )
    poses = np.zeros((len(rows), 4, 4))
    for i, axis in enumerate("xyz"):
        for j in range(3):
            poses[:, i, j] = turn[i][j] * factor
        poses[:, i, 3] = rows[axis]
    poses[:, 3, 3] = 1
    return poses


def _frame_of(asset: dict[str, Any]) -> NDArray[np.float64]:
    if "frame" in asset:
        return np.array(asset["frame"], np.float64)
    # A folder from before `frame` had no way to move a pivot.
    frame = np.eye(4)
    if asset.get("up") == "y":
        frame[1:3, 1:3] = [[0, -1], [1, 0]]
    frame[:3] *= asset.get("unit_scale", 1)
    return frame


def file_frames(rows: Records, manifest: Manifest) -> NDArray[np.float64]:
    """For each row, from its mesh's file to its pivot. It is the identity for a row with no mesh."""
    frames: NDArray[np.float64] = np.stack([*map(_frame_of, manifest["assets"]), np.eye(4)])[rows["asset"]]
    return frames
