"""Spreads a world's windows, or a batch's seeds, over a Dask cluster, and writes partitioned Parquet.

`cluster` is a scheduler's address, a cluster or a client. Its workers must see the scene's files and `out` at the same
paths as the caller. By default `workers` processes are started on this machine, one for each GPU if it has any.
"""

import os
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import _cluster, _folders, _geo, _native, _parquet, _parts, _shares
from ._arguments import EVERYWHERE, Backend, PathLike, Window, optional_number, request_for, window_in
from ._batches import is_plain_range
from ._columns import Manifest
from ._native import InputError
from ._progress import ProgressLike, Report, showing
from ._result import Result
from ._scene import Scene, SceneLike, scene_from
from ._sources import InMemory
from ._troubles import report

__all__ = ["batch", "run"]


@dataclass(frozen=True)
class _Task:
    seed: int | None
    seeds: range | None
    window: Window | None
    backend: Backend
    threads: int
    memory: int | str | None

    def request(self) -> _native.Request:
        return request_for(self.seed, self.seeds, self.window, self.backend, self.threads, self.memory)


def run(
    scene: SceneLike,
    out: PathLike,
    *,
    cluster: Any = None,
    workers: int | None = None,
    parts: int | None = None,
    seed: int | None = None,
    window: Iterable[float] | None = None,
    backend: Backend = "auto",
    threads: int = 0,
    memory: int | str | None = None,
    strict: bool = False,
    progress: ProgressLike = False,
) -> Result:
    """Gives the rows of `strew.run`, from `parts` windows. `threads` and `memory` are for each of them."""
    whole = _Task(seed, None, window_in(window), backend, threads, memory)
    return _spread(scene_from(scene), whole, Path(out).absolute(), cluster, workers, parts, strict, progress)


def batch(
    scene: SceneLike,
    seeds: range,
    out: PathLike,
    *,
    cluster: Any = None,
    workers: int | None = None,
    parts: int | None = None,
    window: Iterable[float] | None = None,
    backend: Backend = "auto",
    threads: int = 0,
    memory: int | str | None = None,
    strict: bool = False,
    progress: ProgressLike = False,
) -> Result:
    """Gives the rows of `strew.batch`, from `parts` ranges of seeds. `threads` and `memory` are for each of them."""
    if not is_plain_range(seeds):
        raise InputError(f"seeds must be a range of seeds from 0 up with no step, such as range(100), not {seeds!r}")
    whole = _Task(None, seeds, window_in(window), backend, threads, memory)
    return _spread(scene_from(scene), whole, Path(out).absolute(), cluster, workers, parts, strict, progress)


def _place_part(scene: Scene, task: _Task, staging: Path, name: str, neighbours: int) -> Manifest:
    """On a worker. A part that is placed twice, after a worker was lost, replaces its files with the same."""
    if not staging.is_dir():
        raise _native.InputError(f"{staging.parent}: a worker does not see this folder; `out` must be on a shared disk")
    task = replace(task, threads=task.threads or max(len(os.sched_getaffinity(0)) // neighbours, 1))
    with scene._naming_places():
        part = InMemory(_native.solve(scene._model(), task.request()), scene, task.seeds is not None)
    manifest, start = part.manifest(), time.perf_counter()
    _parquet.write(part.rows(), staging / "placements" / name, manifest, part.model(), staging)
    _parquet.write(part.refusals(), staging / "refusals" / name, manifest, None, staging)
    manifest["run"]["seconds"]["write"] = time.perf_counter() - start
    return manifest


def _own_copy(scene: Scene) -> Scene:
    """As a task's result, a scene is read once by each worker, and unlike scattered data it survives their loss."""
    return scene


def _cut(scene: Scene, whole: _Task, parts: int | None, slots: int) -> list[_Task]:
    with scene._naming_places():
        estimator, within = _native.RowEstimator(scene._model()), whole.window or EVERYWHERE
        if whole.seeds is None:
            return [replace(whole, window=window) for window in _shares.windows_of(estimator, within, parts, slots)]
        return [
            replace(whole, seeds=seeds) for seeds in _shares.ranges_of(estimator, whole.seeds, within, parts, slots)
        ]


def _place_parts(
    client: Any, scene: Scene, whole: _Task, parts: int | None, staging: Path, show: Report | None
) -> list[Manifest]:
    slots, neighbours = _cluster.count_slots(client)
    tasks, job = _cut(scene, whole, parts, slots), uuid.uuid4().hex
    shared = client.submit(_own_copy, scene, key=("strew-scene", job))
    futures = [
        client.submit(_place_part, shared, task, staging, _parts.file_of(i), neighbours, key=("strew-part", job, i))
        for i, task in enumerate(tasks)
    ]
    try:
        return _cluster.results_of(futures, show)
    finally:
        client.cancel([shared, *futures])


def _spread(
    scene: Scene,
    whole: _Task,
    out: Path,
    cluster: Any,
    workers: int | None,
    parts: int | None,
    strict: bool,
    progress: ProgressLike,
) -> Result:
    whole.request()  # Bad arguments fail here, before a cluster starts.
    _geo.system_of(scene._model().crs, scene._model().units, stacklevel=4)  # So does a `crs` that no part could name.
    workers, parts = optional_number("workers", workers, least=1), optional_number("parts", parts, least=1)
    _native.check_inputs_survive(scene._model(), out)
    may_use_gpus = whole.backend in ("auto", "cuda")
    with (
        showing(progress) as show,
        _parts.staged(out) as staging,
        _cluster.client_for(cluster, workers, may_use_gpus) as client,
    ):
        manifest = _parts.sum_of(_place_parts(client, scene, whole, parts, staging, show))
        manifest.pop("window", None)
        if whole.window is not None:
            manifest["window"] = whole.window
        _parts.commit(staging, manifest, scene._text, scene._model())
    result = _folders.open(out)
    troubles = [(layer["name"], layer["refused"], layer["advice"]) for layer in manifest["layers"] if layer["refused"]]
    report(result, scene, manifest["warnings"], troubles, len(manifest.get("dropped", ())), strict)
    return result
