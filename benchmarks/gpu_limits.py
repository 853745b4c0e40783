"""A GPU's measured limits. Its cores are its multiprocessors, and the bus counts bytes."""

from collections.abc import Callable
from functools import cache

import cupy as cp
import torch
from limits import Machine

CHAINS, STEPS, SIDE = 8, 8192, 8192
MULTIPLY_ADD = cp.ElementwiseKernel(
    "float32 x",
    "float32 y",
    f"""float chains[{CHAINS}];
    for (int k = 0; k < {CHAINS}; k++) chains[k] = x + k;
    _Pragma("unroll 64") for (int step = 0; step < {STEPS}; step++)
        for (int k = 0; k < {CHAINS}; k++) chains[k] = fmaf(chains[k], x, 0.5f);
    y = 0;
    for (int k = 0; k < {CHAINS}; k++) y += chains[k];""",
)


def rate(amount: float, run: Callable[[], object]) -> float:
    start, end = cp.cuda.Event(), cp.cuda.Event()
    seconds = []
    for _ in range(4):
        start.record()
        run()
        end.record()
        end.synchronize()
        seconds.append(float(cp.cuda.get_elapsed_time(start, end)) / 1e3)
    return amount / min(seconds)


@cache
def measure_gpu() -> Machine:
    reals = torch.randn(2, SIDE, SIDE, dtype=torch.float64, device="cuda")
    whole = torch.randint(-128, 128, (2, 2 * SIDE, 2 * SIDE), dtype=torch.int8, device="cuda")
    pinned = torch.empty_like(whole[0], device="cpu", pin_memory=True)
    rows = torch.rand(3, 1 << 28, device="cuda")
    seeds = cp.random.random(1 << 22, cp.float32)
    card = torch.cuda.get_device_properties(0)
    return Machine(
        card.name,
        card.multi_processor_count,
        max(
            rate(rows[:2].nbytes, lambda: rows[0].copy_(rows[1])),
            rate(rows.nbytes, lambda: torch.add(rows[1], rows[2], out=rows[0])),
        ),
        rate(2 * CHAINS * STEPS * len(seeds), lambda: MULTIPLY_ADD(seeds)),
        {
            "f64 products": rate(2 * SIDE**3, lambda: reals[0] @ reals[1].T),
            "i8 products": rate(16 * SIDE**3, lambda: torch._int_mm(whole[0], whole[1].T)),
            "the bus": rate(pinned.nbytes, lambda: whole[0].copy_(pinned, non_blocking=True)),
        },
    )
