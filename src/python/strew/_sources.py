"""Where a result's rows, refusals and manifest come from. Each is asked for at most once, when it is first needed."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from . import _native
from ._arrays import DeviceArray
from ._columns import ROW, Manifest, Records, parse_refusals, row_type
from ._native import InputError
from ._scene import Scene


class Source(Protocol):
    def manifest(self) -> Manifest: ...
    def rows(self) -> Records: ...
    def refusals(self) -> Records: ...
    def model(self) -> _native.Model | None: ...


def _manifest_in_memory(text: str) -> Manifest:
    manifest: Manifest = json.loads(text)
    del manifest["scene"]["resolved_digest"]  # It is of a file.
    return manifest


@dataclass
class InMemory:
    placed: _native.Placed
    scene: Scene
    is_batch: bool

    def manifest(self) -> Manifest:
        return _manifest_in_memory(self.placed.manifest())

    def rows(self) -> Records:
        rows: Records = self.placed.rows().view(row_type(tuple(self.scene.attributes), self.is_batch))
        return rows

    def refusals(self) -> Records:
        return parse_refusals(self.placed.refusals(), self.manifest())

    def model(self) -> _native.Model:
        return self.scene._model()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unpickled, (self.manifest(), self.rows(), self.refusals(), self.scene)


@dataclass
class OnGpu:
    """Only `rows` and the digest in `manifest` bring the rows to the host."""

    placed: _native.DeviceResult
    scene: Scene

    def manifest(self, with_digest: bool = True) -> Manifest:
        return _manifest_in_memory(self.placed.manifest(self.model(), with_digest))

    def rows(self) -> Records:
        rows = np.empty(len(self.placed), row_type(tuple(self.scene.attributes), is_batch=False))
        self.placed.copy_rows(rows.view(np.uint8))
        return rows

    def refusals(self) -> Records:
        return parse_refusals(self.placed.refusals(self.model()), self.manifest(with_digest=False))

    def model(self) -> _native.Model:
        return self.scene._model()

    def arrays(self) -> list[str]:
        """The names that `array` takes."""
        return ["positions", "quaternions", "matrices", *(ROW.names or ()), *self.scene.attributes]

    def array(self, name: str, signed: bool) -> DeviceArray:
        memory, shape, dtype = self.placed.make_array(name, signed)
        return DeviceArray(memory, 0, tuple(shape), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        rows = self.rows()  # First, since it also gives the digest.
        return _Unpickled, (self.manifest(), rows, self.refusals(), self.scene)


@dataclass
class _Unpickled:
    its_manifest: Manifest
    its_rows: Records
    its_refusals: Records
    scene: Scene

    def manifest(self) -> Manifest:
        return self.its_manifest

    def rows(self) -> Records:
        return self.its_rows

    def refusals(self) -> Records:
        return self.its_refusals

    def model(self) -> _native.Model:
        return self.scene._model()


def read_manifest(folder: Path) -> Manifest:
    path = folder / "manifest.json"
    try:
        manifest: Manifest = json.loads(_native.read_file(path))
        if manifest["strew"] > 1:
            raise InputError(f"{path}: is of format {manifest['strew']}, which needs a newer strew")
        manifest["layout"], manifest["layers"]
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError):
        raise InputError(f"{path}: is not a strew manifest") from None
    return manifest


class Stored:
    """A folder as it was when it was opened. What is read later must be of the same run."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self._manifest = manifest

    def manifest(self) -> Manifest:
        return self._manifest

    def check_unchanged(self) -> None:
        now = read_manifest(self.folder)
        if any(now.get(key) != self._manifest.get(key) for key in ("digest", "parts", "scene")):
            raise RuntimeError(f"{self.folder} has been replaced by another run since this result was opened")


class Folder(Stored):
    """Its rows are mapped at once, so they outlast a later run into the same place."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(folder, manifest)
        path = folder / "placements.npy"
        try:
            self._rows: Records = np.asarray(np.load(path, mmap_mode="r"))
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"{path}: cannot be read: {error}") from None
        self.check_unchanged()

    def rows(self) -> Records:
        return self._rows

    def refusals(self) -> Records:
        path = self.folder / "refusals.csv"
        text = _native.read_file(path)
        self.check_unchanged()
        try:
            return parse_refusals(text.decode(), self._manifest)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f"{path}: does not fit its manifest") from None

    def model(self) -> _native.Model:
        model = _native.read_stored_scene(self.folder, self._manifest["scene"]["path"])
        self.check_unchanged()
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return Folder, (self.folder, self._manifest)
