"""`--memory` holds, or a warning gives the cap and the peak."""

import json
import re

import pytest
from test_many_circles import coast, on_a_grid, scene_of

WARNING = re.compile(r"warning: --memory (\S+) was exceeded, with a peak of ([\d.]+) MB: (.*)")
FLAGS = ("--backend", "cpu", "--threads", "2", "--no-preview")


@pytest.mark.parametrize(
    ("zone", "megabytes", "cause"),
    [
        (lambda: on_a_grid(12, count=40000), 60, "indexes of the scene's zones"),
        (lambda: {"polygon": coast(100000)}, 24, "before any work began"),
    ],
)
def test_an_exceeded_cap_is_reported_with_the_true_peak(strew, zone, megabytes, cause):
    shape = zone()
    if "points" in shape:
        strew.write("centres.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in shape.pop("points")))
        shape["file"] = "centres.csv"
    strew.write("scene.yaml", scene_of(shape, density=0.001))
    command = ("run", "scene.yaml", "-o", "out", "--memory", f"{megabytes}M", *FLAGS)
    warnings = WARNING.findall(strew(*command).stderr)
    assert cause in warnings[0][2]
    cap, peak, _ = warnings[-1]
    assert cap == f"{megabytes}M" and float(peak) > megabytes
    assert float(peak) == pytest.approx(strew.peak_memory(*command) / 2**20, rel=0.15)
    assert "memory" not in json.dumps(json.loads((strew.folder / "out/manifest.json").read_text())["warnings"])
    assert WARNING.search(strew("verify", "out", "--memory", "8M").stderr)


def test_a_cap_that_holds_gets_no_warning(strew):
    strew.write("scene.yaml", scene_of(on_a_grid(12, count=10000), density=0.05))
    command = ("run", "scene.yaml", "-o", "out", "--memory", "128M", *FLAGS)
    assert strew.peak_memory(*command) < 128 << 20
    assert "--memory" not in strew(*command).stderr
    assert "--memory" not in strew("verify", "out", "--memory", "128M").stderr
