"""Another user of the GPU: CUDA's runtime through ctypes, and arrays that are lent and borrowed by DLPack."""

import ctypes
from contextlib import contextmanager

import numpy as np

import strew

KINDS = {0: "i", 1: "u", 2: "f", 6: "b"}
TO_DEVICE, TO_HOST = 1, 2


def cuda(name, *arguments):
    """Calls the module's own runtime, which is shared in the build folder. Integers are passed as 64 bits."""
    wide = [ctypes.c_uint64(one) if isinstance(one, int) else one for one in arguments]
    assert getattr(ctypes.CDLL(strew._native.__file__), "cuda" + name)(*wide) == 0, name


def made_by(name, *arguments):
    made = ctypes.c_uint64()
    cuda(name, ctypes.byref(made), *arguments)
    return made.value


def free_memory():
    return made_by("MemGetInfo", ctypes.byref(ctypes.c_uint64()))


def new_stream():
    """It is non-blocking, so nothing orders it with another by chance."""
    return made_by("StreamCreateWithFlags", 1)


@contextmanager
def graph_of(stream):
    """Captures the block's work, in the strictest mode, and gives a function that launches it on the stream."""
    graph = ctypes.c_uint64()
    cuda("StreamBeginCapture", stream, 0)
    try:
        yield lambda: cuda("GraphLaunch", made_by("GraphInstantiate", graph, 0), stream)
    finally:
        cuda("StreamEndCapture", stream, ctypes.byref(graph))


class Tensor(ctypes.Structure):
    """DLManagedTensor, of dlpack.h."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
    )


def tensor_in(capsule):
    unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return Tensor.from_address(unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor"))


def pinned(shape, dtype):
    """A copy to or from pinned memory does not make the host wait."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(made_by("MallocHost", size)), dtype).reshape(shape)


def start_download(capsule, stream):
    tensor = tensor_in(capsule)
    host = pinned(tensor.shape[: tensor.ndim], f"{KINDS[tensor.code]}{tensor.bits // 8}")
    cuda("MemcpyAsync", host.ctypes.data, tensor.data + tensor.byte_offset, host.nbytes, TO_HOST, stream)
    return host


def download(capsule, stream=1):
    host = start_download(capsule, stream)
    cuda("StreamSynchronize", stream)
    return host


class Foreign:
    """Another library's array, as before DLPack 1.0. It is written on a stream, and nothing waits for that."""

    NAME = b"dltensor"

    def __init__(self, values, stream=None, step=1, device=0):
        values = np.asarray(values)
        self.stream, self.device, self.asked_for = stream or new_stream(), device, []
        self.data = made_by("Malloc", values.nbytes)
        code = next(code for code, kind in KINDS.items() if kind == values.dtype.kind)
        self.shape = (ctypes.c_int64 * values.ndim)(len(values) // step, *values.shape[1:])
        self.strides = (ctypes.c_int64 * values.ndim)(*(step * one // values.itemsize for one in values.strides))
        self.tensor = Tensor(
            self.data, (2, device), values.ndim, code, 8 * values.itemsize, 1, self.shape, self.strides
        )
        self.source = pinned(values.shape, values.dtype)
        self.write(values)

    def write(self, values):
        self.source[:] = values
        cuda("MemcpyAsync", self.data, self.source.ctypes.data, self.source.nbytes, TO_DEVICE, self.stream)

    def __dlpack_device__(self):
        return 2, self.device

    def __dlpack__(self, stream=None):
        assert stream != 0, "DLPack forbids 0"
        self.asked_for.append(stream)
        if stream != -1:
            event = made_by("EventCreate")
            cuda("EventRecord", event, self.stream)
            cuda("StreamWaitEvent", stream or 1, event, 0)
        wrap = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        return wrap(("PyCapsule_New", ctypes.pythonapi))(ctypes.addressof(self.tensor), self.NAME, None)
