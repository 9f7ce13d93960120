"""A baseline of our own, and no other project's code: a plain batched rejection sampler in PyTorch, for the tabletop.

It places one object after another. Every environment that still lacks the object draws some candidates at once, and
takes the first that is legal.
"""

import csv
import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

# The numbers of scenes/tabletop.yaml. A footprint is four corners and a radius about them.
HALF_TABLE = (0.6, 0.4)
ROBOT, ROBOT_RADIUS = (0.0, -0.4), 0.15
GAP = 0.01
POINT = [(0.0, 0.0)] * 4
FOOTPRINTS = {
    "plate": (POINT, 0.11),
    "mug": (POINT, 0.045),
    "carton": ([(-0.08, -0.03), (0.08, -0.03), (0.08, 0.03), (-0.08, 0.03)], 0.0),
    "wedge": ([(-0.04, -0.03), (0.08, 0.0), (-0.04, 0.03), (-0.04, 0.03)], 0.0),
}
OBJECTS = ["plate"] * 2 + ["carton", "wedge", "mug"] * 6
CLUTTER_SCALE = (0.9, 1.1)

CANDIDATES, ROUNDS = 16, 8
ROUNDING = 1e-5  # Metres: more than float32 loses on a table.


@dataclass
class Layouts:
    poses: Tensor  # (environments, objects, 4): x, y, yaw in radians, and scale.
    placed: Tensor  # (environments, objects)

    def write_csv(self, path: Path) -> None:
        """As `strew verify --placements` reads it."""
        with open(path, "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["scene", "asset", "x", "y", "yaw", "scale"])
            for scene, (poses, placed) in enumerate(zip(self.poses.tolist(), self.placed.tolist(), strict=True)):
                for name, (x, y, yaw, scale), is_placed in zip(OBJECTS, poses, placed, strict=True):
                    if is_placed:
                        writer.writerow([scene, name, x, y, math.degrees(yaw), scale])


def normals_of(corners: Tensor) -> Tensor:
    """Of each side, with a length of 1, or 0 for a side with no length."""
    sides = corners.roll(-1, -2) - corners
    return torch.nn.functional.normalize(torch.stack((sides[..., 1], -sides[..., 0]), -1), dim=-1)


def gap_between(a: Tensor, b: Tensor) -> Tensor:
    """No more than the distance between convex outlines, by the separating axis test."""
    a, b = torch.broadcast_tensors(a, b)
    between = torch.nn.functional.normalize(b.mean(-2, keepdim=True) - a.mean(-2, keepdim=True), dim=-1)
    axes = torch.cat((normals_of(a), -normals_of(b), between), -2)[..., None, :]
    return ((axes * b[..., None, :, :]).sum(-1).amin(-1) - (axes * a[..., None, :, :]).sum(-1).amax(-1)).amax(-1)


class RejectionSampler:
    def __init__(self, device: str, by_circles: bool) -> None:
        """With `by_circles`, each footprint is taken for its bounding circle, which is quicker and fits fewer."""
        self.device, self.by_circles = device, by_circles
        self.half_table = torch.tensor(HALF_TABLE, device=device)
        self.robot = torch.tensor(ROBOT, device=device)
        self.footprints = {}
        for name, (corners, radius) in FOOTPRINTS.items():
            reach = radius + max(math.hypot(*corner) for corner in corners)
            outline, rounding = (POINT[:1], reach) if by_circles else (corners, radius)
            self.footprints[name] = torch.tensor(outline, device=device), rounding

    def draw(self, name: str, environments: int) -> tuple[Tensor, Tensor, Tensor]:
        """The poses, corners and radii of each environment's candidates."""
        random = torch.rand((environments, CANDIDATES, 4), device=self.device)
        low, high = (1.0, 1.0) if name == "plate" else (CLUTTER_SCALE[0] + ROUNDING, CLUTTER_SCALE[1] - ROUNDING)
        centres = (2 * random[..., :2] - 1) * self.half_table
        yaw, scale = math.tau * random[..., 2:3], low + (high - low) * random[..., 3:]
        outline, radius = self.footprints[name]
        x, y, cos, sin = outline[:, 0], outline[:, 1], scale * yaw.cos(), scale * yaw.sin()
        corners = centres[..., None, :] + torch.stack((cos * x - sin * y, sin * x + cos * y), -1)
        return torch.cat((centres, yaw, scale), -1), corners, radius * scale[..., 0]

    def is_legal(self, corners: Tensor, radii: Tensor, others: Tensor, other_radii: Tensor) -> Tensor:
        on_table = (corners.abs() + radii[..., None, None] + ROUNDING <= self.half_table).flatten(-2).all(-1)
        a, b = corners[:, :, None], others[:, None]
        gaps = (a - b)[..., 0, :].norm(dim=-1) if self.by_circles else gap_between(a, b)
        return on_table & (gaps >= radii[..., None] + other_radii[:, None] + GAP + ROUNDING).all(-1)

    def sample(self, environments: int) -> Layouts:
        shape = (environments, len(OBJECTS))
        layouts = Layouts(
            torch.zeros((*shape, 4), device=self.device), torch.zeros(shape, dtype=torch.bool, device=self.device)
        )
        # Body 0 is the robot, which needs no gap. An object that is not placed stays within it, where it stops nothing.
        corners = self.robot.repeat(environments, len(OBJECTS) + 1, 1 if self.by_circles else 4, 1)
        radii = torch.zeros(corners.shape[:2], device=self.device)
        radii[:, 0] = ROBOT_RADIUS - GAP
        for i, name in enumerate(OBJECTS):
            lacking = torch.arange(environments, device=self.device)
            for _ in range(ROUNDS):
                poses, own_corners, own_radii = self.draw(name, len(lacking))
                legal = self.is_legal(own_corners, own_radii, corners[lacking, : i + 1], radii[lacking, : i + 1])
                found, first = legal.max(-1)
                winners = found.nonzero()[:, 0]
                chosen, done = (winners, first[winners]), lacking[winners]
                layouts.poses[done, i], layouts.placed[done, i] = poses[chosen], True
                corners[done, i + 1], radii[done, i + 1] = own_corners[chosen], own_radii[chosen]
                lacking = lacking[~found]
                if len(lacking) == 0:
                    break
        return layouts
