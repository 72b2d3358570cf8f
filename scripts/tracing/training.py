"""Fitting one tracer to its examples."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from .examples import Example
from .network import Tracer
from .variations import varied

BATCH, RATE, DECAY = 32, 6e-3, 0.05
KNEE = 0.004  # of half the window: larger misses count by their size, and not by its square
# The height of the opening counts beside the points, as shut and open must be told apart.
GAP_WEIGHT = 0.5
# At first the votes are also drawn to the cells around each point, which speeds up the start.
GUIDANCE, GUIDE_WIDTH = 0.01, 0.1
RARITY_BINS, RARITY_POWER = 12, 0.5  # rare openings are drawn more often, by this power


def train(
    examples: Sequence[Example], size: int, opening: tuple[list[int], list[int]], steps: int
) -> Tracer:
    """`opening` lists which points face each other across the gap: the upper, then the lower."""
    torch.manual_seed(0)
    pictures = torch.from_numpy(np.array([one.pixels for one in examples])).permute(0, 3, 1, 2)
    points = torch.from_numpy(np.array([one.points.T for one in examples], np.float32))
    gaps = torch.stack([points[:, 1, edge].mean(1) for edge in opening], 1)
    chances = _rarity(gaps[:, 1] - gaps[:, 0])
    tracer = Tracer(size, points.shape[2]).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(tracer.parameters(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.08)
    for step in range(steps):
        batch = torch.multinomial(chances, BATCH, replacement=True)
        shown, true = varied(pictures[batch], points[batch], gaps[batch], size)
        with torch.autocast("cpu", torch.bfloat16):
            votes, places = tracer.votes(shown.contiguous(memory_format=torch.channels_last))
        misses = (votes.softmax(3) * places).sum(3) - true
        loss = _size(misses) + GAP_WEIGHT * _size(
            misses[:, 1, opening[0]] - misses[:, 1, opening[1]]
        )
        if step < steps // 8:
            apart = (tracer.centres - true[..., None]).square().sum(1, keepdim=True)
            guide = (apart / (-2 * GUIDE_WIDTH**2)).clamp(min=-30).softmax(3)
            loss = loss - GUIDANCE * (guide * votes.log_softmax(3)).sum(3).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % (steps // 10) == 0:
            print(f"step {step}: {misses.abs().mean():.4f}", flush=True)
    return tracer.eval()


def _size(misses: Tensor) -> Tensor:
    return smooth_l1_loss(misses, torch.zeros_like(misses), beta=KNEE)


def _rarity(heights: Tensor) -> Tensor:
    edges = torch.linspace(*heights.quantile(torch.tensor([0.005, 0.995])), RARITY_BINS)
    bins = torch.bucketize(heights, edges[1:-1])
    return bins.bincount()[bins].float() ** -RARITY_POWER
