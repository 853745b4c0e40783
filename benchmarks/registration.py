"""Rigid registration of made-up pairs whose answer is known, from memory to the matrix."""

import ctypes
import json
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tifffile
from binding import Array, Handle, Phorus, options
from harness import Bench, median_time, times
from limits import Work
from scipy import ndimage

SAMPLES = 1 << 18  # the default, which the peer gets too
PAIRS_BY_SIDE = {256: 8, 512: 6, 1024: 5, 2048: 3, 4096: 3}
TILE_SIDE = 10980
GDAL_NODATA = 42113


class Pair(NamedTuple):
    reference: Array
    moving: Array
    truth: Array


class Registration(ctypes.Structure):
    """The start of a ph_registration."""

    _fields_ = (("size", ctypes.c_size_t), ("matrix", ctypes.c_double * 6))


def terrain(side: int, random: np.random.Generator) -> Array:
    """Equal power in each octave from 2 pixels up, as in a landscape, and a deviation of 1."""
    field = np.zeros((4, 4), np.float32)
    while len(field) < side:
        field = field.repeat(2, 0).repeat(2, 1)
        field = ndimage.gaussian_filter(field + 2 * random.standard_normal(field.shape, np.float32), 0.8)
    scaled: Array = (field - field.mean()) / field.std()
    return scaled


def two_bands(side: int, seed: int) -> Pair:
    """They share one terrain, which the second folds, and each has a weaker one of its own, and noise. The motion is
    small enough for the peer, which has no coarse search."""
    random = np.random.default_rng(seed)
    angle = np.radians(random.uniform(-3, 3))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    centre = np.full(2, (side - 1) / 2)
    truth = np.column_stack([turn, centre + random.uniform(-0.02, 0.02, 2) * side - turn @ centre])
    shared = terrain(side, random)
    views = ndimage.affine_transform(shared, turn[::-1, ::-1], truth[::-1, 2], mode="mirror"), abs(shared + 1)
    reference, moving = (
        view + 0.3 * terrain(side, random) + 0.03 * random.standard_normal(view.shape, np.float32) for view in views
    )
    return Pair((reference * 500 + 5000).astype(np.uint16), (moving * 500 + 5000).astype(np.uint16), truth)


def corner_error(found: Array, truth: Array, side: int) -> float:
    corners = np.array([[0, side - 1, 0, side - 1], [0, 0, side - 1, side - 1], [1, 1, 1, 1]])
    return float(np.linalg.norm((found - truth) @ corners, axis=0).mean())


def register(phorus: Phorus, reference: Array, moving: Array, samples: int) -> Array:
    count, real = ctypes.c_int64, ctypes.c_double
    chosen = options(
        model=ctypes.c_int(),
        reference_band=count(),
        moving_band=count(),
        reference_mask=Handle(),
        moving_mask=Handle(),
        start=ctypes.c_void_p(),
        ignore_georeferencing=ctypes.c_bool(),
        shift_range=real(),
        rotation_range=real(),
        coarsest_side=count(),
        candidates=count(),
        samples=count(samples),
    )
    found = Registration(ctypes.sizeof(Registration))
    with phorus.scope():
        images = phorus.image(reference, lend=True), phorus.image(moving, lend=True)
        phorus.do("register_with", *images, ctypes.pointer(found), chosen)
    return np.reshape(found.matrix, (2, 3))


def trial(pair: Pair, method: Callable[..., Array], *first: object) -> tuple[float, float]:
    """Its seconds and its error."""
    start = time.perf_counter()
    found = method(*first, pair.reference, pair.moving, SAMPLES)
    return time.perf_counter() - start, corner_error(found, pair.truth, len(pair.reference))


def beside_mattes(bench: Bench, pairs_by_side: dict[int, int]) -> None:
    from registration_peer import mattes

    print(f"CPU, rigid, u16; both score at most {SAMPLES} pixels; medians over several pairs")
    with bench.phorus.running(device="cpu"):
        trial(two_bands(64, 0), register, bench.phorus)
        trial(two_bands(64, 0), mattes)
        for side, count in pairs_by_side.items():
            pairs = (two_bands(side, seed) for seed in range(count))
            runs = [(*trial(pair, register, bench.phorus), *trial(pair, mattes)) for pair in pairs]
            ours, error, theirs, their_error = (statistics.median(column) for column in zip(*runs, strict=True))
            bench.check(f"register {side}^2 finds the motion", error < 0.2, f"{error:.4f} px", "< 0.2 px")
            bench.compare(f"register {side}^2 against SimpleITK", ours, theirs, 3, Work(4 * side**2))
            bench.report("  corner error", f"{error:.4f} against {their_error:.4f} px", "no more", error <= their_error)


def whole_tile(bench: Bench) -> None:
    """Two overlapping cuts of one scene, each with a corner of nodata."""
    random = np.random.default_rng(0)
    scene = random.integers(1, 500, (TILE_SIDE + 300,) * 2, np.uint16)
    for block in (4, 20, 94, 376):
        scene += (
            random.integers(500, size=(len(scene) // block,) * 2, dtype=np.uint16).repeat(block, 0).repeat(block, 1)
        )
    paths = [bench.scratch / name for name in ("reference.tif", "moving.tif", "aligned.tif", "board.png")]
    for path, (x, y) in zip(paths, ((237, 0), (0, 115)), strict=False):
        cut = scene[y : y + TILE_SIDE, x : x + TILE_SIDE].copy()
        cut[:1800, :1800] = 0
        tifffile.imwrite(path, cut, rowsperstrip=1, extratags=[(GDAL_NODATA, "s", 0, "0", True)])
    del scene, cut
    report = bench.scratch / "found.json"
    with report.open("w") as output:
        words = ("register", *paths[:2], "-o", paths[2], "--preview", paths[3], "--json")
        seconds, megabytes = bench.process(*words, output=output)
    name = f"register {TILE_SIDE}^2, file to file"
    bench.report(name, f"{megabytes:.0f} MB, {seconds:.2f} s", "< 1500 MB", megabytes < 1500)
    found = np.reshape(json.loads(report.read_text())["matrix"], (2, 3))
    error = corner_error(found, np.array([[1, 0, 237], [0, 1, -115]]), TILE_SIDE)
    bench.check("  corner error", error < 0.1, f"{error:.4f} px", "< 0.1 px")


def cpu(bench: Bench) -> None:
    beside_mattes(bench, bench.sized(PAIRS_BY_SIDE, {256: 3, 1024: 1}))
    if not bench.quick:
        whole_tile(bench)


def gpu(bench: Bench) -> None:
    print("Rigid, u16, from host memory; medians of 5")
    ph, side = bench.phorus, max(PAIRS_BY_SIDE)
    pairs = {own: two_bands(own, 0) for own in PAIRS_BY_SIDE}
    with ph.running(device="gpu"):
        seconds = {}
        for own, samples in [*((own, SAMPLES) for own in pairs), (side, side * side)]:
            reference, moving, truth = pairs[own]
            name = f"register {own}^2{'' if samples == SAMPLES else ', every pixel'}"
            error = corner_error(register(ph, reference, moving, samples), truth, own)
            bench.check(f"{name} finds the motion", error < 0.1, f"{error:.4f} px", "< 0.1 px")
            seconds[samples] = median_time(register, 5, ph, reference, moving, samples)
            bench.within(name, seconds[samples], 0.15, Work(0, reference.nbytes + moving.nbytes, "the bus"))
    with ph.running(device="cpu", threads=1):
        for samples, ours in seconds.items():
            alone = min(times(register, 2, ph, *pairs[side][:2], samples))
            bench.compare(f"{side}^2, {samples} samples: one CPU thread", ours, alone, 20)
