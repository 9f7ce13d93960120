"""Runs clang-tidy on source files, from the project's root, with the flags of the `build` folder.

Most of clang-tidy's time goes into headers, so the files of a unity group are checked as one. They are joined and not
included, because some checks look only at the main file.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
TIDY = [".venv/bin/clang-tidy", "--quiet", "--config-file=.clang-tidy"]
LENIENT = ["-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-Wno-error"]


@dataclass(frozen=True)
class Unit:
    files: list[Path]
    flags: list[str]


def units_of_build() -> list[Unit]:
    """Those of the host's compiler."""
    units = []
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        file = Path(entry["file"])
        included = re.findall(r'#include "(.*)"', file.read_text()) if "Unity" in file.parts else [file]
        # nanobind defines this as a package's name, which clang-tidy takes for a subtraction.
        words = [word for word in shlex.split(entry["command"]) if not word.startswith("-DNB_BACKEND_PYPI=")]
        if file.suffix != ".cu":
            units.append(Unit([Path(one).resolve() for one in included], words[1 : words.index("-o")]))
    return units


def flags_outside_build(file: Path, scratch: Path) -> list[str] | None:
    """Nothing if it needs the CUDA headers, and they are not here."""
    flags = ["-std=c++20", f"-I{ROOT}", f"-I{scratch}"]
    if not file.is_relative_to(ROOT / "kernels/cuda") or file.stem == "absent":
        return flags
    nvcc = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(/.*)", Path("build/CMakeCache.txt").read_text(), re.MULTILINE)
    if not nvcc:
        return None
    cuda = Path(nvcc[1]).resolve().parents[1]
    language = ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={cuda}", "-Wno-unknown-cuda-version"]
    return [*flags, *language, f"-isystem{cuda}/include", f"-isystem{cuda}/include/cccl"]


def join(files: list[Path], joined: Path) -> list[str]:
    """Returns each line's origin. What an earlier file included is left out, or it would count as a duplicate."""
    lines, origins = [], []
    included: set[str] = set()
    for file in files:
        own = file.read_text().splitlines()
        lines += ["" if line in included else line for line in own]
        origins += [f"{file}:{number + 1}" for number in range(len(own))]
        included.update(line for line in own if line.startswith("#include"))
    joined.write_text("\n".join(lines) + "\n")
    return origins


def passes(unit: Unit) -> bool:
    with tempfile.NamedTemporaryFile(suffix=".cpp") as temporary:
        origins = join(unit.files, Path(temporary.name))
        main = temporary.name if len(unit.files) > 1 else str(unit.files[0])
        done = subprocess.run([*TIDY, main, "--", *unit.flags, *LENIENT], capture_output=True, text=True)
    if done.returncode != 0:
        place = re.escape(temporary.name) + r":(\d+)"
        print(re.sub(place, lambda found: origins[int(found[1]) - 1], done.stdout + done.stderr), flush=True)
    return done.returncode == 0


def main() -> int:
    left = {Path(name).resolve() for name in sys.argv[1:]}
    units = []
    for unit in units_of_build():
        if files := [file for file in unit.files if file in left]:
            units.append(Unit(files, unit.flags))
            left -= set(files)
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "strew").symlink_to(ROOT / "src/include/strew")  # As the headers are installed.
        for file in sorted(left):
            if flags := flags_outside_build(file, Path(scratch)):
                units.append(Unit([file], flags))
            else:
                print(f"tidy: {file} needs the CUDA headers, and was not checked")
        units.sort(key=lambda unit: -sum(file.stat().st_size for file in unit.files))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return 0 if all(list(pool.map(passes, units))) else 1


if __name__ == "__main__":
    sys.exit(main())
