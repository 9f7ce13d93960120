"""Opening finished folders, and adding to them."""

import warnings
from collections.abc import Iterable
from pathlib import Path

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


def folder_of(run: Result | PathLike) -> Path:
    """Of a run that the command could have written."""
    folder = run.folder if isinstance(run, Result) else Path(run)
    if folder is None:
        raise InputError("this result is only in memory, and that needs a folder; give `out` when placing it")
    if folder.is_file():
        raise InputError(f"{folder}: is a file; give an output folder")
    if "parts" in read_manifest(folder):
        raise InputError(f"{folder}: holds a cluster's Parquet files; that needs the folder of `run` or `batch`")
    return folder


def open(folder: PathLike) -> Result:
    """Reads an output folder. Its rows are mapped from the file, so it may be larger than memory."""
    return Result(source_in(folder))


def export(folder: Result | PathLike, formats: str | Iterable[str], *, edited: bool = False) -> list[Path]:
    """Writes further formats into an output folder, as `strew export` does, and returns their paths."""
    paths, doubts = _native.export_folder(folder_of(folder), formats_in(formats), bool(edited))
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
    path, notice = _native.view_folder(
        folder_of(folder),
        bool(edited),
        optional_number("limit", limit, least=1),
        window_in(window),
        optional_number("first_scene", first_scene),
    )
    if notice:
        warnings.warn(notice, StrewWarning, stacklevel=2)
    return path
