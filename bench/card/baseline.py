"""baseline.py [--small]: times our own rejection sampler in PyTorch on the tabletop, and verifies its output."""

import tempfile
from pathlib import Path

from timing import SMALL, TABLETOP, lacking, median_seconds, require, say

import strew

try:
    import torch
    from rejection import CANDIDATES, ROUNDS, Layouts, RejectionSampler
except ImportError as error:
    lacking(str(error))

ENVIRONMENTS = 64 if SMALL else 4096
RUNS = 9
LINE = "{:<40}{:>9}{:>17}"


def check(device: str, by_circles: bool) -> None:
    sampler = RejectionSampler(device, by_circles)

    def sample() -> Layouts:
        layouts = sampler.sample(ENVIRONMENTS)
        if device != "cpu":
            torch.cuda.synchronize()
        return layouts

    layouts = sample()
    with tempfile.TemporaryDirectory() as folder:
        layouts.write_csv(Path(folder, "placed.csv"))
        verdict = strew.verify(TABLETOP, Path(folder, "placed.csv"))
    require(verdict.ok and verdict.checked == int(layouts.placed.sum()) > 0, f"the baseline is legal: {verdict}")
    label = "ours in PyTorch, by " + ("bounding circles" if by_circles else "footprints")
    print(LINE.format(label, f"{1000 * median_seconds(sample, RUNS):,.1f}", f"{layouts.placed.float().mean():.2%}"))


def main() -> None:
    device = "cuda:0" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(1)
    say(
        f"A baseline that we wrote, and no other project's: plain rejection sampling in eager PyTorch on {device}, "
        f"with up to {CANDIDATES * ROUNDS} draws for each object. Milliseconds for {ENVIRONMENTS:,} tabletops, the "
        f"median of up to {RUNS}. They leave out the first call and making quaternions. It is not compiled or tuned."
    )
    print(LINE.format("", "ms", "objects placed"))
    for by_circles in False, True:
        check(device, by_circles)
    valid = strew.Sampler(TABLETOP, device="cpu").sample(list(range(ENVIRONMENTS))).numpy()["valid"]
    print(f"`strew verify` finds every placed object legal. strew places {valid.mean():.2%}.")


if __name__ == "__main__":
    main()
