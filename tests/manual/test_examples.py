"""The manual's examples work: test_examples.py BUILD CC MPIEXEC [PAGE]..."""

import sys
import tempfile
from pathlib import Path

from inputs import write_inputs
from pages import Page, read_manual
from runner import Runner

# The language, the text, and what its failure must say.
MISTAKES = [
    ("c", "ph_gauss(image);", "too few arguments"),
    ("c", 'ph_save(ph_gauss(image, -1), "out.tif");', "ph_gauss"),
    ("c", 'if (ph_failed(ph_load("absent.tif"))) fputs(ph_error(), stderr);', "absent.tif"),
    ("sh", "phorus stats absent.tif | cat\nls", "absent.tif"),
    ("console", "$ cmp red.tif nir.tif", "differ"),
    ("sh", "scripts/demo", "cannot be run"),
    ("json", "{}", "cannot be run"),
]


def missed_mistakes(runner: Runner) -> list[str]:
    missed = []
    for language, text, expected in MISTAKES:
        failures = runner.page(Page("planted.md", f"```{language}\n{text}\n```\n"))
        if expected not in "".join(failures):
            missed.append(f"the planted mistake {text} gave {failures}")
    return missed


def main() -> int:
    build, (compiler, mpiexec, *chosen) = Path(sys.argv[1]).resolve(), sys.argv[2:]
    manual = read_manual()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        if status := write_inputs(home / "inputs", build / "make_manual_inputs"):
            return status
        runner = Runner(home, home / "inputs", build, compiler, mpiexec)
        failures = [failure for name in chosen or manual for failure in runner.page(manual[name])]
        print("".join(f"{count:4}  {kind}\n" for kind, count in sorted(runner.counts.items())), end="")
        failures += missed_mistakes(runner)
    print("".join(f"FAILED: {failure}\n" for failure in failures), end="")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
