"""The same in PyTorch, in the type of its input."""

import torch
from torch.nn.functional import normalize


def atdca(pixels: torch.Tensor, count: int) -> list[int]:
    score = torch.linalg.vector_norm(pixels, dim=1).square()
    basis = pixels[:0]
    found = [score.argmax()]
    for _ in range(count - 1):
        target = pixels[found[-1]]
        direction = normalize(target - basis.T @ (basis @ target), dim=0)
        basis = torch.cat([basis, direction[None]])
        score -= (pixels @ direction).square()
        found.append(score.argmax())
    return list(torch.stack(found).tolist())


def dilate(cube: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    height, width, bands = cube.shape
    padded = torch.cat([cube[:1], cube, cube[-1:]])
    padded = torch.cat([padded[:, :1], padded, padded[:, -1:]], 1)
    stack = torch.stack([padded[j : j + height, i : i + width] for j in range(3) for i in range(3)], 2)
    angles = (stack @ stack.mT).clamp(-1, 1).acos()
    total = angles.sum(-1)
    high, low = total.argmax(-1), total.argmin(-1)
    credit = angles.flatten(2).gather(2, (high * 9 + low)[..., None])
    return stack.gather(2, high[..., None, None].expand(height, width, 1, bands))[:, :, 0], credit


STEPS = {False: dilate, True: torch.compile(dilate)}


def morphology(cube: torch.Tensor, compiled: bool) -> None:
    held = normalize(cube, dim=2)
    for _ in range(5):
        held, _ = STEPS[compiled](held)
    torch.cuda.synchronize()
