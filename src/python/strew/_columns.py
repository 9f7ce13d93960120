"""The layout of rows and refusals, and what is made of their columns."""

import ast
import csv
import functools
import io
import math
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native

Records: TypeAlias = NDArray[np.void]
Manifest: TypeAlias = dict[str, Any]


@functools.lru_cache
def row_type(attributes: tuple[str, ...], is_batch: bool) -> np.dtype[np.void]:
    """As in placements.npy."""
    dtype: np.dtype[np.void] = np.dtype(ast.literal_eval(f"[{_native.row_fields(attributes, is_batch)}]"))
    return dtype


def attributes_in(manifest: Manifest) -> tuple[str, ...]:
    return tuple(manifest.get("attributes", ()))


ROW = row_type((), is_batch=False)
REFUSAL = np.dtype([("layer", "<u2"), ("id", "<u8"), ("asset", "<i4"), ("reason", "U16"), ("attempts", "<u4")])
BATCH_REFUSAL = np.dtype([*REFUSAL.descr, ("scene", "<u8")])

# The fields that are indices, and the manifest's lists that they are into.
NAMED = {"layer": "layers", "asset": "assets", "surface": "surfaces"}

ALIGNMENT = 256  # As DLPack asks.


class DLPack(Protocol):
    def __dlpack__(self, /, *, stream: Any = None) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


def names_in(manifest: Manifest, field: str) -> list[str]:
    return [entry["name"] for entry in manifest[NAMED[field]]]


def fields_of(records: Records) -> tuple[str, ...]:
    return records.dtype.names or ()


def packed_rows(rows: Records) -> NDArray[np.uint8]:
    """As the native module takes them: with no attributes and no scene."""
    return np.ascontiguousarray(rows[list(ROW.names or ())].astype(ROW, copy=False)).view(np.uint8)


def read_only(records: Records) -> Records:
    records.flags.writeable = False
    return records


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_copy(values: NDArray[Any], signed: bool) -> NDArray[Any]:
    """If `signed`, integers become int64, modulo 2**64."""
    copy = aligned_zeros(values.shape, np.int64 if signed and values.dtype.kind in "iu" else values.dtype)
    np.copyto(copy, values, casting="unsafe")
    return copy


def parse_refusals(text: str, manifest: Manifest) -> Records:
    def indices(field: str) -> dict[str, int]:
        # In a CSV file, a name that looks like a formula has an apostrophe in front.
        names = names_in(manifest, field)
        return {"'" * name.startswith(tuple("=+-@\t\r")) + name: index for index, name in enumerate(names)}

    layers, assets = indices("layer"), {"": -1} | indices("asset")
    dtype = BATCH_REFUSAL if "seeds" in manifest else REFUSAL
    lines = csv.DictReader(io.StringIO(text, newline=""))
    parse: dict[str, Any] = {"layer": layers.__getitem__, "asset": assets.__getitem__, "reason": str}
    return np.fromiter((tuple(parse.get(name, int)(line[name]) for name in dtype.names or ()) for line in lines), dtype)
