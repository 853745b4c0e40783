"""NPP's counterparts of operation_table.py, through ctypes. Outputs and scratch memory are ready beforehand."""

import ctypes
from collections.abc import Callable
from types import SimpleNamespace

import cupy as cp
import cv2
import numpy as np
from operation_table import DISC, KERNEL, MIX, TABLE, TURN, VIEW

LIBRARIES = [
    ctypes.CDLL(f"libnpp{part}.so.{cp.cuda.runtime.runtimeGetVersion() // 1000}", ctypes.RTLD_GLOBAL)
    for part in ("c", "ial", "icc", "idei", "if", "ig", "im", "ist", "itc")
]
REPLICATE, GREATER, THREE_BY_THREE = 2, 4, 200
INTERPOLATIONS = {"nearest": 1, "bilinear": 2, "cubic": 4, "area": 8}


def struct(*values: object) -> object:
    """By value. Plain integers are C's int."""
    fields = [(f"field{k}", ctypes.c_int if isinstance(value, int) else type(value)) for k, value in enumerate(values)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})(*values)


def stream_context() -> object:
    card = cp.cuda.runtime.getDeviceProperties(0)
    counts = (card[key] for key in ("multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock"))
    return struct(
        ctypes.c_void_p(0), 0, *counts, ctypes.c_size_t(card["sharedMemPerBlock"]), card["major"], card["minor"], 0, 0
    )


def address(value: object) -> object:
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_void_p(value.data.ptr) if isinstance(value, cp.ndarray) else value


def bind(name: str, *arguments: object) -> Callable[[], None]:
    function = next(getattr(library, f"nppi{name}_Ctx") for library in LIBRARIES if hasattr(library, f"nppi{name}_Ctx"))
    passed = [address(value) for value in (*arguments, stream_context())]

    def run(keep_alive: object = arguments) -> None:
        if (status := function(*passed)) < 0:
            raise RuntimeError(f"nppi{name} gave {status}")

    return run


def peers(i: SimpleNamespace) -> dict[str, Callable[[], Callable[[], object]]]:
    """By operation: a function that returns the work to time. Reductions leave their results on the device."""
    side, size, narrow = i.side, i.a.itemsize, i.a.dtype == np.uint8
    kind = "8u" if narrow else "32f"
    memory, scratch = cp.empty(12 * side * side, np.uint8), cp.empty(32 * side * side, np.uint8)
    a, b, out = (i.a, side * size), (i.b, side * size), (memory, side * size)
    whole, origin, rectangle = struct(side, side), struct(0, 0), struct(0, 0, side, side)
    bordered = (*a, whole, origin, *out, whole)
    numbers = [cp.empty(256) for _ in range(3)]

    def one(name: str, *arguments: object) -> Callable[[], Callable[[], object]]:
        return lambda: bind(name if "_" in name else f"{name}_{kind}_C1R", *arguments)

    def window(width: int) -> tuple[object, object]:
        return struct(width, width), struct(width // 2, width // 2)

    def gauss(sigma: float, taps: int) -> Callable[[], Callable[[], object]]:
        return one(
            "FilterGaussAdvancedBorder",
            *bordered,
            taps,
            cp.asarray(cv2.getGaussianKernel(taps, sigma, cv2.CV_32F)),
            REPLICATE,
        )

    def resize(factor: float, interpolation: str) -> Callable[[], Callable[[], object]]:
        to = int(side * factor)
        pitch = (to * size + 511) // 512 * 512
        return one(
            "Resize",
            *a,
            whole,
            rectangle,
            memory,
            pitch,
            struct(to, to),
            struct(0, 0, to, to),
            INTERPOLATIONS[interpolation],
        )

    def components() -> Callable[[], object]:
        label = bind("LabelMarkersUF_8u32u_C1R", i.blobs, side, memory, side * 4, whole, 0, scratch)
        compress = bind(
            "CompressMarkerLabelsUF_32u_C1IR", memory, side * 4, whole, side * side, np.zeros(1, np.int32), scratch
        )
        return lambda: [step() for step in (label, compress)]

    planes = [np.array([x.data.ptr + k * side * side * size for k in range(3)]) for x in (i.rgb, memory)]
    warped = (i.a, whole, side * size, rectangle)
    return {
        "add": one("Add_8u_C1RSfs", *a, *b, *out, whole, 0) if narrow else one("Add", *a, *b, *out, whole),
        "max": one(f"MaxEvery_{kind}_C1IR", *a, *out, whole),
        "bit and": one("And", *a, *b, *out, whole),
        "divide": one("Div", *a, *b, *out, whole),
        **{
            name: one(npp, *a, *out, whole)
            for name, npp in (("sqrt", "Sqrt"), ("exp", "Exp"), ("log", "Ln"), ("transpose", "Transpose"))
        },
        "threshold": one("CompareC", *a, 1 if narrow else ctypes.c_float(1), memory, side, whole, GREATER),
        "to u8": one("Convert_32f8u_C1R", *a, memory, side, whole, 0),
        "look-up table": one("LUTPalette", *a, *out, whole, cp.asarray(TABLE), 8),
        "rgb to grey": one(f"RGBToGray_{kind}_C3C1R", i.rgb, 3 * side * size, *out, whole),
        "mix 3 bands": one(
            "ColorTwist_32f_P3R",
            planes[0],
            side * size,
            planes[1],
            side * size,
            whole,
            np.pad(MIX, ((0, 0), (0, 1))).astype(np.float32),
        ),
        "sum": one("Sum", *a, whole, scratch, numbers[0]),
        "deviation": one(f"Mean_StdDev_{kind}_C1R", *a, whole, scratch, *numbers[:2]),
        "argmax": one("MaxIndx", *a, whole, scratch, *numbers),
        "count nonzero": one("CountInRange", *a, whole, numbers[0], 1, 255, scratch),
        "histogram": one("HistogramEven", *a, whole, numbers[0], 257, 0, 256, scratch),
        "convolve 5": one("FilterBorder", *bordered, cp.asarray(KERNEL, np.float32), *window(5), REPLICATE),
        "gauss 0.6": gauss(0.6, 5),
        "gauss 2": gauss(2, 13),
        "gauss_recursive 10": gauss(10, 61),
        **{f"box mean {width}": one("FilterBoxBorder", *bordered, *window(width), REPLICATE) for width in (3, 15)},
        "sobel x": one("FilterSobelVertBorder", *bordered, REPLICATE),
        "laplacian": one("FilterLaplaceBorder", *bordered, THREE_BY_THREE, REPLICATE),
        "erode 3": one("Erode3x3Border", *bordered, REPLICATE),
        "erode 15": one("FilterMinBorder", *bordered, *window(15), REPLICATE),
        "erode disc 9": one("ErodeBorder", *bordered, cp.asarray(DISC, np.uint8), *window(9), REPLICATE),
        **{
            f"median {width}": one("FilterMedianBorder", *bordered, *window(width), scratch, REPLICATE)
            for width in (3, 5, 11)
        },
        "components": components,
        "distance": one(
            "DistanceTransformPBA_8u32f_C1R", i.blobs, side, 0, 0, *(None, 0) * 3, memory, side * 4, whole, scratch
        ),
        "summed area": one("Integral_8u32s_C1R", i.blobs, side, memory, side * 4 + 512, whole, 0),
        **{f"resize {factor} {way}": resize(factor, way) for factor in (1.3, 0.6, 0.3) for way in INTERPOLATIONS},
        **{
            f"affine {way}": one("WarpAffineBack", *warped, *out, rectangle, TURN, code)
            for way, code in INTERPOLATIONS.items()
        },
        "perspective bilinear": one("WarpPerspectiveBack", *warped, *out, rectangle, VIEW, 2),
        "remap bilinear": one("Remap", *warped, i.x, side * 4, i.y, side * 4, *out, whole, 2),
        "flip x": one("Mirror", *a, *out, whole, 1),
        "pad": one("CopyReplicateBorder", *a, whole, memory, side * size + 512, struct(side + 32, side + 32), 16, 16),
    }
