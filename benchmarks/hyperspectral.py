"""ATDCA, AMEE and unmixing. Both sides start with the cube in their device's memory."""

import ctypes
import json
import time

import cube_peers
import numpy as np
from binding import Array, Handle, Phorus, options
from cubes import BANDS, mixed_cube, write_envi
from harness import Bench, median_time
from limits import Work

TARGETS, ENDMEMBERS = 30, 19


class Spectra(ctypes.Structure):
    """The start of a ph_spectra. A position is four words."""

    _fields_ = (
        ("count", ctypes.c_int64),
        ("bands", ctypes.c_int64),
        ("values", ctypes.POINTER(ctypes.c_double)),
        ("names", ctypes.c_void_p),
        ("positions", ctypes.POINTER(ctypes.c_int64)),
    )


def find(phorus: Phorus, name: str, *arguments: object) -> tuple[Array, Array]:
    """The spectra, and the x and y of each."""
    found = phorus.call(name, ctypes.POINTER(Spectra), *arguments)
    if not found:
        raise RuntimeError(phorus.call("error", ctypes.c_char_p))
    spectra = found.contents
    values = np.ctypeslib.as_array(spectra.values, (spectra.count, spectra.bands)).copy()
    positions = np.ctypeslib.as_array(spectra.positions, (spectra.count, 4))[:, :2].copy()
    phorus.call("spectra_free", ctypes.c_int, found)
    return values, positions


def resident(phorus: Phorus, cube: Array) -> Handle:
    image = phorus.image(cube)
    phorus.number("sum", image)
    return image


def interleaved(cube: Array, dtype: type) -> Array:
    result: Array = np.empty((*cube.shape[1:], BANDS), dtype)
    for y, row in enumerate(result):
        row[:] = cube[:, y].T
    return result


def time_atdca(bench: Bench, device: str, cube: Array, expected: list[int]) -> float:
    with bench.phorus.running(device=device):
        image = resident(bench.phorus, cube)
        found = find(bench.phorus, "atdca", image, TARGETS)[1] @ (1, cube.shape[2])
        bench.check("ATDCA gives the float64 targets, in order", found.tolist() == expected)
        return median_time(find, 3, bench.phorus, "atdca", image, TARGETS)


def atdca_from_a_file(bench: Bench, cube: Array, expected: list[int]) -> None:
    path = bench.scratch / "large.bsq"
    write_envi(cube, path)
    report = bench.scratch / "targets.json"
    for memory, limit in (("", 1.2 * cube.nbytes / 1e6), ("256M", (256 + 150) * 2**20 / 1e6)):
        with report.open("w") as output:
            seconds, megabytes = bench.process("atdca", path, "--json", memory=memory, output=output)
        figures = f"{megabytes:.0f} MB, {seconds:.1f} s"
        bench.report(f"  from a file, budget {memory or 'unset'}", figures, f"<= {limit:.0f} MB", megabytes <= limit)
        found = [target["y"] * cube.shape[2] + target["x"] for target in json.loads(report.read_text())["targets"]]
        bench.check("    the same targets", found == expected)
    path.unlink()


def mei(phorus: Phorus, image: Handle) -> None:
    with phorus.scope():
        phorus.compute(phorus("mei", image))


def morphology_work(cube: Array) -> Work:
    """Five iterations, of four neighbours and a credit."""
    return Work(cube.nbytes, 2 * cube.size * 5 * 5)


def unmix(phorus: Phorus, image: Handle, endmembers: Array) -> Array:
    spectra = phorus.call("spectra_new", ctypes.POINTER(Spectra), endmembers, len(endmembers), BANDS)
    with phorus.scope():
        abundances = phorus.array(phorus("unmix", image, spectra))
    phorus.call("spectra_free", ctypes.c_int, spectra)
    return abundances


def amee(phorus: Phorus, image: Handle) -> Array:
    return find(phorus, "amee_with", image, options(count=ctypes.c_int64(ENDMEMBERS)))[0]


def report_whole_job(bench: Bench, image: Handle) -> None:
    seconds = median_time(lambda: unmix(bench.phorus, image, amee(bench.phorus, image)), 3)
    bench.show(f"  with {ENDMEMBERS} endmembers and abundances", f"{seconds * 1e3:.0f} ms")


def compare_fcls(bench: Bench, name: str, image: Handle, pixels: Array, endmembers: Array) -> None:
    """SciPy takes every 16th pixel, and its time is scaled to all."""
    ours = unmix(bench.phorus, image, endmembers).reshape(len(endmembers), -1).T
    sample = pixels[::16].astype(float)
    start = time.perf_counter()
    theirs = cube_peers.fcls(sample, endmembers)
    peer = (time.perf_counter() - start) * len(pixels) / len(sample)
    apart = np.abs(ours[::16] - theirs).max()
    bench.check("FCLS's largest difference", apart < 1e-4, f"{apart:.1e}", "< 1e-4")
    work = Work(pixels.nbytes + ours.nbytes, 4 * pixels.size * len(endmembers))
    bench.compare(name, median_time(unmix, 3, bench.phorus, image, endmembers), peer, 30, work)


def amee_on_the_cpu(bench: Bench) -> None:
    cube, phorus = mixed_cube(*bench.sized((614, 512), (160, 128))), bench.phorus
    pixels = interleaved(cube, np.int16)
    start = time.perf_counter()
    credit = cube_peers.mei(pixels)
    morphology = time.perf_counter() - start
    expected = cube_peers.endmembers(pixels, credit, ENDMEMBERS)
    whole = time.perf_counter() - start
    with phorus.running(device="cpu"):
        image = resident(phorus, cube)
        found = amee(phorus, image)
        apart = np.degrees(cube_peers.angle(cube_peers.units(found), cube_peers.units(expected))).max()
        bench.check("AMEE's endmembers: the largest angle", apart < 0.1, f"{apart:.4f} degrees", "< 0.1")
        work = morphology_work(cube)
        bench.compare("AMEE's morphology against NumPy", median_time(mei, 3, phorus, image), morphology, 20, work)
        bench.compare("AMEE with the endmembers", median_time(amee, 3, phorus, image), whole, 20, work)
        report_whole_job(bench, image)
        pixels = pixels.reshape(-1, BANDS)
        compare_fcls(bench, "FCLS of AMEE's endmembers against SciPy", image, pixels, found)
        compare_fcls(bench, "FCLS of ATDCA's targets", image, pixels, find(phorus, "atdca", image, ENDMEMBERS)[0])


def cpu(bench: Bench) -> None:
    print("CPU; at full size, 4230 x 750 x 224 for ATDCA and 614 x 512 x 224 for the rest; median of 3")
    cube = mixed_cube(*bench.sized((4230, 750), (614, 256)))
    expected = cube_peers.atdca(interleaved(cube, np.float64).reshape(-1, BANDS), TARGETS)
    ours = time_atdca(bench, "cpu", cube, expected)
    peer = median_time(cube_peers.atdca, 3, interleaved(cube, np.float32).reshape(-1, BANDS), TARGETS)
    bench.compare("ATDCA against NumPy in float32", ours, peer, 3, Work(cube.nbytes, 2 * cube.size * TARGETS))
    atdca_from_a_file(bench, cube, expected)
    del cube
    amee_on_the_cpu(bench)


def gpu(bench: Bench) -> None:
    import cube_peers_gpu
    import torch

    def on_device(cube: Array) -> torch.Tensor:
        return torch.from_numpy(cube).cuda().permute(1, 2, 0).contiguous().float()

    print("The same cubes; medians")
    cube = mixed_cube(4230, 750)
    pixels = on_device(cube).reshape(-1, BANDS)
    ours = time_atdca(bench, "gpu", cube, cube_peers_gpu.atdca(pixels.double(), TARGETS))
    peer = median_time(cube_peers_gpu.atdca, 5, pixels, TARGETS)
    bench.compare("ATDCA against PyTorch", ours, peer, 2, Work(cube.nbytes, 2 * cube.size * TARGETS))
    cube = mixed_cube(614, 512)
    pixels = on_device(cube)
    peer = min(median_time(cube_peers_gpu.morphology, 5, pixels, compiled) for compiled in (False, True))
    with bench.phorus.running(device="cpu"):
        expected = bench.phorus.array(bench.phorus("mei", bench.phorus.image(cube)))
    with bench.phorus.running(device="gpu"):
        image = resident(bench.phorus, cube)
        same = (np.abs(bench.phorus.array(bench.phorus("mei", image)) - expected) < 1e-4).mean()
        bench.check("The MEI is the CPU's", same > 0.999, f"at {same:.3%} of the pixels", "> 99.9%")
        ours = median_time(mei, 9, bench.phorus, image)
        bench.compare("AMEE's morphology against PyTorch", ours, peer, 8, morphology_work(cube))
        report_whole_job(bench, image)
