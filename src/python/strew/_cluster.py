"""Starts a local Dask cluster, or joins another."""

import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._extras import extra
from ._native import InputError
from ._progress import Report

with extra("dask", "strew.dask"):
    from dask.system import CPU_COUNT
    from distributed import Client, Future, LocalCluster, Nanny

_SECONDS_BETWEEN_REPORTS = 0.05
_MOST_WORKERS = 8  # By default. Each reads the scene for itself, and places on many threads.


def visible_gpus() -> list[str]:
    """Another process counts them, so that this one can still fork workers that use CUDA."""
    script = "from strew import _native; print(_native.gpu_count())"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    count = int(subprocess.check_output([sys.executable, "-c", script], env=environment))
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    return [name.strip() for name in listed.split(",")[:count]] if listed else [str(i) for i in range(count)]


class _GpuNanny(Nanny):
    """Shows its worker one of the GPUs, also after a restart. A local cluster names its workers 0, 1, 2 and so on."""

    def __init__(self, scheduler: str, *, name: int, gpus: list[str], **options: Any) -> None:
        environment = {"CUDA_VISIBLE_DEVICES": gpus[name % len(gpus)]} if gpus else {}
        super().__init__(scheduler, name=name, env=environment, **options)


def local_cluster(workers: int, gpus: list[str]) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_class=_GpuNanny,
        gpus=gpus,
    )


@contextmanager
def client_for(cluster: Any, workers: int | None, may_use_gpus: bool) -> Iterator[Client]:
    """Closes what it opened, and nothing else."""
    if cluster is not None and workers is not None:
        raise InputError("`workers` is for a local cluster of strew's own; leave it out with `cluster`")
    if isinstance(cluster, Client):
        yield cluster
    elif cluster is not None:
        with Client(cluster, set_as_default=False) as client:
            yield client
    else:
        gpus = visible_gpus() if may_use_gpus else []
        count = workers or len(gpus) or min(CPU_COUNT, _MOST_WORKERS)
        with local_cluster(count, gpus) as local, Client(local, set_as_default=False) as client:
            yield client


def results_of(futures: "list[Future[Any]]", show: Report | None) -> list[Any]:
    """Waits for each in turn: `gather` would log a traceback for every one after Ctrl-C."""
    results = []
    for future in futures:
        while show is not None and not future.done():
            show(sum(one.done() for one in futures) / len(futures))
            time.sleep(_SECONDS_BETWEEN_REPORTS)
        results.append(future.result())
    return results


def count_slots(client: Client) -> tuple[int, int]:
    """How many tasks the cluster runs at once, and the most that one of its machines does. At least 1."""
    by_host = Counter[str]()
    for address, threads in client.nthreads().items():
        by_host[address.rpartition(":")[0]] += threads
    return max(by_host.total(), 1), max(by_host.values(), default=1)
