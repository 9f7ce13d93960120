"""strew.typed, against the schema and against mypy."""

import json
import os
import re
import runpy
import subprocess
import sys
import typing
from pathlib import Path

import yaml
from conftest import ROOT

import strew.typed

SCHEMA = json.loads((ROOT / "docs/scene.schema.json").read_text())

GOOD = """
import pathlib
from typing import Any

import numpy as np
import strew
from strew.typed import LayerDict, SceneDict

class Triangle:
    vertices, faces = np.eye(3), [[0, 1, 2]]

trees: LayerDict = {"name": "trees", "count": np.int64(3), "scale": (1, 2), "mask": {"file": np.eye(2)}}
from_memory: strew.SceneDict = {
    "surfaces": {"hill": {"heightmap": np.eye(2), "extent": np.arange(4)}, "deck": {"mesh": Triangle()}},
    "assets": {"rock": {"mesh": pathlib.Path("rock.obj"), "class": "stone"}},
    "layers": [trees],
}
plain = {"layers": [{"name": "trees", "count": 3}]}
loose: dict[str, Any] = {}
for scene in from_memory, plain, loose, "forest.yaml":
    strew.run(scene, progress=True)
strew.run({"layers": [{"name": object()}]})
strew.Scene({"seed": object(), "other": 1})
"""

BAD = [
    {"layer": []},
    {"units": "yards"},
    {"layers": [{"count": 3}]},
    {"layers": [{"name": "it", "spaceing": 3}]},
    {"layers": [{"name": "it", "count": "many"}]},
    {"layers": [{"name": "it", "count": 1.5}]},
    {"layers": [{"name": "it", "zone": {"rectangle": [0, 0, 1, 1]}}]},
    {"layers": [{"name": "it", "density": [2, {"noise": "coarse"}]}]},
    {"layers": [{"name": "it", "assets": {"oak": {"wieght": 2}}}]},
    {"assets": {"oak": {"class": ["tree"]}}},
    {"surfaces": {"hill": {"mesh": 3}}},
]


def test_the_module_is_what_the_schema_gives():
    expected = runpy.run_path(ROOT / "src/python/write_typed.py")["module_for"](SCHEMA)
    assert Path(strew.typed.__file__).read_text() == expected, "run: python3 src/python/write_typed.py"


def test_each_map_has_its_keys_and_their_help():
    text = Path(strew.typed.__file__).read_text()
    for name, schema in ({"scene": SCHEMA} | SCHEMA["definitions"]).items():
        if "properties" in schema:
            typed = getattr(strew.typed, name.title().replace("_", "") + "Dict")
            assert typing.get_type_hints(typed).keys() == schema["properties"].keys()
            assert typed.__required_keys__ == set(schema.get("required", ()))
            assert all(key["description"] in text.replace('\\"', '"') for key in schema["properties"].values())


def test_mypy_takes_the_samples_and_plain_dicts_and_finds_each_mistake():
    samples = [yaml.safe_load(path.read_text()) for path in sorted(ROOT.glob("samples/*.yaml"))]
    assert len(samples) > 5
    lines = [*GOOD.splitlines(), *(f"scene{i}: SceneDict = {scene!r}" for i, scene in enumerate(samples + BAD))]
    Path("scenes.py").write_text("\n".join(lines))
    # The optional libraries are left out, since they take long to read.
    Path("mypy.ini").write_text("[mypy]\n[mypy-geopandas.*,pandas.*,pyarrow.*,pyproj.*,tqdm.*]\nfollow_imports=skip\n")
    found = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "--cache-dir", os.devnull, "scenes.py"],
        env=os.environ | {"MYPYPATH": str(ROOT / "src/python"), "PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    wrong = {int(line) for line in re.findall(r"^scenes\.py:(\d+): error", found.stdout, re.MULTILINE)}
    assert wrong == set(range(len(lines) - len(BAD) + 1, len(lines) + 1)), found.stdout + found.stderr
