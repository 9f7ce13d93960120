"""Writes the Blender extension's zip from a folder of wheels: strew's own, and those that it needs."""

import argparse
import csv
import io
import json
import zipfile
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
PLATFORMS = {"x86_64": "linux-x64", "aarch64": "linux-arm64"}


def joined(wheels: list[Path]) -> tuple[str, bytes]:
    """The name and bytes of one wheel that holds a package's builds for several versions of Python.

    Blender 4.2.0 unpacks one wheel of each package, whichever Python it is for. Builds can share a folder,
    because the name of each compiled module says which Python it is for.
    """
    if len(wheels) == 1:
        return wheels[0].name, wheels[0].read_bytes()
    parts = [wheel.stem.split("-") for wheel in wheels]
    name, version = parts[0][:2]
    if any(part[1] != version for part in parts):
        raise SystemExit(f"{wheels[0].parent} holds several versions of {name}; keep one")
    tags = (".".join(sorted({tag for part in parts for tag in part[i].split(".")})) for i in (-3, -2, -1))
    files: dict[str, bytes] = {}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            files |= {path: archive.read(path) for path in archive.namelist() if not path.endswith("/")}
    record = io.StringIO()  # Blender removes a package by this list.
    csv.writer(record).writerows((path, "", "") for path in files)
    files[f"{name}-{version}.dist-info/RECORD"] = record.getvalue().encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return "-".join((name, version, *tags)) + ".whl", packed.getvalue()


def pack(folder: Path, out: Path) -> Path:
    packages = defaultdict(list)
    for wheel in sorted(folder.glob("*.whl")):
        packages[wheel.name.partition("-")[0]].append(wheel)
    if len(packages.get("strew", [])) != 1:
        raise SystemExit(f"{folder} must hold exactly one wheel of strew")
    own = packages["strew"][0].stem
    version = own.split("-")[1]
    wheels = {f"wheels/{name}": content for name, content in map(joined, packages.values())}
    added = {
        "version": version,
        "platforms": [platform for machine, platform in PLATFORMS.items() if own.endswith(machine)],
        "wheels": [f"./{path}" for path in wheels],
    }
    manifest = (HERE / "blender_manifest.toml").read_text()
    manifest += "".join(f"{key} = {json.dumps(value)}\n" for key, value in added.items())

    out.mkdir(parents=True, exist_ok=True)
    path = out / f"strew-{version}-blender.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", manifest)
        for source in sorted(HERE.glob("extension/*.py")):
            archive.write(source, source.name)
        for name, content in wheels.items():
            archive.writestr(name, content, zipfile.ZIP_STORED)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", type=Path, help="the folder of wheels")
    parser.add_argument("out", type=Path, help="the folder to write the zip into")
    arguments = parser.parse_args()
    print(pack(arguments.wheels, arguments.out))


if __name__ == "__main__":
    main()
