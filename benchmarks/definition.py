"""Line detection in float64: what every timed result is checked against."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import signal

Image = NDArray[np.floating]

SCALES = [(u, v) for u in (3, 5, 7) for v in (1, 2, 3) if u != v]
ANGLES = [math.pi * k / 36 for k in range(36)]


def line_kernels(along: float, across: float, angle: float) -> tuple[Image, Image]:
    """The oriented Gaussian, and its second derivative across the line."""
    radius = math.ceil(3 * max(along, across))
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1].astype(float)
    u = x * math.cos(angle) + y * math.sin(angle)
    v = -x * math.sin(angle) + y * math.cos(angle)
    g = np.exp(-0.5 * (u / along) ** 2 - 0.5 * (v / across) ** 2)
    g /= g.sum()
    return g, g * (v * v - (g * v * v).sum()) / across**4


def lines(image: Image) -> Image:
    image = image.astype(float)
    floor = 0.01 * np.abs(image).max()
    best = np.zeros_like(image)
    for along, across in SCALES:
        padded = np.pad(image, math.ceil(3 * max(along, across)), mode="symmetric")
        for angle in ANGLES:
            brightness, curvature = (
                signal.fftconvolve(padded, kernel, mode="valid") for kernel in line_kernels(along, across, angle)
            )
            best = np.maximum(best, along * across * np.abs(curvature) / np.maximum(brightness, floor))
    return best
