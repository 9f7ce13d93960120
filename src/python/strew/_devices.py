"""CUDA devices and streams, as PyTorch, CuPy and others name them. Neither library is ever imported here."""

import functools
import operator
import re
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._native import InputError

DeviceLike: TypeAlias = Any  # "cpu", "cuda", "cuda:1", 1, or a device of PyTorch or CuPy.
StreamLike: TypeAlias = Any  # An integer handle, a stream of PyTorch, CuPy or Warp, or anything with `__cuda_stream__`.

LEGACY_STREAM = 1  # CUDA's handle for the legacy default stream. DLPack forbids its other name, 0.
UNORDERED = -1  # As DLPack's stream: the borrower orders its own work.
_LIBRARIES = ("torch", "cupy")


class Stream(NamedTuple):
    handle: int
    owner: Any = None  # CuPy destroys a stream with its last reference.


def _started_torch() -> Any:
    """PyTorch if it is using CUDA, else None. Asking it for a device or a stream would start CUDA."""
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    return sys.modules["torch"] if cuda is not None and cuda.is_initialized() else None


def gpu_in(device: DeviceLike) -> int | None:
    """The index of the CUDA device, or None for the CPU. Plain "cuda" is PyTorch's current device, or else 0."""
    name = str(getattr(device, "id", device))
    if name == "cpu":
        return None
    if name == "cuda":
        torch = _started_torch()
        return int(torch.cuda.current_device()) if torch else 0
    if found := re.fullmatch(r"(?:cuda:)?([0-9]{1,4})", name):
        return int(found[1])
    raise InputError(f"device must be 'cpu', 'cuda' or one such as 'cuda:0', not {device!r}")


def device_name(gpu: int | None) -> str:
    return "cpu" if gpu is None else f"cuda:{gpu}"


@functools.cache
def why_gpu_compiles(gpu: int) -> str:
    return _native.why_gpu_compiles(gpu)


def release_gpu_memory() -> None:
    """Gives the driver back the memory that strew keeps for later jobs. Results and samplers keep what they use."""
    _native.release_gpu_memory()


def stream_in(stream: StreamLike) -> Stream:
    if (described := getattr(stream, "__cuda_stream__", None)) is not None:
        handle = (described() if callable(described) else described)[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    try:
        if not isinstance(handle, bool) and 0 <= operator.index(handle) < 2**64:
            return Stream(operator.index(handle) or LEGACY_STREAM, stream)
    except TypeError:
        pass
    raise InputError(f"stream must be a CUDA stream, such as PyTorch's or CuPy's, or its handle; not {stream!r}")


def library_of(array: object) -> str:
    """The name of the package whose current stream the array is used on, or else an empty one."""
    for kind in type(array).__mro__:
        if (name := kind.__module__.partition(".")[0]) in _LIBRARIES:
            return name
    return ""


def stream_of_library(library: str, gpu: int) -> Stream | None:
    """Its current stream on this thread, which during its graph capture is the one that captures."""
    if library == "torch" and (torch := _started_torch()):
        return Stream(torch.cuda.current_stream(gpu).cuda_stream or LEGACY_STREAM)
    if library == "cupy" and (cuda := getattr(sys.modules.get("cupy"), "cuda", None)):
        stream = cuda.get_current_stream(gpu)
        return Stream(stream.ptr or LEGACY_STREAM, stream)
    return None


def current_stream(gpu: int, libraries: Iterable[str] = ()) -> Stream:
    """The current stream of the first of `libraries`. Failing that, of whichever library has left the default one."""
    for library in libraries:
        if stream := stream_of_library(library, gpu):
            return stream
    for library in _LIBRARIES:
        if (stream := stream_of_library(library, gpu)) and stream.handle != LEGACY_STREAM:
            return stream
    return Stream(LEGACY_STREAM)
