"""Kernel matrices and nearest codewords, beside scikit-learn, from arrays in memory to a result in memory."""

import ctypes
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from binding import Array, Handle, options
from harness import Bench, best_in_turns
from limits import Work
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import euclidean_distances

STRASSEN = {"auto": 0, "off": 1, "on": 2}
CHECKED = 48  # rows and columns, against long double


def distances(bench: Bench, a: Handle, b: Handle, strassen: str) -> Handle:
    chosen = options(
        kernel=ctypes.c_int(0),
        gamma=ctypes.c_double(0),
        type=ctypes.c_int(0),
        strassen=ctypes.c_int(STRASSEN[strassen]),
    )
    return bench.phorus("kernel_matrix_with", a, b, chosen)


def lent_distances(bench: Bench, a: Array, b: Array, strassen: str) -> Handle:
    return distances(bench, bench.phorus.image(a, lend=True), bench.phorus.image(b, lend=True), strassen)


def compute(bench: Bench, a: Array, b: Array, strassen: str) -> None:
    with bench.phorus.scope():
        bench.phorus.compute(lent_distances(bench, a, b, strassen))


def fetch(bench: Bench, a: Array, b: Array, strassen: str) -> Array:
    with bench.phorus.scope():
        return bench.phorus.array(lent_distances(bench, a, b, strassen))


def error_of(result: Array, a: Array, b: Array) -> float:
    """The largest relative error in a sample, in units of the type's epsilon."""
    rows, columns = (np.linspace(0, len(side) - 1, CHECKED).astype(int) for side in (a, b))
    exact = np.array([np.sqrt(((b[columns].astype(np.longdouble) - a[i]) ** 2).sum(1)) for i in rows])
    return float(np.abs(result[np.ix_(rows, columns)] / exact - 1).max() / np.finfo(a.dtype).eps)


def time_and_error(run: Callable[[], Array], a: Array, b: Array) -> tuple[float, float]:
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, error_of(result, a, b)


def vectors(count: int, length: int, dtype: str) -> Array:
    return np.random.default_rng(count + length).standard_normal((2, count, length), np.float32).astype(dtype)


def beside_peer(bench: Bench, count: int, length: int, rounds: int) -> None:
    for dtype in "f4", "f8":
        a, b = vectors(count, length, dtype)
        name = f"{count} x {count} distances of {length}, {a.dtype}"
        runs: list[Callable[[], Array]] = [partial(fetch, bench, a, b, "auto"), partial(euclidean_distances, a, b)]
        turns = [[time_and_error(run, a, b) for run in runs] for _ in range(rounds)]
        (ours, _), (theirs, _) = np.min(turns, axis=0)
        (_, error), (_, their_error) = np.max(turns, axis=0)
        figures = f"{error:.1f} epsilons against {their_error:.1f}; {2e-9 * count**2 * length / ours:.0f} GFLOP/s"
        bench.check(f"{name}: error", error < 8, figures, "< 8")
        bench.compare(name, ours, theirs, 1, Work(operations=2 * count**2 * length * a.itemsize / 4))


def words(bench: Bench) -> None:
    ph = bench.phorus
    descriptors, codebook = vectors(bench.sized(100_000, 5000), 128, "f4")
    codebook = codebook[:4096]

    def ours() -> Array:
        with ph.scope():
            return ph.array(ph("nearest_codewords", ph.image(descriptors, lend=True), ph.image(codebook)))[:, 0]

    theirs = partial(pairwise_distances_argmin, descriptors, codebook)
    bench.check("nearest codewords are scikit-learn's", np.array_equal(ours(), theirs()))
    mine, peer = best_in_turns([ours, theirs], 2)
    work = Work(operations=2 * descriptors.size * len(codebook))
    bench.compare(f"{len(descriptors):,} descriptors of 128, 4096 codewords", mine, peer, 1, work)


def run(bench: Bench) -> None:
    with bench.phorus.running(device="cpu"):
        beside_peer(bench, bench.sized(4096, 512), 4096, 3)
        beside_peer(bench, bench.sized(8192, 1024), 128, 3)
        words(bench)


def full(bench: Bench) -> None:
    with bench.phorus.running(device="cpu"):
        beside_peer(bench, 16384, 4096, 3)


def strassen(bench: Bench) -> None:
    """The measurements behind the sizes from which it is used."""
    with bench.phorus.running(device="cpu"):
        for dtype in "f4", "f8":
            for count, length in (1024, 4096), (2048, 4096), (4096, 256), (4096, 512), (4096, 1024), (4096, 4096):
                a, b = vectors(count, length, dtype)
                off, on = best_in_turns([partial(compute, bench, a, b, way) for way in ("off", "on")], 4)
                errors = " to ".join(f"{error_of(fetch(bench, a, b, way), a, b):.1f}" for way in ("off", "on"))
                rate = 2e-9 * count**2 * length / off
                figures = f"{rate:.0f} GFLOP/s; Strassen {off / on:.2f}x, error {errors}"
                bench.show(f"{count} of {length}, {a.dtype}", figures)
