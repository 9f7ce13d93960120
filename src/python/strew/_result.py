"""What a run or a batch gives."""

import contextlib
import json
import os
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _geo, _native, _poses
from ._arguments import PathLike
from ._arrays import DeviceArray
from ._batches import OneScene, SeedIndex
from ._columns import DLPack, Manifest, Records, aligned_copy, fields_of, packed_rows, read_only
from ._devices import DeviceLike, gpu_in
from ._extras import extra
from ._sources import OnGpu, Source, Stored

if TYPE_CHECKING:
    import geopandas
    import pandas

    from ._tables import Table

_on_gpu: "weakref.WeakSet[Result]" = weakref.WeakSet()


class Result:
    """Rows and refusals, by scene, layer and id. `run`, `batch` and `open` make these."""

    def __init__(self, source: Source, gpu: int | None = None) -> None:
        self._source = source
        self._gpu = gpu  # The one that placed it.
        self._made: dict[Any, Any] = {}
        if isinstance(source, OnGpu):
            _on_gpu.add(self)

    def _once(self, key: Any, make: Any) -> Any:
        # Before Python 3.12, `cached_property` has one lock for all results, which a fork could leave held.
        return self._made[key] if key in self._made else self._made.setdefault(key, make())

    @property
    def rows(self) -> Records:
        """A read-only structured array, as in placements.npy."""
        rows: Records = self._once("rows", lambda: read_only(self._source.rows()))
        return rows

    @property
    def refusals(self) -> Records:
        """A read-only structured array of `layer`, `id`, `asset`, `reason`, `attempts`, and in a batch `scene`."""
        refusals: Records = self._once("refusals", lambda: read_only(self._source.refusals()))
        return refusals

    @property
    def manifest(self) -> Manifest:
        """As in manifest.json. A row's `layer`, `asset` and `surface` are indices into its lists."""
        manifest: Manifest = self._once("manifest", self._source.manifest)
        return manifest

    @property
    def folder(self) -> Path | None:
        """Where it is stored, if it is."""
        return self._source.folder if isinstance(self._source, Stored) else None

    def __len__(self) -> int:
        if isinstance(self._source, Stored):
            return sum(layer["placed"] for layer in self.manifest["layers"])
        return len(self._source.placed) if isinstance(self._source, OnGpu) else len(self.rows)

    def __getitem__(self, field: str) -> NDArray[Any]:
        """A column, as a view of the rows."""
        if not isinstance(field, str) or field not in fields_of(self.rows):
            raise KeyError(f"{field!r} is not a column; they are {', '.join(fields_of(self.rows))}")
        return self.rows[field]

    def scene(self, seed: int) -> "Result":
        """The scene of a batch that has this seed, with the rows and refusals of `run(seed=seed)`.

        A dropped scene has none, and its manifest's `dropped` says why.
        """
        index = self._once("seed index", lambda: SeedIndex(self.manifest))
        return Result(OneScene.of(self._source, seed, index, self.manifest, self.rows, self.refusals), self._gpu)

    def dlpack(self, field: str, device: DeviceLike = None, *, copy: bool = False, signed: bool = False) -> DLPack:
        """A column for `torch.from_dlpack` and its like, by default on the GPU if it was placed there.

        `field` may also be "positions", "quaternions" or "matrices". DLPack cannot describe packed rows, so the first
        request for a column on a device makes an array of it. All later ones share that array, unless they ask for a
        `copy` of their own. With `signed`, integers are int64, which PyTorch can index with.
        """
        is_its_own = device is None or (str(device) == "cuda" and self._gpu is not None)
        gpu = self._gpu if is_its_own else gpu_in(device)

        def make() -> DLPack:
            source = self._source
            if isinstance(source, OnGpu) and gpu == self._gpu and field in source.arrays():
                return source.array(field, bool(signed))
            values = aligned_copy(self._values_of(field), signed)
            return values if gpu is None else DeviceArray.copy_of(values, gpu)

        column: DLPack = make() if copy else self._once((field, gpu, bool(signed)), make)
        return column

    def _values_of(self, field: str) -> NDArray[Any]:
        if field == "positions":
            return np.stack([self[axis] for axis in "xyz"], axis=1)
        return self.quaternions() if field == "quaternions" else self.matrices() if field == "matrices" else self[field]

    def quaternions(self, order: Literal["wxyz", "xyzw"] = "wxyz") -> NDArray[np.float32]:
        """The rotations, of shape (n, 4)."""
        return _poses.quaternions(self.rows, order)

    def matrices(self, *, scaled: bool = True, frame: Literal["pivot", "file"] = "pivot") -> NDArray[np.float64]:
        """From each asset's frame to the scene's, of shape (n, 4, 4), for column vectors. Unscaled ones are rigid.

        With `frame="file"` they start from the coordinates of the mesh's file, so they include its `up`, `unit_scale`,
        `front`, `fit` and `pivot`. `scaled` is only about the row's own scale.
        """
        if frame not in ("pivot", "file"):
            raise _native.InputError(f"frame must be 'pivot' or 'file', not {frame!r}")
        poses = _poses.matrices(self.rows, scaled)
        return poses @ _poses.file_frames(self.rows, self.manifest) if frame == "file" else poses

    def to_pandas(self) -> "pandas.DataFrame":
        """A copy of the rows, with names for `layer`, `asset` and `surface`, the columns of lists, radius and level."""
        with extra("pandas", "to_pandas"):
            import pandas  # noqa: F401
            import pyarrow  # noqa: F401
        return self._table().to_pandas()

    def to_geopandas(self) -> "geopandas.GeoDataFrame":
        """As `to_pandas`, with a point (x, y, z) for each row, in the scene's coordinate system."""
        with extra("geopandas", "to_geopandas"):
            import geopandas
            import pyarrow  # noqa: F401
        crs = _geo.system_of(self.manifest["crs"], self.manifest["units"], stacklevel=3)
        frame = self.to_pandas()
        name = _geo.geometry_name(frame.columns)
        frame[name] = geopandas.points_from_xy(frame["x"], frame["y"], frame["z"], crs=crs)
        return geopandas.GeoDataFrame(frame, geometry=name, copy=False)

    def to_parquet(self, path: PathLike) -> None:
        """Writes the table of `to_pandas` as one file, whole or not at all. With a `crs`, it is GeoParquet."""
        from . import _parquet

        _parquet.write_table(self._table(), Path(path), self.manifest)

    def __arrow_c_schema__(self) -> object:
        return self._table().schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The table of `to_pandas`, a chunk at a time, for pyarrow, Polars, DuckDB and their like."""
        return self._table().reader().__arrow_c_stream__(requested_schema)

    def _table(self) -> "Table":
        with extra("parquet", "an Arrow table"):
            from . import _merging, _tables

        def make() -> "Table":
            if isinstance(self._source, Stored) and "parts" in self.manifest:
                return _merging.table_of_parts(self._source)
            return _tables.table_of(self.rows, self.manifest, self._source.model())

        table: Table = self._once("table", make)
        return table

    def __repr__(self) -> str:
        manifest = self._source.manifest(with_digest=False) if isinstance(self._source, OnGpu) else self.manifest
        refused = sum(layer["refused"] for layer in manifest["layers"])
        return f"<strew.Result: {len(self):,} placed, {refused:,} refused>"

    def _repr_png_(self) -> bytes | None:
        """The scene from above; of a batch, the first that has any rows. A cluster's rows would all have to be read."""
        model = None if "parts" in self.manifest else self._source.model()
        if model is None:
            return None
        if self.folder is not None and (self.folder / "preview.png").exists():
            return (self.folder / "preview.png").read_bytes()
        rows, seed = self.rows, self.manifest["seed"]
        if "scene" in fields_of(rows) and len(rows) > 0:
            seed = int(rows["scene"][0])
            rows = rows[rows["scene"] == seed]
        manifest = self.manifest | {
            "digest": "",
            "scene": {"digest": "", "resolved_digest": ""},
        }  # As a folder's would have.
        return _native.draw(model, packed_rows(rows), json.dumps(manifest), seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._source,)


def _fetch_before_fork() -> None:
    """A forked child cannot reach the GPU, so it needs the rows on the host. If they fail, reading them says why."""
    while _on_gpu:
        with contextlib.suppress(KeyError, RuntimeError, MemoryError):
            _ = _on_gpu.pop().rows


os.register_at_fork(before=_fetch_before_fork)
