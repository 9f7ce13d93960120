"""samples/reset_environments.py, on the CPU. PyTorch is 300 MB, so NumPy stands in where it is not installed."""

import importlib.util
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import strew


@pytest.fixture
def sample(monkeypatch):
    if importlib.util.find_spec("torch") is None:
        alike = {name: getattr(np, name) for name in ("arange", "bool", "float32", "int64", "ones", "zeros")}
        monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(**alike))
    return runpy.run_path("samples/reset_environments.py")


def test_each_environment_holds_the_scene_of_its_seed_and_has_drifted_since_its_own_reset(sample):
    scene = strew.Scene.load("samples/kitchen.yaml")
    ended = sample["simulate"](24, "cpu")
    seeds, ages, poses, present = map(np.asarray, (ended.seeds, ended.ages, ended.poses, ended.present))
    assert (seeds % 24 == np.arange(24)).all() and seeds.min() >= 48 and len(set(ages)) > 5
    for seed, age, own in zip(seeds, ages, map(np.compress, present, poses, [0] * 24), strict=True):
        placed = strew.run(scene, seed=seed)
        expected = np.column_stack((placed["x"] + 0.001 * age, placed["y"], placed["z"], placed.quaternions("wxyz")))
        assert np.allclose(own[np.argsort(own[:, 1])], expected[np.argsort(expected[:, 1])], atol=1e-5)
