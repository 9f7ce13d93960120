"""Meshes and lists from memory give what the same data give from a file."""

import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import trimesh

import strew

TRIANGLE = [[0, 0, 0], [9, 0, 0], [0, 9, 0]]


def yard(deck, wall, rock):
    layer = {"name": "rocks", "assets": "rock", "count": 30, "rest": "stable", "collision": "mesh"}
    return {"surfaces": {"deck": deck}, "obstacles": {"wall": wall}, "assets": {"rock": rock}, "layers": [layer]}


def test_meshes_stand_for_their_files():
    meshes = [
        trimesh.creation.box(bounds=[[0, 0, -1], [16, 16, 2]]),
        trimesh.creation.box(bounds=[[4, 0, 0], [8, 12, 5]]),
        trimesh.creation.box([0.5, 1, 0.25]),
    ]
    for i, mesh in enumerate(meshes):
        mesh.export(f"{i}.obj")
    expected = strew.run(yard(*({"mesh": f"{i}.obj"} for i in range(3)))).rows
    assert len(expected) == 30 and expected["z"].min() > 2
    bare = [
        SimpleNamespace(vertices=np.asfortranarray(one.vertices, np.float32), faces=one.faces.tolist())
        for one in meshes
    ]
    scenes = [strew.Scene(yard(*({"mesh": one} for one in given))) for given in (meshes, bare)]
    scenes.append(strew.Scene(yard(*meshes)))
    meshes[0].vertices += 1  # A scene has its own copy.
    for scene in scenes + pickle.loads(pickle.dumps(scenes)):
        assert strew.run(scene).rows.tobytes() == expected.tobytes()
    assert strew.verify(strew.run(scenes[0], "out", preview=False))


def test_a_trimesh_scene_keeps_its_nodes_places_and_names():
    slab, parts = trimesh.creation.box(bounds=[[0, 0, 0], [8, 1, 8]]), trimesh.Scene()
    parts.add_geometry(slab, node_name="low")
    parts.add_geometry(slab, node_name="high", transform=[[-1, 0, 0, 30], [0, 1, 0, 3], [0, 0, 1, 0], [0, 0, 0, 1]])
    parts.export("parts.glb")
    layers = [{"name": "dots", "surface": "it/high", "zone": {"rect": [0, -8, 30, 0]}, "count": 20}]
    given, from_file = (
        strew.run({"surfaces": {"it": {"mesh": mesh, "up": "y"}}, "layers": layers}).rows
        for mesh in (trimesh.load("parts.glb"), "parts.glb")
    )
    assert given.tobytes() == from_file.tobytes() and given["x"].min() > 22 and set(given["z"]) == {4}


@pytest.mark.parametrize(
    ("vertices", "faces", "message"),
    [
        (TRIANGLE, [[0, 1, 3]], r"face 0 is \[0, 1, 3\], but there are 3 vertices"),
        (TRIANGLE, [[0, 1, 2], [0, 1, -1]], "face 1 is"),
        (TRIANGLE, [[0, 1, 2, 0]], r"a triangle's corners in each row, not the shape \(1, 4\)"),
        (TRIANGLE, [[0, 1, 2], [0, 1, 2, 0]], "differ in length"),
        (TRIANGLE, [[0, 1, 2.5]], "type float64"),
        (np.eye(3, 2), [[0, 1, 2]], "need x, y and z"),
        (np.full((3, 3), np.nan), [[0, 1, 2]], "not finite"),
        ([], [], "no face with any area"),
    ],
)
def test_a_bad_mesh_is_refused_by_its_key(vertices, faces, message):
    with pytest.raises(strew.InputError, match=rf"^assets\.rock\.mesh: .*{message}"):
        strew.Scene({"assets": {"rock": {"mesh": SimpleNamespace(vertices=vertices, faces=faces)}}})


def test_a_data_frame_stands_for_a_guest_list():
    guests = pd.DataFrame(
        {"Ticket": [1, 2, 3, 2**60], "group": ["a", None, "a", "b"], "avoid": [None, 1, None, None], "age": 30.5}
    ).set_index("Ticket")
    guests.to_csv("guests.csv")

    def seating(file):
        tables = {"name": "tables", "at": [[0, 0], [9, 0]], "assets": "table"}
        seated = {"name": "guests", "on_seats_of": "tables", "occupants": {"file": file, "columns": {"id": "Ticket"}}}
        scene = {"assets": {"table": {"radius": 1, "seats": "round"}}, "layers": [tables, seated]}
        strew.run(scene, "out", preview=False)
        return Path("out/seating.csv").read_text()

    assert seating(guests) == seating("guests.csv") and str(2**60) in seating(guests)


def test_a_data_frame_stands_for_a_point_list():
    posts = pd.DataFrame(
        {"Y": [0.1, 5], "X": [1 / 3, 7], "yaw": [90, None], "lit": [True, False], "note": ["=é", None]}
    )
    posts.to_csv("posts.csv", index=False)
    given, from_file = (strew.run({"layers": [{"name": "posts", "at": at}]}) for at in (posts, "posts.csv"))
    pd.testing.assert_frame_equal(given.to_pandas(), from_file.to_pandas())
    assert given.to_pandas()["note"][0] == "=é"
