"""counters.py FOLDER: what Nsight Compute measures of the slowest kernels of a `sample`, and of some stored scenes."""

import csv
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from large_scenes import StoredScene
from timing import TABLETOP, require, say

import strew

SCENES = ("meadow", "level", "tiers")
MAX_LAUNCHES, SHOWN = 60, 3

DURATION = "gpu__time_duration.sum"
METRICS = {
    "launch__registers_per_thread": "registers",
    "sm__warps_active.avg.pct_of_peak_sustained_active": "occupancy %",
    "sm__throughput.avg.pct_of_peak_sustained_elapsed": "compute %",
    "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed": "memory %",
}
LINE = "{:<10}{:<34}{:>9}{:>9}" + "{:>13}" * len(METRICS)

Launch = dict[str, str]


def launches_of(*arguments: str) -> list[Launch]:
    """Runs this script under ncu, which leaves the card's clocks as they are."""
    ncu = ["ncu", "--clock-control=none", "--csv", "--page=raw", "--print-units=base", f"--launch-count={MAX_LAUNCHES}"]
    words = [*ncu, f"--metrics={','.join([DURATION, *METRICS])}", sys.executable, __file__, "--work", *arguments]
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    rows = csv.DictReader(line for line in done.stdout.splitlines() if line.startswith('"'))
    launches = [row for row in rows if row["ID"]]  # The row of units has none.
    require(done.returncode == 0 and launches, f"ncu measures some launches:\n{done.stdout[-2000:]}")
    return launches


def number_in(launch: Launch, metric: str) -> float:
    text = launch.get(metric, "").replace(",", "")
    return float(text if re.fullmatch(r"[\d.]+", text) else "nan")


def show(title: str, launches: list[Launch]) -> None:
    def nanoseconds_of(some: list[Launch]) -> float:
        return sum(number_in(launch, DURATION) for launch in some)

    by_kernel = defaultdict(list)
    for launch in launches:
        by_kernel[launch["Kernel Name"].partition("(")[0].rpartition("::")[2][:32]].append(launch)
    for name, own in sorted(by_kernel.items(), key=lambda entry: -nanoseconds_of(entry[1]))[:SHOWN]:
        longest = max(own, key=lambda launch: number_in(launch, DURATION))
        figures = (f"{number_in(longest, metric):.0f}" for metric in METRICS)
        print(LINE.format(title, name, len(own), f"{nanoseconds_of(own) / 1e6:.3f}", *figures))


def work(what: str) -> None:
    if what == "sample":
        strew.Sampler(TABLETOP, device="cuda:0").sample(list(range(4096))).numpy()
    else:
        StoredScene(Path(what)).on_gpu()


def main() -> None:
    say(
        f"The slowest kernels among the first {MAX_LAUNCHES} launches, and the counters of each one's longest launch. "
        "ncu runs each launch alone with cold caches, so the times leave out the host, copies and any overlap."
    )
    print(LINE.format("scene", "kernel", "launches", "ms", *METRICS.values()))
    show("sample", launches_of("sample"))
    for folder in (Path(sys.argv[1], "large", name) for name in SCENES):
        if folder.exists():
            show(folder.name, launches_of(str(folder)))


if __name__ == "__main__":
    work(sys.argv[2]) if sys.argv[1] == "--work" else main()
