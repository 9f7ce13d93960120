"""What the checks on a card share: clocks, their one flag, and the way to say that something is lacking."""

import ctypes
import statistics
import sys
import textwrap
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import strew
from strew import _native

ROOT = Path(__file__).resolve().parents[2]
TABLETOP = ROOT / "bench/scenes/tabletop.yaml"

SMALL = "--small" in sys.argv  # A rehearsal, on a simulator.

warnings.simplefilter("ignore", strew.StrewWarning)


def say(paragraph: str) -> None:
    print(textwrap.fill(paragraph, 120))


def lacking(what: str) -> NoReturn:
    """Makes gpu-check report the step as not run."""
    print(what)
    sys.exit(77)


def require(holds: object, claim: str) -> None:
    if not holds:
        raise SystemExit(f"WRONG: it is not so that {claim}")


def wait_for_gpu() -> None:
    runtime = ctypes.CDLL(_native.__file__)  # It finds the functions of the shared runtime that the module loaded.
    require(runtime.cudaDeviceSynchronize() == 0, "the GPU's work ends without an error")


def seconds_of(work: Callable[[], object]) -> float:
    """By the host's clock. What `work` returns is freed after the clock stops."""
    started = time.perf_counter()
    kept = work()
    seconds = time.perf_counter() - started
    del kept
    return seconds


def median_seconds(work: Callable[[], object], runs: int, budget: float = 2) -> float:
    """Of so many runs, or of those that start within the budget of seconds."""
    times = [seconds_of(work)]
    while not SMALL and len(times) < runs and sum(times) < budget:
        times.append(seconds_of(work))
    return statistics.median(times)
