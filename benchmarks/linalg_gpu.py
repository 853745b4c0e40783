"""The bidiagonalisation beside cuSOLVER, and kernel matrices beside PyTorch."""

import ctypes
import time
from functools import partial

import cupy as cp
import numpy as np
import torch
from binding import Array, Handle, options
from cupy_backends.cuda.libs import cusolver
from harness import Bench, median_time
from kernel_matrix import distances, error_of
from limits import Work
from scipy.linalg import eigvalsh_tridiagonal

DIGITS_LENGTH, STRASSEN_LENGTH = 512, 2048  # from which those methods are used


class Report(ctypes.Structure):
    """A ph_svd_report."""

    _fields_ = (
        ("size", ctypes.c_size_t),
        ("norm", ctypes.c_double),
        ("seconds", ctypes.c_double),
        ("rest", ctypes.c_int64 * 4),
        ("on_gpu", ctypes.c_bool),
    )


def our_reduction(bench: Bench, matrix: Array) -> tuple[float, Array]:
    """Its seconds, which include sending the matrix to the device, and the singular values."""
    ph, report, count = bench.phorus, Report(ctypes.sizeof(Report)), ctypes.c_int64
    chosen = options(
        count=count(),
        strategy=ctypes.c_int(),
        panel_width=count(),
        mean=ctypes.c_void_p(),
        scale_u=ctypes.c_bool(),
        report=ctypes.pointer(report),
    )
    with ph.scope():
        values = ph.array(ph("svd_with", ph.image(matrix, lend=True), None, None, chosen))[0]
    assert report.on_gpu, "the matrix does not fit the GPU"
    return report.seconds, values


def dgebrd(matrix: Array) -> tuple[float, Array]:
    """Its seconds, with the matrix on the device, and the bidiagonal's entries in turn."""
    side, handle = len(matrix), cp.cuda.device.get_cusolver_handle()
    copy, vectors, status = cp.asarray(matrix), cp.zeros((4, side)), cp.zeros(1, cp.int32)
    work = cp.empty(cusolver.dgebrd_bufferSize(handle, side, side))
    places = [vector.data.ptr for vector in vectors]
    cp.cuda.runtime.deviceSynchronize()
    start = time.perf_counter()
    cusolver.dgebrd(handle, side, side, copy.data.ptr, side, *places, work.data.ptr, len(work), status.data.ptr)
    cp.cuda.runtime.deviceSynchronize()
    return time.perf_counter() - start, vectors[:2].get().T.ravel()[:-1]


def svd(bench: Bench) -> None:
    side = 8192
    matrix = cp.random.default_rng(1).standard_normal((side, side)).get()
    with bench.phorus.running(device="gpu"):
        our_reduction(bench, matrix[:512, :512].copy())
        ours, values = min((our_reduction(bench, matrix) for _ in range(2)), key=lambda run: run[0])
    theirs, entries = min((dgebrd(matrix) for _ in range(2)), key=lambda run: run[0])
    expected = eigvalsh_tridiagonal(np.zeros(2 * side), entries, lapack_driver="sterf")[: side - 1 : -1]
    error = np.abs(values - expected).max() / expected[0]
    bench.check(f"{side}: values", error <= 1e-12, f"within {error:.1e} of the largest", "<= 1e-12")
    bench.compare(f"{side}: cuSOLVER's dgebrd", ours, theirs, 1.2, Work(8 * side**3 / 3))


def our_distances(bench: Bench, a: Handle, b: Handle, strassen: str = "auto") -> None:
    with bench.phorus.scope():
        bench.phorus.compute(distances(bench, a, b, strassen))


def cdist(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    result = torch.cdist(a, b)
    torch.cuda.synchronize()
    return result


def beside_cdist(bench: Bench, count: int, length: int, dtype: torch.dtype, factor: float) -> None:
    """Inputs and results stay on the device. The errors are those of the first rows and all columns."""
    ph = bench.phorus
    a, b = torch.rand(2, count, length, dtype=dtype, device="cuda", generator=torch.Generator("cuda").manual_seed(1))
    arrays = a.cpu().numpy(), b.cpu().numpy()
    name = f"{count} x {count} distances of {length}, {arrays[0].dtype}"
    with ph.scope():
        images = [ph("abs", ph.image(array, lend=True)) for array in arrays]
        for image in images:
            ph.compute(image)
        found = ph.array(ph("crop", distances(bench, images[0], images[1], "auto"), 0, 0, count, 512))
        error, their_error = (error_of(k, arrays[0][:512], arrays[1]) for k in (found, cdist(a, b)[:512].cpu().numpy()))
        figures = f"{error:.1f} epsilons against {their_error:.1f}"
        bench.check(f"{name}: error", error <= 4 * their_error, figures, "<= 4 times")
        ours = median_time(our_distances, 5, bench, *images)
        products = 2.0 * count**2 * length
        if dtype == torch.float64:
            operations, unit = products * (7 / 8 if length >= STRASSEN_LENGTH else 1), "f64 products"
        else:
            operations, unit = (10 * products, "i8 products") if length >= DIGITS_LENGTH else (products, "")
        work = Work(count**2 * a.itemsize, operations, unit)
        bench.compare(name, ours, median_time(partial(cdist, a, b)), factor, work)
        if dtype == torch.float64 and length >= STRASSEN_LENGTH:
            bench.show(
                "  without Strassen's method", f"{median_time(our_distances, 5, bench, *images, 'off') * 1e3:.2f} ms"
            )


def kernel_matrix(bench: Bench) -> None:
    with bench.phorus.running(device="gpu"):
        for dtype in torch.float32, torch.float64:
            beside_cdist(bench, 16384, 4096, dtype, 1.1)
            beside_cdist(bench, 16384, 128, dtype, 1)
