"""The arrays that a sampler fills."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import DeviceArray, borrow, check_dense, download, gpu_of, on_host
from ._columns import ALIGNMENT, aligned_zeros
from ._devices import Stream, current_stream, device_name, library_of, stream_of_library
from ._native import InputError

# The type and the number of axes of each array. The axes are the n scenes, the m columns, and the 7 numbers of a pose.
_FIELDS = {
    "poses": ("float32", 3),
    "valid": ("bool", 2),
    "asset": ("int32", 2),
    "scale": ("float32", 2),
    "ok": ("bool", 1),
}
_AXES = ("(n,)", "(n, m)", "(n, m, 7)")
_POSE = 7


class Samples:
    """Arrays for n scenes of m columns, all on one device. `Sampler.allocate` makes one, or you can give your own.

    Yours may be NumPy's or any DLPack arrays, and must be writable and contiguous. Any that is left out is not written.
    """

    def __init__(
        self, *, poses: Any = None, valid: Any = None, asset: Any = None, scale: Any = None, ok: Any = None
    ) -> None:
        given = zip(_FIELDS, (poses, valid, asset, scale, ok), strict=True)
        self._arrays = {name: array for name, array in given if array is not None}
        if not self._arrays:
            raise InputError(f"Samples needs at least one of {', '.join(_FIELDS)}")
        self._gpu = _common_gpu(self._arrays)
        self._views = {name: _checked_view(name, array, self._gpu) for name, array in self._arrays.items()}
        self._extent = _common_extent(self._views)
        self._native = _native.SampleArrays(*map(self._views.get, _FIELDS))
        self._last_write = _native.LastWrite(self._gpu or 0)
        self._foreign = {name: library_of(array) for name, array in self._arrays.items()}  # Whose arrays they are.

    @classmethod
    def _of_zeros(cls, scenes: int, columns: int, gpu: int | None) -> "Samples":
        shapes = {name: (scenes, columns, _POSE)[:axes] for name, (_, axes) in _FIELDS.items()}
        if gpu is None:
            return cls(**{name: aligned_zeros(shape, _FIELDS[name][0]) for name, shape in shapes.items()})
        offsets, end = {}, 0
        for name, shape in shapes.items():
            offsets[name] = end
            end += -(-math.prod(shape) * np.dtype(_FIELDS[name][0]).itemsize // ALIGNMENT) * ALIGNMENT
        memory = _native.zeros_on_gpu(gpu, end)
        made = cls(**{name: DeviceArray(memory, offsets[name], shapes[name], _FIELDS[name][0]) for name in shapes})
        made._last_write, made._foreign = memory.last_write, {}
        return made

    @property
    def poses(self) -> Any:
        """(n, m, 7) float32: x y z, and a quaternion in the sampler's order."""
        return self._arrays.get("poses")

    @property
    def valid(self) -> Any:
        """(n, m) bool: true where the column holds an object."""
        return self._arrays.get("valid")

    @property
    def asset(self) -> Any:
        """(n, m) int32: an index into the scene's `assets`, or -1."""
        return self._arrays.get("asset")

    @property
    def scale(self) -> Any:
        """(n, m) float32."""
        return self._arrays.get("scale")

    @property
    def ok(self) -> Any:
        """(n,) bool: false where a `required` layer had a refusal."""
        return self._arrays.get("ok")

    @property
    def device(self) -> str:
        return device_name(self._gpu)

    def __len__(self) -> int:
        return self._extent[0]

    def __repr__(self) -> str:
        return f"<strew.Samples: {', '.join(self._arrays)} of {len(self):,} scenes, on {self.device}>"

    def numpy(self) -> dict[str, NDArray[Any]]:
        """Copies on the host. It waits for the last `sample`, and for the current stream of PyTorch or CuPy."""
        if self._gpu is None:
            return {name: on_host(name, array).copy() for name, array in self._arrays.items()}
        stream = current_stream(self._gpu, self._foreign.values())
        self._last_write.hold_back(stream.handle)
        return {name: download(name, array, self._gpu, stream) for name, array in self._arrays.items()}

    def _borrow_for(self, gpu: int, stream: Stream) -> list[_native.View]:
        """Makes the stream wait for other libraries' work on their arrays, unless that work is on this stream."""
        current = {library: stream_of_library(library, gpu) for library in set(self._foreign.values())}
        return [
            borrow(name, self._arrays[name], gpu, stream.handle)
            for name, library in self._foreign.items()
            if (own := current[library]) is None or own.handle != stream.handle
        ]


def _common_gpu(arrays: dict[str, Any]) -> int | None:
    for name, array in arrays.items():
        if not hasattr(array, "__dlpack__") or not hasattr(array, "__dlpack_device__"):
            raise InputError(f"{name} must be a NumPy array or another DLPack array, not {type(array).__name__}")
    (first, gpu), *others = ((name, gpu_of(name, array)) for name, array in arrays.items())
    for name, other in others:
        if other != gpu:
            raise InputError(f"{name} is on {device_name(other)}, but {first} is on {device_name(gpu)}")
    return gpu


def _checked_view(name: str, array: Any, gpu: int | None) -> _native.View:
    dtype, axes = _FIELDS[name]
    view = borrow(name, array, gpu)
    if view.dtype != dtype and (dtype, view.dtype) != ("bool", "uint8"):
        raise InputError(f"{name} must hold {dtype}, not {view.dtype}")
    if len(view.shape) != axes or view.shape[2:] not in ((), (_POSE,)):
        raise InputError(f"{name} must have the shape {_AXES[axes - 1]}, for n scenes of m columns; not {view.shape}")
    check_dense(name, view)
    if not view.is_writable:
        raise InputError(f"{name} is read-only")
    return view


def _common_extent(views: dict[str, _native.View]) -> tuple[int, ...]:
    """(n, m), or (n,) if there is only `ok`."""
    (first, widest), *others = ((name, view.shape) for name, view in views.items())
    for name, shape in others:
        if shape != widest[: len(shape)]:
            raise InputError(f"{name} has the shape {shape}, which does not go with {first} of {widest}")
    return widest[:2]
