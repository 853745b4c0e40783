"""Timed launches of the tool, with one thread for each rank."""

import hashlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

TIMEOUT = 300  # seconds, for each launch
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


@dataclass
class Case:
    name: str
    arguments: list[str]  # outputs go to the working folder
    large: bool = False
    settings: dict[str, str] = field(default_factory=dict)


@dataclass
class Run:
    seconds: float  # from ph_init to ph_finalize: the launch is left out, but not the files
    forecasts: dict[int, float]
    link: str  # as PHORUS_FORECAST_LINK takes it
    digest: str  # of all that it printed and wrote


def cgroup_limit(name: str) -> list[int]:
    """Empty if there is none."""
    path = Path("/sys/fs/cgroup") / name
    words = path.read_text().split() if path.exists() else ["max"]
    return [] if words[0] == "max" else [int(word) for word in words]


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0))
    quota = cgroup_limit("cpu.max")
    return max(min(cores, quota[0] // quota[1]), 1) if quota else cores


def stop(process: subprocess.Popen[bytes]) -> None:
    """Gently at first, so that mpirun ends its ranks."""
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def collect(folder: Path) -> Run:
    stats = json.loads((folder / "stats").read_text())
    (folder / "stats").unlink()
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        digest.update(path.read_bytes())
        path.unlink()
    forecasts = {one["ranks"]: one["seconds"] for one in stats.get("forecast", [])}
    link = "{latency},{bandwidth}".format(**stats["link"])
    return Run(stats["elapsed_seconds"], forecasts, link, digest.hexdigest())


class Launcher:
    def __init__(self, tool: Path, scratch: Path) -> None:
        self.tool = tool
        self.scratch = scratch

    def command(self, case: Case) -> list[str]:
        return [str(self.tool), *case.arguments]

    def launch(self, case: Case, commands: list[list[str]], settings: dict[str, str]) -> list[Run]:
        """All at once, each in a folder of its own."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PHORUS_")}
        ours = {"PHORUS_DEVICE": "cpu", "PHORUS_THREADS": "1", "PHORUS_STATS": "stats"}
        environment = inherited | ours | case.settings | settings
        folders = [self.scratch / f"run{number}" for number in range(len(commands))]
        deadline = time.monotonic() + TIMEOUT
        with ExitStack() as cleanup:
            processes = []
            for command, folder in zip(commands, folders, strict=True):
                folder.mkdir(exist_ok=True)
                with (folder / "printed").open("w") as printed:
                    process = subprocess.Popen(
                        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=printed
                    )
                cleanup.callback(stop, process)
                processes.append(process)
            for process in processes:
                if process.wait(max(deadline - time.monotonic(), 0)):
                    raise subprocess.CalledProcessError(process.returncode, process.args)
        return [collect(folder) for folder in folders]

    def side_by_side(self, case: Case, count: int, settings: dict[str, str]) -> list[Run]:
        return self.launch(case, [self.command(case)] * count, settings)

    def together(self, case: Case, ranks: int) -> list[Run]:
        return self.launch(case, [[*MPIRUN, "-n", str(ranks), *self.command(case)]], {})

    def second_at_half_speed(self, case: Case, settings: dict[str, str]) -> list[Run]:
        slowed = [sys.executable, str(Path(__file__).resolve().with_name("half_speed.py")), *self.command(case)]
        return self.launch(case, [[*MPIRUN, "-n", "1", *self.command(case), ":", "-n", "1", *slowed]], settings)


def typical(launch: Callable[[], list[Run]], patience: float, fewest: int = 1) -> list[Run]:
    """The median of up to five launches: of `fewest`, or of as many as start within `patience` seconds."""
    start = time.monotonic()
    launches = [launch()]
    while len(launches) < fewest or (len(launches) < 5 and time.monotonic() - start < patience):
        launches.append(launch())
    launches.sort(key=lambda runs: statistics.mean(run.seconds for run in runs))
    return launches[(len(launches) - 1) // 2]
