"""A sampler among another library's streams and arrays.

The simulator runs a stream's work only when something waits for it, so there a missing order gives wrong values.
"""

import gc
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from gpu import Foreign, cuda, download, free_memory, graph_of, new_stream, start_download
from test_sampler import TRAY, assert_same

import strew

pytestmark = pytest.mark.cuda


@pytest.fixture
def sampler(needs_gpu):
    return strew.Sampler(TRAY, "cuda:0")


def on_cpu(seeds):
    return strew.Sampler(TRAY).sample(seeds).numpy()


def test_a_sample_waits_for_its_inputs_and_a_borrower_for_the_sample(sampler):
    out, sampling, reading = sampler.allocate(3), new_stream(), new_stream()
    sampler.sample([1, 2, 3], out=out, stream=new_stream())
    seeds, mask = Foreign(np.array([4, 5, 6], np.int32)), Foreign([True, False, True])
    sampler.sample(seeds, out=out, mask=mask, stream=sampling)
    assert seeds.asked_for == mask.asked_for == [sampling]
    assert out.poses.__dlpack_device__() == (2, 0)
    assert np.array_equal(download(out.poses.__dlpack__(stream=reading), reading), on_cpu([4, 2, 6])["poses"])


def test_the_callers_arrays_are_written_after_their_earlier_work(sampler):
    expected = on_cpu([1, 2])
    out = strew.Samples(**{name: Foreign(np.ones_like(values)) for name, values in expected.items()})
    sampler.sample([1, 2], out=out, stream=new_stream())
    assert_same(out.numpy(), expected)


def test_a_sampler_on_the_cpu_reads_seeds_from_a_gpu(needs_gpu):
    assert_same(on_cpu(Foreign([4, 5])), on_cpu([4, 5]))


def test_a_stream_may_take_any_form(sampler):
    handle, seeds, out = new_stream(), Foreign([1]), sampler.allocate(1)
    forms = {"cuda_stream": handle, "ptr": handle, "__cuda_stream__": lambda: (0, handle)}
    for stream in (*(SimpleNamespace(**{name: value}) for name, value in forms.items()), 0, None):
        sampler.sample(seeds, out=out, stream=stream)
    assert seeds.asked_for == [handle] * 3 + [1, 1]


def test_the_default_stream_is_the_current_one_of_the_arrays_library(sampler, monkeypatch):
    of_torch, of_cupy = SimpleNamespace(cuda_stream=0), SimpleNamespace(ptr=new_stream())
    torch = SimpleNamespace(is_initialized=lambda: True, current_device=lambda: 0, current_stream=lambda _: of_torch)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=torch))
    monkeypatch.setitem(
        sys.modules, "cupy", SimpleNamespace(cuda=SimpleNamespace(get_current_stream=lambda _: of_cupy))
    )

    def stream_for(library):
        seeds = type("Array", (Foreign,), {"__module__": library})([1])
        sampler.sample(seeds).numpy()
        return seeds.asked_for[0]

    assert [stream_for(library) for library in ("torch", "cupy", "other")] == [1, of_cupy.ptr, of_cupy.ptr]
    of_torch.cuda_stream = new_stream()
    assert stream_for("torch") == stream_for("other") == of_torch.cuda_stream


@pytest.mark.parametrize("own", [False, True])
def test_a_graph_captures_a_sample_and_reads_new_seeds_at_each_launch(sampler, own):
    stream = new_stream()
    seeds, mask = Foreign([1, 2], stream), Foreign([True, True], stream)
    out = strew.Samples(poses=Foreign(on_cpu([0, 0])["poses"], stream)) if own else sampler.allocate(2)
    sampler.sample([8, 9], out=out, stream=stream)
    with graph_of(stream) as launch:
        sampler.sample(seeds, out=out, mask=mask, stream=stream)
        poses = out.poses.__dlpack__(stream=-1 if own else stream)
        with pytest.raises(strew.InputError, match="only a sample with `out`"):
            sampler.sample(seeds, stream=stream)
    assert np.array_equal(download(poses, stream), on_cpu([8, 9])["poses"])
    launch()
    assert np.array_equal(download(poses, stream), on_cpu([1, 2])["poses"])
    seeds.write([3, 4])
    mask.write([False, True])
    launch()
    assert np.array_equal(download(poses, stream), on_cpu([1, 4])["poses"])


def test_memory_outlasts_the_work_of_its_streams_and_is_then_given_back(sampler):
    sampler.sample([1]).numpy()
    strew.release_gpu_memory()
    before, sampling, reading = free_memory(), new_stream(), new_stream()
    spare, out = sampler.allocate(200_000), sampler.sample([1, 2], stream=sampling)
    capsule = out.poses.__dlpack__(stream=reading)
    poses = start_download(capsule, reading)
    sampler.sample([3], stream=sampling)  # Nothing ever reads this one.
    cuda("StreamDestroy", sampling)
    assert free_memory() < before - 2**25
    del spare, out, capsule
    gc.collect()
    strew.release_gpu_memory()
    cuda("StreamSynchronize", reading)
    assert np.array_equal(poses, on_cpu([1, 2])["poses"]) and free_memory() > before - 2**25


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sampler: sampler.sample(Foreign([1], device=1)), "seeds is on cuda:1, but the sampler is on cuda:0"),
        (lambda sampler: sampler.sample(Foreign([1, 2, 3, 4], step=2)), "seeds must be contiguous"),
        (lambda sampler: sampler.sample(Foreign([1.0])), "seeds must hold integers, not float64"),
        (lambda sampler: sampler.sample([1], mask=Foreign([1])), "mask must hold booleans, not int64"),
        (lambda sampler: sampler.sample([1], stream="main"), "stream must be a CUDA stream"),
        (lambda sampler: sampler.sample([1], out=strew.Samples(ok=np.ones(1, bool))), "out is on cpu"),
        (lambda _: strew.Samples(valid=Foreign([[True]]), ok=np.ones(1, bool)), "ok is on cpu, but valid is on cuda:0"),
    ],
)
def test_bad_arguments_are_named(sampler, call, message):
    with pytest.raises(strew.InputError, match=message):
        call(sampler)
