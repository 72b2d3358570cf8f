"""Varying the examples: their framing, how far they gape, their light, and what covers them."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample

from .examples import MARGIN

# Standard deviations. The shift is in halves of the window, and the stretches are logarithms.
TURN, SHIFT, ZOOM, ASPECT = 0.08, 0.05, 0.09, 0.07
# Few photos show a mouth at its widest, so in this share of them the gap's middle is stretched.
GAPING, GAPES = 0.4, (0.7, 2.2)
GAMMA, EXPOSURE, CAST, SATURATION = 0.25, 0.25, 0.08, 0.3
GREY, BLURRED, COVERED = 0.08, 0.2, 0.12  # shares of the examples
GRAIN = 0.015


def varied(pictures: Tensor, points: Tensor, gap: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """(n, 3, size, size) from -1 to 1, and their (n, 2, points).

    `pictures` are the examples' codes, and `gap` is (n, 2): the y at which each opening starts
    and ends.
    """
    pictures, points = _warped(pictures.float() / 255, points, gap, size)
    return _covered(_relit(pictures)) * 2 - 1, points


def _warped(pictures: Tensor, points: Tensor, gap: Tensor, size: int) -> tuple[Tensor, Tensor]:
    count = len(pictures)
    # The upper teeth fill the gap's top, so the band that stretches starts below them.
    height = ((gap[:, 1] - gap[:, 0]) * 0.5).clamp(min=1e-3).view(-1, 1)
    top = gap[:, :1] + height * 0.8
    more = height * (torch.empty(count, 1).uniform_(*GAPES) ** 2 - 1).clamp(max=2.5)
    more = (more * (torch.rand(count, 1) < GAPING) * (height > 0.16)).clamp(max=0.45)
    lift = more / 3  # the mesh network's window follows a gape part of the way

    turn = torch.randn(count) * TURN
    rotation = torch.stack([turn.cos(), -turn.sin(), turn.sin(), turn.cos()], 1).view(-1, 2, 2)
    matrix = rotation * (torch.randn(count, 1, 1) * ZOOM + torch.randn(count, 1, 2) * ASPECT).exp()
    shift = torch.randn(count, 2, 1) * SHIFT

    x, y = points.unbind(1)
    y = y + more * ((y - top) / height).clamp(0, 1) - lift
    moved = matrix @ torch.stack([x, y], 1) + shift
    steps = (torch.arange(size) + 0.5) * (2 / size) - 1
    pixels = torch.stack(torch.meshgrid(steps, steps, indexing="xy")).view(1, 2, -1)
    x, y = (matrix.inverse() @ (pixels - shift)).unbind(1)
    y = y + lift - more * ((y + lift - top) / (height + more)).clamp(0, 1)
    grid = torch.stack([x, y], 2).view(count, size, size, 2) / MARGIN
    return grid_sample(pictures, grid, padding_mode="border", align_corners=False), moved


def _relit(pictures: Tensor) -> Tensor:
    def gain(spread: float, channels: int = 1) -> Tensor:
        return (torch.randn(len(pictures), channels, 1, 1) * spread).exp()

    pictures = (pictures.clamp(min=1e-3).log() * gain(GAMMA)).exp() * gain(EXPOSURE) * gain(CAST, 3)
    colour = gain(SATURATION) * (torch.rand(len(pictures), 1, 1, 1) > GREY)
    pictures = torch.lerp(pictures.mean(1, keepdim=True), pictures, colour)
    some = slice(int(BLURRED * len(pictures)))
    pictures[some] = avg_pool2d(pictures[some], 3, 1, 1, count_include_pad=False)
    return (pictures + GRAIN * gain(0.7) * torch.randn(pictures.shape[1:])).clamp(0, 1)


def _covered(pictures: Tensor) -> Tensor:
    """The last few get a bar of one colour, as of a finger, a strand or a frame."""
    size = pictures.shape[-1]
    for picture in pictures[-int(COVERED * len(pictures)) :]:
        left, top = torch.randint(size, (2,)).tolist()
        sides = torch.tensor([size // 6, size])[torch.randperm(2)] * torch.rand(2)
        width, height = sides.int().tolist()
        picture[:, top : top + height, left : left + width] = torch.rand(3, 1, 1) * picture.mean()
    return pictures
