"""The chain of Gauss, Sobel, threshold and count, and each single operation. ONLY=regex picks them by name."""

from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any

import cv2
import numpy as np
from binding import Array, Handle, Phorus
from harness import Bench, Peer, is_picked, times
from limits import Work
from operation_table import MIRROR, OPERATIONS, Operation

LEVEL = 0.9  # within a tenth counts as level: timings vary by about that


def inputs(xp: ModuleType, type_name: str, side: int) -> SimpleNamespace:
    """With NumPy or CuPy."""
    noise = xp.random.default_rng(1).random((5, side, side), np.float32)
    noise = (noise * 256).astype(np.uint8) if type_name == "u8" else noise + 0.5
    x, y = xp.meshgrid(*[xp.arange(side, dtype=np.float32)] * 2)
    blobs = (xp.sin(x / 17 + 3 * xp.sin(y / 41)) + xp.sin(y / 13 + 2 * xp.sin(x / 59)) > 0.3).astype(np.uint8)
    maps = {"x": 0.9 * x + 9 * xp.sin(y / 50) + 10, "y": 0.9 * y + 9 * xp.sin(x / 50) + 10}
    return SimpleNamespace(a=noise[0], b=noise[1], rgb=noise[2:], blobs=blobs, **maps, side=side)


def cases(ph: Phorus, xp: ModuleType, side: int) -> Iterator[tuple[Operation, str, SimpleNamespace, dict[str, Handle]]]:
    for type_name in ("u8", "f32"):
        arrays = inputs(xp, type_name, side)
        with ph.scope():
            images = {name: ph.image(x if xp is np else x.get()) for name, x in vars(arrays).items() if name != "side"}
            for operation in OPERATIONS:
                if type_name in operation.types and is_picked(operation.name):
                    yield operation, type_name, arrays, images


def our_seconds(
    ph: Phorus, work: Callable[[Phorus, Any], object], images: dict[str, Handle], side: int, keep: bool = False
) -> tuple[float, Any]:
    """From the first call to the last pixel. New handles, since a handle remembers its reductions."""

    def run(given: SimpleNamespace) -> object:
        result = work(ph, given)
        if isinstance(result, Handle):
            ph.compute(result)
        results.append(result)
        return result

    with ph.scope():
        results: list[object] = []
        fresh = SimpleNamespace(
            **{name: ph("georeference", image, None, None) for name, image in images.items()}, side=side
        )
        (seconds,) = times(run, 1, fresh)
        return seconds, ph.array(results[0]) if keep and isinstance(results[0], Handle) else results[0]


def agrees(ours: Array | float, theirs: Array | float, tolerance: float) -> bool:
    """Away from the edges, where the libraries' default borders differ."""
    first, second = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
    second = np.moveaxis(second, 2, 0) if second.ndim == 3 else second
    inner = (..., slice(16, -16), slice(16, -16)) if first.size > 1e6 else ...
    return bool(np.abs(first[inner] - second[inner]).max() <= tolerance * np.abs(second).max())


def chain(ph: Phorus, i: SimpleNamespace) -> float:
    return ph.number("sum", ph("gt", ph("sobel", ph("gauss", i.a, 2.0)), ph("number", 0.1)))


def compare_chain(bench: Bench, image: Array, peers: list[tuple[str, Callable[[], float], float]]) -> None:
    ph = bench.phorus
    with ph.scope():
        run = partial(our_seconds, ph, chain, {"a": ph.image(image)}, len(image))
        count = run()[1]
        bench.check("the chain's counts agree", all(abs(count / peer() - 1) < 1e-5 for _, peer, _ in peers))
        runs = [(run()[0], *(times(peer, 1)[0] for _, peer, _ in peers)) for _ in range(7)]
    ours, *theirs = (min(column) for column in zip(*runs, strict=True))
    timed = [Peer(name, seconds, factor) for (name, _, factor), seconds in zip(peers, theirs, strict=True)]
    bench.compare_all(f"chain {len(image)}^2", ours, timed, Work(4 * image.size, image.size * (2 * 2 * 13 + 14)))


def chain_on_the_cpu(bench: Bench) -> None:
    import halide_peers  # which a GPU's host need not have

    image = np.random.default_rng(1).random((bench.sized(8192, 2048),) * 2, np.float32)

    def opencv() -> float:
        smooth = cv2.GaussianBlur(image, (13, 13), 2, borderType=MIRROR)
        dx, dy = (cv2.Sobel(smooth, -1, x, 1 - x, borderType=MIRROR) for x in (1, 0))
        return int(np.count_nonzero(cv2.magnitude(dx, dy) > 0.1))

    compare_chain(bench, image, [("OpenCV", opencv, 3), ("Halide", halide_peers.chain(image), LEVEL)])


class Watched(Phorus):
    """Notes which images are computed on."""

    def __init__(self, phorus: Phorus) -> None:
        self.library = phorus.library
        self.operands: list[object] = []

    def call(self, name: str, result: type, *arguments: object) -> Any:  # noqa: ANN401
        self.operands += [] if name == "type_of" else arguments
        return super().call(name, result, *arguments)


def work_of(ph: Phorus, operation: Operation, arrays: SimpleNamespace, images: dict[str, Handle]) -> Work:
    """The bytes of the inputs that it uses, and of its result."""
    watched = Watched(ph)
    with ph.scope():
        result = operation.ours(watched, SimpleNamespace(**images, side=arrays.side))
        used = [name for name, image in images.items() if any(image is operand for operand in watched.operands)]
        written = ph.empty_like(result).nbytes if isinstance(result, Handle) else 0
    return Work(sum(getattr(arrays, name).nbytes for name in used) + written)


def cpu(bench: Bench) -> None:
    ph, (side, rounds) = bench.phorus, bench.sized((4096, 3), (2048, 1))
    print(f"CPU, OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads; {side}^2; best of {3 * rounds}")
    with ph.running(device="cpu"):
        if is_picked("chain"):
            chain_on_the_cpu(bench)
        for operation, type_name, arrays, images in cases(ph, np, side):
            name = f"{operation.name}, {type_name}"
            interleaved = SimpleNamespace(**{**vars(arrays), "rgb": cv2.merge(list(arrays.rgb))})
            expected = operation.opencv(interleaved, None)
            result = our_seconds(ph, operation.ours, images, side, keep=True)[1]
            if operation.tolerance is not None and not agrees(result, expected, operation.tolerance):
                bench.check(f"{name} is OpenCV's", False)
            ours, theirs = [], []
            for _ in range(rounds):  # in turn, so that a busy spell on the host slows both
                ours += [our_seconds(ph, operation.ours, images, side)[0] for _ in range(3)]
                theirs += times(operation.opencv, 3, interleaved, expected)
            bench.compare(name, min(ours), min(theirs), LEVEL, work_of(ph, operation, arrays, images))


def gpu(bench: Bench) -> None:
    import cupy as cp  # these need a GPU even to load
    import npp_peers
    from cupyx.scipy import ndimage

    ph, side = bench.phorus, 16384
    print(f"{side}^2, inputs on the device; best of 7")
    image = cp.random.random((side, side), cp.float32)

    def cupy_chain() -> float:
        smooth = ndimage.gaussian_filter(image, 2, truncate=3)
        return int((cp.hypot(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1)) > 0.1).sum())

    def finished(work: Callable[[], object]) -> None:
        work()
        cp.cuda.runtime.deviceSynchronize()

    with ph.running(device="gpu"):
        compare_chain(bench, image.get(), [("CuPy", cupy_chain, 8)])
        for operation, type_name, arrays, images in cases(ph, cp, side):
            if peer := npp_peers.peers(arrays).get(operation.name):
                ours = min(our_seconds(ph, operation.ours, images, side)[0] for _ in range(7))
                work = work_of(ph, operation, arrays, images)
                try:
                    bench.compare(f"{operation.name}, {type_name}", ours, min(times(finished, 7, peer())), LEVEL, work)
                except RuntimeError as error:
                    bench.report(f"{operation.name}, {type_name}", f"{ours * 1e3:.2f} ms; {error}", "a peer", False)
