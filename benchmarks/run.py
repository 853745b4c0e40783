"""Times phorus beside its peers. Exits with 1 if a result is wrong or, at full size, a target is missed."""

import argparse
import ctypes
import importlib
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

import results
from harness import ROOT, Bench, WrongResultError

# Modules are loaded on demand, since some need a GPU even for that.
PARTS = {
    "operations": "operations.cpu",
    "streaming": "streaming_files.run",
    "lines": "lines.cpu",
    "planning": "planning.run",
    "hyperspectral": "hyperspectral.cpu",
    "registration": "registration.cpu",
    "kernel-matrix": "kernel_matrix.run",
    "svd": "svd.run",
    "svd-tactics": "svd.tactics",
    "cloud": "cloud.run",
    "swaths": "swaths.cpu",
    "aerosols": "aerosols.cpu",
    "scaling": "scaling.run",
    "grid": "grid.run",
    "scheduling": "scheduling.run",
    "allocation": "allocation.run",
    "running": "running.run",
    "catalog": "catalog.run",
}
GPU_PARTS = {
    "gpu-operations": "operations.gpu",
    "gpu-streaming": "streaming_gpu.run",
    "gpu-lines": "lines.gpu",
    "gpu-hyperspectral": "hyperspectral.gpu",
    "gpu-registration": "registration.gpu",
    "gpu-kernel-matrix": "linalg_gpu.kernel_matrix",
    "gpu-svd": "linalg_gpu.svd",
    "gpu-swaths": "swaths.gpu",
    "gpu-aerosols": "aerosols.gpu",
}
# Long runs, and the measurements behind some defaults. They run only by name.
SWEEPS = {
    "kernel-matrix-full": "kernel_matrix.full",
    "strassen": "kernel_matrix.strassen",
    "gpu-stream-counts": "streaming_gpu.stream_counts",
}
EVERY_PART = PARTS | GPU_PARTS | SWEEPS


def has_gpu(bench: Bench) -> bool:
    with suppress(RuntimeError), bench.phorus.running(device="gpu"):
        return True
    return False


def keep_freed_memory() -> None:
    """As glibc does by itself in a process that has run a while. Until then, NumPy's temporaries cost page faults."""
    trim_threshold, mmap_threshold = -1, -3
    ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
    ctypes.CDLL(None).mallopt(trim_threshold, 64 << 20)


def run_part(bench: Bench, name: str) -> None:
    """A part that fails does not stop the others."""
    module, function = EVERY_PART[name].split(".")
    try:
        bench.begin(name)
        getattr(importlib.import_module(module), function)(bench)
    except WrongResultError:
        print("The rest of this part is skipped")
    except Exception as error:
        traceback.print_exc()
        bench.add("the part failed", str(error), "", "wrong")


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__, epilog=f"parts: {', '.join(EVERY_PART)}")
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all that this machine can run")
    parser.add_argument("--quick", action="store_true", help="smaller inputs on the CPU, which no target is for")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--output", type=Path, help="the folder for JSON and plots; by default, bench in the build")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(EVERY_PART):
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(EVERY_PART)}")
    return arguments


def main() -> int:
    arguments = read_arguments()
    keep_freed_memory()
    output = (arguments.output or arguments.build / "bench").resolve()
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(arguments.build.resolve(), output, Path(temporary), arguments.quick)
        for name in arguments.parts or [*PARTS, *(GPU_PARTS if has_gpu(bench) else ())]:
            run_part(bench, name)
            results.save(bench.rows, bench.machines, bench.sized("full", "quick"), output)
    verdicts = [row.verdict for row in bench.rows]
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in ("met", "missed", "wrong"))
    print(f"\n{counts}. The figures and plots are in {output}")
    return int("missed" in verdicts or "wrong" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
