"""The GPU with images that start and end in ordinary host memory."""

import os
from concurrent.futures import ThreadPoolExecutor

import cupy as cp
import cupyx
import numpy as np
from binding import Array, Phorus
from cupyx.scipy import ndimage
from harness import Bench, median_time
from limits import Work

NDVI = cp.ElementwiseKernel("uint16 r, uint16 n", "float32 o", "o = (float(n) - r) / (float(n) + r)")


def our_ndvi(ph: Phorus, reds: Array, nirs: Array, results: Array | None = None) -> Array:
    """Each is a stack of separate images."""
    results = np.empty(reds.shape, np.float32) if results is None else results
    with ph.scope():
        images = [ph("ndvi", ph.image(r, lend=True), ph.image(n, lend=True)) for r, n in zip(reds, nirs, strict=True)]
        ph.fill(images, list(results))
    return results


def one_scene(bench: Bench) -> None:
    ph = bench.phorus
    red, nir = np.random.default_rng(1).integers(1, 10000, (2, 1, 20000, 20000), np.uint16)

    def cupy_ndvi() -> Array:
        return np.asarray(NDVI(cp.asarray(red), cp.asarray(nir)).get())

    with ph.running(device="gpu"):
        ours = median_time(lambda: our_ndvi(ph, red, nir))
        bench.check("NDVI equals CuPy's", np.array_equal(our_ndvi(ph, red, nir), cupy_ndvi()))
    with ph.running(device="gpu", streams=1):
        single = median_time(lambda: our_ndvi(ph, red, nir), 3)
    bench.compare("NDVI 20000^2 against CuPy", ours, median_time(cupy_ndvi, 3), 5, Work(0, 2 * red.nbytes, "the bus"))
    bench.compare("  against our own single stream", ours, single, 1.4)


def many_tiles(bench: Bench) -> None:
    """The peer has its streams and its pinned and device memory ready, and stages on one thread or on all."""
    reds, nirs = np.random.default_rng(2).integers(1, 10000, (2, 180, 1000, 1000), np.uint16)
    results, expected = np.zeros((2, *reds.shape), np.float32)
    streams = [cp.cuda.Stream(non_blocking=True) for _ in reds]
    pinned = [cupyx.empty_like_pinned(array) for array in (reds, nirs, results)]
    device = [cp.empty(array.shape, array.dtype) for array in pinned]

    def start(tile: int) -> None:
        with streams[tile]:
            for k, source in enumerate((reds, nirs)):
                np.copyto(pinned[k][tile], source[tile])
                device[k][tile].set(pinned[k][tile])
            NDVI(*(array[tile] for array in device)).get(out=pinned[2][tile], blocking=False)

    def finish(tile: int) -> None:
        streams[tile].synchronize()
        np.copyto(expected[tile], pinned[2][tile])

    def peer(pool: ThreadPoolExecutor) -> None:
        list(pool.map(start, range(len(reds))))
        list(pool.map(finish, range(len(reds))))

    theirs = min(median_time(peer, 5, ThreadPoolExecutor(n)) for n in (1, 4, len(os.sched_getaffinity(0))))
    with bench.phorus.running(device="gpu"):
        ours = median_time(lambda: our_ndvi(bench.phorus, reds, nirs, results))
    bench.compare("180 tiles against a stream a tile", ours, theirs, 1.25)
    bench.check("  the results are equal", np.array_equal(results, expected))


def one_blur(bench: Bench) -> None:
    ph = bench.phorus
    image = np.random.default_rng(3).random((20000, 20000), np.float32)

    def our_blur() -> Array:
        with ph.scope():
            return ph.array(ph("gauss", ph.image(image, lend=True), 2.0))

    def cupy_blur() -> Array:
        return np.asarray(ndimage.gaussian_filter(cp.asarray(image), 2, truncate=3).get())

    with ph.running(device="gpu", memory="1G"):
        ours = median_time(our_blur)
        bench.check("a blur within 1G is CuPy's", np.abs(our_blur() - cupy_blur()).max() < 1e-5)
    bench.compare("blur 20000^2 against CuPy", ours, median_time(cupy_blur, 3), 1)


def stream_counts(bench: Bench) -> None:
    """The measurement behind the default number of streams."""
    red, nir = np.random.default_rng(1).integers(1, 10000, (2, 1, 20000, 20000), np.uint16)
    results = np.zeros(red.shape, np.float32)
    for streams in (1, 2, 4, 8, 12, 16, 32, cp.cuda.Device().attributes["MultiProcessorCount"]):
        with bench.phorus.running(device="gpu", streams=streams):
            seconds = median_time(our_ndvi, 3, bench.phorus, red, nir, results)
        print(f"{streams:4d} streams {seconds * 1e3:7.1f} ms", flush=True)


def run(bench: Bench) -> None:
    print("Host to host; medians of warm runs")
    for part in (one_scene, many_tiles, one_blur):
        part(bench)
        cp.get_default_memory_pool().free_all_blocks()
        cp.get_default_pinned_memory_pool().free_all_blocks()
