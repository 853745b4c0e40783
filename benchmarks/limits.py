"""The machine's measured limits, and the least time that they allow some work."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Work:
    """What a method cannot avoid. A multiply-add is two operations, and one in f64 counts double."""

    bytes: float = 0
    operations: float = 0
    unit: str = ""  # one of the machine's other units, which then does the operations, each counted once


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int
    bytes_per_second: float
    operations_per_second: float
    other_units: dict[str, float] = field(default_factory=dict)  # and what each does in a second

    def limit(self, work: Work) -> tuple[float, str]:
        """The least seconds, and what sets them."""
        rate = self.other_units[work.unit] if work.unit else self.operations_per_second
        return max(
            (work.bytes / self.bytes_per_second, "bandwidth"), (work.operations / rate, work.unit or "arithmetic")
        )

    def __str__(self) -> str:
        rates = f"{self.bytes_per_second / 1e9:.1f} GB/s, {self.operations_per_second / 1e9:.0f} GFLOP/s in f32"
        others = "".join(f", {rate / 1e9:.0f} G/s by {unit}" for unit, rate in self.other_units.items())
        return f"{self.processor}, {self.cores} cores: {rates}{others}"


def measure_machine(build: Path) -> Machine:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    bandwidth, arithmetic = map(float, subprocess.check_output([build / "time_limits"]).split())
    return Machine(model[1] if model else platform.machine(), len(os.sched_getaffinity(0)), bandwidth, arithmetic)
