"""Tables as Parquet files, which are GeoParquet where the scene has a `crs`."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from . import _geo, _native
from ._columns import NAMED, Manifest, Records, fields_of
from ._extras import extra

with extra("parquet", "Parquet"):
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    from ._tables import ROWS_PER_CHUNK, Table, names_of, table_of

_REPETITIVE = ["layer", "asset", "surface", "reason", "attempt", "attempts", "tags", "relaxed", "scene", "level"]


def write(
    records: Records, path: Path, manifest: Manifest, model: _native.Model | None, scratch: Path | None = None
) -> None:
    """Writes the `table_of` some rows or refusals."""
    write_table(table_of(records, manifest, model), path, manifest, scratch)


def write_table(table: Table, path: Path, manifest: Manifest, scratch: Path | None = None) -> None:
    """The file is first written in `scratch`, or beside `path`."""
    schema, about = table.schema, {key: manifest[key] for key in ("strew", "units", "crs")}
    metadata, geometry = {}, None
    if about["crs"] and "x" in schema.names:
        geometry, crs = _geo.geometry_name(schema.names), _geo.system_of(about["crs"], about["units"], stacklevel=4)
        schema = schema.append(pa.field(geometry, pa.binary()))
        metadata["geo"] = json.dumps(_geo_metadata(geometry, crs))
        if crs is not None and crs.srs != about["crs"]:
            about["crs"] = crs.to_string()
    schema = schema.with_metadata({"strew": json.dumps(about)} | metadata)
    unfinished = (scratch or path.parent) / f".strew-partial-{uuid.uuid4().hex}"
    try:
        with pq.ParquetWriter(unfinished, schema, use_dictionary=_REPETITIVE) as writer:
            for chunk in table.chunks():
                whole = chunk if geometry is None else chunk.append_column(geometry, points_of(chunk))
                writer.write_table(whole, ROWS_PER_CHUNK)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _geo_metadata(geometry: str, crs: Any) -> dict[str, Any]:
    """GeoParquet 1.1. Its `crs` is null where it is unknown: left out, it would mean longitude and latitude."""
    column = {"encoding": "WKB", "geometry_types": ["Point Z"], "crs": None if crs is None else crs.to_json_dict()}
    return {"version": "1.1.0", "primary_column": geometry, "columns": {geometry: column}}


def points_of(chunk: Any) -> Any:
    points = _geo.wkb_points(*(chunk[axis].to_numpy() for axis in "xyz"))
    offsets = np.arange(len(points) + 1, dtype=np.int32) * np.int32(points.itemsize)
    return pa.Array.from_buffers(pa.binary(), len(points), [None, pa.py_buffer(offsets), pa.py_buffer(points)])


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, pa.ArrowInvalid) as error:
        raise _native.InputError(f"{path}: cannot be read: {error}") from None


def _check_length(path: Path, length: int, expected: int) -> None:
    if length != expected:
        raise _native.InputError(f"{path}: has {length:,} rows, and its manifest says {expected:,}")


def indices_of(column: Any, names: Any) -> Any:
    """A file's own dictionary may be in any order."""
    return pc.index_in(column.cast(pa.string()), value_set=names)


def read(path: Path, into: Records, manifest: Manifest) -> None:
    with _reading(path):
        table = pq.read_table(path, columns=list(fields_of(into)))
    _check_length(path, len(table), len(into))
    for field in fields_of(into):
        column = indices_of(table[field], names_of(manifest, field)).fill_null(-1) if field in NAMED else table[field]
        into[field] = column.to_numpy()


def schema_of(path: Path) -> Any:
    """That of the table that the file was written from, so without its geometry."""
    with _reading(path):
        schema = pq.read_schema(path)
    geo = json.loads((schema.metadata or {}).get(b"geo", "{}"))
    return pa.schema(field for field in schema if field.name != geo.get("primary_column"))


def chunks_of(path: Path, schema: Any, length: int, manifest: Manifest) -> Iterator[Any]:
    """A row group at a time. The file is closed in between, since a folder may have more than can be open at once."""
    with _reading(path):
        metadata = pq.read_metadata(path)
    _check_length(path, metadata.num_rows, length)
    for group in range(metadata.num_row_groups):
        with _reading(path), pq.ParquetFile(path, metadata=metadata) as file:
            chunk = file.read_row_group(group, schema.names).select(schema.names)
        if len(chunk) == 0:
            continue
        columns = {name: chunk[name] for name in schema.names}
        for field in NAMED:
            names = names_of(manifest, field)
            columns[field] = pa.DictionaryArray.from_arrays(indices_of(chunk[field], names).combine_chunks(), names)
        yield pa.table(columns, schema)
