"""Verifying, probing and drawing fields."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _native
from ._arguments import PathLike, bytes_in, optional_number, window_in
from ._folders import plain_folder
from ._native import InputError
from ._result import Result
from ._scene import SceneLike, scene_from


class Violation(NamedTuple):
    rule: str
    message: str


@dataclass(frozen=True)
class Verdict:
    """True if every rule is kept. `violations` has the first few of each rule."""

    checked: int
    violation_count: int
    violations: list[Violation]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return self.violation_count == 0

    def __bool__(self) -> bool:
        return self.ok


def verify(
    subject: Result | SceneLike, placements: PathLike | None = None, *, memory: int | str | None = None
) -> Verdict:
    """Rechecks an output folder; or, given a scene and `placements`, another tool's CSV."""
    if placements is not None:
        if isinstance(subject, Result) or memory is not None:
            raise InputError("`placements` goes with a scene, and takes no `memory`")
        found = _native.verify_placements(scene_from(subject)._model(), placements)
    elif isinstance(subject, Result | str | os.PathLike):
        cap = bytes_in(memory)
        with plain_folder(subject) as plain:
            checked, count, violations, notes = _native.verify_folder(plain.path, cap)
        found = checked, count, [(rule, plain.with_own_names(message)) for rule, message in violations], notes
    else:
        raise InputError("verify takes an output folder, or a scene with `placements`")
    checked, count, violations, notes = found
    return Verdict(checked, count, [Violation(*violation) for violation in violations], notes)


def probe(
    scene: SceneLike, x: float, y: float, *, radius: float | None = None, seed: int | None = None
) -> dict[str, Any]:
    """The ground, tags and fields at a point, and what would stop each layer there, as in `strew probe --json`."""
    scene = scene_from(scene)
    with scene._naming_places():
        reach = None if radius is None else float(radius)
        return _native.probe(scene._model(), float(x), float(y), reach, optional_number("seed", seed))


def write_field(
    scene: SceneLike,
    name: str,
    path: PathLike,
    *,
    pixel: float | None = None,
    window: Iterable[float] | None = None,
    seed: int | None = None,
) -> dict[str, Any]:
    """Writes a named field as a PNG or a GeoTIFF, as `strew field` does. Returns its extent, pixel, min and max."""
    scene = scene_from(scene)
    with scene._naming_places():
        side = None if pixel is None else float(pixel)
        return _native.write_field(scene._model(), name, path, side, window_in(window), optional_number("seed", seed))
