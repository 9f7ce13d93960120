"""Makes a wheel that was built on Debian or Ubuntu run elsewhere: `bundle.py WHEEL FOLDER`.

auditwheel copies the libraries that it needs into it, and gives it its manylinux tag. The notices of those libraries,
and of what is compiled in, come from the packages that they were installed from.
"""

import importlib.metadata
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 100_000_000


class Part(NamedTuple):
    name: str
    licence: str
    package: str  # Debian's, with its notices.


# By how the library's file starts. Any other stops the build, so that nobody bundles a GPL library unawares.
LIBRARIES = {
    "libassimp": Part("Assimp", "BSD-3-Clause", "libassimp-dev"),
    "libdraco": Part("Draco", "Apache-2.0", "libdraco-dev"),
    "libfmt": Part("fmt", "MIT", "libfmt-dev"),
    "libgeos": Part("GEOS", "LGPL-2.1-or-later", "libgeos-dev"),
    "libhwy": Part("Highway", "Apache-2.0", "libhwy-dev"),
    "libisal": Part("ISA-L", "BSD-3-Clause", "libisal-dev"),
    "libjpeg": Part("libjpeg-turbo, based in part on the work of the Independent JPEG Group", "IJG", "libjpeg-dev"),
    "libmeshoptimizer": Part("meshoptimizer", "MIT", "libmeshoptimizer-dev"),
    "libminizip": Part("Minizip", "Zlib", "libminizip-dev"),
    "libpng": Part("libpng", "libpng-2.0", "libpng-dev"),
    "libtbb": Part("oneTBB", "Apache-2.0", "libtbb-dev"),
    "libyaml-cpp": Part("yaml-cpp", "MIT", "libyaml-cpp-dev"),
}
COMPILED_IN = [
    Part("CLI11", "BSD-3-Clause", "libcli11-dev"),
    Part("DejaVu Sans", "Bitstream-Vera", "fonts-dejavu-core"),
    Part("JSON for Modern C++", "MIT", "nlohmann-json3-dev"),
    Part("stb", "MIT", "libstb-dev"),
    Part("tinyobjloader", "MIT", "libtinyobjloader-dev"),
    Part("UTF8-CPP", "BSL-1.0", "libutfcpp-dev"),
    Part("xxHash", "BSD-2-Clause", "libxxhash-dev"),
]
PREFACE = """\
This wheel holds the following works of others. Their notices and licences are in the folders beside this file.

The libraries in strew.libs are those of {system}, unchanged but for their file names and
search paths. Each may be replaced by another build. Their source is in that system's source packages, at these
versions.

"""


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def parts_in(libraries: Path) -> list[Part]:
    parts = set(COMPILED_IN)
    for file in libraries.iterdir():
        known = [part for start, part in LIBRARIES.items() if file.name.startswith(start)]
        if not known:
            sys.exit(f"{__file__}: the wheel needs {file.name}; check its licence, and add it to LIBRARIES")
        parts.update(known)
    return sorted(parts, key=lambda part: part.name.lower())


def add_debian_notice(part: Part, notices: Path) -> str:
    """Returns its line of the index. Debian keeps the best-known licences apart from the notices that cite them."""
    source, version = output_of("dpkg-query", "-W", "-f=${source:Package} ${source:Version}", part.package).split()
    folder = notices / source
    folder.mkdir()
    shutil.copy(f"/usr/share/doc/{part.package}/copyright", folder)
    licence = Path("/usr/share/common-licenses", part.licence.removesuffix("-or-later"))
    if licence.is_file():
        shutil.copy(licence, folder)
    return f"{part.name}: {part.licence}; {source} {version}\n"


def add_other_notices(notices: Path) -> str:
    """The build has put CUDA's there, if it had CUDA."""
    nanobind = importlib.metadata.distribution("nanobind")
    (notices / "nanobind").mkdir()
    shutil.copy(
        next(str(file.locate()) for file in nanobind.files or () if file.name == "LICENSE"), notices / "nanobind"
    )
    cuda = "The CUDA runtime, CUB, Thrust and libcu++: NVIDIA's licence, BSD-3-Clause and Apache-2.0; cuda\n"
    return f"nanobind: BSD-3-Clause; nanobind {nanobind.version}\n" + (cuda if (notices / "cuda").is_dir() else "")


def add_notices(unpacked: Path) -> None:
    notices = next(unpacked.glob("*.dist-info")) / "licenses"
    notices.mkdir(exist_ok=True)
    index = PREFACE.format(system=platform.freedesktop_os_release()["PRETTY_NAME"])
    index += "".join(add_debian_notice(part, notices) for part in parts_in(unpacked / "strew.libs"))
    (notices / "NOTICES.txt").write_text(index + add_other_notices(notices))


def bundle(wheel: Path, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        output_of(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", scratch, wheel)
        repaired = next(scratch.glob("*.whl"))
        output_of(sys.executable, "-m", "wheel", "unpack", "--dest", scratch / "unpacked", repaired)
        unpacked = next((scratch / "unpacked").iterdir())
        add_notices(unpacked)
        folder.mkdir(parents=True, exist_ok=True)
        output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, unpacked)
    return folder / repaired.name


if __name__ == "__main__":
    made = bundle(Path(sys.argv[1]), Path(sys.argv[2]))
    size = made.stat().st_size
    print(f"{made}: {size / 1e6:.0f} MB")
    if size >= MAX_BYTES:
        sys.exit(f"{__file__}: the wheel is over the limit of {MAX_BYTES // 10**6} MB")
