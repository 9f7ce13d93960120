"""The keyword `progress`."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from scenes import scatter

import strew
import strew.dask

ENDLESS = {"layers": [{"name": "dots", "zone": {"rect": [0, 0, 40_000, 40_000]}, "density": 0.01, "spacing": 5}]}


@pytest.fixture
def calls(threads):
    return [
        lambda **more: strew.run(scatter(), **more),
        lambda **more: strew.run(scatter(), "folder", preview=False, **more),
        lambda **more: strew.batch(scatter(), range(3), **more),
        lambda **more: strew.dask.run(scatter(), "parts", cluster=threads, **more),
        lambda **more: strew.dask.batch(scatter(), range(3), "parts", cluster=threads, **more),
    ]


def test_a_bar_fills_only_when_asked_for_and_changes_no_row(calls, capfd):
    for call in calls:
        rows = call().rows.tobytes()
        assert tuple(capfd.readouterr()) == ("", "")
        assert call(progress=True).rows.tobytes() == rows
        out, bar = capfd.readouterr()
        assert out == "" and "  0%|" in bar and "100%|" in bar.split("\r")[-1]


def test_a_function_sees_the_share_rise_to_one(calls):
    for call in calls:
        shares = []
        call(progress=shares.append)
        assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == 1 and shares.count(1) == 1


@pytest.mark.parametrize(
    "call",
    [lambda **more: strew.run(ENDLESS, **more), lambda **more: strew.batch(scatter(), range(10**7), **more)],
    ids=["run", "batch"],
)
def test_what_the_function_raises_midway_stops_the_work_on_any_thread(call):
    def give_up(done):
        if done > 0:
            raise LookupError(done, threading.get_ident())

    with ThreadPoolExecutor(1) as pool, pytest.raises(LookupError) as raised:
        caller = pool.submit(threading.get_ident).result()
        pool.submit(call, out="out", progress=give_up).result()
    assert raised.value.args[0] < 0.9 and raised.value.args[1] == caller and not os.path.exists("out")


def test_anything_else_is_refused():
    with pytest.raises(strew.InputError, match="progress must be True, False or a function"):
        strew.run(scatter(), progress="yes")
