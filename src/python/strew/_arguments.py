"""Checks of the arguments that several calls share."""

import operator
import os
from collections.abc import Iterable
from typing import Literal, TypeAlias

from . import _native
from ._native import InputError

PathLike: TypeAlias = str | os.PathLike[str]
Backend: TypeAlias = Literal["auto", "cuda", "cpu", "reference"]
Window: TypeAlias = tuple[float, float, float, float]

FAR = 1e300  # An open edge of a window: JSON has no infinity.
EVERYWHERE: Window = (-FAR, -FAR, FAR, FAR)


def whole_number(name: str, value: int, least: int = 0, most: int = 2**64 - 1) -> int:
    try:
        if least <= operator.index(value) <= most:
            return operator.index(value)
    except TypeError:
        pass
    raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")


def optional_number(name: str, value: int | None, least: int = 0) -> int | None:
    return None if value is None else whole_number(name, value, least)


def window_in(window: Iterable[float] | None) -> Window | None:
    if window is None:
        return None
    try:
        xmin, ymin, xmax, ymax = (min(max(float(edge), -FAR), FAR) for edge in window)
    except (TypeError, ValueError):
        raise InputError(f"window must be four numbers, (xmin, ymin, xmax, ymax), not {window!r}") from None
    if not (xmin < xmax and ymin < ymax):
        raise InputError(f"window needs xmin below xmax and ymin below ymax, not {window!r}")
    return xmin, ymin, xmax, ymax


def bytes_in(memory: int | str | None) -> int:
    return _native.bytes_in(None if memory is None else str(memory))


def formats_in(formats: str | Iterable[str]) -> list[str]:
    return [name.strip() for name in formats.split(",")] if isinstance(formats, str) else list(formats)


def _native_seeds(seeds: range | list[int]) -> _native.Seeds:
    return _native.Seeds(seeds.start, seeds.stop, []) if isinstance(seeds, range) else _native.Seeds(0, 0, seeds)


def request_for(
    seed: int | None,
    seeds: range | list[int] | None,
    window: Iterable[float] | None,
    backend: Backend,
    threads: int,
    memory: int | str | None,
    gpu: int = 0,
) -> _native.Request:
    return _native.Request(
        optional_number("seed", seed),
        None if seeds is None else _native_seeds(seeds),
        window_in(window),
        str(backend),
        whole_number("threads", threads, most=65536),
        bytes_in(memory),
        gpu,
    )
