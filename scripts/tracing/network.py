"""The tracer's layers: a small U-net, whose cells vote for the place of each point."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

STRIDE = 4  # pixels of the picture for each cell that votes
VOTE_REACH = 0.1  # of half the picture: the unit of a cell's way to its point


def _layer(before: int, after: int, side: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, side, stride, (side - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU())


class Tracer(nn.Module):
    """(n, 3, size, size) RGB from -1 to 1 -> (n, 2, points) x and y, from -1 to 1."""

    def __init__(self, size: int, points: int) -> None:
        super().__init__()
        self.points, self.cells = points, (size // STRIDE) ** 2
        self.fine = nn.Sequential(_layer(3, 16, 4, 2), _layer(16, 32, 4, 2), _layer(32, 32))
        self.middle = nn.Sequential(_layer(32, 48, 3, 2), _layer(48, 48))
        self.coarse = nn.Sequential(_layer(48, 96, 3, 2), _layer(96, 96), _layer(96, 48))
        self.at_middle, self.at_fine = _layer(48, 32), _layer(32, 32)
        self.chances, self.ways = nn.Conv2d(32, points, 1), nn.Conv2d(32, 2 * points, 1)
        steps = (torch.arange(size // STRIDE) + 0.5) * (2 * STRIDE / size) - 1
        centres = torch.stack(torch.meshgrid(steps, steps, indexing="xy")).view(1, 2, 1, -1)
        self.register_buffer("centres", centres.repeat(1, 1, points, 1))

    def votes(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's log-odds, (n, 1, points, cells), and its places, (n, 2, points, cells)."""
        fine = self.fine(pictures)
        middle = self.middle(fine)
        maps = self.at_middle(middle + interpolate(self.coarse(middle), scale_factor=2))
        maps = self.at_fine(fine + interpolate(maps, scale_factor=2))
        chances = self.chances(maps).float().reshape(-1, 1, self.points, self.cells)
        ways = self.ways(maps).float().reshape(-1, 2, self.points, self.cells)
        return chances, self.centres + VOTE_REACH * ways

    def forward(self, pictures: Tensor) -> Tensor:
        chances, places = self.votes(pictures)
        return (chances.softmax(3) * places).sum(3)
