"""The Parquet parts of a cluster's folder as one table, in the order of a single run."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from . import _parquet
from ._sources import Stored
from ._tables import Table


def table_of_parts(source: Stored) -> Table:
    manifest = source.manifest()
    parts = [(source.folder / "placements" / part["file"], part["placed"]) for part in manifest["parts"]]
    source.check_unchanged()
    schema = _parquet.schema_of(parts[0][0])

    def chunks() -> Iterator[Any]:
        source.check_unchanged()
        streams = [_parquet.chunks_of(path, schema, length, manifest) for path, length in parts]
        if "seeds" in manifest:
            yield from chain.from_iterable(streams)
        else:
            yield from _merged([_Part(stream, length) for stream, (_, length) in zip(streams, parts, strict=True)])
        source.check_unchanged()

    return Table(schema, chunks)


class _Part:
    """A window's rows, which are sorted by layer and id. It holds what is left of one chunk of them."""

    def __init__(self, chunks: Iterator[Any], length: int) -> None:
        self._chunks, self.unread = chunks, length
        self._read()

    def _read(self) -> None:
        self.chunk: Any = next(self._chunks, None)
        if self.chunk is not None:
            self.unread -= len(self.chunk)
            self._layers, self._ids = _layers_of(self.chunk).to_numpy(), self.chunk["id"].to_numpy()
            self._first = 0

    def key_at(self, row: int) -> tuple[int, int]:
        return int(self._layers[row]), int(self._ids[row])

    def take_up_to(self, key: tuple[int, int] | None) -> Any:
        """With no key, all that it holds."""
        end = len(self.chunk)
        # The last row is asked first, so that a merge ends even if a part has been edited out of order.
        if key is not None and key < self.key_at(-1):
            end = bisect_right(range(end), key, self._first, key=self.key_at)
        taken, self._first = self.chunk[self._first : end], end
        if end == len(self.chunk):
            self._read()
        return taken


def _layers_of(chunk: Any) -> Any:
    return pa.chunked_array([piece.indices for piece in chunk["layer"].chunks], pa.int32()).fill_null(-1)


def _merged(parts: list[_Part]) -> Iterator[Any]:
    """A k-way merge, by chunks: each round gives all rows that no part's next chunk could come before."""
    while parts := [part for part in parts if part.chunk is not None]:
        limit = min((part.key_at(-1) for part in parts if part.unread), default=None)
        ready = pa.concat_tables([part.take_up_to(limit) for part in parts])
        keys = pa.table({"layer": _layers_of(ready), "id": ready["id"]})
        yield ready.take(pc.sort_indices(keys, [("layer", "ascending"), ("id", "ascending")]))
