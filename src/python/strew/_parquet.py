"""Rows and refusals as Parquet files."""

import json
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._columns import NAMED, Manifest, Records, fields_of, names_in, packed_rows

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError as error:
    raise ImportError("Parquet needs pyarrow, which the extra strew[parquet] installs") from error

_ROWS_PER_GROUP = 1 << 20
_REPETITIVE = ["layer", "asset", "surface", "reason", "attempt", "attempts", "tags", "relaxed", "scene", "level"]


def _table_of(records: Records, manifest: Manifest, model: _native.Model | None) -> Any:
    columns = {}
    for field in fields_of(records):
        values = np.ascontiguousarray(records[field])
        if field in NAMED:
            indices = pa.array(values.astype(np.int32), mask=values < 0)
            columns[field] = pa.DictionaryArray.from_arrays(indices, pa.array(names_in(manifest, field), pa.string()))
        else:
            columns[field] = pa.array(values)
    if model is not None:
        taken = ",".join([*fields_of(records), "scene"]).lower()
        for name, kind, given in _native.extra_columns(model, taken, records["layer"].copy(), records["id"].copy()):
            columns[name] = pa.array(given, pa.type_for_alias(kind))
        for name, kind, doubles in _native.derived_columns(model, ",".join(columns), packed_rows(records)):
            columns[name] = pa.array(np.frombuffer(doubles).astype(kind))
    return pa.table(columns)


def write(
    records: Records, path: Path, manifest: Manifest, model: _native.Model | None, scratch: Path | None = None
) -> None:
    """With `model`, it gains the columns of lists, and `radius` and `level`. It is first written in `scratch`."""
    about = {key: manifest[key] for key in ("strew", "units", "crs")}
    if model is not None and about["crs"]:
        about["crs"] = _native.true_crs(model)
    schema = _table_of(records[:0], manifest, model).schema.with_metadata({"strew": json.dumps(about)})
    unfinished = (scratch or path.parent) / f".strew-partial-{uuid.uuid4().hex}"
    try:
        with pq.ParquetWriter(unfinished, schema, use_dictionary=_REPETITIVE) as writer:
            for first in range(0, len(records), _ROWS_PER_GROUP):
                writer.write_table(_table_of(records[first : first + _ROWS_PER_GROUP], manifest, model))
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read(path: Path, into: Records, manifest: Manifest) -> None:
    table = pq.read_table(path, columns=list(fields_of(into)))
    if len(table) != len(into):
        raise _native.InputError(f"{path}: has {len(table):,} rows, and its manifest says {len(into):,}")
    for field in fields_of(into):
        column = table[field]
        if field in NAMED:
            import pyarrow.compute as pc

            names = pa.array(names_in(manifest, field), pa.string())
            column = pc.index_in(column.cast(pa.string()), value_set=names).fill_null(-1)
        into[field] = column.to_numpy()
