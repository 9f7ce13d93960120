"""The sources keep to the layout of docs/design.md: includes point one way, and only src/platform knows of Linux."""

import graphlib
import re
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]

# From the bottom up. A folder may include those on earlier lines.
LAYERS = """
    kernels/core
    kernels/geometry
    kernels/rules
    kernels/backend
    kernels/cpu kernels/cuda
    host
    host/base
    host/model
    host/compile
    host/seating host/report
    host/solve
    host/world
    host/run
    host/verify
    src/include src/platform
    src/files
    src/geometry
    src/modules src/document
    src/keys
    src/stored
    src/read src/write
    src/api
    src/cli src/python
"""
LEVEL = {folder: level for level, line in enumerate(LAYERS.splitlines()) for folder in line.split()}

# The verifier is a second opinion, so it may not borrow the code that places.
OPEN_TO_VERIFIER = {"host", "host/base", "host/model", "host/report", "host/verify", "kernels/core"}

PORTABLE_SYS_HEADERS = "file|mman|resource|stat|types|wait"
LINUX_ONLY = re.compile(
    rf"""<(linux/\w+|asm/\w+|sys/(?!({PORTABLE_SYS_HEADERS})\.h)\w+|malloc|link|elf|execinfo|seccomp|features|endian)\.h>
    | "/(proc|sys)\b
    | \b(prctl|syscall|renameat2|statx|\w*xattr|malloc_trim|malloc_usable_size|mallopt|mallinfo2?|madvise|mremap
        |dladdr1|dlinfo|dl_iterate_phdr|secure_getenv|getauxval|gettid|get_nprocs|sysinfo|sched_[gs]etaffinity
        |sched_getcpu|pthread_\w+_np|memfd_create|fallocate|copy_file_range|sync_file_range|sendfile|close_range
        |(epoll|inotify|timerfd)_\w+|eventfd|signalfd|memrchr|TEMP_FAILURE_RETRY)\s*\(
    | \b(MADV_\w+|MAP_(NORESERVE|POPULATE|HUGETLB)|O_(TMPFILE|DIRECT|PATH|NOATIME)|_SC_(AV)?PHYS_PAGES|ALLPERMS)\b""",
    re.VERBOSE,
)


@cache
def sources():
    """The text of each C++ and CUDA file, by its path from the root."""
    paths = (path for top in ("kernels", "host", "src") for path in sorted((ROOT / top).rglob("*")))
    kinds = {".cpp", ".hpp", ".cu", ".cuh"}
    return {PurePosixPath(path.relative_to(ROOT)): path.read_text("utf-8") for path in paths if path.suffix in kinds}


@cache
def includes():
    """Pairs of a file and a file of the project's that it includes."""
    pairs = []
    for path, text in sources().items():
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE):
            places = (folder / name for folder in (path.parent, PurePosixPath(), PurePosixPath("src/include")))
            assert ".." not in name, f"{path} should include {name} by its path from the root"
            pairs += [(path, place) for place in places if place in sources()][:1]
    assert len(pairs) > len(sources())
    return pairs


def layer_of(path):
    return "/".join(path.parent.parts[:2])


def test_every_folder_has_a_place_in_the_order():
    assert {layer_of(path) for path in sources()} <= LEVEL.keys()


def test_includes_point_down():
    upward = [
        f"{path} includes {header}"
        for path, header in includes()
        if layer_of(path) != layer_of(header) and LEVEL[layer_of(header)] >= LEVEL[layer_of(path)]
    ]
    assert not upward, "\n".join(upward)


def test_the_verifier_includes_nothing_that_places():
    borrowed = [
        f"{path} includes {header}"
        for path, header in includes()
        if layer_of(path) == "host/verify" and layer_of(header) not in OPEN_TO_VERIFIER
    ]
    assert not borrowed, "\n".join(borrowed)


def test_readers_and_writers_borrow_nothing_from_the_verifier():
    users = {path for path, header in includes() if layer_of(header) == "host/verify" and path.parts[0] == "src"}
    assert {str(path) for path in users if layer_of(path) != "src/api"} <= {"src/stored/refusal_file.hpp"}


def test_sibling_folders_form_no_cycle():
    uses = defaultdict(set)
    for path, header in includes():
        # From the top, the first pair of folders in which the two paths differ.
        pairs = zip(reversed(path.parents), reversed(header.parents), strict=False)
        for user, used in [(a, b) for a, b in pairs if a != b][:1]:
            uses[str(user)].add(str(used))
    graphlib.TopologicalSorter(uses).prepare()  # Its CycleError names the folders.


def test_only_the_platform_folder_knows_of_linux():
    found = [
        (path, match[0]) for path, text in sources().items() for match in LINUX_ONLY.finditer(re.sub("//.*", "", text))
    ]
    outside = [f"{path} has {word}" for path, word in found if layer_of(path) != "src/platform"]
    assert not outside, "\n".join(outside)
    assert found  # The pattern does match what src/platform holds.
