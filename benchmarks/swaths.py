"""From granules to a mosaic: a day of one satellite over 35-150 E, 15-60 N at 0.01 degrees.

It needs 10 GB of scratch space. Each step is a process that goes from files to files, as a task is.
"""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import tifffile
from harness import Bench
from limits import Work
from scipy.spatial import cKDTree

STEP = 0.01
STEPS = ("extract", "clouds", "gases", "cut", "warp", "mosaic")


def region_of(bench: Bench) -> str:
    return bench.sized("35,15,150,60", "105,30,120,40")


def run_step(bench: Bench, device: str, step: str, folder: Path, granules: list[Path]) -> tuple[float, float]:
    """Its seconds and its peak megabytes."""
    peak = bench.scratch / "peak"
    command = (
        "/usr/bin/time",
        "-f",
        "%M",
        "-o",
        peak,
        bench.build / "time_swaths",
        step,
        region_of(bench),
        STEP,
        folder,
    )
    environment = {**os.environ, "PHORUS_DEVICE": device, "PHORUS_MEMORY": "1G"}
    seconds = subprocess.check_output([str(word) for word in (*command, *granules)], env=environment, text=True)
    return float(seconds), int(peak.read_text()) * 1024 / 1e6


def compare_warp(bench: Bench, device: str, granule: Path) -> None:
    """The peer is the usual way in Python: a k-d tree finds each cell's nearest pixel. It reads no file."""
    folder = bench.scratch / "one"
    folder.mkdir(exist_ok=True)
    ours = [run_step(bench, device, step, folder, [granule])[0] for step in STEPS[:-1]][-1]
    swath = tifffile.imread(folder / "cut.0.tif").reshape(10, -1)
    with tifffile.TiffFile(folder / "warp.0.tif") as file:
        scene, place = file.asarray(), (file.geotiff_metadata or {})["ModelTiepoint"]
    start = time.perf_counter()
    pixels = np.stack([(place[4] - swath[8].astype(float)) / STEP, (swath[9].astype(float) - place[3]) / STEP], 1)
    cells = np.indices(scene.shape[1:]).reshape(2, -1).T + 0.5
    tree = cKDTree(pixels, balanced_tree=False, compact_nodes=False)
    distance, nearest = tree.query(cells, distance_upper_bound=5, workers=-1)
    theirs = np.where(np.isfinite(distance), swath[:7, np.minimum(nearest, len(pixels) - 1)], np.nan)
    peer, solar = time.perf_counter() - start, scene[4].ravel()
    bench.check("the two warps see the same sun", np.max(np.abs(theirs[4] - solar)[np.isfinite(solar)]) < 0.06)
    work = Work(swath.nbytes + scene.nbytes)
    bench.compare(f"{device} warp of a granule, against a k-d tree", ours, peer, 1, work)


def simulated_day(bench: Bench) -> Path:
    """The parts of one run share it."""
    archive = bench.kept / "granules"
    if not archive.exists():
        options = ("--from", "2012-04-03", "--region", region_of(bench), "--size", "full", "--resolution", 0.1)
        bench.process("aod", "simulate", *options, "-o", archive)
    return archive


def day(bench: Bench, device: str) -> None:
    archive, folder = simulated_day(bench), bench.scratch / "steps"
    folder.mkdir(exist_ok=True)
    granules = sorted(archive.glob("MOD021KM.*"))
    for before, step in zip(("nothing", *STEPS), STEPS, strict=False):
        seconds, peak = run_step(bench, device, step, folder, granules)
        figures = f"{seconds:.2f} s, {peak:.0f} MB"
        bench.report(f"{device} {step}, {len(granules)} granules", figures, "<= 2000 MB", peak <= 2000)
        for file in folder.glob(f"{before}.*"):
            file.unlink()
    compare_warp(bench, device, granules[len(granules) // 2])


def cpu(bench: Bench) -> None:
    day(bench, "cpu")


def gpu(bench: Bench) -> None:
    day(bench, "gpu")
