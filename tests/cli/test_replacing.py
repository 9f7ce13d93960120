"""A run takes an earlier output's place and loses nothing, on poor file systems and when killed at any step."""

import itertools
import os
import shutil
import signal
import subprocess

import pytest
from folders import files_up_to, tree

SCENE = "layers: [{name: dots, zone: {rect: [0, 0, 30, 30]}, count: 20}]"

# Stands between the command and the C library. Each call that changes a name is a step.
FAULTS = r"""
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#define WRAP(name, parameters, arguments, first) extern "C" int name parameters noexcept { \
  first; return reinterpret_cast<int (*) parameters>(dlsym(RTLD_NEXT, #name)) arguments; }
#define LACKING(name, cause) if (getenv(name)) { errno = cause; return -1; }
static void step() {
  static int steps = 0;
  if (getenv("KILL_AT") && ++steps == atoi(getenv("KILL_AT"))) raise(SIGKILL);
}
using Path = const char*;
extern "C" ssize_t pwrite(int file, const void* bytes, size_t size, off_t at) {
  if (getenv("STOP_AT_MANIFEST") && memmem(bytes, size, "resolved_digest", 15)) raise(SIGSTOP);
  return pwrite64(file, bytes, size, at);
}
WRAP(flock, (int file, int how), (file, how), LACKING("NO_LOCKS", ENOLCK))
WRAP(remove, (Path path), (path), if (access(path, F_OK) == 0) step())
WRAP(rename, (Path from, Path to), (from, to), step())
WRAP(renameat2, (int a, Path from, int b, Path to, unsigned how), (a, from, b, to, how),
     LACKING("NO_EXCHANGE", EINVAL) step(); if (how == 2 && getenv("ADD")) close(creat(getenv("ADD"), 0600)))
"""


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Gives an environment with the named faults."""
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    subprocess.run(["c++", "-xc++", "-", "-shared", "-fPIC", "-o", library, "-ldl"], input=FAULTS.encode(), check=True)
    return lambda **faults: os.environ | {"LD_PRELOAD": str(library)} | faults


@pytest.mark.parametrize("faults", [{}, {"NO_EXCHANGE": "1"}, {"NO_EXCHANGE": "1", "NO_LOCKS": "1"}], ids=" ".join)
def test_a_run_that_is_killed_at_any_step_leaves_one_whole_output(strew, faulty, faults):
    def files_in(folder):
        return {name: data for name, data in tree(folder).items() if "partial" not in name} | {"manifest.json": 0}

    old = strew.place(SCENE, "--format", "csv,ply", out="old").folder
    new = strew.place(SCENE, "--seed", 1, "--no-preview", out="new").folder
    for folder in (old, new):
        (folder / "note.txt").write_text("mine")
    out, whole = strew.folder / "out", [files_in(old), files_in(new)]
    command = [strew.build / "strew", "run", "scene.yaml", "-o", "out", "--seed", "1", "--no-preview"]
    for step in itertools.count(1):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(old, out)
        status = subprocess.run(command, cwd=strew.folder, env=faulty(KILL_AT=str(step), **faults)).returncode
        if status == 0:
            break
        assert status == -signal.SIGKILL and (not (out / "manifest.json").exists() or files_in(out) in whole)
        strew(*command[1:], status=1, env=faulty(**faults), preexec_fn=files_up_to(0))  # It tidies, and then fails.
        assert files_in(out) in whole and not list(strew.folder.rglob("*partial*"))
        strew("verify", "out")
    assert step > 2 and files_in(out) == whole[1]


def test_a_file_that_is_added_just_before_the_swap_stays(strew, faulty):
    folder = strew.place(SCENE).folder
    identity = folder.stat().st_ino
    strew("run", "scene.yaml", "-o", "out", env=faulty(ADD="out/late"))
    assert (folder / "late").exists() or folder.stat().st_ino == identity


def test_without_locks_a_run_whose_folder_was_taken_leaves_it_to_the_later_run(strew, faulty):
    before = tree(strew.place(SCENE).folder)
    command = [strew.build / "strew", "run", "scene.yaml", "-o", "out", "--seed", "1"]
    faults = faulty(NO_LOCKS="1", STOP_AT_MANIFEST="1")
    with subprocess.Popen(command, cwd=strew.folder, env=faults, stderr=subprocess.PIPE) as first:
        os.waitid(os.P_PID, first.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        staging = strew.folder / ".out.strew-partial"
        try:  # As a later run begins.
            shutil.rmtree(staging)
            staging.mkdir()
        finally:
            first.send_signal(signal.SIGCONT)
        assert b"another run is writing" in first.communicate()[1]
    assert staging.exists() and tree(strew.folder / "out") == before


def test_a_folder_with_the_name_of_an_export_is_left_alone(strew):
    (strew.place(SCENE).folder / "placements.csv").mkdir()
    strew.write("out/placements.csv/part-0", "mine")
    before = tree(strew.folder)
    assert "placements.csv: is a folder" in strew("run", "scene.yaml", "-o", "out", status=2).stderr
    assert tree(strew.folder) == before


def test_a_folders_extended_attributes_stay(strew):
    folder = strew.place(SCENE).folder
    try:
        os.setxattr(folder, "user.note", b"mine")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert strew.place(SCENE, "--seed", 1).manifest["seed"] == 1 and os.getxattr(folder, "user.note") == b"mine"
