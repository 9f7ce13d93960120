"""Prints how time and memory grow with the number of objects, and plots the time as SVG."""

import argparse
import math
import tempfile
from pathlib import Path

from runs import Run, time_run

ASSETS = "assets: {car: {size: [4.5, 1.8]}, pebble: {radius: 0.1}, boulder: {radius: 10}}"

# The side of the square that holds a million, the layer's keys, and the line's colour.
SCENES = {
    "fill": (1255, "fill: true, spacing: 1", "#0072b2"),
    "count": (1600, "count: {objects}, spacing: 1", "#009e73"),
    "boxes": (4811, "count: {objects}, assets: car, contain: pivot", "#d55e00"),
    "sizes 1:100": (700, "count: {objects}, assets: {{pebble: 10000, boulder: 1}}", "#cc79a7"),
}
POWERS = (4, 5, 6, 7)


def median_run(name: str, objects: int, folder: Path, repeats: int) -> Run:
    million, keys, _ = SCENES[name]
    side = million * math.sqrt(objects / 1e6)
    layer = f"name: it, zone: {{rect: [0, 0, {side}, {side}]}}, {keys.format(objects=objects)}"
    (folder / "scene.yaml").write_text(f"{ASSETS}\nlayers: [{{{layer}}}]")
    runs = [time_run(folder / "scene.yaml", folder / "out", "--no-preview") for _ in range(repeats)]
    return sorted(runs, key=lambda run: run.solve)[repeats // 2]


def plot(lines: dict[str, list[Run]]) -> str:
    def x_of(objects: float) -> int:
        return round(70 + 140 * (math.log10(objects) - POWERS[0]))

    def y_of(seconds: float) -> int:
        return round(30 + 70 * (1 - math.log10(seconds)))

    left, right = x_of(10 ** POWERS[0]), x_of(10 ** POWERS[-1])
    parts = ['<rect width="600" height="360" fill="white"/>', f'<text x="{left}" y="18">solve, against objects</text>']
    for seconds, label in ((10, "10 s"), (1, "1 s"), (0.1, "100 ms"), (0.01, "10 ms"), (0.001, "1 ms")):
        parts.append(f'<path d="M{left} {y_of(seconds)}H{right}" stroke="#ddd"/>')
        parts.append(f'<text x="{left - 8}" y="{y_of(seconds) + 4}" text-anchor="end">{label}</text>')
    parts += [f'<text x="{x_of(10**power)}" y="348" text-anchor="middle">{10**power:,}</text>' for power in POWERS]
    for rank, (name, runs) in enumerate(sorted(lines.items(), key=lambda line: -line[1][-1].solve)):
        points = " ".join(f"{x_of(run.placed)},{y_of(run.solve)}" for run in runs)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{SCENES[name][2]}" stroke-width="2"/>')
        parts.append(f'<text x="{right + 10}" y="{90 + 18 * rank}" fill="{SCENES[name][2]}">{name}</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="360" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    lines = {}
    print(f"{'solve ms, peak MB':18}" + "".join(f"{10**power:16,}" for power in POWERS))
    for name in SCENES:
        with tempfile.TemporaryDirectory() as folder:
            lines[name] = [median_run(name, 10**power, Path(folder), arguments.repeats) for power in POWERS]
        print(f"{name:18}" + "".join(f"{1000 * run.solve:10.1f}{run.peak_bytes / 1e6:6.0f}" for run in lines[name]))
    if arguments.plot:
        arguments.plot.write_text(plot(lines))


if __name__ == "__main__":
    main()
