"""What the simulator counts, through bench/gpu_counts.py."""

import runpy

from conftest import BUILD, ROOT, give_up


def test_a_sample_is_one_launch_that_copies_only_its_seeds(strew, shared, tmp_path):
    if "no CUDA back end" in strew("info").stdout:
        give_up("this build has no CUDA back end")
    simulator = runpy.run_path(ROOT / "bench/gpu_counts.py")["Simulator"](shared / "cudasim/run", BUILD, tmp_path)
    counts = simulator.count_sample(ROOT / "bench/scenes/tabletop.yaml", 32)
    assert (counts["launches"], counts["host_synchronisations"], counts["allocations"]) == (1, 0, 0)
    assert counts["h2d_bytes"] + counts["d2h_bytes"] + counts["d2d_bytes"] <= 32 * 8
