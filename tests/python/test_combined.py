"""STREW_TEST_SCENES says how many scenes, and STREW_TEST_FIRST_SCENE the first seed."""

import os

import pytest
from combined import combined_scene

import strew

FIRST = int(os.environ.get("STREW_TEST_FIRST_SCENE", "0"))


@pytest.mark.filterwarnings("ignore::strew.StrewWarning")
@pytest.mark.parametrize(("backend", "usual"), [("cpu", 60), pytest.param("cuda", 12, marks=pytest.mark.cuda)])
def test_the_back_ends_agree_on_scenes_of_combined_rules_and_verify_accepts_them(backend, usual):
    faults, reasons, placed = [], set(), 0
    seeds = range(FIRST, FIRST + int(os.environ.get("STREW_TEST_SCENES", usual)))
    for seed in seeds:
        scene = strew.Scene(combined_scene(seed))
        try:
            result = strew.run(scene, "out", backend=backend, preview=False)
        except RuntimeError as error:
            (pytest.fail if "STREW_NO_SKIPS" in os.environ or backend == "cpu" else pytest.skip)(str(error))
        if result.manifest["digest"] != strew.run(scene, backend="reference").manifest["digest"]:
            faults.append(f"seed {seed}: the back ends differ")
        faults += [f"seed {seed}: {violation}" for violation in strew.verify(result).violations[:3]]
        reasons |= set(result.refusals["reason"])
        placed += len(result)
    assert not faults, "\n".join(faults)
    assert placed > 50 * len(seeds) and {"no_ground", "grounding", "headroom", "obstacle", "collision"} <= reasons
