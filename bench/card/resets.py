"""resets.py torch|cupy|numpy [--small]: checks `Sampler` under that library against the CPU's values, and times it."""

import runpy
import statistics
import sys
from pathlib import Path
from typing import Any

import numpy as np
from array_libraries import LIBRARIES, Library, Work
from numpy.typing import NDArray
from timing import ROOT, SMALL, TABLETOP, lacking, median_seconds, require, say

import strew

ENVIRONMENTS = 16 if SMALL else 4096
RUNS = 1 if SMALL else 200
LINE = "{:<54}{:>9.3f}"

Values = dict[str, NDArray[Any]]


class Resets:
    """A sampler, with its seeds, mask and output in the library's own arrays."""

    def __init__(self, library: Library, path: Path) -> None:
        scene = strew.Scene.load(path)
        self.library, self.name = library, path.stem
        self.sampler, self.on_cpu = strew.Sampler(scene, device=library.device), strew.Sampler(scene, device="cpu")
        self.dice = np.random.default_rng(1)
        self.host_seeds = self.dice.integers(0, 2**62, ENVIRONMENTS)
        self.seeds = library.upload(self.host_seeds)
        self.mask = library.upload(np.ones(ENVIRONMENTS, bool))
        # They start with other seeds' values, so that one that is not written shows.
        self.expected: Values = dict(self.on_cpu.sample(np.arange(ENVIRONMENTS)).numpy())
        self.arrays = {name: library.upload(values) for name, values in self.expected.items()}
        self.out = strew.Samples(**self.arrays)

    def sample(self) -> None:
        self.sampler.sample(self.seeds, out=self.out, mask=self.mask, stream=self.library.stream())

    def choose(self, share: float) -> None:
        """Gives new seeds to all, masks out all but a share, and notes what the arrays should then hold."""
        self.host_seeds, mask = self.dice.integers(0, 2**62, ENVIRONMENTS), self.dice.random(ENVIRONMENTS) < share
        self.seeds[...], self.mask[...] = self.library.upload(self.host_seeds), self.library.upload(mask)
        for name, values in self.on_cpu.sample(self.host_seeds).numpy().items():
            self.expected[name] = np.where(mask.reshape(-1, *[1] * (values.ndim - 1)), values, self.expected[name])

    def compare(self, arrays: dict[str, Any], how: str) -> None:
        for name, values in self.expected.items():
            found = self.library.download(arrays[name])
            require(found.tobytes() == values.tobytes(), f"{self.name}'s `{name}` has the CPU's bytes {how}")


def check(resets: Resets) -> None:
    """Only the stream orders these calls and the library's copies."""
    library = resets.library
    resets.choose(1)
    resets.sample()
    resets.compare(resets.arrays, "in the caller's arrays")
    own = resets.sampler.sample(resets.host_seeds)
    resets.compare({name: library.from_dlpack(getattr(own, name)) for name in resets.expected}, "through DLPack")
    resets.choose(0.3)
    resets.sample()
    resets.compare(resets.arrays, "under a mask")
    replay = library.captured(resets.sample)
    for share in 0.5, 0, 1:
        resets.choose(share)
        replay()
        resets.compare(resets.arrays, "from a graph")


def time_resets(resets: Resets) -> None:
    def show(label: str, work: Work) -> None:
        print(LINE.format(label, 1000 * statistics.median(resets.library.seconds_of(work) for _ in range(RUNS))))

    say(
        f"Milliseconds for {ENVIRONMENTS:,} {resets.name} environments, the median of {RUNS} by CUDA events. They "
        "leave out making the sampler and any copy: seeds, mask and poses stay on the GPU, where nothing else runs."
    )
    replay = resets.library.captured(resets.sample)
    resets.choose(1)
    show("all reset by `sample`, with Python's time", resets.sample)
    show("all reset by a graph", replay)
    resets.choose(0.05)
    show("one in 20 reset by a graph", replay)
    out = resets.on_cpu.allocate(ENVIRONMENTS)
    seconds = median_seconds(lambda: resets.on_cpu.sample(resets.host_seeds, out=out), RUNS)
    print(LINE.format("all reset on all CPU threads, with no copy to the GPU", 1000 * seconds))


def check_the_sample_program(library: Library) -> None:
    simulate = runpy.run_path(str(ROOT / "samples/reset_environments.py"))["simulate"]
    found, expected = (library.download(simulate(ENVIRONMENTS, device).poses) for device in (library.device, "cpu"))
    require(found.tobytes() == expected.tobytes(), "samples/reset_environments.py ends with the CPU's poses")
    print("samples/reset_environments.py ends with the CPU's poses.")


def main() -> None:
    try:
        library = LIBRARIES[sys.argv[1]]()
    except ImportError as error:
        lacking(str(error).strip().partition("\n")[0])
    with library.on_own_stream():
        tabletop = Resets(library, TABLETOP)
        for resets in tabletop, Resets(library, ROOT / "samples/kitchen.yaml"):
            check(resets)
        say(f"{library.title}: the CPU's bytes in the caller's arrays, through DLPack, under a mask and from a graph.")
        time_resets(tabletop)
    if sys.argv[1] == "torch":
        check_the_sample_program(library)


if __name__ == "__main__":
    main()
