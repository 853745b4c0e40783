"""Cubes mixed from the Cuprite minerals, with noise, and stored as int16."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from binding import Array
from harness import ROOT

BANDS = 224


def minerals() -> Array:
    """A row of reflectances for each."""
    table = (
        Path(os.environ.get("PHORUS_TEST_DATA", ROOT / "../shared/data")) / "hyperspectral/cuprite_usgs_minerals.csv"
    )
    if table.exists():
        return np.loadtxt(table, delimiter=",", skiprows=1)[:, 3:].T
    print("There is no sample data, so made-up spectra stand in for the Cuprite minerals")
    return 0.5 + 0.01 * np.random.default_rng(0).standard_normal((12, BANDS)).cumsum(1)


def mixed_cube(width: int, height: int, decibels: float = 35) -> Array:
    """Bands, rows, columns. Abundances vary over tens of pixels, and from each pixel to the next."""
    spectra = (10000 * minerals()).astype(np.float32)
    count, patch = len(spectra), 16
    noise = np.float32(np.sqrt((spectra.mean(0) ** 2).mean()) * 10 ** (-decibels / 20))
    cube = np.empty((BANDS, height, width), np.int16)

    def fill_strip(top: int) -> None:
        random, rows = np.random.default_rng((1, top)), min(patch, height - top)
        coarse = random.standard_normal((count, 1, width // patch + 1), np.float32).repeat(patch, 2)[:, :, :width]
        weights = np.exp(coarse + 0.7 * random.standard_normal((count, rows, width), np.float32))
        weights /= weights.sum(0)
        for band, own in enumerate(spectra.T):
            mixed = np.einsum("k,kyx->yx", own, weights)
            cube[band, top : top + rows] = np.rint(mixed + noise * random.standard_normal(mixed.shape, np.float32))

    with ThreadPoolExecutor() as pool:
        list(pool.map(fill_strip, range(0, height, patch)))
    return cube


def write_envi(cube: Array, path: Path) -> None:
    bands, height, width = cube.shape
    cube.tofile(path)
    path.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = {width}\nlines = {height}\nbands = {bands}\ndata type = 2\ninterleave = bsq\nbyte order = 0\n"
    )
