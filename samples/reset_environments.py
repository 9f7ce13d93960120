"""Resets the finished environments of a batched simulator from PyTorch, straight into the simulator's own tensors.

    python3 samples/reset_environments.py [ENVIRONMENTS]

On a GPU, a whole step is captured as one CUDA graph, so neither a step nor a reset waits for the host.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import torch

import strew

SCENE = Path(__file__).with_name("kitchen.yaml")
STEPS = 100


class Environments:
    """A toy simulator: objects drift until their episode ends, and are then laid out anew."""

    def __init__(self, count: int, device: str) -> None:
        # Each column keeps one asset, as a simulator with a fixed set of bodies needs.
        self.sampler = strew.Sampler(SCENE, device=device, columns="asset", order="wxyz")
        bodies = len(self.sampler.columns)
        self.count = count
        self.on_gpu = device != "cpu"
        self.poses = torch.zeros((count, bodies, 7), dtype=torch.float32, device=device)
        self.present = torch.zeros((count, bodies), dtype=torch.bool, device=device)  # An episode uses only some.
        self.ok = torch.zeros(count, dtype=torch.bool, device=device)
        self.out = strew.Samples(poses=self.poses, valid=self.present, ok=self.ok)
        self.seeds = torch.arange(count, dtype=torch.int64, device=device)
        self.ages = torch.zeros(count, dtype=torch.int64, device=device)
        self.finished = torch.ones(count, dtype=torch.bool, device=device)
        self.reset()

    def reset(self) -> None:
        """Lays out the finished environments. The others keep their values."""
        stream = torch.cuda.current_stream().cuda_stream if self.on_gpu else None
        self.sampler.sample(self.seeds, out=self.out, mask=self.finished, stream=stream)

    def step(self) -> None:
        """Every tensor is changed in place, since a graph replays on fixed addresses."""
        self.poses[:, :, 0] += 0.001  # Stands for the physics.
        self.ages += 1
        # Episodes differ in length. One whose required layer failed ends at once.
        self.finished[:] = (self.ages >= 10 + self.seeds % 23) | ~self.ok
        self.ages *= ~self.finished
        self.seeds += self.finished * self.count  # Episode e of environment i has the seed i + e * count.
        self.reset()


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """The same work, as the replay of a CUDA graph."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


def simulate(count: int, device: str) -> Environments:
    environments = Environments(count, device)
    environments.step()  # PyTorch loads its kernels on first use, which is best done outside a capture.
    step = captured(environments.step) if environments.on_gpu else environments.step
    for _ in range(STEPS - 1):
        step()
    return environments


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
    device = "cuda:0" if torch.cuda.is_available() else "cpu"
    environments = simulate(count, device)
    resets = int((environments.seeds // count).sum())
    objects = int(environments.present.sum())
    print(f"{count:,} environments on {device}: {resets:,} resets in {STEPS} steps, and {objects:,} objects now")


if __name__ == "__main__":
    main()
