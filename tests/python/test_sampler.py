"""What holds for a sampler on every device. test_streams.py has what only a GPU's does."""

import pickle
import warnings

import numpy as np
import pytest

import strew

TRAY = {
    "assets": {"cup": {"radius": 0.4, "height": 1}, "box": {"size": [1, 0.6], "height": 0.5}},
    "layers": [
        {"name": "things", "zone": {"rect": [0, 0, 5, 5]}, "assets": ["cup", "box"], "count": 5, "scale": [0.8, 1.2]},
        {"name": "pins", "zone": {"rect": [9, 0, 12, 1]}, "count": 3, "spacing": 0.9, "attempts": 2, "required": True},
    ],
}
SEEDS = [7, 2**64 - 1, 0, 7, 2**40 + 3, 11, 12, 13]


@pytest.fixture(params=["cpu", pytest.param("cuda:0", marks=pytest.mark.cuda)])
def device(request):
    if request.param != "cpu":
        request.getfixturevalue("needs_gpu")
    return request.param


def run_of(seed):
    """The rows, and whether every required layer was placed."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", strew.StrewWarning)
        try:
            return strew.run(TRAY, seed=seed, backend="reference").rows, True
        except strew.RefusedError as error:
            return error.result.rows, False


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        assert first[name].dtype == second[name].dtype and np.array_equal(first[name], second[name]), name


@pytest.mark.parametrize(("order", "columns"), [("xyzw", "layer"), ("wxyz", "asset")])
def test_each_row_is_the_run_of_its_seed(device, order, columns):
    scene = strew.Scene(TRAY)
    sampler = strew.Sampler(scene, device, order=order, columns=columns)
    got, m = sampler.sample(SEEDS).numpy(), len(sampler.columns)
    assert {name: (values.shape, values.dtype.name) for name, values in got.items()} == {
        "poses": ((8, m, 7), "float32"),
        "valid": ((8, m), "bool"),
        "asset": ((8, m), "int32"),
        "scale": ((8, m), "float32"),
        "ok": ((8,), "bool"),
    }
    assert set(got["ok"]) == {False, True}
    layers = np.array([scene.layers.index(name) for name in sampler.columns])
    for i, seed in enumerate(SEEDS):
        (rows, ok), valid = run_of(seed), got["valid"][i]
        if columns == "asset":
            names = [scene.assets[asset] if asset >= 0 else None for asset in got["asset"][i]]
            assert names == sampler.column_assets
        fields = ["layer", "asset", "scale", *"xyz", *("q" + part for part in order)]
        expected = np.column_stack([rows[field].astype(np.float32) for field in fields]).tolist()
        found = np.column_stack([layers, got["asset"][i], got["scale"][i], got["poses"][i]])[valid].tolist()
        assert (found == expected) if columns == "layer" else (sorted(found) == sorted(expected))
        assert got["ok"][i] == ok


def test_scenes_outside_the_mask_keep_their_values(device):
    sampler = strew.Sampler(TRAY, device)
    out = sampler.allocate(4)
    assert not any(values.any() for values in out.numpy().values())
    assert sampler.sample([1, 2, 3, 4], out=out) is out
    sampler.sample([5, 6, 7, 8], out=out, mask=[True, False, False, True])
    sampler.sample([9, 9, 9, 9], out=out, mask=np.array([0, 0, 1, 0]))
    assert_same(out.numpy(), sampler.sample([5, 2, 9, 8]).numpy())


class Lender:
    """An array on the host that only DLPack can read."""

    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


def test_seeds_may_take_any_form(device):
    sampler = strew.Sampler(TRAY, device)
    expected = sampler.sample([9, 6, 3]).numpy()
    listed = np.array([9, 6, 3])
    for seeds in (
        *(range(9, 0, -3), (9, 6, 3), list(listed), iter([9, 6, 3]), Lender(listed)),
        *(listed.astype(dtype) for dtype in ("u1", "i2", "i4", ">u8")),
        np.arange(10)[:0:-3],
    ):
        assert_same(sampler.sample(seeds).numpy(), expected)
    assert_same(sampler.sample(np.array([-1], np.int32)).numpy(), sampler.sample([2**64 - 1]).numpy())
    assert sampler.sample([], mask=[]).numpy()["poses"].shape == (0, len(sampler.columns), 7)
    assert_same(pickle.loads(pickle.dumps(sampler)).sample(listed).numpy(), expected)


def test_the_callers_arrays_are_filled_in_place():
    sampler = strew.Sampler(TRAY)
    expected = sampler.sample(SEEDS).numpy()
    poses, ok = np.empty_like(expected["poses"]), np.empty(len(SEEDS), np.uint8)
    out = sampler.sample(SEEDS, out=strew.Samples(poses=poses, ok=Lender(ok)))
    assert np.array_equal(poses, expected["poses"]) and np.array_equal(ok, expected["ok"])
    assert out.poses is poses and out.valid is None and list(out.numpy()) == ["poses", "ok"]


def floats(*shape):
    return np.zeros(shape, np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: strew.Sampler(TRAY, "gpu"), "device must be 'cpu', 'cuda'"),
        (lambda _: strew.Sampler(TRAY, order="zyxw"), "order must be"),
        (lambda _: strew.Sampler(TRAY, columns="assets"), "columns must be"),
        (lambda sampler: sampler.allocate(-1), "scenes must be a whole number"),
        (lambda sampler: sampler.sample(3), "seeds must be a list"),
        (lambda sampler: sampler.sample([1, -2]), "a seed must be a whole number .* not -2"),
        (lambda sampler: sampler.sample([1.5]), "a seed must be a whole number"),
        (lambda sampler: sampler.sample(range(-1, 3)), "a seed must be a whole number"),
        (lambda sampler: sampler.sample(floats(2)), "seeds must hold integers, not float32"),
        (lambda sampler: sampler.sample(np.zeros((2, 1), int)), "seeds must have one value for each scene"),
        (lambda sampler: sampler.sample([1, 2], mask=[True]), "mask has 1 values, but there are 2 seeds"),
        (lambda sampler: sampler.sample([1, 2, 3], mask=[0, 1, 2]), "not indices"),
        (lambda sampler: sampler.sample([1], stream=0), "stream is for a sampler on a GPU"),
        (lambda sampler: sampler.sample([1], out=floats(1, 8, 7)), "out must be a strew.Samples"),
        (lambda sampler: sampler.sample([1], out=sampler.allocate(2)), "out is for 2 scenes"),
        (lambda sampler: sampler.sample([1], out=strew.Samples(scale=floats(1, 3))), "out has 3 columns"),
        (lambda _: strew.Samples(), "at least one"),
        (lambda _: strew.Samples(ok=[True]), "ok must be a NumPy array or another DLPack array, not list"),
        (lambda _: strew.Samples(poses=np.zeros((1, 8, 7))), "poses must hold float32, not float64"),
        (lambda _: strew.Samples(scale=np.zeros((1, 8), ">f4")), "scale cannot be borrowed"),
        (lambda _: strew.Samples(poses=floats(1, 8, 6)), r"poses must have the shape \(n, m, 7\)"),
        (lambda _: strew.Samples(scale=floats(8, 2).T), "scale must be contiguous"),
        (lambda _: strew.Samples(scale=np.frombuffer(bytes(32), "f4").reshape(1, 8)), "scale is read-only"),
        (lambda _: strew.Samples(poses=floats(1, 8, 7), scale=floats(2, 8)), "does not go with poses"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(strew.InputError, match=message):
        call(strew.Sampler(TRAY))


def test_ctrl_c_stops_a_sample_on_the_cpu_and_the_sampler_goes_on(script):
    output = script(
        """
        import os, signal, threading, time
        import numpy as np, strew

        def interrupt():
            while not ok[:1000].any():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        layer = {"name": "dots", "zone": {"rect": [0, 0, 40, 40]}, "count": 500, "spacing": 1}
        sampler = strew.Sampler({"layers": [layer]})
        before, ok = sampler.sample([3]).poses, np.zeros(2_000_000, bool)
        threading.Thread(target=interrupt).start()
        try:
            sampler.sample(range(len(ok)), out=strew.Samples(ok=ok))
        except KeyboardInterrupt:
            print(ok.mean() < 0.5, np.array_equal(sampler.sample([3]).poses, before))
        """
    )
    assert output.split() == ["True", "True"]
