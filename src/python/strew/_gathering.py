"""Gathers a Dask folder's parts into a temporary folder of a single run, for `verify`, `export` and `view`."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from . import _native
from ._columns import NAMED, Manifest, Records, names_in
from ._native import InputError
from ._part_reader import PartReader
from ._parts import SCENE_FILES, Parts
from ._sorting import by_layer_and_id


@contextmanager
def gathered(source: Parts) -> Iterator[Path]:
    """Its manifest's `part_faults` lists the parts that were changed or cannot be read."""
    _check_manifest(source)
    if not source.has_scene():
        raise InputError(
            f"{source.folder}: was written by an earlier release of strew.dask, which did not store the scene that "
            "verify, export and view need; run it again, or open it with strew.open"
        )
    with tempfile.TemporaryDirectory(prefix="strew-") as name:
        _gather(source, Path(name))
        yield Path(name)
    source.check_unchanged()


def _check_manifest(source: Parts) -> None:
    manifest = source.manifest()
    with suppress(KeyError, TypeError, ValueError):
        first, end = manifest.get("seeds", (0, 1))
        names = [name for field in NAMED for name in names_in(manifest, field)]
        texts = [
            *names,
            manifest["scene"]["digest"],
            *(part[key] for part in manifest["parts"] for key in ("file", "digest")),
        ]
        if all(isinstance(text, str) for text in texts) and "crs" in manifest and 0 <= first < end:
            return
    raise InputError(f"{source.folder / 'manifest.json'}: is not a strew manifest")


def _gather(source: Parts, plain: Path) -> None:
    manifest, reader, digest = source.manifest(), PartReader(source), _native.RunDigest()
    is_batch = "seeds" in manifest  # Its parts follow one another, and a world's must be merged.

    rows = reader.rows() if is_batch else by_layer_and_id(reader.rows(), reader.row_type, plain)
    if is_batch:
        rows = _writing_starts(rows, manifest, plain / "scenes.npy")
    with (plain / "placements.npy").open("wb") as file:
        _write_header(file, reader.row_type, count := 0)
        for block in rows:
            file.write(data := block.tobytes())
            digest.add_rows(data)
            count += len(block)
        file.seek(0)
        _write_header(file, reader.row_type, count)

    refusals = reader.refusals() if is_batch else by_layer_and_id(reader.refusals(), reader.refusal_type, plain)
    with (plain / "refusals.csv").open("wb") as file:
        file.write(reader.refusals_header)
        digest.add_refusals(reader.refusals_header)
        for block in refusals:
            file.write(data := reader.lines_of(block))
            digest.add_refusals(data)

    for name in SCENE_FILES:
        if (source.folder / name).exists():
            (plain / name).symlink_to(source.folder.absolute() / name)
    whole = {key: value for key, value in manifest.items() if key != "parts"}
    (plain / "manifest.json").write_text(json.dumps(whole | {"digest": digest.finish(), "part_faults": reader.faults}))


def _write_header(file: BinaryIO, dtype: np.dtype[np.generic], count: int) -> None:
    """NumPy leaves room for any count, so the header can be corrected in place."""
    description = np.lib.format.dtype_to_descr(dtype)
    np.lib.format.write_array_header_1_0(file, {"descr": description, "fortran_order": False, "shape": (count,)})


def _writing_starts(blocks: Iterable[Records], manifest: Manifest, path: Path) -> Iterator[Records]:
    """Passes a batch's rows on, and writes where each scene's start."""
    first, end = manifest["seeds"]
    with path.open("wb") as file:
        _write_header(file, np.dtype("<u8"), end - first + 1)
        scenes = rows = 0
        for block in filter(len, blocks):
            places = np.minimum(block["scene"] - np.uint64(first), end - first).astype(np.int64)
            begun = np.arange(scenes, places[-1] + 1)
            file.write((rows + np.searchsorted(places, begun)).astype("<u8").tobytes())
            scenes, rows = scenes + len(begun), rows + len(block)
            yield block
        file.write(np.full(end - first + 1 - scenes, rows, "<u8").tobytes())
