"""Text that is past a limit is refused with its cause, in little memory. What is just within one is read."""

import os
import resource

import pytest

LAYERS = "layers: [{name: a, at: [[0, 0]]}]\n"
NAMING = {
    "it.yaml": "include: it.yaml\n" + LAYERS,
    "it.csv": "layers: [{name: a, at: it.csv}]",
    "shape.csv": "obstacles: {o: {file: shape.csv}}\n" + LAYERS,
    "it.wkt": "obstacles: {o: {file: it.wkt}}\n" + LAYERS,
    "it.nav": "surfaces: {s: {navmesh: it.nav}}\n" + LAYERS,
    "guests.csv": "assets: {t: {radius: 1, seats: round}}\n"
    "layers: [{name: t, at: [[0, 0]], assets: t}, {name: g, on_seats_of: t, occupants: guests.csv}]",
    "scene.yaml": None,
    "rows.csv": LAYERS,
}
MEBIBYTES = {"it.yaml": 128, "scene.yaml": 128, "it.wkt": 256, "it.nav": 256, "guests.csv": 64}


def refusal(strew, name="scene.yaml"):
    """Of the file `name`, by a process that cannot have over 200 MB."""
    if NAMING[name]:
        strew.write("scene.yaml", NAMING[name])
    command = ["verify", "scene.yaml", "--placements", name] if name == "rows.csv" else ["run", "scene.yaml", "-o", "o"]
    return strew(
        *command, status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20,) * 2)
    ).stderr


@pytest.mark.parametrize("name", NAMING)
def test_a_file_that_is_too_large_or_is_no_file_is_not_read(strew, name):
    path = strew.write(name, "")
    os.truncate(path, (MEBIBYTES.get(name, 4096) << 20) + 1)
    limit = f"{MEBIBYTES[name]} MiB" if name in MEBIBYTES else "4 GiB"
    assert f"{name}: it is over {limit}" in refusal(strew, name)
    path.unlink()
    path.symlink_to("/dev/zero")
    assert f"{name}: it is a device" in refusal(strew, name)
    path.unlink()
    path.mkdir()
    assert f"{name}: it is a folder" in refusal(strew, name)


@pytest.mark.parametrize("name", ["scene.yaml", "it.csv"])
def test_a_pipe_with_no_writer_is_not_waited_for(strew, name):
    os.mkfifo(strew.folder / name)
    assert "a pipe that nothing writes to" in refusal(strew, name)


def test_a_pipe_with_a_writer_is_read(strew):
    strew("run", "/dev/stdin", "-o", "out", "--no-preview", input=LAYERS)
    scene = strew.write("scene.yaml", LAYERS)
    assert "1 placement" in strew("verify", scene, "--placements", "/dev/stdin", input="x,y\n0,0\n").stdout


def chain(first, link, count):
    """Anchors, each of which holds the one before where `link` has an @."""
    return f"a0: &a0 {first}\n" + "".join(f"a{i + 1}: &a{i + 1} {link.replace('@', f'*a{i}')}\n" for i in range(count))


WIDE_MAP = "{" + ", ".join(f"k{i}: 0" for i in range(1000)) + "}"
TOO_MUCH = {
    "brackets": ("scene.yaml", lambda: "seed: " + "[" * 10**7, "scene.yaml:1: nests more than 64"),
    "65 levels": ("scene.yaml", lambda: "[" * 65 + "]" * 65, "scene.yaml:1: nests more than 64"),
    "dashes": ("scene.yaml", lambda: "- " * 10**6, "scene.yaml:1: nests more than 64"),
    "nested aliases": ("scene.yaml", lambda: chain("0", "[@]", 10**5), "scene.yaml:65: nests more than 64"),
    "values": ("scene.yaml", lambda: "[" + "0," * 20_000_000 + "0]", "scene.yaml: has over 20 million values"),
    "laughs": ("scene.yaml", lambda: chain("ha", "[@, @, @, @, @, @, @, @, @, @]", 9), "over 20 million values"),
    "long laughs": ("scene.yaml", lambda: chain("h" * 10**5, "[@, @, @, @, @, @, @, @, @, @]", 4), "20 million"),
    "merged laughs": ("scene.yaml", lambda: chain("{k: 0}", "{<<: [@, @, @, @]}", 30), "over 20 million values"),
    "merges": ("scene.yaml", lambda: f"- &m {WIDE_MAP}\n" + "- <<: *m\n" * 9000, "merge keys copy over a million"),
    "line": ("it.csv", lambda: "x,y\n" + "1" * 2**25, "it.csv:2: is a line of over 16 MiB"),
    "field": ("it.csv", lambda: 'x,y\n"' + "1,2\n" * 2**23, "it.csv:2: has a quote that is never closed, or is a row"),
    "columns": ("it.csv", lambda: "x,y" + ",c" * 16383, "it.csv:1: has over 16,384 columns"),
    "short rows": ("it.csv", lambda: "x,y" + ",c" * 9999 + "\n0,0" * 10**5, "short rows leave out over 2,000,000"),
    "wkt": ("it.wkt", lambda: "GEOMETRYCOLLECTION (" * 10**5, "it.wkt:1: this is not valid WKT: it nests more than 64"),
    "nav counts": ("it.nav", lambda: "2000000000\n0 0\n", "it.nav:2: is truncated"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_text_past_a_limit_is_refused(strew, case):
    name, make, message = TOO_MUCH[case]
    strew.write(name, make())
    assert message in refusal(strew, name)


def test_brackets_in_quotes_and_comments_are_no_nesting(strew):
    many = "[" * 999
    scene = f'# {many}\nlayers: [{{name: "\\"{many}", at: [[0, 0]]}}, {{name: \'{many}\', at: [[5, 5]]}}] # {many}'
    assert len(strew.place(scene, "--no-preview").rows) == 2


def test_includes_may_lie_64_deep_and_in_circles(strew):
    for i in range(1, 66):
        strew.write(f"{i}.yaml", f"include: [{i + 1}.yaml, {i + 1}.yaml, scene.yaml]" if i < 65 else LAYERS)
    assert len(strew.place("include: 2.yaml", "--no-preview").rows) == 1
    strew.write("scene.yaml", "include: 1.yaml")
    assert "64.yaml:1: 'include' nests more than 64" in refusal(strew)


def test_includes_share_the_scenes_limits(strew):
    for i in range(4097):
        (strew.folder / f"{i}.yaml").touch()
    strew.write("scene.yaml", {"include": [f"{i}.yaml" for i in range(4097)]})
    assert "more than 4,096 files" in refusal(strew)
    for i in range(2):
        strew.write(f"{i}.yaml", "zones:\n " + chain("z", "[@, @, @, @, @, @, @, @, @, @]", 7).replace("\n", "\n "))
    assert "1.yaml:9: the scene has over 20 million" in refusal(strew)


@pytest.mark.parametrize("name", ["manifest.json", "resolved.json"])
def test_a_folder_whose_json_nests_without_end_is_refused(strew, name):
    folder = strew.place(LAYERS, "--no-preview").folder
    (folder / name).write_text('{"a": ' + "[" * 10**5 + "]" * 10**5 + ', "b": 1, "c": 2}')
    strew.write("scene.yaml", "obstacles: {o: {file: out}}\n" + LAYERS)
    assert f"{name}:1: nests more than 64" in refusal(strew)
