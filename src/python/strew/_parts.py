"""A cluster's output folder: a Parquet file of rows and one of refusals for each part, and one manifest."""

import copy
import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from . import _native, _parquet
from ._columns import BATCH_REFUSAL, REFUSAL, Manifest, Records, attributes_in, fields_of, row_type
from ._native import InputError, displaced_warning
from ._sources import Stored, read_manifest

TABLES = ("placements", "refusals")
SCENE_FILES = ("scene.yaml", "resolved.json", "resolved.bin", "looks.bin")
_STAGING = ".strew-parts-"


def file_of(index: int) -> str:
    return f"part-{index:06}.parquet"


class Parts(Stored):
    """Reads all of a table into memory, in the single run's order."""

    def rows(self) -> Records:
        return self._read("placements", "placed", row_type(attributes_in(self._manifest), "seeds" in self._manifest))

    def refusals(self) -> Records:
        return self._read("refusals", "refused", BATCH_REFUSAL if "seeds" in self._manifest else REFUSAL)

    def has_scene(self) -> bool:
        """Earlier releases did not store it."""
        return "resolved_digest" in self._manifest["scene"]

    def model(self) -> _native.Model | None:
        model = _native.read_resolved_scene(self.folder) if self.has_scene() else None
        self.check_unchanged()
        return model

    def _read(self, table: str, count: str, dtype: np.dtype[np.void]) -> Records:
        self.check_unchanged()
        parts = self._manifest["parts"]
        records, first = np.empty(sum(part[count] for part in parts), dtype), 0
        for part in parts:
            _parquet.read(self.folder / table / part["file"], records[first : first + part[count]], self._manifest)
            first += part[count]
        if "scene" in fields_of(records):
            return records
        return records[np.lexsort((records["id"], records["layer"]))]


def _sum_of_layer(parts: list[Manifest]) -> Manifest:
    layer = copy.deepcopy(parts[0])
    for key in ("requested", "placed", "relaxed", "refused"):
        layer[key] = sum(part[key] for part in parts)
    reasons = sum((Counter(part["reasons"]) for part in parts), Counter[str]())
    layer["reasons"] = dict(sorted(reasons.items(), key=lambda entry: (-entry[1], entry[0])))
    for name, counts in layer["assets"].items():
        for key in counts:
            counts[key] = sum(part["assets"][name][key] for part in parts)
    layer["advice"] = next((part["advice"] for part in parts if part["refused"]), "")
    if displaced := sum(part.get("displaced", 0) for part in parts):
        layer["displaced"] = displaced
    return layer


def _displaced_warnings(manifest: Manifest) -> list[str]:
    return [displaced_warning(one["name"], one["displaced"]) for one in manifest["layers"] if "displaced" in one]


def sum_of(parts: list[Manifest]) -> Manifest:
    """It has no `digest`, which would take all rows in one order, and its `window` is still the first part's."""
    for key in ("version", "layout"):
        if any(part[key] != parts[0][key] for part in parts):
            raise RuntimeError(f"the workers differ in the manifest's `{key}`; give all the same release of strew")
    manifest = {key: value for key, value in parts[0].items() if key not in ("digest", "run")}
    manifest["layers"] = [_sum_of_layer(list(own)) for own in zip(*(part["layers"] for part in parts), strict=True)]
    of_the_scene = [warning for warning in parts[0]["warnings"] if warning not in _displaced_warnings(parts[0])]
    manifest["warnings"] = of_the_scene + _displaced_warnings(manifest)
    cut_by = "seeds" if "seeds" in manifest else "window"
    if cut_by == "seeds":
        manifest["seeds"] = [parts[0]["seeds"][0], parts[-1]["seeds"][1]]
        manifest["dropped"] = [scene for part in parts for scene in part["dropped"]]
    manifest["parts"] = [
        {"file": file_of(index), cut_by: part[cut_by], "digest": part["digest"]}
        | {key: sum(layer[key] for layer in part["layers"]) for key in ("placed", "refused")}
        for index, part in enumerate(parts)
    ]
    runs = [part["run"] for part in parts]
    shown = next((run for run in runs if run["backend"] == "cuda"), runs[0])
    manifest["run"] = shown | {
        "seconds": {key: sum(run["seconds"][key] for run in runs) for key in shown["seconds"]},
        "layers": [
            max(own, key=lambda layer: (layer["engine"] != "none", layer["seconds"]))
            | {"seconds": sum(layer["seconds"] for layer in own)}
            for own in zip(*(run["layers"] for run in runs), strict=True)
        ],
    }
    return manifest


def _check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder}: is a file; the output needs a folder")
    if all(entry.name.startswith(_STAGING) for entry in folder.iterdir()):
        return
    with suppress(InputError):
        if "parts" in read_manifest(folder):
            return
    raise InputError(f"{folder}: holds files and is not an output of strew.dask, so it is left alone; choose another")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder` for the workers to write in. It takes the place of any that a killed run left."""
    _check_replaceable(folder)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(_STAGING + "*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    staging = Path(tempfile.mkdtemp(prefix=_STAGING, dir=folder))
    try:
        staging.chmod(folder.stat().st_mode)
        for table in TABLES:
            (staging / table).mkdir()
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def commit(staging: Path, manifest: Manifest, scene_text: bytes, model: _native.Model) -> None:
    """The manifest is the first to go and the last to come, so a folder that has one is whole."""
    as_of_one_run = manifest | {"digest": "", "scene": {"digest": "", "resolved_digest": ""}}
    resolved_digest = _native.write_stored_scene(model, json.dumps(as_of_one_run), staging)
    manifest["scene"] = manifest["scene"] | {"resolved_digest": resolved_digest}
    (staging / "scene.yaml").write_bytes(scene_text)
    (staging / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    names = [*TABLES, *SCENE_FILES, "manifest.json"]
    for name in reversed(names):
        with suppress(FileNotFoundError):
            (staging.parent / name).rename(staging / f"earlier-{name}")
    _native.remove_exports(staging.parent)
    for name in names:
        if (staging / name).exists():
            (staging / name).rename(staging.parent / name)
