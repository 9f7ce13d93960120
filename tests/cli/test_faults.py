"""Whatever goes wrong about a command, it says so, keeps the earlier output whole, and leaves no litter."""

import ctypes
import fcntl
import os
import re
import resource
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from folders import tree

SMALL = "layers: [{name: dots, zone: {rect: [0, 0, 30, 30]}, count: 200, spacing: 1}]"
LARGE = "layers: [{name: dots, zone: {rect: [0, 0, 700, 700]}, count: 150000, spacing: 1}]"
COMMANDS = {
    "run": "run large.yaml -o out --format csv,geojson",
    "batch": "batch scene.yaml --seeds 0:1000 -o out --format csv,geojson",
    "export": "export out --format geojson",
    "view": "view out",
}


@pytest.fixture
def earlier(strew):
    """A scratch folder with an output in it, and a note of the user's in that."""
    strew.write("large.yaml", LARGE)
    strew.place(SMALL)
    strew.write("out/note.txt", "mine")
    return tree(strew.folder)


@pytest.fixture
def start(strew):
    """Starts a command, with the signals that a shell in the foreground would leave it."""
    started = []

    def begin(command, ignored=()):
        def set_signals():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)

        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        arguments = [strew.build / "strew", *command.split()]
        started.append(subprocess.Popen(arguments, cwd=strew.folder, preexec_fn=set_signals, **pipes))
        return started[-1]

    yield begin
    for process in started:
        process.kill()
        process.communicate()


def open_files(process):
    with suppress(OSError):
        return [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
    return []


def pause_in(process, pattern):
    """Lets it go on by tiny steps, until it has such a file open."""
    while True:
        process.send_signal(signal.SIGSTOP)
        state = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        assert state.si_code == os.CLD_STOPPED, "it ended before it could be paused"
        if any(re.search(pattern, name) for name in open_files(process)):
            return process
        process.send_signal(signal.SIGCONT)
        time.sleep(0.0002)


def finish(process, *signals):
    for number in (*signals, signal.SIGCONT):
        process.send_signal(number)
    error = process.communicate(timeout=300)[1]
    return process.returncode, error


def assert_only_a_named_checkpoint_is_left(strew, before, error):
    kept = re.search(r"kept in \S*/(\.out\.[^/,]*)", error)
    assert not kept or (strew.folder / kept[1] / "checkpoint").exists()
    assert {name: data for name, data in tree(strew.folder).items() if not (kept and kept[1] in name)} == before


@pytest.mark.parametrize("stage", ["partial.*npy", "placements.geojson"], ids=["solving", "writing"])
@pytest.mark.parametrize(("command", "number"), [("run", signal.SIGINT), ("batch", signal.SIGTERM)])
def test_a_signal_stops_a_run(strew, earlier, start, command, stage, number):
    status, error = finish(pause_in(start(COMMANDS[command]), stage), number)
    assert status == -number and error.startswith("strew: stopped")
    assert_only_a_named_checkpoint_is_left(strew, earlier, error)


@pytest.mark.parametrize("megabytes", range(1, 9))
def test_a_batch_of_fills_ends_when_it_is_stopped_or_cannot_write_in_mid_run(strew, start, megabytes):
    strew.write("fills.yaml", "layers: [{name: dots, zone: {rect: [0, 0, 100, 100]}, fill: true, spacing: 1}]")
    command = "batch fills.yaml --seeds 0:2000 --threads 2 -o "
    limit = megabytes << 20
    set_limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (limit, limit))
    assert "placements.npy" in strew(*(command + "full").split(), status=1, preexec_fn=set_limit).stderr

    process = start(command + "out")
    while not any(path.stat().st_size > limit for path in strew.folder.glob(".out.*/placements.npy")):
        assert process.poll() is None
        time.sleep(0.002)
    status, error = finish(process, signal.SIGINT)
    assert status == -signal.SIGINT and error.startswith("strew: stopped")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_a_run_that_waits_for_its_scene(strew, earlier, start, number):
    os.mkfifo(strew.folder / "pipe")
    process = start("run pipe -o out")
    with open(strew.folder / "pipe", "w"):
        assert finish(process, number) == (-number, "strew: stopped\n")
    assert tree(strew.folder) == earlier | {"pipe": False}


def test_a_stopped_run_leaves_no_new_folders_and_nohup_keeps_it_going(strew, earlier, start):
    command = "run large.yaml -o new/deep/out"
    status, error = finish(pause_in(start(command), "partial.*npy"), signal.SIGINT)
    assert status == -signal.SIGINT and ("kept in" in error or tree(strew.folder) == earlier)
    assert finish(pause_in(start(command, ignored=[signal.SIGHUP]), "partial.*npy"), signal.SIGHUP) == (0, "")
    strew("verify", "new/deep/out")


def test_a_stopped_run_says_where_it_can_resume_from(strew, start):
    strew.write("scene.yaml", SMALL)
    process = start("batch scene.yaml --seeds 0:50000 -o out --threads 1 --backend reference")
    while not any(strew.folder.glob(".out.*/checkpoint")):
        assert process.poll() is None
        time.sleep(0.005)
    error = finish(process, signal.SIGINT)[1]
    assert f"kept in {next(strew.folder.glob('.out.*'))}, and --resume" in error


@pytest.mark.parametrize(("command", "number"), [("export", signal.SIGINT), ("view", signal.SIGTERM)])
def test_a_signal_stops_an_export_that_waits_or_writes(strew, start, command, number):
    folder = strew.place(LARGE).folder
    before = tree(folder)
    assert finish(pause_in(start(COMMANDS[command]), "unfinished"), number) == (-number, "strew: stopped\n")
    assert tree(folder) == before
    with open(folder / "manifest.json") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        unfinished = strew.write("out/.strew-unfinished", "another export's")
        assert finish(pause_in(start(COMMANDS[command]), "manifest"), number)[0] == -number and unfinished.exists()


@pytest.mark.parametrize("inside", [False, True])
def test_a_second_run_into_a_folder_is_refused_and_the_first_goes_on(strew, earlier, start, inside):
    first = pause_in(start("run large.yaml -o out"), "partial.*npy")
    second = subprocess.run(
        [strew.build / "strew", "run", strew.folder / "scene.yaml", "-o", strew.folder / "out", "--resume"],
        cwd=strew.folder / "out" if inside else strew.folder,
        capture_output=True,
    )
    assert second.returncode == 1 and b"another run is writing" in second.stderr
    assert finish(first) == (0, "") and tree(strew.folder).keys() == earlier.keys()
    assert "150,000" in strew("verify", "out").stdout


def test_of_runs_that_start_together_at_least_one_ends_well(strew, earlier, start):
    for _ in range(5):
        ends = [finish(process) for process in [start(f"run scene.yaml -o out --seed {seed}") for seed in range(6)]]
        assert (0, "") in ends and all(end == (0, "") or "another run is writing" in end[1] for end in ends), ends
        assert tree(strew.folder).keys() == earlier.keys()
        strew("verify", "out")


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    ("command", "stage"),
    [("verify out", "placements.npy"), ("view out", "placements.npy"), (COMMANDS["export"], "unfinished")],
)
def test_a_reader_of_a_folder_that_is_replaced_says_so(strew, start, command, stage, in_place):
    folder = strew.place(LARGE).folder
    if in_place:
        (folder / "mine").mkdir()
    reader = pause_in(start(command), stage)
    replaced = tree(strew.place(SMALL).folder)
    assert finish(reader) == (1, "strew: out was replaced by another run meanwhile\n")
    assert tree(folder) == replaced


def without_privileges():
    """Root passes over file modes by three capabilities. Anyone else has none to drop."""
    drop_from_bounding_set, dac_override, dac_read_search, fowner = 24, 1, 2, 3
    for capability in (dac_override, dac_read_search, fowner):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


@pytest.mark.parametrize("command", [*COMMANDS.values(), "run scene.yaml -o out/new/deep"])
def test_a_read_only_output_is_left_alone(strew, earlier, command):
    (strew.folder / "out").chmod(0o555)
    error = strew(*command.split(), status=1, preexec_fn=without_privileges).stderr
    assert "cannot write" in error and "Permission denied" in error and tree(strew.folder) == earlier
    strew("verify", "out", preexec_fn=without_privileges)


def test_a_read_only_parent_stops_only_a_new_folder(strew, earlier):
    strew.folder.chmod(0o555)
    assert "cannot write" in strew("run", "scene.yaml", "-o", "new", status=1, preexec_fn=without_privileges).stderr
    strew("run", "large.yaml", "-o", "out", preexec_fn=without_privileges)
    assert "150,000" in strew("verify", "out").stdout and tree(strew.folder).keys() == earlier.keys()


@pytest.mark.parametrize("with_folder", [False, True])
def test_the_users_own_files_and_rights_stay_as_they_are(strew, earlier, with_folder):
    out = strew.folder / "out"
    own = [out / "note.txt", strew.write("out/checkpoint", "of a model"), out / "link"]
    own[-1].symlink_to("nowhere")
    if with_folder:
        (out / "kept").mkdir()
        own += [strew.write("out/kept/file", "mine"), out / "kept"]
        own[-1].chmod(0o500)
    out.chmod(0o750)
    names, identities = tree(strew.folder).keys(), [path.lstat()[:2] for path in own]
    strew("run", "large.yaml", "-o", "out", preexec_fn=without_privileges)
    assert tree(strew.folder).keys() == names and [path.lstat()[:2] for path in own] == identities
    assert out.stat().st_mode & 0o777 == 0o750 and "150,000" in strew("verify", "out").stdout


def test_a_link_to_an_output_stays_a_link(strew, earlier):
    for name, target in [("link", "out"), ("dangling", "nowhere"), ("to_file", "scene.yaml"), ("loop", "loop")]:
        (strew.folder / name).symlink_to(target)
    before = tree(strew.folder)
    assert "link to nothing" in strew("run", "scene.yaml", "-o", "dangling", status=2).stderr
    assert "is a file" in strew("run", "scene.yaml", "-o", "to_file", status=2).stderr
    assert "not a strew output" in strew("run", "scene.yaml", "-o", ".", status=2).stderr
    for name in ["loop", "scene.yaml/out"]:
        assert "cannot write in" in strew("run", "scene.yaml", "-o", name, status=1).stderr
    assert tree(strew.folder) == before
    strew("run", "large.yaml", "-o", "link")
    assert (strew.folder / "link").is_symlink() and "150,000" in strew("verify", "out").stdout


def test_a_run_never_replaces_a_file_that_it_reads(strew):
    strew.place(SMALL, "--format", "csv")
    strew.write("next.yaml", f"obstacles: {{before: {{file: out/placements.csv, radius: 0.1}}}}\n{SMALL}")
    before = tree(strew.folder)
    assert "is an input of the scene" in strew("run", "next.yaml", "-o", "out", status=2).stderr
    assert tree(strew.folder) == before
    strew.write("out/posts.csv", "x,y\n5,5\n")
    strew.place(f"obstacles: {{posts: {{file: out/posts.csv, radius: 1}}}}\n{SMALL}")
    assert (strew.folder / "out/posts.csv").exists()


@pytest.mark.parametrize(
    "command", ["batch scene.yaml --seeds 0:50 -o out", "run scene.yaml -o out", "export out --format gpkg", "view out"]
)
def test_a_full_disk_is_named(strew, earlier, command):
    """On a small file system of its own where the system lends one, and else under a limit on the size of files."""
    mounting = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mkdir -p disk && mount -t tmpfs -o size=1m none disk"
    lent = subprocess.run(f"{' '.join(mounting)} '{mount}'", shell=True, cwd=strew.folder, capture_output=True)
    fill = "cat /dev/zero > filler 2> /dev/null; truncate -s -8K filler" if lent.returncode == 0 else "ulimit -f 16"
    script = f"""{mount if lent.returncode == 0 else "mkdir -p disk"}; cp -r out scene.yaml disk; cd disk; ({fill}
        exec "$0" {command}); status=$?; rm -f filler; cp -r . ../after; exit $status"""
    shell = mounting if lent.returncode == 0 else ["sh", "-c"]
    done = subprocess.run([*shell, script, strew.build / "strew"], cwd=strew.folder, capture_output=True, text=True)
    assert (done.returncode == 1 and "cannot write" in done.stderr) or "the disk has room for" in done.stderr
    assert tree(strew.folder / "after") | {"large.yaml": earlier["large.yaml"]} == earlier


@pytest.mark.parametrize("command", ["run large.yaml -o out", "export out --format csv", "verify out", "info"])
def test_a_closed_pipe_or_a_full_stdout_is_no_success_and_harms_nothing(strew, earlier, command):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = {"args": [strew.build / "strew", *command.split()], "cwd": strew.folder, "stderr": subprocess.PIPE}
    with open(writing, "w") as closed, open("/dev/full", "w") as full:
        assert subprocess.run(**arguments, stdout=closed).returncode == -signal.SIGPIPE
        done = subprocess.run(**arguments, stdout=full)
    assert done.returncode == 1 and b"cannot write to standard output" in done.stderr
    assert tree(strew.folder).keys() - {"out/placements.csv"} == earlier.keys()
    strew("verify", "out")


@pytest.mark.parametrize("command", ["run", "batch", "export", "view"])
def test_too_little_memory_is_named(strew, earlier, command):
    one_heap = os.environ | {"MALLOC_ARENA_MAX": "1"}  # A thread that cannot get its own is very slow.

    def under(megabytes, arguments):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

        options = {"cwd": strew.folder, "capture_output": True, "text": True, "timeout": 300}
        return subprocess.run([strew.build / "strew", *arguments.split()], preexec_fn=limit, env=one_heap, **options)

    if command in ("export", "view"):
        strew.place(LARGE)
    before = tree(strew.folder)
    least = next(megabytes for megabytes in range(16, 999, 4) if under(megabytes, "--version").returncode == 0)
    for megabytes in (least + step * step for step in range(1, 99)):
        done = under(megabytes, COMMANDS[command] + " -q")
        if done.returncode == 0:
            break
        assert done.returncode in (1, 2) and re.match("strew: .*(memory|thread)", done.stderr), done.stderr
        if not any(strew.folder.glob(".out.*/checkpoint")):
            assert tree(strew.folder) == before
    assert done.returncode == 0 and megabytes > least + 1
    strew("verify", "out")
