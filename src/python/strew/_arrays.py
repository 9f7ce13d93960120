"""DLPack in both directions, with its protocol for streams: https://dmlc.github.io/dlpack/latest/python_spec.html"""

import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._devices import (
    LEGACY_STREAM,
    UNORDERED,
    Stream,
    current_stream,
    device_name,
    library_of,
    stream_in,
    stream_of_library,
)
from ._native import InputError

# DLDeviceType
_CPU, _CUDA, _PINNED, _MANAGED = 1, 2, 3, 13
_VERSION = (1, 0)


class DeviceArray:
    """A dense array in a GPU's memory, for `torch.from_dlpack`, `cupy.from_dlpack` and their like."""

    def __init__(self, memory: _native.Memory, offset: int, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._memory, self._offset, self._shape, self._dtype = memory, offset, shape, np.dtype(dtype)

    @classmethod
    def copy_of(cls, host: NDArray[Any], gpu: int) -> "DeviceArray":
        return cls(_native.copy_to_gpu(gpu, np.ascontiguousarray(host)), 0, host.shape, host.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def device(self) -> str:
        return device_name(self._memory.gpu)

    def __len__(self) -> int:
        return self._shape[0]

    def __repr__(self) -> str:
        return f"<strew.DeviceArray of {self._dtype}, {self._shape}, on {self.device}>"

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. It waits for strew's last write, and for the current stream of PyTorch or CuPy."""
        return download("the array", self, self._memory.gpu, current_stream(self._memory.gpu))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        raise TypeError(f"this array is on {self.device}; its numpy() copies it to the host")

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._memory.gpu

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """`stream` waits for strew's last write, and must last as long as the borrower's array."""
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if dl_device[0] != _CPU or copy is False:
                raise BufferError(f"this array is on {self.device}, and can only be copied to the host")
            return self.numpy().__dlpack__()
        if copy:
            return self.copy_of(self.numpy(), self._memory.gpu).__dlpack__(stream=stream, max_version=max_version)
        return self._lend(stream).__dlpack__(max_version=max_version)

    def _lend(self, stream: Any) -> Any:
        handle, owner = (None, None) if stream == UNORDERED else stream_in(LEGACY_STREAM if stream is None else stream)
        if (of_cupy := stream_of_library("cupy", self._memory.gpu)) and of_cupy.handle == handle:
            owner = of_cupy.owner
        return self._memory.lend(self._offset, self._shape, self._dtype.kind, self._dtype.itemsize, handle, owner)


def gpu_of(name: str, array: Any) -> int | None:
    """The index of the CUDA device that holds it. None for an array on the host, and for what is not an array."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    kind, index = array.__dlpack_device__()
    if kind not in (_CPU, _PINNED, _CUDA, _MANAGED):
        raise InputError(f"{name} is on a device of DLPack's type {int(kind)}, which is neither the CPU nor CUDA")
    return int(index) if kind in (_CUDA, _MANAGED) else None


def borrow(name: str, array: Any, gpu: int | None, stream: int = UNORDERED) -> _native.View:
    """On a GPU, the array's library makes `stream` wait for whatever is still writing the array."""
    try:
        if isinstance(array, np.ndarray):
            return _native.View(array)
        if gpu is None:
            return _native.View(_capsule_of(array, None))
        if library_of(array) == "torch" and (cuda := sys.modules["torch"].cuda).current_device() != gpu:
            with cuda.device(gpu):  # PyTorch lends only from its current device.
                return _native.View(_capsule_of(array, stream))
        return _native.View(_capsule_of(array, stream))
    except BufferError as error:
        raise InputError(f"{name} cannot be borrowed: {error}") from error


def _capsule_of(array: Any, stream: int | None) -> Any:
    try:
        return array.__dlpack__(stream=stream, max_version=_VERSION)
    except TypeError:  # From a library older than DLPack 1.0.
        return array.__dlpack__(stream=stream)


def check_dense(name: str, view: _native.View) -> None:
    if not view.is_dense:
        raise InputError(f"{name} must be contiguous in C order, and aligned")


def download(name: str, array: Any, gpu: int, stream: Stream) -> NDArray[Any]:
    if _native.is_capturing(gpu, stream.handle):
        raise RuntimeError(f"{name} cannot be copied to the host while a graph is being captured")
    view = borrow(name, array, gpu, stream.handle)
    check_dense(name, view)
    try:
        host = np.empty(view.shape, view.dtype)
    except TypeError:
        raise InputError(f"{name} holds {view.dtype}, which NumPy does not have") from None
    view.download(host, stream.handle)
    return host


def on_host(name: str, array: Any) -> NDArray[Any]:
    """Any DLPack array as NumPy's. One on a GPU is copied."""
    if isinstance(array, np.ndarray):
        return array
    if (gpu := gpu_of(name, array)) is not None:
        return download(name, array, gpu, current_stream(gpu, [library_of(array)]))
    try:
        return np.from_dlpack(array)
    except (BufferError, RuntimeError) as error:
        raise InputError(f"{name} cannot be borrowed: {error}") from error
