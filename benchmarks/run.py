"""Times phorus beside its peers, checks its results, and exits with 1 if a target is missed."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cpu_peers
import cv2
import definition
import numpy as np
from definition import Image

ROOT = Path(__file__).resolve().parent.parent


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.input = scratch / "in.tif"
        self.output = scratch / "out.tif"
        self.missed = False

    def report(self, name: str, figures: str, target: str, met: bool) -> None:
        self.missed |= not met
        print(f"{name:44s}{figures:42s}{target:14s}{'met' if met else 'MISSED'}", flush=True)

    def compare(self, name: str, ours: float, theirs: float, factor: float) -> None:
        figures = f"{ours * 1e3:.1f} ms against {theirs * 1e3:.1f} ms: {theirs / ours:.1f}x"
        self.report(name, figures, f">= {factor}x", theirs >= factor * ours)

    def write_input(self, image: Image) -> Image:
        cv2.imwrite(str(self.input), image, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        return image

    def noise(self, side: int) -> Image:
        return self.write_input(np.random.default_rng(1).random((side, side), np.float32) + 1)

    def result(self) -> Image:
        return np.asarray(cv2.imread(str(self.output), cv2.IMREAD_UNCHANGED), np.float32)

    def numbers_from(self, device: str, program: str, *arguments: object) -> list[float]:
        command = [str(word) for word in (self.build / program, *arguments)]
        text = subprocess.check_output(command, env={**os.environ, "PHORUS_DEVICE": device}, text=True)
        return [float(word) for word in text.split()]

    def lines(self, device: str, method: str) -> None:
        self.numbers_from(device, "phorus", "lines", self.input, self.output, "--method", method)

    def peak_megabytes(self, method: str) -> float:
        command = ["/usr/bin/time", "-f", "%M", self.build / "phorus", "lines", self.input, self.output]
        environment = {**os.environ, "PHORUS_DEVICE": "cpu"}
        done = subprocess.run(
            [*map(str, command), "--method", method], env=environment, capture_output=True, check=True
        )
        return int(done.stderr) * 1024 / 1e6

    def check_result(self, method: str, image: Image) -> None:
        """On the last corner, which is enough to catch a wrong answer at a size too slow for the definition."""
        if method == "conv2d":
            expected = definition.lines(image[-277:, -277:])[21:, 21:]
            error = np.abs(self.result()[-256:, -256:] - expected).max() / expected.max()
            self.report("  error, as a share of the peak", f"{error:.1e}", "< 1e-3", error < 1e-3)
        else:
            pair = (self.result().ravel(), cpu_peers.convrot_opencv(image).ravel())
            r = np.corrcoef(*pair)[0, 1]
            self.report("  correlation with convrot_opencv", f"{r:.4f}", "> 0.99", r > 0.99)


def times(run: Callable[[], object], repeats: int) -> list[float]:
    found = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        found.append(time.perf_counter() - start)
    return found


def accuracy(bench: Bench, device: str) -> None:
    photograph = np.asarray(cv2.imread(str(ROOT / "examples/data/retina.jpg")), np.float32)
    image = bench.write_input(np.ascontiguousarray(photograph[:512, :512, 1]))
    bench.lines(device, "conv2d")
    expected = definition.lines(image)
    error = np.abs(bench.result() - expected).max() / expected.max()
    bench.report("Conv2D error, a retina's black corner", f"{error:.1e} of the peak", "< 1e-3", error < 1e-3)


def cpu(bench: Bench) -> None:
    print(f"CPU, {cpu_peers.CORES} cores, 1024 x 1024; best of 5; phorus as a whole process, file to file")
    accuracy(bench, "cpu")
    image = bench.noise(1024)
    targets: dict[str, list[tuple[Callable[[Image], Image], float]]] = {
        "conv2d": [(cpu_peers.conv2d_fft, 3.5), (cpu_peers.conv2d_opencv, 10)],
        "convrot": [(cpu_peers.convrot_opencv, 4)],
    }
    for method, peers in targets.items():
        for peer, factor in peers:
            ours, theirs = [], []
            for _ in range(5):  # in turn, so that a busy spell on the host slows both
                ours += times(partial(bench.lines, "cpu", method), 1)
                theirs += times(partial(peer, image), 1)
            bench.compare(f"{method} against {peer.__name__}", min(ours), min(theirs), factor)
        bench.check_result(method, image)
        peak = bench.peak_megabytes(method)
        bench.report("  peak memory", f"{peak:.0f} MB", "< 400 MB", peak < 400)


def gpu(bench: Bench) -> None:
    import gpu_peers  # needs a GPU even to load

    print(f"{gpu_peers.card()}, 4096 x 4096; median of 5 warm runs, input on the device")
    accuracy(bench, "gpu")
    image = bench.noise(4096)
    for method, peer, factor in (("conv2d", gpu_peers.conv2d_cufft, 2), ("convrot", gpu_peers.convrot_cupy, 10)):
        ours = statistics.median(bench.numbers_from("gpu", "time_lines", method, bench.input, bench.output, 5))
        bench.compare(f"{method} against {peer.__name__}", ours, statistics.median(times(peer(image), 6)[1:]), factor)
        bench.check_result(method, image)


def planning(bench: Bench) -> None:
    print("Recording and planning a chain of operations; median of 9")
    runs = [[bench.numbers_from("cpu", "time_planning", count)[0] for count in (100_000, 1_000_000)] for _ in range(9)]
    short, long = (statistics.median(column) for column in zip(*runs, strict=True))
    bench.report("100,000 operations", f"{short * 1e3:.0f} ms", "< 500 ms", short < 0.5)
    bench.report(
        "1,000,000 operations", f"{long * 1e3:.0f} ms: {long / short:.1f}x as long", "<= 12x", long <= 12 * short
    )


def main() -> int:
    parts = {"cpu": cpu, "gpu": gpu, "planning": planning}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it warns of GeoTIFF tags
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build.resolve(), Path(scratch))
        for name in arguments.parts:
            parts[name](bench)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
