"""Strong scaling on one host, uneven ranks, the cost model's error, and its forecast. ONLY=regex picks cases."""

import json
import os
import statistics
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
import scaling_plots
import tifffile
from cubes import BANDS, mixed_cube, write_envi
from harness import Bench, is_picked
from scaling_plots import Curve
from scaling_runs import Case, Launcher, cgroup_limit, typical, usable_cores

FORECAST = {"PHORUS_FORECAST": "64,128,256,512,1024", "PHORUS_FORECAST_LINK": "2e-6,1e9"}
FORECAST_LINK = "cores like these, with 2 us and 1 GB/s for each, and a file system that keeps up"


@dataclass
class Sizes:
    large: int
    small: int
    uneven: int
    cube: int
    patience: float  # seconds for the repeats of one figure


def noise(bench: Bench, side: int) -> str:
    path = bench.scratch / f"noise{side}.tif"
    if not path.exists():
        tifffile.imwrite(path, np.random.default_rng(1).random((side, side), np.float32) + 1)
    return str(path)


def lines(bench: Bench, method: str, side: int, *, large: bool = False, naive: bool = False) -> Case:
    return Case(
        f"{method} {side}²{', naive' if naive else ''}",
        ["lines", noise(bench, side), "lines.tif", "--method", method.lower()],
        large,
        {"PHORUS_LAZY": "0"} if naive else {},
    )


def cube(bench: Bench, command: str, width: int, height: int, *options: str) -> Case:
    """It has fewer rows if a copy for each core would take over a third of the memory."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    memory = min([memory, *cgroup_limit("memory.max")])
    height = min(height, memory // 3 // max(rank_counts(), default=1) // (width * BANDS * 2))
    path = bench.scratch / f"{command}.img"
    write_envi(mixed_cube(width, height), path)
    return Case(
        f"{command.upper()} {width} x {height} x {BANDS}", [command, str(path), "-o", "found.csv", *options], True
    )


def rank_counts() -> list[int]:
    return [count for count in (2, 4, 8, 16) if count <= usable_cores()]


def find_links(bench: Bench, launcher: Launcher, sizes: Sizes) -> dict[int, str]:
    """By the number of ranks, from a naive run at another size, which mostly scatters and gathers."""
    case = lines(bench, "Conv2D", sizes.small * 3 // 4, naive=True)
    return {ranks: typical(partial(launcher.together, case, ranks), sizes.patience)[0].link for ranks in rank_counts()}


def cases(bench: Bench, sizes: Sizes) -> list[Case]:
    found = []
    for method in ("Conv2D", "ConvRot"):
        found += [
            lines(bench, method, sizes.large, large=True),
            lines(bench, method, sizes.small),
            lines(bench, method, sizes.small, naive=True),
        ]
    if is_picked("AMEE"):
        found.append(cube(bench, "amee", sizes.cube // 2, sizes.cube, "--endmembers", "12"))
    if is_picked("ATDCA"):
        found.append(cube(bench, "atdca", sizes.cube, sizes.cube, "--targets", "30"))
    return [case for case in found if is_picked(case.name)]


def scale(bench: Bench, launcher: Launcher, case: Case, sizes: Sizes, links: dict[int, str]) -> Curve:
    """The model gets its rates from the one-rank runs, and sees nothing of the run that it is compared with."""
    (one,) = typical(partial(launcher.side_by_side, case, 1, {} if case.settings else FORECAST), sizes.patience)
    curve = Curve(case.name, {1: one.seconds}, {1: one.seconds}, forecast=one.forecasts)
    bench.show(f"{case.name}, 1 rank", f"{one.seconds:.3f} s")
    same = True
    for ranks, link in links.items():
        modelling = {"PHORUS_FORECAST": str(ranks), "PHORUS_FORECAST_LINK": link}
        alone = typical(partial(launcher.side_by_side, case, ranks, modelling), sizes.patience)
        fewest = 3 if case.large and ranks >= 8 else 1  # one late core spoils a short launch
        (run,) = typical(partial(launcher.together, case, ranks), sizes.patience, fewest)
        same &= run.digest == one.digest
        curve.measured[ranks] = run.seconds
        curve.side_by_side[ranks] = 1 / sum(1 / each.seconds for each in alone)
        curve.modelled[ranks] = statistics.mean(each.forecasts[ranks] for each in alone)
        share = curve.side_by_side[ranks] / run.seconds
        figures = f"{run.seconds:.3f} s, {one.seconds / run.seconds:.1f}x; {share:.0%} of side by side"
        if case.large:
            bench.report(f"  {ranks} ranks", figures, ">= 85%", share >= 0.85)
        else:
            bench.show(f"  {ranks} ranks", figures)
        error = curve.modelled[ranks] / run.seconds - 1
        bench.report("    the model", f"{curve.modelled[ranks]:.3f} s: {error:+.0%}", "within 20%", abs(error) <= 0.2)
    if len(curve.measured) > 1:
        bench.check("  the same bytes on every number of ranks", same)
    return curve


def uneven(bench: Bench, launcher: Launcher, case: Case, sizes: Sizes) -> dict[str, float]:
    ways = {"even": {"PHORUS_BALANCE": "fixed"}, "measured": {}, "stated": {"PHORUS_WEIGHTS": "2,1"}}
    runs = {
        way: typical(partial(launcher.second_at_half_speed, case, settings), sizes.patience)[0]
        for way, settings in ways.items()
    }
    bench.check("the same bytes with any weights", len({run.digest for run in runs.values()}) == 1)
    for way in ("measured", "stated"):
        bench.compare(f"{case.name}, {way} weights", runs[way].seconds, runs["even"].seconds, 1.3)
    return {way: run.seconds for way, run in runs.items()}


def print_forecast(curves: list[Curve]) -> None:
    print(f"A FORECAST, not a measurement, in seconds. It assumes {FORECAST_LINK}.")
    print(f"{'ranks':24s}" + "".join(f"{ranks:>9s}" for ranks in FORECAST["PHORUS_FORECAST"].split(",")))
    for curve in (curve for curve in curves if curve.forecast):
        print(f"{curve.name:24s}" + "".join(f"{seconds:9.3f}" for seconds in curve.forecast.values()))


def measure(bench: Bench, sizes: Sizes) -> None:
    launcher = Launcher(bench.build / "phorus", bench.scratch)
    folder = bench.output
    print(f"{usable_cores()} cores, one thread a rank; from file to file, launch aside")
    links = find_links(bench, launcher, sizes)
    curves = [scale(bench, launcher, case, sizes, links) for case in cases(bench, sizes)]
    print_forecast(curves)
    scaling_plots.plot_speedups(curves, folder / "scaling.png")
    scaling_plots.plot_forecast(curves, FORECAST_LINK, folder / "forecast.png")
    (folder / "scaling.json").write_text(json.dumps([asdict(curve) for curve in curves], indent=1))
    if usable_cores() > 1 and is_picked("uneven"):
        print("Two ranks, of which one runs at half speed; against even strips")
        slowed = [lines(bench, method, sizes.uneven) for method in ("Conv2D", "ConvRot")]
        seconds = {case.name: uneven(bench, launcher, case, sizes) for case in slowed}
        scaling_plots.plot_uneven(seconds, folder / "uneven.png")


def run(bench: Bench) -> None:
    full = Sizes(large=4096, small=512, uneven=2048, cube=2048, patience=1.5)
    measure(bench, bench.sized(full, Sizes(large=768, small=192, uneven=768, cube=256, patience=0)))
