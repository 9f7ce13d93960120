"""Resetting many simulator environments at once."""

import array
import threading
import warnings
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import whole_number
from ._arrays import borrow, check_dense, gpu_of, on_host
from ._devices import (
    UNORDERED,
    DeviceLike,
    StreamLike,
    current_stream,
    device_name,
    gpu_in,
    library_of,
    stream_in,
    why_gpu_compiles,
)
from ._native import InputError
from ._samples import Samples
from ._scene import SceneLike, scene_from
from ._troubles import StrewWarning, warn_if_gpu_compiles

_SEED_TYPES = frozenset(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64))
_MASK_TYPES = frozenset(("bool", "uint8", "int8"))
_MOST_SCENES = 2**31 - 1


class Sampler:
    """One scene, compiled once, that fills arrays of fixed shape with the placements of any seeds.

    Row i of the arrays is `run(scene, seed=seeds[i])`, rounded to float32, on every device. With `columns="asset"`,
    each column keeps one asset. `threads` is for the CPU. Threads may share a sampler, and take turns.
    """

    def __init__(
        self,
        scene: SceneLike,
        device: DeviceLike = "cpu",
        *,
        order: Literal["xyzw", "wxyz"] = "xyzw",
        columns: Literal["layer", "asset"] = "layer",
        threads: int = 0,
    ) -> None:
        if order not in ("xyzw", "wxyz"):
            raise InputError(f"order must be 'xyzw' or 'wxyz', not {order!r}")
        if columns not in ("layer", "asset"):
            raise InputError(f"columns must be 'layer' or 'asset', not {columns!r}")
        self._options = {"order": order, "columns": columns, "threads": threads}
        threads = whole_number("threads", threads, most=65536)
        self._gpu = gpu_in(device)
        self._scene = scene_from(scene)
        if self._gpu is not None:
            warn_if_gpu_compiles(self._gpu, stacklevel=3)
        with self._scene._naming_places():
            self._native = _native.Sampler(
                self._scene._model(), self._gpu, order == "wxyz", columns == "asset", threads
            )
        self._columns = self._native.columns
        self._turn = threading.Lock()
        self._in_use: object = None  # The last call's inputs, which the GPU may not have read yet.
        for doubt in self._native.warnings:
            if self._gpu is None or doubt != why_gpu_compiles(self._gpu):  # That one came before the wait.
                warnings.warn(self._scene._with_places(doubt), StrewWarning, stacklevel=2)

    @property
    def device(self) -> str:
        return device_name(self._gpu)

    @property
    def columns(self) -> list[str]:
        """The name of the layer of each of the m columns."""
        layers = self._scene.layers
        return [layers[layer] for layer, _ in self._columns]

    @property
    def column_assets(self) -> list[str | None]:
        """With `columns="asset"`, the name of the asset of each column. Else, and for bare points, None."""
        assets = self._scene.assets
        return [assets[asset] if asset >= 0 else None for _, asset in self._columns]

    def allocate(self, scenes: int) -> Samples:
        """Arrays of zeros for so many scenes, on the sampler's device."""
        return Samples._of_zeros(whole_number("scenes", scenes, most=_MOST_SCENES), len(self._columns), self._gpu)

    def sample(self, seeds: Any, out: Samples | None = None, mask: Any = None, stream: StreamLike = None) -> Samples:
        """Places a scene for each seed that `mask` picks, and leaves the others' values in `out` as they are.

        On a GPU, a call with `out` only puts work on `stream`, so a CUDA graph can capture it. The default is the
        current stream of PyTorch or CuPy, or else CUDA's default stream.
        """
        if out is not None and not isinstance(out, Samples):
            raise InputError(f"out must be a strew.Samples, as from allocate(), not {type(out).__name__}")
        if self._gpu is not None:
            return self._sample_on_gpu(self._gpu, seeds, out, mask, stream)
        if stream is not None:
            raise InputError("stream is for a sampler on a GPU, and this one is on the cpu")
        seed_view = _native.View(_seeds_on_host(seeds))
        mask_view = None if mask is None else _native.View(_mask_on_host(mask))
        out = self._arrays_for(seed_view, mask_view, out)
        with self._turn, self._scene._naming_places():
            self._native.sample_on_cpu(seed_view, out._native, mask_view)
        return out

    def _sample_on_gpu(self, gpu: int, seeds: Any, out: Samples | None, mask: Any, given: StreamLike) -> Samples:
        there = {name: one for name, one in (("seeds", seeds), ("mask", mask)) if _is_on(gpu, name, one)}
        libraries = [*map(library_of, there.values()), *(() if out is None else out._foreign.values())]
        stream = current_stream(gpu, libraries) if given is None else stream_in(given)
        # A stream that captures cannot wait for work outside its graph.
        capturing = _native.is_capturing(gpu, stream.handle)
        if capturing and out is None:
            raise InputError("a graph can capture only a sample with `out`, since the other kind allocates")
        ordered = UNORDERED if capturing else stream.handle

        def view_of(name: str, values: Any, from_host: Any) -> _native.View:
            return borrow(name, values, gpu, ordered) if name in there else _native.View(from_host(values))

        seed_view = view_of("seeds", seeds, _seeds_on_host)
        mask_view = None if mask is None else view_of("mask", mask, _mask_on_host)
        out = self._arrays_for(seed_view, mask_view, out)
        loans = [] if capturing else out._borrow_for(gpu, stream)
        with self._turn:
            self._native.sample_on_gpu(seed_view, out._native, mask_view, stream.handle, out._last_write)
            self._in_use = there
        del loans  # Only now, so that their lenders see this call's work on the stream.
        return out

    def _arrays_for(self, seeds: _native.View, mask: _native.View | None, out: Samples | None) -> Samples:
        scenes = _length_of("seeds", seeds, _SEED_TYPES, "integers")
        if mask is not None and _length_of("mask", mask, _MASK_TYPES, "booleans") != scenes:
            raise InputError(f"mask has {mask.shape[0]:,} values, but there are {scenes:,} seeds")
        if out is None:
            return self.allocate(scenes)
        if out._gpu != self._gpu:
            raise InputError(f"out is on {out.device}, but the sampler is on {self.device}")
        if len(out) != scenes:
            raise InputError(f"out is for {len(out):,} scenes, but there are {scenes:,} seeds")
        if out._extent[1:] not in ((), (len(self._columns),)):
            raise InputError(f"out has {out._extent[1]:,} columns, but the sampler has {len(self._columns):,}")
        return out

    def __repr__(self) -> str:
        return f"<strew.Sampler: {len(self._columns):,} columns, on {self.device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _made_again, (self._scene, self.device, self._options)


def _made_again(scene: SceneLike, device: str, options: dict[str, Any]) -> Sampler:
    return Sampler(scene, device, **options)


def _is_on(gpu: int, name: str, values: Any) -> bool:
    """False for values on the host."""
    its_own = gpu_of(name, values)
    if its_own not in (None, gpu):
        raise InputError(f"{name} is on {device_name(its_own)}, but the sampler is on {device_name(gpu)}")
    return its_own is not None


def _length_of(name: str, view: _native.View, types: frozenset[str], in_words: str) -> int:
    if view.dtype not in types:
        raise InputError(f"{name} must hold {in_words}, not {view.dtype}")
    if len(view.shape) != 1:
        raise InputError(f"{name} must have one value for each scene, not the shape {view.shape}")
    check_dense(name, view)
    return view.shape[0]


def _plain(values: NDArray[Any]) -> NDArray[Any]:
    return np.require(values, values.dtype.newbyteorder("="), ["C", "A"])


def _seeds_on_host(seeds: Any) -> NDArray[Any]:
    if hasattr(seeds, "__dlpack__"):
        values = on_host("seeds", seeds)
        if values.dtype.kind not in "iu":
            raise InputError(f"seeds must hold integers, not {values.dtype}")
        return _plain(values)
    if isinstance(seeds, range) and seeds:
        first, _ = whole_number("a seed", seeds[0]), whole_number("a seed", seeds[-1])
        return np.arange(len(seeds), dtype=np.uint64) * np.uint64(seeds.step % 2**64) + np.uint64(first)
    if not isinstance(seeds, Iterable) or isinstance(seeds, str | bytes):
        raise InputError(f"seeds must be a list, a range or an array of integers, not {type(seeds).__name__}")
    listed = list(seeds)
    try:
        return np.asarray(array.array("Q", listed), np.uint64)
    except (TypeError, OverflowError):
        return np.array([whole_number("a seed", seed) for seed in listed], np.uint64)  # This names the bad one.


def _mask_on_host(mask: Any) -> NDArray[Any]:
    try:
        values = on_host("mask", mask) if hasattr(mask, "__dlpack__") else np.asarray(mask)
    except ValueError as error:
        raise InputError(f"mask must be a list or an array of booleans: {error}") from None
    if values.dtype.name in _MASK_TYPES:
        return _plain(values)
    if values.size > 0 and (values.dtype.kind not in "iu" or values.min() < 0 or values.max() > 1):
        raise InputError(f"mask must hold a boolean for each seed, not indices or other values of {values.dtype}")
    return _plain(values.astype(bool))
