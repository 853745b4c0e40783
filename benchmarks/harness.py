"""Timing, and reporting against targets."""

import os
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from binding import Phorus
from limits import Machine, Work, measure_machine
from results import Row

ROOT = Path(__file__).resolve().parent.parent
Size = TypeVar("Size")


class WrongResultError(Exception):
    """Ends a part, so that no time is given for a wrong result."""


class Peer(NamedTuple):
    name: str
    seconds: float
    factor: float  # how many times faster we should be


class Bench:
    """Targets of speed and memory are for the full size, so a quick run judges only the results."""

    def __init__(self, build: Path, output: Path, temporary: Path, quick: bool) -> None:
        self.build = build
        self.output = output
        self.kept = temporary  # for inputs that several parts use
        self.scratch = temporary / "scratch"
        self.quick = quick
        self.phorus = Phorus(build)
        self.machines: dict[str, Machine] = {}
        self.part = ""
        self.rows: list[Row] = []

    @property
    def machine(self) -> Machine:
        return self.machines[self.part]

    def begin(self, part: str) -> None:
        self.part = part
        if part.startswith("gpu-"):
            from gpu_limits import measure_gpu  # which needs a GPU even to load

            self.machines[part] = measure_gpu()
        else:
            self.machines[part] = measure_machine(self.build)  # each time, since a shared host changes
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        print(f"\n== {part}, on {self.machine}", flush=True)

    def sized(self, full: Size, quick: Size) -> Size:
        return quick if self.quick else full

    def add(self, name: str, figures: str, target: str, verdict: str) -> Row:
        self.rows.append(Row(self.part, name, figures, target, verdict))
        shown = verdict if verdict == "met" else verdict.upper()
        print(f"{name:43s} {figures:63s} {target if verdict else '':13s} {shown}".rstrip(), flush=True)
        return self.rows[-1]

    def show(self, name: str, figures: str) -> None:
        """For a figure that has no target."""
        self.add(name, figures, "", "")

    def report(self, name: str, figures: str, target: str, met: bool) -> Row:
        return self.add(name, figures, target, "" if self.quick else "met" if met else "missed")

    def within(self, name: str, ours: float, most: float, work: Work) -> None:
        """For a target in seconds."""
        least, limit = self.machine.limit(work)
        row = self.report(name, f"{ours * 1e3:.1f} ms; {least / ours:.1%} of {limit}", f"<= {most:g} s", ours <= most)
        row.seconds, row.limit, row.share_of_limit = ours, limit, least / ours

    def check(self, name: str, holds: bool | object, figures: str = "", target: str = "") -> None:
        self.add(name, figures, target, "met" if holds else "wrong")
        if not holds:
            raise WrongResultError

    def compare(self, name: str, ours: float, theirs: float, factor: float, work: Work | None = None) -> None:
        self.compare_all(name, ours, [Peer("", theirs, factor)], work)

    def compare_all(self, name: str, ours: float, peers: list[Peer], work: Work | None = None) -> None:
        """The row is against the fastest peer. The others follow, each with its own target."""

        def against(peer: Peer) -> tuple[str, str, bool]:
            figures = f"against {peer.name} {peer.seconds * 1e3:.2f} ms: {peer.seconds / ours:.2f}x".replace("  ", " ")
            return figures, f">= {peer.factor}x", peer.seconds >= peer.factor * ours

        best, *others = sorted(peers, key=lambda peer: peer.seconds)
        figures, target, met = against(best)
        least, limit = self.machine.limit(work) if work else (0, None)
        share = f"; {least / ours:.1%} of {limit}" if work else ""
        row = self.report(name, f"{ours * 1e3:.2f} ms {figures}{share}", target, met)
        row.seconds, row.ratio_to_best_peer = ours, best.seconds / ours
        row.peer_seconds = {peer.name or "peer": peer.seconds for peer in peers}
        row.limit, row.share_of_limit = limit, least / ours if work else None
        for peer in others:
            self.report(f"  {name}, {peer.name}", *against(peer))

    def numbers_from(self, device: str, program: str, *arguments: object) -> list[float]:
        command = [str(word) for word in (self.build / program, *arguments)]
        text = subprocess.check_output(command, env={**os.environ, "PHORUS_DEVICE": device}, text=True)
        return [float(word) for word in text.split()]

    def process(
        self, *arguments: object, device: str = "cpu", memory: str = "", output: IO[str] | None = None
    ) -> tuple[float, float]:
        """Runs the tool, and returns its seconds and its peak megabytes."""
        peak = self.scratch / "peak"
        command = ("/usr/bin/time", "-f", "%M", "-o", peak, self.build / "phorus", *arguments)
        environment = {**os.environ, "PHORUS_DEVICE": device, "PHORUS_MEMORY": memory}
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], env=environment, stdout=output, check=True)
        return time.perf_counter() - start, int(peak.read_text()) * 1024 / 1e6


def is_picked(name: str) -> bool:
    return bool(re.search(os.environ.get("ONLY", ""), name))


def times(run: Callable[..., object], repeats: int, *arguments: object) -> list[float]:
    found = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run(*arguments)
        found.append(time.perf_counter() - start)
        del result  # freeing it is not timed
    return found


def median_time(run: Callable[..., object], repeats: int = 5, *arguments: object) -> float:
    """After a run to warm up."""
    return statistics.median(times(run, repeats + 1, *arguments)[1:])


def best_in_turns(runs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The least time of each. They take turns, so that a busy spell on the host slows all."""
    return [min(column) for column in zip(*([times(run, 1)[0] for run in runs] for _ in range(rounds)), strict=True)]
