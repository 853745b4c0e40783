"""Line detection beside its peers."""

import statistics
from collections.abc import Callable
from functools import partial

import cpu_peers
import cv2
import definition
import numpy as np
from definition import Image
from harness import ROOT, Bench, times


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
            self.bench.report("  error, as a share of the peak", f"{error:.1e}", "< 1e-3", error < 1e-3)
        else:
            pair = (self.result().ravel(), cpu_peers.convrot_opencv(image).ravel())
            r = np.corrcoef(*pair)[0, 1]
            self.bench.report("  correlation with convrot_opencv", f"{r:.4f}", "> 0.99", r > 0.99)


def accuracy(bench: Bench, device: str) -> None:
    files = Files(bench)
    photograph = np.asarray(cv2.imread(str(ROOT / "examples/data/retina.jpg")), np.float32)
    image = files.write_input(np.ascontiguousarray(photograph[:512, :512, 1]))
    files.lines(device, "conv2d")
    expected = definition.lines(image)
    error = np.abs(files.result() - expected).max() / expected.max()
    bench.report("Conv2D error, a retina's black corner", f"{error:.1e} of the peak", "< 1e-3", error < 1e-3)


def cpu(bench: Bench) -> None:
    print(f"CPU, {cpu_peers.CORES} cores, 1024 x 1024; best of 5; phorus as a whole process, file to file")
    accuracy(bench, "cpu")
    files = Files(bench)
    image = files.noise(1024)
    targets: dict[str, list[tuple[Callable[[Image], Image], float]]] = {
        "conv2d": [(cpu_peers.conv2d_fft, 3.5), (cpu_peers.conv2d_opencv, 10)],
        "convrot": [(cpu_peers.convrot_opencv, 4)],
    }
    for method, peers in targets.items():
        for peer, factor in peers:
            ours, theirs = [], []
            for _ in range(5):  # in turn, so that a busy spell on the host slows both
                ours += times(partial(files.lines, "cpu", method), 1)
                theirs += times(partial(peer, image), 1)
            bench.compare(f"{method} against {peer.__name__}", min(ours), min(theirs), factor)
        files.check_result(method, image)
        peak = bench.process("lines", files.input, files.output, "--method", method)[1]
        bench.report("  peak memory", f"{peak:.0f} MB", "< 400 MB", peak < 400)


def gpu(bench: Bench) -> None:
    import gpu_peers  # needs a GPU even to load

    print(f"{gpu_peers.card()}, 4096 x 4096; median of 5 warm runs, input on the device")
    accuracy(bench, "gpu")
    files = Files(bench)
    image = files.noise(4096)
    for method, peer, factor in (("conv2d", gpu_peers.conv2d_cufft, 2), ("convrot", gpu_peers.convrot_cupy, 10)):
        ours = statistics.median(bench.numbers_from("gpu", "time_lines", method, files.input, files.output, 5))
        bench.compare(f"{method} against {peer.__name__}", ours, statistics.median(times(peer(image), 6)[1:]), factor)
        files.check_result(method, image)
