"""Writes a scene's values as a YAML file, with its meshes as OBJ files in a folder beside it."""

import json
import re
from pathlib import Path
from typing import Any

from .geometry import Mesh


def _flow(value: Any) -> str:
    """JSON is YAML too."""
    return json.dumps(value, ensure_ascii=False)


def _file_name(name: str) -> str:
    """A scene would take a star in a path for a pattern."""
    return re.sub(r"[^\w-]+", "_", name)[:48]


def _write_obj(mesh: Mesh, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        file.writelines(f"v {x!r} {y!r} {z!r}\n" for x, y, z in mesh.vertices.tolist())
        file.writelines(f"f {a} {b} {c}\n" for a, b, c in (mesh.faces + 1).tolist())


def save(values: dict[str, Any], path: Path) -> None:
    folder = f"{path.stem.replace('*', '_')}.meshes"
    lines = []
    for section, content in values.items():
        if isinstance(content, dict):
            lines.append(f"{section}:")
            for number, (name, entry) in enumerate(content.items(), 1):
                if "mesh" in entry:
                    relative = f"{folder}/{section}-{number}-{_file_name(name)}.obj"
                    _write_obj(entry["mesh"], path.parent / relative)
                    entry = entry | {"mesh": relative}
                lines.append(f"  {_flow(name)}:")
                lines += [f"    {key}: {_flow(value)}" for key, value in entry.items()]
        elif isinstance(content, list):
            lines.append(f"{section}:")
            for entry in content:
                lines.append("  - " + "\n    ".join(f"{key}: {_flow(value)}" for key, value in entry.items()))
        else:
            lines.append(f"{section}: {_flow(content)}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
