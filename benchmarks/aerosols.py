"""The aerosol solver, a day on the grid of Liu et al., and the runtime estimates over a month.

The day needs 15 GB of scratch space.
"""

import ctypes
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

import aerosol_peer
import numpy as np
import tifffile
from binding import Array, Handle, options
from harness import Bench, median_time, times
from limits import Work
from swaths import region_of, simulated_day

PAPER_SIZE = (4500, 11500)
MONTH_REGION = "110,34,118,39"


def solver_options(exact: bool) -> object:
    return options(parameters=ctypes.c_void_p(), count=ctypes.c_size_t(), solver=ctypes.c_int(exact), surface=Handle())


def share_within(found: Array, truth: Array) -> float:
    return float(np.mean(np.abs(found - truth) <= 0.05 + 0.15 * truth))


def compare_solver(bench: Bench, rows: int, exact: bool, noise: float) -> None:
    """From memory to memory. NumPy gives only the AOD, and phorus all ten bands."""
    ph = bench.phorus
    passes, truth = aerosol_peer.simulate(rows * 1000, noise)
    images = [ph.image(bands.reshape(6, rows, -1)) for bands in passes]

    def retrieve() -> Array:
        with ph.scope():
            return ph.array(ph("aod_retrieve", *images, solver_options(exact)))[:1].ravel()

    found = retrieve()
    bench.check("the two solvers agree", np.mean(np.abs(found - aerosol_peer.solve(passes, exact)) < 1e-4) > 0.999)
    ours, theirs = min(times(retrieve, 3)), min(times(aerosol_peer.solve, 2, passes, exact))
    name = f"{'exact' if exact else 'regularised'}, {rows}k pixels, against NumPy"
    bench.compare(name, ours, theirs, 5, Work(4 * (12 + 10) * len(truth)))
    share = share_within(found, truth)
    figures = f"{share:.1%}; median error {np.median(np.abs(found - truth)):.2f}"
    if noise:
        bench.show(f"  within 0.05 + 15%, with {noise:.1%} noise", figures)
    else:
        bench.check("  within 0.05 + 15%, with no noise", share >= 0.92, figures, ">= 92%")


def compare_solvers(bench: Bench, rows: int) -> None:
    with bench.phorus.running(device="cpu"):
        compare_solver(bench, rows, False, 0.005)
        compare_solver(bench, rows // 2, True, 0)
        compare_solver(bench, rows // 4, True, 0.005)


def tool(bench: Bench, device: str, *arguments: object) -> Any:  # noqa: ANN401
    environment = {**os.environ, "PHORUS_DEVICE": device, "PHORUS_HISTORY": str(bench.scratch / f"{device}.sqlite")}
    command = [str(word) for word in (bench.build / "phorus", *arguments, "--json")]
    return json.loads(subprocess.check_output(command, env=environment))


def latest_attempts(bench: Bench, folder: Path) -> list[dict[str, Any]]:
    tasks = tool(bench, "cpu", "jobs", "status", folder / "workflow.json", "--all")["tasks"]
    return [{**task["attempts"][-1], "type": task["type"]} for task in tasks]


def bytes_written() -> int:
    """By this process and all of its children that have ended."""
    return int(Path("/proc/self/io").read_text().split("wchar:")[1].split()[0])


def day(bench: Bench, device: str) -> None:
    archive, folder = simulated_day(bench), bench.scratch / "day"
    period = ("--from", "2012-04-03", "--region", region_of(bench))
    cores = max(len(os.sched_getaffinity(0)) // 2, 1)  # a day has two chains of tasks
    sizes = ("--task-cores", cores, *(("--task-memory", "16G") if device == "gpu" else ()))
    start, before = time.perf_counter(), bytes_written()
    result = tool(bench, device, "aod", "run", *period, *sizes, "--granules", archive, "-o", folder)["days"][0]
    seconds = time.perf_counter() - start
    name = f"{device} day, {len(list(archive.glob('M?D021KM*')))} granules to {result['cells'] / 1e6:.1f}M cells"
    figures = f"{seconds:.1f} s, {result['retrieved'] / result['cells']:.0%} retrieved"
    if device == "gpu":
        bench.report(name, figures, "<= 30 s", seconds <= 30)
    else:
        bench.show(name, figures)
    results = sum(path.stat().st_size for path in folder.glob("*.*") if path.is_file())
    bench.show(
        "  written", f"{results / 1e9:.1f} GB of results, {(bytes_written() - before - results) / 1e9:.1f} GB besides"
    )
    attempts = latest_attempts(bench, folder)
    for kind in dict.fromkeys(attempt["type"] for attempt in attempts):
        own = [attempt for attempt in attempts if attempt["type"] == kind]
        peak = max(attempt["peak_memory"] for attempt in own) / 1e6
        figures = f"{max(attempt['finish'] - attempt['start'] for attempt in own):.1f} s, {peak:.0f} MB"
        if device == "cpu":
            bench.report(f"  {kind}", figures, "<= 2000 MB", peak <= 2000)
        else:
            bench.show(f"  {kind}", figures)
    shutil.rmtree(folder)


def accuracy(archive: Path, folder: Path) -> str:
    cells = []
    for path in sorted(folder.glob("aod.*.tif")):
        aod, _, uncertainty = tifffile.imread(path)[:3]
        known = tifffile.imread(archive / path.name.replace("aod", "truth"))
        truth = known[0] if known.shape[1:] == aod.shape else known[..., 0]
        cells.append(np.stack([aod, truth, uncertainty])[:, np.isfinite(aod)])
    ours, theirs, claimed = np.hstack(cells)
    error = ours - theirs
    figures = f"bias {error.mean():+.2f}, RMSE {np.sqrt(np.mean(error**2)):.2f}, claims {claimed.mean():.2f}"
    return f"{share_within(ours, theirs):.0%} within, {figures}"


def estimate_error(attempts: list[dict[str, Any]]) -> str:
    taken = np.array([a["finish"] - a["start"] for a in attempts])
    planned = np.array([a["planned_finish"] - a["planned_start"] for a in attempts])
    return f"MAPE {np.mean(np.abs(planned / taken - 1)):.1%}, on {taken.min():.2f} to {taken.max():.2f} s"


def month(bench: Bench, days: int) -> None:
    """As in the paper, four fifths of the days teach the estimates, and the rest try them."""
    archive, folder = bench.scratch / "month-granules", bench.scratch / "month"
    place = ("--from", "2012-04-01", "--region", MONTH_REGION, "--resolution", 0.02)
    tool(bench, "cpu", "aod", "simulate", *place, "--to", f"2012-04-{days:02}", "-o", archive)
    run = ("aod", "run", *place, "--granules", archive, "-o", folder, "--to")
    for last in (days * 4 // 5, days):
        tool(bench, "cpu", *run, f"2012-04-{last:02}")
    tried = [a for a in latest_attempts(bench, folder) if a["run"] == 1 and "publish" not in a["type"]]
    bench.show(f"estimates over {days} days, on {len(tried)} tasks", f"{estimate_error(tried)}; the paper's is 10%")
    for kind in dict.fromkeys(attempt["type"] for attempt in tried):
        bench.show(f"  {kind}", estimate_error([attempt for attempt in tried if attempt["type"] == kind]))
    bench.show("those maps against the truth", accuracy(archive, folder))
    tool(bench, "cpu", *run, f"2012-04-{days:02}", "--clearest", max(days // 10, 1))
    bench.show("  with the clearest days' surface", accuracy(archive, folder))


def time_on_device(bench: Bench, name: str, operation: str, bands: int, *calls: tuple[object, ...]) -> None:
    """Inputs and results stay on the device, as in the paper's figures without I/O. Each call moves `bands`."""
    ph = bench.phorus

    def run() -> None:
        for arguments in calls:
            with ph.scope():
                ph.compute(ph(operation, *arguments))

    work = Work(4 * bands * len(calls) * PAPER_SIZE[0] * PAPER_SIZE[1])
    bench.within(f"gpu {name} of 11500 x 4500", median_time(run, 3), 0.25, work)


def gpu(bench: Bench) -> None:
    ph = bench.phorus
    rows, columns = PAPER_SIZE
    passes, _ = aerosol_peer.simulate(100 * columns, 0.005)
    passes = passes.reshape(2, 6, 100, columns)
    with ph.running(device="gpu"):
        with ph.scope():
            images = [ph("abs", ph.image(np.tile(bands, (1, rows // 100, 1)))) for bands in passes]
            for image in images:
                ph.compute(image)
            time_on_device(bench, "retrieval", "aod_retrieve", 22, (*images, None))
            found = ph.array(ph("crop", ph("aod_retrieve", *images, None), 0, 0, columns, 10))[0].ravel()
            expected = aerosol_peer.solve(passes[:, :, :10].reshape(2, 6, -1), False)
            bench.check("  it agrees with NumPy", np.mean(np.abs(found - expected) < 1e-4) > 0.999)
            holes = ph("gt", ph("noise_uniform", ph("band", images[0], 0), 1), ph("number", 0.2))
            gapped = [ph("mask", image, holes) for image in images]
            for image in gapped:
                ph.compute(image)
            time_on_device(bench, "filling, two passes", "aod_fill", 13, *((image, 0, 0, None) for image in gapped))
    day(bench, "gpu")


def cpu(bench: Bench) -> None:
    compare_solvers(bench, bench.sized(400, 40))
    day(bench, "cpu")
    month(bench, bench.sized(30, 2))
