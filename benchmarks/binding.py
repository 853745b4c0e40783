"""Just enough of phorus, through ctypes, to time it in one process with its peers."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TYPES = [np.dtype(name) for name in ("?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8")]


class Handle(ctypes.c_uint64):
    """A ph_image or a ph_scope."""


@cache
def struct_of(*fields: tuple[str, type]) -> Any:  # noqa: ANN401
    """Cached, since making a class takes as long as some operations."""
    return type("Options", (ctypes.Structure,), {"_fields_": [("size", ctypes.c_size_t), *fields]})


def options(**fields: object) -> object:
    """A pointer to an options struct that starts with these fields, whose values are of ctypes' types."""
    struct = struct_of(*((name, type(value)) for name, value in fields.items()))
    return ctypes.pointer(struct(ctypes.sizeof(struct), *fields.values()))


def argument(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.ctypes.data_as(ctypes.c_void_p)
    if isinstance(value, int):
        return ctypes.c_int64(value)
    return ctypes.c_double(value) if isinstance(value, float) else value


LEND = options(interleaved=ctypes.c_bool(False), row_bytes=ctypes.c_size_t(0), lend=ctypes.c_bool(True))


class Phorus:
    def __init__(self, build: Path) -> None:
        self.library = ctypes.CDLL(str(build / "libphorus.so"))

    def call(self, name: str, result: type, *arguments: object) -> Any:  # noqa: ANN401
        function = getattr(self.library, "ph_" + name)
        function.restype = result
        return function(*map(argument, arguments))

    def __call__(self, name: str, *arguments: object) -> Handle:
        handle: Handle = self.call(name, Handle, *arguments)
        return handle

    def number(self, name: str, *arguments: object) -> float:
        return float(self.call(name, ctypes.c_double, *arguments))

    def do(self, name: str, *arguments: object) -> None:
        if self.call(name, ctypes.c_int, *arguments):
            raise RuntimeError(self.call("error", ctypes.c_char_p))

    @contextmanager
    def running(self, **settings: object) -> Iterator[None]:
        """With PHORUS_* variables, named in lower case."""
        variables = {f"PHORUS_{name.upper()}": str(value) for name, value in settings.items()}
        os.environ.update(variables)
        try:
            self.do("init", None, None)
            yield
        finally:
            self.call("finalize", ctypes.c_int)
            for name in variables:
                del os.environ[name]

    @contextmanager
    def scope(self) -> Iterator[None]:
        scope = self("scope_begin")
        yield
        self.do("scope_end", scope)

    def image(self, pixels: Array, lend: bool = False) -> Handle:
        """From rows, or from bands of rows."""
        bands, height, width = (1, *pixels.shape)[-3:]
        return self("from_memory_with", pixels, width, height, bands, TYPES.index(pixels.dtype), LEND if lend else None)

    def empty_like(self, image: Handle) -> Array:
        bands, height, width = (self.call(name, ctypes.c_int64, image) for name in ("bands", "height", "width"))
        return np.empty((bands, height, width)[bands == 1 :], TYPES[self.call("type_of", ctypes.c_int, image)])

    def fill(self, images: Sequence[Handle], arrays: Sequence[Array]) -> None:
        handles = np.array([image.value for image in images], np.uint64)
        addresses = np.array([array.ctypes.data for array in arrays], np.uint64)
        self.do("to_memory_all", handles, addresses, np.array([array.nbytes for array in arrays]), len(arrays), None)

    def array(self, image: Handle) -> Array:
        pixels = self.empty_like(image)
        self.fill([image], [pixels])
        return pixels

    def compute(self, image: Handle) -> None:
        self.do("compute", ctypes.pointer(image), 1)
