"""Runs and batches."""

import os
import warnings
from collections.abc import Iterable

from . import _folders, _native
from ._arguments import Backend, PathLike, formats_in, request_for
from ._batches import seeds_in
from ._devices import DeviceLike, gpu_in
from ._native import InputError
from ._progress import ProgressLike, showing
from ._result import Result
from ._scene import Scene, SceneLike, scene_from
from ._sources import InMemory, OnGpu, Source
from ._troubles import StrewWarning, report, warn_if_gpu_compiles


def run(
    scene: SceneLike,
    out: PathLike | None = None,
    *,
    seed: int | None = None,
    window: Iterable[float] | None = None,
    backend: Backend = "auto",
    device: DeviceLike = None,
    threads: int = 0,
    memory: int | str | None = None,
    strict: bool = False,
    formats: str | Iterable[str] = (),
    preview: bool = True,
    resume: bool = False,
    progress: ProgressLike = False,
) -> Result:
    """Places a scene in memory, or into the folder `out`.

    `progress=True` shows a bar. A function in its place is called now and then with the share that is done, from 0 to
    1, and what it raises stops the run. The other arguments are the flags of `strew run`.
    """
    request = request_for(seed, None, window, backend, threads, memory, _gpu_for(backend, device))
    return _place(scene_from(scene), request, False, out, strict, formats_in(formats), preview, resume, progress)


def batch(
    scene: SceneLike,
    seeds: Iterable[int],
    out: PathLike | None = None,
    *,
    window: Iterable[float] | None = None,
    backend: Backend = "auto",
    device: DeviceLike = None,
    threads: int = 0,
    memory: int | str | None = None,
    strict: bool = False,
    formats: str | Iterable[str] = (),
    preview: bool = True,
    resume: bool = False,
    progress: ProgressLike = False,
) -> Result:
    """Places a scene once for each seed, in their order. Rows and refusals gain `scene`, which is the seed."""
    seeds = seeds_in(seeds)
    if isinstance(seeds, list) and len(set(seeds)) < len(seeds):
        warnings.warn("some seeds are listed more than once, and each is placed only once", StrewWarning, stacklevel=2)
        seeds = list(dict.fromkeys(seeds))
    request = request_for(None, seeds, window, backend, threads, memory, _gpu_for(backend, device))
    return _place(scene_from(scene), request, True, out, strict, formats_in(formats), preview, resume, progress)


def _gpu_for(backend: Backend, device: DeviceLike) -> int:
    gpu = 0 if device is None else gpu_in(device)
    if gpu is None:
        raise InputError("device says which GPU to use; for the CPU, give backend='cpu'")
    if backend == "cuda":
        warn_if_gpu_compiles(gpu, stacklevel=4)
    return gpu


def _place(
    scene: Scene,
    request: _native.Request,
    is_batch: bool,
    out: PathLike | None,
    strict: bool,
    formats: list[str],
    preview: bool,
    resume: bool,
    progress: ProgressLike,
) -> Result:
    if out is not None and not isinstance(out, str | os.PathLike):
        raise InputError(f"`out` must be a path, not {out!r}; give a seed as seed=...")
    if out is None and (formats or resume):
        raise InputError("`formats` and `resume` need a folder; give `out`")
    with scene._naming_places(), showing(progress) as show:
        if out is None and request.needs_gpu and not is_batch:
            on_gpu = _native.solve_on_device(scene._model(), request, show)
            summary = on_gpu.summary
            source: Source = OnGpu(on_gpu, scene)
        elif out is None:
            placed = _native.solve(scene._model(), request, show)
            summary = placed.summary
            source = InMemory(placed, scene, is_batch)
        else:
            summary = _native.write(scene._model(), request, out, formats, bool(preview), bool(resume), show)
            source = _folders.source_in(out)
    result = Result(source, request.gpu if summary.backend == "cuda" else None)
    why_cpu = [f"`auto` took the CPU: {summary.why_no_gpu}"] if summary.why_no_gpu else []
    report(result, scene, summary.warnings + why_cpu, summary.troubles, summary.dropped, strict)
    return result
