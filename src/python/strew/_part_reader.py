"""Reads a Dask folder's Parquet files, a block at a time, and notes each that is not as it was written."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _geo, _native, _parquet
from ._columns import BATCH_REFUSAL, NAMED, REFUSAL, Records, attributes_in, fields_of, names_in, row_type
from ._extras import extra
from ._native import InputError
from ._parts import TABLES, Parts

with extra("parquet", "a Dask folder"):
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    from ._tables import ROWS_PER_CHUNK, chunk_maker, names_of

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_FARTHEST = 2.0**29  # Beyond every scene.


class PartReader:
    """`faults` is complete once `rows` and then `refusals` have been read to their ends."""

    def __init__(self, source: Parts) -> None:
        self._folder, self._manifest = source.folder, source.manifest()
        is_batch = "seeds" in self._manifest
        self._own_type = row_type(attributes_in(self._manifest), is_batch)
        self.refusal_type = BATCH_REFUSAL if is_batch else REFUSAL
        self.refusals_header = (",".join(self.refusal_type.names or ()) + "\n").encode()
        self._faults: dict[str, dict[str, str]] = {}  # By a part's name.
        self._digests = [_native.RunDigest() for _ in self._manifest["parts"]]
        self._chunk_of = chunk_maker(self._own_type, self._manifest, source.model())
        self._columns: list[str] = self._chunk_of(np.empty(0, self._own_type)).column_names
        self._geometry = _geo.geometry_name(self._columns) if self._manifest["crs"] else None
        self._note_strays()
        self._added = self._added_columns()
        self.row_type: np.dtype[np.void] = np.dtype([*self._own_type.descr, *self._added.items()])

    @property
    def faults(self) -> list[dict[str, str]]:
        """Each has a `rule` and a `message`, as in a verdict."""
        return list(self._faults.values())

    def rows(self) -> Iterator[Records]:
        """With any columns that were added to the files."""
        for path, digest in zip(self._paths("placements"), self._digests, strict=True):
            with self._noting_damage(path):
                for batch in _batches_of(path):
                    own = self._records_of(batch, self._own_type)
                    digest.add_rows(own.tobytes())
                    if path.name not in self._faults and (column := self._changed_column(batch, own)):
                        self._note("digest", path, f"its column '{column}' is not what its rows give")
                    yield self._with_added(own, batch) if self._added else own

    def refusals(self) -> Iterator[Records]:
        for path, digest, part in zip(self._paths("refusals"), self._digests, self._manifest["parts"], strict=True):
            digest.add_refusals(self.refusals_header)
            with self._noting_damage(path):
                for batch in _batches_of(path):
                    refusals = self._records_of(batch, self.refusal_type)
                    digest.add_refusals(self.lines_of(refusals))
                    yield refusals
            if digest.finish() != part["digest"]:
                rows = self._folder / "placements" / path.name
                self._note("digest", rows, f"the manifest's digest is not that of this file and refusals/{path.name}")

    def lines_of(self, refusals: Records) -> bytes:
        """As in refusals.csv."""
        columns = {field: refusals[field].tolist() for field in fields_of(refusals)}
        for field in ("layer", "asset", "reason"):
            names = [*names_in(self._manifest, field), ""] if field in NAMED else None  # -1 is no asset.
            cells = {one: _native.csv_field(names[one] if names else one) for one in set(columns[field])}
            columns[field] = [cells[one] for one in columns[field]]
        line = ",".join(["%s"] * len(columns)) + "\n"
        return "".join([line % row for row in zip(*columns.values(), strict=True)]).encode()

    def _paths(self, table: str) -> list[Path]:
        return [self._folder / table / part["file"] for part in self._manifest["parts"]]

    def _note(self, rule: str, path: Path, text: str) -> None:
        """A part has one fault: its first, unless it later turns out to be unreadable."""
        if path.name not in self._faults or (rule, self._faults[path.name]["rule"]) == ("record", "digest"):
            message = f"{path}: {text}".encode(errors="replace").decode()  # A path need not be UTF-8.
            self._faults[path.name] = {"rule": rule, "message": message}

    @contextmanager
    def _noting_damage(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._note("record", path, str(error))
        except (OSError, ValueError, pa.ArrowException) as error:
            self._note("record", path, f"cannot be read: {error}" if path.exists() else "is missing")

    def _note_strays(self) -> None:
        """Parquet readers take each file of a table's folder for a part, unless its name starts with . or _."""
        for table in TABLES:
            with suppress(OSError):
                for path in sorted(set((self._folder / table).iterdir()) - set(self._paths(table))):
                    if not path.name.startswith((".", "_")):
                        self._note("record", path, "is not one of the manifest's parts; move it out of this folder")

    def _records_of(self, batch: Any, dtype: np.dtype[np.void]) -> Records:
        records = np.empty(len(batch), dtype)
        for field in fields_of(records):
            if batch.schema.names.count(field) != 1:
                raise InputError(f"needs one column '{field}'")
            column = self._indices_of(batch[field], field) if field in NAMED else batch[field]
            if column.null_count and dtype[field].kind != "f":
                raise InputError(f"has a row with no '{field}'")
            try:
                records[field] = _values_of(column, dtype[field])
            except pa.ArrowException as error:
                raise InputError(f"its column '{field}' does not fit the type {dtype[field]}: {error}") from None
        return records

    def _indices_of(self, column: Any, field: str) -> Any:
        indices = _parquet.indices_of(column, names_of(self._manifest, field))
        if indices.null_count > column.null_count:
            unknown = column.filter(pc.is_null(indices)).drop_null()[0].as_py()
            raise InputError(f"has the {field} {unknown!r}, which the scene has not")
        return indices.fill_null(-1) if field == "asset" else indices

    def _changed_column(self, batch: Any, rows: Records) -> str | None:
        """Among those that follow from the rows, such as `radius` and the geometry."""
        if not all(np.all(np.abs(rows[axis]) < _FARTHEST) for axis in "xyz"):
            return None  # The checks of the rows themselves report it.
        table = self._chunk_of(rows)
        expected = {name: table[name].combine_chunks() for name in self._columns if name not in fields_of(rows)}
        if self._geometry is not None:
            expected[self._geometry] = _parquet.points_of(table)
        for name, column in expected.items():
            if batch.schema.names.count(name) != 1 or not _are_equal(batch[name], column):
                return name
        return None

    def _added_columns(self) -> dict[str, np.dtype[Any]]:
        """The columns that the user gave the rows. One that some part lacks is NaN or empty there."""
        found: dict[str, list[np.dtype[Any]]] = {}
        paths = self._paths("placements")
        for path in paths:
            with self._noting_damage(path):
                for field in pq.read_schema(path):
                    if field.name in (*self._columns, self._geometry) or _PANDAS_INDEX.fullmatch(field.name):
                        continue
                    self._note("digest", path, f"has a column '{field.name}' that the run did not write")
                    found.setdefault(field.name, []).append(_type_of_added(path, field))
        types = {name: np.result_type(*own) for name, own in found.items()}
        return {name: _nullable(own) if len(found[name]) < len(paths) else own for name, own in types.items()}

    def _with_added(self, own: Records, batch: Any) -> Records:
        rows = np.empty(len(own), self.row_type)
        rows[list(fields_of(own))] = own
        for name, dtype in self._added.items():
            rows[name] = _values_of(batch[name] if name in batch.schema.names else pa.nulls(len(own)), dtype)
        return rows


def _batches_of(path: Path, columns: list[str] | None = None) -> Iterator[Any]:
    """With a buffer of its own, the reader does not load a large row group whole."""
    with pq.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
        yield from file.iter_batches(ROWS_PER_CHUNK, columns=columns, use_threads=False)


def _values_of(column: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A null is NaN, or empty text."""
    plain = column.cast(pa.string()).fill_null("") if dtype.kind == "U" else column.cast(pa.from_numpy_dtype(dtype))
    values: NDArray[Any] = plain.to_numpy(zero_copy_only=False)
    return values


def _are_equal(given: Any, expected: Any) -> bool:
    try:
        given = given.cast(expected.type)
    except pa.ArrowException:
        return False
    if pa.types.is_floating(expected.type):
        ours, theirs = (one.to_numpy(zero_copy_only=False) for one in (expected, given))
        return np.array_equal(ours, theirs, equal_nan=True)
    return bool(given.equals(expected))


def _nullable(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.kind in "fU" else np.dtype("<f8")


def _type_of_added(path: Path, field: Any) -> np.dtype[Any]:
    """The type that the column would have in placements.npy."""
    if not re.fullmatch(r"[ -&(-\[\]-~]+", field.name):
        raise InputError(f"the name of its column {field.name!r} must be of ASCII, with no apostrophe or backslash")
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    columns = (batch.column(0) for batch in _batches_of(path, [field.name]))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        dtype: np.dtype[Any] = pa.array([], kind).to_numpy(zero_copy_only=False).dtype
        return _nullable(dtype) if any(column.null_count for column in columns) else dtype
    if pa.types.is_null(kind):
        return np.dtype("?")  # An empty part's. Every other type takes it in.
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        lengths = (pc.max(pc.utf8_length(column.cast(pa.string()))).as_py() or 0 for column in columns)
        return np.dtype(f"<U{max([1, *lengths])}")
    raise InputError(f"its column '{field.name}' is of type {field.type}, and only numbers and text can be exported")
