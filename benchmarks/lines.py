"""Line detection beside its peers."""

import math
import statistics
from collections.abc import Callable
from functools import partial

import cpu_peers
import cv2
import definition
import numpy as np
from definition import ANGLES, SCALES, Image
from harness import ROOT, Bench, Peer, best_in_turns, median_time, times
from limits import Work


class Files:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.input = bench.scratch / "in.tif"
        self.output = bench.scratch / "out.tif"
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it warns of GeoTIFF tags

    def write_input(self, image: Image) -> Image:
        cv2.imwrite(str(self.input), image, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        return image

    def noise(self, side: int) -> Image:
        return self.write_input(np.random.default_rng(1).random((side, side), np.float32) + 1)

    def result(self) -> Image:
        return np.asarray(cv2.imread(str(self.output), cv2.IMREAD_UNCHANGED), np.float32)

    def lines(self, device: str, method: str) -> None:
        self.bench.numbers_from(device, "phorus", "lines", self.input, self.output, "--method", method)

    def check_result(self, method: str, image: Image) -> None:
        """On the last corner, which is enough to catch a wrong answer at a size too slow for the definition."""
        if method == "conv2d":
            expected = definition.lines(image[-277:, -277:])[21:, 21:]
            error = np.abs(self.result()[-256:, -256:] - expected).max() / expected.max()
            self.bench.check("conv2d's error", error < 1e-3, f"{error:.1e} of the peak", "< 1e-3")
        else:
            pair = (self.result().ravel(), cpu_peers.convrot_opencv(image).ravel())
            r = np.corrcoef(*pair)[0, 1]
            self.bench.check("convrot's correlation with OpenCV's", r > 0.99, f"{r:.4f}", "> 0.99")


def accuracy(bench: Bench, device: str) -> None:
    files = Files(bench)
    photograph = np.asarray(cv2.imread(str(ROOT / "examples/data/retina.jpg")), np.float32)
    image = files.write_input(np.ascontiguousarray(photograph[:512, :512, 1]))
    files.lines(device, "conv2d")
    expected = definition.lines(image)
    error = np.abs(files.result() - expected).max() / expected.max()
    bench.check("conv2d's error, a retina's black corner", error < 1e-3, f"{error:.1e} of the peak", "< 1e-3")


def work_of(method: str, side: int) -> Work:
    if method == "conv2d":  # an inverse FFT of 128 x 128 for each filter and pair of tiles
        pairs = math.ceil(side / (128 - 42)) ** 2 / 2
        each = 2 * len(SCALES) * pairs * 5 * 128**2 * 14
    else:
        taps = sum(6 * u + 1 for u in {u for u, _ in SCALES}) + sum(2 * (6 * v + 1) for _, v in SCALES)
        each = 2 * (taps + 8) * side**2
    return Work(8 * side**2, len(ANGLES) * each)


def convrot_in_memory(files: Files, image: Image, rounds: int) -> None:
    """Both sides start with the image in memory, and Halide with its pipelines compiled."""
    import halide_peers  # which a GPU's host need not have

    bench, halide = files.bench, halide_peers.convrot(image)
    files.lines("cpu", "convrot")
    r = np.corrcoef(files.result().ravel(), halide().ravel())[0, 1]
    bench.check("convrot's correlation with Halide's", r > 0.99, f"{r:.4f}", "> 0.99")
    arguments = ("cpu", "time_lines", "convrot", files.input, files.output, 1)
    runs = [(*bench.numbers_from(*arguments), *times(halide, 1)) for _ in range(rounds)]
    ours, theirs = (min(column) for column in zip(*runs, strict=True))
    bench.compare_all("convrot in memory", ours, [Peer("Halide", theirs, 0.9)], work_of("convrot", len(image)))


def cpu(bench: Bench) -> None:
    side, rounds = bench.sized((1024, 5), (512, 1))
    print(f"CPU, {side} x {side}; best of {rounds}; phorus as a whole process, file to file")
    accuracy(bench, "cpu")
    files = Files(bench)
    image = files.noise(side)
    peers: dict[str, list[tuple[str, Callable[[Image], Image], float]]] = {
        "conv2d": [("SciPy", cpu_peers.conv2d_fft, 3.5), ("OpenCV", cpu_peers.conv2d_opencv, 10)],
        "convrot": [("OpenCV", cpu_peers.convrot_opencv, 4)],
    }
    for method, rivals in peers.items():
        peak = bench.process("lines", files.input, files.output, "--method", method)[1]
        files.check_result(method, image)
        runs = [partial(peer, image) for _, peer, _ in rivals]
        ours, *theirs = best_in_turns([partial(files.lines, "cpu", method), *runs], rounds)
        timed = [Peer(name, seconds, factor) for (name, _, factor), seconds in zip(rivals, theirs, strict=True)]
        bench.compare_all(f"{method} {side}^2", ours, timed, work_of(method, side))
        bench.report("  peak memory", f"{peak:.0f} MB", "< 400 MB", peak < 400)
    convrot_in_memory(files, image, rounds)


def gpu(bench: Bench) -> None:
    import gpu_peers  # needs a GPU even to load

    print("4096 x 4096; medians of warm runs, input on the device")
    accuracy(bench, "gpu")
    files = Files(bench)
    image = files.noise(4096)
    for method, peer, factor in (("conv2d", gpu_peers.conv2d_cufft, 2), ("convrot", gpu_peers.convrot_cupy, 10)):
        ours = statistics.median(bench.numbers_from("gpu", "time_lines", method, files.input, files.output, 5))
        files.check_result(method, image)
        theirs = median_time(peer(image), 3)
        bench.compare(f"{method} against {peer.__name__}", ours, theirs, factor, work_of(method, len(image)))
