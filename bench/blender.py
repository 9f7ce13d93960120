"""Times the Blender extension, from the call of Scatter until Blender has evaluated the instances. The aim is 3 s.

./dev blender && PYTHON_WITH_BPY bench/blender.py build/blender/strew-*-blender.zip
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

SIDE = 2000  # Metres.
SQUARES = 256  # Along each side of the terrain.


def build_scene(bpy: Any) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True)
    settings = bpy.context.scene.strew
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=SQUARES, y_subdivisions=SQUARES, size=SIDE)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = 30 * np.sin(vertex.co.x / 130) * np.cos(vertex.co.y / 170)
    settings.ground.add().object = bpy.context.object
    layer = settings.layers.add()
    layer.name, layer.assets = "trees", bpy.data.collections.new("Trees")
    for radius in (0.8, 1, 1.2):
        bpy.ops.mesh.primitive_cone_add(vertices=12, radius1=radius, depth=8)
        layer.assets.objects.link(bpy.context.object)
    layer.spacing, layer.slope, layer.scale, layer.grounding = 2, (0, 0.6), (0.8, 1.2), "bounds_bottom"
    layer.count, layer.density = 200_000, 0.064
    return layer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    archive = parser.parse_args().archive.resolve()
    with tempfile.TemporaryDirectory() as profile:
        os.environ["BLENDER_USER_RESOURCES"] = profile
        import bpy

        bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
        lines = ["| request | instances | seconds | processor seconds |", "|---|---|---|---|"]
        for amount, noise in (("COUNT", 0), ("DENSITY", 0.1)):
            layer = build_scene(bpy)
            layer.amount, layer.noise = amount, noise
            start, processor_start = time.perf_counter(), time.process_time()
            bpy.ops.strew.scatter()
            graph = bpy.context.evaluated_depsgraph_get()
            seconds, processor = time.perf_counter() - start, time.process_time() - processor_start
            count = sum(each.is_instance for each in graph.object_instances)
            request = amount.lower() + (" with noise" if noise else "")
            lines.append(f"| {request} | {count:,} | {seconds:.2f} | {processor:.2f} |")
        print(f"\nBlender {bpy.app.version_string}\n", *lines, sep="\n")


if __name__ == "__main__":
    main()
