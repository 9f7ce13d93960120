"""Cuts a world into windows, and a batch into ranges of seeds. No choice here changes a row."""

import heapq
import math
from itertools import pairwise

from . import _native
from ._arguments import Window

ROWS_PER_PART = 4_000_000  # By an estimate that is seldom too low. A worker holds its part's rows in memory.
PARTS_PER_WORKER = 4
MOST_PARTS = 100_000


def _halves(window: Window, bounds: list[float]) -> tuple[Window, Window] | None:
    """Cut across the longer side of what it holds of `bounds`. The outer edges stay, however far out they are."""
    xmin, ymin, xmax, ymax = window
    left, bottom, right, top = max(xmin, bounds[0]), max(ymin, bounds[1]), min(xmax, bounds[2]), min(ymax, bounds[3])
    x, y = (left + right) / 2, (bottom + top) / 2
    if right - left >= top - bottom and xmin < x < xmax:
        return (xmin, ymin, x, ymax), (x, ymin, xmax, ymax)
    return ((xmin, ymin, xmax, y), (xmin, y, xmax, ymax)) if ymin < y < ymax else None


def windows_of(estimator: _native.RowEstimator, whole: Window, parts: int | None, workers: int) -> list[Window]:
    """They hold each point of `whole` once. The one with the most rows is halved until there are enough."""
    # Every window solves all of a global layer again, so a scene with no others gains nothing by more.
    least = parts or (PARTS_PER_WORKER * workers if estimator.has_local_layers() else 1)
    bounds, rows = estimator.bounds(), estimator.rows(whole)
    # The limit is for rows that no cut parts, such as a million at one point.
    most = parts or min(max(least, 4 * math.ceil(rows / ROWS_PER_PART)), MOST_PARTS)
    heap = [(-rows, whole)]
    while len(heap) < least or (len(heap) < most and -heap[0][0] > ROWS_PER_PART):
        halves = _halves(heap[0][1], bounds)
        if halves is None:
            break
        heapq.heappop(heap)
        for half in halves:
            heapq.heappush(heap, (-estimator.rows(half), half))
    return sorted(window for _, window in heap)


def ranges_of(
    estimator: _native.RowEstimator, seeds: range, window: Window, parts: int | None, workers: int
) -> list[range]:
    scenes = seeds.stop - seeds.start
    by_size = min(math.ceil(scenes * estimator.rows(window) / ROWS_PER_PART), MOST_PARTS)
    count = min(parts or max(PARTS_PER_WORKER * workers, by_size), scenes)
    return [range(first, end) for first, end in pairwise(seeds.start + scenes * i // count for i in range(count + 1))]
