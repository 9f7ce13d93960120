"""Writes strew/typed.py, the TypedDicts of a scene, from docs/scene.schema.json. Run it when that has changed."""

import json
import keyword
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

HERE = Path(__file__).resolve().parent
SCHEMA = HERE.parents[1] / "docs/scene.schema.json"
TARGET = HERE / "strew/typed.py"

# What Python may give in place of a file or a list, by the name of a key or a definition. strew/_values.py reads these.
FROM_MEMORY = {
    "crs": ["Crs"],
    "mesh": ["Mesh"],
    "heightmap": ["Sequence[Array]", "Sequence[Sequence[Number]]"],
    "field": ["Sequence[Sequence[Number]]"],
    "occupants": ["Array"],
    "file": ["Array", "Shapes", "Sequence[Sequence[Number]]"],
    **{key: ["Array", "Shapes"] for key in ("region", "wkt", "polygon", "line", "points", "at", "face")},
}
# The same for the entries of a scene's sections, which may be such a value alone.
ENTRIES_FROM_MEMORY = {"surface": ["Mesh"], "asset": ["Mesh"], "obstacle": ["Array", "Shapes", "Mesh"]}

OPENING = '''# Written by src/python/write_typed.py from the scene's JSON schema. Do not edit.
# fmt: off
# ruff: noqa: E501
"""The keys of a scene as TypedDicts, for an editor to complete and a type checker to check.

>>> scene: SceneDict = {"layers": [{"name": "trees", "zone": {"rect": [0, 0, 50, 50]}, "count": 100}]}

They are plain dicts when the program runs. Limits, and which keys go together, are checked only by strew itself.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

import numpy as np


class Array(Protocol):
    """An object of NumPy, pandas, GeoPandas or xarray."""

    def __array__(self) -> Any: ...


class Geometry(Protocol):
    """An object of Shapely, GeoPandas and their like."""

    @property
    def __geo_interface__(self) -> Any: ...


class Triangles(Protocol):
    """A trimesh Trimesh, or anything else with arrays of the shapes (n, 3) and (m, 3)."""

    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


class TrimeshScene(Protocol):
    """What trimesh makes of a file of several parts."""

    def dump(self) -> Any: ...


class Crs(Protocol):
    """A CRS of pyproj or rasterio."""

    def to_string(self) -> str: ...


Whole: TypeAlias = int | np.integer[Any]
Number: TypeAlias = float | np.floating[Any] | Whole
Flag: TypeAlias = bool | np.bool_
Text: TypeAlias = str | os.PathLike[str]
Name: TypeAlias = str | Number
Shapes: TypeAlias = Geometry | Sequence[Geometry]
Mesh: TypeAlias = Triangles | TrimeshScene
'''

PLAIN = {"integer": "Whole", "number": "Number", "boolean": "Flag", "string": "Text", "null": "None"}


class Writer:
    def __init__(self, schema: Schema) -> None:
        self.definitions: dict[str, Schema] = {"scene": schema} | schema["definitions"]

    def module(self) -> str:
        classes = [self.classes_of(name, one) for name, one in self.definitions.items() if "properties" in one]
        # Aliases are evaluated, so they follow the classes, and quote themselves.
        aliases = [
            f"{self.name_of(name)}: TypeAlias = "
            + self.union_of(one, name).replace(f"[{self.name_of(name)}]", f'["{self.name_of(name)}"]')
            for name, one in self.definitions.items()
            if "properties" not in one
        ]
        return "\n\n".join([OPENING, *classes, "\n".join(aliases) + "\n"])

    def name_of(self, definition: str) -> str:
        return definition.title().replace("_", "") + ("Dict" if "properties" in self.definitions[definition] else "")

    def classes_of(self, definition: str, schema: Schema) -> str:
        """Python 3.10 has no `Required`, so the needed keys are a base class. So is a key such as `class`."""
        name, keys, needed = self.name_of(definition), schema["properties"], schema.get("required", [])
        reserved = [key for key in keys if keyword.iskeyword(key)]
        optional = [key for key in keys if key not in needed and key not in reserved]
        bases = {}
        for key in reserved:
            base, entry = f"_{name}{key.title()}", json.dumps({key: self.union_of(keys[key], key)})
            call = f'TypedDict("{base}", {entry}, total={key in needed})'
            bases[base] = f"# {keys[key]['description']}\n{base} = {call}\n"
        needed = [key for key in needed if key not in reserved]
        if needed and optional:
            bases[f"_{name}Needed"] = self.class_of(f"_{name}Needed(TypedDict)", keys, needed)
        heading = f"{name}({', '.join(bases) or 'TypedDict'}{', total=False' if optional else ''})"
        return "\n\n".join([*bases.values(), self.class_of(heading, keys, optional or needed)])

    def class_of(self, heading: str, schemas: dict[str, Schema], keys: list[str]) -> str:
        """Editors show the text under a key as its help."""
        lines = [f"class {heading}:"]
        for key in keys:
            help_text = json.dumps(schemas[key]["description"], ensure_ascii=False)
            lines += [f"    {key}: {self.union_of(schemas[key], key)}", f'    ""{help_text}""']
        return "\n".join(lines) + "\n"

    def union_of(self, schema: Schema, name: str = "") -> str:
        forms = self.forms_of(schema)
        if not forms[0].startswith(("Field", "Region")):  # Those have all that their definitions take.
            forms += FROM_MEMORY.get(name, [])
        return " | ".join(sorted(dict.fromkeys(forms), key=lambda form: form == "None"))

    def forms_of(self, schema: Schema) -> list[str]:
        if "$ref" in schema:
            return self.forms_of_definition(schema["$ref"].rpartition("/")[2])
        if "anyOf" in schema or "allOf" in schema:
            return [form for one in schema.get("anyOf") or schema["allOf"] for form in self.forms_of(one)]
        if "enum" in schema:
            return [f"Literal{json.dumps(schema['enum'])}"]
        if schema["type"] == ["string", "number", "boolean"]:
            return ["Name"]
        kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        return [form for kind in kinds for form in self.forms_of_kind(kind, schema)]

    def forms_of_kind(self, kind: str, schema: Schema) -> list[str]:
        if kind == "array":
            items = self.union_of(schema["items"])
            return [f"Sequence[{items}]"] + ([] if items.endswith("Dict") else ["Array"])
        if kind == "object":  # Its keys may be numbers, as a ramp's are.
            return [f"Mapping[Any, {self.union_of(schema['additionalProperties'])}]"]
        return [PLAIN[kind]]

    def forms_of_definition(self, name: str) -> list[str]:
        schema, forms = self.definitions[name], [self.name_of(name), *ENTRIES_FROM_MEMORY.get(name, [])]
        if schema.get("additionalProperties"):
            forms += self.forms_of_kind("object", schema)
        return forms + (["None"] if "null" in schema.get("type", []) else [])


def module_for(schema: Schema) -> str:
    return Writer(schema).module()


if __name__ == "__main__":
    TARGET.write_text(module_for(json.loads(SCHEMA.read_text(encoding="utf-8"))), encoding="utf-8")
