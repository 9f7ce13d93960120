"""Rows and refusals as Arrow tables, which pandas, Parquet and the Arrow stream are all made from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from . import _native
from ._columns import NAMED, Manifest, Records, names_in, packed_rows

ROWS_PER_CHUNK = 1 << 16  # A chunk stays in the cache while each of its columns is copied out.


@dataclass(frozen=True)
class Table:
    """It can be read any number of times, and need not fit in memory."""

    schema: Any
    chunks: Callable[[], Iterator[Any]]  # Each is a pyarrow Table.

    def reader(self) -> Any:
        batches = (batch for chunk in self.chunks() for batch in chunk.to_batches())
        return pa.RecordBatchReader.from_batches(self.schema, batches)

    def to_pandas(self) -> Any:
        table = pa.concat_tables(list(self.chunks()) or [self.schema.empty_table()])
        frame = table.to_pandas()
        for name, column in zip(table.column_names, table.columns, strict=True):
            if column.null_count and column.type == pa.int64():  # Left alone, they would be floats.
                frame[name] = frame[name].astype("Int64")
        return frame


def table_of(records: Records, manifest: Manifest, model: _native.Model | None) -> Table:
    """With `model`, it gains the columns of lists, and `radius` and `level`."""
    chunk_of = chunk_maker(records.dtype, manifest, model)

    def chunks() -> Iterator[Any]:
        for first in range(0, len(records), ROWS_PER_CHUNK):
            yield chunk_of(records[first : first + ROWS_PER_CHUNK])

    return Table(chunk_of(records[:0]).schema, chunks)


def chunk_maker(dtype: np.dtype[np.void], manifest: Manifest, model: _native.Model | None) -> Callable[[Records], Any]:
    """A function from records of this type to their pyarrow Table."""
    fields = dtype.names or ()
    names = {field: names_of(manifest, field) for field in NAMED if field in fields}

    def own_columns(records: Records) -> dict[str, Any]:
        return {field: _column_of(records[field], names.get(field)) for field in fields}

    if model is None:
        return lambda records: pa.table(own_columns(records))
    lists = _Lists(model, ",".join([*fields, "scene"]).lower())
    deriver = _native.Deriver(model, ",".join([*fields, *lists.columns]))

    def derived_columns(rows: Records) -> dict[str, Any]:
        columns = deriver.columns_of(packed_rows(rows))
        return {name: pa.array(np.frombuffer(doubles).astype(kind)) for name, kind, doubles in columns}

    return lambda rows: pa.table(own_columns(rows) | lists.columns_of(rows) | derived_columns(rows))


def names_of(manifest: Manifest, field: str) -> Any:
    """The dictionary of a column that is an index in the rows."""
    return pa.array(names_in(manifest, field), pa.string())


def _column_of(values: Any, names: Any) -> Any:
    if names is None:
        return pa.array(np.ascontiguousarray(values))
    indices = values.astype(np.int32)
    return pa.DictionaryArray.from_arrays(pa.array(indices, mask=indices < 0), names)


class _Lists:
    """The columns that point and guest lists pass through, one list after another."""

    def __init__(self, model: _native.Model, taken: str) -> None:
        ids, columns = _native.list_columns(model, taken)
        self.columns = {name: pa.array(values, pa.type_for_alias(kind)) for name, kind, values in columns}
        firsts = np.cumsum([0, *map(len, ids)])
        self._layers = {layer: (firsts[layer], np.array(own, np.uint64)) for layer, own in enumerate(ids) if own}

    def columns_of(self, rows: Records) -> dict[str, Any]:
        """A row that is in no list has nulls."""
        if not self.columns:
            return {}
        places, layers = np.full(len(rows), -1), np.ascontiguousarray(rows["layer"])
        for layer, (first, listed) in self._layers.items():
            own = np.flatnonzero(layers == layer)
            ids = rows["id"][own]
            found = np.searchsorted(listed, ids).clip(max=len(listed) - 1)
            places[own] = np.where(listed[found] == ids, first + found, -1)
        indices = pa.array(places, mask=places < 0)
        return {name: column.take(indices) for name, column in self.columns.items()}
