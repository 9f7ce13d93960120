"""Opening finished folders, and adding to them."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from . import _native
from ._arguments import PathLike, formats_in, optional_number, window_in
from ._native import InputError
from ._result import Result
from ._sources import Folder, Source, read_manifest
from ._troubles import StrewWarning


def source_in(folder: PathLike) -> Source:
    path = Path(folder).absolute()
    manifest = read_manifest(path)
    if "parts" not in manifest:
        return Folder(path, manifest)
    from ._parts import Parts

    return Parts(path, manifest)


class PlainFolder(NamedTuple):
    """A run in the files that the command writes."""

    path: Path
    into: Path | None = None  # The Dask folder that it was gathered from, and that its exports belong in.

    def with_own_names(self, text: str) -> str:
        """A message about a gathered folder, as one about the user's."""
        if self.into is None:
            return text
        for name in ("placements.npy", "refusals.csv"):
            text = text.replace(str(self.path / name), str(self.into / Path(name).stem))
        return text.replace(str(self.path), str(self.into))


@contextmanager
def plain_folder(run: Result | PathLike) -> Iterator[PlainFolder]:
    """The run's own folder, or a temporary one with the rows of a Dask folder."""
    folder = run.folder if isinstance(run, Result) else Path(run)
    if folder is None:
        raise InputError("this result is only in memory, and that needs a folder; give `out` when placing it")
    if folder.is_file():
        raise InputError(f"{folder}: is a file; give an output folder")
    manifest = read_manifest(folder)
    if "parts" not in manifest:
        yield PlainFolder(folder)
        return
    from ._gathering import gathered
    from ._parts import Parts

    with gathered(Parts(folder, manifest)) as path:
        plain = PlainFolder(path, folder)
        try:
            yield plain
        except InputError as error:
            raise InputError(plain.with_own_names(str(error))) from None


def open(folder: PathLike) -> Result:
    """Reads an output folder. Its rows are mapped from the file, so it may be larger than memory."""
    return Result(source_in(folder))


def _origin_in(origin: Iterable[float] | None) -> tuple[float, float, float] | None:
    if origin is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        x, y, z = map(float, origin.split(",") if isinstance(origin, str) else origin)
        return x, y, z
    raise InputError(f"origin must be three numbers, (x, y, z), not {origin!r}")


def _tile_in(tile: float | None) -> float | None:
    if tile is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(tile, bool):
            return float(tile)
    raise InputError(f"tile must be the side of a square, in the scene's units, not {tile!r}")


def _layers_in(layers: str | Iterable[str] | None) -> list[str]:
    if layers is None:
        return []
    names = list(layers) if isinstance(layers, Iterable) and not isinstance(layers, str) else [layers]
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError(f"layers must be the names of one or more layers, not {layers!r}")
    return names


def export(
    folder: Result | PathLike,
    formats: str | Iterable[str],
    *,
    edited: bool = False,
    origin: Iterable[float] | None = None,
    tile: float | None = None,
    layers: str | Iterable[str] | None = None,
    scene: int | None = None,
    ground: bool = False,
) -> list[Path]:
    """Writes further formats into an output folder, as `strew export` does, and returns their paths.

    With `tile`, the last path is the tiles' index.
    """
    names, seed = formats_in(formats), optional_number("scene", scene)
    options = bool(edited), _origin_in(origin), _tile_in(tile), _layers_in(layers), seed, bool(ground)
    with plain_folder(folder) as plain:
        paths, doubts = _native.export_folder(plain.path, names, *options, plain.into)
    for doubt in doubts:
        warnings.warn(doubt, StrewWarning, stacklevel=2)
    return paths


def view(
    folder: Result | PathLike,
    *,
    window: Iterable[float] | None = None,
    limit: int | None = None,
    first_scene: int | None = None,
    edited: bool = False,
) -> Path:
    """Writes view.html into an output folder, as `strew view` does, and returns its path."""
    options = optional_number("limit", limit, least=1), window_in(window), optional_number("first_scene", first_scene)
    with plain_folder(folder) as plain:
        path, notice = _native.view_folder(plain.path, bool(edited), *options, plain.into)
    if notice:
        warnings.warn(notice, StrewWarning, stacklevel=2)
    return path
