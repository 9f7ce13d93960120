"""Sorts any number of rows or refusals by layer and id, in a fixed amount of memory: an external sample sort."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import Records

ROWS_PER_BUCKET = 1 << 18
_SAMPLES_PER_BUCKET = 64
_KEY = np.dtype([("layer", ">u2"), ("id", ">u8")])  # Big-endian, so that its bytes are in the order of its numbers.


def _keys_of(records: Records) -> NDArray[np.bytes_]:
    return records[["layer", "id"]].astype(_KEY).view(f"S{_KEY.itemsize}")


def _raw(records: Records) -> NDArray[Any]:
    """NumPy moves whole items many times faster than it does their fields."""
    return records.view(f"V{records.itemsize}")


def _spill(blocks: Iterable[Records], path: Path) -> NDArray[np.bytes_]:
    """Writes all the records, and returns the keys that part them into buckets."""
    stride, seen, samples = ROWS_PER_BUCKET // _SAMPLES_PER_BUCKET, 0, [np.empty(0, f"S{_KEY.itemsize}")]
    with path.open("wb") as file:
        for block in blocks:
            file.write(block.tobytes())
            samples.append(_keys_of(block[-seen % stride :: stride]))
            seen += len(block)
    return np.sort(np.concatenate(samples))[_SAMPLES_PER_BUCKET::_SAMPLES_PER_BUCKET]


def _distribute(spill: Path, dtype: np.dtype[np.void], splitters: NDArray[np.bytes_], buckets: list[Path]) -> None:
    with spill.open("rb") as file:
        while len(block := np.fromfile(file, dtype, ROWS_PER_BUCKET)):
            places = np.searchsorted(splitters, _keys_of(block))
            groups = np.split(_raw(block)[np.argsort(places, kind="stable")], np.cumsum(np.bincount(places)))
            for index, group in enumerate(groups):
                if len(group):
                    with buckets[index].open("ab") as bucket:
                        bucket.write(group.tobytes())


def by_layer_and_id(blocks: Iterable[Records], dtype: np.dtype[np.void], scratch: Path) -> Iterator[Records]:
    """The files that it makes in `scratch` take twice the records' bytes, and are gone at the end."""
    spill = scratch / "spill"
    splitters = _spill(blocks, spill)
    buckets = [scratch / f"bucket-{index}" for index in range(len(splitters) + 1)]
    _distribute(spill, dtype, splitters, buckets)
    spill.unlink()
    for bucket in filter(Path.exists, buckets):
        records = np.fromfile(bucket, dtype)
        bucket.unlink()
        yield _raw(records)[np.lexsort((records["id"], records["layer"]))].view(dtype)
