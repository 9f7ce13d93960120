"""These run on a card, or under the simulator in STREW_GPU_RUNNER."""

import gc
import pickle
import re

import numpy as np
import pytest
from gpu import download, tensor_in
from scenes import crowded, scatter

import strew

pytestmark = pytest.mark.cuda


@pytest.fixture
def placed(needs_gpu):
    return strew.run(scatter(spacing=1), backend="cuda")


def test_columns_placed_on_the_gpu_are_lent_there_and_outlive_their_result(placed):
    expected = strew.run(scatter(spacing=1), backend="cpu")
    result = strew.run(scatter(spacing=1), backend="cuda")
    capsules = {field: result.dlpack(field).__dlpack__(stream=1) for field in expected.rows.dtype.names}
    assert result.dlpack("x").__dlpack_device__() == (2, 0)
    again = result.dlpack("x").__dlpack__()
    assert tensor_in(again).data == tensor_in(capsules["x"]).data
    del result, again
    gc.collect()
    for field, capsule in capsules.items():
        tensor = tensor_in(capsule)
        assert tuple(tensor.device) == (2, 0) and tensor.ndim == 1 and tensor.data % 256 == 0
        assert download(capsule).dtype == expected[field].dtype and np.array_equal(download(capsule), expected[field])
    assert placed.dlpack("x", device="cpu").__dlpack_device__() == expected.dlpack("x").__dlpack_device__() == (1, 0)


def test_a_column_may_be_a_copy_of_signed_integers_or_a_whole_pose(needs_gpu):
    scene = scatter(spacing=1, scale=[1, 2])
    on_gpu, on_cpu = strew.run(scene, backend="cuda", device="cuda:0"), strew.run(scene, backend="cpu")
    for field in ("id", "layer", "x", "positions", "quaternions", "matrices"):
        expected = np.from_dlpack(on_cpu.dlpack(field, signed=True))
        for result in on_gpu, on_cpu:
            shared, own = (result.dlpack(field, "cuda", copy=copy, signed=True).__dlpack__() for copy in (False, True))
            assert tensor_in(shared).data != tensor_in(own).data
            assert download(own).dtype == expected.dtype and np.array_equal(download(own), expected)
    assert np.array_equal(np.from_dlpack(on_gpu.dlpack("x"), device="cpu"), on_cpu["x"])


@pytest.mark.filterwarnings("ignore::strew.StrewWarning")
def test_a_result_on_the_gpu_has_all_that_one_on_the_host_does(needs_gpu):
    shares = []
    table = strew.run(crowded(), backend="cuda", progress=shares.append).to_pandas()
    assert shares[-1] == 1 and table.equals(strew.run(crowded(), backend="cpu").to_pandas())
    on_gpu, on_cpu = (strew.run(crowded(), backend=backend) for backend in ("cuda", "cpu"))
    assert repr(on_gpu) == repr(on_cpu) and len(on_gpu.refusals) > 0
    for result in on_gpu, pickle.loads(pickle.dumps(on_gpu)):
        assert result.manifest | {"run": None} == on_cpu.manifest | {"run": None}
        assert result.rows.tobytes() == on_cpu.rows.tobytes() and np.array_equal(result.refusals, on_cpu.refusals)
    with pytest.raises(KeyError, match="'w' is not a column"):
        on_gpu.dlpack("w")
    assert strew.run(scatter(count=0), backend="cuda").dlpack("matrices").numpy().shape == (0, 4, 4)


def test_a_device_that_is_not_there_is_named(placed):
    for call in (
        lambda: strew.run(scatter(), backend="cuda", device=99),
        lambda: strew.Sampler(scatter(), "cuda:99"),
        lambda: placed.dlpack("x", "cuda:99"),
    ):
        with pytest.raises(RuntimeError, match="device 99 was asked for, but only"):
            call()


def test_auto_leaves_a_card_that_would_first_compile_and_says_why(needs_gpu, command, monkeypatch, script):
    monkeypatch.delenv("STREW_COMPILE_PTX")
    if not (why := re.search("`auto` does not use it: (.*)", command("info"))):
        pytest.skip("this build has machine code for the card")
    output = script(
        """
        import warnings, strew
        scene = lambda count: {"layers": [{"name": "dots", "zone": {"rect": [0, 0, 9, 9]}, "count": count}]}
        for count, backend in (9, "auto"), (5_000_000, "auto"), (9, "cuda"):
            with warnings.catch_warnings(record=True) as caught:
                window = (0, 0, 9, 0.01) if count > 9 else None
                run = strew.run(scene(count), backend=backend, window=window).manifest["run"]
            print(run["backend"], "why_no_gpu" in run, *(one.message for one in caught))
        """
    )
    small, large, forced = output.splitlines()
    assert small == "cpu False" and forced == f"cuda False {why[1]}"
    assert large.startswith(f"cpu True `auto` took the CPU: {why[1]}")


def test_after_a_fork_cuda_is_a_clear_error_and_auto_takes_the_cpu(placed, script):
    script(
        """
        import os, strew
        scene = lambda count: {"layers": [{"name": "dots", "zone": {"rect": [0, 0, 9, 9]}, "count": count}]}
        before = strew.run(scene(9), backend="cuda")
        if (child := os.fork()) == 0:
            for call in (lambda: strew.run(scene(9), backend="cuda"), lambda: before.dlpack("x")):
                try:
                    call()
                    os._exit(1)
                except RuntimeError as error:
                    assert "forked" in str(error), error
            assert len(before.rows) == 9 and before.manifest["digest"] and len(before.refusals) == 0
            large = strew.run(scene(5_000_000), window=(0, 0, 0.1, 0.1))  # Enough for `auto` to want the GPU.
            os._exit(large.manifest["run"]["backend"] != "cpu")
        assert os.waitpid(child, 0)[1] == 0
        assert strew.run(scene(9), backend="cuda").rows.tobytes() == before.rows.tobytes()
        """
    )


def test_a_local_cluster_has_a_worker_on_each_gpu(placed):
    import strew.dask

    spread = strew.dask.run(scatter(spacing=1), "out", backend="cuda", parts=2)
    assert spread.manifest["run"]["backend"] == "cuda" and spread.rows.tobytes() == placed.rows.tobytes()
