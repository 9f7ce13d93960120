"""The few calls in which PyTorch, CuPy and NumPy differ, for checking `Sampler` under each."""

import importlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from timing import seconds_of

Work = Callable[[], object]


class Library(Protocol):
    title: str
    device: str

    def upload(self, values: NDArray[Any]) -> Any: ...
    def download(self, array: Any) -> NDArray[Any]: ...
    def from_dlpack(self, lent: Any) -> Any: ...

    def on_own_stream(self) -> AbstractContextManager[object]:
        """Makes a new stream the current one. It does not wait for the default stream."""

    def stream(self) -> int | None:
        """The current stream's handle."""

    def captured(self, work: Work) -> Work:
        """The replay of a graph that holds the work. Capturing does not run it."""

    def seconds_of(self, work: Work) -> float:
        """From an idle stream until the work's end there, by CUDA events."""


class Torch:
    device = "cuda:0"

    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        if not self.torch.cuda.is_available():
            raise ImportError("PyTorch sees no GPU")
        self.title = f"PyTorch {self.torch.__version__}"

    def upload(self, values: NDArray[Any]) -> Any:
        return self.torch.tensor(values, device=self.device)

    def download(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.cpu().numpy())

    def from_dlpack(self, lent: Any) -> Any:
        return self.torch.from_dlpack(lent)

    def on_own_stream(self) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.torch.cuda.stream(self.torch.cuda.Stream())
        return context

    def stream(self) -> int | None:
        return int(self.torch.cuda.current_stream().cuda_stream)

    def captured(self, work: Work) -> Work:
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            work()
        return lambda: graph.replay()

    def seconds_of(self, work: Work) -> float:
        start, end = (self.torch.cuda.Event(enable_timing=True) for _ in range(2))
        self.torch.cuda.synchronize()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000


class CuPy:
    device = "cuda:0"

    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")
        if not self.cupy.cuda.is_available():
            raise ImportError("CuPy sees no GPU")
        self.title = f"CuPy {self.cupy.__version__}"

    def upload(self, values: NDArray[Any]) -> Any:
        return self.cupy.array(values)

    def download(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())

    def from_dlpack(self, lent: Any) -> Any:
        return self.cupy.from_dlpack(lent)

    def on_own_stream(self) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.cupy.cuda.Stream(non_blocking=True)
        return context

    def stream(self) -> int | None:
        return int(self.cupy.cuda.get_current_stream().ptr)

    def captured(self, work: Work) -> Work:
        stream = self.cupy.cuda.get_current_stream()
        stream.begin_capture()
        try:
            work()
        finally:
            graph = stream.end_capture()
        return lambda: graph.launch(stream)

    def seconds_of(self, work: Work) -> float:
        start, end = self.cupy.cuda.Event(), self.cupy.cuda.Event()
        self.cupy.cuda.get_current_stream().synchronize()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(self.cupy.cuda.get_elapsed_time(start, end)) / 1000


class NumPy:
    """Stands in for the others in a rehearsal. All is on the CPU, and a replay is a call."""

    title, device = "A rehearsal with NumPy, where the CPU stands in for the GPU and its graphs and events", "cpu"

    def upload(self, values: NDArray[Any]) -> Any:
        return values.copy()

    def download(self, array: Any) -> NDArray[Any]:
        return np.array(array)

    def from_dlpack(self, lent: Any) -> Any:
        return np.from_dlpack(lent)

    def on_own_stream(self) -> AbstractContextManager[object]:
        return nullcontext()

    def stream(self) -> int | None:
        return None

    def captured(self, work: Work) -> Work:
        return work

    def seconds_of(self, work: Work) -> float:
        return seconds_of(work)


LIBRARIES: dict[str, Callable[[], Library]] = {"torch": Torch, "cupy": CuPy, "numpy": NumPy}
