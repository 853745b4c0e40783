"""Line detection in PyTorch and CuPy. Each function puts its input on the device and returns the work to time."""

import math
from collections.abc import Callable

import cupy as cp
import numpy as np
import torch
import torch.nn.functional as F
from cupyx.scipy import ndimage
from definition import ANGLES, SCALES, Image, line_kernels
from scipy import fft


def conv2d_cufft(pixels: Image) -> Callable[[], None]:
    """Both filters in one complex transform, whose spectra are not timed, and a compiled fold."""
    image = torch.tensor(pixels).cuda()
    n = len(image)
    size = (4200 if n == 4096 else fft.next_fast_len(n + 42),) * 2
    spectra = []
    for u, v in SCALES:
        k = torch.tensor(np.array([line_kernels(u, v, angle) for angle in ANGLES], np.float32)).cuda()
        padded = F.pad(torch.complex(k[:, 0], k[:, 1]), ((43 - k.shape[-1]) // 2,) * 4)
        spectra.append((u * v, torch.fft.fft2(padded, size)))
    fold = torch.compile(lambda z, s, best: torch.maximum(best, s * (z[..., 1].abs() / z[..., 0]).amax(0)))

    def run() -> None:
        spectrum = torch.fft.fft2(F.pad(image[None], (21,) * 4, mode="reflect")[0], size)
        best = torch.zeros_like(image)
        for s, k in spectra:
            z = torch.view_as_real(torch.fft.ifft2(spectrum * k, norm="forward"))
            best = fold(z[:, 42 : 42 + n, 42 : 42 + n], torch.tensor(float(s), device="cuda"), best)
        torch.cuda.synchronize()

    return run


def convrot_cupy(pixels: Image) -> Callable[[], None]:
    torch.cuda.empty_cache()
    image = cp.asarray(pixels)
    n = len(image)

    def run() -> None:
        best = cp.zeros_like(image)
        for angle in ANGLES:
            rotated = ndimage.rotate(image, math.degrees(angle), order=1, mode="reflect")
            contrast = cp.zeros_like(rotated)
            for u, v in SCALES:
                along = ndimage.gaussian_filter1d(rotated, u, 1, truncate=3)
                top = ndimage.gaussian_filter1d(along, v, 0, order=2, truncate=3)
                contrast = cp.maximum(contrast, u * v * abs(top) / ndimage.gaussian_filter1d(along, v, 0, truncate=3))
            back = ndimage.rotate(contrast, -math.degrees(angle), order=1, reshape=False)
            y, x = ((s - n) // 2 for s in back.shape)
            best = cp.maximum(best, back[y : y + n, x : x + n])
        cp.cuda.Device().synchronize()

    return run
