"""Scenes, from files or from Python values."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from ._arguments import PathLike
from ._given import Given
from ._native import InputError
from ._values import Document
from .typed import SceneDict

_NAME = "<scene>"  # Stands for the file of a scene that has none.


class Scene:
    """A scene with all its files read. It never changes, and threads may share it.

    `values` has the keys of a scene file, and its paths start from `folder`. Rasters and fields may be NumPy or xarray
    arrays, shapes may be Shapely, GeoPandas or pandas objects, and meshes may be trimesh's; all are copied. A scene can
    be pickled; the copy reads its files again when first used.
    """

    def __init__(self, values: SceneDict | Mapping[str, Any], folder: PathLike = ".") -> None:
        if not isinstance(values, Mapping):
            raise InputError(f"Scene takes a dict, not {type(values).__name__}; Scene.load reads a file")
        document = Document(values)
        self._read(document.text, Path(folder, _NAME), document.given, document.places)

    @classmethod
    def load(cls, path: PathLike) -> "Scene":
        """Reads a YAML or JSON file."""
        scene = cls.__new__(cls)
        scene._read(_native.read_scene_file(path), Path(path), Given(), [])
        return scene

    @property
    def layers(self) -> list[str]:
        """The names that a row's `layer` is an index into."""
        return self._model().layers

    @property
    def assets(self) -> list[str]:
        """The names that a row's `asset` is an index into."""
        return self._model().assets

    @property
    def attributes(self) -> list[str]:
        """The float32 columns that the layers' `attributes` add to the rows."""
        return self._model().attributes

    def __repr__(self) -> str:
        return f"<strew.Scene of {', '.join(self.layers)}>"

    def __getstate__(self) -> dict[str, Any]:
        inputs = self._inputs if self._loaded is None else self._loaded.inputs
        return self.__dict__ | {"_loaded": None, "_inputs": inputs}

    def _read(self, text: bytes, path: Path, given: Given, places: list[str]) -> None:
        self._text, self._path, self._places = text, path.absolute(), places
        self._given = given
        self._path_as_given = str(path)
        self._inputs: dict[str, str] = {}  # In a pickled copy: the digests of the files that the original read.
        with self._naming_places():
            self._loaded: _native.Model | None = _native.read_scene(text, path, given)

    def _model(self) -> _native.Model:
        if self._loaded is None:
            with self._naming_places():
                model = _native.read_scene(self._text, self._path, self._given)
            for name, digest in model.inputs.items():
                if self._inputs.get(name, digest) != digest:
                    raise InputError(f"{name} has changed since the scene was read; read the scene again")
            self._loaded = model
        return self._loaded

    def _with_places(self, message: str) -> str:
        """Puts keys, such as layers[0].spacing, for the lines of a text that the user never saw."""
        if not self._places:
            return message
        message = message.replace(str(self._path), _NAME).replace(self._path_as_given, _NAME)
        return re.sub(rf"{_NAME}:(\d+)", lambda found: self._places[int(found[1]) - 1], message)

    @contextmanager
    def _naming_places(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            error.args = (self._with_places(str(error)),)
            raise


SceneLike: TypeAlias = Scene | PathLike | SceneDict | Mapping[str, Any]


def scene_from(scene: SceneLike) -> Scene:
    if isinstance(scene, Scene):
        return scene
    if isinstance(scene, str | os.PathLike):
        return Scene.load(scene)
    if isinstance(scene, Mapping):
        return Scene(scene)
    raise InputError(f"a scene is a Scene, a path or a dict, not {type(scene).__name__}")
