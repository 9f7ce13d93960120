"""Scenes, and ways to read and edit folders, that the tests of outputs share."""

import csv
import resource

import numpy as np
from numpy.lib import recfunctions

HOSTILE = ["</script><b>", '=1+1 "ä😀" \\n', "a'); DROP TABLE placements;--", "7 ]]> &amp; {0} @x@\n\tend_header"]

GROVE = {
    "seed": 3,
    "surfaces": {"slope": {"plane": [[0, 0, 1], [10, 0, 3], [0, 10, 2]]}},
    "assets": {
        "fir": {"radius": 0.6, "height": 5, "model": "/Game/Fir.Fir", "class": "tree"},
        "log": {"radius": 0.2, "height": 2, "rotate": [0, 90, 0]},
        "crate": {"size": [1, 0.5], "z": [-0.2, 0.4], "class": "prop"},
    },
    "layers": [
        {"name": "firs", "zone": {"rect": [-20, 0, 20, 30]}, "assets": "fir", "density": 0.03, "scale": [0.5, 1.5]},
        {"name": "litter", "zone": {"rect": [-20, 0, 20, 30]}, "assets": ["log", "crate"], "count": 40, "align": 1},
        {"name": "marks", "at": [[30, 1], [31, 2]]},
    ],
}


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def files_up_to(size):
    """For `preexec_fn`."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def save_rows(output, rows):
    np.save(output.folder / "placements.npy", rows)
    output.rows = rows
    return output


def as_batch(strew, scene, seeds):
    """One folder with the rows of a run for each seed. Its digest is the last run's, so it needs --edited."""
    outputs = [strew.place(scene, "--seed", seed, "--no-preview") for seed in seeds]
    parts = [
        recfunctions.append_fields(output.rows, "scene", np.full(len(output.rows), seed, "<u8"), usemask=False)
        for output, seed in zip(outputs, seeds, strict=True)
    ]
    return save_rows(outputs[-1], np.concatenate(parts))
